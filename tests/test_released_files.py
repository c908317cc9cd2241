"""Files that a release saved must open, whole, in every later one. Never make these again."""

from pathlib import Path

import pytest

import ccg
from srl import Labeller

FOLDER = Path(__file__).with_name("released")  # by format version
DEPENDENCIES = {(1, 1, 0), (1, 2, 3), (2, 1, 3)}  # of "Ann fed the cat"


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("1/forest", [0.9986, 0.9849]),
        ("1/c-dep+", [0.9844, 0.8096]),
        ("2/forest", [0.9991, 0.9987]),
        ("2/c-dep+", [0.9919, 0.8414]),
        ("2/encoder", [0.9899, 0.7436]),  # a toy BERT, which no one pretrained
    ],
)
def test_a_model_labels_as_it_did(name, scores):
    if "encoder" in name:
        pytest.importorskip("transformers")
    (frame,) = Labeller.load(FOLDER / f"{name}.rolecall")("Ann fed the cat.").frames
    assert frame.sense == "feed.01"
    assert [a[:4] for a in frame.arguments] == [("ARG0", 0, 1, 0), ("ARG2", 2, 4, 3)]
    assert [a.score for a in frame.arguments] == pytest.approx(scores, abs=0.02)


def test_a_model_parses_as_it_did():
    labeller = Labeller.load(FOLDER / "2" / "forest.rolecall")
    (parse,) = labeller.derivations(labeller("Ann fed the cat."))
    assert {(d.functor, d.slot, d.argument) for d in parse.dependencies} == DEPENDENCIES


@pytest.mark.parametrize("version", "12")
def test_a_tag_model_labels_as_it_did(version):
    (frame,) = (
        Labeller.load(FOLDER / version / "synt-tag.rolecall")
        .label_words(["the", "cat", "was", "chased", "by", "the", "dog", "."])
        .frames
    )
    assert [a[:3] for a in frame.arguments] == [("ARG1", 0, 2), ("ARG0", 4, 7)]


def test_a_chart_file_keeps_its_lattices_and_forests():
    chart = ccg.load_chart(FOLDER / "1" / "example.chart")
    assert len(chart.lattices.to_dicts()[0][1]) == 2
    parse = chart.forests.best()[0]
    assert tuple(parse.words) == ("Ann", "fed", "the", "cat")
    assert {(d.functor, d.slot, d.argument) for d in parse.dependencies} == DEPENDENCIES
