import pytest

from srl.corpus import SAMPLE, read_corpus
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer


@pytest.fixture(scope="package")
def english():
    return Tokenizer.learn([Sentence(s.words) for s in read_corpus(SAMPLE)])
