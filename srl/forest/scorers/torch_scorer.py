"""The network on PyTorch: over a pretrained encoder, or alone, to train a student on a GPU."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, cast

import numpy as np
import torch

from ccg.base.arrayfile import Arrays, under
from srl.forest.inventory.vocabulary import Words
from srl.forest.scorers.encoder import Encoder, own_randomness
from srl.forest.scorers.network import ENCODER, Network, NetworkReading
from srl.forest.scorers.nn.torch_tape import TorchTape
lazy from srl.forest.training.recipe import Recipe

_TABLE_RATES = frozendict(features=2.0, senses=4.0)


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


class TorchScorer:
    """It is its own learner, and learns in place: an encoder is too large to copy for nothing."""

    def __init__(self, network: Network, weights: Arrays, encoder: dict[str, Any] | None) -> None:
        self.network, self.device = network, best_device()
        self.encoder = Encoder(encoder, under(weights, ENCODER), self.device) if encoder else None
        self._own = {
            name: torch.tensor(weight, dtype=torch.float32, device=self.device)
            for name, weight in weights.items()
            if not name.startswith(ENCODER)
        }
        inner = self.encoder.model.named_parameters() if self.encoder else ()
        self._all = self._own | {ENCODER + name: w for name, w in inner if w.requires_grad}
        self._learn(False)

    def _learn(self, learning: bool) -> None:
        """With no weight that asks for a gradient, PyTorch records nothing."""
        for weight in self._all.values():
            weight.requires_grad_(learning)
        if self.encoder:
            self.encoder.model.train(learning and self.recipe.encoder_dropout)
        self._learning = learning

    def read(self, words: Words, rng: np.random.Generator | None = None) -> NetworkReading:
        if self._learning != (rng is not None):
            self._learn(rng is not None)
        tape, encoded = TorchTape(self._all, rng), None
        if self.encoder:
            with own_randomness(int(rng.integers(1 << 62)), self.device) if rng else nullcontext():
                states = tape.wrap(self.encoder(words.text, words.starts))
            encoded = tape.linear(
                tape.dropout(states, self.recipe.dropout if rng else 0), "encoded"
            )
        recipe = self.recipe if rng else None
        return NetworkReading(self.network, cast(Any, tape), words, recipe, cast(Any, encoded))

    def learner(self, recipe: Recipe, steps: int) -> TorchScorer:
        self.recipe, groups = recipe, dict[tuple[float, float], list[torch.Tensor]]()
        for name, weight in self._all.items():
            share = recipe.encoder_rate if name.startswith(ENCODER) else _TABLE_RATES.get(name, 1)
            decay = recipe.decay if weight.ndim > 1 and name not in _TABLE_RATES else 0
            groups.setdefault((share, decay), []).append(weight)
        self._optimizer = torch.optim.AdamW(
            [{"params": own, "share": k[0], "weight_decay": k[1]} for k, own in groups.items()],
            betas=(0.9, 0.98),
            eps=1e-5,
            fused=True,
        )
        self._learn(True)
        return self

    def step(self, gradients: Sequence[Any], rate: float) -> None:
        for name, weight in self._all.items():
            grads = [dense[name] for dense, _ in gradients if name in dense]
            weight.grad = sum(grads[1:], grads[0]).contiguous() if grads else None
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["share"]
        self._optimizer.step()
        self._optimizer.zero_grad()

    def scorer(self) -> TorchScorer:
        return self

    def weights(self) -> Arrays:
        return {name: w.detach().to("cpu", copy=True).numpy() for name, w in self._all.items()}

    def state(self) -> Arrays:
        return {
            f"{part}/{name}": tensor.detach().cpu().numpy()
            for name, weight in self._all.items()
            for part, tensor in {"weights": weight, **self._optimizer.state.get(weight, {})}.items()
        }

    def restore(self, state: Arrays, steps: int) -> None:
        for key, array in state.items():
            part, name = key.split("/", 1)
            tensor = torch.tensor(array, device=self.device)
            if part == "weights":
                self._all[name].detach().copy_(tensor)
            else:
                self._optimizer.state[self._all[name]][part] = tensor
