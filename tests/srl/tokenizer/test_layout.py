import random
import textwrap

import pytest

from srl.corpus import SAMPLE, read_corpus
from tests.srl.tokenizer.helpers import cut, read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a. Cut the pie\nb. Eat it", "a. Cut the pie | b. Eat it"),
        ("A. Cut the pie.\nB. Eat it.", "A. Cut the pie . | B. Eat it ."),
        ("Steps:\n1) cut it\n2) eat it", "Steps : | 1 ) cut it | 2 ) eat it"),
        ("1.) Cut it.\n2.) Eat it.", "1 . ) Cut it . | 2 . ) Eat it ."),
        ("(i) cut it\n(ii) eat it", "( i ) cut it | ( ii ) eat it"),
        ("• Cut it\n•Eat it", "• Cut it | • Eat it"),
        ("• Cut the cake. • Eat the cake.", "• Cut the cake . | • Eat the cake ."),
        (
            "- we gave the rest of the cake to\n  Ann Lee\n- we went home before it got dark",
            "- we gave the rest of the cake to Ann Lee | - we went home before it got dark",
        ),
        (
            "Last spring the old farmer gave\nBob the mare - a grey one at that\n- and a cart.",
            "Last spring the old farmer gave Bob the mare - a grey one at that - and a cart .",
        ),
        (
            "Dear Ann,\nThe box came\nBest wishes\nBob",
            "Dear Ann , | The box came | Best wishes | Bob",
        ),
        (
            "Markets fall on fears for rates and jobs at home\nMinister resigns after a lost vote\n"
            "Acme buys rival for a billion\nStorm closes the northern ports",
            "Markets fall on fears for rates and jobs at home | "
            "Minister resigns after a lost vote | "
            "Acme buys rival for a billion | Storm closes the northern ports",
        ),
        ("## Results\nit worked\n---\nso far", "Results | it worked | --- | so far"),
        ("> we met and\n> left\n>\n> so on", "we met and left | so on"),
        (
            "b) we read it out, as it says in rule\n7. The rest we left.",
            "b ) we read it out , as it says in rule 7 . | The rest we left .",
        ),
        (">50 came", "> 50 came"),
    ],
)
def test_lists_headings_and_short_lines(english, text, expected):
    assert cut(english, text) == expected


def test_wrapping_changes_nothing(english):
    rng, texts = random.Random(0), [sentence.text for sentence in read_corpus(SAMPLE)]
    for _ in range(200):
        paragraph = " ".join(rng.sample(texts, rng.randint(1, 8)))
        lines = textwrap.wrap(paragraph, rng.randint(30, 130), break_on_hyphens=False)
        assert read(english, rng.choice(["\n", "\r\n"]).join(lines)) == read(english, paragraph)
