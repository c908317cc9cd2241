"""Text as people leave it: a student reads damaged copies of what its teacher read clean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from srl.sentence import Argument, Frame, Sentence
from supertag.roles import role_number

_COLUMNS = ("words", "pos", "xpos", "lemmas", "feats")
_ARTICLES = ("DT", "DET")  # by tag; headlines drop the short ones
_APOSTROPHES = str.maketrans("", "", "'’")


def splice(sentence: Sentence, start: int, end: int, new: Sentence | None = None) -> Sentence:
    """Put `new`, or nothing, for words start:end, which hold no predicate.

    New words join the arguments that end at `start`. An argument that loses its head is dropped.
    """
    shift = (len(new.words) if new else 0) - (end - start)

    def moved(place: int) -> int:
        return place + shift if place >= end else min(place, start)

    def argument(a: Argument) -> Argument | None:
        if a.head is not None and start <= a.head < end:
            return None
        low, high, head = (None if k is None else moved(k) for k in (a.start, a.end, a.head))
        return Argument(a.role, low, high, head, a.score) if low is None or low != high else None

    def frame(f: Frame) -> Frame:
        arguments = tuple(filter(None, map(argument, f.arguments)))
        particles = tuple([moved(k) for k in f.particles if not start <= k < end])
        return Frame(moved(f.predicate), f.sense, arguments, particles, score=f.score)

    columns: Any = {
        name: own[:start]
        + ((getattr(new, name) or ("_",) * len(new.words)) if new else ())
        + own[end:]
        for name in _COLUMNS
        if (own := getattr(sentence, name))
    }
    predicates = sentence.predicates and tuple(map(moved, sentence.predicates))
    return Sentence(**columns, predicates=predicates, frames=tuple(map(frame, sentence.frames)))


class Damage:
    """Changes a share of the sentences: their case, marks, spelling, or a subject's length."""

    def __init__(self, corpus: Sequence[Sentence], share: float) -> None:
        self.share = share
        # Plain phrases, each after a comma, with which to make a subject as long as a list.
        commas = (_words(s, k, k + 1) for s in corpus for k, w in enumerate(s.words) if w == ",")
        self._phrases = [
            splice(phrase, 0, 0, comma)
            for comma in [next(commas, None)]
            for s in corpus[:4000]
            for a in _subjects(s)
            if comma and a.start is not None and a.end and 1 < a.end - a.start < 12
            if not any(a.start <= f.predicate < a.end for f in s.frames)
            for phrase in [_words(s, a.start, a.end)]
        ]

    def __call__(self, sentence: Sentence, rng: np.random.Generator) -> Sentence:
        if rng.random() >= self.share:
            return sentence
        case, mark, slip, contraction, length = rng.random(5).tolist()
        if mark < 0.5:
            sentence = _without(sentence, _marks(sentence, everywhere=mark < 0.08))
        if length < 0.006:
            sentence = self._lengthened(sentence, rng)
        if case < 0.15 and sentence.pos:
            tagged = enumerate(zip(sentence.words, sentence.pos, strict=True))
            sentence = _without(
                sentence, [k for k, (w, tag) in tagged if tag in _ARTICLES and len(w) < 4]
            )
        words = list(sentence.words)
        if case < 0.3:
            words = [
                w[:1].upper() + w[1:] if len(w) > 3 or mark < 0.25 or not k else w
                for k, w in enumerate(words)
            ]
        elif case < 0.85:
            words = list(map(str.upper if case < 0.55 else str.lower, words))
        if slip < 0.2:
            k = int(rng.integers(len(words)))
            words[k] = _slip(words[k], rng)
        if contraction < 0.5:
            words = _contractions(words, contraction < 0.25)
        return replace(sentence, words=tuple(words))

    def _lengthened(self, sentence: Sentence, rng: np.random.Generator) -> Sentence:
        subject = next(iter(_subjects(sentence)), None)
        if subject and subject.end and self._phrases:
            for k in rng.integers(
                len(self._phrases), size=int(rng.uniform(1.5, 6.5) ** 2)
            ).tolist():
                sentence = splice(sentence, subject.end, subject.end, self._phrases[k])
        return sentence


def _words(sentence: Sentence, start: int, end: int) -> Sentence:
    return Sentence(**{n: own[start:end] for n in _COLUMNS if (own := getattr(sentence, n))})


def _subjects(sentence: Sentence) -> list[Argument]:
    """The likely agents that end just before their predicates."""
    return [
        a
        for f in sentence.frames
        for a in f.arguments
        if a.end == f.predicate and role_number(a.role) == "0" and (a.score or 1) > 0.9
    ]


def _marks(sentence: Sentence, everywhere: bool) -> list[int]:
    last = len(sentence.words) - 1
    places = range(last + 1) if everywhere else [last]
    return [k for k in places if sentence.words[k] in (".", "?", "!", ",", ";", ":")]


def _without(sentence: Sentence, places: list[int]) -> Sentence:
    predicates = {frame.predicate for frame in sentence.frames}
    for k in reversed(places):
        if k not in predicates and len(sentence.words) > 1:
            sentence = splice(sentence, k, k + 1)
    return sentence


def _slip(word: str, rng: np.random.Generator) -> str:
    """A letter lost, doubled, or swapped with the next."""
    if len(word) < 4 or not word.isalpha():
        return word
    k = int(rng.integers(1, len(word) - 1))
    middle = (word[k + 1], word[k] + word[k : k + 2], word[k + 1] + word[k])[rng.integers(3)]
    return word[:k] + middle + word[k + 2 :]


def _contractions(words: list[str], bare: bool) -> list[str]:
    """Lose the apostrophes, or cut at them: "did n't" becomes "did nt" or "didn 't"."""
    for k, word in enumerate(words):
        if k and 1 < len(word) < 4 and "'" in word:
            cut = word.index("'")
            if bare:
                words[k] = word.translate(_APOSTROPHES) or word
            else:
                words[k - 1 : k + 1] = words[k - 1] + word[:cut], word[cut:]
    return words


class Thinning:
    """Passes over half of the plain sentences, to make time for those that hold something rare."""

    def __init__(self, corpus: Sequence[Sentence]) -> None:
        counts = Counter(s.words[f.predicate].lower() for s in corpus for f in s.frames)
        self._common = {word for word, count in counts.items() if count >= 10}

    def __call__(self, sentence: Sentence, rng: np.random.Generator) -> Sentence | None:
        words, frames = sentence.words, sentence.frames
        # A numbered argument that ends well before its predicate is a gap, or is shared.
        far = (
            f.predicate - (a.end or a.head or 0) > 4 and role_number(a.role)
            for f in frames
            for a in f.arguments
            if (a.score or 1) > 0.5
        )
        rare = (words[frame.predicate].lower() not in self._common for frame in frames)
        return sentence if rng.random() < 0.5 or words[-1] == "?" or any(rare) or any(far) else None
