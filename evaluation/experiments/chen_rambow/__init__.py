"""Chen and Rambow 2003, experiment by experiment, with the published figures beside ours."""

from pathlib import Path

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from evaluation.experiments.chen_rambow import corpora
from evaluation.experiments.chen_rambow.corpora import GRAMMARS, Split
from evaluation.experiments.chen_rambow.gold import report_gold
from evaluation.experiments.chen_rambow.raw import PAPERS, System, report_roles, report_syntax
from evaluation.report import Report
from supertag.ltag import recombine

PUBLISHED_LOCAL = 87.0
# The paper's PropBank had only "the most commonly appearing predicates"; it does not say how many.
_ANNOTATED = 0.5


def _recombined(split: Split) -> float:
    """The percentage of trees that their elementary trees give back."""
    same = sum(
        recombine(sentence.words, found.trees).brackets(bare=True) == found.tree.brackets(bare=True)
        for sentence, found in zip(split.sentences, split.extracted, strict=True)
    )
    return 100 * same / len(split.sentences)


def report_corpus(report: Report, train: Split, test: Split, progress: Progress = silent) -> None:
    splits = train, test
    rows: list[list] = [
        ["Sentences", *(len(split.sentences) for split in splits), None],
        ["Trees that recombine, %", *map(_recombined, splits), None],
    ]
    for grammar in GRAMMARS:
        frames = [{f for p in split.parses[grammar] for f in p.analysis.frames} for split in splits]
        rows.append([f"{grammar} tree frames", *map(len, frames), None])
    local = [100 * len(split.trials) / split.arguments for split in splits]
    rows.append(["Numbered arguments that are local, %", *local, PUBLISHED_LOCAL])
    report.table("The grammars", ["", "Train", "Test", "Paper"], rows)
    report_gold(report, train, test, progress)
    synt, sem = (System(grammar, train, test, progress) for grammar in GRAMMARS)
    report_syntax(report, synt, sem)
    report_roles(report, synt, sem)


def run(folder: StrPath = "results", progress: Progress = silent) -> Path:
    report = Report("chen-rambow", "Chen and Rambow 2003")
    report.text(
        "Predicates are the annotated verbs. The paper trains on WSJ sections 02-21 and tests on "
        "23; docs/chen-rambow.md lists the other differences."
    )
    for title, corpus in (
        ("The WSJ sample: train on section 01, test on 00", corpora.wsj_sample),
        ("EWT: train on train, test on dev", corpora.ewt),
        ("The WSJ: train on sections 02-21, test on 23", corpora.wsj),
    ):
        with report.section(title):
            train, test = (Split(sentences, progress) for sentences in corpus())
            report_corpus(report, train, test, progress)
    with report.section(f"The WSJ sample, with {_ANNOTATED:.0%} of its predicates annotated"):
        partial = corpora.partly_annotated(corpora.wsj_sample(), _ANNOTATED)
        train, test = (Split(sentences, progress) for sentences in partial)
        synt, sem = (System(grammar, train, test, progress) for grammar in GRAMMARS)
        report_roles(report, synt, sem, [PAPERS])
    return report.write(folder)
