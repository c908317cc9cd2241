"""What a format-1 network reads from a chart, on sentences whose supertags are fixed."""

import numpy as np

from ccg import Grammar
from srl.forest.decoding.pairs import DISTANCES, make_pairs
from srl.forest.inventory.vocabulary import Words
from srl.forest.syntax.format1 import features
from srl.forest.syntax.format1.chart import (
    CLAUSE,
    KINDS,
    MODIFIED,
    OBJECT,
    OBLIQUE,
    SUBJECT,
    Chart,
    ChartSettings,
    Syntax,
    SyntaxScores,
)
from srl.forest.syntax.lattice import Prior
from supertag.lexicon import SeedLexicon

# Each category's kind of dependency in slots 0, 1 and 2, as a model's file holds them.
SLOTS = {
    "NP/N": [0, MODIFIED, 0],
    r"(S[dcl]\NP)/(S[pss]\NP)": [0, SUBJECT, CLAUSE],
    r"(S[pss]\NP)/PP": [0, OBJECT, OBLIQUE],
    "PP/NP": [0, OBJECT, 0],
    r"(S\NP)\(S\NP)": [0, MODIFIED, MODIFIED],
}


def chart_of(*words):
    """Each word is its equally likely categories, separated by spaces."""
    lines = [f"tag T{i} {categories}" for i, categories in enumerate(words)]
    lexicon, size = SeedLexicon.from_text("\n".join([*lines, "other N"])), len(words)
    prior, grammar = Prior(lexicon, [f"T{i}" for i in range(size)]), Grammar.load("english")
    kinds = [SLOTS.get(str(category), [0, 0, 0]) for category in prior.categories]
    syntax = Syntax(prior, grammar, kinds, ChartSettings())
    chances = (prior(np.full(size, -1), np.eye(size, dtype=np.float32)) > 0).astype(np.float32)
    batch = Words(["word"] * size, np.array([0, size]), *[None] * 4)
    flat = np.zeros(size * size, np.float32)
    scores = SyntaxScores(chances, flat, flat, np.zeros(KINDS * DISTANCES, np.float32))
    return Chart(syntax, batch, scores)


def test_features_undo_the_passive_and_reach_content_words():
    # The cat was fed by Ann yesterday
    chart = chart_of(
        "NP/N", "N", r"(S[dcl]\NP)/(S[pss]\NP)", r"(S[pss]\NP)/PP", "PP/NP", "NP", r"(S\NP)\(S\NP)"
    )
    found = features.ForestFeatures(chart).of_pairs(make_pairs(chart.starts, np.array([3]), 10))

    def words(column):
        return np.flatnonzero(found[:, column] > 0.9).tolist()

    assert (words(OBJECT), words(SUBJECT)) == ([1], [])
    assert (words(OBLIQUE), words(features._TAKES_CONTENT + OBLIQUE)) == ([4], [5])
    assert words(features._AUXILIARY) == [2]
    assert words(features._MODIFIER) == [6]  # whether it attaches to "was" or to "fed"
    assert [words(features._EDGES + k) for k in range(3)] == [[0, 4], [1, 5], [0, 1, 4, 5]]
