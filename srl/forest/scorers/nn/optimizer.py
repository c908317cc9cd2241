"""AdamW, with AdaGrad on the used rows of big tables, and a running average of the weights."""

from collections.abc import Sequence

import numpy as np

from ccg.base.arrayfile import Arrays
from ccg.base.jit import jit_vector

F = np.float32
RowGrads = dict[str, tuple[np.ndarray, np.ndarray]]

_MOMENTUM, _MEMORY = 0.9, 0.98
_AVERAGE_EVERY = 20  # steps; averaging reads every table, so it is done seldom


class Optimizer:
    def __init__(
        self, weights: Arrays, tables: dict[str, float], decay: float, horizon: int
    ) -> None:
        """Update `weights` in place, and keep their `average` over about `horizon` steps.

        `tables` are updated by row, with AdaGrad, at the given multiple of the learning rate.
        """
        self.weights, self.tables, self.decay, self.horizon = weights, tables, decay, horizon
        self.average = {name: w.copy() for name, w in weights.items()}
        self.mean = {name: np.zeros_like(w) for name, w in weights.items() if name not in tables}
        self.square = {name: np.zeros_like(w) for name, w in weights.items()}
        self.steps = 0

    def step(self, shards: Sequence[tuple[Arrays, RowGrads]], rate: float) -> None:
        """Take one step on the sum of the shards' gradients."""
        self.steps += 1
        scale = F(rate * (1 - _MEMORY**self.steps) ** 0.5 / (1 - _MOMENTUM**self.steps))
        for name, weight in self.weights.items():
            grads = [dense[name] for dense, _ in shards if name in dense]
            if grads:
                keep = F(1 - rate * self.decay)
                parts = (weight, self.mean[name], self.square[name], sum(grads[1:], grads[0]))
                flat, mean, square, grad = (part.reshape(-1) for part in parts)
                _adam(flat, mean, square, grad, scale, keep)
            for _, by_row in shards:
                if name in by_row:
                    _adagrad(weight, self.square[name], *by_row[name], F(rate * self.tables[name]))
        if self.steps % _AVERAGE_EVERY == 0 or self.steps < 5 * _AVERAGE_EVERY:
            # A short horizon early on, so that the random start is soon forgotten.
            share = F(min(1, _AVERAGE_EVERY / min(self.horizon, self.steps / 5)))
            for name, weight in self.weights.items():
                _blend(self.average[name].reshape(-1), weight.reshape(-1), share)

    def state(self) -> Arrays:
        return {
            f"{part}/{name}": array
            for part in ("weights", "average", "mean", "square")
            for name, array in getattr(self, part).items()
        }


@jit_vector
def _adam(
    weight: np.ndarray, mean: np.ndarray, square: np.ndarray, grad: np.ndarray, scale: F, keep: F
) -> None:
    for k in range(len(weight)):
        g = grad[k]
        m = F(_MOMENTUM) * mean[k] + F(1 - _MOMENTUM) * g
        v = F(_MEMORY) * square[k] + F(1 - _MEMORY) * g * g + F(1e-20)
        mean[k], square[k] = m if abs(m) > F(1e-20) else F(0), v  # subnormals are slow
        weight[k] = weight[k] * keep - scale * m / (np.sqrt(v) + F(1e-4))


@jit_vector
def _adagrad(
    weight: np.ndarray, square: np.ndarray, rows: np.ndarray, grad: np.ndarray, rate: F
) -> None:
    for i in range(len(rows)):
        row = rows[i]
        for k in range(grad.shape[1]):
            g = grad[i, k]
            square[row, k] += g * g
            weight[row, k] -= rate * g / np.sqrt(square[row, k] + F(0.01))


@jit_vector
def _blend(average: np.ndarray, weight: np.ndarray, share: F) -> None:
    for k in range(len(weight)):
        average[k] += share * (weight[k] - average[k])
