"""The container of models and chart files: versioned JSON plus named arrays, with no pickle.

Layout: 8 magic bytes, the header's length (uint64) and CRC-32 (uint32), the JSON header, then
each array's bytes at a multiple of 64, so that they can be memory-mapped in place.
"""

import json
import math
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ccg.base.files import StrPath, atomic_write
from ccg.errors import InputError

Arrays = dict[str, np.ndarray]

_MAGIC = b"ROLECALL"
_PREFIX = struct.Struct("<8sQI")
_ALIGNMENT = 64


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


def load_arrays(
    path: StrPath, kind: str, version: int, *, verify: bool = True
) -> tuple[Any, Arrays]:
    """Return the JSON part and read-only, memory-mapped arrays of a file from `save_arrays`.

    `verify` checks each array's checksum, which reads the whole file.
    """
    foreign = InputError(f"this is not a rolecall {kind} file; check the path", path)
    damaged = InputError(f"this {kind} file is cut short or damaged; make it again", path)
    try:
        data = np.asarray(np.memmap(path, np.uint8, "r"))
    except ValueError:  # an empty file cannot be mapped
        raise foreign from None
    except OSError as error:
        raise InputError(f"cannot read the {kind}: {error.strerror}", path) from None
    if bytes(data[: len(_MAGIC)]) != _MAGIC:
        raise foreign
    if len(data) < _PREFIX.size:
        raise damaged
    _, length, checksum = _PREFIX.unpack_from(data.data)
    text = bytes(data[_PREFIX.size : _PREFIX.size + length])
    if len(text) != length or not text or zlib.crc32(text) != checksum:
        raise damaged
    header = json.loads(text)
    if header["kind"] != kind:
        raise InputError(f"this is a {header['kind']} file, not a {kind} file", path)
    if header["version"] > version:
        raise InputError(
            f"this {kind} has format {header['version']}, newer than {version}; upgrade rolecall",
            path,
        )
    body = data[_aligned(_PREFIX.size + length) :]
    arrays = {}
    for name, (dtype, shape, offset, checksum) in header["arrays"].items():
        size = math.prod(shape) * np.dtype(dtype).itemsize
        block = body[offset : offset + size]
        if len(block) != size or (verify and zlib.crc32(block.data) != checksum):
            raise damaged
        arrays[name] = block.view(dtype).reshape(shape)
    return header["meta"], arrays
