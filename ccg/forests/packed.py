"""A batch of packed forests as flat arrays: their layout, and slices of them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from ccg.category import Category
from ccg.derivation import Dependency, Status
from ccg.forests import kernels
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


def _sliced_offsets(name: str) -> cached_property[np.ndarray]:
    """A slice's offsets cost a copy, so they wait until they are asked for."""

    def offsets(part: Packed) -> np.ndarray:
        whole, first, end = part._origin
        ends = getattr(whole, name)
        return frozen(ends[first : end + 1] - ends[first], np.int64)

    return cached_property(offsets)


class Packed:
    """The arrays of a batch of forests, without the dynamic programs that `Forests` adds.

    Every stored index counts from the start of its own sentence, and -1 means none. Nodes and
    edges are in topological order, and a sentence's last node is its goal.
    """

    status: np.ndarray
    span_offsets = _sliced_offsets("span_offsets")  # each distinct span, once
    span_start: np.ndarray
    span_end: np.ndarray
    node_offsets = _sliced_offsets("node_offsets")
    node_start: np.ndarray
    node_end: np.ndarray
    node_head: np.ndarray  # of a coordination, the first conjunct's
    node_span: np.ndarray
    node_category: np.ndarray  # into `categories`
    node_entry: np.ndarray  # a leaf's lattice entry
    edge_offsets = _sliced_offsets("edge_offsets")
    edge_parent: np.ndarray
    edge_left: np.ndarray  # the only child of a unary edge
    edge_right: np.ndarray
    edge_rule: np.ndarray
    edge_penalty: np.ndarray
    dep_offsets = _sliced_offsets("dep_offsets")  # each distinct dependency, once
    dep_functor: np.ndarray
    dep_category: np.ndarray  # into `lattices.categories`
    dep_slot: np.ndarray
    dep_argument: np.ndarray
    link_offsets = _sliced_offsets("link_offsets")
    link_edge: np.ndarray  # edge link_edge[k] makes dependency link_dep[k]; sorted by edge
    link_dep: np.ndarray

    _origin: tuple[Packed, int, int]  # of a slice: the whole, and its sentences there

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

    def __getitem__(self, key: int | slice) -> Self:
        first, end = bounds(key, len(self))
        part = object.__new__(type(self))
        ours, theirs, limits = self.__dict__, part.__dict__, self._limits
        for names, a, b in zip(FIELDS.values(), limits[first].tolist(), limits[end].tolist()):  # noqa: B905
            for name in names:
                theirs[name] = ours[name][a:b]
        part.grammar, part.categories = self.grammar, self.categories
        part.status, part._origin = self.status[first:end], (self, first, end)
        return part

    @cached_property
    def lattices(self) -> Lattices:
        whole, first, end = self._origin
        return whole.lattices[first:end]

    @cached_property
    def _limits(self) -> np.ndarray:
        return np.stack([getattr(self, f"{group}_offsets") for group in FIELDS], 1)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """Every stored array, by name."""
        return {name: getattr(self, name) for name in DTYPES}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.grammar, self.lattices, self.categories, self.arrays)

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
