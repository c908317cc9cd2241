"""The bootstrap over sentences: intervals for one system, and paired tests between two."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccg.errors import InputError
from evaluation.scoring import Score

# A `Score`, or (correct, predicted, gold) for each sentence; for an accuracy, (right, n, n).
type PerSentence = Score | Sequence[Sequence[int]] | NDArray[np.integer]
type _Floats = NDArray[np.float64]

LEVEL = 0.05
# Each metric is `correct` over this mix of (correct, predicted, gold).
_DENOMINATORS = frozendict(p=(0, 1, 0), r=(0, 0, 1), f1=(0, 0.5, 0.5))
_DRAWS_AT_ONCE = 1_000_000


class Interval(NamedTuple):
    """A figure in percent, with its 95% percentile interval."""

    value: float
    low: float
    high: float


class Comparison(NamedTuple):
    """One system's lead over another in points, with its 95% interval and a one-sided p."""

    difference: float
    low: float
    high: float
    p_value: float

    @property
    def holds(self) -> bool:
        """Whether the first system is significantly better."""
        return self.difference > 0 and self.p_value < LEVEL


def interval(
    system: PerSentence, *, metric: str = "f1", samples: int = 10_000, seed: int = 0
) -> Interval:
    """Bound a system's "p", "r" or "f1" by resampling its sentences."""
    (value,), (resampled,) = _bootstrap([system], metric, samples, seed)
    return Interval(float(value), *_bounds(resampled))


def paired_bootstrap(
    a: PerSentence, b: PerSentence, *, metric: str = "f1", samples: int = 10_000, seed: int = 0
) -> Comparison:
    """Test whether `a` beats `b`. The p value is the share of resamples in which it does not."""
    values, resampled = _bootstrap([a, b], metric, samples, seed)
    leads = resampled[0] - resampled[1]
    # Adding one keeps p above zero, which no finite number of samples can show.
    p_value = (np.count_nonzero(leads <= 1e-9) + 1) / (samples + 1)
    return Comparison(float(values[0] - values[1]), *_bounds(leads), float(p_value))


def _bounds(resampled: _Floats) -> tuple[float, float]:
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def _bootstrap(
    systems: Sequence[PerSentence], metric: str, samples: int, seed: int
) -> tuple[_Floats, _Floats]:
    """Each system's figure, on the whole corpus and on each resample of it."""
    if metric not in _DENOMINATORS or samples < 1:
        raise InputError('choose the metric "p", "r" or "f1", and at least one sample')
    tables = [np.array(s.sentences if isinstance(s, Score) else s, np.float64) for s in systems]
    if any(table.shape != (len(tables[0]), 3) for table in tables):
        shapes = " and ".join(str(table.shape) for table in tables)
        raise InputError(f"expected three counts for each of the same sentences, not {shapes}")
    counts = np.hstack(tables)
    totals = np.vstack([counts.sum(0), *_resampled_totals(counts, samples, seed)])
    totals = totals.reshape(samples + 1, len(systems), 3)
    figures = 100 * totals[..., 0] / np.maximum(totals @ _DENOMINATORS[metric], 1e-9)
    return figures[0], figures[1:].T


def _resampled_totals(counts: _Floats, samples: int, seed: int) -> Iterator[_Floats]:
    # Sentences with the same counts are interchangeable, so draw how often each kind occurs.
    kinds, frequency = np.unique(counts, axis=0, return_counts=True)
    generator = np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // len(kinds))
    for done in range(0, samples, step):
        size = min(step, samples - done)
        yield generator.multinomial(len(counts), frequency / len(counts), size) @ kinds
