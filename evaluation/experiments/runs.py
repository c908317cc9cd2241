"""The `forest` models that experiments train, each kept in the store."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import MissingCorpus, find, load, strip
from evaluation.experiments import english
from evaluation.scoring import Score, Scores, score
from evaluation.store import Kept, keep
from srl.labeller import BUNDLED_MODEL, Labeller
from srl.model import TrainOptions
from srl.sentence import Sentence

WORDS, TAGGED = ("predicates",), ("predicates", "pos", "xpos", "lemmas", "feats")
_CODE = ("ccg/base", "ccg/data", "supertag/data", "srl/forest", "srl/tokenizer", "srl/methods.py")


@dataclass(frozen=True)
class Run:
    name: str
    corpus: str  # under $ROLECALL_DATA, with {} for the split
    given: tuple[str, ...]  # the columns that the labeller sees
    vectors: bool = False
    frames: bool = False  # and the irregular forms
    examples: bool = False  # those of the frame files
    sentences: int | None = None  # train on this many
    weblogs: bool | None = None  # train on EWT's weblogs alone, or on all but them
    start: Run | None = None
    passes: int | None = None
    encoder: str | None = None
    teacher: Run | None = None
    language: str | None = None  # of the text that the teacher labels

    def text(self) -> list[Path]:
        """The folder $ROLECALL_TEXT, or the files under text/ that are named for the language."""
        if self.language == "english" and (folder := os.environ.get("ROLECALL_TEXT")):
            return [Path(folder)]
        return sorted(find("text").glob(f"{self.language}*")) or [find(f"text/{self.language}")]


ENGLISH = Run("ewt-spans", "ewt/{}.gold_conll.gz", WORDS, vectors=True, frames=True, examples=True)
ENGLISH_HEADS = Run("ewt-heads", "ewt/{}.conllu.gz", TAGGED, vectors=True)
ENGLISH_ENCODER = replace(
    ENGLISH, name="ewt-encoder", vectors=False, encoder="FacebookAI/roberta-base"
)
BUNDLED = replace(ENGLISH, name="english", teacher=ENGLISH_ENCODER, language="english")
LATVIAN = Run("latvian", "latvian/{}.conllu.gz", TAGGED)
FINNISH = Run("finnish", "finnish/{}.conllu.gz", TAGGED)
FINNISH_ENCODER = replace(
    FINNISH, name="finnish-encoder", given=WORDS, encoder="FacebookAI/xlm-roberta-base"
)
FINNISH_STUDENT = replace(
    FINNISH, name="finnish-student", given=WORDS, teacher=FINNISH_ENCODER, language="finnish"
)


def kept_model(
    run: Run, folder: StrPath, progress: Progress = silent, remake: bool = False
) -> Kept:
    """The run's model, trained if need be. One that takes hours is remade only on request."""
    path = BUNDLED_MODEL if run == BUNDLED else Path(folder, "models", f"{run.name}.rolecall")
    data = {"corpus": find(run.corpus.format("train"))}
    make, slow = partial(_train, run, folder, progress), bool(run.encoder or run.teacher)
    return keep(path, make, code=_CODE, data=data, settings=run, slow=slow, remake=remake)


def _train(run: Run, folder: StrPath, progress: Progress, path: Path) -> None:
    if run.encoder and not find_spec("transformers"):
        raise MissingCorpus("it needs the extra `transformers`")
    corpus = load(run.corpus.format("train"))
    if run.weblogs is not None:
        corpus = english.weblogs(corpus, run.weblogs)
    if run.sentences:  # evenly spaced, since the corpus is in order of genre
        corpus = [corpus[k * len(corpus) // run.sentences] for k in range(run.sentences)]
    checkpoint = Path(folder, "models", f"{run.name}.checkpoint")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    options = TrainOptions(
        vectors=find("vectors/english.vec.gz") if run.vectors else None,
        frames=find("frames") if run.frames else None,
        inflections=english.irregular_verbs() if run.frames else None,
        examples=english.examples()[0] if run.examples else None,
        raw_text=run.text() if run.teacher else None,
        teacher=kept_model(run.teacher, folder, progress).path if run.teacher else None,
        start_from=kept_model(run.start, folder, progress).path if run.start else None,
        encoder=run.encoder,
        passes=run.passes,
        checkpoint=checkpoint,
        jobs=max(os.process_cpu_count() or 1, 2),
    )
    progress(run.name, 0, None, f"Training {run.name}")
    Labeller.train(corpus, options, progress).save(path)
    checkpoint.unlink(missing_ok=True)


def build_model(progress: Progress = silent) -> Path:
    """Make the bundled model again: the teacher, its labels, then the student. Each resumes."""
    return kept_model(BUNDLED, "results", progress, remake=True).path


class Outcome:
    """A run's model, and its labelling of the dev split."""

    def __init__(self, run: Run, folder: StrPath, progress: Progress) -> None:
        self.run, self.gold = run, load(run.corpus.format("dev"))
        self.kept = kept_model(run, folder, progress)
        self.labeller = Labeller.load(self.kept.path)
        self.predicted = list(self.labeller.label(strip(self.gold, run.given)))
        self.scores = score(self.gold, self.predicted)

    def on(self, gold: Sequence[Sentence], given: Sequence[str] = WORDS) -> Scores:
        return score(gold, list(self.labeller.label(strip(gold, given))))

    def arguments(self, scores: Scores | None = None) -> Score:
        """Exact spans, or exact heads for a corpus of heads."""
        scores = scores or self.scores
        found = scores.span if "gold_conll" in self.run.corpus else scores.head
        assert found is not None
        return found
