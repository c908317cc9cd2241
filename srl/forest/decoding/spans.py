"""The semi-Markov CRF over a predicate's arguments: labelled spans that do not overlap.

Words i to j (inclusive) with role r score begin[i, r] + end[j, r] + the sum of inside[i..j] +
bracket[i, j] + width[j - i]. Words outside every argument score 0, and no span holds the
predicate. A corpus with heads alone is the case where every span is one word wide.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit_inline, jit_vector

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
    begin: np.ndarray  # exp(begin), each row scaled to a maximum of 1; likewise `end`
    end: np.ndarray
    offsets: np.ndarray  # the first span that begins at each pair; wider ones follow
    marginal: np.ndarray  # by span: its probability under any role
    roles: np.ndarray  # by span: the sum over roles of begin × end
    log_z: float


def _chart(scores: SpanScores, windows: Windows) -> _Chart:
    """Hopeless spans are left out."""
    pairs = np.arange(len(scores.inside))
    lengths = np.diff(windows.starts)
    predicate = np.repeat(windows.predicate, lengths)
    limit = np.where(pairs <= predicate, predicate, np.repeat(windows.starts[1:], lengths))
    offsets = np.concatenate([[0], np.minimum(limit - pairs, len(scores.width)).cumsum()])
    begin, end = np.empty_like(scores.begin), np.empty_like(scores.end)
    peaks = np.stack([_shift(scores.begin, begin), _shift(scores.end, end)])
    np.exp(begin, out=begin)
    np.exp(end, out=end)
    marginal, roles = np.empty(offsets[-1]), np.empty(offsets[-1], F)
    log_z = _marginals(scores, windows, begin, end, peaks, offsets, marginal, roles)
    return _Chart(begin, end, offsets, marginal, roles, log_z)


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
    chart = _chart(scores, windows)
    # The spans that begin at one word exclude each other, which bounds how many are likely.
    room = int(chart.marginal.sum() / _CANDIDATE) + 1
    found, probability = np.empty((room, 3), np.int64), np.empty(room)
    count = _likely(chart, found, probability)
    return found[:count], probability[:count]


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
def _shift(scores: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Subtract each row's maximum and return it. The floor keeps products clear of underflow."""
    peaks = np.empty(len(scores))
    for i in range(len(scores)):
        peak = scores[i, 0]
        for r in range(scores.shape[1]):
            peak = scores[i, r] if scores[i, r] > peak else peak
        for r in range(scores.shape[1]):
            out[i, r] = max(scores[i, r] - peak, F(-40))
        peaks[i] = peak
    return peaks


@jit_vector
def _marginals(
    scores: SpanScores,
    windows: Windows,
    begin: np.ndarray,
    end: np.ndarray,
    peaks: np.ndarray,
    offsets: np.ndarray,
    marginal: np.ndarray,
    roles: np.ndarray,
) -> float:
    """Forward-backward in log space; `marginal` first holds each span's score."""
    forward, backward = np.zeros(len(begin) + 1), np.zeros(len(begin) + 1)
    log_z = 0.0
    for w in range(len(windows.predicate)):
        low, high = windows.starts[w], windows.starts[w + 1]
        backward[high] = 0.0
        for i in range(high - 1, low - 1, -1):
            total, inside = backward[i + 1], 0.0
            for k in range(offsets[i + 1] - offsets[i]):
                inside += scores.inside[i + k]
                shared = scores.bracket[windows.diagonal[i] + k] + scores.width[k]
                if inside + shared + peaks[0, i] + peaks[1, i + k] < _HOPELESS:
                    marginal[offsets[i] + k] = -np.inf
                    continue
                any_role = F(0)
                for r in range(begin.shape[1]):
                    any_role += begin[i, r] * end[i + k, r]
                score = inside + np.log(any_role) + peaks[0, i] + peaks[1, i + k]
                score += shared
                roles[offsets[i] + k], marginal[offsets[i] + k] = any_role, score
                total = _log_add(total, score + backward[i + k + 1])
            backward[i] = total
        log_z += backward[low]
        # Forward in probabilities: forward[i] is the chance that no span runs across point i.
        for i in range(low, high + 1):
            forward[i] = i == low
        for i in range(low, high):
            forward[i + 1] += forward[i] * np.exp(backward[i + 1] - backward[i])
            for k in range(offsets[i + 1] - offsets[i]):
                share = marginal[offsets[i] + k] + backward[i + k + 1] - backward[i]
                chance = forward[i] * np.exp(share) if share > -20 else 0.0
                marginal[offsets[i] + k] = chance
                forward[i + k + 1] += chance
    return log_z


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
    for i in range(len(chart.begin)):
        wider = 0.0
        for k in range(chart.offsets[i + 1] - chart.offsets[i] - 1, -1, -1):
            chance = chart.marginal[chart.offsets[i] + k]
            if chance > _NEGLIGIBLE:
                wider += chance
                grad.bracket[windows.diagonal[i] + k] += chance
                grad.width[k] += chance
                scale = F(chance / chart.roles[chart.offsets[i] + k])
                for r in range(chart.begin.shape[1]):
                    share = scale * chart.begin[i, r] * chart.end[i + k, r]
                    share = share if share > F(1e-12) else F(0)  # subnormals are slow
                    grad.begin[i, r] += share
                    grad.end[i + k, r] += share
            grad.inside[i + k] += wider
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
def _likely(chart: _Chart, found: np.ndarray, probability: np.ndarray) -> int:
    count = 0
    for i in range(len(chart.begin)):
        for k in range(chart.offsets[i + 1] - chart.offsets[i]):
            span = chart.offsets[i] + k
            if chart.marginal[span] > _CANDIDATE:
                scale = chart.marginal[span] / chart.roles[span]
                for r in range(chart.begin.shape[1]):
                    chance = scale * chart.begin[i, r] * chart.end[i + k, r]
                    if chance > _CANDIDATE:
                        found[count, 0], found[count, 1], found[count, 2] = i, i + k, r
                        probability[count] = chance
                        count += 1
    return count
