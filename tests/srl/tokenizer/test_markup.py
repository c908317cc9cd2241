import pytest

from tests.srl.tokenizer.helpers import cut, learn, read


@pytest.mark.parametrize(
    "text",
    [
        "**Ann** fed *the* _old_ __cat__.",
        "***Ann fed*** the `old` ~~cat~~.",
        "**Ann fed the\nold cat.**",
        '[Ann](a_(b).html) fed **[the old](https://x.org/_a_ "Title")** ![cat](c.png).',
        "# Ann fed the old cat.",
    ],
)
def test_markdown_marks_belong_to_no_word(english, text):
    assert cut(english, text) == " ".join(english.sentence(text).words) == "Ann fed the old cat ."


@pytest.mark.parametrize("text", ["2 * 3 * 4", "a*b*c", "a_b_c", "*a\n\nb*", "[a] (b)", "~5 or 6~"])
def test_other_uses_of_those_marks_stay(english, text):
    words = [word for sentence in english.split(text) for word in sentence.words]
    assert "".join(words) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the king-\ndom", "the kingdom"),
        ("a break-\r\n  fast", "a breakfast"),
        ("UN-\nDONE", "UNDONE"),
        ("un\xad\ndone", "undone"),
        ("well-\nknown", "well - known"),
        ("co-\nworker", "co-worker"),
        ("Anglo-\nSaxon", "Anglo - Saxon"),
        ("did-\nn't", "did n't"),
        ("well -\nknown", "well - known"),
        ("king-\n\ndom", "king - | dom"),
    ],
)
def test_hyphens_at_the_end_of_a_line(text, expected):
    tokenizer = learn(
        "the well - known , well - fed king did n't break a fast at breakfast , co-worker"
    )
    assert read(tokenizer, text) == expected


def test_a_hyphenated_word_is_one_exact_slice(english):
    (sentence,) = english.split("It de-\nparted.")
    assert (sentence.words[1], sentence.offsets[1]) == ("de-\nparted", (3, 13))
