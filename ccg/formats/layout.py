"""What the pictures of a derivation share.

A derivation draws itself, so the pictures know it by these protocols and do not import it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, Self

from ccg.category import Category
from ccg.grammar.rules import Rule


class Constituent(Protocol):
    """A `Derivation`."""

    category: Category
    rule: Rule | None
    word: str | None

    @property
    def children(self) -> Sequence[Self]: ...
    def spans(self, start: int = 0) -> Iterator[tuple[Self, int, int]]: ...


class Analysis(Protocol):
    """A `Parse`."""

    @property
    def fragments(self) -> Sequence[Constituent]: ...
    @property
    def dependencies(self) -> Sequence[tuple[int, Category, int, int]]: ...
    @property
    def words(self) -> Sequence[str]: ...
    @property
    def note(self) -> str: ...
    @property
    def id(self) -> str | None: ...


class Drawable(Protocol):
    """Either of the two."""

    def as_parse(self) -> Analysis: ...


class Cell(NamedTuple):
    """A constituent in a picture, under its words."""

    start: int
    end: int
    category: str
    rule: str


def field(text: str | None) -> str:
    """Text as one field of a format that splits on white space."""
    return "_".join((text or "").split()) or "_"


def visible(text: str) -> str:
    """Text without the control characters that would steer a terminal or break a line."""
    return "".join("\ufffd" if c < " " or "\x7f" <= c < "\xa0" else c for c in text)


def symbol(node: Constituent) -> str:
    return node.rule.symbol if node.rule else ""


def rows(parse: Analysis) -> list[list[Cell]]:
    """Supertags, then each constituent in the first row below its children, from left to right."""
    table: list[list[Cell]] = []
    heights: list[int] = []
    offset = 0
    for fragment in parse.fragments:
        for node, start, offset in fragment.spans(offset):  # noqa: B020
            heights.append(max([heights.pop() + 1 for _ in node.children], default=0))
            if heights[-1] == len(table):
                table.append([])
            table[heights[-1]].append(Cell(start, offset, str(node.category), symbol(node)))
    return table
