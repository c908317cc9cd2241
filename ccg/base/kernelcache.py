"""Compiled kernels on disk, in numba's folders and its serial form, in place of its own cache.

numba's cache passes over a folder that it cannot write, trusts a damaged file, misses a change in
any file but the kernel's own, and loads the whole compiler before it reads a kernel.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from ccg.base.files import atomic_write

_SETTINGS: Any = numba.config
_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy", "llvmlite"}  # their versions tell


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()


@cache
def _file_digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _ingredients(value: Any, seen: set[Any]) -> object:
    """What compiling `value` depends on: source files, and the constants that are built in."""
    value = getattr(value, "py_func", None) or getattr(value, "_defn", value)  # kernel, intrinsic
    if isinstance(value, int | float | str | bytes | np.generic):
        return value
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return [_ingredients(item, seen) for item in value]
    if isinstance(value, CodeType):  # as it was imported: its file may have changed since
        return value.co_code, value.co_names, _ingredients(value.co_consts, seen)
    if not (inspect.isfunction(value) or inspect.isclass(value)) or value in seen:
        return None
    seen.add(value)
    if value.__module__.partition(".")[0] in _LIBRARIES:
        return value.__name__
    if inspect.isclass(value):
        return _file_digest(inspect.getfile(value))
    used = [value.__globals__.get(name) for name in _names(value.__code__)]
    parts = value.__code__, *used, *_enclosed(value)
    return _file_digest(inspect.getfile(value)), _ingredients(parts, seen)


def _enclosed(function: Any) -> tuple[Any, ...]:
    return tuple(cell.cell_contents for cell in function.__closure__ or ())


class KernelCache(caching.NullCache):
    """One kernel's cache: a file for each signature and processor. It raises no error.

    A file is the digest of the kernel's ingredients and of the code, then the code.
    """

    def __init__(self, function: Callable[..., Any], options: str) -> None:
        self._function, self._options = function, options

    @cached_property
    def _locators(self) -> list[Any]:
        """$NUMBA_CACHE_DIR if it is set, then the package's own folder, then the user's."""
        kinds = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        kinds = [caching.UserProvidedCacheLocator, *kinds] if _SETTINGS.CACHE_DIR else kinds
        return [kind(self._function, inspect.getfile(self._function)) for kind in kinds]

    @staticmethod
    def _writable(locator: Any) -> bool:
        with suppress(OSError):
            locator.ensure_cache_path()
            return True
        return False

    @property
    def cache_path(self) -> str | None:
        return next((x.get_cache_path() for x in self._locators if self._writable(x)), None)

    def _name(self, signature: Any, codegen: Any) -> str:
        settings = codegen.magic_tuple(), _SETTINGS.BOUNDSCHECK, _SETTINGS.OPT
        variant = _ingredients(_enclosed(self._function), set())
        key = _digest(self._function.__qualname__, str(signature), settings, variant).hex()[:16]
        source = Path(inspect.getfile(self._function)).stem
        return f"{source}.{self._function.__name__}.{key}.{sys.implementation.cache_tag}.nbc"

    def _seal(self, signature: Any, code: bytes) -> bytes:
        fields = [getattr(kind, "fields", None) for kind in getattr(signature, "args", signature)]
        made_from = _ingredients((self._function, KernelCache), set())
        stamp = _digest(numba.__version__, np.__version__, self._options, fields, made_from)
        return hashlib.sha256(stamp + code).digest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        for locator in self._locators:
            with suppress(Exception):  # whatever is wrong, compiling mends it
                name = self._name(signature, context.codegen())
                data = Path(locator.get_cache_path(), name).read_bytes()
                if data[:32] == self._seal(signature, data[32:]):
                    rtsys.initialize(context)
                    symbols, parts = pickle.loads(data[32:])
                    if not all(map(llvm.address_of_symbol, symbols)):
                        context.refresh()  # the compiler's modules define a few, as for hashing
                    return compiler.CompileResult._rebuild(context, *parts)
            if self._writable(locator):  # so the kernel would have been saved here
                break
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        folder = self.cache_path
        if folder is None or result.library.has_dynamic_globals:  # those are this run's addresses
            return
        with suppress(Exception):  # such as a full disk: the next run compiles again
            code = _serialized(result)
            with atomic_write(Path(folder, self._name(signature, result.codegen)), "wb") as file:
                file.write(self._seal(signature, code) + code)


def _serialized(result: Any) -> bytes:
    """The symbols that the code needs from this process, and numba's parts of it."""
    module = result.library._final_module
    symbols = [x.name for x in (*module.functions, *module.global_variables) if x.is_declaration]
    *parts, environments = result._reduce()
    # Loading an environment imports its module, and numba's own serve only to hold constants.
    used = [x for x in environments if x.consts or not x.globals["__name__"].startswith("numba.")]
    return serialize.dumps((list(filter(llvm.address_of_symbol, symbols)), (*parts, used)))
