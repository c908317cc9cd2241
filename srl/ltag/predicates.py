"""Which words are predicates, and in what sense: each word's commonest answer in training."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from srl.ltag.candidates import Parse
from srl.sentence import Sentence


def _keys(parse: Parse, word: int) -> tuple[str, str]:
    """A word with its part of speech, and what stands for both when that pair is new."""
    frame = parse.frames[word]
    use = f"{frame.pos[0]} {frame.projections[0] == frame.pos}"  # an auxiliary projects nothing
    return f"{use} {parse.words[word]}", use


class Predicates(NamedTuple):
    """A table of words' commonest readings in training."""

    usual: dict[str, bool]  # by key, whether it is mostly a predicate
    senses: dict[str, str]  # by key, and by the word alone

    @classmethod
    def learn(cls, corpus: Sequence[Sentence], parses: Iterable[Parse]) -> Predicates:
        votes: dict[str, int] = defaultdict(int)
        senses: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence, parse in zip(corpus, parses, strict=True):
            marked = {frame.predicate: frame.sense for frame in sentence.frames}
            for word in range(len(sentence.words)):
                keys = _keys(parse, word)
                for key in keys:
                    votes[key] += 1 if word in marked else -1
                if sense := marked.get(word):
                    senses[keys[0]][sense] += 1
                    senses[parse.words[word]][sense] += 1
        return cls(
            {key: vote > 0 for key, vote in votes.items()},
            {key: seen.most_common(1)[0][0] for key, seen in senses.items()},
        )

    def find(self, parse: Parse) -> tuple[int, ...]:
        keys = (_keys(parse, word) for word in range(len(parse.words)))
        usual = self.usual
        return tuple(w for w, (key, use) in enumerate(keys) if usual.get(key, usual.get(use)))

    def sense(self, parse: Parse, word: int) -> str:
        spelled = parse.words[word]
        return self.senses.get(_keys(parse, word)[0]) or self.senses.get(spelled, f"{spelled}.01")

    def lemma(self, parse: Parse, word: int) -> str:
        return self.sense(parse, word).rsplit(".", 1)[0]
