"""The best derivation of each forest of a batch, as flat arrays."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ccg.category import Category
from ccg.derivation import Derivation, Parse, Status
from ccg.forests import kernels
from ccg.forests.packed import Packed
from ccg.grammar.grammar import Grammar
from ccg.grammar.rules import Rule
from ccg.parsing.lattices import bounds, offsets_of, owners

_RULES = tuple(Rule)


@lru_cache(maxsize=8)
def _function_words(grammar: Grammar, tags: tuple[Category, ...]) -> tuple[np.ndarray, np.ndarray]:
    slots = np.array([grammar.content_slot(tag) for tag in tags], np.int32)
    return slots, np.array([grammar.is_filler(tag) for tag in tags], np.bool_)


class Trees:
    """Constituents, children first and without the goal, between `offsets` for each sentence.

    Each has a `start`, `end`, `category`, `rule`, CCG `head`, `content` head, forest `node` and
    `parent`, all counted within its sentence. Each word has its chosen entry and tag.
    `dependencies` alone indexes the whole batch's `dep_` arrays.
    """

    def __init__(self, forests: Packed, scores: np.ndarray) -> None:
        self.forests, graph, lattices = forests, forests.graph, forests.lattices
        inside, back = np.empty(len(graph.node_start)), np.full(len(graph.node_start), -1, np.int32)
        sizes = np.empty(len(forests), np.int64)
        kernels.viterbi(graph, scores, inside, back, sizes)
        self.offsets = offsets_of(sizes)
        slots, is_filler = _function_words(forests.grammar, lattices.categories)
        fillers = is_filler[lattices.tags]
        rows = np.empty((4, self.offsets[-1]), np.int32)
        self._words = np.full((4, lattices.sentence_offsets[-1]), -1, np.int32)
        chosen = np.zeros(len(graph.dep_slot), np.bool_)
        kernels.best_trees(graph, back, self.offsets, slots, fillers, rows, self._words, chosen)
        self.node, self.edge, self.parent, self.content = rows
        self._inside = inside[graph.node_offsets[1:] - 1]
        self.entries = self._words[0]
        entry0 = np.repeat(lattices.entry_offsets[:-1], np.diff(lattices.sentence_offsets))
        self.tags = lattices.tags[entry0 + self.entries]
        self.dependencies = np.flatnonzero(chosen)
        self.dep_offsets = np.searchsorted(self.dependencies, graph.dep_offsets)

    @cached_property
    def sentence(self) -> np.ndarray:
        return owners(self.offsets)

    @cached_property
    def _nodes(self) -> np.ndarray:
        return self.forests.node_offsets[self.sentence] + self.node

    @cached_property
    def _edges(self) -> np.ndarray:
        return self.forests.edge_offsets[self.sentence] + self.edge

    @cached_property
    def start(self) -> np.ndarray:
        return self.forests.node_start[self._nodes]

    @cached_property
    def end(self) -> np.ndarray:
        return self.forests.node_end[self._nodes]

    @cached_property
    def head(self) -> np.ndarray:
        return self.forests.node_head[self._nodes]

    @cached_property
    def category(self) -> np.ndarray:
        return self.forests.node_category[self._nodes]

    @cached_property
    def rule(self) -> np.ndarray:
        return self.forests.edge_rule[self._edges]

    @cached_property
    def scores(self) -> np.ndarray:
        """Each derivation's score, without the trifle that broke ties."""
        forests, left = self.forests, self.forests.edge_left[self._edges]
        width = forests.node_end[self._nodes - self.node + left] - self.start
        widths = np.where(forests.edge_right[self._edges] >= 0, width, 0)
        widths = widths + np.where(self.parent < 0, self.start, 0)  # the glue before a fragment
        return self._inside + kernels.TIE_BREAK * np.bincount(self.sentence, widths, len(self))

    def phrases(self) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the start and end of the widest constituent whose content head it is.

        Constituents with a mark or a conjunction at either edge do not count.
        """
        return self._words[2], self._words[3]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, sentence: int) -> Parse:
        s, _ = bounds(sentence, len(self))
        edges = self.edge[self.offsets[s] : self.offsets[s + 1]]
        return parse_of(self.forests[s], edges.tolist(), float(self.scores[s]))

    def __iter__(self) -> Iterator[Parse]:
        return map(self.__getitem__, range(len(self)))


def parse_of(forest: Packed, edges: Sequence[int], score: float) -> Parse:
    """The derivation that `edges`, in topological order, make in a forest of one sentence."""
    lattice, index = forest.lattices, np.array(edges, np.int64)
    words = lattice.word_list()
    pos = ("",) * len(words) if lattice.pos is None else tuple(lattice.pos)
    nodes = forest.edge_parent[index]
    columns = [nodes, forest.edge_left[index], forest.edge_right[index], forest.edge_rule[index]]
    columns += [forest.node_category[nodes], forest.node_entry[nodes], forest.node_head[nodes]]
    columns.append(forest.node_start[nodes])
    built: dict[int, tuple[int, Derivation]] = {}  # by node, until its parent takes it
    for node, left, right, rule, category, entry, head, start in np.array(columns).T.tolist():
        if entry >= 0:
            tag = lattice.categories[lattice.tags[entry]]
            built[node] = start, Derivation.leaf(tag, words[start], pos[start] or None)
        elif category >= 0:
            children = [built.pop(child) for child in (left, right) if child >= 0]
            side = int(right >= 0 and head >= children[1][0])
            subtrees = [child for _, child in children]
            built[node] = (
                start,
                Derivation(forest.categories[category], subtrees, _RULES[rule], side),
            )
    fragments = tuple(built[node][1] for node in sorted(built, key=lambda node: built[node][0]))
    used = np.zeros(len(forest.edge_parent), np.bool_)
    used[index] = True
    dependencies = forest.dependencies_at(np.unique(forest.link_dep[used[forest.link_edge]]))
    status, name = Status(int(forest.status[0])), lattice.ids[0] if lattice.ids else None
    return Parse(fragments, tuple(sorted(dependencies)), status, score, name or None)
