"""The role-labelling experiments: each model in each condition, and the paper's claims."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccg import Forests, Lattices, Parser, add_forests, load_chart, save_chart
from ccg.base.files import atomic_write, read_lines
from ccg.base.progress import Progress
from evaluation.data.datasets import strip
from evaluation.experiments.boxwell import published
from evaluation.experiments.boxwell.corpora import Corpus, Split
from evaluation.experiments.boxwell.store import stored
from evaluation.experiments.boxwell.supertags import CUTOFFS, GRAMMAR, Induction
from evaluation.report import Report
from evaluation.scoring import score_head_in_span
from evaluation.significance import Comparison, paired_bootstrap
from srl.brutus.charts import derivation_charts, stored_charts
from srl.brutus.model import Harvest, tag_and_parse
from srl.brutus.roles import Examples, RoleModel, auxiliary_dependencies, roleless_dependencies
from srl.corpus import from_record, to_record
from srl.sentence import Frame, Sentence
from supertag import MaxentTagger, TaggedSentence
from supertag.treebank import to_ccg

# For each condition and model, the labelled sentences.
Outputs = dict[tuple[str, str], list[Sentence]]
Parses = Iterable[tuple[Sequence[int], Forests]]

GOLD_PARSES, GOLD_TAGS = "gold parses", "gold supertags"
LEARNED = "C-DEP+, learned exceptions"


def _chart_models(examples: Examples) -> dict[str, RoleModel]:
    """The models that share one classifier."""
    chart = RoleModel.train(examples, identifier=True)
    auxiliaries = auxiliary_dependencies()
    learned = (*auxiliaries, *roleless_dependencies(examples))
    return {
        "CHART": chart,
        "C-DEP": replace(chart, identifier=None),
        "C-DEP+": replace(chart, identifier=None, exceptions=auxiliaries),
        LEARNED: replace(chart, identifier=None, exceptions=learned),
    }


def _label(condition: str, models: dict[str, RoleModel], parses: Parses, test: Split) -> Outputs:
    bare = [
        replace(sentence, frames=tuple(map(Frame, sentence.predicates or ())))
        for sentence in strip(test.sentences)
    ]
    outputs = {(condition, name): list(bare) for name in models}
    for numbers, forests in parses:
        trees, batch = forests.best(), [bare[i] for i in numbers]
        for name, model in models.items():
            for i, frames in zip(numbers, model.label(forests, trees, batch), strict=True):
                outputs[condition, name][i] = replace(bare[i], frames=frames)
    return outputs


def _numbered(batches: Iterable[Forests]) -> Iterator[tuple[range, Forests]]:
    done = 0
    for forests in batches:
        yield range(done, done := done + len(forests)), forests


def _lattices(tagged: list[TaggedSentence]) -> Lattices:
    return Lattices.from_dicts([s.tags for s in tagged], [s.words for s in tagged])


def _harvest(train: Split, chart: Path, parser: Parser, progress: Progress) -> Harvest:
    if load_chart(chart).forests is None:
        add_forests(chart, parser, progress=progress)
    return Harvest.gather(stored_charts(train.sentences, chart), progress)


def run_models(
    corpus: Corpus, runs: dict[tuple[str, str], Induction], folder: Path, progress: Progress
) -> list[Outputs]:
    """Return the output of the paper's models on each test split, from an earlier run if any."""
    sources = [split.sentences for split in (corpus.train, *corpus.tests)]
    charts = [run.chart.name for run in runs.values()]
    code = [Parser, MaxentTagger, RoleModel, to_ccg, run_models]
    path = stored(
        folder, f"{corpus.key}-roles", ".json.gz", code, sources, charts, auxiliary_dependencies()
    )
    if not path.exists():
        records = [
            [
                [key, [to_record(sentence) for sentence in labelled]]
                for key, labelled in outputs.items()
            ]
            for outputs in _train_and_label(corpus, runs, folder, progress)
        ]
        with atomic_write(path) as file:
            file.write(json.dumps(records))
    ((_, line),) = read_lines(path)
    return [
        {(condition, model): list(map(from_record, rows)) for (condition, model), rows in split}
        for split in json.loads(line)
    ]


def _train_and_label(
    corpus: Corpus, runs: dict[tuple[str, str], Induction], folder: Path, progress: Progress
) -> list[Outputs]:
    train, parser = corpus.train, Parser(GRAMMAR)
    examples = Harvest.gather(derivation_charts(train.sentences, train.derivations)).examples
    models = {"GOLD": RoleModel.train(examples, identifier=True)}
    baseline = {"baseline": RoleModel.train(examples, identifier=True, syntax=False)}
    supertagged = train.supertagged
    chart = stored(folder, f"{corpus.key}-gold", ".chart", [Parser], GRAMMAR.text, supertagged)
    if not chart.exists():
        save_chart(chart, _lattices(supertagged))
    models |= _chart_models(_harvest(train, chart, parser, progress).examples)

    results = []
    for test in corpus.tests:
        gold = derivation_charts(test.sentences, test.derivations).forests
        automatic = parser.batches(_lattices(test.supertagged))
        # One atomic category for all words: nothing combines, so there is no syntax to use.
        flat = [TaggedSentence(s.words, ("X",) * len(s.words)) for s in test.sentences]
        results.append(
            _label(GOLD_PARSES, models, _numbered(gold), test)
            | _label(GOLD_TAGS, models, _numbered(automatic), test)
            | _label("no syntax", baseline, _numbered(parser.batches(_lattices(flat))), test)
        )

    pos = [sentence.pos or () for sentence in train.sentences]
    words = [sentence.words for sentence in train.sentences]
    pos_tagger = MaxentTagger.train(list(map(TaggedSentence, words, pos)))
    for dictionary in CUTOFFS:
        examples, induced = _harvest(train, runs[dictionary, "EM_GI"].chart, parser, progress)
        models = _chart_models(examples)
        supertagger = MaxentTagger.train(induced, pos, progress=progress)
        for test, outputs in zip(corpus.tests, results, strict=True):
            guessed = [s.tags for s in pos_tagger.tag([s.words for s in test.sentences])]
            parses = tag_and_parse(supertagger, parser, test.sentences, guessed)
            outputs |= _label(f"induced, {dictionary}", models, parses, test)
    return results


def report_roles(report: Report, test: Split, outputs: Outputs) -> None:
    """Add the table of all models, and test the paper's claims about them."""
    rows = []
    for key, labelled in outputs.items():
        scores = [
            score_head_in_span(test.sentences, labelled, count_predicate=counted)
            for counted in (True, False)
        ]
        paper = published.ROLES.get(key)
        figures = [figure for score in scores for figure in (score.p, score.r, score.f1)]
        rows.append([*key, paper and " / ".join(map(str, paper)), *figures])
    report.table(
        f"Roles on {test.name}, head in span",
        ["Test input", "Model", "Paper, section 00: P / R / F1", "P", "R", "F1"]
        + [f"{metric}, arguments" for metric in ("P", "R", "F1")],
        rows,
    )

    def lead(better: tuple[str, str], worse: tuple[str, str], metric: str) -> Comparison:
        a, b = (
            score_head_in_span(test.sentences, outputs[key], count_predicate=True)
            for key in (better, worse)
        )
        return paired_bootstrap(a, b, metric=metric)

    gold, chart, plus = ((GOLD_TAGS, model) for model in ("GOLD", "CHART", "C-DEP+"))
    cut, uncut = (("induced, 10% cutoff", "C-DEP+"), ("induced, no cutoff", "C-DEP+"))

    def lost(modifiers: bool) -> np.ndarray:
        """What CHART finds less than GOLD, as rows for the bootstrap of recall."""
        a, b = (
            np.array(
                score_head_in_span(
                    test.sentences, outputs[key], roles=lambda role: ("ARGM" in role) == modifiers
                ).sentences
            )
            for key in (gold, chart)
        )
        return a - b * (1, 0, 0)

    for claim, comparison in (
        ("CHART loses recall: R of GOLD over CHART", lead(gold, chart, "r")),
        (
            "Above all on modifiers: that loss on ARGM, over the loss on other roles",
            paired_bootstrap(lost(True), lost(False), metric="r"),
        ),
        ("C-DEP+ regains recall: R of C-DEP+ over CHART", lead(plus, chart, "r")),
        ("C-DEP+ beats CHART: F1", lead(plus, chart, "f1")),
        ("C-DEP+ beats C-DEP: F1", lead(plus, (GOLD_TAGS, "C-DEP"), "f1")),
        ("The cutoff helps: F1 of C-DEP+ on induced supertags", lead(cut, uncut, "f1")),
        (
            "Rough syntax beats none: F1 of C-DEP+ with the cutoff over the baseline",
            lead(cut, ("no syntax", "baseline"), "f1"),
        ),
    ):
        report.claim(claim, comparison)
