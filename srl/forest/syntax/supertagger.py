"""The supertagger: a small BiLSTM over each word, its tags and its part in the frames."""

from dataclasses import dataclass

import numpy as np

from ccg.base.arrayfile import Arrays
from ccg.base.jit import jit
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.syntax.evidence import CORE, FIRST, KIND, LAST, PREDICATE, ROLE, Evidence
lazy from srl.forest.scorers.network import Initialiser

F = np.float32
_CUES = 20  # rows of the table of features that one word may have
_LAYERS = 2
_DROPOUT, _WORD_DROPOUT = 0.1, 0.2
_KINDS = 3
_RIGHT = 4  # numbered roles on a predicate's right are counted below this, and so on its left


@dataclass(frozen=True)
class Supertagger:
    """The sizes of its inputs and layers."""

    words: int
    pos: int
    tags: int
    roles: int
    categories: int
    hidden: int

    def initial_weights(self, rng: np.random.Generator | None) -> Arrays:
        new, width = Initialiser(rng), 2 * self.hidden
        block = 2 * (self.roles + 1 + _KINDS * self.pos)
        new.normal("features", 0.1, self.words + _RIGHT**2 + 4 * block, width)
        new.normal("tags", 0.3, self.tags, width)
        for layer in range(_LAYERS):
            new.lstm(f"layer{layer}", width, self.hidden)
        new.linear("categories", width, self.categories, 0.1)
        return new.weights

    def __call__(self, tape: Tape, evidence: Evidence, words: np.ndarray) -> Tensor:
        """[words, categories]: logits, to be added to the seed's. `words` are numbers, or -1."""
        cues = np.full((len(words), _CUES), -1, np.int32)
        cues[:, 0] = words
        if tape.rng:
            cues[tape.rng.random(len(words)) < _WORD_DROPOUT, 0] = -1
        pos = np.ascontiguousarray(evidence.values[:, 0])
        sizes = self.words, self.roles + 1, self.pos
        _frame_cues(evidence.predicates, evidence.arguments, pos, *sizes, cues)
        x = tape.add(tape.embed("features", cues), tape.project(evidence.tags, "tags"))
        for layer in range(_LAYERS):
            inputs = tape.linear(tape.dropout(x, _DROPOUT), f"layer{layer}")
            x = tape.add(x, tape.bilstm(inputs, f"layer{layer}.recurrent", evidence.starts, 0))
        return tape.linear(tape.dropout(x, _DROPOUT), "categories")


@jit
def _frame_cues(
    predicates: np.ndarray,
    arguments: np.ndarray,
    pos: np.ndarray,
    words: int,
    roles: int,
    tags: int,
    cues: np.ndarray,
) -> None:
    """Give each word the rows that say what it is in the frames, after column 0 of `cues`.

    An argument is told to its predicate and to its first and last words: its role, its side, and
    the tag at the other end. A predicate also learns how many numbered roles lie on each side.
    """
    used, cores = np.full(len(pos), 2), np.zeros((len(pos), 2), np.int64)
    half = roles + _KINDS * tags
    for k in range(len(arguments)):
        predicate, first, last = arguments[k, PREDICATE], arguments[k, FIRST], arguments[k, LAST]
        side, kind = int(first > predicate), arguments[k, KIND]
        cores[predicate, side] += kind == CORE
        for place in range(3):
            word, other, block = predicate, first, 0
            if place:
                word, other = first if place == 1 else last, predicate
                block = place if first < last else 3
            if used[word] + 2 <= cues.shape[1] and (place < 2 or first < last):
                row = words + _RIGHT**2 + (2 * block + side) * half
                cues[word, used[word]] = row + arguments[k, ROLE] + 1
                cues[word, used[word] + 1] = row + roles + kind * tags + pos[other]
                used[word] += 2
    for word in predicates:
        left, right = min(cores[word, 0], _RIGHT - 1), min(cores[word, 1], _RIGHT - 1)
        cues[word, 1] = words + left * _RIGHT + right
