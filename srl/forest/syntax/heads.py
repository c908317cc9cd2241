"""The content head of a span, from its words' classes alone, so that labelling needs no chart.

A log-linear model learns it from the grammar's own derivations. A word's score depends on its
class together with the class before it, the one after it, the span's first, and each earlier one.
"""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit

F = np.float32
_BEFORE, _AFTER, _FIRST, _EARLIER = range(4)
_PASSES, _RATE = 3, 0.2


class SpanHeads(NamedTuple):
    """The head finder, for one batch of words."""

    weights: np.ndarray  # [4, classes + 1, classes]: kind of cue, its class, the word's class
    classes: np.ndarray
    marks: np.ndarray  # punctuation heads nothing, and is no cue

    def heads(self, spans: np.ndarray) -> np.ndarray:
        """The head of each row (first, last)."""
        heads = spans[:, 0].copy()
        _find(self.weights, self.classes, self.marks, spans, heads)
        return heads


def learn_heads(
    size: int,
    classes: np.ndarray,
    marks: np.ndarray,
    examples: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The weights for `size` classes, from rows (first, last, head)."""
    weights = np.zeros((4, size + 1, size), F)
    for number in range(_PASSES):
        _learn(weights, classes, marks, rng.permutation(examples), F(_RATE / 3**number))
    return weights


@jit
def _score(
    weights: np.ndarray,
    classes: np.ndarray,
    marks: np.ndarray,
    first: int,
    last: int,
    step: F,
    scores: np.ndarray,
    earlier: np.ndarray,
) -> None:
    """Fill `scores` for the span's words or, with a `step`, move the weights by step × scores."""
    edge, seen = weights.shape[2], 0
    for word in range(first, last + 1):
        own = classes[word]
        if marks[word]:
            continue
        before = classes[word - 1] if word > first else edge
        after = classes[word + 1] if word < last else edge
        opening = earlier[0] if seen else edge
        if step:
            change = step * scores[word]
            weights[_BEFORE, before, own] += change
            weights[_AFTER, after, own] += change
            weights[_FIRST, opening, own] += change
            for k in range(seen):
                weights[_EARLIER, earlier[k], own] += change
        else:
            score = weights[_BEFORE, before, own] + weights[_AFTER, after, own]
            score += weights[_FIRST, opening, own]
            for k in range(seen):
                score += weights[_EARLIER, earlier[k], own]
            scores[word] = score
        new = True
        for k in range(seen):
            new &= earlier[k] != own
        earlier[seen] = own
        seen += new


@jit
def _find(
    weights: np.ndarray,
    classes: np.ndarray,
    marks: np.ndarray,
    spans: np.ndarray,
    heads: np.ndarray,
) -> None:
    scores, earlier = np.empty(len(classes), F), np.empty(weights.shape[1], np.int64)
    for k in range(len(spans)):
        first, last = spans[k, 0], spans[k, 1]
        if first < last:
            _score(weights, classes, marks, first, last, F(0), scores, earlier)
            for word in range(first, last + 1):
                if not marks[word] and (marks[heads[k]] or scores[word] >= scores[heads[k]]):
                    heads[k] = word


@jit
def _learn(
    weights: np.ndarray, classes: np.ndarray, marks: np.ndarray, examples: np.ndarray, rate: F
) -> None:
    scores, earlier = np.empty(len(classes), F), np.empty(weights.shape[1], np.int64)
    for k in range(len(examples)):
        first, last, head = examples[k, 0], examples[k, 1], examples[k, 2]
        _score(weights, classes, marks, first, last, F(0), scores, earlier)
        total = F(0)
        for word in range(first, last + 1):
            scores[word] = F(0) if marks[word] else np.exp(min(scores[word] - scores[head], F(30)))
            total += scores[word]
        for word in range(first, last + 1):
            scores[word] = (word == head) - scores[word] / total
        _score(weights, classes, marks, first, last, rate, scores, earlier)
