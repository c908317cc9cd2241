"""A bidirectional LSTM over sequences that lie end to end, with no padding.

Its input gate is one minus its forget gate (Greff et al. 2017), which saves a quarter of the work
and bounds the cell, so that the output needs no squashing.
"""

import numpy as np

from ccg.base.jit import jit_inline, jit_vector
from srl.forest.scorers.nn.instructions import PANEL
from srl.forest.scorers.nn.reals import add_product, in_panels, matmul
from srl.forest.simd import tanh

F = np.float32
GATES = 3  # forget, output, update
_GAIN = F(2)  # makes up for an output gate that starts half shut


class Recurrence:
    """One pass over `inputs` [n, 2 × GATES × size], which it overwrites, kept for `backward`.

    Sequence s is rows starts[s]:starts[s + 1]. `recurrent` is [2, size, GATES × size]. `mask`
    [2, sequences, size] drops the same recurrent units all along a sequence.
    """

    def __init__(
        self, inputs: np.ndarray, recurrent: np.ndarray, starts: np.ndarray, mask: np.ndarray
    ) -> None:
        size = recurrent.shape[1]
        self._gates, self._recurrent = inputs.reshape(-1, 2, GATES, size), recurrent
        cells, states = np.empty((2, len(inputs), 2, size), F)
        self._kept = *_longest_first(starts), mask, cells, states
        _forward(self._gates, tuple(map(in_panels, recurrent)), *self._kept)
        self.states = states.reshape(-1, 2 * size)

    def backward(self, grad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the gradient of `states`, those of the inputs and of the recurrent weights."""
        gates, size = self._gates, self._recurrent.shape[1]
        before = np.zeros((2, len(gates), size), F)
        transposed = tuple(in_panels(weights.T) for weights in self._recurrent)
        _backward(gates, transposed, *self._kept, grad.reshape(-1, 2, size), before)
        by_direction = gates.reshape(-1, 2, GATES * size)
        to_recurrent = np.stack([matmul(before[d].T, by_direction[:, d]) for d in range(2)])
        return gates.reshape(-1, 2 * GATES * size), to_recurrent


def _longest_first(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sequence's first row and length, so that those still running at a step are a prefix."""
    lengths = np.diff(starts)
    order = np.argsort(-lengths, kind="stable")
    return starts[order], lengths[order]


@jit_inline
def step(forget: F, output: F, update: F, cell: F) -> tuple[F, F, F, F, F]:
    """From one unit's three inputs and its cell: its gates, its new cell and its state."""
    forget = F(0.5) + F(0.5) * tanh(F(0.5) * forget)
    output = F(0.5) + F(0.5) * tanh(F(0.5) * output)
    update = tanh(update)
    cell = update + forget * (cell - update)
    return forget, output, update, cell, _GAIN * output * cell


@jit_vector
def _forward(
    gates: np.ndarray,
    recurrent: tuple[np.ndarray, ...],
    first: np.ndarray,
    lengths: np.ndarray,
    mask: np.ndarray,
    cells: np.ndarray,
    states: np.ndarray,
) -> None:
    """Fill `cells` and `states`; `gates` become their activations."""
    size = gates.shape[3]
    for d in range(2):
        state = np.zeros((len(first), size), F)
        cell = np.zeros((len(first), size), F)
        carried = np.zeros((len(first), len(recurrent[d]) * PANEL), F)
        active = len(first)
        for t in range(lengths[0]):
            while lengths[active - 1] <= t:
                active -= 1
            if t:
                add_product(state[:active], recurrent[d], carried)
            for b in range(active):
                i = first[b] + (lengths[b] - 1 - t if d else t)
                for g in range(GATES):
                    for k in range(size):
                        gates[i, d, g, k] += carried[b, np.uint64(g * size + k)]
                for k in range(GATES * size):
                    carried[b, k] = 0
                for k in range(size):
                    own = step(gates[i, d, 0, k], gates[i, d, 1, k], gates[i, d, 2, k], cell[b, k])
                    gates[i, d, 0, k], gates[i, d, 1, k], gates[i, d, 2, k] = own[0], own[1], own[2]
                    cell[b, k] = own[3]
                for k in range(size):
                    h = _GAIN * gates[i, d, 1, k] * cell[b, k]
                    cells[i, d, k], states[i, d, k] = cell[b, k], h
                    state[b, k] = h * mask[d, b, k]


@jit_vector
def _backward(
    gates: np.ndarray,
    transposed: tuple[np.ndarray, ...],
    first: np.ndarray,
    lengths: np.ndarray,
    mask: np.ndarray,
    cells: np.ndarray,
    states: np.ndarray,
    grad: np.ndarray,
    before: np.ndarray,
) -> None:
    """Turn `gates` into their inputs' gradients; `before` gets the state that fed each step."""
    size = gates.shape[3]
    one = F(1)
    for d in range(2):
        to_state = np.zeros((len(first), len(transposed[d]) * PANEL), F)
        to_cell = np.zeros((len(first), size), F)
        flat = np.zeros((len(first), GATES * size), F)
        to_gates = flat.reshape(len(first), GATES, size)
        active = 0
        for t in range(lengths[0] - 1, -1, -1):
            while active < len(first) and lengths[active] > t:
                active += 1
            for b in range(active):
                i = first[b] + (lengths[b] - 1 - t if d else t)
                previous = i + 1 if d else i - 1
                for k in range(size):
                    h = _GAIN * (grad[i, d, k] + to_state[b, k] * mask[d, b, k])
                    out = gates[i, d, 1, k]
                    to_gates[b, 1, k] = h * cells[i, d, k] * out * (one - out)
                    to_cell[b, k] += h * out
                    to_state[b, k] = 0
                for k in range(size):
                    keep, update = gates[i, d, 0, k], gates[i, d, 2, k]
                    written = to_cell[b, k] * (one - keep)
                    to_gates[b, 0, k] = written * (cells[i, d, k] - update)
                    to_gates[b, 2, k] = written * (one - update * update)
                    to_cell[b, k] *= keep
                if t:
                    for k in range(size):
                        before[d, i, k] = states[previous, d, k] * mask[d, b, k]
                for g in range(GATES):
                    for k in range(size):
                        gates[i, d, g, k] = to_gates[b, g, k]
            if t:
                add_product(flat[:active], transposed[d], to_state)
