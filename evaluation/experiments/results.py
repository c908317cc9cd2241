"""The `forest` method's scores, its ablations, and the bundled English model."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from ccg.base.files import StrPath, atomic_write
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import find, load, strip, wsj_sample_files
from evaluation.experiments.errors import add_error_tables, calibration_error
from evaluation.report import Report
from evaluation.scoring import Score, score, score_heads, score_spans
from evaluation.significance import interval, paired_bootstrap
from srl.forest import ForestModel
from srl.forest.examples import not_quoting
from srl.labeller import BUNDLED_MODEL, Labeller
from srl.model import TrainOptions
from srl.propbank import read_propbank
from srl.rolesets import read_examples
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer
from supertag.lexicon import SeedLexicon

_TAGGED = ("predicates", "pos", "xpos", "lemmas", "feats")


@dataclass(frozen=True)
class Run:
    """One model to train and score."""

    name: str
    corpus: str  # under $ROLECALL_DATA, with {} for the split
    given: tuple[str, ...]  # the columns that the labeller sees
    vectors: bool = False
    frames: bool = False
    examples: bool = False  # those of the frame files
    lexicon: StrPath | None = None
    sentences: int | None = None  # train on this many
    changes: dict[str, Any] = field(default_factory=dict)  # to the method's settings

    @property
    def spans(self) -> bool:
        return "gold_conll" in self.corpus


ENGLISH = Run(
    "ewt-spans", "ewt/{}.gold_conll.gz", ("predicates",), vectors=True, frames=True, examples=True
)
ENGLISH_HEADS = Run("ewt-heads", "ewt/{}.conllu.gz", _TAGGED, vectors=True)
LATVIAN = Run("latvian", "latvian/{}.conllu.gz", _TAGGED)
FINNISH = Run("finnish", "finnish/{}.conllu.gz", _TAGGED)
_CORPUS_ALONE = replace(ENGLISH, name="ewt-spans-no-examples", examples=False)
_CURVE = [
    replace(_CORPUS_ALONE, name=f"ewt-spans-{n}", sentences=n) for n in (100, 300, 1000, 3000)
]

# Each row's title, the best baseline without syntax, and the project's target.
_ROWS = (
    (ENGLISH, "EWT exact spans, from words alone", 68.3, 74),
    (ENGLISH_HEADS, "EWT exact heads, POS and morphology given", 71.5, 80),
    (LATVIAN, "Latvian exact heads", 71.9, 78),
    (FINNISH, "Finnish exact heads", 54.6, 63),
)


def train(run: Run, path: Path, progress: Progress = silent) -> None:
    """Save the model at `path`, and its training time beside it."""
    corpus = load(run.corpus.format("train"))
    if run.sentences:  # evenly spaced, since the corpus is in order of genre
        corpus = [corpus[k * len(corpus) // run.sentences] for k in range(run.sentences)]
    checkpoint = path.with_suffix(".checkpoint")
    examples = None
    if run.examples:  # a few are sentences of the dev split
        examples = not_quoting(read_examples(find("frames")), load(run.corpus.format("dev")))
    options = TrainOptions(
        lexicon=run.lexicon,
        vectors=find("vectors/english.vec.gz") if run.vectors else None,
        frames=find("frames") if run.frames else None,
        examples=examples,
        checkpoint=checkpoint,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    progress(run.name, 0, None, f"Training {run.name}")
    wall, cpu = time.perf_counter(), time.process_time()
    model = ForestModel.train(corpus, options, progress, **run.changes)
    Labeller(model, Tokenizer.learn(corpus)).save(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    with atomic_write(path.with_suffix(".json")) as file:
        file.write(json.dumps({"training_seconds": round(wall), "cpu_seconds": round(cpu)}) + "\n")
    checkpoint.unlink(missing_ok=True)


def build_model(progress: Progress = silent) -> Path:
    """Train the bundled English model again."""
    train(ENGLISH, BUNDLED_MODEL, progress)
    return BUNDLED_MODEL


class Outcome:
    """A run's labelling of its dev split. A model already under `folder`/models is reused."""

    def __init__(self, run: Run, folder: StrPath, progress: Progress) -> None:
        self.gold = load(run.corpus.format("dev"))
        path = BUNDLED_MODEL if run == ENGLISH else Path(folder, "models", f"{run.name}.rolecall")
        if not path.with_suffix(".json").exists():
            train(run, path, progress)
        self.cpu_minutes = json.loads(path.with_suffix(".json").read_bytes())["cpu_seconds"] / 60
        self.labeller = Labeller.load(path)
        self.predicted = self.label(run.given)
        self.score: Score = (score_spans if run.spans else score_heads)(self.gold, self.predicted)

    def label(self, given: Sequence[str]) -> list[Sentence]:
        return list(self.labeller.label(strip(self.gold, given)))


def run(folder: StrPath = "results", progress: Progress = silent) -> Path:
    """Write results.md and results.json."""
    report = Report("results", "The forest method")
    report.text("Dev splits, predicates given, arguments only, with 95% bootstrap intervals.")
    columns = ["F1", "P", "R", "Baseline", "Target", "Calibration error", "CPU minutes"]
    for row, title, baseline, target in _ROWS:
        with report.section(title):
            outcome = Outcome(row, folder, progress)
            found, miscalibration = (
                outcome.score,
                calibration_error(outcome.gold, outcome.predicted),
            )
            cells = [interval(found), found.p, found.r, baseline, target, miscalibration]
            report.table("Arguments", columns, [[*cells, outcome.cpu_minutes]])
            report.data[row.name] = found.to_json()
            if row == ENGLISH:
                _add_whole_job(report, outcome)
                add_error_tables(report, outcome.gold, outcome.predicted)
    with report.section("The bundled model on newswire"):
        _add_newswire(report)
    return report.write(folder)


def _add_newswire(report: Report) -> None:
    section = read_propbank(*wsj_sample_files(), sections=[0])
    # The model has learned from the frame files' examples, which often quote a part of a sentence.
    gold = not_quoting(section, read_examples(find("frames")), share=0.1)
    found = score(gold, list(Labeller.load().label(strip(gold))))
    assert found.span and found.head_in_span
    report.table(
        "Section 00 of the WSJ sample, less what the frame files quote",
        ["Sentences", "Exact span F1", "Head-in-span F1"],
        [[len(gold), interval(found.span), interval(found.head_in_span)]],
    )


def _add_whole_job(report: Report, outcome: Outcome) -> None:
    given, found = score(outcome.gold, outcome.predicted), score(outcome.gold, outcome.label(()))
    assert given.sense and given.head_in_span and found.span
    parses = outcome.labeller.model.derivations(strip(outcome.gold))
    rows = [
        ["Predicate detection F1", found.predicate.f1],
        ["Sense accuracy, predicates given", given.sense.r],
        ["End-to-end span F1, predicates found", found.span.f1],
        ["Head-in-span F1, predicates given", given.head_in_span.f1],
        [
            "Sentences with a spanning parse",
            100 * sum(p.spanning for p in parses if p) / len(parses),
        ],
    ]
    report.table("The whole job, from words alone", ["Measure", "Percent"], rows)


def run_ablations(folder: StrPath = "results", progress: Progress = silent) -> Path:
    """Write ablations.md, ablations.json and learning-curve.svg."""
    report = Report("ablations", "What each part of the forest method adds")
    report.text(
        "Dev F1 without a part, and what the part adds, with 95% paired bootstrap intervals."
    )
    for title, row, parts in _ablations(Path(folder)):
        with report.section(title):
            full = Outcome(row, folder, progress).score
            rows: list[list[Any]] = [["nothing", full.f1, None]]
            for part, changes in parts.items():
                changed = replace(row, name=f"{row.name}-no-{part}", **changes)
                less = Outcome(changed, folder, progress).score
                rows.append([part, less.f1, paired_bootstrap(full, less)])
            report.table("Ablations", ["Without", "F1", "It adds"], rows)
    with report.section("Training size"):
        runs = [*_CURVE, _CORPUS_ALONE]
        scores = [interval(Outcome(r, folder, progress).score) for r in runs]
        sizes = [r.sentences or len(load(r.corpus.format("train"))) for r in runs]
        report.table(_ROWS[0][1], ["Sentences", "F1"], list(zip(sizes, scores, strict=True)))
        _plot(sizes, scores, Path(folder, "learning-curve.svg"))
        report.text("![F1 against training size](learning-curve.svg)")
    return report.write(folder)


def _ablations(folder: Path) -> list[tuple[str, Run, dict[str, dict[str, Any]]]]:
    """Each run's title, and the fields that take each of its parts away."""
    # The same grammar, but every word gets the categories of an unknown one.
    seed, blank = SeedLexicon.load("english"), folder / "models" / "blank.lexicon"
    blank.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(blank) as file:
        file.write(f"grammar {seed.grammar}\nother {' '.join(seed.lookup(''))}\n")
    forest: dict[str, dict[str, Any]] = {"forest": {"changes": {"forest": False}}}
    resources: dict[str, dict[str, Any]] = {
        "lexicon": {"lexicon": blank},
        "vectors": {"vectors": False},
    }
    return [
        ("EWT exact spans", ENGLISH, forest | {"examples": {"examples": False}}),
        # Without a lexicon the lattices stay wide, and training takes three times as long.
        ("The same from 3,000 sentences, without examples", _CURVE[-1], forest | resources),
        ("Latvian exact heads", LATVIAN, forest),
        ("Finnish exact heads", FINNISH, forest),
    ]


def _plot(sizes: Sequence[int], scores: Sequence[Any], path: Path) -> None:

    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(sizes, [s.value for s in scores], marker="o")
    axes.fill_between(sizes, [s.low for s in scores], [s.high for s in scores], alpha=0.2)
    axes.set(xscale="log", xlabel="Training sentences", ylabel="EWT dev F1, exact spans")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.grid(alpha=0.3)
    with atomic_write(path) as file:
        figure.savefig(file, format="svg", metadata={"Date": None})
