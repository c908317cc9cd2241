"""Weights as they are saved: big tables in 8 bits with a scale for each row, the rest in 16."""

import numpy as np

from ccg.base.arrayfile import Arrays

_TABLES = ("features", "senses", "sparse", "table")
_SCALE = ":scale"


def pack(weights: Arrays, prefix: str) -> Arrays:
    packed: Arrays = {}
    for name, weight in weights.items():
        if name in _TABLES:
            scale = np.abs(weight).max(1, keepdims=True, initial=1e-20) / np.float32(127)
            packed[prefix + name] = np.rint(weight / scale).astype(np.int8)
            packed[prefix + name + _SCALE] = scale
        else:
            packed[prefix + name] = weight.astype(np.float16)
    return packed


def unpack(packed: Arrays, prefix: str) -> Arrays:
    return {
        name.removeprefix(prefix): np.multiply(
            array, packed.get(name + _SCALE, 1), dtype=np.float32
        )
        for name, array in packed.items()
        if name.startswith(prefix) and not name.endswith(_SCALE)
    }
