"""The head finder that labelling uses in place of a chart."""

import numpy as np

from srl.forest.syntax.heads import SpanHeads, learn_heads

DET, NOUN, PREP, MARK = range(4)


def phrases(rng, count):
    """Noun phrases, whose head is the last noun before any preposition."""
    classes, rows = [], []
    for _ in range(count):
        first = len(classes)
        classes += [MARK] * rng.integers(2) + [DET] * rng.integers(2) + [NOUN] * rng.integers(1, 4)
        head = len(classes) - 1
        classes += [PREP, NOUN, NOUN][: rng.integers(2, 4)] * rng.integers(3)
        rows.append((first, len(classes) - 1, head))
    return np.array(classes, np.int32), np.array(classes) == MARK, np.array(rows)


def test_it_learns_heads_that_depend_on_earlier_words():
    rng = np.random.default_rng(0)
    weights = learn_heads(4, *phrases(rng, 200), rng)
    classes, marks, rows = phrases(rng, 100)
    found = SpanHeads(weights, classes, marks).heads(rows[:, :2].copy())
    assert found.tolist() == rows[:, 2].tolist()


def test_an_untaught_finder_takes_the_last_word_that_is_no_mark():
    classes = np.array([NOUN, NOUN, MARK, MARK], np.int32)
    finder = SpanHeads(np.zeros((4, 5, 4), np.float32), classes, classes == MARK)
    assert finder.heads(np.array([[0, 3], [2, 3], [0, 0]])).tolist() == [1, 2, 0]
