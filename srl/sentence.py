"""Sentences and their frames. Indices count from 0 and spans are half-open."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Argument(NamedTuple):
    """One role filler. A corpus may give only the span or only the head; models give both."""

    role: str  # spelled as in the corpus; a `C-` or `R-` piece is an argument of its own
    start: int | None = None
    end: int | None = None
    head: int | None = None
    score: float | None = None
    text: str | None = None
    description: str | None = None  # from the frame files: "eater"


class Frame(NamedTuple):
    """A predicate and its arguments, in sentence order. The `V` label is not an argument."""

    predicate: int
    sense: str | None = None
    arguments: tuple[Argument, ...] = ()
    particles: tuple[int, ...] = ()  # the other words marked `V` or `C-V`: "up" in "give up"


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words, with whatever else is known. A column that the input lacks is None."""

    words: tuple[str, ...]
    id: str | None = None
    pos: tuple[str, ...] | None = None  # UPOS where the corpus has it, else its only tag set
    xpos: tuple[str, ...] | None = None
    lemmas: tuple[str, ...] | None = None
    feats: tuple[str, ...] | None = None  # "Case=Nom|Number=Sing", or "_"
    predicates: tuple[int, ...] | None = None  # None: a model finds them; () : there are none
    frames: tuple[Frame, ...] = ()
    text: str | None = None
    offsets: tuple[tuple[int, int], ...] | None = None  # each word's place in the untouched text
    error: str | None = None  # why a model refused the sentence
    # Treebank data, which only the `gold`, `synt-tag` and `sem-tag` methods may read.
    tree: str | None = None  # Penn brackets, words included
    # What a reader keeps so that a writer can give back the other columns and comments.
    source: Any = field(default=None, compare=False, repr=False)
