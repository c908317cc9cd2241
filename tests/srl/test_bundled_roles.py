"""Kinds of sentence that a model of the corpus alone gets wrong. No model learns from these."""

import pytest

from srl import Labeller


@pytest.fixture(scope="module")
def labeller():
    return Labeller.load()


def missed(*case):
    return pytest.param(*case, marks=pytest.mark.xfail(strict=True, reason="see the model card"))


def frame_of(sentence, word):
    found = [f for f in sentence.frames if sentence.words[f.predicate] == word]
    assert found, f"{word!r} has no frame"
    return found[0]


def roles_of(sentence, word):
    arguments = frame_of(sentence, word).arguments
    return {a.role: " ".join(sentence.words[a.start : a.end]) for a in arguments}


@pytest.mark.parametrize(
    ("text", "word", "sense"),
    [
        ("The dog bit a man.", "bit", "bite.01"),
        ("The harbour authority confirms that the ferry is late.", "confirms", "confirm.01"),
        ("Storm Floods Village", "Floods", "flood.01"),
        ("The patient underwent surgery.", "underwent", "undergo.28"),
        ("The barn smelt of damp hay.", "smelt", "smell."),
        ("The soldiers fought the rebels.", "fought", "fight.01"),
        ("The house was built in 1950.", "built", "build.01"),
        ("The cat sprang from the sofa.", "sprang", "spring."),
        ("She threw the ball in the garden.", "threw", "throw.01"),
    ],
)
def test_senses(labeller, text, word, sense):
    assert frame_of(labeller(text)[0], word).sense.startswith(sense)


def test_no_sense_is_a_made_up_word(labeller):
    lemmas = {frame.lemma for frame in labeller("The outlook is poor.").frames}
    assert "be" in lemmas and lemmas <= {"outlook", "be", "poor"}


@pytest.mark.parametrize(
    ("text", "word", "role", "filler"),
    [
        ("The dog bit a man.", "bit", "ARG0", "The dog"),
        ("The dog bit a man.", "bit", "ARG1", "a man"),
        ("The window was smashed by Ines.", "smashed", "ARG0", "by Ines"),
        ("What did she say he wanted to buy?", "buy", "ARG1", "What"),
        missed("Spain accused France of blocking the deal.", "blocking", "ARG0", "France"),
        missed("Ever so gently, Mara closed the lid.", "closed", "ARGM-MNR", "Ever so gently"),
        ("Tariq hit the nail with a hammer.", "hit", "ARG2", "with a hammer"),
    ],
)
def test_roles(labeller, text, word, role, filler):
    assert roles_of(labeller(text)[0], word).get(role) == filler


def test_whether_or_not_negates_nothing(labeller):
    (sentence,) = labeller("Let us know whether or not you need a lift.")
    assert "ARGM-NEG" not in roles_of(sentence, "need")


def test_another_tokenisers_contraction_still_negates(labeller):
    sentence = labeller.label_words(["They", "didn", "'t", "sign", "the", "lease", "."])
    assert roles_of(sentence, "sign").get("ARGM-NEG") == "'t"


def test_a_question_word_fills_its_gap(labeller):
    (parse,) = labeller.derivations(labeller("What did the company sell?"))
    assert str(parse.fragments[0].category) == "S[wq]"
    assert {(4, 3), (4, 0)} <= {(d.functor, d.argument) for d in parse.dependencies}
