"""Role names, and the one way that readers put a frame together."""

import re
from collections.abc import Iterable
from functools import lru_cache

from srl.sentence import Argument, Frame

PREDICATE_LABELS = frozenset({"V", "C-V"})
_SHORT_ROLE = re.compile(r"^((?:[CR]-)*)A(?=[0-9]|[AM]\b)")
_COLUMN_MARKS = re.compile(r"[\s|()*]")
_STEM = re.compile(r"((?:[CR]-)*)(A(?:RG)?)([0-9AM](?![A-Z]).*)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def canonical_role(role: str) -> str:
    """Spell a role the long way: `A0` is `ARG0`, and `R-AM-TMP` is `R-ARGM-TMP`."""
    return _SHORT_ROLE.sub(r"\1ARG", role.upper())


def spelling_of(role: str) -> str | None:
    """How a PropBank role begins: "A" for R-AM-TMP, "Arg" for Arg0. None for other roles."""
    match = _STEM.fullmatch(role)
    return match[2] if match else None


@lru_cache(maxsize=4096)
def respell(role: str, spelling: str) -> str:
    """A role as a corpus with this `spelling_of` its roles would have it."""
    match = _STEM.fullmatch(role)
    if match is None or match[2] == spelling:
        return role
    number, rest = match[3][0].upper(), match[3][1:]
    return match[1] + spelling + number + (rest.lower() if spelling.islower() else rest.upper())


def respell_frames(frames: Iterable[Frame], spelling: str) -> tuple[Frame, ...]:
    def spelled(frame: Frame) -> Frame:
        if all(respell(a.role, spelling) == a.role for a in frame.arguments):
            return frame
        arguments = (a._replace(role=respell(a.role, spelling)) for a in frame.arguments)
        return frame._replace(arguments=tuple(arguments))

    return tuple(map(spelled, frames))


def role_cell(role: str) -> str:
    """A role as role columns can hold it, without the characters that they are made of."""
    return _COLUMN_MARKS.sub("_", role)


def position(argument: Argument) -> int:
    """Where an argument begins, whether it has a span or only a head."""
    return argument.start if argument.start is not None else argument.head or 0


def make_frame(
    predicate: int,
    sense: str | None,
    labelled: Iterable[Argument],
    lemma: str | None = None,
    kind: str | None = None,
    score: float | None = None,
) -> Frame:
    """Sort a predicate's labels into arguments and the other words of the predicate."""
    arguments: list[Argument] = []
    words: set[int] = set()
    for argument in labelled:
        if argument.role.upper() in PREDICATE_LABELS:
            start = position(argument)
            words.update(range(start, argument.end or start + 1))
        else:
            arguments.append(argument)
    if len(arguments) > 1:
        arguments.sort(key=position)
    particles = tuple(sorted(words - {predicate})) if words else ()
    return Frame(predicate, sense, tuple(arguments), particles, lemma, kind, score)
