"""Supertag lattices: the seed lexicon says what a word may be, and the network what it is."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ccg import Category, Lattices
from ccg.base.jit import jit_vector
from ccg.parsing.lattices import owners
from supertag.lexicon import SeedLexicon, spelling

F = np.float32


class Prior:
    """The seed lexicon as arrays, for a corpus's POS tags."""

    def __init__(self, lexicon: SeedLexicon, tags: Sequence[str]) -> None:
        parsed = {name: Category.parse(name) for name in lexicon.categories}
        ids = {category: i for i, category in enumerate(dict.fromkeys(parsed.values()))}
        self.categories = tuple(ids)
        self._words = {word: i for i, word in enumerate(lexicon.words)}
        self._seed = lru_cache(1 << 16)(lambda word: self._words.get(spelling(word), -1))
        lines: dict[tuple[tuple[str, float], ...], int] = {}
        # By word and tag. The last row, word -1, is for the words that the lexicon does not list.
        self.lines = np.array(
            [
                [
                    lines.setdefault(tuple(lexicon.weights(word, tag).items()), len(lines))
                    for tag in tags
                ]
                for word in (*lexicon.words, "")
            ]
        )
        self.weights = np.zeros((len(lines), len(ids)), F)
        for row, line in enumerate(lines):
            for name, weight in line:
                self.weights[row, ids[parsed[name]]] += weight
        self.weights /= self.weights.sum(1, keepdims=True)

    def seeds(self, words: Sequence[str]) -> np.ndarray:
        """Each word's number among the lexicon's words, or -1."""
        return np.fromiter(map(self._seed, words), np.int64, len(words))

    def __call__(self, seeds: np.ndarray, pos: np.ndarray) -> np.ndarray:
        """[words, categories], given each word's seed number and POS distribution."""
        prior = np.zeros((len(seeds), len(self.categories)), F)
        _mix(self.weights, self.lines, seeds, np.ascontiguousarray(pos), prior)
        return prior


def beam_lattices(
    categories: tuple[Category, ...],
    text: Sequence[str],
    starts: np.ndarray,
    chances: np.ndarray,
    beams: np.ndarray,
    width: int,
) -> Lattices:
    """Keep each word's categories within `beams[sentence]` of its best, `width` at most."""
    offsets, tags = _prune(chances, beams.repeat(np.diff(starts)), width)
    scores = np.log(chances[owners(offsets), tags])
    return Lattices(categories, starts, offsets, tags, scores, text)


@jit_vector
def _mix(
    weights: np.ndarray, lines: np.ndarray, seeds: np.ndarray, pos: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        for tag in range(pos.shape[1]):
            if pos[i, tag] > 0.001:
                for c in range(out.shape[1]):
                    out[i, c] += pos[i, tag] * weights[lines[seeds[i], tag], c]


@jit_vector
def _prune(chances: np.ndarray, beam: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.zeros(len(chances) + 1, np.int32)
    tags = np.empty(len(chances) * width + 1, np.int32)
    for i in range(len(chances)):
        best = F(0)
        for c in range(chances.shape[1]):
            best = chances[i, c] if chances[i, c] > best else best
        low = count = offsets[i]
        for c in range(chances.shape[1]):
            if chances[i, c] >= best * beam[i]:
                place = count  # insertion sort, likeliest first
                while place > low and chances[i, tags[place - 1]] < chances[i, c]:
                    tags[place] = tags[place - 1]
                    place -= 1
                tags[place] = c
                count = min(count + 1, low + width)
        offsets[i + 1] = count
    return offsets, tags[: offsets[-1]]
