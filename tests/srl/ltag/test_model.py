from dataclasses import replace

import pytest

from ccg import InputError
from srl import Labeller
from srl.ltag import extract_grammar
from srl.ltag.decision_tree import DecisionTree
from srl.model import TrainOptions
from srl.sentence import Sentence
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


@pytest.mark.parametrize("page", ["docs/treebank.md", "docs/chen-rambow.md"])
def test_the_docs_examples_run(page, tmp_path):
    assert docs.run_page(page, tmp_path)
