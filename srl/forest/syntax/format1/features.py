"""What the whole forest says of a predicate and a word. All are expectations, none a filter."""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit
from srl.forest.decoding.pairs import Pairs
from srl.forest.decoding.scores import ForestScores
from srl.forest.syntax.format1.chart import KINDS, MODIFIED, Chart

F = np.float32
_FAINT = 0.01  # parts of the forest less likely than this are passed over
_CHAIN = 3  # function words in a row, as in "will have been seen"

# The columns. The first two blocks have one for each kind of dependency.
_TAKES = 0  # the predicate takes the word
_TAKES_CONTENT = KINDS  # the predicate takes a phrase whose content word this is
_MODIFIER = 2 * KINDS  # the word modifies the predicate, or one of its auxiliaries
_MODIFIER_CONTENT = _MODIFIER + 1
_AUXILIARY = _MODIFIER + 2  # the word is a function word above the predicate
_GOVERNOR = _MODIFIER + 3  # the word takes the predicate's phrase
_SIBLING = _MODIFIER + 4  # the predicate's governor takes the word too
_EDGES = _MODIFIER + 5  # the word begins, ends or is inside a complement; then a modifier
PAIR_FEATURES = _EDGES + 6


class Links(NamedTuple):
    """The likely dependencies, by sentence."""

    starts: np.ndarray
    functor: np.ndarray
    argument: np.ndarray
    kind: np.ndarray
    to_content: np.ndarray
    chance: np.ndarray


class _Phrases(NamedTuple):
    """The likely maximal projections, by sentence."""

    starts: np.ndarray
    head: np.ndarray
    first: np.ndarray
    last: np.ndarray
    chance: np.ndarray


def likely_links(chart: Chart) -> Links:
    chance = chart.marginals.dependencies
    kept = np.flatnonzero(chance > _FAINT)
    parts = (chart.functor, chart.argument, chart.kind, chart.to_content, chance)
    return Links(np.searchsorted(kept, chart.forests.dep_offsets), *(p[kept] for p in parts))


def _likely_phrases(chart: Chart) -> _Phrases:
    forests = chart.forests
    edges = np.flatnonzero(chart.marginals.edges > _FAINT / 4)
    sentence = (np.searchsorted(forests.edge_offsets, edges, "right") - 1).repeat(2)
    child = np.column_stack([forests.edge_left[edges], forests.edge_right[edges]]).ravel()
    edges, base = edges.repeat(2), forests.node_offsets[sentence]
    head = forests.node_head[base + child]
    kept = (
        (child >= 0) & (head >= 0) & (head != forests.node_head[base + forests.edge_parent[edges]])
    )
    node, sentence = (base + child)[kept], sentence[kept]
    first = chart.starts[sentence]
    return _Phrases(
        np.searchsorted(sentence, np.arange(len(chart.starts))),
        first + head[kept],
        first + forests.node_start[node],
        first + forests.node_end[node] - 1,
        chart.marginals.edges[edges[kept]],
    )


class ForestFeatures:
    def __init__(self, chart: Chart) -> None:
        self._starts = chart.starts
        self._links, self._phrases = likely_links(chart), _likely_phrases(chart)
        self.supertags = chart.by_word(chart.marginals.entries)
        # For each cell of the n × n tables: how likely that span is to be a constituent.
        self.spans = np.zeros(chart.rows[-1] + chart.starts[-1], F)
        self.spans[chart.span_cell] = chart.marginals.spans

    def __call__(self, pairs: Pairs) -> ForestScores:
        return ForestScores(self.supertags, self.spans, self.of_pairs(pairs))

    def of_pairs(self, pairs: Pairs) -> np.ndarray:
        """[pairs, PAIR_FEATURES]."""
        out = np.zeros((len(pairs.word), PAIR_FEATURES), F)
        sentence = np.searchsorted(self._starts, pairs.predicates, "right") - 1
        work = np.zeros((PAIR_FEATURES + 3, self._starts[-1]), F)
        _pair_features(
            self._links, self._phrases, self._starts, sentence, pairs.predicates,
            pairs.windows.starts, pairs.word, work, out,
        )  # fmt: skip
        return out


@jit
def climb(links: Links, s: int, start: np.ndarray, step: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to the chance that each word is a function word above a word of `start`."""
    low, high = links.starts[s], links.starts[s + 1]
    for _ in range(_CHAIN):
        for k in range(low, high):
            step[links.functor[k]] = 0
        for k in range(low, high):
            if links.to_content[k]:
                below = links.argument[k]
                step[links.functor[k]] += links.chance[k] * (start[below] + out[below])
        for k in range(low, high):
            out[links.functor[k]] = min(step[links.functor[k]], 1)


@jit
def _descend(links: Links, s: int, values: np.ndarray, moving: np.ndarray) -> None:
    """Move `values` from function words down to their content words."""
    low, high = links.starts[s], links.starts[s + 1]
    for _ in range(_CHAIN):
        moved = False
        for k in range(low, high):
            moving[links.functor[k]] = values[links.functor[k]]
        for k in range(low, high):
            if links.to_content[k] and moving[links.functor[k]] > _FAINT:
                share = links.chance[k] * moving[links.functor[k]]
                values[links.functor[k]] -= share
                values[links.argument[k]] += share
                moved = True
        if not moved:
            break


@jit
def _pair_features(
    links: Links,
    phrases: _Phrases,
    starts: np.ndarray,
    sentences: np.ndarray,
    predicates: np.ndarray,
    windows: np.ndarray,
    word: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    own, scratch = work[PAIR_FEATURES], work[PAIR_FEATURES + 1]
    for w in range(len(predicates)):
        s, p = sentences[w], predicates[w]
        low, high = starts[s], starts[s + 1]
        for row in range(len(work)):
            for i in range(low, high):
                work[row, i] = 0
        own[p] = 1
        climb(links, s, own, scratch, work[_AUXILIARY])
        for k in range(links.starts[s], links.starts[s + 1]):
            f, a, kind, chance = links.functor[k], links.argument[k], links.kind[k], links.chance[k]
            if f == p:
                work[_TAKES + kind, a] += chance
                work[_TAKES_CONTENT + kind, a] += chance
            above = chance * (own[a] + work[_AUXILIARY, a])
            if kind == MODIFIED:
                work[_MODIFIER, f] += above
                work[_MODIFIER_CONTENT, f] += above
            else:
                work[_GOVERNOR, f] += above
        for k in range(links.starts[s], links.starts[s + 1]):
            if links.argument[k] != p:
                share = links.chance[k] * work[_GOVERNOR, links.functor[k]]
                work[_SIBLING, links.argument[k]] += share
        for row in range(_TAKES_CONTENT, _TAKES_CONTENT + KINDS):
            _descend(links, s, work[row], scratch)
        _descend(links, s, work[_MODIFIER_CONTENT], scratch)
        for k in range(phrases.starts[s], phrases.starts[s + 1]):
            head, first, last = phrases.head[k], phrases.first[k], phrases.last[k]
            taken = F(0)
            for kind in range(MODIFIED):
                taken += work[_TAKES + kind, head]
            for row, linked in ((_EDGES, taken), (_EDGES + 3, work[_MODIFIER, head])):
                if linked > _FAINT and not first <= p <= last:
                    work[row, first] += linked * phrases.chance[k]
                    work[row + 1, last] += linked * phrases.chance[k]
                    for i in range(first, last + 1):
                        work[row + 2, i] += linked * phrases.chance[k]
        for pair in range(windows[w], windows[w + 1]):
            for row in range(PAIR_FEATURES):
                out[pair, row] = min(work[row, word[pair]], 1)
