"""Matrix products in float32, for training.

BLAS is as fast, but its threads can only be limited for the whole process, and its sums may
depend on how many there are. These run on the calling thread, and always add in one order.
"""

import numpy as np

from ccg.base.jit import jit
from srl.forest.scorers.nn.instructions import PANEL, add_reals

F = np.float32
_DEPTH, _ROWS = 192, 144  # of `x` taken at once: so much of a panel fits the nearest cache


def matmul(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """x @ weights."""
    if x.shape[1] != len(weights):
        raise ValueError(f"cannot multiply {x.shape} by {weights.shape}")
    panels = in_panels(weights)
    out = np.zeros((len(x), len(panels) * PANEL), F)
    add_product(np.require(x, F, "W"), panels, out)
    return np.ascontiguousarray(out[:, : weights.shape[1]])


def in_panels(weights: np.ndarray) -> np.ndarray:
    """[depth, width] as [panels, depth, PANEL], padded with zeros."""
    depth, (whole, rest) = len(weights), divmod(weights.shape[1], PANEL)
    panels = np.empty((whole + bool(rest), depth, PANEL), F)
    panels[:whole] = weights[:, : whole * PANEL].reshape(depth, whole, PANEL).swapaxes(0, 1)
    if rest:
        panels[whole, :, :rest], panels[whole, :, rest:] = weights[:, -rest:], 0
    return panels


@jit
def add_product(x: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """Add x @ weights to the first rows of `out` [rows, panels × PANEL]."""
    for first in range(0, x.shape[1], _DEPTH):
        for top in range(0, len(x), _ROWS):
            add_reals(x[top : top + _ROWS, first : first + _DEPTH], panels, out[top:], first)
