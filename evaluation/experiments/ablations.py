"""`make ablations`: what the small network gains from each resource, and from more sentences."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from ccg.base.files import StrPath, atomic_write
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import load
from evaluation.experiments.english import weblogs
from evaluation.experiments.runs import ENGLISH, Outcome, Run
from evaluation.report import Report
from evaluation.significance import interval, paired_bootstrap

_CORPUS_ALONE = replace(ENGLISH, name="ewt-spans-no-examples", examples=False)
_CURVE = [
    replace(_CORPUS_ALONE, name=f"ewt-spans-{n}", sentences=n) for n in (100, 300, 1000, 3000)
]
_START = replace(_CURVE[-1], name="ewt-no-weblogs", weblogs=False)
_ADAPTED = Run(
    "ewt-adapted", ENGLISH.corpus, ENGLISH.given, sentences=300, weblogs=True, start=_START
)
_ABLATIONS = (
    ("The frame files' examples", ENGLISH, _CORPUS_ALONE),
    (
        "Word vectors, at 3,000 sentences",
        _CURVE[-1],
        replace(_CURVE[-1], name="ewt-spans-3000-no-vectors", vectors=False),
    ),
)


def run(folder: StrPath = "results", progress: Progress = silent) -> Path:
    """Write ablations.md, ablations.json and learning-curve.svg."""
    report = Report("ablations", "What a small network with no teacher gains from its data")
    with report.section("Resources"):
        rows = []
        for title, *runs in _ABLATIONS:
            full, less = (Outcome(r, folder, progress).arguments() for r in runs)  # type: ignore[arg-type]
            rows.append([title, full.f1, less.f1, paired_bootstrap(full, less)])
        report.table("EWT dev, exact span F1", ["Resource", "With", "Without", "It adds"], rows)
    with report.section("Adapting a model"):
        add_adaptation(report, folder, progress)
    with report.section("Training size"):
        curve = [*_CURVE, _CORPUS_ALONE]
        scores = [interval(Outcome(r, folder, progress).arguments()) for r in curve]
        sizes = [r.sentences or len(load(r.corpus.format("train"))) for r in curve]
        report.table("EWT dev, exact spans", ["Sentences", "F1"], zip(sizes, scores, strict=True))
        _plot(sizes, scores, Path(folder, "learning-curve.svg"))
        report.text("![F1 against training size](learning-curve.svg)")
    return report.write(folder)


def add_adaptation(report: Report, folder: StrPath, progress: Progress) -> None:
    outcomes, rows = [Outcome(r, folder, progress) for r in (_START, _ADAPTED)], []
    for name, inside in (("Weblogs", True), ("The rest", False)):
        before, after = (x.arguments(x.on(weblogs(x.gold, inside))) for x in outcomes)
        rows.append([name, before.f1, after.f1, paired_bootstrap(after, before)])
    title = "A model of 3,000 sentences with no weblogs, after --start-from on 300 of theirs"
    report.table(title, ["EWT dev", "Before", "After", "Gain"], rows)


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
