"""What the grammar is told of a batch: its words, their tags and their frames, as arrays."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ccg.errors import InputError
from srl.forest.inventory.vocabulary import PARTICLE
from srl.forest.syntax.forests import runs
from srl.sentence import Frame
from supertag.roles import role_number, role_piece

# What a role says of syntax: a complement, an adjunct, or a relative word that stands for one.
CORE, ADJUNCT, REFERENCE = range(3)
# The columns of `Evidence.arguments`.
PREDICATE, FIRST, LAST, KIND, ROLE = range(5)


class Evidence(NamedTuple):
    """Word numbers count over the batch."""

    text: list[str]
    starts: np.ndarray  # sentence s is words starts[s]:starts[s + 1]
    marks: np.ndarray  # the word is punctuation
    seeded: np.ndarray  # [words, categories]: their chances under the seed lexicon
    tags: np.ndarray  # [words, attribute values]: their chances, the POS first
    values: np.ndarray  # [words, attributes]: the likeliest of each; 0 is an unmarked feature
    predicates: np.ndarray
    arguments: np.ndarray  # [arguments, 5], by predicate; a head alone is a span of one word
    spans: bool  # the arguments are whole spans, and not heads

    def select(self, sentences: np.ndarray) -> tuple[Evidence, np.ndarray]:
        """Some of the sentences, in rising order, and the numbers that their words have here."""
        words, starts = runs(self.starts, sentences)
        numbers = np.full(self.starts[-1], -1)
        numbers[words] = np.arange(len(words))
        predicates = numbers[self.predicates]
        arguments = self.arguments[numbers[self.arguments[:, PREDICATE]] >= 0]
        arguments[:, :KIND] = numbers[arguments[:, :KIND]]
        by_word = (part[words] for part in (self.marks, self.seeded, self.tags, self.values))
        text = [self.text[word] for word in words.tolist()]
        frames = predicates[predicates >= 0], arguments
        return Evidence(text, starts, *by_word, *frames, self.spans), words  # type: ignore


@cache
def role_kind(role: str) -> int:
    if role_piece(role) == "R":
        return REFERENCE
    # PropBank's PRR is the noun of a light verb, which is its object.
    return CORE if role_number(role) or role.upper().endswith("-PRR") else ADJUNCT


def frame_arrays(
    frames: Sequence[Sequence[Frame]],
    starts: np.ndarray,
    role_id: Callable[[str], int],
    spans: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The `predicates` and `arguments` of each sentence's frames. An unknown role is -1."""
    predicates: list[int] = []
    rows: list[tuple[int, ...]] = []
    for (start, stop), own in zip(pairwise(starts.tolist()), frames, strict=True):
        for frame in sorted(own, key=lambda frame: frame.predicate):
            predicate = start + frame.predicate
            predicates.append(predicate)
            count = len(rows)
            for role, first, end, head, *_ in frame.arguments:
                if first is None or end is None or (head is not None and not spans):
                    first, end = head or 0, (head or 0) + 1
                rows.append(
                    (predicate, start + first, start + end - 1, role_kind(role), role_id(role))
                )
            for word in frame.particles:
                word += start
                rows.append((predicate, word, word, ADJUNCT, role_id(PARTICLE)))
            # Given frames reach kernels, which check no bounds.
            if not start <= predicate < stop or not all(
                start <= row[FIRST] <= row[LAST] < stop for row in rows[count:]
            ):
                raise InputError(
                    f"the frame of predicate {frame.predicate} names a word outside its sentence "
                    f"of {stop - start}; count from 0, and end a span after its last word"
                )
    return np.array(predicates, np.int64), np.array(rows, np.int64).reshape(-1, 5)
