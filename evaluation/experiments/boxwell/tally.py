"""What is kept of a model's labelling: each sentence's counts, for scores and the bootstrap."""

from collections.abc import Sequence
from typing import NamedTuple

from evaluation.scoring import Counts, add_counts, score_head_in_span
from srl.sentence import Sentence

Rows = Sequence[Sequence[int]]  # each sentence's correct, predicted and gold items


class Row(NamedTuple):
    """What the test sentences come as, the model, and the setup of its charts, if it has any."""

    condition: str
    model: str
    setup: str | None = None


class Tally(NamedTuple):
    """Counts by head in span: of all items, predicates included, and of two kinds of argument."""

    items: Rows
    modifiers: Rows
    others: Rows

    @classmethod
    def of(cls, gold: Sequence[Sentence], labelled: Sequence[Sentence]) -> Tally:
        scores = (
            score_head_in_span(gold, labelled, count_predicate=True),
            score_head_in_span(gold, labelled, roles=lambda role: "ARGM" in role),
            score_head_in_span(gold, labelled, roles=lambda role: "ARGM" not in role),
        )
        return cls(*(score.sentences for score in scores))

    @property
    def total(self) -> Counts:
        return add_counts(self.items)

    @property
    def arguments(self) -> Counts:
        return add_counts([*self.modifiers, *self.others])


Results = dict[Row, Tally]  # on one test split
