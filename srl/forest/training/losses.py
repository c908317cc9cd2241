"""The losses of one batch: tags, predicates, senses and roles. Arrays in, gradients out."""

import numpy as np

from srl.forest.decoding.scores import (
    Gradients,
    PairScores,
    Reading,
    one_hot,
    softmax,
    tag_chances,
)
from srl.forest.decoding.spans import span_loss
from srl.forest.inventory.vocabulary import Vocabulary
from srl.forest.training.targets import Batch, FrameTargets

F = np.float32


def batch_loss(
    reading: Reading, batch: Batch, vocabulary: Vocabulary, weight: float
) -> tuple[float, Gradients]:
    """The loss and its gradients. Roles weigh 1, and the rest `weight`."""
    scores, bounds, given = reading.scores, vocabulary.bounds, batch.words.tags
    guess = tag_chances(scores.tags, bounds)
    known = (given >= 0).repeat(np.diff(bounds), 1)
    target, share = one_hot(given, bounds[-1]), weight / len(vocabulary.attributes) ** 0.5
    loss = -share * float((target * np.log(guess)).sum())
    tags = (guess - target) * known * F(share)

    target = np.nan_to_num(np.column_stack([1 - batch.predicates, batch.predicates]))
    more, predicates = cross_entropy(softmax(scores.predicates), target, weight)
    if batch.frames is None:
        return loss + more, Gradients(tags, predicates, None)
    pair_scores = reading.score_pairs(batch.frames.pairs, batch.frames.candidates)
    most, pairs = _frame_loss(pair_scores, batch.frames, vocabulary, weight)
    return loss + more + most, Gradients(tags, predicates, pairs)


def cross_entropy(
    chances: np.ndarray, target: np.ndarray, weight: float
) -> tuple[float, np.ndarray]:
    """The loss of softmax rows, and the gradient of their logits. A target of zeros is free."""
    loss = -weight * float((target * np.log(chances + 1e-30)).sum())
    return loss, (chances * target.sum(1, keepdims=True) - target) * F(weight)


def _frame_loss(
    scores: PairScores, targets: FrameTargets, vocabulary: Vocabulary, weight: float
) -> tuple[float, PairScores]:
    candidates, gold = targets.candidates, targets.arguments
    right = candidates.table(targets.senses).clip(0)
    loss, senses = cross_entropy(softmax(candidates.table(scores.senses)), right, weight)
    experts = [
        span_loss(expert, targets.pairs.windows, gold, targets.weights) for expert in scores.experts
    ]
    loss += sum(own for own, _ in experts)
    heads = np.zeros_like(scores.heads)
    if vocabulary.spans and vocabulary.heads:
        headed = (gold[:, 3] >= 0) & (gold[:, 1] > gold[:, 0]) & (targets.weights > 0.5)
        for first, last, _, head in gold[headed].tolist():
            chances = softmax(scores.heads[first : last + 1])
            loss -= float(np.log(chances[head - first] + 1e-30))
            heads[first : last + 1] += chances
            heads[head] -= 1
    return loss, PairScores([grad for _, grad in experts], heads, senses[candidates.filled])
