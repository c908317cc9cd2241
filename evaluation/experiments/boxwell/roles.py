"""The role-labelling experiments: each model, trained and tested in each condition."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ccg import Forests, Lattices
from ccg.base.files import atomic_write, read_lines
from ccg.base.progress import Progress
from evaluation.data.datasets import strip
from evaluation.experiments.boxwell.corpora import Corpus, Split
from evaluation.experiments.boxwell.setups import (
    DEFAULT,
    GRAMMAR,
    OURS,
    PAPERS,
    SETUPS,
    Setup,
    forget_parsers,
    variants,
)
from evaluation.experiments.boxwell.supertags import CUTOFFS, Induction
from evaluation.experiments.boxwell.tally import Results, Row, Tally
from evaluation.store import keep
from srl.brutus.charts import Charts, derivation_charts
from srl.brutus.model import Harvest, tag_and_parse
from srl.brutus.roles import RoleModel, auxiliary_dependencies, roleless_dependencies
from srl.sentence import Frame
from supertag import MaxentTagger, TaggedSentence

GOLD_PARSES, GOLD_TAGS = "gold parses", "gold supertags"
LEARNED = "C-DEP+, learned exceptions"
CODE = ("ccg", "supertag", "srl/brutus", "srl/sentence.py")
_HERE = "evaluation/experiments/boxwell"
_SOURCES = ("roles.py", "setups.py", "tally.py", "data")


Models = dict[tuple[str, str | None], RoleModel]  # by model and setup
Parses = Iterable[tuple[Sequence[int], Forests]]


def _lattices(tagged: Sequence[TaggedSentence]) -> Lattices:
    return Lattices.from_dicts([s.tags for s in tagged], [s.words for s in tagged])


def _chart_models(
    train: Split, tagged: Sequence[TaggedSentence], name: str, setup: Setup, progress: Progress
) -> Models:
    """The models that learn from the charts of `tagged`, and share one classifier."""
    parser = setup.parser(training=True)
    charts = Charts(train.sentences, None, parser.grammar, parser.batches(_lattices(tagged)))
    examples = Harvest.gather(charts, progress, setup.instances).examples
    chart, auxiliaries = RoleModel.train(examples, identifier=True), auxiliary_dependencies()
    models: Models = {("CHART", name): chart}
    if name in SETUPS:
        models["C-DEP", name] = replace(chart, identifier=None)
    models["C-DEP+", name] = replace(chart, identifier=None, exceptions=auxiliaries)
    if name == DEFAULT:
        learned = (*auxiliaries, *roleless_dependencies(examples))
        models[LEARNED, name] = replace(chart, identifier=None, exceptions=learned)
    return models


def _label(condition: str, models: Models, parses: Parses, test: Split) -> Results:
    bare = [
        replace(sentence, frames=tuple(map(Frame, sentence.predicates or ())))
        for sentence in strip(test.sentences)
    ]
    outputs = {Row(condition, *key): list(bare) for key in models}
    for numbers, forests in parses:
        trees, batch = forests.best(), [bare[i] for i in numbers]
        for model, labelled in zip(models.values(), outputs.values(), strict=True):
            for i, frames in zip(numbers, model.label(forests, trees, batch), strict=True):
                labelled[i] = replace(bare[i], frames=frames)
    return {row: Tally.of(test.sentences, labelled) for row, labelled in outputs.items()}


def _numbered(batches: Iterable[Forests]) -> Iterator[tuple[range, Forests]]:
    done = 0
    for forests in batches:
        yield range(done, done := done + len(forests)), forests


def _on_gold_parses(models: Models, test: Split) -> Results:
    forests = derivation_charts(test.sentences, test.derivations, GRAMMAR).forests
    return _label(GOLD_PARSES, models, _numbered(forests), test)


def _on_gold_tags(models: Models, setup: Setup, test: Split) -> Results:
    forests = setup.parser().batches(_lattices(test.supertagged))
    return _label(GOLD_TAGS, models, _numbered(forests), test)


def _from_trees(corpus: Corpus) -> Iterator[list[Results]]:
    """GOLD, and the baseline without syntax."""
    train = corpus.train
    charts = derivation_charts(train.sentences, train.derivations, GRAMMAR)
    examples = Harvest.gather(charts).examples
    gold: Models = {("GOLD", None): RoleModel.train(examples, identifier=True)}
    plain: Models = {("baseline", None): RoleModel.train(examples, identifier=True, syntax=False)}

    def unparsed(test: Split) -> Parses:
        # One atomic category for all words: nothing combines, so there is no syntax to use.
        flat = [TaggedSentence(s.words, ("X",) * len(s.words)) for s in test.sentences]
        return _numbered(OURS.parser().batches(_lattices(flat)))

    yield [_on_gold_parses(gold, test) | _on_gold_tags(gold, PAPERS, test) for test in corpus.tests]
    yield [_label("no syntax", plain, unparsed(test), test) for test in corpus.tests]


def _from_gold_tags(corpus: Corpus, progress: Progress) -> Iterator[list[Results]]:
    tagged = corpus.train.supertagged
    for name, setup in {**SETUPS, **(variants() if corpus.extras else {})}.items():
        models = _chart_models(corpus.train, tagged, name, setup, progress)
        if name in SETUPS:
            yield [_on_gold_parses(models, test) for test in corpus.tests]
        yield [_on_gold_tags(models, setup, test) for test in corpus.tests]


def _from_induced_tags(
    corpus: Corpus, runs: Mapping[str, Induction], progress: Progress
) -> Iterator[list[Results]]:
    train = corpus.train
    pos = [sentence.pos or () for sentence in train.sentences]
    words = [sentence.words for sentence in train.sentences]
    pos_tagger = MaxentTagger.train(list(map(TaggedSentence, words, pos)))
    guessed = [
        [tagged.tags for tagged in pos_tagger.tag([s.words for s in test.sentences])]
        for test in corpus.tests
    ]
    for dictionary, run in runs.items():
        induced = list(map(TaggedSentence, words, map(tuple, run.final)))
        supertagger = MaxentTagger.train(induced, pos, progress=progress)
        for name, setup in SETUPS.items():
            forget_parsers()
            models = _chart_models(train, induced, name, setup, progress)
            yield [
                _label(
                    f"induced, {dictionary}",
                    models,
                    tag_and_parse(supertagger, setup.parser(), test.sentences, tags),
                    test,
                )
                for test, tags in zip(corpus.tests, guessed, strict=True)
            ]
    forget_parsers()


def run_models(
    corpus: Corpus, runs: Mapping[tuple[str, str], Induction], folder: Path, progress: Progress
) -> list[Results]:
    """Return the results of the paper's models on each test split, from an earlier run if any."""
    informed = {dictionary: runs[dictionary, "EM_GI"] for dictionary in CUTOFFS}

    def make(path: Path) -> None:
        with atomic_write(path) as file:
            for results in chain(
                _from_trees(corpus),
                _from_gold_tags(corpus, progress),
                _from_induced_tags(corpus, informed, progress),
            ):
                for test, outputs in enumerate(results):
                    for row, tally in outputs.items():
                        print(json.dumps([test, row, tally]), file=file)

    splits = [
        (s.sentences, [t.to_auto() for t in s.derivations]) for s in (corpus.train, *corpus.tests)
    ]
    kept = keep(
        folder / f"{corpus.key}-roles.jsonl.gz",
        make,
        code=[*CODE, "evaluation/scoring.py", *(f"{_HERE}/{name}" for name in _SOURCES)],
        data={"corpus": splits, **{name: run.final for name, run in informed.items()}},
        settings={"ladder": corpus.extras},
    )
    results: list[Results] = [{} for _ in corpus.tests]
    for _, line in read_lines(kept.path):
        test, row, tally = json.loads(line)
        results[test][Row(*row)] = Tally(*tally)
    return results
