"""The one way that kernels are compiled: lazily, without the GIL, cached where possible."""

import json
import os
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from ccg.base.kernelcache import KernelCache

# Lets sums vectorise, yet keeps infinities and NaNs, which stand for "impossible" and "broken".
_REORDER = {"reassoc", "contract", "arcp", "nsz"}

if hasattr(os, "register_at_fork"):  # else a child could inherit the lock from a compiling thread
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def _compile[Kernel: Callable[..., Any]](function: Kernel, **options: Any) -> Kernel:
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    options.setdefault("fastmath", False)  # else it takes after whichever kernel calls it first
    kernel = numba.njit(**options)(function)
    kernel._cache = KernelCache(function, json.dumps(options, default=sorted))
    return cast(Kernel, kernel)


def jit[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compile a kernel. The cache follows the kernels, intrinsics and constants that it names.

    Import those by name: it does not look inside a module, as in `module.helper(...)`.
    """
    return _compile(function)


def jit_inline[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compile a small helper into the kernels that call it."""
    return _compile(function, inline="always")


def jit_vector[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compile a kernel whose floating-point sums may be reordered for SIMD.

    No other kernel may call it. A caller's cached copy is optimised a second time, and so would
    round otherwise than the run that compiled it.
    """
    return _compile(function, fastmath=_REORDER)


def jit_borrowing[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compile a kernel that makes and returns no array, so that it counts no references.

    Otherwise each array that it hands to a helper costs two atomic operations a call.
    """
    return _compile(function, _nrt=False)
