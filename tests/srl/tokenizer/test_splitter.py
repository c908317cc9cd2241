import random
from itertools import combinations

import numpy as np
import pytest

from srl.tokenizer import splitter
from tests.srl.tokenizer.helpers import cut, learn


@pytest.mark.parametrize("size", range(3, 12))
def test_the_best_cuts_are_the_best_of_all(size, monkeypatch):
    monkeypatch.setattr(splitter, "_LONGEST", 6)
    odds = np.random.default_rng(size).normal(0, 3, size)

    def total(cuts):
        lengths = np.diff([0, *cuts, size])
        return (
            odds[list(cuts)].sum() + splitter.length_odds(lengths).sum() - 1e9 * (max(lengths) > 6)
        )

    every = (cuts for n in range(size) for cuts in combinations(range(1, size), n))
    assert total(splitter.best_cuts(odds)) == pytest.approx(max(map(total, every)))


def test_text_without_marks_is_cut_where_the_corpus_ends_sentences():
    rng = random.Random(0)
    middle = ["big", "red", "cat", "dog", "saw", "fed"]
    lines = [f"we {' '.join(rng.choices(middle, k=rng.randint(5, 20)))} today" for _ in range(500)]
    tokenizer = learn(*(f"{line.capitalize()} ." for line in lines[:400]), times=1)
    assert cut(tokenizer, " ".join(lines[400:])) == " | ".join(lines[400:])


def test_a_long_sentence_stays_whole_up_to_the_limit(english):
    assert len(english.split("the cat and " * 100 + "the dog left.")) == 1
    assert len(english.split("the cat, " * 300 + "the dog")) == 1
    for text in ("the cat, " * 400 + "left.", "la " * 60, "a-" * 2000):
        found = english.split(text)
        assert len(found) > 1 and max(len(sentence.words) for sentence in found) <= 50
