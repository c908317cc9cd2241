"""What the forest method reads from a chart, on sentences whose supertags are fixed."""

import numpy as np
import pytest

from ccg import Grammar
from srl.forest.decoding.pairs import make_pairs
from srl.forest.inventory.vocabulary import Words
from srl.forest.syntax import features
from srl.forest.syntax.agreement import agreement
from srl.forest.syntax.chart import (
    LINK_BIASES,
    OBJECT,
    OBLIQUE,
    SUBJECT,
    Chart,
    ChartSettings,
    Syntax,
    SyntaxScores,
    slot_kinds,
)
from srl.forest.syntax.lattice import Prior
from supertag.lexicon import SeedLexicon

ADVERBIAL = r"((S\NP)\(S\NP))/NP"


def chart_of(*words):
    """Each word is its equally likely categories, separated by spaces."""
    lines = [f"tag T{i} {categories}" for i, categories in enumerate(words)]
    lexicon, size = SeedLexicon.from_text("\n".join([*lines, "other N"])), len(words)
    prior, grammar = Prior(lexicon, [f"T{i}" for i in range(size)]), Grammar.load("english")
    syntax = Syntax(prior, grammar, slot_kinds(prior.categories, grammar), ChartSettings())
    chances = (prior(np.full(size, -1), np.eye(size, dtype=np.float32)) > 0).astype(np.float32)
    batch = Words(["word"] * size, np.array([0, size]), *[None] * 4)
    flat = np.zeros(size * size, np.float32)
    scores = SyntaxScores(chances, flat, flat, np.zeros(LINK_BIASES, np.float32))
    return Chart(syntax, batch, scores, np.array([0.5]))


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


@pytest.mark.parametrize("core", [True, False])
@pytest.mark.parametrize("spans", [True, False])
def test_numbered_roles_vote_for_complements_and_others_for_adjuncts(core, spans):
    # Ann looked at Bo
    chart = chart_of("NP", r"S[dcl]\NP (S[dcl]\NP)/PP", f"PP/NP {ADVERBIAL}", "NP")
    pairs = make_pairs(chart.starts, np.array([1]), 10)
    gold = np.array([[0, 0, 0], [2 if spans else 3, 3, 1]])
    extra = agreement(chart, pairs, gold, np.array([True, core]), np.zeros(4, bool), spans)
    best = chart.forests.best(None, *extra)[0]
    assert str(best.supertags[2]) == ("PP/NP" if core else ADVERBIAL)
