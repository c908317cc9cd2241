"""The semi-Markov CRF over a predicate's arguments: labelled spans that do not overlap.

Words i to j (inclusive) with role r score begin[i, r] + end[j, r] + the sum of inside[i..j] +
bracket[i, j] + width[j - i]. Words outside every argument score 0, and no span holds the
predicate. A corpus with heads alone is the case where every span is one word wide.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit_inline, jit_vector
from srl.forest.simd import exp, most

F = np.float32
_NEGLIGIBLE = 1e-5  # spans less likely than this get no gradient
_HOPELESS = -12.0  # no span is likelier than e to its score, since no argument at all scores 0
_CANDIDATE = 0.02  # labelled spans less likely than this are not offered to the decoder


class Windows(NamedTuple):
    """Each predicate's run of (predicate, word) pairs."""

    starts: np.ndarray  # window w is pairs starts[w]:starts[w + 1]
    predicate: np.ndarray  # by window: the pair whose word is the predicate itself
    diagonal: np.ndarray  # by pair: the cell of `bracket` for its word alone; wider spans follow


class SpanScores(NamedTuple):
    begin: np.ndarray  # [pairs, roles]
    end: np.ndarray  # [pairs, roles]
    inside: np.ndarray  # [pairs]
    bracket: np.ndarray  # [cells], shared by the predicates of a sentence
    width: np.ndarray  # [the widest span allowed]


class _Chart(NamedTuple):
    """The spans that are not hopeless, in order of first pair."""

    spans: np.ndarray  # [spans, 2]: first and last pair
    marginal: np.ndarray  # by span: its probability under any role
    roles: np.ndarray  # by span: the sum over roles of begin × end
    begin: np.ndarray  # exp(begin), each row scaled to a maximum of 1, for the pairs in `spans`
    end: np.ndarray  # likewise
    log_z: float


def _chart(scores: SpanScores, windows: Windows) -> _Chart:
    return _Chart(*_marginals(*scores, *windows))


def span_loss(
    scores: SpanScores, windows: Windows, gold: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, SpanScores]:
    """Minus the log-likelihood of `gold` rows (first pair, last pair, role), and its gradient.

    With `weights`, the rows' probabilities under a teacher, it is the cross-entropy.
    """
    chart = _chart(scores, windows)
    weights = np.ones(len(gold), F) if weights is None else weights
    grad = SpanScores(*(np.zeros_like(part) for part in scores))
    return chart.log_z - _gradient(scores, windows, chart, gold, weights, grad), grad


def likely_spans(scores: SpanScores, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
    """Rows (first pair, last pair, role), in order of first pair, and their probabilities."""
    return _likely(*_chart(scores, windows)[:5])


def likely_mixture(
    votes: Sequence[tuple[SpanScores, float]], windows: Windows
) -> tuple[np.ndarray, np.ndarray]:
    """`likely_spans` for a mixture of (scores, share)."""
    lists = [likely_spans(scores, windows) for scores, _ in votes]
    if len(votes) == 1:
        return lists[0]
    found, place = np.unique(np.vstack([rows for rows, _ in lists]), return_inverse=True, axis=0)
    shares = [chances * share for (_, chances), (_, share) in zip(lists, votes, strict=True)]
    return found, np.bincount(place.ravel(), np.concatenate(shares), len(found))


@jit_inline
def _log_add(a: float, b: float) -> float:
    high, gap = max(a, b), -abs(a - b)
    return high if gap < -20 else high + np.log1p(np.exp(gap))


@jit_vector
def _marginals(
    begin: np.ndarray,
    end: np.ndarray,
    inside: np.ndarray,
    bracket: np.ndarray,
    width: np.ndarray,
    starts: np.ndarray,
    predicates: np.ndarray,
    diagonal: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """Forward-backward, from the fields of `SpanScores` and `Windows` to those of a `_Chart`."""
    (pairs, count), room = begin.shape, 0
    for w in range(len(predicates)):
        for side in predicates[w] - starts[w], starts[w + 1] - predicates[w] - 1:
            room += min(side * (side + 1) // 2, side * len(width))
    # These fill from the back, and the pages before that are never touched.
    spans, marginal, roles = np.empty((room, 2), np.int64), np.empty(room), np.empty(room, F)
    exp_begin, exp_end = np.empty((pairs, count), F), np.empty((pairs, count), F)
    peaks, raised = np.empty((2, pairs)), np.empty((2, pairs), np.bool_)
    sums = np.empty((3, pairs + 1))
    before, forward, backward = sums[0], sums[1], sums[2]
    first, log_z = len(spans), 0.0
    for w in range(len(predicates) - 1, -1, -1):
        low, high, stop = starts[w], starts[w + 1], first
        before[low] = backward[high] = 0.0
        for i in range(low, high):
            top_begin = top_end = F(-1e30)
            for r in range(count):
                top_begin, top_end = most(top_begin, begin[i, r]), most(top_end, end[i, r])
            peaks[0, i], peaks[1, i], raised[0, i], raised[1, i] = top_begin, top_end, False, False
            before[i + 1], forward[i + 1] = before[i] + inside[i], 0.0
        for i in range(high - 1, low - 1, -1):
            total = backward[i + 1]
            limit = min(predicates[w] if i <= predicates[w] else high, i + len(width))
            for j in range(limit - 1, i - 1, -1):
                score = before[j + 1] - before[i] + peaks[0, i] + peaks[1, j]
                score += bracket[diagonal[i] + j - i] + width[j - i]
                if score < _HOPELESS:
                    continue
                if not raised[0, i]:
                    raised[0, i], peak = True, F(peaks[0, i])
                    for r in range(count):
                        exp_begin[i, r] = exp(begin[i, r] - peak)
                if not raised[1, j]:
                    raised[1, j], peak = True, F(peaks[1, j])
                    for r in range(count):
                        exp_end[j, r] = exp(end[j, r] - peak)
                any_role = F(0)
                for r in range(count):
                    any_role += exp_begin[i, r] * exp_end[j, r]
                score += np.log(any_role) + backward[j + 1]
                first -= 1
                spans[first, 0], spans[first, 1] = i, j
                roles[first], marginal[first] = any_role, score
                total = _log_add(total, score)
            backward[i] = total
        log_z += backward[low]
        # Forward in probabilities: forward[i] is the chance that no span runs across point i.
        forward[low], span = 1.0, first
        for i in range(low, high):
            forward[i + 1] += forward[i] * np.exp(backward[i + 1] - backward[i])
            while span < stop and spans[span, 0] == i:
                share = marginal[span] - backward[i]
                marginal[span] = forward[i] * np.exp(share) if share > -20 else 0.0
                forward[spans[span, 1] + 1] += marginal[span]
                span += 1
    return spans[first:], marginal[first:], roles[first:], exp_begin, exp_end, log_z


@jit_vector
def _gradient(
    scores: SpanScores,
    windows: Windows,
    chart: _Chart,
    gold: np.ndarray,
    weights: np.ndarray,
    grad: SpanScores,
) -> float:
    """Add expected counts less gold counts to `grad`; return the gold score."""
    for span in range(len(chart.spans)):
        i, j, chance = chart.spans[span, 0], chart.spans[span, 1], F(chart.marginal[span])
        if chance > _NEGLIGIBLE:
            grad.bracket[windows.diagonal[i] + j - i] += chance
            grad.width[j - i] += chance
            for k in range(i, j + 1):
                grad.inside[np.uint64(k)] += chance
            scale = chance / chart.roles[span]
            for r in range(chart.begin.shape[1]):
                share = scale * chart.begin[i, r] * chart.end[j, r]
                share = share if share > F(1e-12) else F(0)  # subnormals are slow
                grad.begin[i, r] += share
                grad.end[j, r] += share
    total = 0.0
    for g in range(len(gold)):
        i, j, r = gold[g, 0], gold[g, 1], gold[g, 2]
        cell = windows.diagonal[i] + j - i
        score = scores.begin[i, r] + scores.end[j, r] + scores.bracket[cell] + scores.width[j - i]
        grad.begin[i, r] -= weights[g]
        grad.end[j, r] -= weights[g]
        grad.bracket[cell] -= weights[g]
        grad.width[j - i] -= weights[g]
        for k in range(i, j + 1):
            score += scores.inside[k]
            grad.inside[k] -= weights[g]
        total += weights[g] * score
    return total


@jit_vector
def _likely(
    spans: np.ndarray,
    marginal: np.ndarray,
    roles: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    room, count = 1, 0
    for span in range(len(spans)):
        room += int(min(marginal[span], 1.0) / _CANDIDATE) if marginal[span] > _CANDIDATE else 0
    found, probability = np.empty((room, 3), np.int64), np.empty(room)
    for span in range(len(spans)):
        if marginal[span] > _CANDIDATE:
            i, j, scale = spans[span, 0], spans[span, 1], marginal[span] / roles[span]
            for r in range(begin.shape[1]):
                chance = scale * begin[i, r] * end[j, r]
                if chance > _CANDIDATE and count < room:
                    found[count, 0], found[count, 1], found[count, 2] = i, j, r
                    probability[count] = chance
                    count += 1
    return found[:count], probability[:count]
