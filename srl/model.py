"""What every method provides, and what it is trained with."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self

from ccg.base.arrayfile import Arrays
from ccg.base.files import StrPath, files_below, read_lines
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from srl.sentence import Sentence
lazy from ccg import Parse


@dataclass(frozen=True)
class TrainOptions:
    """The settings of `rolecall train`."""

    method: str = "forest"
    lexicon: StrPath | None = None  # "english", "universal" or a file; None chooses by tag set
    charts: StrPath | None = None  # a chart file to train from
    vectors: StrPath | None = None  # word2vec text format
    raw_text: StrPath | Sequence[StrPath] | None = None  # files or folders of unlabelled text
    frames: StrPath | None = None  # a folder of PropBank frame files
    examples: Sequence[Sentence] | None = None  # more frames to learn from; see `read_examples`
    passes: int | None = None  # at most this many passes over the corpus
    checkpoint: StrPath | None = None  # saved as training goes, and resumed from
    seed: int = 0
    jobs: int = 2
    encoder: StrPath | None = None  # a Hugging Face encoder's name or folder, to fine-tune
    teacher: StrPath | None = None  # a model that labels `raw_text`; "english" is the bundled one
    labels: StrPath | None = None  # a folder that keeps its labels; by default `teacher`.labels
    start_from: StrPath | None = None  # a model to go on from
    inflections: StrPath | None = None  # lines of an irregular form and its lemma

    def raw_files(self) -> list[Path]:
        """The files that `raw_text` names."""
        named = [self.raw_text] if isinstance(self.raw_text, str | PathLike) else self.raw_text
        files = []
        for path in map(Path, named or ()):
            if str(path) == "-" or path.is_fifo():
                raise InputError("raw text is read twice, so it must be a file, not standard input")
            found = files_below(path) if path.is_dir() else [path]
            if not any(line.strip() for file in found for _, line in read_lines(file)):
                raise InputError("there is no text here; name a file or folder that has some", path)
            files += found
        return files


class Model(Protocol):
    @classmethod
    def train(
        cls, corpus: Sequence[Sentence], options: TrainOptions, progress: Progress = silent
    ) -> Self:
        """Learn from sentences with frames."""

    @property
    def roles(self) -> Sequence[str]:
        """Every role that `label` can give."""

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
