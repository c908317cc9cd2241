"""New training sentences from old: content words change places with others of their kind.

A corpus is soon learned by heart. When its words keep changing, the network must learn from their
morphology and order instead.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from srl.sentence import Sentence
from supertag.roles import role_number

Kind = tuple[str, ...]  # the POS, the other tags, and the modifier role that the word is in
_UNTOUCHED = 0.3  # the share of sentences that stay as they are
# A POS is of function words, which stay, if its 20 commonest words are 60% of its tokens.
_COMMONEST, _CLOSED = 20, 0.6


def _kinds(sentence: Sentence) -> Iterator[tuple[int, Kind]]:
    """Each word that is no predicate, with its kind. A time must be swapped for a time."""
    if sentence.pos is None:
        return
    roles = [""] * len(sentence.words)
    arguments = [a for frame in sentence.frames for a in frame.arguments]
    for a in sorted(arguments, key=lambda a: (a.start or 0) - (a.end or 0)):  # the innermost last
        for i in [a.head or 0] if a.start is None else range(a.start, a.end or 0):
            roles[i] = "" if role_number(a.role) else a.role
    fixed = {i for frame in sentence.frames for i in (frame.predicate, *frame.particles)}
    columns = [column for column in (sentence.pos, sentence.xpos, sentence.feats) if column]
    for i, kind in enumerate(zip(*columns, roles, strict=True)):
        if i not in fixed:
            yield i, kind


class Swaps:
    def __init__(self, corpus: Sequence[Sentence], rate: float) -> None:
        self._rate = rate
        words: dict[Kind, list[tuple[str, str]]] = defaultdict(list)
        by_pos: dict[str, Counter[str]] = defaultdict(Counter)
        for s in corpus:
            for i, kind in _kinds(s):
                words[kind].append((s.words[i], s.lemmas[i] if s.lemmas else "_"))
                by_pos[kind[0]][s.words[i].lower()] += 1
        content = {
            pos
            for pos, counts in by_pos.items()
            if sum(n for _, n in counts.most_common(_COMMONEST)) < _CLOSED * counts.total()
        }
        self._words = {kind: found for kind, found in words.items() if kind[0] in content}

    def __call__(self, sentence: Sentence, rng: np.random.Generator) -> Sentence:
        if rng.random() < _UNTOUCHED:
            return sentence
        words, lemmas = list(sentence.words), list(sentence.lemmas or sentence.words)
        chances, picks = rng.random((2, len(words))).tolist()
        for i, kind in _kinds(sentence):
            if chances[i] < self._rate and (others := self._words.get(kind)):
                words[i], lemmas[i] = others[int(picks[i] * len(others))]
        return replace(sentence, words=tuple(words), lemmas=sentence.lemmas and tuple(lemmas))
