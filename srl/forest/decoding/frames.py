"""From chosen senses and arguments, as arrays, to `Frame`s."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from srl.forest.inventory.senses import Candidate
from srl.forest.inventory.vocabulary import PARTICLE, Vocabulary
from srl.sentence import Argument, Frame
from supertag.roles import role_number

_make: Any = tuple.__new__  # a named tuple in a third of its constructor's time
_NO_MEANINGS: Mapping[str, str] = frozendict()

# By the start of a tag: Penn's and the universal ones.
_KINDS = frozendict(
    {"VB": "verb", "MD": "verb", "VERB": "verb", "AUX": "auxiliary", "NN": "noun", "NOUN": "noun"}
    | {"PROPN": "noun", "JJ": "adjective", "ADJ": "adjective"}
)


def tag_kind(tag: str) -> str | None:
    return next((kind for start, kind in _KINDS.items() if tag.upper().startswith(start)), None)


class Found(NamedTuple):
    """Some predicates and their spans. Word numbers count over the batch."""

    predicates: np.ndarray
    firsts: np.ndarray  # by predicate: the first word of its sentence
    senses: Sequence[Candidate | None]  # by predicate
    spans: np.ndarray  # [spans, 5]: the predicate's number here, role, first word, last word, head
    chances: np.ndarray  # by span

    def rows(self, scores: np.ndarray) -> list[list[tuple[int, int, int, int, float]]]:
        """Each predicate's spans as (role, first, last, head, score), counting in its sentence."""
        owner, role, *words = self.spans.T
        own = (words - self.firsts[owner]).tolist()
        flat: list[Any] = list(zip(role.tolist(), *own, scores.tolist(), strict=True))
        bounds = owner.searchsorted(np.arange(len(self.predicates) + 1)).tolist()
        return [flat[low:high] for low, high in pairwise(bounds)]


class FrameMaker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._roles = [(role, role_number(role) or "") for role in vocabulary.roles]
        self._kinds = list(map(tag_kind, vocabulary.pos))
        self._rolesets = vocabulary.senses.roles
        self._auxiliaries = frozenset(vocabulary.senses.auxiliaries)

    def __call__(
        self, found: Found, scores: np.ndarray, chances: np.ndarray, pos: np.ndarray
    ) -> list[Frame]:
        """`scores` are by span; `chances` and `pos`, a tag's number, are by predicate."""
        roles, frames = self._roles, []
        for predicate, candidate, rows, chance, tag in zip(
            (found.predicates - found.firsts).tolist(),
            found.senses,
            found.rows(scores.round(4)),
            chances.astype(float).round(4).tolist(),
            pos.tolist(),
            strict=True,
        ):
            sense, _, lemma, verb_lemma, _ = candidate or (None,) * 5
            meanings = self._rolesets.get(sense or "") or _NO_MEANINGS
            arguments, particles = [], []
            for number, first, last, head, score in rows:
                role, key = roles[number]
                if role == PARTICLE:
                    particles.append(head)
                else:
                    fields = role, first, last + 1, head, score, None, meanings.get(key) or None
                    arguments.append(_make(Argument, fields))
            kind = self._kinds[tag]
            if kind in ("verb", "auxiliary"):  # UD tags a copula AUX, but it has arguments
                helps = not arguments and (kind == "auxiliary" or sense in self._auxiliaries)
                kind = "auxiliary" if helps else "verb"
            lemma = lemma if kind in ("noun", "adjective") else verb_lemma
            whole = predicate, sense, tuple(arguments), tuple(particles), lemma, kind, chance
            frames.append(_make(Frame, whole))
        return frames
