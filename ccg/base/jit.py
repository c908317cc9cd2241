"""The one way that kernels are compiled: lazily, without the GIL, cached where possible."""

from collections.abc import Callable
from typing import Any, cast

import numba

# Lets sums vectorise, yet keeps infinities and NaNs, which stand for "impossible" and "broken".
_REORDER = {"reassoc", "contract", "arcp", "nsz"}


def _compile[Kernel: Callable[..., Any]](function: Kernel, **options: Any) -> Kernel:
    options.update(nogil=True, error_model="numpy")
    try:
        return cast(Kernel, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no writable cache folder: a read-only install and home
        return cast(Kernel, numba.njit(**options)(function))


def jit[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compile a kernel. Keep kernels that call each other in one file: the cache is by file."""
    return _compile(function)


def jit_inline[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compile a small helper into the kernels that call it."""
    return _compile(function, inline="always")


def jit_vector[Kernel: Callable[..., Any]](function: Kernel) -> Kernel:
    """Compile a kernel whose floating-point sums may be reordered for SIMD."""
    return _compile(function, fastmath=_REORDER)
