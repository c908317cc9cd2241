"""The tape that labels: the same operations on a saved model's weights, with integer products.

It calls no BLAS, and a sentence's result is the same, bit for bit, in any batch.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ccg.base.jit import jit_vector
from srl.forest.scorers.nn.instructions import PANEL, RUN
from srl.forest.scorers.nn.integers import BLOCK, multiply_rows, product
from srl.forest.scorers.nn.lstm import GATES, longest_first, step
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.storage import SavedWeights

F = np.float32
_MOST_TERMS = 4


class _Sum(Tensor):
    """Rows of tables, added up only when they are read. The LSTM reads them one at a time."""

    def __init__(self, terms: list[tuple[np.ndarray, np.ndarray]]) -> None:
        self.terms = terms

    @cached_property
    def value(self) -> np.ndarray:  # type: ignore[override]
        first, *rest = (table[rows] for table, rows in self.terms)
        return sum(rest, first)


class IntegerTape(Tape):
    weights: SavedWeights

    def __init__(self, weights: SavedWeights) -> None:
        super().__init__(weights)

    def linear(self, x: Tensor, name: str) -> Tensor:
        return self.project(x.value, name)

    def project(self, constant: np.ndarray, name: str) -> Tensor:
        return Tensor(product(constant, self.weights.matrix(name), self.weights.shape(name)[1]))

    def embed(self, name: str, ids: np.ndarray) -> Tensor:
        table = self.weights.table(name)
        value = np.zeros((len(ids), table.shape[1]), F)
        _embed(table.whole, table.scales, ids, value)
        return Tensor(value)

    def gather(self, *parts: tuple[Tensor, np.ndarray], onto: Tensor | None = None) -> Tensor:
        if len(parts) >= _MOST_TERMS or any(
            ids.shape[1] > 1 or (ids < 0).any() for _, ids in parts
        ):
            return super().gather(*parts, onto=onto)
        terms = [(onto.value, np.arange(len(onto.value)))] if onto else []
        return _Sum(terms + [(table.value, ids[:, 0]) for table, ids in parts])

    def bilstm(self, inputs: Tensor, name: str, starts: np.ndarray, dropout: float) -> Tensor:
        terms = (
            inputs.terms if isinstance(inputs, _Sum) else [(inputs.value, np.arange(starts[-1]))]
        )
        tables = [np.ascontiguousarray(table) for table, _ in terms]
        rows = np.array([rows for _, rows in terms], np.int64)
        size = self.weights.shape(name)[1]
        if {table.shape[1] for table in tables} != {2 * GATES * size}:
            raise ValueError(f"the inputs do not fit the weights {name!r}")
        states = np.empty((starts[-1], 2 * size), F)
        # Always as many tables, so that one kernel serves.
        padded, sequences = tuple((tables * _MOST_TERMS)[:_MOST_TERMS]), longest_first(starts)
        for direction in range(2):
            matrix = self.weights.matrix(name, direction)
            _recur(padded, rows, *sequences, *matrix, direction, states)
        return Tensor(states)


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
    first: np.ndarray,
    lengths: np.ndarray,
    panels: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    direction: int,
    states: np.ndarray,
) -> None:
    """Fill one direction's half of `states` [n, 2 × size].

    The input at place i is the sum of tables[t][rows[t, i]], each of 2 × GATES × size numbers.
    """
    size = states.shape[1] // 2
    whole, ranges = np.zeros((BLOCK, panels.shape[1] * RUN), np.uint8), np.empty((BLOCK, 2), F)
    state, cell = np.empty((BLOCK, size), F), np.empty((BLOCK, size), F)
    gates = np.empty((BLOCK, len(panels) * PANEL), F)
    # Unsigned indices need no test for a negative one, which would stop the loops vectorising.
    one, two = np.uint64(size), np.uint64(2 * size)
    half, side = np.uint64(direction * GATES * size), np.uint64(direction * size)
    for top in range(0, len(first), BLOCK):
        active = min(BLOCK, len(first) - top)
        for b in range(active):
            for k in range(size):
                cell[b, k] = 0
            for k in range(GATES * size):
                gates[b, k] = 0
        for t in range(lengths[top]):
            while lengths[top + active - 1] <= t:
                active -= 1
            if t:
                multiply_rows(state, whole, ranges, panels, offsets, columns, gates[:active])
            for b in range(active):
                i = first[top + b] + (lengths[top + b] - 1 - t if direction else t)
                for term in range(len(rows)):
                    table, row = tables[term], rows[term, i]
                    for k in range(GATES * size):
                        gates[b, k] += table[row, half + np.uint64(k)]
                for k in range(size):
                    u = np.uint64(k)
                    found = step(gates[b, u], gates[b, one + u], gates[b, two + u], cell[b, u])
                    cell[b, u], state[b, u], states[i, side + u] = found[3], found[4], found[4]
