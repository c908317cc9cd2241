"""A model with answers that tests can foresee: a word ending in "ed" is a predicate, the words
before it are ARG0, and those after it, less a last full stop, ARG1."""

from dataclasses import replace
from functools import cache

import numpy as np

from srl import Argument, Frame, Labeller, read_corpus
from srl.corpus import SAMPLE
from srl.tokenizer import Tokenizer


class ToyModel:
    roles = ("ARG0", "ARG1")

    def __init__(self, score=0.75):
        self.score = score
        self.batches = []

    def label(self, sentences):
        self.batches.append(sentences)
        return [replace(s, frames=tuple(self._frames(s))) for s in sentences]

    def _frames(self, sentence):
        words, predicates = sentence.words, sentence.predicates
        if predicates is None:
            predicates = [i for i, word in enumerate(words) if word.endswith("ed")]
        for i in predicates:
            spans = [("ARG0", 0, i), ("ARG1", i + 1, len(words) - (words[-1] == "."))]
            arguments = tuple(
                Argument(role, start, end, end - 1, self.score, description=f"the <{role}>")
                for role, start, end in spans
                if start < end
            )
            yield Frame(i, f"{words[i]}.01", arguments)

    def derivations(self, sentences):
        return [None] * len(sentences)

    def state(self):
        return {}, {"score": np.array([self.score])}

    @classmethod
    def from_state(cls, meta, arrays):
        return cls(float(arrays["score"][0]))


@cache
def sample_tokenizer():
    return Tokenizer.learn(list(read_corpus(SAMPLE)))


def toy_labeller():
    return Labeller(ToyModel(), sample_tokenizer(), "toy")
