"""Role names, and the one way that readers put a frame together."""

import re
from collections.abc import Iterable
from functools import lru_cache

from srl.sentence import Argument, Frame

PREDICATE_LABELS = frozenset({"V", "C-V"})
_SHORT_ROLE = re.compile(r"^((?:[CR]-)*)A(?=[0-9]|[AM]\b)")


@lru_cache(maxsize=4096)
def canonical_role(role: str) -> str:
    """Spell a role the long way: `A0` is `ARG0`, and `R-AM-TMP` is `R-ARGM-TMP`."""
    return _SHORT_ROLE.sub(r"\1ARG", role.upper())


def position(argument: Argument) -> int:
    """Where an argument begins, whether it has a span or only a head."""
    return argument.start if argument.start is not None else argument.head or 0


def make_frame(predicate: int, sense: str | None, labelled: Iterable[Argument]) -> Frame:
    """Sort a predicate's labels into arguments and the other words of the predicate."""
    arguments: list[Argument] = []
    particles: set[int] = set()
    for argument in labelled:
        if argument.role.upper() in PREDICATE_LABELS:
            start = position(argument)
            particles.update(range(start, argument.end or start + 1))
        else:
            arguments.append(argument)
    arguments.sort(key=position)
    return Frame(predicate, sense, tuple(arguments), tuple(sorted(particles - {predicate})))
