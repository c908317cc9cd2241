"""The experiments of Chen and Rambow, and the comparison of methods, on a toy treebank."""

import json
from dataclasses import replace

import pytest

from evaluation.experiments import chen_rambow, compare
from evaluation.experiments.chen_rambow.corpora import GRAMMARS, Split, partly_annotated
from evaluation.experiments.chen_rambow.gold import tree_path
from evaluation.experiments.chen_rambow.raw import System
from evaluation.scoring import add_counts
from srl.corpus import write_corpus
from supertag.treebank import parse_tree
from tests.trees import corpus


def test_gildea_and_palmers_path():
    tree = parse_tree("(S (NP (NNS Prices)) (VP (VBP are) (VP (VBG falling))))")
    assert tree_path(tree, 2, 0) == "VBG↑VP↑VP↑S↓NP"


@pytest.fixture
def data(tmp_path, monkeypatch):
    (tmp_path / "ewt").mkdir()
    write_corpus(corpus(), tmp_path / "ewt/train.gold_conll.gz")
    write_corpus(corpus()[:4], tmp_path / "ewt/dev.gold_conll.gz")
    for name in ("ROLECALL_DATA", "NLTK_DATA"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("ROLECALL_PTB", raising=False)
    return tmp_path


def test_the_report_runs_on_a_toy_corpus(data):
    page = chen_rambow.run(data)
    blocks = json.loads(page.with_suffix(".json").read_text("utf-8"))["blocks"]
    grammars, errors, _, roles = (block["rows"] for block in blocks if block["kind"] == "table")
    assert grammars[-1][2] == pytest.approx(100 * 10 / 11)  # all but the controlled subject
    assert {row[3] for row in errors} == {0} and {row[6] for row in roles} == {100}
    assert {tuple(row[:2]) for row in roles if row[7]} == {("trigram", "found")}
    assert page.read_text("utf-8").count("Not run") == 3


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_found_predicates_owe_nothing_to_the_annotation(grammar):
    bare = Split(replace(sentence, frames=()) for sentence in corpus()[:4])
    system = System(grammar, Split(corpus()), bare, chen_rambow.silent)
    found, given = (
        add_counts(system.roles("trigram", x)["base + arg"]) for x in ("found", "given")
    )
    assert (found.predicted, given.predicted) == (10, 0)


def test_partial_annotation_keeps_whole_verbs():
    train, test = map(list, partly_annotated((corpus(), corpus()), 0.01))
    (sense,) = {frame.sense for sentence in train for frame in sentence.frames}
    senses = [frame.sense for sentence in corpus() for frame in sentence.frames]
    assert sum(len(s.frames) for s in test) == senses.count(sense) == max(map(senses.count, senses))


def test_a_compared_model_is_trained_again_only_after_a_change(data, monkeypatch):
    monkeypatch.setattr(compare, "METHODS", ["synt-tag"])
    assert "| synt-tag | 100.0 | 100.0 |" in compare.run(data).read_text("utf-8")
    made = (data / "models/synt-tag.rolecall").stat().st_mtime_ns
    compare.run(data)
    assert (data / "models/synt-tag.rolecall").stat().st_mtime_ns == made
    write_corpus(corpus()[:1], data / "ewt/train.gold_conll.gz")
    assert "| synt-tag | 100.0 |" not in compare.run(data).read_text("utf-8")
