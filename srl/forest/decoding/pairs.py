"""(Predicate, word) pairs: each predicate has a window of them."""

from typing import NamedTuple

import numpy as np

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
    sentence = np.searchsorted(starts, predicates, "right") - 1
    low = np.maximum(starts[sentence], predicates - reach)
    lengths = np.minimum(starts[sentence + 1], predicates + reach + 1) - low
    firsts = np.concatenate([[0], lengths.cumsum()])
    window = np.repeat(np.arange(len(predicates)), lengths)
    word = np.arange(firsts[-1]) + (low - firsts[:-1])[window]
    distance = distances(word - predicates[window])
    windows = Windows(firsts, firsts[:-1] + predicates - low, table_rows(starts)[word] + word)
    return Pairs(predicates, windows, window, word, distance)
