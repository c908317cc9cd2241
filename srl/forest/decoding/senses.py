"""Choosing each predicate's sense with its roles in view, and the spans that the sense leaves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit
from srl.forest.decoding.constraints import Constraints
from srl.forest.decoding.pairs import Pairs
from srl.forest.decoding.scores import Candidates
from srl.forest.inventory.senses import number_bit
from srl.forest.inventory.vocabulary import PARTICLE
from supertag.roles import role_number

_UNMARKED = 0.01  # how often a phrasal sense goes with a word that is not taken for its particle
_SURE = 0.8  # no sense vetoes a role that is likelier than this, if another sense has the role
_BIT, _ONCE, _BASE, _IS_PARTICLE = range(4)  # what a kernel knows of each role
_NO_BASE = -1


class Choice(NamedTuple):
    senses: np.ndarray  # by predicate: which of its candidates, or -1 if it has none
    kept: np.ndarray  # by span
    quarrels: np.ndarray  # by predicate: its kept spans break a constraint, so need the `Decoder`


class SenseChooser:
    def __init__(self, roles: Sequence[str], constraints: Constraints, threshold: float) -> None:
        self.threshold = float(threshold)
        ids = {role: number for number, role in enumerate(roles)}
        bases = [ids.get(b, len(roles)) if b else _NO_BASE for b in map(constraints.needs, roles)]
        rows = [
            (number_bit(role_number(role)), constraints.once(role), base, role == PARTICLE)
            for role, base in zip(roles, bases, strict=True)
        ]
        self._roles = np.array(rows, np.int64).reshape(-1, 4)

    def __call__(
        self,
        candidates: Candidates,
        logits: np.ndarray,
        pairs: Pairs,
        spans: np.ndarray,
        chances: np.ndarray,
        keys: np.ndarray,
        doubts: bool,
    ) -> Choice:
        """Choose among `candidates`, and among `spans` as `likely_spans` gives them.

        `keys` are the batch's `word_key`s. With `doubts`, unlikely spans are kept too.
        """
        count = len(pairs.predicates)
        found = Choice(np.empty(count, np.int64), np.empty(len(spans), bool), np.empty(count, bool))
        by_span = spans, chances, pairs.window[spans[:, 0]], keys[pairs.word[spans[:, 1]]]
        by_sense = candidates.counts, candidates.rules, np.ascontiguousarray(logits, np.float32)
        _choose(*by_span, *by_sense, self._roles, self.threshold, doubts, *found)
        return found


@jit
def _choose(
    spans: np.ndarray,
    chances: np.ndarray,
    owners: np.ndarray,
    keys: np.ndarray,
    counts: np.ndarray,
    rules: np.ndarray,
    logits: np.ndarray,
    roles: np.ndarray,
    threshold: float,
    doubts: bool,
    senses: np.ndarray,
    kept: np.ndarray,
    quarrels: np.ndarray,
) -> None:
    """`owners` and `keys` are each span's predicate, and the key of its last word."""
    particles = False
    for role in range(len(roles)):
        particles |= roles[role, _IS_PARTICLE] > 0
    seen = np.zeros(len(roles) + 1, np.int64)  # by role: one past the last predicate that had it
    high = stop = 0
    for w in range(len(counts)):
        low, first, stop = high, stop, stop + counts[w]
        # A span that loses matters only as a particle, or as the base of a `C-` or `R-` piece.
        every = doubts
        while high < len(spans) and owners[high] == w:
            every |= chances[high] > threshold and roles[spans[high, 2], _BASE] != _NO_BASE
            high += 1
        for s in range(low, high):
            kept[s] = every or chances[s] > threshold or roles[spans[s, 2], _IS_PARTICLE] > 0

        peak, total, allowed = -np.inf, 0.0, 0
        for c in range(first, stop):
            peak = logits[c] if logits[c] > peak else peak
            allowed |= rules[c, 0]
        best, best_fit = first, -1.0
        for c in range(first, stop):
            fit, marked = np.exp(logits[c] - peak), _UNMARKED
            total += fit
            for s in range(low, high):
                if kept[s] and roles[spans[s, 2], _BIT] & ~rules[c, 0]:
                    # Squared, because a scorer is surer of a wrong sense than of a wrong role.
                    fit *= (1.01 - chances[s]) * (1.01 - chances[s])
                if roles[spans[s, 2], _IS_PARTICLE] and keys[s] == rules[c, 1]:
                    marked += chances[s]
            fit *= marked if particles and rules[c, 1] >= 0 else 1.0
            if fit > best_fit:
                best, best_fit = c, fit
        senses[w] = best - first if counts[w] else -1

        last, quarrels[w] = -1, False
        for s in range(low, high):
            role = spans[s, 2]
            if counts[w] and roles[role, _BIT] & ~rules[best, 0]:
                sure = chances[s] > _SURE or chances[s] > np.exp(logits[best] - peak) / total
                kept[s] &= sure and roles[role, _BIT] & allowed > 0
            if kept[s] and chances[s] > threshold:
                base = roles[role, _BASE]
                twice = roles[role, _ONCE] > 0 and seen[role] > w
                quarrels[w] |= spans[s, 0] <= last or twice or (base >= 0 and seen[base] <= w)
                last, seen[role] = spans[s, 1], w + 1
        # Nearly always, the spans that gain have no quarrel, and are the answer.
        if not (quarrels[w] or doubts):
            for s in range(low, high):
                kept[s] &= chances[s] > threshold
