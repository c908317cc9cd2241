"""The seam: plain arrays of scores, and what a scorer must do to give them and learn from them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ccg.base.arrayfile import Arrays
from ccg.base.jit import jit_vector
from srl.forest.decoding.pairs import Pairs
from srl.forest.decoding.spans import SpanScores
from srl.forest.inventory.senses import SENSE_FEATURES, Candidate
from srl.forest.inventory.vocabulary import Words
from srl.forest.simd import exp, most
lazy from srl.forest.training.recipe import Recipe

F = np.float32


class WordScores(NamedTuple):
    """What a scorer makes of a batch, before any predicate is chosen."""

    tags: np.ndarray  # [words, attribute values]: logits within each attribute
    predicates: np.ndarray  # [words, 2]: logits of not a predicate, and of one
    states: np.ndarray  # [words, any width]: what the grammar reads of each word


class PairScores(NamedTuple):
    """What it makes of some predicates. The gradient of a loss has the same shape."""

    experts: list[SpanScores]  # each is trained alone, or the stronger would leave the other idle
    heads: np.ndarray  # [pairs]: the word heads the argument that it is in
    senses: np.ndarray  # [candidates]: logits within each predicate's


class Gradients(NamedTuple):
    tags: np.ndarray
    predicates: np.ndarray
    pairs: PairScores | None  # None for a batch with no predicate


class Candidates(NamedTuple):
    """The senses that some predicates may have, end to end."""

    features: np.ndarray  # [candidates, k]: rows of a table of `Senses.size` rows, or -1
    rules: np.ndarray  # [candidates, 2]: the bits of its legal roles, and its particle's key or -1
    counts: np.ndarray  # by predicate

    @classmethod
    def of(cls, found: Sequence[Sequence[Candidate]]) -> Candidates:
        packed = b"".join([candidate.row for own in found for candidate in own])
        rows = np.frombuffer(packed, np.int32).reshape(-1, SENSE_FEATURES + 2)
        counts = np.fromiter(map(len, found), np.int64, len(found))
        return cls(rows[:, :SENSE_FEATURES].copy(), rows[:, SENSE_FEATURES:].copy(), counts)

    @property
    def filled(self) -> np.ndarray:
        """[predicates, most candidates]: True, from the left, for each."""
        return np.arange(self.counts.max(initial=1)) < self.counts[:, None]

    def table(self, logits: np.ndarray) -> np.ndarray:
        """[predicates, most candidates], padded with hopeless scores."""
        filled = self.filled
        table = np.full(filled.shape, -1e9, F)
        table[filled] = logits
        return table


class ForestScores(NamedTuple):
    """What a chart says of a batch, for the networks that read it."""

    supertags: np.ndarray  # [words, categories]
    spans: np.ndarray  # [cells]
    pairs: np.ndarray  # [pairs, features]


class Reading(Protocol):
    """One batch inside a scorer."""

    @property
    def scores(self) -> WordScores: ...

    def score_pairs(
        self, pairs: Pairs, candidates: Candidates, forest: ForestScores | None = None
    ) -> PairScores: ...

    def backward(self, gradients: Gradients) -> Any:
        """Turn the gradients of the scores into what `Learner.step` takes."""


class Scorer(Protocol):
    def read(self, words: Words) -> Reading:
        """Threads may call this at once."""

    def learner(self, recipe: Recipe, steps: int) -> Learner:
        """Start from this scorer's weights, for about so many steps."""


class Learner(Protocol):
    """A scorer in training."""

    def read(self, words: Words, rng: np.random.Generator) -> Reading: ...

    def step(self, gradients: Sequence[Any], rate: float) -> None:
        """Take one step on the sum of what `Reading.backward` gave."""

    def scorer(self) -> Scorer:
        """The scorer so far; it is good until the next step."""

    def weights(self) -> Arrays:
        """A copy of what that scorer has learned."""

    def state(self) -> Arrays:
        """All that `restore` needs to go on from here."""

    def restore(self, state: Arrays, steps: int) -> None: ...


def softmax(logits: np.ndarray) -> np.ndarray:
    result = np.exp(logits - logits.max(-1, keepdims=True))
    result /= result.sum(-1, keepdims=True)
    return result


def one_hot(ids: np.ndarray, size: int) -> np.ndarray:
    """Rows with a 1 at each of ids[n, k]. An id of -1 sets none."""
    result = np.zeros((len(ids), size + 1), F)
    np.put_along_axis(result, ids, 1, 1)
    return result[:, :size]


def tag_chances(
    logits: np.ndarray, bounds: np.ndarray, given: np.ndarray | None = None
) -> np.ndarray:
    """The softmax within each attribute; certain where `given` [words, attributes] has a value."""
    if logits.shape[1] != bounds[-1]:
        raise ValueError(f"expected {bounds[-1]} logits a word, not {logits.shape[1]}")
    chances = np.empty(logits.shape, F)
    given = np.full((len(logits), len(bounds) - 1), -1) if given is None else given
    _tag_chances(np.ascontiguousarray(logits, F), bounds, given.astype(np.int32), chances)
    return chances


@jit_vector
def _tag_chances(
    logits: np.ndarray, bounds: np.ndarray, given: np.ndarray, chances: np.ndarray
) -> None:
    for i in range(len(logits)):
        for a in range(len(bounds) - 1):
            low, high = np.uint64(bounds[a]), np.uint64(bounds[a + 1])
            peak, total = F(-1e30), F(0)
            for k in range(low, high):
                peak = most(peak, logits[i, k])
            for k in range(low, high):
                chances[i, k] = exp(logits[i, k] - peak)
                total += chances[i, k]
            scale = F(1) / total if given[i, a] < 0 else F(0)
            for k in range(low, high):
                chances[i, k] *= scale
            if given[i, a] >= 0:
                chances[i, given[i, a]] = 1
