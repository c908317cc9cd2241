"""Sentences and their frames. Indices count from 0 and spans are half-open."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

KINDS = ("verb", "auxiliary", "noun", "adjective")
_COLUMNS = ("pos", "xpos", "lemmas", "feats", "offsets")  # a cell for each word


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
    lemma: str | None = None
    kind: str | None = None  # one of `KINDS`, where the model can tell
    score: float | None = None  # the model's confidence that the word is a predicate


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
    # The word ranges of a text that holds several sentences; None for a single sentence.
    sentences: tuple[tuple[int, int], ...] | None = None

    def parts(self) -> list[Sentence]:
        """Each of its sentences alone, with words renumbered from 0 and offsets unchanged.

        The parts of several get the ids `ID:1`, `ID:2` and so on, and only their own errors.
        """
        if not self.sentences or len(self.sentences) == 1:
            return [self]
        errors = dict(re.findall(r"^sentence (\d+): (.*)", self.error or "", re.MULTILINE))
        frames: list[list[Frame]] = [[] for _ in self.sentences]
        predicates: list[list[int]] = [[] for _ in self.sentences]
        starts = [start for start, _ in self.sentences]
        for frame in self.frames:
            part = bisect_right(starts, frame.predicate) - 1
            frames[part].append(_shifted(frame, -starts[part]))
        for word in self.predicates or ():
            part = bisect_right(starts, word) - 1
            predicates[part].append(word - starts[part])
        parts = []
        for i, (start, end) in enumerate(self.sentences):
            columns: Any = {k: cells[start:end] for k in _COLUMNS if (cells := getattr(self, k))}
            alone = Sentence(
                self.words[start:end],
                None if self.id is None else f"{self.id}:{i + 1}",
                predicates=None if self.predicates is None else tuple(predicates[i]),
                frames=tuple(frames[i]),
                text=span_text(self, start, end) if self.text and self.offsets else None,
                error=errors.get(str(i + 1)) if errors else self.error,
                source=self.source,
                **columns,
            )
            parts.append(alone)
        return parts


def join_parts(whole: Sentence, parts: Sequence[Sentence]) -> Sentence:
    """The inverse of `parts`: `whole`, with the words and frames of its sentences."""
    starts = [0, *accumulate(len(part.words) for part in parts)]
    placed = list(zip(parts, starts, strict=False))
    columns: dict[str, Any] = {}
    for key in ("words", *_COLUMNS):
        cells = [getattr(part, key) for part in parts]
        columns[key] = None if None in cells else tuple(chain.from_iterable(cells))
    known = any(part.predicates is not None for part in parts)
    predicates = (at + word for part, at in placed for word in part.predicates or ())
    errors = [f"sentence {i}: {part.error}" for i, part in enumerate(parts, 1) if part.error]
    several = len(parts) > 1
    return replace(
        whole,
        predicates=tuple(predicates) if known else whole.predicates,
        frames=tuple([_shifted(frame, at) for part, at in placed for frame in part.frames]),
        error="\n".join(errors) or None if several else parts[0].error,
        sentences=tuple(pairwise(starts)) if several else None,
        **columns,
    )


def _shifted(frame: Frame, by: int) -> Frame:
    if not by:
        return frame
    predicate, sense, arguments, particles, lemma, kind, score = frame
    moved = [
        Argument(
            role,
            None if start is None else start + by,
            None if end is None else end + by,
            None if head is None else head + by,
            sure,
            text,
            description,
        )
        for role, start, end, head, sure, text, description in arguments
    ]
    particles = particles and tuple(word + by for word in particles)
    return Frame(predicate + by, sense, tuple(moved), particles, lemma, kind, score)


def span_of(argument: Argument) -> tuple[int, int]:
    """The argument's span, or its head word where a corpus gives heads only."""
    if argument.start is not None and argument.end is not None:
        return argument.start, argument.end
    assert argument.head is not None
    return argument.head, argument.head + 1


def text_origin(sentence: Sentence) -> int | None:
    """The offset at which `text` begins, since it may be cut from a longer one. None if unknown."""
    text, offsets, words = sentence.text, sentence.offsets, sentence.words
    if text and offsets:
        (first, _), (last, _) = offsets[0], offsets[-1]
        for origin in (0, first - text.find(words[0])):
            if text.startswith(words[0], first - origin) and text.startswith(
                words[-1], last - origin
            ):
                return origin
    return None


def span_text(sentence: Sentence, start: int, end: int) -> str:
    """The words as they stand in the text, where that is known; else joined by spaces."""
    text, offsets, origin = sentence.text, sentence.offsets, text_origin(sentence)
    if text and offsets and origin is not None and start < end:
        return text[offsets[start][0] - origin : offsets[end - 1][1] - origin]
    return " ".join(sentence.words[start:end])
