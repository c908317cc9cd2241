"""Packed forests, as flat arrays, and the questions that they answer."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ccg.category import Category
from ccg.derivation import Dependency, Parse, Status
from ccg.errors import InputError
from ccg.forests import kernels
from ccg.forests.kbest import kbest
from ccg.forests.trees import Trees
from ccg.grammar.grammar import Grammar
from ccg.parsing.lattices import Lattices, bounds, frozen, owners

# The arrays of each kind of thing; `<kind>_offsets` says where each sentence's start.
FIELDS = {
    "span": ("span_start", "span_end"),
    "node": ("node_start", "node_end", "node_head", "node_span", "node_category", "node_entry"),
    "edge": ("edge_parent", "edge_left", "edge_right", "edge_rule", "edge_penalty"),
    "dep": ("dep_functor", "dep_category", "dep_slot", "dep_argument"),
    "link": ("link_edge", "link_dep"),
}
DTYPES: dict[str, type] = {
    "status": np.uint8,
    **{f"{group}_offsets": np.int64 for group in FIELDS},
    **{name: np.int32 for names in FIELDS.values() for name in names},
    "edge_rule": np.int8,
    "edge_penalty": np.float32,
}
_NOTHING = frozen([], np.float64)


class Marginals(NamedTuple):
    """The log partition function of each sentence, and how probable each part of it is."""

    log_z: np.ndarray
    entries: np.ndarray
    spans: np.ndarray
    dependencies: np.ndarray
    edges: np.ndarray


class Forests:
    """The packed forests of a batch of sentences.

    Every stored index counts from the start of its own sentence, and -1 means none. Nodes and
    edges are in topological order, and a sentence's last node is its goal.

    `marginals`, `best` and `kbest` take log scores that are flat over the batch, and add them up:
    one for each lattice entry (the lattice's own by default), span, dependency and edge.
    `penalty` weighs the grammar's penalties.
    """

    status: np.ndarray
    span_offsets: np.ndarray  # each distinct span, once
    span_start: np.ndarray
    span_end: np.ndarray
    node_offsets: np.ndarray
    node_start: np.ndarray
    node_end: np.ndarray
    node_head: np.ndarray  # of a coordination, the first conjunct's
    node_span: np.ndarray
    node_category: np.ndarray  # into `categories`
    node_entry: np.ndarray  # a leaf's lattice entry
    edge_offsets: np.ndarray
    edge_parent: np.ndarray
    edge_left: np.ndarray  # the only child of a unary edge
    edge_right: np.ndarray
    edge_rule: np.ndarray
    edge_penalty: np.ndarray
    dep_offsets: np.ndarray  # each distinct dependency, once
    dep_functor: np.ndarray
    dep_category: np.ndarray  # into `lattices.categories`
    dep_slot: np.ndarray
    dep_argument: np.ndarray
    link_offsets: np.ndarray  # edge link_edge[k] makes dependency link_dep[k]; sorted by edge
    link_edge: np.ndarray
    link_dep: np.ndarray

    lattices: Lattices

    def __init__(
        self,
        grammar: Grammar,
        lattices: Lattices,
        categories: Iterable[Category],
        arrays: Mapping[str, np.ndarray],
    ) -> None:
        self.grammar, self.lattices, self.categories = grammar, lattices, tuple(categories)
        self.__dict__.update({name: frozen(arrays[name], dtype) for name, dtype in DTYPES.items()})

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, key: int | slice) -> Forests:
        first, end = bounds(key, len(self))
        part = object.__new__(_Part)
        ours, theirs, limits = self.__dict__, part.__dict__, self._limits
        for names, a, b in zip(FIELDS.values(), limits[first].tolist(), limits[end].tolist()):  # noqa: B905
            for name in names:
                theirs[name] = ours[name][a:b]
        part.grammar, part.categories = self.grammar, self.categories
        part.status, part.origin = self.status[first:end], (self, first, end)
        return part

    @cached_property
    def _limits(self) -> np.ndarray:
        return np.stack([getattr(self, f"{group}_offsets") for group in FIELDS], 1)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """Every stored array, by name."""
        return {name: getattr(self, name) for name in DTYPES}

    def __reduce__(self) -> tuple[Any, ...]:
        return Forests, (self.grammar, self.lattices, self.categories, self.arrays)

    def __repr__(self) -> str:
        return f"<Forests: {len(self)} sentences, {len(self.edge_parent)} edges>"

    @property
    def spanning(self) -> np.ndarray:
        return self.status & Status.FRAGMENTS.value == 0

    @cached_property
    def span_sentence(self) -> np.ndarray:
        return owners(self.span_offsets)

    @cached_property
    def node_sentence(self) -> np.ndarray:
        return owners(self.node_offsets)

    @cached_property
    def edge_sentence(self) -> np.ndarray:
        return owners(self.edge_offsets)

    @cached_property
    def dep_sentence(self) -> np.ndarray:
        return owners(self.dep_offsets)

    @cached_property
    def graph(self) -> kernels.Graph:
        """The arrays, as the kernels take them."""
        ours = [getattr(self, name) for name in kernels.Graph._fields[2:]]
        arrays = self.lattices.sentence_offsets, self.lattices.entry_offsets, *ours
        return kernels.Graph(*(frozen(a, a.dtype) if a.flags.writeable else a for a in arrays))

    def dependencies(self, sentence: int = 0) -> list[Dependency]:
        """Every dependency in a sentence's forest, in the order of the `dep_` arrays."""
        first, _ = bounds(sentence, len(self))
        return self.dependencies_at(slice(*self.dep_offsets[first : first + 2]))

    def dependencies_at(self, index: Any) -> list[Dependency]:
        """The dependencies that a numpy index picks from the `dep_` arrays."""
        categories = self.lattices.categories
        columns = [getattr(self, name)[index].tolist() for name in FIELDS["dep"]]
        return [Dependency(f, categories[c], s, a) for f, c, s, a in zip(*columns, strict=True)]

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


class _Part(Forests):
    """Some sentences of other forests. What would cost a copy waits until it is asked for."""

    origin: tuple[Forests, int, int]

    def __getattr__(self, name: str) -> Any:
        if name != "lattices" and name not in DTYPES:
            raise AttributeError(f"'Forests' object has no attribute '{name}'")
        whole, first, end = self.origin
        if name == "lattices":
            value: Any = whole.lattices[first:end]
        else:
            offsets = getattr(whole, name)
            value = frozen(offsets[first : end + 1] - offsets[first], np.int64)
        return self.__dict__.setdefault(name, value)


def _checked(scores: ArrayLike | None, size: int, name: str) -> np.ndarray:
    if scores is None:
        return _NOTHING
    array = frozen(scores, np.float64)
    if array.shape != (size,):
        raise InputError(f"give one score for each of the {size} {name}, not shape {array.shape}")
    if not (array < np.inf).all():
        raise InputError(f"a score of the {name} is NaN or +inf; give log scores")
    return array
