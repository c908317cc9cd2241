import pytest

from evaluation.experiments.tokenizer import scores
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer


def test_a_word_or_sentence_is_right_only_if_both_its_ends_are():
    corpus = [
        Sentence(("Ann", "left", "."), "a-1", text="Ann left."),
        Sentence(("no", "body", "came"), "a-2", text="nobody came"),
        Sentence(("we", "slept"), "b-1", text="we slept"),
    ]
    tokenizer = Tokenizer.learn([Sentence(("Ann", "left", "."))] * 3)
    found = list(scores(tokenizer, corpus, ["Ann left.", "Ann left."]).values())
    assert found[:4] == pytest.approx([200 * 6 / 15, 200 * 1 / 5, 100, 100])
