"""The container of models and chart files: versioned JSON plus named arrays, with no pickle.

Layout: 8 magic bytes, the header's length (uint64) and CRC-32 (uint32), the JSON header, then
each array's bytes at a multiple of 64, so that they can be memory-mapped in place.
"""

import json
import math
import mmap
import operator
import re
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np
from numpy.typing import DTypeLike

from ccg.base.files import StrPath, atomic_write
from ccg.errors import InputError

Arrays = dict[str, np.ndarray]

_MAGIC = b"ROLECALL"
_PREFIX = struct.Struct("<8sQI")
_ALIGNMENT = 64
_SAMPLED = 200  # entries of a table whose types are checked: all would slow the start
_CHECKED = ContextVar[tuple[StrPath | None, str]]("checked", default=(None, "model"))
_PLAIN = re.compile(r"[<>|][biufcSU][0-9]+")  # numbers or text, and never Python objects
# What Python raises on meeting a value of the wrong kind or size.
_MALFORMED = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
    *(RecursionError, struct.error),
)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def save_arrays(
    path: StrPath, kind: str, version: int, meta: Any, arrays: Mapping[str, np.ndarray]
) -> None:
    """Write a file of `kind` (such as "model") atomically. Equal input gives equal bytes."""
    index, blocks, offset = {}, [], 0
    for name, array in arrays.items():
        block = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        index[name] = [array.dtype.str, array.shape, offset, zlib.crc32(block)]
        blocks.append(block)
        offset += _aligned(len(block))
    header = json.dumps(
        {"kind": kind, "version": version, "meta": meta, "arrays": index}, separators=(",", ":")
    ).encode()
    with atomic_write(path, "wb") as file:
        for part in [_PREFIX.pack(_MAGIC, len(header), zlib.crc32(header)) + header, *blocks]:
            file.write(part)
            file.write(bytes(-len(part) % _ALIGNMENT))


def load_arrays(path: StrPath, kind: str, version: int) -> tuple[Any, Arrays]:
    """Return the JSON part and read-only, memory-mapped arrays of a file from `save_arrays`.

    Every checksum is checked. What the parts mean is for the caller to check; see `checking`.
    """
    foreign = InputError(f"this is not a rolecall {kind} file; check the path", path)
    try:
        with open(path, "rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except ValueError:  # an empty file cannot be mapped
        raise foreign from None
    except OSError as error:
        raise InputError(f"cannot read the {kind}: {error.strerror}", path) from None
    if mapped[: len(_MAGIC)] != _MAGIC:
        raise foreign
    with checking(path, kind):
        _, length, checksum = _PREFIX.unpack_from(mapped)
        text = mapped[_PREFIX.size : _PREFIX.size + length]
        require(len(text) == length and zlib.crc32(text) == checksum, "the header")
        header = json.loads(text)
        if header["kind"] != kind:
            raise InputError(f"this is a {header['kind']:.20} file, not a {kind} file", path)
        if header["version"] > version:
            newer = f"this {kind} has format {header['version']}, newer than {version}"
            raise InputError(f"{newer}; upgrade rolecall", path)
        body = np.frombuffer(mapped, np.uint8)[_aligned(_PREFIX.size + length) :]
        arrays = {name: _array(body, name, *entry) for name, entry in header["arrays"].items()}
        if hasattr(mmap, "MADV_DONTNEED"):  # hold only the pages that come to be used
            mapped.madvise(mmap.MADV_DONTNEED)
        return header["meta"], arrays


def _array(
    body: np.ndarray, name: str, dtype: str, shape: list[int], offset: int, checksum: int
) -> np.ndarray:
    require(_PLAIN.fullmatch(dtype) and min([offset, *shape]) >= 0, name)
    size = math.prod(map(operator.index, shape)) * np.dtype(dtype).itemsize
    block = body[offset : offset + size]
    require(len(block) == size and zlib.crc32(block.data) == checksum, name)
    return block.view(dtype).reshape(shape)


@contextmanager
def checking(path: StrPath | None, kind: str) -> Iterator[None]:
    """Refuse the file if what is built from its parts in this block finds one amiss."""
    token = _CHECKED.set((path, kind))
    try:
        yield
    except InputError as error:
        if error.path is not None:
            raise
        raise InputError(f"this {kind} file is damaged: {error}", path) from error
    except _MALFORMED as error:
        fault = "lacks a part" if isinstance(error, KeyError) else "is cut short or damaged"
        raise InputError(f"this {kind} file {fault}; make it again", path) from error
    finally:
        _CHECKED.reset(token)


def checking_later() -> tuple[StrPath | None, str]:
    """The arguments of the `checking` block that is running, for a part that is built when used."""
    return _CHECKED.get()


def require(sound: object, name: str) -> None:
    """For `checking`. Kernels check no bounds, so every index from a file is checked first."""
    if not sound:
        raise ValueError(f"{name} is malformed")


def is_array(array: np.ndarray, dtype: DTypeLike, *shape: int | None) -> bool:
    """Whether it has this type and shape, in which None is any length."""
    return (
        array.dtype == dtype
        and array.ndim == len(shape)
        and all(size in (None, found) for size, found in zip(shape, array.shape, strict=True))
    )


def are_indices(array: np.ndarray, size: int, lowest: int = 0) -> bool:
    return array.dtype.kind in "iu" and (
        not array.size or lowest <= array.min() <= array.max() < size
    )


def are_offsets(array: np.ndarray, runs: int, end: int) -> bool:
    """Whether it cuts `range(end)` into so many runs."""
    shaped = runs >= 0 and array.dtype in (np.int32, np.int64) and array.shape == (runs + 1,)
    return shaped and array[0] == 0 and array[-1] == end and bool((array[1:] >= array[:-1]).all())


def are_finite(array: np.ndarray) -> bool:
    return array.dtype.kind == "f" and bool(np.isfinite(array).all())


def are_strings(value: object) -> bool:
    return isinstance(value, list | tuple) and set(map(type, value)) <= {str}


def conforms(value: Any, kind: Any) -> bool:
    """Whether a JSON value is of an annotated type. A lazy mapping passes for any table."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return any(conforms(value, part) for part in parts)
    if origin and isinstance(value, Mapping) and not isinstance(value, dict):
        return True
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        is_table = isinstance(value, dict if origin is dict else (list, tuple))
        return is_table and all(conforms(item, parts[-1]) for item in islice(items, _SAMPLED))
    if kind is float:
        return isinstance(value, int | float) and abs(value) < 1e30
    return kind is Any or isinstance(value, origin or kind)


def typed[Record](record: Record) -> Record:
    """A dataclass or named tuple that was made from JSON, if its fields have their types."""
    for name, kind in type(record).__annotations__.items():
        require(conforms(getattr(record, name), kind), name)
    return record


def under(arrays: Arrays, prefix: str) -> Arrays:
    """The arrays whose names begin with `prefix`, by the rest of their names."""
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
