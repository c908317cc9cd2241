"""The seed and the roles choose derivations by themselves, with no trained supertagger."""

import re
from functools import cache

import numpy as np
import pytest

from ccg import Parser
from srl.forest.syntax.agreement import Agreement
from srl.forest.syntax.evidence import Evidence, frame_arrays
from srl.forest.syntax.forests import replaced, rescored
from srl.forest.syntax.lattice import Prior, beam_lattices
from srl.sentence import Argument, Frame
from supertag.lexicon import SeedLexicon

ADVERBIAL = r"((S\NP)\(S\NP))/NP"


@cache
def tools(name):
    lexicon = SeedLexicon.load(name)
    prior, parser = Prior(lexicon, lexicon.tags), Parser(lexicon.grammar)
    return lexicon.tags, prior, parser, Agreement(prior.categories, parser.grammar)


def weighed(*sentences, lexicon="english", spans=True, beam=0.01):
    """A sentence is "word/TAG ..." and then its frames, each "predicate ROLE:first-last ..."."""
    tags, prior, parser, agreement = tools(lexicon)
    rows = [[token.rsplit("/", 1) for token in sentence[0].split()] for sentence in sentences]
    text, starts = [word for row in rows for word, _ in row], np.cumsum([0, *map(len, rows)])
    values = np.array([[tags.index(tag)] for row in rows for _, tag in row])
    frames = [
        [
            Frame(
                int(frame.split()[0]),
                arguments=tuple(
                    Argument(role, int(first), int(last) + 1, int(last))
                    for role, first, last in re.findall(r"(\S+):(\d+)-(\d+)", frame)
                ),
            )
            for frame in sentence[1:]
        ]
        for sentence in sentences
    ]
    pos = np.eye(len(tags), dtype=np.float32)[values[:, 0]]
    seeded, marks = prior(prior.seeds(text), pos), np.array([not w[0].isalnum() for w in text])
    found = frame_arrays(frames, starts, lambda role: -1, spans)
    evidence = Evidence(text, starts, marks, seeded, pos, values, *found, spans)
    beams = np.broadcast_to(beam, len(rows))
    forests = parser.forests(beam_lattices(prior.categories, text, starts, seeded, beams, 12))
    crossing, edges = agreement(forests, evidence)
    return rescored(forests, crossing, edges=edges)


def supertags(*sentence, **options):
    parse = weighed(sentence, **options).best()[0]
    assert parse.spanning
    return dict(zip(parse.words, map(str, parse.supertags), strict=True))


@pytest.mark.parametrize("spans", [True, False])
@pytest.mark.parametrize(
    ("roles", "category"),
    [
        ("ARG1:2-2 ARG2:3-4", "PP/NP"),
        ("ARG1:2-2 ARGM-LOC:3-4", ADVERBIAL),
        ("ARG1:2-4", r"(NP\NP)/NP"),
    ],
)
def test_a_preposition_is_what_its_role_says(roles, category, spans):
    if not spans:
        roles = roles.replace("2-4", "2-2")
    words = "Ann/NNP put/VBD cups/NNS on/IN shelves/NNS"
    assert supertags(words, f"1 ARG0:0-0 {roles}", spans=spans)["on"] == category


def test_a_question_word_fills_the_gap_that_the_roles_show():
    words = "What/WP did/VBD the/DT company/NN sell/VB ?/."
    parse = weighed((words, "1", "4 ARG1:0-0 ARG0:2-3")).best()[0]
    assert str(parse.fragments[0].category) == "S[wq]"
    assert {(slot, word) for f, _, slot, word in parse.dependencies if f == 4} == {(1, 3), (2, 0)}


@pytest.mark.parametrize(
    ("sentence", "word", "category"),
    [
        (
            ["meal/NN that/WDT chef/NN cooks/VBZ", "3 ARG1:0-0 R-ARG1:1-1 ARG0:2-2"],
            "cooks",
            r"(S[dcl]\NP)/NP",
        ),
        (["Who/WP is/VBZ Bo/NNP ?/.", "1 ARG2:0-0 ARG1:2-2"], "is", "(S[q]/NP)/NP"),
        (["Is/VBZ Bo/NNP late/JJ ?/.", "0 ARG1:1-1 ARG2:2-2"], "Is", r"(S[q]/(S[adj]\NP))/NP"),
        (["Bo/NNP left/VBD on/IN May/NNP 3/CD", "1 ARG0:0-0 ARGM-TMP:2-4"], "May", "N/N[num]"),
        (["Bo/NNP left/VBD on/IN May/NNP 3/CD ,/, 1990/CD", "1 ARGM-TMP:2-6"], "3", "N[num]"),
        (["How/WRB tall/JJ is/VBZ Bo/NNP ?/.", "2 ARG2:0-1 ARG1:3-3"], "tall", r"S[adj]\NP"),
        (["Bo/NNP left/VBD in/IN 1990/CD", "1 ARG0:0-0 ARGM-TMP:2-3"], "1990", "N"),
        (["Bo/NNP did/VBD not/RB go/VB", "1", "3 ARG0:0-0 ARGM-NEG:2-2"], "not", r"(S\NP)\(S\NP)"),
        (["deep/JJ sea/NN fishing/NN", "2 ARGM-LOC:0-1"], "deep", "(N/N)/(N/N)"),
        (["There/EX is/VBZ hope/NN", "1 ARG1:2-2"], "is", r"(S[dcl]\NP[thr])/NP"),
    ],
)
def test_the_conventions_of_ccgbank(sentence, word, category):
    assert supertags(*sentence, beam=0.003)[word] == category


def test_a_dropped_subject_and_an_oblique_case_still_give_a_sentence():
    sentence = "ostin/VERB kirjan/NOUN torilta/NOUN ./PUNCT", "0 A1:1-1 AM-LOC:2-2"
    parse = weighed(sentence, lexicon="universal", spans=False).best()[0]
    assert (str(parse.fragments[0].category), str(parse.supertags[0])) == ("S[dcl]", "S[dcl]/NP")
    assert [dependency.argument for dependency in parse.dependencies] == [1]


def test_replacing_some_forests_equals_parsing_them_together():
    sentences = [
        ("Bo/NNP sang/VBD", "1 ARG0:0-0"),
        ("Ann/NNP saw/VBD cats/NNS with/IN Bo/NNP", "1 ARG0:0-0 ARG1:2-4"),
        ("the/DT the/DT",),
    ]
    whole = weighed(*sentences, beam=np.array([0.9, 0.01, 0.9]))
    parts = weighed(*sentences, beam=0.9), weighed(*sentences[:2]), np.array([-1, 1])
    joined = replaced(*parts, whole.lattices)
    assert joined.counts() == whole.counts() != parts[0].counts()
    assert [joined.kbest(s, 20) for s in range(3)] == [whole.kbest(s, 20) for s in range(3)]
