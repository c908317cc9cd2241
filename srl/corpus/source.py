"""What every reader shares: where a sentence came from, and what becomes of a fault."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from ccg.errors import InputError

type OnError = Callable[[InputError], None]


class Source(NamedTuple):
    """Where a sentence came from, with what a writer needs to give the rest of it back."""

    layout: str
    path: str
    line: int
    kept: Any = None


def refuse(error: InputError) -> None:
    """What a malformed sentence gets by default."""
    raise error


def warn(error: InputError) -> None:
    """What a file that is passed over gets by default."""
    warnings.warn(str(error), stacklevel=2)
