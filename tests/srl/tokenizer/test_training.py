import random
import textwrap

import numpy as np
import pytest

from srl.tokenizer import Tokenizer, raw_text
from tests.srl.tokenizer.helpers import corpus, cut, learn

CORPUS = corpus("Anna näki koiran .", "Koira näki mm. Annan .", "Se oli iso .")
TEXT = "Anna näki tohtri. Virtasen. Se oli iso."


@pytest.mark.parametrize("layout", ["lines", "wrapped", "paragraphs"])
def test_raw_text_teaches_abbreviations(tmp_path, layout):
    rng = random.Random(0)
    lines = [rng.choice(["Se oli iso.", "Anna näki koiran."]) for _ in range(400)]
    lines[::20] = ["Koira näki tohtri. ja Annan.", "Se oli tohtri. Niemen koira."] * 10
    paragraphs = [" ".join(lines[i : i + 8]) for i in range(0, 400, 8)]
    texts = {"lines": lines, "wrapped": textwrap.wrap(" ".join(lines)), "paragraphs": paragraphs}
    (path := tmp_path / "raw.txt").write_text("\n".join(texts[layout]), "utf-8")
    alone = Tokenizer.learn(CORPUS)
    assert cut(alone, TEXT).count("|") == 2
    assert (
        cut(Tokenizer.learn(CORPUS, [path]), TEXT) == "Anna näki tohtri. Virtasen . | Se oli iso ."
    )
    sure, guessed = raw_text.sample_sentences([path], alone.split)
    assert (bool(sure), bool(guessed)) == (layout == "lines", layout != "lines")


def test_only_a_sample_of_raw_text_is_read(english, tmp_path, monkeypatch):
    monkeypatch.setattr(raw_text, "_SAMPLE", 2000)
    monkeypatch.setattr(raw_text, "_LEAST", 100)
    for name in ("Ann", "Bob"):
        (tmp_path / name).write_text(f"{name} left.\n" * 5000)
    lines, _ = raw_text.sample_sentences(sorted(tmp_path.iterdir()), english.split)
    assert sorted(lines) == ["Ann left."] * 100 + ["Bob left."] * 100


def test_a_corpus_teaches_breaks_that_have_no_terminal():
    rng = random.Random(0)
    names, verbs = ["Ann", "Bob", "Cy", "Di"], ["saw", "fed", "met"]
    lines = [
        rng.choice(["Thanks a lot", " ".join(map(rng.choice, (names, verbs, names, ".")))])
        for _ in range(12_000)
    ]
    text = "Ann met Bob. Thanks a lot Cy fed Di. Thanks a lot Di saw Ann."
    expected = "Ann met Bob . | Thanks a lot | Cy fed Di . | Thanks a lot | Di saw Ann ."
    assert cut(learn(*lines, times=2), text) == expected


def test_learning_twice_gives_the_same_arrays():
    first, second = (Tokenizer.learn(CORPUS).arrays() for _ in range(2))
    assert first.keys() == second.keys()
    assert all(np.array_equal(first[name], second[name]) for name in first)
