"""A frame as consecutive stretches of its sentence, and the colour family of each role."""

from typing import NamedTuple

from srl.sentence import Argument, Frame, span_of
from supertag.roles import role_number


class Segment(NamedTuple):
    start: int
    end: int
    label: str | None  # a role, "V", "C-V", or None for words outside the frame
    argument: Argument | None = None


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
    number = role_number(label)
    return {"0": "arg0", "1": "arg1"}.get(number, "core") if number else "modifier"
