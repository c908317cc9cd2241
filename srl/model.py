"""What every method provides, and what it is trained with."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, Self

from ccg.arrayfile import Arrays
from ccg.errors import InputError
from ccg.files import StrPath
from ccg.progress import Progress, silent
from srl.sentence import Sentence

if TYPE_CHECKING:
    from ccg import Parse

# Imported on demand, so that labelling with one method never loads another's libraries.
METHODS = {
    "forest": "srl.forest:ForestModel",
    "chart": "srl.brutus:BrutusModel",
    "c-dep": "srl.brutus:BrutusModel",
    "c-dep+": "srl.brutus:BrutusModel",
    "gold": "srl.brutus:BrutusModel",
    "synt-tag": "srl.ltag:TagModel",
    "sem-tag": "srl.ltag:TagModel",
}


@dataclass(frozen=True)
class TrainOptions:
    """The settings of `rolecall train`."""

    method: str = "forest"
    lexicon: StrPath | None = None  # "english", "universal" or a file; None chooses by tag set
    charts: StrPath | None = None  # a chart file to train from
    vectors: StrPath | None = None  # word2vec text format
    raw_text: StrPath | None = None  # unlabelled text
    frames: StrPath | None = None  # a folder of PropBank frame files
    examples: Sequence[Sentence] | None = None  # more frames to learn from; see `read_examples`
    passes: int | None = None  # at most this many passes over the corpus
    checkpoint: StrPath | None = None  # saved after each pass, and resumed from
    seed: int = 0
    jobs: int = 2


class Model(Protocol):
    @classmethod
    def train(
        cls, corpus: Sequence[Sentence], options: TrainOptions, progress: Progress = silent
    ) -> Self:
        """Learn from sentences with frames."""

    def label(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return the sentences with new `frames`, ignoring any that they had.

        Given `predicates` are exactly the ones labelled; where they are None the model finds
        them. Each argument has a span, a head and a score. Threads may call this at once.
        """

    def derivations(self, sentences: Sequence[Sentence]) -> "list[Parse | None]":
        """Return each sentence's best CCG derivation, or None if the method has none."""

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """Return the model as JSON values and arrays."""

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """The inverse of `state`."""


def model_class(method: str) -> type[Model]:
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    module, name = METHODS[method].split(":")
    return getattr(import_module(module), name)
