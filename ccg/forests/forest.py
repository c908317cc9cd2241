"""Packed forests, and the questions that they answer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ccg.derivation import Parse
from ccg.errors import InputError
from ccg.forests import kernels
from ccg.forests.kbest import kbest
from ccg.forests.packed import Packed
from ccg.forests.trees import Trees
from ccg.parsing.lattices import bounds, frozen

_NOTHING = frozen([], np.float64)


class Marginals(NamedTuple):
    """The log partition function of each sentence, and how probable each part of it is."""

    log_z: np.ndarray
    entries: np.ndarray
    spans: np.ndarray
    dependencies: np.ndarray
    edges: np.ndarray


class Forests(Packed):
    """The packed forests of a batch of sentences. `Packed` lists their arrays.

    `marginals`, `best` and `kbest` take log scores that are flat over the batch, and add them up:
    one for each lattice entry (the lattice's own by default), span, dependency and edge.
    `penalty` weighs the grammar's penalties.
    """

    def counts(self) -> list[int]:
        """Each sentence's number of derivations, exactly."""
        counts = []
        for s in range(len(self)):
            one = self[s]
            ways = [0] * len(one.node_start) + [1]  # so that the absent child, -1, counts once
            columns = one.edge_parent.tolist(), one.edge_left.tolist(), one.edge_right.tolist()
            for parent, left, right in zip(*columns, strict=True):
                ways[parent] += ways[left] * ways[right]
            counts.append(ways[-2])
        return counts

    def marginals(
        self,
        entries: ArrayLike | None = None,
        spans: ArrayLike | None = None,
        dependencies: ArrayLike | None = None,
        edges: ArrayLike | None = None,
        penalty: float = 1.0,
    ) -> Marginals:
        """Inside-outside. Each marginal is also the gradient of `log_z` by that part's score."""
        scores = self._scores(entries, spans, dependencies, edges, penalty, 0.0)
        sizes = len(self), len(self.lattices.tags), len(self.span_start), len(self.dep_slot)
        log_z, *parts = (np.zeros(size) for size in sizes)
        scratch = np.empty((3, np.diff(self.node_offsets).max(initial=0)))
        kernels.inside_outside(self.graph, scores, scratch, log_z, *parts)
        return Marginals(log_z, parts[0], parts[1], parts[2], scores)

    def best(
        self,
        entries: ArrayLike | None = None,
        spans: ArrayLike | None = None,
        dependencies: ArrayLike | None = None,
        edges: ArrayLike | None = None,
        penalty: float = 1.0,
    ) -> Trees:
        """Each sentence's best derivation; ties go to the most right-branching."""
        scores = self._scores(entries, spans, dependencies, edges, penalty, kernels.TIE_BREAK)
        return Trees(self, scores)

    def kbest(
        self,
        sentence: int,
        k: int,
        entries: ArrayLike | None = None,
        spans: ArrayLike | None = None,
        dependencies: ArrayLike | None = None,
        edges: ArrayLike | None = None,
        penalty: float = 1.0,
    ) -> list[Parse]:
        """A sentence's `k` best derivations, or all that it has, best first."""
        s, _ = bounds(sentence, len(self))
        offsets = (
            self.lattices.entry_offsets,
            self.span_offsets,
            self.dep_offsets,
            self.edge_offsets,
        )
        parts = [
            None if given is None else _checked(given, ends[-1], name)[ends[s] : ends[s + 1]]
            for given, ends, name in zip(
                (entries, spans, dependencies, edges), offsets, Marginals._fields[1:], strict=True
            )
        ]
        one = self[s]
        return kbest(one, one._scores(*parts, penalty, kernels.TIE_BREAK), k)  # type: ignore

    def _scores(
        self,
        entries: ArrayLike | None,
        spans: ArrayLike | None,
        dependencies: ArrayLike | None,
        edges: ArrayLike | None,
        penalty: float,
        tie_break: float,
    ) -> np.ndarray:
        own, n_edges = self.lattices.scores, len(self.edge_parent)
        scores = np.zeros(n_edges) if edges is None else _checked(edges, n_edges, "edges").copy()
        kernels.add_scores(
            self.graph,
            own if entries is None else _checked(entries, len(own), "entries"),
            _checked(spans, len(self.span_start), "spans"),
            _checked(dependencies, len(self.dep_slot), "dependencies"),
            float(penalty),
            tie_break,
            scores,
        )
        return scores


def _checked(scores: ArrayLike | None, size: int, name: str) -> np.ndarray:
    if scores is None:
        return _NOTHING
    array = frozen(scores, np.float64)
    if array.shape != (size,):
        raise InputError(f"give one score for each of the {size} {name}, not shape {array.shape}")
    if not (array < np.inf).all():
        raise InputError(f"a score of the {name} is NaN or +inf; give log scores")
    return array
