"""Tag trigram probabilities, and the Viterbi search over a lattice of candidate tags."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.base.arrayfile import are_indices, are_offsets, is_array
from ccg.base.jit import jit

# Witten-Bell smoothing, with each distinct successor counted as this many unseen events.
_BIGRAM_NOVELTY, _TRIGRAM_NOVELTY = 3, 5


class Transitions(NamedTuple):
    """Trigrams back off to bigrams, and those to classes of tags. The last tag is the boundary.

    An n-gram's probability is its own `share` plus its context's `rest` times the next model's.
    """

    unigram: np.ndarray
    leaving: np.ndarray  # a tag's class as seen from its right
    entering: np.ndarray  # and from its left
    affinity: np.ndarray  # [leaving, entering]: P(entering | leaving) / P(entering)
    tag_rest: np.ndarray
    first_bigram: np.ndarray  # by tag
    bigram_tag: np.ndarray
    bigram_share: np.ndarray
    bigram_rest: np.ndarray
    first_trigram: np.ndarray  # by bigram
    trigram_tag: np.ndarray
    trigram_share: np.ndarray

    def fit(self, tags: int) -> bool:
        """Whether the kernels stay inside these, given so many tags besides the boundary."""
        size, bigrams, trigrams = tags + 1, len(self.bigram_tag), len(self.trigram_tag)
        shares = [(self.unigram, size), (self.tag_rest, size), (self.trigram_share, trigrams)]
        shares += [(self.bigram_share, bigrams), (self.bigram_rest, bigrams)]
        return (
            all(is_array(x, np.float32, n) and ((x >= 0) & (x <= 1)).all() for x, n in shares)
            and is_array(self.affinity, np.float32, None, None)
            and all(
                is_array(classes, np.int32, size) and are_indices(classes, count)
                for classes, count in zip(self[1:3], self.affinity.shape, strict=True)
            )
            and all(is_array(x, np.int32, None) for x in (self.bigram_tag, self.trigram_tag))
            and are_offsets(self.first_bigram, size, bigrams)
            and are_offsets(self.first_trigram, bigrams, trigrams)
        )


class Lattice(NamedTuple):
    """Each word's candidate tags, with weights that are proportional to their emissions."""

    first_word: np.ndarray  # by sentence
    first_choice: np.ndarray  # by word
    tags: np.ndarray
    weights: np.ndarray


def _smooth(
    contexts: np.ndarray, counts: np.ndarray, size: int, novelty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the share of each event, and what is left in each of `size` contexts."""
    unseen = np.maximum(np.bincount(contexts, minlength=size), 1) * novelty
    total = np.bincount(contexts, counts, size) + unseen
    return (counts / total[contexts]).astype(np.float32), (unseen / total).astype(np.float32)


def estimate(
    sentences: Sequence[Sequence[int]], leaving: np.ndarray, entering: np.ndarray
) -> Transitions:
    """Count the transitions. The class arrays end with the boundary's."""
    size = len(leaving)
    edge = size - 1
    stream = np.array([tag for tags in sentences for tag in (edge, *tags)] + [edge], np.int64)
    before, tags = stream[:-1], stream[1:]
    unigram = np.bincount(tags, minlength=size) / len(tags)

    pairs = np.zeros((leaving.max() + 1, entering.max() + 1))
    np.add.at(pairs, (leaving[before], entering[tags]), 1)
    rows, columns = pairs.nonzero()
    pairs[rows, columns], rest = _smooth(rows, pairs[rows, columns], len(pairs), _BIGRAM_NOVELTY)
    affinity = pairs / np.bincount(entering, unigram) + rest[:, None]

    bigrams, bigram_of, counts = np.unique(
        before * size + tags, return_inverse=True, return_counts=True
    )
    bigram_share, tag_rest = _smooth(bigrams // size, counts, size, _BIGRAM_NOVELTY)
    within = before[1:] != edge  # a sentence's first tag has only the boundary to go by
    trigrams, counts = np.unique((bigram_of[:-1] * size + tags[1:])[within], return_counts=True)
    trigram_share, bigram_rest = _smooth(trigrams // size, counts, len(bigrams), _TRIGRAM_NOVELTY)
    return Transitions(
        unigram.astype(np.float32),
        leaving.astype(np.int32),
        entering.astype(np.int32),
        affinity.astype(np.float32),
        tag_rest,
        np.searchsorted(bigrams // size, np.arange(size + 1)).astype(np.int32),
        (bigrams % size).astype(np.int32),
        bigram_share,
        bigram_rest,
        np.searchsorted(trigrams // size, np.arange(len(bigrams) + 1)).astype(np.int32),
        (trigrams % size).astype(np.int32),
        trigram_share,
    )


@jit
def _find(first: np.ndarray, members: np.ndarray, row: int, member: int) -> int:
    """The place of `member` in a sparse row's sorted `members`, or -1."""
    low, high = first[row], first[row + 1]
    place = low + np.searchsorted(members[low:high], member)
    return place if place < high and members[place] == member else -1


@jit
def _bigram(t: Transitions, before: int, tag: int) -> tuple[int, float]:
    """A bigram's number, or -1 if it is unseen, and its probability."""
    number = _find(t.first_bigram, t.bigram_tag, before, tag)
    backoff = t.affinity[t.leaving[before], t.entering[tag]] * t.unigram[tag]
    return number, t.tag_rest[before] * backoff + (t.bigram_share[number] if number >= 0 else 0)


@jit
def _trigram(t: Transitions, context: int, tag: int, bigram_probability: float) -> float:
    """P(tag | the bigram numbered `context`); an unseen bigram is -1."""
    if context < 0:
        return bigram_probability
    number = _find(t.first_trigram, t.trigram_tag, context, tag)
    share = t.trigram_share[number] if number >= 0 else 0
    return share + t.bigram_rest[context] * bigram_probability


@jit
def viterbi(t: Transitions, lattice: Lattice, beam: float) -> np.ndarray:
    """Return each word's tag on the best path. States under `beam` times the best are dropped."""
    first_word, first_choice, tags, weights = lattice
    edge = len(t.unigram) - 1
    chosen = np.empty(len(first_choice) - 1, np.int32)
    if len(chosen) == 0:
        return chosen
    width = (first_choice[1:] - first_choice[:-1]).max()
    # A state is the last two words' choices; `contexts` holds its bigram's number.
    scores, contexts = np.empty((2, width, width)), np.empty((2, width, width), np.int32)
    back = np.zeros(((first_word[1:] - first_word[:-1]).max() + 1, width, width), np.uint8)
    alive = np.empty(width, np.int64)
    for sentence in range(len(first_word) - 1):
        start, length = first_word[sentence], first_word[sentence + 1] - first_word[sentence]
        older, old, best = 1, 1, 1.0
        scores[0, 0, 0], contexts[0, 0, 0] = 1.0, -1
        for step in range(length + 1):
            here, last, now = start + step, step % 2, (step + 1) % 2
            new = first_choice[here + 1] - first_choice[here] if step < length else 1
            scale, best = 1 / best, 0.0
            for b in range(old):
                before = tags[first_choice[here - 1] + b] if step else edge
                count = 0
                for a in range(older):
                    if scores[last, a, b] * scale > beam:
                        alive[count] = a
                        count += 1
                scores[now, b, :new] = 0.0
                for c in range(new if count else 0):
                    tag = tags[first_choice[here] + c] if step < length else edge
                    weight = weights[first_choice[here] + c] if step < length else 1.0
                    contexts[now, b, c], bigram = _bigram(t, before, tag)
                    for a in alive[:count]:
                        score = scores[last, a, b] * scale * weight
                        score *= _trigram(t, contexts[last, a, b], tag, bigram)
                        if score > scores[now, b, c]:
                            scores[now, b, c], back[step, b, c] = score, a
                    best = max(best, scores[now, b, c])
            older, old = old, new
        b, c = int(scores[(length + 1) % 2, :older, 0].argmax()), 0
        for step in range(length, 0, -1):
            chosen[start + step - 1] = tags[first_choice[start + step - 1] + b]
            b, c = back[step, b, c], b
    return chosen
