"""What the paper takes as given: which words are predicates, and their lemmas and senses."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from srl.sentence import Sentence
from supertag import MaxentTagger, TaggedSentence

_PREDICATE, _OTHER = "predicate", "other"


class Senses(NamedTuple):
    """Each predicate word's commonest sense in the training corpus."""

    by_word: dict[str, str]

    @classmethod
    def learn(cls, corpus: Iterable[Sentence]) -> Senses:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in corpus:
            for frame in sentence.frames:
                if frame.sense:
                    counts[sentence.words[frame.predicate].lower()][frame.sense] += 1
        return cls({word: senses.most_common(1)[0][0] for word, senses in counts.items()})

    def sense(self, word: str) -> str | None:
        return self.by_word.get(word.lower())

    def lemma(self, word: str) -> str:
        return (self.sense(word) or "").rpartition(".")[0] or word.lower()


def train_finder(
    corpus: Sequence[Sentence], pos: Sequence[Sequence[str]] | None, seed: int
) -> MaxentTagger:
    """Learn to tag the predicates, from the sentences that say which they are."""
    tagged, rows = [], []
    for number, sentence in enumerate(corpus):
        if sentence.predicates is not None or sentence.frames:
            marked = {frame.predicate for frame in sentence.frames}
            tags = (_PREDICATE if i in marked else _OTHER for i in range(len(sentence.words)))
            tagged.append(TaggedSentence(sentence.words, tuple(tags)))
            rows.append(pos[number] if pos else ())
    return MaxentTagger.train(tagged, rows if pos else None, seed=seed)


def find_predicates(
    finder: MaxentTagger, sentences: Sequence[Sentence], pos: Sequence[Sequence[str]] | None
) -> list[tuple[int, ...]]:
    """Return each sentence's predicates: those given, or else those that `finder` tags."""
    if all(sentence.predicates is not None for sentence in sentences):
        return [sentence.predicates or () for sentence in sentences]
    tagged = finder.tag([sentence.words for sentence in sentences], pos)
    return [
        tuple(i for i, tag in enumerate(tags) if tag == _PREDICATE)
        if sentence.predicates is None
        else sentence.predicates
        for sentence, (_, tags) in zip(sentences, tagged, strict=True)
    ]
