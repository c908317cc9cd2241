"""Supertag lattices: the seed lexicon says what a word may be, and the network what it is."""

import numpy as np

from ccg import Category, Lattices
from ccg.base.jit import jit_vector
from srl.forest.inventory.vocabulary import PLAIN, Words
from supertag.lexicon import SeedLexicon

F = np.float32
_RANK_DECAY = 0.7  # a line's n-th category starts with weight 1 / n ** this


class Prior:
    """The seed lexicon as arrays, for a corpus's POS tags."""

    def __init__(self, lexicon: SeedLexicon, tags: list[str]) -> None:
        parsed = {name: Category.parse(name) for name in lexicon.categories}
        ids = {category: i for i, category in enumerate(dict.fromkeys(parsed.values()))}
        self.categories = tuple(ids)
        self._words = {word: i for i, word in enumerate(lexicon.words)}
        lines: dict[tuple[str, ...], int] = {}
        # The last row, word -1, is for the words that the lexicon does not list.
        self._line = np.array(
            [
                [lines.setdefault(lexicon.lookup(word, tag), len(lines)) for tag in tags]
                for word in (*lexicon.words, "")
            ]
        )
        self._weights = np.zeros((len(lines), len(ids)), F)
        for row, line in enumerate(lines):
            for rank, name in enumerate(line, 1):
                self._weights[row, ids[parsed[name]]] += rank**-_RANK_DECAY
        self._weights /= self._weights.sum(1, keepdims=True)

    def seeds(self, words: list[str]) -> np.ndarray:
        """Each word's number among the lexicon's words, or -1."""
        return np.array([self._words.get(word.casefold().translate(PLAIN), -1) for word in words])

    def __call__(self, seeds: np.ndarray, pos: np.ndarray) -> np.ndarray:
        """[words, categories], given each word's seed number and POS distribution."""
        prior = np.zeros((len(seeds), len(self.categories)), F)
        _mix(self._weights, self._line[seeds], np.ascontiguousarray(pos), prior)
        return prior


def beam_lattices(
    categories: tuple[Category, ...],
    words: Words,
    chances: np.ndarray,
    beam: np.ndarray,
    width: int,
    rng: np.random.Generator | None,
) -> tuple[Lattices, np.ndarray]:
    """Keep each word's categories within `beam[word]` of its best, `width` at most.

    With an `rng` the ranking is noisy, so that every category gets a hearing now and then.
    Also returns the word of each lattice entry.
    """
    ranking = chances / (rng.random(chances.shape, F) + F(0.01)) ** F(0.5) if rng else chances
    offsets, tags = _prune(ranking, beam, width)
    owners = np.repeat(np.arange(len(chances)), np.diff(offsets))
    scores = np.log(chances[owners, tags])
    return Lattices(categories, words.starts, offsets, tags, scores, words.text), owners


@jit_vector
def _mix(weights: np.ndarray, lines: np.ndarray, pos: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        for tag in range(pos.shape[1]):
            if pos[i, tag] > 0.001:
                for c in range(out.shape[1]):
                    out[i, c] += pos[i, tag] * weights[lines[i, tag], c]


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
