"""The tables of the role-labelling experiments, and the paper's claims tested on them."""

import numpy as np

from evaluation.experiments.boxwell import published, setups
from evaluation.experiments.boxwell.corpora import Split
from evaluation.experiments.boxwell.roles import GOLD_TAGS, LEARNED, Outputs, Row
from evaluation.experiments.boxwell.seeded import MINIMISED, SEEDED
from evaluation.experiments.boxwell.setups import DEFAULT, EVERY_EDGE, Setup
from evaluation.report import Report
from evaluation.scoring import score_head_in_span
from evaluation.significance import Comparison, paired_bootstrap

_GOLD = Row(GOLD_TAGS, "GOLD")


class Results:
    """Each row's scores on one test split. Unless they say otherwise, they count the predicate."""

    def __init__(self, test: Split, outputs: Outputs) -> None:
        self.test, self.outputs = test, outputs
        self.scores = {
            row: score_head_in_span(test.sentences, labelled, count_predicate=True)
            for row, labelled in outputs.items()
        }

    def lead(self, better: Row, worse: Row, metric: str = "f1") -> Comparison:
        return paired_bootstrap(self.scores[better], self.scores[worse], metric=metric)

    def lost(self, row: Row, modifiers: bool) -> np.ndarray:
        """What a row finds less than GOLD, as each sentence's counts for a bootstrap of recall."""
        gold, found = (
            np.array(
                score_head_in_span(
                    self.test.sentences,
                    self.outputs[key],
                    roles=lambda role: ("ARGM" in role) == modifiers,
                ).sentences
            )
            for key in (_GOLD, row)
        )
        return gold - found * (1, 0, 0)


def report_roles(report: Report, results: Results) -> None:
    """Add the table of all models. The paper's figures stand beside the rows of its own setup."""
    test, rows = results.test, []
    shown = [row for row in results.scores if row.setup in (None, *setups.SETUPS)]
    order = list(dict.fromkeys(row.condition for row in shown))
    for row in sorted(shown, key=lambda row: order.index(row.condition)):
        score = results.scores[row]
        paper = None if row.setup == DEFAULT else published.ROLES.get(row[:2])
        alone = score_head_in_span(test.sentences, results.outputs[row])
        rows.append(
            [*row, paper and " / ".join(map(str, paper)), score.p, score.r, score.f1, alone.f1]
        )
    report.table(
        f"Roles on {test.name}, head in span",
        ["Test input", "Model", "Instances", "Paper: P / R / F1", "P", "R", "F1", "F1, arguments"],
        rows,
    )


def report_claims(report: Report, results: Results, setup: str) -> None:
    lead, lost = results.lead, results.lost
    chart, plain, plus = (Row(GOLD_TAGS, model, setup) for model in ("CHART", "C-DEP", "C-DEP+"))
    cut, uncut = (Row(f"induced, {x} cutoff", "C-DEP+", setup) for x in ("10%", "no"))
    report.text(f"**The claims, with the {setup} rows**")
    for claim, comparison in (
        ("CHART loses recall: R of GOLD over CHART", lead(_GOLD, chart, "r")),
        (
            "Above all on modifiers: that loss on ARGM, over the loss on other roles",
            paired_bootstrap(lost(chart, True), lost(chart, False), metric="r"),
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

    def figures(setup: Setup) -> list[float]:
        chart, plus = (
            results.scores[Row(GOLD_TAGS, model, setups.name_of(setup))]
            for model in ("CHART", "C-DEP+")
        )
        return [results.scores[_GOLD].r - chart.r, chart.f1, plus.f1]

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
    report.table(
        "Narrower readings of every edge",
        ["Reading", *(name[0].upper() + name[1:] for name in names)],
        [[name, *figures(setup)] for name, setup in setups.READINGS.items()],
    )


def report_all(report: Report, results: Results, ladder: bool) -> None:
    report_roles(report, results)
    report_claims(report, results, EVERY_EDGE)
    report_claims(report, results, DEFAULT)
    minimised, plain = (Row(name, LEARNED, DEFAULT) for name in (MINIMISED, SEEDED))
    if minimised in results.scores:
        claim = "Not the paper's: minimisation helps a seed lexicon, in F1"
        report.claim(claim, results.lead(minimised, plain))
    if ladder:
        report_ladder(report, results)
