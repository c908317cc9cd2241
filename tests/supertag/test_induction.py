"""Seed lexicons, the grammar-informed start, and tagging from a dictionary."""

import itertools
import random

import numpy as np
import pytest

from ccg import Category, Parser
from ccg.errors import InputError
from supertag import SeedLexicon, TagDictionary, default_lexicon, induce, seed_lattices, widening
from supertag.combinability import combinable, informed_transitions
from tests.docs import run_page

LEXICON = """\
# a comment
grammar english
tag   NN|NNS  N n/n
tag   IN      PP/NP
tag   #       N/N
word  that    IN  s:em/s:dcl
word  That|it's  *  NP
other S
"""


@pytest.mark.parametrize(
    "text", [LEXICON, "\ufeff" + LEXICON.replace(" ", "\t").replace("\n", "\r\n\r\n")]
)
def test_a_word_line_replaces_its_tag_line(text):
    lexicon = SeedLexicon.from_text(text)
    assert lexicon.lookup("cat", "NNS") == ("N", "N/N")
    assert lexicon.lookup("THAT", "IN") == ("S[em]/S[dcl]",)
    assert lexicon.lookup("that", "NN") == lexicon.lookup("it’s", "NN") == ("NP",)
    assert lexicon.lookup("that") == ("S[em]/S[dcl]", "NP")
    assert lexicon.lookup("cat", "NOUN") == lexicon.lookup("cat") == ("S",)
    assert (lexicon.grammar, lexicon.tags) == ("english", ("NN", "NNS", "IN", "#"))
    assert lexicon.categories == ("N", "N/N", "PP/NP", "S[em]/S[dcl]", "NP", "S")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tag VB (S\\NP", r"mine:9: "),
        ("tag NN N", "mine:9: tag NN already has a line"),
        ("word cat N", "mine:9: write this line as `word WORD TAGS"),
        ("VB S", "mine:9: a line cannot start with 'vb'"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (tmp_path / "mine").write_text(LEXICON + line)
    with pytest.raises(InputError, match=message):
        SeedLexicon.load(tmp_path / "mine")


def test_the_bundled_lexicons_are_seeds_and_are_chosen_by_tag_set():
    assert 0 < len(SeedLexicon.load("english").words) <= 200
    assert not SeedLexicon.load("universal").words
    assert default_lexicon(["NN", "VBZ", "odd"]) == "english"
    assert default_lexicon(["NOUN", "VERB", "SYM"]) == default_lexicon([]) == "universal"


def test_ordinary_english_gets_a_spanning_parse():
    lines = [
        "The/DT steak/NN that/WDT he/PRP devoured/VBD was/VBD n't/RB cooked/VBN ./.",
        "What/WP did/VBD you/PRP buy/VB ?/.",
        "When/WRB is/VBZ the/DT party/NN ?/.",
        "If/IN it/PRP rains/VBZ ,/, please/UH let/VB me/PRP know/VB ./.",
        "She/PRP said/VBD that/IN Bo/NNP wants/VBZ to/TO leave/VB and/CC sleep/VB",
        "Great/JJ food/NN ,/, well/RB -/HYPH kept/VBN rooms/NNS :)/NFP",
    ]
    rows = [list(zip(*(token.split("/") for token in line.split()), strict=True)) for line in lines]
    words, pos = zip(*rows, strict=True)
    lattices = seed_lattices(words, pos, SeedLexicon.load("english"))
    assert Parser("english").forests(lattices).spanning.all()
    assert Category.parse("(S[dcl]\\NP)/NP") in lattices.to_dicts()[0][4]


def test_only_sentences_that_fail_are_widened():
    verb = {"(S[dcl]\\NP)/NP": 0.95, "S[dcl]\\NP": 0.05}
    lattices = [[{"NP": 1}, verb, {"NP": 1}], [{"NP": 1}, verb]]
    stages = list(widening(Parser(), lattices, ["abc", "ab"], betas=(0.5, 0.1, 0.01, 0.001)))
    assert [numbers for numbers, _ in stages] == [[0, 1], [1], [1]]
    assert [forests.spanning.tolist() for _, forests in stages] == [[True, False], [False], [True]]


def reductions(category, slash):
    yield category
    if category.slash == slash:
        yield from reductions(category.result, slash)


def combines(left, right):
    """Baldridge's rules, one by one."""

    def fills(slot, filler):
        return slot.matches(filler) or (str(slot.bare), str(filler.bare)) == ("NP", "N")

    return (
        (left.slash == "/" and fills(left.argument, right))
        or (right.slash == "\\" and fills(right.argument, left))
        or (left.slash == right.slash == "/" and left.argument.matches(right.result))
        or (right.slash == "\\" and not left.is_atom and right.argument.matches(left.result))
    )


def random_category(rng, depth):
    if not depth or rng.random() < 0.3:
        return Category.parse(rng.choice(["N", "NP", "S", "S[dcl]", "S[b]"]))
    parts = random_category(rng, depth - 1), rng.choice("/\\"), random_category(rng, depth - 1)
    return Category.functor(*parts)


def test_combinability_equals_trying_every_rule():
    rng = random.Random(0)
    categories = [random_category(rng, 3) for _ in range(80)]
    expected = [
        [
            any(
                itertools.starmap(
                    combines, itertools.product(reductions(t, "\\"), reductions(u, "/"))
                )
            )
            for u in categories
        ]
        for t in categories
    ]
    assert 0.05 < np.mean(expected) < 0.95
    assert combinable(categories)[1:, 1:].tolist() == expected


def test_the_informed_start_mixes_combinability_and_size():
    transitions = informed_transitions(["", "NP", "S\\NP", "NP/N"])
    small = np.array([1, 1, 1 / 3, 1 / 3]) / (8 / 3)
    np.testing.assert_allclose(transitions[0], (np.array([0.025, 0.475, 0.025, 0.475]) + small) / 2)
    np.testing.assert_allclose(transitions[1], (np.array([0.475, 0.025, 0.475, 0.025]) + small) / 2)


TEXT = [
    line.split() for line in ("the dog sleeps", "the fish sleeps", "the dog fish", "a gnu sleeps")
]


@pytest.mark.parametrize("minimise", ["none", "greedy", "exact"])
@pytest.mark.parametrize(("tags", "start"), [("NP/N N S\\NP", "grammar"), ("D N V", "uniform")])
def test_induction_settles_an_ambiguous_word_in_any_tag_set(tags, start, minimise):
    d, n, v = tags.split()
    entries = {"the": [d], "a": [d], "dog": [n], "fish": [n, v], "sleeps": [v]}
    found = induce(TEXT, TagDictionary(entries), minimise=minimise)
    assert [sentence.tags for sentence in found.tagged] == [(d, n, v)] * 4
    assert found.summary[0] == f"3 tags, {start} start"
    assert "1 tokens are not in the dictionary" in found.summary[1]
    assert ("4 tag bigrams (optimal, gap 0.0%)" in "\n".join(found.summary)) == (minimise != "none")


def test_induction_refuses_nonsense():
    dictionary = TagDictionary({"a": ["(("]})
    for settings in ({"start": "grammar"}, {"start": "x"}, {"minimise": "x"}, {"time_limit": 0}):
        with pytest.raises(InputError):
            induce([["a"]], dictionary, **settings)
    with pytest.raises(InputError, match="no text"):
        induce([], dictionary)
    with pytest.raises(InputError, match="the limit is 4,000"):
        induce([["a"]], TagDictionary({"a": map(str, range(4001))}))


def test_the_manual_runs(tmp_path):
    assert run_page("docs/supertag.md", tmp_path) > 0


def test_a_dictionary_and_a_lexicon_may_be_paths(tmp_path):
    (tmp_path / "tags").write_text("the D\ncat N\n")
    assert induce([["the", "cat"]], str(tmp_path / "tags")).tagged[0].tags == ("D", "N")
    (tmp_path / "seed").write_text("word the * NP/N\nother N\n")
    lattices = seed_lattices([["the", "cat"]], None, str(tmp_path / "seed"))
    assert [list(map(str, cell)) for cell in lattices.to_dicts()[0]] == [["NP/N"], ["N"]]
