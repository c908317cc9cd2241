"""(Predicate, word) pairs: each predicate has a window of them."""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit
from srl.forest.decoding.spans import Windows

_STEPS = np.array([0, 1, 2, 3, 4, 6, 9, 14, 22])
DISTANCES = 2 * len(_STEPS) + 1
_OFFSETS = np.arange(-_STEPS[-1] - 1, _STEPS[-1] + 2)
_BUCKETS = np.sign(_OFFSETS) * np.searchsorted(_STEPS, np.abs(_OFFSETS)) + len(_STEPS)


class Pairs(NamedTuple):
    predicates: np.ndarray  # by window: the predicate's word
    windows: Windows
    window: np.ndarray  # by pair
    word: np.ndarray  # by pair
    distance: np.ndarray  # by pair: signed and bucketed, from 0 to DISTANCES


def table_rows(starts: np.ndarray) -> np.ndarray:
    """For flat n × n tables, one a sentence: words (i, j) of the batch are cell rows[i] + j."""
    lengths = np.diff(starts)
    return np.cumsum(np.repeat(lengths, lengths)) - np.repeat(starts[1:], lengths)


def distances(offsets: np.ndarray) -> np.ndarray:
    """Bucket signed offsets into [0, DISTANCES)."""
    return _BUCKETS.take(offsets + len(_BUCKETS) // 2, mode="clip")


def make_pairs(starts: np.ndarray, predicates: np.ndarray, reach: int) -> Pairs:
    """The pairs of each predicate with the words of its sentence that lie within `reach`."""
    if reach < 0 or (
        len(predicates) and not 0 <= predicates.min() <= predicates.max() < starts[-1]
    ):
        raise ValueError("a predicate lies outside the batch")
    firsts, centres, by_pair = _pairs(starts, np.ascontiguousarray(predicates), reach)
    diagonal, window, word, distance = by_pair
    return Pairs(predicates, Windows(firsts, centres, diagonal), window, word, distance)


@jit
def _pairs(
    starts: np.ndarray, predicates: np.ndarray, reach: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`Windows.starts` and `.predicate`; and by pair, its diagonal, window, word and distance."""
    count, edge = len(predicates), len(_BUCKETS) // 2
    sentence, cells = np.empty(starts[-1], np.int64), np.empty(len(starts), np.int64)
    firsts, centres = np.empty(count + 1, np.int64), np.empty(count, np.int64)
    cells[0] = firsts[0] = 0
    for s in range(len(starts) - 1):
        cells[s + 1] = cells[s] + (starts[s + 1] - starts[s]) * (starts[s + 1] - starts[s])
        for word in range(starts[s], starts[s + 1]):
            sentence[word] = s
    for w in range(count):
        s = sentence[predicates[w]]
        centres[w] = firsts[w] + min(predicates[w] - starts[s], reach)
        firsts[w + 1] = centres[w] + min(starts[s + 1] - predicates[w], reach + 1)
    by_pair = np.empty((4, firsts[count]), np.int64)
    for w in range(count):
        s = sentence[predicates[w]]
        for pair in range(firsts[w], firsts[w + 1]):
            word = predicates[w] + pair - centres[w]
            by_pair[0, pair] = cells[s] + (word - starts[s]) * (starts[s + 1] - starts[s] + 1)
            by_pair[1, pair], by_pair[2, pair] = w, word
            by_pair[3, pair] = _BUCKETS[edge + min(max(pair - centres[w], -edge), edge)]
    return firsts, centres, by_pair
