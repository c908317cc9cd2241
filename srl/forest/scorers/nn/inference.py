"""The tape that labels: the same operations on a saved model's weights, with integer products.

It calls no BLAS, and a sentence's result is the same, bit for bit, in any batch.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ccg.base.jit import jit_vector
from srl.forest.scorers.nn.instructions import PANEL, RUN
from srl.forest.scorers.nn.integers import BLOCK, multiply_rows, product
from srl.forest.scorers.nn.lstm import GATES, step
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.storage import SavedWeights

F = np.float32
_MOST_TERMS = 4


class _Sum(Tensor):
    """Rows of tables, added up only when they are read. The LSTM reads them one at a time."""

    def __init__(self, parts: Sequence[tuple[Tensor, np.ndarray]]) -> None:
        self.parts = parts

    @cached_property
    def value(self) -> np.ndarray:  # type: ignore[override]
        return Tape({}).gather(*self.parts).value


class IntegerTape(Tape):
    weights: SavedWeights

    def linear(self, x: Tensor, name: str) -> Tensor:
        return Tensor(product(x.value, self.weights.matrix(name)))

    def project(self, constant: np.ndarray, name: str) -> Tensor:
        return Tensor(product(constant, self.weights.matrix(name)))

    def embed(self, name: str, ids: np.ndarray) -> Tensor:
        table = self.weights.table(name)
        value = np.zeros((len(ids), table.shape[1]), F)
        _embed(table.whole, table.scales, ids, value)
        return Tensor(value)

    def gather(self, *parts: tuple[Tensor, np.ndarray], onto: Tensor | None = None) -> Tensor:
        if not 1 < len(parts) < _MOST_TERMS or max([ids.shape[1] for _, ids in parts]) > 1:
            return super().gather(*parts, onto=onto)
        return _Sum([*parts, _in_order(onto)] if onto else parts)

    def bilstm(self, inputs: Tensor, name: str, starts: np.ndarray, dropout: float) -> Tensor:
        parts = inputs.parts if isinstance(inputs, _Sum) else [_in_order(inputs)]
        tables, matrix = [table.value for table, _ in parts], self.weights.matrix(name)
        if {table.shape[1] for table in tables} != {2 * GATES * matrix.depth}:
            raise ValueError(f"the inputs do not fit the weights {name!r}")
        rows = np.concatenate([ids for _, ids in parts], 1, dtype=np.int64)
        states = np.empty((len(rows), 2 * matrix.depth), F)
        # Always as many tables, so that one kernel serves.
        _recur(tuple((tables * _MOST_TERMS)[:_MOST_TERMS]), rows, starts, *matrix[:3], states)
        return Tensor(states)


def _in_order(x: Tensor) -> tuple[Tensor, np.ndarray]:
    return x, np.arange(len(x.value))[:, None]


def labelling_tape(weights: Mapping[str, np.ndarray]) -> Tape:
    """Integer products for saved weights; float32 for those that are still being trained."""
    return IntegerTape(weights) if isinstance(weights, SavedWeights) else Tape(weights)


@jit_vector
def _embed(table: np.ndarray, scales: np.ndarray, ids: np.ndarray, out: np.ndarray) -> None:
    for i in range(ids.shape[0]):
        for k in range(ids.shape[1]):
            row = ids[i, k]
            if row >= 0:
                scale = scales[row, 0]
                for d in range(out.shape[1]):
                    out[i, d] += scale * F(table[row, d])


@jit_vector
def _recur(
    tables: tuple[np.ndarray, ...],
    rows: np.ndarray,
    starts: np.ndarray,
    panels: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    states: np.ndarray,
) -> None:
    """Fill `states` [n, 2 × size]. Each direction has half of the panels.

    The input at place i is the sum of tables[t][rows[i, t]], each of 2 × GATES × size numbers.
    """
    size, count, sequences = states.shape[1] // 2, len(panels) // 2, len(starts) - 1
    whole, ranges = np.zeros((BLOCK, panels.shape[1] * RUN), np.uint8), np.empty((BLOCK, 2), F)
    state, cell = np.empty((BLOCK, size), F), np.empty((BLOCK, size), F)
    gates, order = np.empty((BLOCK, count * PANEL), F), np.empty((BLOCK, 2), np.int64)
    # Unsigned indices need no test for a negative one, which would stop the loops vectorising.
    one, two = np.uint64(size), np.uint64(2 * size)
    for direction in range(2):
        low, high = direction * count, (direction + 1) * count
        own = panels[low:high], offsets[low:high], columns[low:high]
        half, side = np.uint64(direction * GATES * size), np.uint64(direction * size)
        for top in range(0, sequences, BLOCK):
            active = min(BLOCK, sequences - top)
            for b in range(active):
                # `order` has (first row, length), longest first: those still running are a prefix.
                at, length = b, starts[top + b + 1] - starts[top + b]
                while at and order[at - 1, 1] < length:
                    order[at, 0], order[at, 1] = order[at - 1, 0], order[at - 1, 1]
                    at -= 1
                order[at, 0], order[at, 1] = starts[top + b], length
                for k in range(size):
                    cell[b, k] = 0
                for k in range(GATES * size):
                    gates[b, k] = 0
            for t in range(order[0, 1]):
                while order[active - 1, 1] <= t:
                    active -= 1
                if t:
                    multiply_rows(state, whole, ranges, own[0], own[1], own[2], gates[:active])
                for b in range(active):
                    i = order[b, 0] + (order[b, 1] - 1 - t if direction else t)
                    for term in range(rows.shape[1]):
                        table, row = tables[term], rows[i, term]
                        for k in range(GATES * size if row >= 0 else 0):
                            gates[b, k] += table[row, half + np.uint64(k)]
                    for k in range(size):
                        u = np.uint64(k)
                        found = step(gates[b, u], gates[b, one + u], gates[b, two + u], cell[b, u])
                        cell[b, u], state[b, u], states[i, side + u] = found[3], found[4], found[4]
