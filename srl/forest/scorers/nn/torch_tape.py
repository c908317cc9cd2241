"""The tape's operations on PyTorch, so that the one network can run on any device."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from srl.forest.scorers.nn.lstm import GATES


class TorchTensor:
    """A tensor on the device. Its `value` and its gradient are numpy arrays."""

    def __init__(self, data: torch.Tensor, tape: TorchTape) -> None:
        self.data, self._seeds = data, tape.seeds

    @cached_property
    def value(self) -> np.ndarray:
        return self.data.detach().contiguous().cpu().numpy()

    def add_grad(self, grad: np.ndarray) -> None:
        self._seeds.append((self.data, grad))


class TorchTape:
    """See `Tape`, whose methods these are."""

    def __init__(
        self, weights: Mapping[str, torch.Tensor], rng: np.random.Generator | None = None
    ) -> None:
        self.weights, self.rng, self.device = weights, rng, weights["features"].device
        self.seeds: list[tuple[torch.Tensor, np.ndarray]] = []
        self.row_grads: dict[str, Any] = {}  # here every gradient is dense
        if rng:
            self._noise = torch.Generator(self.device).manual_seed(int(rng.integers(1 << 62)))

    def __getitem__(self, name: str) -> TorchTensor:
        return self.wrap(self.weights[name])

    def wrap(self, data: torch.Tensor) -> TorchTensor:
        return TorchTensor(data, self)

    def send(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(np.require(array, requirements=["C", "W"])).to(self.device)

    def backward(self) -> dict[str, torch.Tensor]:
        outputs, grads = zip(*self.seeds, strict=True)
        learned = {name: w for name, w in self.weights.items() if w.requires_grad}
        found = torch.autograd.grad(
            outputs, list(learned.values()), list(map(self.send, grads)), allow_unused=True
        )
        return {name: grad for name, grad in zip(learned, found, strict=True) if grad is not None}

    def linear(self, x: TorchTensor, name: str) -> TorchTensor:
        return self.wrap(torch.addmm(self.weights[name + ".bias"], x.data, self.weights[name]))

    def project(self, constant: np.ndarray, name: str) -> TorchTensor:
        return self.wrap(self.send(constant) @ self.weights[name])

    def add(self, first: TorchTensor, second: TorchTensor) -> TorchTensor:
        return self.wrap(first.data + second.data)

    def dot(self, first: TorchTensor, second: TorchTensor) -> TorchTensor:
        return self.wrap((first.data * second.data).sum(1, keepdim=True))

    def split(self, x: TorchTensor, *widths: int) -> list[TorchTensor]:
        return list(map(self.wrap, x.data.split(list(widths), 1)))

    def _keep(self, shape: tuple[int, ...], rate: float) -> torch.Tensor:
        mask = torch.empty(shape, device=self.device)
        return mask.bernoulli_(1 - rate, generator=self._noise).div_(1 - rate)

    def mask(self, shape: tuple[int, ...], rate: float) -> np.ndarray:
        return self._keep(shape, rate).cpu().numpy()

    def dropout(self, x: TorchTensor, rate: float) -> TorchTensor:
        return self.wrap(x.data * self._keep(x.data.shape, rate)) if self.rng and rate else x

    def gather(
        self, *parts: tuple[TorchTensor, np.ndarray], onto: TorchTensor | None = None
    ) -> TorchTensor:
        rows = [self._rows(table.data, ids) for table, ids in parts]
        return self.wrap(sum(rows[1:], rows[0] + onto.data if onto else rows[0]))

    def embed(self, name: str, ids: np.ndarray) -> TorchTensor:
        return self.wrap(self._rows(self.weights[name], ids))

    def _rows(self, table: torch.Tensor, ids: np.ndarray) -> torch.Tensor:
        given = ids >= 0
        if ids.shape[1] == 1 and given.all():
            return table.index_select(0, self.send(ids[:, 0]))
        counts = given.sum(1)
        rows, offsets = self.send(ids[given].astype(np.int64)), self.send(counts.cumsum() - counts)
        return functional.embedding_bag(rows, table, offsets, mode="sum")

    def pairwise(self, left: TorchTensor, right: TorchTensor, starts: np.ndarray) -> TorchTensor:
        lengths = np.diff(starts)
        inside = np.arange(lengths.max()) < lengths[:, None]
        rows = self.send(np.where(inside, starts[:-1, None] + np.arange(lengths.max()), 0).ravel())
        first, second = (
            x.data.index_select(0, rows).view(*inside.shape, -1) for x in (left, right)
        )
        cells = self.send(np.flatnonzero(inside[:, :, None] & inside[:, None, :]))
        return self.wrap((first @ second.mT).view(-1, 1).index_select(0, cells))

    def bilstm(
        self, inputs: TorchTensor, name: str, starts: np.ndarray, dropout: float
    ) -> TorchTensor:
        recurrent, lengths = self.weights[name], np.diff(starts)
        count, longest, size = len(lengths), int(lengths.max()), recurrent.shape[1]
        # Each direction reads its sequences from step 0, so the padding comes last and is harmless.
        owner = np.repeat(np.arange(count), lengths)
        ahead = np.arange(starts[-1]) - starts[owner]
        steps = np.column_stack([2 * ahead, 2 * (lengths[owner] - 1 - ahead) + 1])
        places = self.send((steps * count + owner[:, None]).ravel())
        padded = inputs.data.new_zeros(longest * 2 * count, GATES * size)
        padded.index_copy_(0, places, inputs.data.reshape(-1, GATES * size))
        mask = self._keep((2, count, size), dropout) if self.rng and dropout else None
        states = _Recurrence.apply(padded.view(longest, 2, count, -1), 2 * recurrent, mask)
        return self.wrap(2 * states.view(-1, size).index_select(0, places).view(-1, 2 * size))


class _Recurrence(torch.autograd.Function):
    """The recurrence of nn/lstm.py over [steps, 2, sequences, gates], without its gain.

    A device's time goes to starting operations, and autograd would start three times as many.
    """

    @staticmethod
    def forward(ctx: Any, inputs: torch.Tensor, weights: torch.Tensor, mask: Any) -> torch.Tensor:
        gates, size = inputs.clone(), weights.shape[1]
        keep, out, update = gates.split(size, 3)
        cells, states = gates.new_zeros(2, len(gates) + 1, *keep.shape[1:])
        cell, state = cells.unbind(), states.unbind()
        for t, (g, both, f, o, u) in enumerate(
            zip(gates, gates[..., : 2 * size], keep, out, update, strict=True)
        ):
            g.baddbmm_(state[t] if mask is None else state[t] * mask, weights)
            both.sigmoid_()
            torch.lerp(u.tanh_(), cell[t], f, out=cell[t + 1])
            torch.mul(o, cell[t + 1], out=state[t + 1])
        ctx.saved = gates, cells, states, weights, mask
        return states[1:].clone()

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None]:
        gates, cells, states, weights, mask = ctx.saved
        keep, out, update = gates.split(weights.shape[1], 3)
        # Each gate's slope, which the loop multiplies by the gradient of the cell or the state.
        slopes = (
            (cells[:-1] - update) * keep * (1 - keep),
            cells[1:] * out * (1 - out),
            (1 - keep) * (1 - update**2),
        )
        to_gates, to_states = (
            torch.stack(slopes, 3),
            grad.clone(memory_format=torch.contiguous_format),
        )
        flat, to_cell, transposed = to_gates.flatten(3), torch.zeros_like(cells[0]), weights.mT
        parts = flat, to_gates[..., ::2, :], to_gates[..., 1, :], to_states, keep, out
        to_all, by_cell, by_state, to_state, f, o = (part.unbind() for part in parts)
        spread = to_cell[..., None, :]
        for t in reversed(range(len(gates))):
            to_cell.addcmul_(to_state[t], o[t])
            by_cell[t].mul_(spread)
            by_state[t].mul_(to_state[t])
            to_cell.mul_(f[t])
            if t and mask is None:
                to_state[t - 1].baddbmm_(to_all[t], transposed)
            elif t:
                to_state[t - 1].addcmul_(to_all[t] @ transposed, mask)
        before = states[:-1] if mask is None else states[:-1] * mask
        return flat, torch.einsum("tdsi,tdsg->dig", before, flat), None
