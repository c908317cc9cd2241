"""Start-end columns, in which `(ARG0*` opens a phrase and `*)` closes it: roles and trees."""

import re
from collections.abc import Sequence

from ccg.errors import InputError
from srl.corpus.blocks import BLANK, Block
from srl.corpus.roles import role_cell
from srl.sentence import Argument, Frame

_CELL = re.compile(r"((?:\([^()*]*)*)\*((?:[^()*]*\))*)")
_LEAF = re.compile(r"\(([^\s()]+) [^()]+\)")
_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


def is_bracket_column(cells: Sequence[str]) -> bool:
    """True even if a few cells are damaged, so that the error can name them."""
    return 2 * sum("*" in cell for cell in cells) >= len(cells)


def read_spans(cells: Sequence[str], block: Block) -> list[Argument]:
    spans: list[Argument] = []
    opened: list[tuple[str, int]] = []
    for row, cell in enumerate(cells):
        if cell == "*":
            continue
        match = _CELL.fullmatch(cell)
        labels = match[1].split("(")[1:] if match else []
        if match is None or "" in labels:
            raise block.error(f"{cell!r} is not a role cell; write (ARG0*, *, *) or (ARG0*)", row)
        opened += [(label, row) for label in labels]
        for _ in range(match[2].count(")")):
            if not opened:
                raise block.error(f"{cell!r} closes a role that was never opened; open it", row)
            role, start = opened.pop()
            spans.append(Argument(role, start, row + 1))
    if opened:
        role, row = opened[-1]
        raise block.error(f"the role {role} opened here is never closed; end it with *)", row)
    return spans


def read_tree(
    cells: Sequence[str], words: Sequence[str], tags: Sequence[str], block: Block
) -> str | None:
    """Penn brackets from a parse column, or None if the column is blank."""
    if set(cells) <= BLANK | {"*"}:
        return None
    parts = []
    depth = 0
    for row, (cell, word, tag) in enumerate(zip(cells, words, tags, strict=True)):
        before, star, after = cell.partition("*")
        depth += before.count("(") - after.count(")")
        if not star or depth < 0 or (depth and row == len(cells) - 1):
            raise block.error("the tree's brackets do not balance here; mend the parse column", row)
        leaf = f" ({tag.translate(_ESCAPES)} {word.translate(_ESCAPES)})"
        parts.append(before.replace("(", " (") + leaf + after)
    return "".join(parts).lstrip()


def parse_column(tree: str | None, length: int) -> list[str] | None:
    """The inverse of `read_tree`; None for a tree with other leaves, such as traces."""
    skeleton = "".join(_LEAF.sub("*", tree or "").split())
    cells = re.findall(r"[^*)]*\*\)*", skeleton)
    return cells if len(cells) == length else None


def span_column(frame: Frame, length: int) -> list[str]:
    """A frame's role column. Particles next to the predicate share its `V`."""
    start, end = frame.predicate, frame.predicate + 1
    while end in frame.particles:
        end += 1
    while start - 1 in frame.particles and frame.sense:  # else only `V` shows which word it is
        start -= 1
    spans = [(start, end, "V")]
    spans += [(i, i + 1, "C-V") for i in frame.particles if not start <= i < end]
    for argument in frame.arguments:
        if argument.start is None or argument.end is None:
            raise InputError("these roles have heads but no spans; write conllu or jsonl instead")
        spans.append((argument.start, argument.end, role_cell(argument.role)))
    cells = ["*"] * length
    ends: list[int] = []
    for start, end, role in sorted(spans, key=lambda span: (span[0], -span[1])):
        while ends and ends[-1] <= start:
            ends.pop()
        if ends and ends[-1] < end:
            raise InputError("role columns cannot hold spans that cross; write jsonl instead")
        ends.append(end)
        cells[start] = cells[start].replace("*", f"({role}*")
        cells[end - 1] += ")"
    return cells
