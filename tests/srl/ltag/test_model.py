import json
from dataclasses import replace

import pytest

from ccg import InputError
from evaluation.experiments import chen_rambow, compare
from evaluation.experiments.chen_rambow.gold import tree_path
from srl import Labeller
from srl.corpus import write_corpus
from srl.ltag import extract_grammar
from srl.ltag.decision_tree import DecisionTree
from srl.model import TrainOptions
from srl.sentence import Sentence
from supertag.treebank import parse_tree
from tests import docs
from tests.trees import corpus


@pytest.fixture(scope="module", params=["synt-tag", "sem-tag"])
def labeller(request):
    return Labeller.train(corpus(), TrainOptions(request.param))


def test_roles_come_from_words_alone(labeller):
    for gold in corpus()[:4]:
        words = ["dog" if word == "cat" else word for word in gold.words]  # a pair never seen
        found = labeller.label_words(words).frames
        assert [f[:2] for f in found] == [f[:2] for f in gold.frames]
        assert [[a[:3] for a in f.arguments] for f in found] == [
            [a[:3] for a in f.arguments] for f in gold.frames
        ]


def test_given_predicates_are_labelled_and_heads_are_content_words(labeller):
    noun, verb = labeller.label_words(corpus()[1].words, [1, 3]).frames
    assert (noun.predicate, noun.arguments) == (1, ())
    assert [(a.role, a.head) for a in verb.arguments] == [("ARG1", 1), ("ARG0", 6)]
    assert labeller.label_words(corpus()[1].words, []).frames == ()


def test_a_model_is_repeatable_and_labels_alike_when_loaded(labeller, tmp_path):
    labeller.save(tmp_path / "a")
    Labeller.train(corpus(), TrainOptions(labeller.method)).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    asked = [Sentence(s.words[::step]) for s in corpus() for step in (1, -1)]
    asked.append(Sentence(tuple(word for s in corpus() for word in s.words)))
    assert list(Labeller.load(tmp_path / "a").label(asked)) == list(labeller.label(asked))


def test_training_needs_trees():
    with pytest.raises(InputError, match="has no tree"):
        Labeller.train([replace(s, tree=None) for s in corpus()], TrainOptions("synt-tag"))


def test_an_unpruned_tree_fits_its_rows():
    rows = [(a, b, c) for a in "xyz" for b in "xy" for c in "pq"]
    labels = ["same" if a == b else a for a, b, _ in rows]
    tree = DecisionTree.from_state(*DecisionTree.train(rows, labels).state())
    assert [label for label, _ in tree.predict([*rows, ("z", "new", "new")])] == [*labels, "z"]


def test_the_grammar_file_counts_every_word():
    header, *lines = (line.split("\t") for line in extract_grammar(corpus()).lines())
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    assert sum(int(row["count"]) for row in rows) == sum(len(s.words) for s in corpus())
    (passive,) = (row for row in rows if row["by_passive"] == "1")
    assert (passive["surface_frame"], passive["anchors"]) == ("NP1 NP2(by)", "chased followed")


def test_gildea_and_palmers_path():
    tree = parse_tree("(S (NP (NNS Prices)) (VP (VBP are) (VP (VBG falling))))")
    assert tree_path(tree, 2, 0) == "VBG↑VP↑VP↑S↓NP"


def test_the_reports_run_on_a_toy_corpus(tmp_path, monkeypatch):
    (tmp_path / "ewt").mkdir()
    write_corpus(corpus(), tmp_path / "ewt/train.gold_conll.gz")
    write_corpus(corpus()[:4], tmp_path / "ewt/dev.gold_conll.gz")
    for name in ("ROLECALL_DATA", "NLTK_DATA"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("ROLECALL_PTB", raising=False)
    page = chen_rambow.run(tmp_path)
    blocks = json.loads(page.with_suffix(".json").read_text("utf-8"))["blocks"]
    grammars, errors, _, roles = (block["rows"] for block in blocks if block["kind"] == "table")
    assert grammars[-1][2] == pytest.approx(100 * 10 / 11)  # all but the controlled subject
    assert {row[3] for row in errors} == {0} and {row[4] for row in roles} == {100}
    assert page.read_text("utf-8").count("Not run") == 2

    monkeypatch.setattr(compare, "METHODS", ["synt-tag"])
    assert "| synt-tag | 100.0 | 100.0 |" in compare.run(tmp_path).read_text("utf-8")
    (tmp_path / "ewt/train.gold_conll.gz").unlink()
    assert "| synt-tag | 100.0 |" in compare.run(tmp_path).read_text(
        "utf-8"
    )  # from the saved model


@pytest.mark.parametrize("page", ["docs/treebank.md", "docs/chen-rambow.md"])
def test_the_docs_examples_run(page, tmp_path):
    assert docs.run_page(page, tmp_path)
