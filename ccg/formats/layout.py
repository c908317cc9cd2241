"""What the pictures of a derivation share."""

from typing import NamedTuple

from ccg.derivation import Derivation, Parse, Status

_NOTES = {
    Status.FRAGMENTS: "no spanning parse, so these are fragments",
    Status.NARROWED: "over budget, so the lattice was narrowed",
    Status.PRUNED: "over budget, so the forest was pruned",
    Status.CUT: "over budget, so wide spans were not tried",
}


class Cell(NamedTuple):
    start: int
    end: int
    category: str
    rule: str


def as_parse(item: Parse | Derivation) -> Parse:
    return item if isinstance(item, Parse) else Parse((item,))


def note(status: Status) -> str:
    return "; ".join(_NOTES[flag] for flag in status)


def visible(text: str) -> str:
    """Text without the control characters that would steer a terminal or break a line."""
    return "".join("\ufffd" if c < " " or "\x7f" <= c < "\xa0" else c for c in text)


def symbol(node: Derivation) -> str:
    return node.rule.symbol if node.rule else ""


def rows(parse: Parse) -> list[list[Cell]]:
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
