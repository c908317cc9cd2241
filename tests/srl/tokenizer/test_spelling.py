import pytest

from tests.srl.tokenizer.helpers import learn, read


def test_words_are_respelled_as_the_corpus_has_them(english):
    words = ["n’t", "cafe\u0301", "oﬃce", "𝐛𝐨𝐥𝐝", "ｗｉｄｅ", "non‑stop", "m²"]
    assert english.normalise(words) == ("n't", "café", "office", "bold", "wide", "non-stop", "m²")
    penn = learn("`` a '' -LRB- b -RRB-")
    assert " ".join(penn.normalise(list('"a"“()'))) == "`` a '' `` -LRB- -RRB-"


@pytest.mark.parametrize("mark", "'’ʼ`´‘′＇\x92")
def test_any_apostrophe_is_the_corpus_one(english, mark):
    assert read(english, f"Ann{mark}s cat didn{mark}t eat.") == "Ann 's cat did n't eat ."


def test_a_language_that_spells_with_the_modifier_letter_keeps_it():
    assert learn("пʼять мʼячів").normalise(["м'яч"]) == ("мʼяч",)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("we didn 't go", "we did n't go"),
        ("we don ’ t go", "we do ' n't go"),
        ("we CAN' T go", "we CA N'T go"),
        ("we won't go", "we n't go"),
        ("we did n't go", "we did n't go"),
        ("n ' t 't Ann 's ' tin '", "n ' t 't Ann 's ' tin '"),
    ],
)
def test_words_from_other_tokenisers_keep_their_negation(english, given, expected):
    assert " ".join(english.normalise(given.split())) == expected
