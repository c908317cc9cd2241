from srl.sentence import Sentence
from srl.tokenizer import Tokenizer


def corpus(*lines, times=5):
    return [Sentence(tuple(line.split())) for line in lines] * times


def learn(*lines, times=5):
    return Tokenizer.learn(corpus(*lines, times=times))


def cut(tokenizer, text):
    return " | ".join(" ".join(sentence.words) for sentence in tokenizer.split(text))


def read(tokenizer, text):
    """The sentences as a model gets them."""
    return " | ".join(" ".join(tokenizer.normalise(s.words)) for s in tokenizer.split(text))
