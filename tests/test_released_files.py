"""Files that a release saved must open, whole, in every later one. Never make these again."""

from pathlib import Path

import pytest

import ccg
from srl import Labeller

FOLDER = Path(__file__).with_name("released") / "1"


@pytest.mark.parametrize(
    ("method", "scores"), [("forest", [0.9986, 0.9849]), ("c-dep+", [0.9844, 0.8096])]
)
def test_a_model_labels_as_it_did(method, scores):
    (frame,) = Labeller.load(FOLDER / f"{method}.rolecall")("Ann fed the cat.").frames
    assert frame.sense == "feed.01"
    assert [a[:4] for a in frame.arguments] == [("ARG0", 0, 1, 0), ("ARG2", 2, 4, 3)]
    assert [a.score for a in frame.arguments] == pytest.approx(scores, abs=0.02)


def test_a_tag_model_labels_as_it_did():
    (frame,) = (
        Labeller.load(FOLDER / "synt-tag.rolecall")
        .label_words(["the", "cat", "was", "chased", "by", "the", "dog", "."])
        .frames
    )
    assert [a[:3] for a in frame.arguments] == [("ARG1", 0, 2), ("ARG0", 4, 7)]


def test_a_chart_file_keeps_its_lattices_and_forests():
    chart = ccg.load_chart(FOLDER / "example.chart")
    assert len(chart.lattices.to_dicts()[0][1]) == 2
    parse = chart.forests.best()[0]
    assert tuple(parse.words) == ("Ann", "fed", "the", "cat")
    assert {(d.functor, d.slot, d.argument) for d in parse.dependencies} == {
        (1, 1, 0),
        (1, 2, 3),
        (2, 1, 3),
    }
