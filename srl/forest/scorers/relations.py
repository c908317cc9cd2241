"""What two words share, and what lies between them."""

import numpy as np


def concord(first: np.ndarray, second: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For rows of attribute distributions: the chance that two words agree in each attribute."""
    both = first * second
    both[:, bounds[1:-1]] = 0  # two words that mark nothing do not agree
    return np.add.reduceat(both, bounds[:-1], 1)


def between(counts: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each column of `counts`: does one lie between the two words, and do two?"""
    # Sums of multiples of 2 ** -20 are exact, so the sentences before these words leave no trace.
    totals = np.rint(counts * 2**20).cumsum(0, np.float64) / 2**20
    low = np.minimum(first, second)
    found = (totals[np.maximum(np.maximum(first, second) - 1, low)] - totals[low]).astype(
        np.float32
    )
    return np.hstack([found, found - 1]).clip(0, 1)
