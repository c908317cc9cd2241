"""What `label` times, each in a process of its own. See `run_trials` for the two yields."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

lazy import spacy
lazy import torch

lazy from srl import Labeller, render

TWENTY_WORDS = (
    "The committee said on Monday that it would publish the report after members had read "
    "the latest figures carefully."
)
_WARM_UP = f"{TWENTY_WORDS} Go."


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    """What `work` returns, which here is the words that it did, and the seconds that went by."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def api(path: str, jobs: int = 1, model: str | None = None) -> Iterator[Any]:
    """A file of raw text to JSON Lines, by a labeller that has seen none of it."""
    labeller, lengths = Labeller.load(model), []
    list(render(labeller(_WARM_UP), "jsonl"))

    def counted() -> Iterator[Any]:
        for sentence in labeller.label(labeller.read(path), jobs=jobs):
            lengths.append(len(sentence.words))
            yield sentence

    def work() -> int:
        with open(os.devnull, "w", encoding="utf-8") as file:
            file.writelines(render(counted(), "jsonl"))
        return sum(lengths)

    yield
    yield timed(work)


def encoder(path: str, model: str) -> Iterator[Any]:
    torch.set_num_threads(1)
    yield from api(path, 1, model)


def derivations(path: str) -> Iterator[Any]:
    """Raw text to each sentence's best CCG derivation."""
    labeller = Labeller.load()
    labeller.derivations(labeller(_WARM_UP))

    def work() -> int:
        sentences = list(labeller.read(path))
        labeller.derivations(sentences)
        return sum(len(sentence.words) for sentence in sentences)

    yield
    yield timed(work)


def spacy_parser(path: str, name: str) -> Iterator[Any]:
    """Its tokeniser and parser alone, on the same paragraphs, with no output written."""
    parser = spacy.load(name, enable=["tok2vec", "parser"])
    parser(_WARM_UP)
    paragraphs = Path(path).read_text("utf-8").strip().split("\n\n")
    yield
    yield timed(lambda: sum(map(len, parser.pipe(paragraphs))))


def one_sentence() -> Iterator[Any]:
    """The median seconds of a call."""
    labeller = Labeller.load()
    labeller(_WARM_UP)
    yield
    yield statistics.median(timed(lambda: labeller(TWENTY_WORDS))[1] for _ in range(501))
