"""How long work reports on itself. The library is silent unless the caller passes a callback."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int | None, note: str = "") -> None:
        """`done` of `total` steps of `task` are finished; a `note` is a line worth keeping."""


def silent(task: str, done: int, total: int | None, note: str = "") -> None:
    """The default `Progress`."""
