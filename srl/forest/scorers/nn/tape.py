"""Reverse-mode differentiation. One forward pass serves both training and labelling."""

from collections.abc import Callable, Mapping

import numpy as np

from ccg.base.arrayfile import Arrays
from ccg.base.jit import jit_vector
from srl.forest.scorers.nn.lstm import Recurrence
from srl.forest.scorers.nn.reals import matmul

Backward = Callable[[np.ndarray], None]


class Tensor:
    """A float32 array and the gradient of the loss with respect to it."""

    __slots__ = ("grad", "value")

    def __init__(self, value: np.ndarray) -> None:
        self.value = value
        self.grad: np.ndarray | None = None

    def add_grad(self, grad: np.ndarray) -> None:
        self.grad = grad if self.grad is None else self.grad + grad


class Tape:
    """Runs operations over `weights`. With an `rng` it trains: it records them and drops units."""

    def __init__(
        self, weights: Mapping[str, np.ndarray], rng: np.random.Generator | None = None
    ) -> None:
        self.weights, self.rng = weights, rng
        self._parameters: dict[str, Tensor] = {}
        self._steps: list[Callable[[], None]] = []
        # Gradients of big tables, for the rows that were used: name -> (rows, their gradients).
        self.row_grads: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._parameters:
            self._parameters[name] = Tensor(self.weights[name])
        return self._parameters[name]

    def record(self, value: np.ndarray, backward: Backward) -> Tensor:
        """The result of an operation. `backward` gets its gradient, if any loss rests on it."""
        result = Tensor(value)
        if self.rng is not None:
            self._steps.append(lambda: None if result.grad is None else backward(result.grad))
        return result

    def backward(self) -> Arrays:
        """Pass back the gradients that the losses added; return those of the dense weights."""
        while self._steps:
            self._steps.pop()()
        return {name: p.grad for name, p in self._parameters.items() if p.grad is not None}

    def linear(self, x: Tensor, name: str) -> Tensor:
        """x @ weights[name], plus the bias `name.bias` if there is one."""
        weight = self[name]
        bias = self[name + ".bias"] if name + ".bias" in self.weights else None
        value = matmul(x.value, weight.value)
        if bias:
            value += bias.value

        def backward(grad: np.ndarray) -> None:
            x.add_grad(matmul(grad, weight.value.T))
            weight.add_grad(matmul(x.value.T, grad))
            if bias:
                bias.add_grad(grad.sum(0))

        return self.record(value, backward)

    def project(self, constant: np.ndarray, name: str) -> Tensor:
        """constant @ weights[name]."""
        weight = self[name]
        return self.record(
            matmul(constant, weight.value), lambda grad: weight.add_grad(matmul(constant.T, grad))
        )

    def add(self, first: Tensor, second: Tensor) -> Tensor:
        def backward(grad: np.ndarray) -> None:
            first.add_grad(grad)
            second.add_grad(grad)

        return self.record(first.value + second.value, backward)

    def dot(self, first: Tensor, second: Tensor) -> Tensor:
        """The dot product of each row of `first` with the same row of `second`: [n, 1]."""

        def backward(grad: np.ndarray) -> None:
            first.add_grad(grad * second.value)
            second.add_grad(grad * first.value)

        return self.record((first.value * second.value).sum(1, keepdims=True), backward)

    def bilstm(self, inputs: Tensor, name: str, starts: np.ndarray, dropout: float) -> Tensor:
        """Map projected `inputs` [n, 2 × GATES × size], which it overwrites, to [n, 2 × size].

        Sequence s is rows starts[s]:starts[s + 1]. `name` holds the recurrent weights
        [2, size, GATES × size]. `dropout` drops the same recurrent units all along a sequence.
        """
        recurrent = self[name]
        mask = self.mask((2, len(starts) - 1, recurrent.value.shape[1]), dropout)
        run = Recurrence(inputs.value, recurrent.value, starts, mask)

        def backward(grad: np.ndarray) -> None:
            to_inputs, to_recurrent = run.backward(grad)
            inputs.add_grad(to_inputs)
            recurrent.add_grad(to_recurrent)

        return self.record(run.states, backward)

    def split(self, x: Tensor, *widths: int) -> list[Tensor]:
        """Cut the columns into blocks, so that one matrix product can feed several layers."""
        blocks, start = [], 0
        for width in widths:
            blocks.append(Tensor(x.value[:, start : start + width].copy()))
            start += width

        def backward() -> None:
            grads = [np.zeros_like(b.value) if b.grad is None else b.grad for b in blocks]
            x.add_grad(np.hstack(grads))

        if self.rng is not None:
            self._steps.append(backward)
        return blocks

    def mask(self, shape: tuple[int, ...], rate: float) -> np.ndarray:
        """A dropout mask with mean 1."""
        if self.rng is None:
            return np.ones(shape, np.float32)
        cut = round(rate * 256)
        keep = self.rng.integers(0, 256, shape, np.uint8) >= cut
        return np.multiply(keep, np.float32(256 / (256 - cut)), dtype=np.float32)

    def dropout(self, x: Tensor, rate: float) -> Tensor:
        if self.rng is None:
            return x
        mask = self.mask(x.value.shape, rate)
        return self.record(x.value * mask, lambda grad: x.add_grad(grad * mask))

    def gather(self, *parts: tuple[Tensor, np.ndarray], onto: Tensor | None = None) -> Tensor:
        """Sum the rows that each (table, ids[n, k]) names. An id of -1 names none.

        The sum is added to `onto`, whose value it overwrites.
        """
        shape = len(parts[0][1]), parts[0][0].value.shape[1]
        value = onto.value if onto else np.zeros(shape, np.float32)
        for table, ids in parts:
            _gather(table.value, ids, value)

        def backward(grad: np.ndarray) -> None:
            if onto:
                onto.add_grad(grad)
            for table, ids in parts:
                total = np.zeros_like(table.value)
                _scatter(grad, ids, total)
                table.add_grad(total)

        return self.record(value, backward)

    def embed(self, name: str, ids: np.ndarray) -> Tensor:
        """Like `gather`, on a table too big for a dense gradient. Once a table on a tape."""
        table = self.weights[name]
        value = np.zeros((len(ids), table.shape[1]), np.float32)
        _gather(table, ids, value)

        def backward(grad: np.ndarray) -> None:
            rows, renumbered = _renumber(ids, len(table))
            total = np.zeros((len(rows), table.shape[1]), np.float32)
            _scatter(grad, renumbered, total)
            self.row_grads[name] = rows, total

        return self.record(value, backward)

    def pairwise(self, left: Tensor, right: Tensor, starts: np.ndarray) -> Tensor:
        """left[i] · right[j] for each two words of a sentence: flat n × n tables, end to end."""
        lengths = starts[1:] - starts[:-1]
        value = np.empty((lengths.dot(lengths), 1), np.float32)
        _pairwise(left.value, right.value, starts, value.reshape(-1))

        def backward(grad: np.ndarray) -> None:
            to_left, to_right = np.zeros_like(left.value), np.zeros_like(right.value)
            _pairwise_backward(left.value, right.value, starts, grad.ravel(), to_left, to_right)
            left.add_grad(to_left)
            right.add_grad(to_right)

        return self.record(value, backward)


@jit_vector
def _gather(table: np.ndarray, ids: np.ndarray, out: np.ndarray) -> None:
    for i in range(ids.shape[0]):
        for k in range(ids.shape[1]):
            row = ids[i, k]
            if row >= 0:
                for d in range(out.shape[1]):
                    out[i, d] += table[row, d]


@jit_vector
def _scatter(grad: np.ndarray, ids: np.ndarray, table: np.ndarray) -> None:
    for i in range(ids.shape[0]):
        for k in range(ids.shape[1]):
            row = ids[i, k]
            if row >= 0:
                for d in range(grad.shape[1]):
                    table[row, d] += grad[i, d]


@jit_vector
def _renumber(ids: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids, and `ids` as indices into them."""
    place = np.full(size, -1, np.int32)
    rows = np.empty(ids.size, np.int32)
    renumbered = ids.copy()
    count = 0
    for i in range(ids.shape[0]):
        for k in range(ids.shape[1]):
            row = ids[i, k]
            if row >= 0:
                if place[row] < 0:
                    place[row], rows[count] = count, row
                    count += 1
                renumbered[i, k] = place[row]
    return rows[:count], renumbered


@jit_vector
def _pairwise(left: np.ndarray, right: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    cell = 0
    for s in range(len(starts) - 1):
        for i in range(starts[s], starts[s + 1]):
            for j in range(starts[s], starts[s + 1]):
                total = np.float32(0)
                for d in range(left.shape[1]):
                    total += left[i, d] * right[j, d]
                out[cell] = total
                cell += 1


@jit_vector
def _pairwise_backward(
    left: np.ndarray,
    right: np.ndarray,
    starts: np.ndarray,
    grad: np.ndarray,
    to_left: np.ndarray,
    to_right: np.ndarray,
) -> None:
    cell = 0
    for s in range(len(starts) - 1):
        for i in range(starts[s], starts[s + 1]):
            for j in range(starts[s], starts[s + 1]):
                g = grad[cell]
                cell += 1
                if g != 0:
                    for d in range(left.shape[1]):
                        to_left[i, d] += g * right[j, d]
                    for d in range(left.shape[1]):
                        to_right[j, d] += g * left[i, d]
