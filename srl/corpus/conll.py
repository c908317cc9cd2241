"""The CoNLL shared tasks' layouts (2005, 2008, 2009, 2012) and PropBank's own `.gold_conll`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from sys import intern
from typing import Any

from ccg.base.files import StrPath
from srl.corpus.blocks import (
    BLANK,
    Block,
    column,
    note_spelling,
    read_blocks,
    read_each,
    split_spaces,
    split_tabs,
)
from srl.corpus.brackets import is_bracket_column, read_spans, read_tree
from srl.corpus.heads import read_heads
from srl.corpus.layouts import FLAGS, are_heads, choose_layout
from srl.corpus.roles import PREDICATE_LABELS, make_frame
from srl.corpus.source import OnError
from srl.sentence import Frame, Sentence

SENSE_NUMBER = re.compile(r"\d+|XX|LV|-")
_ROOTS = ("(S1(", "(TOP(", "(ROOT(", "(S(", "(S*", "(S1*", "(TOP*")


def read_conll(path: StrPath, layout: str | None, on_error: OnError) -> Iterator[Sentence]:
    """Read one layout; if it is not named, the opening sentences show which."""
    blocks = read_blocks(path, hash_words=layout in (None, "conll2005", "props"))
    layout, blocks = choose_layout(blocks, layout)
    usual = None if layout == "gold_conll" else "A"  # for a test file, which has no roles
    return note_spelling(read_each(blocks, _READERS[layout], on_error), usual)


def _columns(block: Block) -> list[Any]:
    return block.table([split_spaces(line) for line in block.lines])


def _span_frames(
    block: Block, role_columns: Sequence[Sequence[str]], senses: dict[int, str | None]
) -> tuple[Frame, ...]:
    """Pair role columns with the rows that name a predicate: by their `V`, else in order."""
    if len(role_columns) < len(senses) and role_columns:
        raise block.error(
            f"this sentence has {len(senses)} predicates but {len(role_columns)} role columns; "
            "give each predicate a column"
        )
    if not role_columns:  # predicates are given, and their roles are to be found
        return tuple(Frame(row, sense) for row, sense in senses.items())
    frames: dict[int, Frame] = {}
    in_order = list(senses) if len(senses) == len(role_columns) else None
    for number, cells in enumerate(role_columns):
        spans = read_spans(cells, block)
        marked = [
            row
            for span in sorted(spans, key=lambda span: len(span.role))  # V before C-V
            if span.role.upper() in PREDICATE_LABELS
            for row in range(span.start or 0, span.end or 0)
        ]
        if in_order and (not marked or in_order[number] in marked):
            predicate = in_order[number]
        elif marked:
            free = (row for row in marked if row in senses and row not in frames)
            predicate = next(free, marked[0])
        elif not spans:
            continue
        else:
            raise block.error(
                f"role column {number + 1} has no predicate; mark it with (V*), "
                "or remove any blank line inside the sentence"
            )
        if predicate in frames:
            raise block.error("this word is the (V*) of two role columns; keep one", predicate)
        frames[predicate] = make_frame(predicate, senses.get(predicate), spans)
    for row in senses.keys() - frames.keys():
        raise block.error("this predicate is the (V*) of no role column; mark it in one", row)
    return tuple(frames[row] for row in sorted(frames))


def _sentence(
    block: Block, layout: str, words: Sequence[str], frames: tuple[Frame, ...], **known: Any
) -> Sentence:
    return Sentence(
        tuple(map(intern, words)),
        predicates=tuple(frame.predicate for frame in frames),
        frames=frames,
        source=block.source(layout),
        **known,
    )


def _tags(cells: Sequence[str]) -> tuple[str, ...] | None:
    return None if set(cells) <= BLANK else column(cells)


def _is_2012(columns: Sequence[Sequence[str]]) -> bool:
    """CoNLL-2012 has a word sense where `.gold_conll` has its first role column."""
    return len(columns) >= 12 and not is_bracket_column(columns[8])


def _read_gold_conll(block: Block) -> Sentence:
    columns = _columns(block)
    if len(columns) < 8:
        raise block.error(
            f"expected at least 8 columns but found {len(columns)}: document, part, word number, "
            "word, POS, parse, lemma and roleset; or name another format with --from"
        )
    document, part, ids, words, tags, parse, lemmas, rolesets = columns[:8]
    block.check_numbering(ids, 0)
    if words[0] == "[WORD]":
        raise block.error("this is a skeleton without words; fill them in, or run `rolecall data`")
    senses: dict[int, str | None] = {}
    for row, (lemma, roleset) in enumerate(zip(lemmas, rolesets, strict=True)):
        if roleset not in BLANK:
            senses[row] = roleset if "." in roleset or lemma in BLANK else f"{lemma}.{roleset}"
    is_2012 = _is_2012(columns)
    # The lemma column is filled on predicates only, so as `lemmas` it would give them away.
    return _sentence(
        block,
        "conll2012" if is_2012 else "gold_conll",
        words,
        _span_frames(block, columns[11:-1] if is_2012 else columns[8:], senses),
        id=None if is_2012 else f"{document[0]}:{part[0]}",
        pos=_tags(tags),
        tree=read_tree(parse, words, tags, block),
    )


def find_targets(columns: Sequence[Sequence[str]]) -> tuple[int, bool]:
    """CoNLL-2005's column of target verbs, and whether sense numbers precede it."""
    target = len(columns) - 1
    while target > 0 and is_bracket_column(columns[target]):
        target -= 1
    return target, target > 1 and all(map(SENSE_NUMBER.fullmatch, columns[target - 1]))


def _read_2005(block: Block) -> Sentence:
    """The task shipped its columns as separate files, so users paste different ones together."""
    columns = _columns(block)
    target, numbered = find_targets(columns)
    senses: dict[int, str | None] = {}
    for row, lemma in enumerate(columns[target]):
        if lemma != "-":
            number = columns[target - 1][row] if numbered else "-"
            senses[row] = None if number == "-" else f"{lemma}.{number}"
    # The task's test files have targets and no roles; a column of tags would have no dashes.
    unlabelled = target == len(columns) - 1 and ("-" in columns[target] or len(block.lines) == 1)
    if len(senses) != len(columns) - target - 1 and not unlabelled:
        raise block.error(
            f"this sentence has {len(senses)} target verbs but {len(columns) - target - 1} role "
            "columns; end each line with the target (or -) and a column for each target"
        )
    frames = _span_frames(block, columns[target + 1 :], senses)
    if target == 0:
        return _sentence(block, "props", ["_"] * len(block.lines), frames)
    between = columns[1 : target - numbered]
    tags = next((cells for cells in between if not is_bracket_column(cells)), None)
    # Clause brackets also open with (S, but the full parse comes after them.
    parse = next((cells for cells in reversed(between) if cells[0].startswith(_ROOTS)), None)
    tree = read_tree(parse, columns[0], tags, block) if parse and tags else None
    return _sentence(block, "conll2005", columns[0], frames, pos=tags and _tags(tags), tree=tree)


def _head_columns(block: Block, least: int, last: str) -> list[Any]:
    columns = block.table([split_tabs(line, least) for line in block.lines])
    if len(columns) < least:
        raise block.error(
            f"expected at least {least} columns, from ID to {last}, but found {len(columns)}; "
            "add them, or name another format with --from"
        )
    block.check_numbering(columns[0], 1)
    if not are_heads(columns[8]):
        raise block.error("column 9 must be HEAD, a word's number; mend it, or name another format")
    return columns


def _head_frames(
    block: Block, flags: Sequence[str], columns: Sequence[Sequence[str]]
) -> tuple[Frame, ...]:
    """The frames in PRED and the columns after it, which a test file may lack."""
    senses = columns[0] if columns else ["_"] * len(flags)
    rows = [i for i, flag in enumerate(flags) if flag not in BLANK or senses[i] not in BLANK]
    roles = columns[1:] or [()] * len(rows)
    if len(roles) != len(rows):
        raise block.error(
            f"this sentence has {len(rows)} predicates but {len(roles)} role columns; "
            "give each predicate a column"
        )
    return tuple(
        make_frame(row, None if senses[row] in BLANK else senses[row], read_heads(cells))
        for row, cells in zip(rows, roles, strict=True)
    )


def _read_2009(block: Block) -> Sentence:
    columns = _head_columns(block, 13, "FILLPRED")
    for row, flag in enumerate(columns[12]):
        if flag not in FLAGS:
            raise block.error(f"FILLPRED, column 13, is {flag[:20]!r}; write Y or _", row)
    frames = _head_frames(block, columns[12], columns[13:])
    # The task gives systems the predicted twin of each gold column. Some corpora fill only one.
    lemmas, pos = (_tags(columns[i + 1]) or _tags(columns[i]) for i in (2, 4))
    feats = _tags(columns[7]) or (None if _tags(columns[5]) else _tags(columns[6]))
    return _sentence(block, "conll2009", columns[1], frames, lemmas=lemmas, pos=pos, feats=feats)


def _read_2008(block: Block) -> Sentence:
    """Roles lie on the split forms, in which a hyphenated word is several."""
    columns = _head_columns(block, 10, "DEPREL")
    frames = _head_frames(block, "_" * len(block.lines), columns[10:])
    lemmas, pos = column(columns[6]), column(columns[7])
    sentence = _sentence(block, "conll2008", columns[5], frames, lemmas=lemmas, pos=pos)
    return sentence if len(columns) > 10 else replace(sentence, predicates=None)  # a test file


_READERS = frozendict(
    gold_conll=_read_gold_conll, conll2005=_read_2005, conll2008=_read_2008, conll2009=_read_2009
)
