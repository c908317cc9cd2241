"""Choosing a sense with the roles in view, and telling what kind of word a predicate is."""

import math
from collections.abc import Mapping, Sequence

from srl.forest.decoding.constraints import Option
from srl.forest.inventory.senses import Candidate
from srl.forest.inventory.vocabulary import PARTICLE
from supertag.roles import role_number

_UNMARKED = 0.01  # how often a phrasal sense goes with a word that is not taken for its particle
_SURE = 0.8  # no sense vetoes a role that is likelier than this, if another sense has the role

# By the start of a tag: Penn's and the universal ones.
_KINDS = frozendict(
    {"VB": "verb", "MD": "verb", "VERB": "verb", "AUX": "auxiliary", "NN": "noun", "NOUN": "noun"}
    | {"PROPN": "noun", "JJ": "adjective", "ADJ": "adjective"}
)


def tag_kind(tag: str) -> str | None:
    return next((kind for start, kind in _KINDS.items() if tag.upper().startswith(start)), None)


def choose_sense(
    candidates: Sequence[Candidate],
    chances: Sequence[float],
    options: list[Option],
    rolesets: Mapping[str, Mapping[str, str]],
    words: Sequence[str] | None,
) -> tuple[Candidate, list[Option]]:
    """The sense that best fits the options, and the options that it leaves.

    `words` are the sentence's, or None for a model that marks no particles.
    """

    def illegal(candidate: Candidate, option: Option) -> bool:
        legal, number = rolesets.get(candidate.sense), role_number(option.role)
        return bool(legal and number and number not in legal)

    def fit(candidate: Candidate, chance: float) -> float:
        if candidate.particle and words:
            marked = [o for o in options if o.role == PARTICLE]
            chance *= _UNMARKED + sum(
                o.score for o in marked if words[o.last].lower() == candidate.particle
            )
        # Squared, because a scorer is surer of a wrong sense than of a wrong role.
        return chance * math.prod([1.01 - o.score for o in options if illegal(candidate, o)]) ** 2

    fits = list(map(fit, candidates, chances)) if len(candidates) > 1 else [1.0]
    best = fits.index(max(fits))
    chosen, bar = candidates[best], min(chances[best], _SURE)
    return chosen, [
        o
        for o in options
        if not illegal(chosen, o) or (o.score > bar and not all(illegal(c, o) for c in candidates))
    ]
