"""The tables of the role-labelling experiments, and the paper's claims tested on them."""

from functools import partial

import numpy as np

from evaluation.experiments.boxwell import published, setups
from evaluation.experiments.boxwell.roles import GOLD_TAGS, LEARNED
from evaluation.experiments.boxwell.seeded import MINIMISED, SEEDED
from evaluation.experiments.boxwell.setups import DEFAULT, EVERY_EDGE, Setup
from evaluation.experiments.boxwell.tally import Results, Row, Rows, Tally
from evaluation.report import Report
from evaluation.scoring import add_counts
from evaluation.significance import Comparison, paired_bootstrap

_GOLD = Row(GOLD_TAGS, "GOLD")


def _lead(results: Results, better: Row, worse: Row, metric: str = "f1") -> Comparison:
    return paired_bootstrap(results[better].items, results[worse].items, metric=metric)


def _lost(gold: Rows, found: Rows) -> np.ndarray:
    """What is found less than by GOLD, as each sentence's counts for a bootstrap of recall."""
    return np.array(gold) - np.array(found) * (1, 0, 0)


def report_roles(report: Report, test: str, results: Results) -> None:
    """Add the table of all models. The paper's figures stand beside the rows of its own setup."""
    rows = []
    shown = [row for row in results if row.setup in (None, *setups.SETUPS)]
    order = list(dict.fromkeys(row.condition for row in shown))
    for row in sorted(shown, key=lambda row: order.index(row.condition)):
        score, alone = results[row].total, results[row].arguments
        paper = None if row.setup == DEFAULT else published.ROLES.get(row[:2])
        rows.append(
            [*row, paper and " / ".join(map(str, paper)), score.p, score.r, score.f1, alone.f1]
        )
    report.table(
        f"Roles on {test}, head in span",
        ["Test input", "Model", "Instances", "Paper: P / R / F1", "P", "R", "F1", "F1, arguments"],
        rows,
    )


def report_claims(report: Report, results: Results, setup: str) -> None:
    lead = partial(_lead, results)
    chart, plain, plus = (Row(GOLD_TAGS, model, setup) for model in ("CHART", "C-DEP", "C-DEP+"))
    cut, uncut = (Row(f"induced, {x} cutoff", "C-DEP+", setup) for x in ("10%", "no"))
    modifiers = _lost(results[_GOLD].modifiers, results[chart].modifiers)
    others = _lost(results[_GOLD].others, results[chart].others)
    report.text(f"**The claims, with the {setup} rows**")
    for claim, comparison in (
        ("CHART loses recall: R of GOLD over CHART", lead(_GOLD, chart, "r")),
        (
            "Above all on modifiers: that loss on ARGM, over the loss on other roles",
            paired_bootstrap(modifiers, others, metric="r"),
        ),
        ("C-DEP+ regains recall: R of C-DEP+ over CHART", lead(plus, chart, "r")),
        ("C-DEP+ beats CHART: F1", lead(plus, chart)),
        ("C-DEP+ beats C-DEP: F1", lead(plus, plain)),
        ("The cutoff helps: F1 of C-DEP+ on induced supertags", lead(cut, uncut)),
        (
            "Rough syntax beats none: F1 of C-DEP+ with the cutoff over the baseline",
            lead(cut, Row("no syntax", "baseline")),
        ),
    ):
        report.claim(claim, comparison)


def report_ladder(report: Report, results: Results) -> None:
    """Add what each change from the paper's setup to ours does to CHART."""

    def tally(model: str, setup: Setup) -> Tally:
        return results[Row(GOLD_TAGS, model, setups.name_of(setup))]

    def figures(setup: Setup) -> list[float]:
        chart, plus = tally("CHART", setup).total, tally("C-DEP+", setup).total
        return [results[_GOLD].total.r - chart.r, chart.f1, plus.f1]

    names, start = ["recall lost", "CHART F1", "C-DEP+ F1"], figures(setups.PAPERS)
    report.table(
        "From every edge to the default, on gold supertags",
        ["Change", *(f"{way}: {name}" for way in ("Alone", "With those above") for name in names)],
        [
            ["none", *start, *start],
            *([name, *figures(a), *figures(b)] for name, (a, b) in setups.ladder().items()),
        ],
        "Recall lost is GOLD's less CHART's. The last three figures are the default's.",
    )
    readings = {EVERY_EDGE: setups.PAPERS, **setups.READINGS, DEFAULT: setups.OURS}
    identifiers = {"GOLD": results[_GOLD]} | {
        f"CHART, {name}": tally("CHART", setup) for name, setup in readings.items()
    }
    report.table(
        "The identifiers on gold supertags, with narrower readings of every edge",
        ["Model", "P", "R", "F1", "R, modifiers", "R, other roles"],
        [
            [name, x.total.p, x.total.r, x.total.f1, *(add_counts(rows).r for rows in x[1:])]
            for name, x in identifiers.items()
        ],
    )


def report_all(report: Report, test: str, results: Results, ladder: bool) -> None:
    report_roles(report, test, results)
    report_claims(report, results, EVERY_EDGE)
    report_claims(report, results, DEFAULT)
    minimised, plain = (Row(name, LEARNED, DEFAULT) for name in (MINIMISED, SEEDED))
    if minimised in results:
        claim = "Not the paper's: minimisation helps a seed lexicon, in F1"
        report.claim(claim, _lead(results, minimised, plain))
    if ladder:
        report_ladder(report, results)
