"""Scores that mean what they say, fitted on held-out sentences."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import logit
lazy from sklearn.linear_model import LogisticRegression


class HeldOut(NamedTuple):
    """How a scorer did on sentences that it has not learned from."""

    scores: list[float]  # by predicted argument, before calibration
    right: list[bool]  # by predicted argument
    predicates: list[float]  # by gold predicate: how likely the scorer finds it
    gold: int  # arguments

    @property
    def f1(self) -> float:
        return 200 * sum(self.right) / max(len(self.right) + self.gold, 1)

    def join(self, other: HeldOut) -> HeldOut:
        return HeldOut(*(a + b for a, b in zip(self, other, strict=True)))  # type: ignore


class Calibration(NamedTuple):
    """Platt scaling of the CRF's marginals, and how sure a predicate must be."""

    slope: float = 1.0
    shift: float = 0.0
    predicate: float = 0.5

    def __call__(self, chances: np.ndarray) -> np.ndarray:
        odds = np.maximum(1 / chances - 1, 1e-4)
        return 1 / (1 + odds**self.slope * math.exp(-self.shift))

    @classmethod
    def fit(cls, held: HeldOut) -> Calibration:
        # Where a corpus annotates only some predicates, even the plainest gets no more than that
        # share (Elkan and Noto 2008), so the bar is half of what known predicates get.
        plain = cls(predicate=float(np.mean(held.predicates or [1])) / 2)
        if min(held.right.count(True), held.right.count(False)) < 10:
            return plain
        odds = logit(np.clip(held.scores, 1e-4, 1 - 1e-4))
        fitted = LogisticRegression().fit(odds[:, None], held.right)
        slope, shift = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
        return plain._replace(slope=slope, shift=shift) if slope > 0 else plain
