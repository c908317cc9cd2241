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
_AT_ONCE = 256  # sentences that are made into objects together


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
        return self._parses(*bounds(sentence, len(self)))[0]

    def __iter__(self) -> Iterator[Parse]:
        for first in range(0, len(self), _AT_ONCE):
            yield from self._parses(first, min(first + _AT_ONCE, len(self)))

    def _parses(self, first: int, end: int) -> list[Parse]:
        forests = self.forests
        edges = self._edges[self.offsets[first] : self.offsets[end]] - forests.edge_offsets[first]
        dependencies = self.dependencies[self.dep_offsets[first] : self.dep_offsets[end]]
        dependencies = dependencies - forests.dep_offsets[first]
        return parses_of(forests[first:end], edges, dependencies, self.scores[first:end].tolist())


def parses_of(
    forests: Packed, edges: np.ndarray, dependencies: np.ndarray, scores: Sequence[float]
) -> list[Parse]:
    """A parse of each sentence. `edges`, without the goal's, and `dependencies` index the batch.

    Each parse's edges come children first, and the sentences in order.
    """
    lattices, sentences = forests.lattices, np.arange(len(forests) + 1)
    sentence = np.searchsorted(forests.edge_offsets, edges, "right") - 1
    built, tops = _constituents(forests, edges, sentence)
    fragments = [built[row] for row in tops.tolist()]
    fragment_ends = np.searchsorted(sentence[tops], sentences).tolist()
    found = forests.dependencies_at(dependencies)
    dep_ends = np.searchsorted(dependencies, forests.dep_offsets).tolist()
    return [
        Parse(
            tuple(fragments[fragment_ends[s] : fragment_ends[s + 1]]),
            tuple(sorted(found[dep_ends[s] : dep_ends[s + 1]])),
            Status(status),
            scores[s],
            (lattices.ids[s] if lattices.ids else None) or None,
        )
        for s, status in enumerate(forests.status.tolist())
    ]


def _constituents(
    forests: Packed, edges: np.ndarray, sentence: np.ndarray
) -> tuple[list[Derivation], np.ndarray]:
    """The constituent that each edge makes, and the rows of those with no parent, left to right."""
    lattices, node0 = forests.lattices, forests.node_offsets[sentence]
    nodes = node0 + forests.edge_parent[edges]  # ascending, so a search finds a child's row
    left, right = (
        np.where(side[edges] < 0, -1, np.searchsorted(nodes, node0 + side[edges]))
        for side in (forests.edge_left, forests.edge_right)
    )
    start, entry = forests.node_start[nodes], forests.node_entry[nodes]
    heads = (right >= 0) & (forests.node_head[nodes] >= start[right])
    place = lattices.sentence_offsets[sentence] + start
    tags = lattices.tags[lattices.entry_offsets[sentence] + entry]
    kinds = np.where(entry < 0, forests.node_category[nodes], tags)
    words = lattices.word_list()
    pos = [""] * len(words) if lattices.pos is None else list(lattices.pos)
    # Made without `__init__`, whose checks would double the time: the kernels' trees are sound.
    built = [object.__new__(Derivation) for _ in range(len(edges))]
    columns = kinds, forests.edge_rule[edges], heads.astype(int), left, right, place
    for x, kind, rule, head, a, b, at in zip(built, *(c.tolist() for c in columns), strict=True):
        x.rule, x.head = _RULES[rule], head
        if a < 0:
            x.category, x.children = lattices.categories[kind], ()
            x.word, x.pos = words[at], pos[at] or None
        else:
            x.category, x.word, x.pos = forests.categories[kind], None, None
            x.children = (built[a],) if b < 0 else (built[a], built[b])
    is_top = np.ones(len(edges) + 1, np.bool_)
    is_top[left] = is_top[right] = False
    tops = np.flatnonzero(is_top[:-1])
    return built, tops[np.argsort(place[tops])]
