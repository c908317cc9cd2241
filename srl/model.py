"""What every method provides, and what it is trained with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from ccg.base.arrayfile import Arrays
from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from srl.sentence import Sentence
lazy from ccg import Parse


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

    def derivations(self, sentences: Sequence[Sentence]) -> list[Parse | None]:
        """Return each sentence's best CCG derivation, or None if the method has none."""

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """Return the model as JSON values and arrays."""

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """The inverse of `state`."""
