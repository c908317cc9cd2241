"""`make results`: the scores of the bundled model, and of the `forest` method in each language."""

from pathlib import Path

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from evaluation.experiments import english, runs
from evaluation.experiments.errors import add_error_tables, calibration_error
from evaluation.experiments.grammar import add_grammar_tables
from evaluation.experiments.runs import Outcome
from evaluation.experiments.tokenizer import add_tokenizer_table
from evaluation.report import Report
from evaluation.significance import interval

_ROWS = frozendict(
    {
        "EWT exact spans, the bundled model": runs.BUNDLED,
        "EWT exact heads, the small network, given tags": runs.ENGLISH_HEADS,
        "Latvian exact heads, the small network, given tags": runs.LATVIAN,
        "Finnish exact heads, the small network, given tags": runs.FINNISH,
        "EWT exact spans, roberta-base": runs.ENGLISH_ENCODER,
        "Finnish exact heads, xlm-roberta-base": runs.FINNISH_ENCODER,
        "Finnish exact heads, its student": runs.FINNISH_STUDENT,
    }
)
_COLUMNS = ("Model", "F1", "P", "R", "From words alone", "Calibration error", "CPU minutes", "MB")


def run(folder: StrPath = "results", progress: Progress = silent) -> Path:
    """Write results.md and results.json, and again after each model, as some take hours."""
    report = Report("results", "The forest method")
    report.text("Dev splits, predicates given, arguments only, with 95% bootstrap intervals.")
    labellers = {}
    for title, row in _ROWS.items():
        with report.section(title):
            outcome = Outcome(row, folder, progress)
            labellers[row.name] = outcome.labeller
            _add_scores(report, outcome)
        if row == runs.FINNISH and runs.BUNDLED.name in labellers:
            others = {name: x for name, x in labellers.items() if name in ("latvian", "finnish")}
            add_grammar_tables(report, labellers[runs.BUNDLED.name], others)
            add_tokenizer_table(report)
        page = report.write(folder)
    return page


def _add_scores(report: Report, outcome: Outcome) -> None:
    run, kept, found = outcome.run, outcome.kept, outcome.arguments()
    bare = found if run.given == runs.WORDS else outcome.arguments(outcome.on(outcome.gold))
    miscalibration = calibration_error(outcome.gold, outcome.predicted)
    costs = kept.cpu_seconds / 60, kept.path.stat().st_size / 1e6
    cells = [interval(found), found.p, found.r, bare.f1, miscalibration, *costs]
    report.table("Arguments", _COLUMNS, [[report.mark(run.name, kept), *cells]])
    report.data[run.name] = found.to_json()
    if run.examples:
        _add_english(report, outcome)


def _add_english(report: Report, outcome: Outcome) -> None:
    gold, given, spans = outcome.gold, outcome.scores, outcome.arguments
    found, rare = outcome.on(gold, ()), outcome.on(english.examples()[1])
    assert given.sense and given.head_in_span and rare.sense
    rows = [
        ["Predicate detection F1", found.predicate.f1],
        ["Span F1, finding the predicates itself", spans(found).f1],
        ["Sense accuracy", given.sense.r],
        ["Head-in-span F1", given.head_in_span.f1],
        [
            "Span F1 in lower case, without final marks",
            spans(outcome.on(english.lower_case(gold))).f1,
        ],
        ["Span F1 in capitals", spans(outcome.on(english.capitals(gold))).f1],
        ["Held-back examples of rare predicates: span F1", spans(rare).f1],
        ["The same: ARG2", spans(rare).by_role["ARG2"].f1],
        ["The same: sense accuracy", rare.sense.r],
    ]
    report.table("The whole job, from words alone", ["Measure", "Percent"], rows)
    add_error_tables(report, gold, outcome.predicted)
    news = english.newswire()
    scores = outcome.on(news)
    assert scores.head_in_span
    report.table(
        "Section 00 of the WSJ sample, less what the frame files quote",
        ["Sentences", "Exact span F1", "Head-in-span F1"],
        [[len(news), interval(spans(scores)), interval(scores.head_in_span)]],
    )
