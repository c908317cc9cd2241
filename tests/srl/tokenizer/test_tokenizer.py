import json
import pickle
import random
from itertools import count, islice, pairwise

import pytest

from ccg.errors import InputError
from srl.corpus import SAMPLE, read_corpus
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer, sentences
from tests.srl.tokenizer.helpers import cut, learn


def bare(text):
    """Without white space, or hyphens, which a line's end may drop."""
    return "".join(text.split()).replace("-", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann didn’t sing. She's tired!", "Ann did n’t sing . | She 's tired !"),
        ("Dr. Lee paid $2,000.50 (10%).", "Dr. Lee paid $ 2,000.50 ( 10 % ) ."),
        ("“Why?” she asked. “No.” We left.", "“ Why ? ” she asked . | “ No . ” | We left ."),
        ("Mrs. Day met J. K. Roe.", "Mrs. Day met J. K. Roe ."),
        (
            "See https://a.org/x_(y)?z=1, or a.b@c.org.",
            "See https://a.org/x_(y)?z=1 , or a.b@c.org .",
        ),
        ("a\u00a0b\u2003c\u200bd\te", "a b c d e"),
        ("Good👍🏽👨‍👩‍👧🇫🇮🇱🇻", "Good 👍🏽 👨‍👩‍👧 🇫🇮 🇱🇻"),
        (
            "नमस्ते दुनिया। Привет, мир. 你好。再见。",
            "नमस्ते दुनिया । | Привет , мир . | 你好 。 | 再见 。",
        ),
        ("A title\r\n\r\nwe fed\r\nthe cat\nThe end", "A title | we fed the cat | The end"),
        ("We met Ann at the\nStation.", "We met Ann at the Station ."),
        ("1. Open it.\n2. Close it.", "1 . Open it . | 2 . Close it ."),
        (" \n\ufeff", ""),
        ("Okoro et al. weighed it.", "Okoro et al. weighed it ."),
        ("Sgt. Ruiz saw Fig. 3 on Jan. 5.", "Sgt. Ruiz saw Fig. 3 on Jan. 5 ."),
        ("We sold it to Acme Inc. The firm grew.", "We sold it to Acme Inc . | The firm grew ."),
        ("Is it late?We must go.They wait.", "Is it late ? | We must go . | They wait ."),
        ("It was . . . rather cold.", "It was . . . rather cold ."),
        ('"Stop!" Omar shouted.', '" Stop ! " Omar shouted .'),
        ("It fell.[1] We left! 😀 The end.", "It fell . [ 1 ] | We left ! 😀 | The end ."),
    ],
)
def test_ordinary_text(english, text, expected):
    assert cut(english, text) == expected


def test_the_corpus_decides_about_clitics_and_hyphens():
    text = "Tom's well-known co-op"
    assert (
        cut(learn("Ann 's long - lost co-worker", "a half - open door"), text)
        == "Tom 's well - known co-op"
    )
    assert cut(learn("Ann's long-lost co-worker"), text) == text
    french = learn("L' homme qu' elle voit aujourd'hui .", "Voyez -vous l' eau ?")
    assert cut(french, "Aimez-vous l’été aujourd'hui ?") == "Aimez -vous l’ été aujourd'hui ?"


def test_the_corpus_decides_about_periods_and_colons():
    finnish = learn("EU:n 3. kokous oli esim. täällä .", "Se alkoi .")
    text = "YK:n 12. istunto oli esim. Oslossa. Se oli vuonna 1990. Se alkoi."
    assert (
        cut(finnish, text)
        == "YK:n 12. istunto oli esim. Oslossa . | Se oli vuonna 1990 . | Se alkoi ."
    )


def test_an_ordinal_keeps_its_period_without_a_space():
    assert cut(learn("Tas bija 2010. gadā ."), "Bija 1914.gadā.") == "Bija 1914. gadā ."


def test_raw_text_shows_words_that_are_written_as_one():
    corpus = [Sentence(("da", "me", "eso"), text="dame eso")] * 3
    assert cut(Tokenizer.learn(corpus), "Dame agua") == "Da me agua"


def test_text_that_is_already_tokenised_teaches_nothing_about_spaces():
    lines = ["a well - known cat , Ann,", "a half - open door , Ann,"] * 3
    corpus = [Sentence(tuple(line.split()), text=line) for line in lines]
    assert Tokenizer.learn(corpus).state() == learn(*lines, times=1).state()


def test_any_corpus_gives_a_tokenizer():
    rng = random.Random(0)
    bits = [*"aA5.'-,$^猫\u0301😀 ", "n't", "İ"]
    for size in range(0, 150, 4):
        words = ["".join(rng.choices(bits, k=rng.randint(1, 3))) for _ in range(20)]
        corpus = [Sentence(tuple(rng.choices(words, k=rng.randint(0, 6)))) for _ in range(size)]
        text = "".join(rng.choices(words, k=12))
        found = [w for sentence in Tokenizer.learn(corpus).split(text) for w in sentence.words]
        assert "".join(found) == text.replace(" ", "") and all(found), text


def test_a_script_without_spaces_is_cut_into_the_corpus_words():
    chinese = learn("我们 喜欢 猫 。", "他 在 北京 工作 。")
    assert cut(chinese, "他喜欢北京。我们在上海工作。") == "他 喜欢 北京 。 | 我们 在 上海 工作 。"


def test_any_text_cut_anywhere_gives_exact_slices_and_loses_nothing(english):
    rng = random.Random(0)
    bits = [*".!?'’\"-@/:()5。猫😀\u0301\u200dİß", " ", " ", " ", "\n", "\r\n", "\r", "\u2029"]
    bits += ["The", "cat", "n't", "'s", "Dr.", "U.S.", "www.", "http://", "A", "Xyz"]
    for _ in range(500):
        text = "".join(rng.choices(bits, k=rng.randint(0, 30)))
        whole = english.split(text)
        cuts = sorted(rng.choices(range(len(text) + 1), k=4))
        pieces = [text[a:b] for a, b in pairwise([0, *cuts, len(text)])]
        assert list(english.stream(pieces)) == whole, text
        for s in whole:
            assert s.text == text[s.offsets[0][0] : s.offsets[-1][1]], text
        for found in (whole, [english.sentence(text)]):
            words = [word for s in found for word in s.words]
            assert words == [text[a:b] for s in found for a, b in s.offsets], text
            assert bare("".join(words)) == bare(text) and all(words), text
            assert len(english.normalise(words)) == len(words)


def test_marked_up_text_gives_one_result_however_it_comes(english, monkeypatch):
    monkeypatch.setattr(sentences, "_WINDOW", 200)
    monkeypatch.setattr(sentences, "_MARGIN", 30)
    rng = random.Random(1)
    bits = [*"*_`#>.-", "**", "[", "](x)", "1. ", "The ", "cat ", "sat. ", "la ", "Xy", " ", "\n"]
    for _ in range(60):
        ends = rng.choice([[], ["\r\n"], ["\r\n\r\n", "\n \n", "\f"]])
        texts = ["".join(rng.choices(bits + ends, k=rng.choice([0, 9, 30, 300]))) for _ in range(4)]
        each = [english.split(text) for text in texts]
        assert english.split_each(texts) == each, texts
        for text, whole in zip(texts, each, strict=True):
            cuts = sorted(rng.choices(range(len(text) + 1), k=20))
            pieces = [text[a:b] for a, b in pairwise([0, *cuts, len(text)])]
            assert list(english.stream(pieces)) == whole, text
            words = [word for s in whole for word in s.words]
            offsets = [span for s in whole for span in s.offsets]
            assert words == [text[a:b] for a, b in offsets] and all(words), text
            assert all(a[1] <= b[0] for a, b in pairwise(offsets)), text
            assert "".join(words).count("a") == text.count("a"), text


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_paragraph_is_answered_at_its_blank_line(english, end):
    lines = iter([f"We sang. They{end}", f"left.{end}", f" {end}", "unread"])
    assert len(list(islice(english.stream(lines), 2))) == 2
    assert list(lines) == ["unread"]


@pytest.mark.parametrize("piece", ["We sang. ", "We sang.\n", "la "])
def test_endless_text_streams(english, piece):
    found = list(islice(english.stream(piece * 50 for _ in count()), 2))
    assert found[1].offsets[0][0] > found[0].offsets[-1][1]


def test_state_is_json_and_gives_the_same_tokenizer(english):
    text = " ".join(s.text for s in read_corpus(SAMPLE))
    state, arrays = json.loads(json.dumps(english.state())), english.arrays()
    for copy in (Tokenizer.from_state(state, arrays), pickle.loads(pickle.dumps(english))):
        assert copy.split(text) == english.split(text)
    for damage in ({"version": 99}, {"joined": 3}, {"suffixes": [""]}, {"fused": {"ab": [2]}}):
        with pytest.raises(InputError, match="tokeniser"):
            Tokenizer.from_state(state | damage, arrays)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("lexicon", lambda table: table | 1),
        ("prior", lambda table: table[:3]),
        ("marked/templates", lambda table: table + 50),
        ("marked/table", lambda table: table[:, :3]),
        ("bare/table", lambda table: table[:0]),
    ],
)
def test_arrays_that_a_kernel_would_overrun_are_refused(english, name, damage):
    arrays, name = english.arrays(), f"tokenizer/{name}"
    with pytest.raises(ValueError, match="tokeniser"):
        Tokenizer.from_state(english.state(), arrays | {name: damage(arrays[name])})
