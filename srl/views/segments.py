"""A frame as consecutive stretches of its sentence, and the colour family of each role."""

import re
from typing import NamedTuple

from srl.sentence import Argument, Frame, Sentence


class Segment(NamedTuple):
    start: int
    end: int
    label: str | None  # a role, "V", "C-V", or None for words outside the frame
    argument: Argument | None = None


def span_of(argument: Argument) -> tuple[int, int]:
    """The argument's span, or its head word where a corpus gives heads only."""
    if argument.start is not None and argument.end is not None:
        return argument.start, argument.end
    assert argument.head is not None
    return argument.head, argument.head + 1


def span_text(sentence: Sentence, start: int, end: int) -> str:
    """The words as they stand in the text, where that is known; else joined by spaces."""
    text, offsets, words = sentence.text, sentence.offsets, sentence.words
    if text and offsets and start < end:
        # Offsets may count from the start of a longer text that the sentence was cut from.
        base = offsets[0][0] - text.find(words[0])
        piece = text[offsets[start][0] - base : offsets[end - 1][1] - base]
        if piece.startswith(words[start]) and piece.endswith(words[end - 1]):
            return piece
    return " ".join(words[start:end])


def segments(frame: Frame, length: int) -> list[Segment]:
    """Cover the `length` words exactly once. An argument that would overlap is left out."""
    end = frame.predicate + 1
    while end in frame.particles:
        end += 1
    wanted = [
        Segment(frame.predicate, end, "V"),
        *(Segment(*span_of(argument), argument.role, argument) for argument in frame.arguments),
        *(Segment(word, word + 1, "C-V") for word in frame.particles),
    ]
    kept: list[Segment] = []
    for segment in wanted:
        if all(segment.end <= other.start or other.end <= segment.start for other in kept):
            kept.append(segment)
    covered, position = [], 0
    for segment in sorted(kept, key=lambda segment: segment.start):
        if position < segment.start:
            covered.append(Segment(position, segment.start, None))
        covered.append(segment)
        position = segment.end
    if position < length:
        covered.append(Segment(position, length, None))
    return covered


def family(label: str) -> str:
    """One of "verb", "arg0", "arg1", "core" (the other numbered roles) and "modifier"."""
    if label in ("V", "C-V"):
        return "verb"
    number = re.match(r"(?:[CR]-)?A(?:RG)?(\d)", label, re.IGNORECASE)
    return {"0": "arg0", "1": "arg1"}.get(number[1], "core") if number else "modifier"
