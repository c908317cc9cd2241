"""CoNLL-U with roles, in each of the ways that published corpora add them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from sys import intern
from typing import Any

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.corpus.blocks import (
    BLANK,
    Block,
    column,
    look_ahead,
    note_spelling,
    read_blocks,
    read_each,
    split_tabs,
)
from srl.corpus.heads import read_heads
from srl.corpus.layouts import are_heads, choose_layout, word_rows
from srl.corpus.misc import KEYS, read_misc
from srl.corpus.roles import make_frame
from srl.corpus.source import OnError
from srl.sentence import Argument, Frame, Sentence

LAYOUTS = ("conllu", "up1", "finnish")
_FINNISH_ROLE = re.compile(r"([0-9]{1,9}):PBArg(M?)_(.+)")


def read_conllu(path: StrPath, on_error: OnError) -> Iterator[Sentence]:
    _, blocks = choose_layout(read_blocks(path), "conllu")
    return note_spelling(_mark_empty(_merge_repeats(read_each(blocks, read_block, on_error))))


def ud_cells(line: str, layout: str) -> list[str]:
    """A line's ten CoNLL-U cells, without the roles that its layout put among them."""
    cells = split_tabs(line, 10)[: 8 if layout == "up1" else 10]
    cells += "_" * (10 - len(cells))
    if layout == "finnish":
        for i, mark in ((8, ":PBArg"), (9, "PBSENSE=")):
            cells[i] = "|".join(item for item in cells[i].split("|") if mark not in item) or "_"
    if "Srl" in cells[9]:
        items = (item for item in cells[9].split("|") if not item.startswith(KEYS))
        cells[9] = "|".join(items) or "_"
    return cells


def read_block(block: Block) -> Sentence:
    at = word_rows(block)
    columns = block.table([split_tabs(block.lines[i], 10) for i in at], at)
    if len(columns) < 10:
        raise block.error(
            f"expected at least the 10 columns of CoNLL-U but found {len(columns)}; "
            "separate them with tabs, or name another format with --from"
        )
    block.check_numbering(columns[0], 1, at)
    if not are_heads(columns[6]):
        row = next(at[i] for i, cell in enumerate(columns[6]) if not are_heads([cell]))
        raise block.error("column 7 must be HEAD, a word's number or _; mend it", row)
    layout, block.role_columns = "conllu", len(columns) > 10
    frames: tuple[Frame, ...] | None
    if _are_flags(columns[8]):
        layout, frames = "up1", _column_frames(block, columns[9], columns[10:], columns[8])
        block.role_columns = True
    elif len(columns) > 10 and _are_flags(columns[10]):
        senses = columns[11] if len(columns) > 11 else "_" * len(at)
        frames = _column_frames(block, senses, columns[12:], columns[10])
    elif len(columns) > 10:
        frames = _column_frames(block, columns[10], columns[11:])
    elif "PBSENSE=" in "".join(columns[9]) or ":PBArg" in "".join(columns[8]):
        layout, frames = "finnish", _finnish_frames(block, columns, at)
    else:
        frames = tuple(_misc_frames(block, columns[9], at)) or None
    pos, xpos = column(columns[3]), column(columns[4])
    return Sentence(
        tuple(map(intern, columns[1])),
        id=block.comment("sent_id"),
        pos=pos or xpos,
        xpos=xpos if pos else None,
        lemmas=column(columns[2]),
        # A sentence of uninflected words has features, all empty, as long as it is tagged.
        feats=column(columns[5]) or (columns[5] if pos else None),
        predicates=None if frames is None else tuple(frame.predicate for frame in frames),
        frames=frames or (),
        text=block.comment("text", "sentence-text"),
        source=block.source(layout),
    )


def _are_flags(cells: Sequence[str]) -> bool:
    return "Y" in cells or "y" in cells


def _misc_frames(block: Block, cells: Sequence[str], at: Sequence[int]) -> Iterator[Frame]:
    for row, cell in enumerate(cells):
        try:
            if "Srl" in cell and (frame := read_misc(cell, row, len(cells))):
                yield frame
        except InputError as error:
            raise block.error(error.message, at[row]) from None


def _column_frames(
    block: Block, senses: Sequence[str], roles: Sequence[Sequence[str]], flags: Sequence[str] = ()
) -> tuple[Frame, ...]:
    """Pair role columns with predicates: by their `V` if each has one, else in order."""
    rows = [
        row
        for row, sense in enumerate(senses)
        if sense not in BLANK or (flags and flags[row] in "Yy")
    ]
    labels = [read_heads(cells) for cells in roles]
    if len(labels) > len(rows):  # padding, as where a sentence has no predicate
        labels = [found for i, found in enumerate(labels) if found or i < len(rows)]
    marks = [[label.head or 0 for label in found if label.role in "Vv"] for found in labels]
    if not labels:  # predicates are given, and their roles are to be found
        labels = [[] for _ in rows]
    elif all(marks):
        marked = [next((row for row in found if row in rows), found[0]) for found in marks]
        if len(set(marked)) == len(marked) and set(marked) >= set(rows):
            rows = marked
    if len(rows) != len(labels):
        raise block.error(
            f"this sentence has {len(rows)} predicates but {len(labels)} role columns; "
            "give each predicate a sense and a column"
        )
    return tuple(
        make_frame(row, None if senses[row] in BLANK else senses[row], found)
        for row, found in sorted(zip(rows, labels, strict=True))
    )


def _finnish_frames(block: Block, columns: list[Any], at: Sequence[int]) -> tuple[Frame, ...]:
    """The Finnish PropBank has `PBSENSE=alkaa.1` in MISC and `3:PBArg_1` in DEPS."""
    senses = {
        row: item.removeprefix("PBSENSE=")
        for row, cell in enumerate(columns[9])
        for item in cell.split("|")
        if item.startswith("PBSENSE=")
    }
    labels: dict[int, list[Argument]] = {row: [] for row in senses}
    for row, cell in enumerate(columns[8]):
        for match in filter(None, map(_FINNISH_ROLE.fullmatch, cell.split("|"))):
            predicate = int(match[1]) - 1
            if not 0 <= predicate < len(at):
                raise block.error(f"{match[0]} points outside its sentence; mend it", at[row])
            role = f"AM-{match[3].upper()}" if match[2] else f"A{match[3]}"
            labels.setdefault(predicate, []).append(Argument(role, head=row))
    return tuple(make_frame(row, senses.get(row), labels[row]) for row in sorted(labels))


def _merge_repeats(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """Join the copies of a sentence that is given once for each of its predicates."""
    held: Sentence | None = None
    for sentence in sentences:
        if (
            held is not None
            and held.source.layout == sentence.source.layout == "up1"
            and (held.id, held.words) == (sentence.id, sentence.words)
            and len(sentence.frames) == 1
            and (held.id is not None or sentence.frames[0].predicate not in (held.predicates or ()))
        ):
            # A predicate annotated twice keeps its first annotation.
            frames = {frame.predicate: frame for frame in sentence.frames + held.frames}
            rows = tuple(sorted(frames))
            held = replace(held, predicates=rows, frames=tuple(frames[row] for row in rows))
            continue
        if held is not None:
            yield held
        held = sentence
    if held is not None:
        yield held


def _mark_empty(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """Ten bare columns mean "no predicates" in a role corpus, and "unknown" in a plain one."""
    first, sentences = look_ahead(sentences, lambda sentence: sentence.predicates is not None)
    for sentence in sentences:
        if sentence.predicates is not None:
            first = sentence
        elif first is not None:
            sentence.source.kept.role_columns = first.source.kept.role_columns
            sentence = replace(sentence, predicates=())
        yield sentence
