"""Universal Propositions 2.0: a CoNLL-U Plus file of roles, whose words are in a UD file."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.corpus.blocks import BLANK, Block, note_spelling, read_blocks, split_tabs
from srl.corpus.conllu import read_block
from srl.corpus.layouts import word_rows
from srl.corpus.roles import make_frame, role_cell
from srl.corpus.source import OnError
from srl.sentence import Argument, Frame, Sentence

_UD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_ROLE_COLUMNS = ("ID", "UP:PRED", "UP:ARGHEADS", "UP:ARGSPANS")
COLUMNS = (*_UD_COLUMNS, *_ROLE_COLUMNS[1:])  # as written: words and roles in one file
_PLACE = re.compile(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?")


def read_conllup(path: StrPath, on_error: OnError) -> Iterator[Sentence]:
    return note_spelling(_read(path, on_error))


def _read(path: StrPath, on_error: OnError) -> Iterator[Sentence]:
    blocks = read_blocks(path)
    if (first := next(blocks, None)) is None:
        return
    names = _column_names(first)
    if not {"ID", "UP:PRED"} <= set(names):
        raise InputError(
            "global.columns lacks ID or UP:PRED; give a Universal Propositions file", path, 1
        )
    partners = None if "FORM" in names else _Partners(find_partner(first))
    for block in chain([first], blocks):
        partner = partners.match(block) if partners else None
        try:
            yield _read_block(block, names, partner)
        except InputError as error:
            on_error(error)


def _column_names(first: Block) -> Sequence[str]:
    return (first.comment("global.columns") or "").upper().split() or _ROLE_COLUMNS


def find_partner(first: Block) -> Path:
    """The UD file: beside the roles under the same name, or where `source_sent_id` says."""
    path = Path(first.path)
    stem = path.name.removesuffix(".gz").rpartition(".")[0]
    named = (first.comment("source_sent_id") or "").split()[2:3]
    places = [path.parent / f"{stem}.conllu"]
    for name in named:
        places += [path.parent / Path(name).name, path.parent / name, path.parent / ".." / name]
    for place in places:
        for candidate in (place, Path(f"{place}.gz")):
            if os.path.isfile(candidate):  # false, too, for a name that no file can have
                return candidate
    wanted = named[0] if named else f"{stem}.conllu"
    raise first.error(f"its words are in the UD file {wanted}; put that file beside it")


def partner_of(path: Path) -> Path | None:
    """The UD file that `path` takes its words from, if it needs one."""
    first = next(read_blocks(path), None)
    return (
        None if first is None or "FORM" in _column_names(first) else find_partner(first).resolve()
    )


class _Partners:
    """Walks the UD file, which may have sentences that the role file lacks."""

    def __init__(self, path: Path) -> None:
        self.path, self.blocks = path, read_blocks(path)

    def match(self, block: Block) -> Block:
        name = block.comment("sent_id")
        for partner in self.blocks:
            if name is None or partner.comment("sent_id") in (name, None):
                return partner
        raise block.error(
            f"sentence {name or ''} does not follow the previous one in {self.path}; "
            "use the UD release that source_sent_id names"
        )


def _read_block(block: Block, names: Sequence[str], partner: Block | None) -> Sentence:
    at = word_rows(block)
    table = block.table([split_tabs(block.lines[i], len(names)) for i in at], at)
    if len(table) != len(names):
        raise block.error(f"expected the columns {' '.join(names)} but found {len(table)}; mend it")
    columns = dict(zip(names, table, strict=True))
    block.check_numbering(columns["ID"], 1, at)
    sentence = read_block(partner or _ud_part(block, names))
    if len(sentence.words) != len(at):
        raise block.error(
            f"this sentence has {len(at)} words, but {len(sentence.words)} at "
            f"{sentence.source.path}:{sentence.source.line}; use the UD release that it names"
        )
    frames: list[Frame] = []
    for row, sense in enumerate(columns["UP:PRED"]):
        heads, spans = (
            _places(columns[name][row], block, at[row], len(at)) if name in columns else []
            for name in ("UP:ARGHEADS", "UP:ARGSPANS")
        )
        if sense not in BLANK or heads or spans:
            frames.append(make_frame(row, None if sense in BLANK else sense, _pair(heads, spans)))
    predicates = tuple(frame.predicate for frame in frames)
    return replace(sentence, predicates=predicates, frames=tuple(frames))


def _ud_part(block: Block, names: Sequence[str]) -> Block:
    """The ten CoNLL-U columns of a file that has its words and roles together."""
    rows = [dict(zip(names, split_tabs(line, len(names)), strict=False)) for line in block.lines]
    lines = ["\t".join(row.get(name, "_") for name in _UD_COLUMNS) for row in rows]
    comments = [comment for comment in block.comments if "global.columns" not in comment[1]]
    return replace(block, lines=lines, comments=comments)


def _places(cell: str, block: Block, row: int, length: int) -> list[Argument]:
    """Read `A0:1-2|A1:5-5` or `A0:2|A1:5`, which count from 1 and include their ends."""
    places = []
    for item in [] if cell in BLANK else cell.split("|"):
        match = _PLACE.fullmatch(item)
        first, last = (int(match[2]), int(match[3] or match[2])) if match else (0, 0)
        if not match or not 1 <= first <= last <= length:
            raise block.error(f"{item!r} is no place in this sentence; write A0:2 or A0:1-2", row)
        places.append(Argument(match[1], first - 1, last))
    return places


def place_cells(frame: Frame) -> tuple[str, str]:
    """A frame's UP:ARGHEADS and UP:ARGSPANS."""
    labels = [*frame.arguments, *(Argument("C-V", head=word) for word in frame.particles)]
    if not frame.sense and not labels:  # nothing else would show that it is a predicate
        labels.append(Argument("V", head=frame.predicate))
    heads = [f"{role_cell(a.role)}:{a.head + 1}" for a in labels if a.head is not None]
    spans = [f"{role_cell(a.role)}:{a.start + 1}-{a.end}" for a in labels if a.start is not None]
    return "|".join(heads) or "_", "|".join(spans) or "_"


def _pair(heads: Sequence[Argument], spans: list[Argument]) -> list[Argument]:
    """Give each head the next span of its role."""
    arguments = []
    for role, head, *_ in heads:
        span = next((span for span in spans if span.role == role), None)
        if span is not None:
            spans.remove(span)
        arguments.append((span or Argument(role))._replace(head=head))
    return arguments + spans
