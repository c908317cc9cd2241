"""A pretrained Hugging Face encoder: fetching it, its saved form, and its states for each word."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import takewhile
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ccg.base.arrayfile import Arrays
from ccg.base.files import StrPath
from ccg.errors import InputError

_MOST_PIECES = 12  # of one word
_WINDOW = 512
_DROPPED = 0.17  # of the layers: the top ones serve the task of pretraining
_FROZEN = 0.4  # of the rest: fine-tuning hardly moves the lowest, and they then cost a third
_PIECES_AT_ONCE = 16_384
# Settings of a configuration that can name code to fetch, or a place on the trainer's machine.
_UNSAFE = ("_", "auto_map", "attn_", "experts_", "quantization", "custom_")


@contextmanager
def own_randomness(seed: int, device: torch.device) -> Iterator[None]:
    """transformers draws on the process's generators; leave them as they were."""
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        torch.default_generator.manual_seed(seed)
        if device.type != "cpu":
            torch.get_device_module(device).manual_seed(seed)
        yield


def fetch(name: StrPath) -> tuple[dict[str, Any], Arrays]:
    """An encoder's description and weights, from the hub or a folder. None of its code is run."""
    try:
        tokenizer = AutoTokenizer.from_pretrained(
            name, add_prefix_space=True, trust_remote_code=False
        )
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if hasattr(config, "num_hidden_layers") and not hasattr(config, "layer_types"):
            config.num_hidden_layers -= int(config.num_hidden_layers * _DROPPED)
        with own_randomness(0, torch.device("cpu")):
            model, loading = AutoModel.from_pretrained(
                name,
                config=config,
                trust_remote_code=False,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
            )
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise InputError(
            f"cannot load the encoder {str(name)!r}: {cause}; name a model on huggingface.co, or a "
            "folder, that has safetensors weights and needs no code of its own"
        ) from None
    if model.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(
            f"{str(name)!r} is not an encoder with a fast tokeniser; "
            "choose one such as FacebookAI/xlm-roberta-base"
        )
    # transformers fills these at random. No word's state passes through the pooler.
    if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        raise InputError(
            f"the weights of {str(name)!r} lack {missing[0]}, which its configuration needs; "
            "download or save the encoder again"
        )
    probe = tokenizer(["a"], is_split_into_words=True)
    inner = [k for k, word in enumerate(probe.word_ids()) if word is not None]
    # RoBERTa's positions begin at 2.
    positions = getattr(model.config, "max_position_embeddings", _WINDOW + 2) - 2
    meta = {
        "config": _safe(model.config.to_dict()),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "before": probe.input_ids[: inner[0]],
        "after": probe.input_ids[inner[-1] + 1 :],
        "unknown": tokenizer.unk_token_id or 0,
        "window": min(positions, tokenizer.model_max_length, _WINDOW),
        "width": model.config.hidden_size,
    }
    return meta, {name: weight.numpy() for name, weight in model.state_dict().items()}


def _safe(config: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _safe(value) if isinstance(value, dict) else value
        for name, value in config.items()
        if not str(name).startswith(_UNSAFE)
    }


def _lowest(model: Any) -> Iterator[torch.Tensor]:
    """The weights below the first layer that learns; none, if the layers are not one list."""
    count = getattr(model.config, "num_hidden_layers", None)
    stacks = (m for m in model.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == count)
    if stack := next(stacks, None):
        first = next(stack[int(len(stack) * _FROZEN)].parameters())
        yield from takewhile(lambda weight: weight is not first, model.parameters())


class Encoder:
    def __init__(self, meta: dict[str, Any], weights: Arrays, device: torch.device) -> None:
        self.meta, self.device = meta, device
        config = AutoConfig.for_model(**_safe(meta["config"]))
        with own_randomness(0, torch.device("cpu")):
            self.model = AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)
        for name, weight in self.model.state_dict().items():
            weight.copy_(torch.tensor(weights[name]))
        self.model.to(device).eval()
        # The embeddings are most of a multilingual encoder, and a corpus would move few of them.
        self.model.get_input_embeddings().requires_grad_(False)
        for weight in _lowest(self.model):
            weight.requires_grad_(False)
        self._tokenizer = Tokenizer.from_str(meta["tokenizer"])
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a user's "<s>" is text
        self._pieces = lru_cache(1 << 17)(self._cut)
        if device.type == "cpu":
            offered = torch.cpu.get_capabilities()
            self._bf16 = any(offered.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
        else:
            self._bf16 = device.type == "cuda" and torch.cuda.is_bf16_supported(False)

    def _cut(self, word: str) -> list[int]:
        word = word[:200].encode("utf-8", "replace").decode()
        ids = self._tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False).ids
        return ids[:_MOST_PIECES] or [self.meta["unknown"]]

    def __call__(self, text: Sequence[str], starts: np.ndarray) -> torch.Tensor:
        """[words, width]: the mean of each word's pieces, normalised."""
        pieces = list(map(self._pieces, text))
        counts = np.array(list(map(len, pieces)))
        ids = [piece for own in pieces for piece in own]
        before, after = self.meta["before"], self.meta["after"]
        room = self.meta["window"] - len(before) - len(after)
        bounds = np.concatenate([[0], counts.cumsum()])[starts].tolist()
        parts = [
            w
            for low, high in zip(bounds, bounds[1:], strict=False)
            for w in windows(low, high, room)
        ]
        longest = max(end - start for start, end, *_ in parts) + len(before) + len(after)
        states, rows = [], max(_PIECES_AT_ONCE // longest, 1)
        for group in (parts[k : k + rows] for k in range(0, len(parts), rows)):
            inputs = np.full((len(group), longest), self.meta["config"].get("pad_token_id") or 0)
            mask, used = np.zeros((2, *inputs.shape), bool)
            for row, (start, end, low, high) in enumerate(group):
                line = [*before, *ids[start:end], *after]
                inputs[row, : len(line)], mask[row, : len(line)] = line, True
                used[row, len(before) + low - start : len(before) + high - start] = True
            with torch.autocast(self.device.type, torch.bfloat16, self._bf16):
                found = self.model(
                    input_ids=self._send(inputs), attention_mask=self._send(mask).long()
                )
            states.append(
                found[0].flatten(0, 1).index_select(0, self._send(np.flatnonzero(used))).float()
            )
        owners = self._send(np.repeat(np.arange(len(counts)), counts))
        sums = (
            states[0]
            .new_zeros(len(counts), states[0].shape[1])
            .index_add(0, owners, torch.cat(states))
        )
        return torch.nn.functional.layer_norm(sums, sums.shape[1:])

    def _send(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)


def windows(low: int, high: int, room: int) -> Iterator[tuple[int, int, int, int]]:
    """Cover pieces low:high. Each window (start, end) answers for its middle part (first, stop)."""
    first = low
    while first < high:
        start = max(min(first - room // 4, high - room), low)
        end = min(start + room, high)
        stop = end if end == high else end - room // 4
        yield start, end, first, stop
        first = stop
