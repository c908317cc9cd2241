"""Role columns that mark each argument's head word, as in CoNLL-U and CoNLL-2009."""

from collections.abc import Sequence

from ccg.errors import InputError
from srl.corpus.blocks import BLANK
from srl.corpus.roles import role_cell
from srl.sentence import Argument, Frame


def read_heads(cells: Sequence[str]) -> list[Argument]:
    """The labels of one column. A word with two roles has them joined by `|`."""
    return [
        Argument(role, None, None, head)
        for head, cell in enumerate(cells)
        if cell not in BLANK
        for role in cell.split("|")
        if role
    ]


def head_column(frame: Frame, length: int, *, mark_predicate: bool) -> list[str]:
    labels: list[tuple[int | None, str]] = [(frame.predicate, "V")] if mark_predicate else []
    labels += [(particle, "C-V") for particle in frame.particles if mark_predicate]
    labels += [(argument.head, role_cell(argument.role)) for argument in frame.arguments]
    cells = ["_"] * length
    for head, role in labels:
        if head is None:
            raise InputError("these roles have spans but no heads; write conll or jsonl instead")
        cells[head] = role if cells[head] == "_" else f"{cells[head]}|{role}"
    return cells
