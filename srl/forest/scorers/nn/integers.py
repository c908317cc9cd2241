"""Matrix products in 8-bit integers, for labelling.

Weights are scaled by column and inputs by row, and the sums are exact, so a row's result depends
on no other row. `instructions.py` has the inner loops.
"""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit, jit_vector
from srl.forest.scorers.nn.instructions import PANEL, RUN, STEPS, multiply
from srl.forest.simd import least, most

F = np.float32
BLOCK = 48  # rows multiplied at once; every tile's height divides it


class Matrix(NamedTuple):
    """Weights [depth, width], padded with zeros to whole runs and panels."""

    panels: np.ndarray  # int8 [panels, runs, STEPS, PANEL, 4]
    offsets: np.ndarray  # int16 [panels, runs, PANEL, 2]: -128 × each half of a run's weights
    columns: np.ndarray  # [panels, 3, PANEL]: each column's scale, sum of integers and bias
    depth: int
    width: int


def aligned(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that start on a cache line, as a vector that straddles two loads at half the speed."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + size].view(dtype).reshape(shape)


def quantise(weights: np.ndarray, bias: np.ndarray | None = None) -> Matrix:
    """Round weights [depth, width], on the finest scale at which no 16-bit sum can overflow.

    Processors without a dot product of bytes sum half of a run, which is eight products, in 16
    bits. That is half again as fast as summing in 32, and costs the weights under one bit.
    A stack of matrices is laid side by side, each in panels of its own.
    """
    *_, depth, width = weights.shape
    stack = weights.reshape(len(weights) if weights.ndim > 2 else 1, depth, width)
    each, runs = -(-width // PANEL), -(-depth // RUN)
    padded, count = np.zeros((runs * RUN + 1, len(stack), each * PANEL), F), len(stack) * each
    padded[:depth, :, :width] = stack.swapaxes(0, 1)
    padded[-1, :, :width] = 0 if bias is None else bias
    arrays = (
        aligned((count, runs, STEPS, PANEL, 4), np.int8),
        aligned((count, runs, PANEL, 2), np.int16),
        aligned((count, 3, PANEL), F),
    )
    _round(padded.reshape(len(padded), -1), *arrays)
    return Matrix(*arrays, depth, width)


def product(x: np.ndarray, matrix: Matrix) -> np.ndarray:
    """x [rows, depth] @ weights + bias."""
    panels, offsets, columns, depth, width = matrix
    if x.shape[1] != depth:
        raise ValueError(f"rows of {x.shape[1]} do not fit weights of depth {depth}")
    out = np.empty((len(x), width), F)
    _product(np.ascontiguousarray(x, F), panels, offsets, columns, out)
    return out


@jit_vector
def _round(
    weights: np.ndarray, panels: np.ndarray, offsets: np.ndarray, columns: np.ndarray
) -> None:
    """`weights` are padded, and their last row is the bias."""
    width = weights.shape[1]
    scale, total = np.zeros(width, F), np.zeros(width, F)
    for k in range(0, len(weights) - 1, 2):
        if k % RUN < 4:  # a half of a run starts here: bytes 0 and 1 of each step, or 2 and 3
            for c in range(width):
                size = F(0)
                for j in range(0, RUN, 4):
                    size += abs(weights[k + j, c]) + abs(weights[k + j + 1, c])
                scale[c] = most(scale[c], size / F(251))  # 128 × 255, less 8 roundings, fits
        for c in range(width):
            # Two products of unsigned bytes are added before the 128 comes off.
            one, two = weights[k, c], weights[k + 1, c]
            peak = most(most(abs(one), abs(two)), abs(one + two))
            scale[c] = most(most(scale[c], F(1e-30)), peak / F(127))
    whole = np.zeros(width, np.int32)
    for k in range(len(weights) - 1):
        for c in range(width):
            rounded = np.rint(weights[k, c] / scale[c])
            whole[c] = np.int32(rounded)
            total[c] += rounded
        run, step, byte = k // RUN, k % RUN // 4, k % 4
        for p in range(len(panels)):
            for c in range(PANEL):
                panels[p, run, step, c, byte] = whole[p * PANEL + c]
                offsets[p, run, c, byte // 2] -= 128 * whole[p * PANEL + c]
    for c in range(width):
        columns[c // PANEL, 0, c % PANEL] = scale[c]
        columns[c // PANEL, 1, c % PANEL] = total[c]
        columns[c // PANEL, 2, c % PANEL] = weights[len(weights) - 1, c]


@jit
def multiply_rows(
    x: np.ndarray,
    whole: np.ndarray,
    ranges: np.ndarray,
    panels: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` [rows, panels × PANEL] from as many rows of `x`.

    Each row is first rounded into `whole`, bytes [rows, runs × RUN], from 0 for its least value
    to 255 for its greatest. `ranges` [rows, 2] get the size of a unit and the value of 128.
    """
    for i in range(len(out)):
        low = high = F(0)
        for k in range(x.shape[1]):
            low, high = least(low, x[i, k]), most(high, x[i, k])
        unit = most(high - low, F(1e-20)) / F(255)
        inverse = F(1) / unit
        for k in range(x.shape[1]):
            whole[i, k] = np.int32((x[i, k] - low) * inverse + F(0.5))
        ranges[i, 0], ranges[i, 1] = unit, low + F(128) * unit
    multiply(whole, ranges, panels, offsets, columns, out)


@jit_vector
def _product(
    x: np.ndarray, panels: np.ndarray, offsets: np.ndarray, columns: np.ndarray, out: np.ndarray
) -> None:
    whole, ranges = np.zeros((BLOCK, panels.shape[1] * RUN), np.uint8), np.empty((BLOCK, 2), F)
    padded = np.empty((BLOCK, len(panels) * PANEL), F)
    fits = padded.shape[1] == out.shape[1]
    for top in range(0, len(x), BLOCK):
        rows = min(BLOCK, len(x) - top)
        block = out[top : top + rows] if fits else padded[:rows]
        multiply_rows(x[top:], whole, ranges, panels, offsets, columns, block)
        if not fits:
            for i in range(rows):
                for c in range(out.shape[1]):
                    out[top + i, c] = padded[i, c]
