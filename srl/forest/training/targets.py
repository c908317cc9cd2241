"""A batch of sentences with frames as arrays: what the scorer reads, and what it should say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from srl.forest.decoding.pairs import Pairs, make_pairs
from srl.forest.decoding.scores import Candidates
from srl.forest.inventory.senses import PRIORS
from srl.forest.inventory.vocabulary import Vocabulary, Words, extent
from srl.sentence import Frame, Sentence

F = np.float32


class FrameTargets(NamedTuple):
    pairs: Pairs
    arguments: np.ndarray  # rows (first pair, last pair, role, head pair or -1)
    weights: np.ndarray  # by argument: 1, or a teacher's belief in it
    candidates: Candidates
    senses: np.ndarray  # [candidates]: 1 for the right ones


class Batch(NamedTuple):
    words: Words  # their `tags` are targets too
    predicates: np.ndarray  # [words]: the chance of being one; NaN where it is not known
    frames: FrameTargets | None  # None if there are none


def make_batch(vocabulary: Vocabulary, reach: int, sentences: Sequence[Sentence]) -> Batch:
    words = vocabulary.encode(sentences)
    # An example says nothing of its other words.
    others = [np.nan if sentence.predicates is None else 0 for sentence in sentences]
    chances = np.repeat(np.array(others, F), np.diff(words.starts))
    frames = [
        (start, sentence, frame)
        for start, sentence in zip(words.starts.tolist(), sentences, strict=False)
        for frame in sentence.frames
    ]
    if not frames:
        return Batch(words, chances, None)
    predicates = np.array([start + frame.predicate for start, _, frame in frames], np.int64)
    chances[predicates] = [frame.score or 1 for *_, frame in frames]
    pairs = make_pairs(words.starts, predicates, reach)
    arguments = _arguments(vocabulary, reach, pairs, [frame for *_, frame in frames])
    found = [vocabulary.senses.candidates(s, frame.predicate) for _, s, frame in frames]
    right = [c.sense == f.sense for own, (*_, f) in zip(found, frames, strict=True) for c in own]
    candidates = Candidates.of(found)
    # Every sense has its example, however rare it is, so examples must not teach what is common.
    is_example = np.array([sentence.predicates is None for _, sentence, _ in frames])
    candidates.features[is_example.repeat(candidates.filled.sum(1)), PRIORS] = -1
    return Batch(words, chances, FrameTargets(pairs, *arguments, candidates, np.array(right, F)))


def _arguments(
    vocabulary: Vocabulary, reach: int, pairs: Pairs, frames: Sequence[Frame]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the arguments that can be given, and their weights."""
    rows, weights = [], []
    for centre, frame in zip(pairs.windows.predicate.tolist(), frames, strict=True):
        shift, taken = centre - frame.predicate, {frame.predicate}
        more = [(a.head, a.score) for a in frame.arguments] + [(k, None) for k in frame.particles]
        for (first, last, role), (head, score) in zip(
            extent(frame, vocabulary.spans), more, strict=True
        ):
            near = frame.predicate - reach <= first <= last <= frame.predicate + reach
            if near and role in vocabulary.role_ids and taken.isdisjoint(range(first, last + 1)):
                if score is None:  # a teacher's alternatives may overlap
                    taken.update(range(first, last + 1))
                pair = head + shift if head is not None and first <= head <= last else -1
                rows.append((first + shift, last + shift, vocabulary.role_ids[role], pair))
                weights.append(score or 1)
    return np.array(rows, np.int64).reshape(-1, 4), np.array(weights, F)
