"""Which of the CoNLL layouts a file has. Each is told by what its columns must hold."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from srl.corpus.blocks import BLANK, Block, split_spaces, split_tabs
from srl.corpus.brackets import is_bracket_column

FLAGS = BLANK | {"Y", "y"}  # a column that says which words are predicates
_NOT_A_WORD = re.compile(r"\d+[-.]\d+\s")  # a multiword token or an empty node
_OPENING = 20  # sentences in which to look for one that shows the layout
_SAME_READER = frozendict(conll2012="gold_conll", props="conll2005")
_NAMES = frozendict(
    gold_conll=".gold_conll or CoNLL-2012",
    conll2005="CoNLL-2005",
    conll2008="CoNLL-2008",
    conll2009="CoNLL-2009",
    conllu="CoNLL-U",
    conllup="Universal Propositions 2.0",
)


def word_rows(block: Block) -> list[int]:
    """Which of a block's lines are words."""
    rows = [i for i, line in enumerate(block.lines) if not _NOT_A_WORD.match(line)]
    if not rows:
        raise block.error("this sentence has no words; add them, or remove the blank line after")
    return rows


def are_heads(cells: Iterable[str]) -> bool:
    """Whether a column could be HEAD: word numbers, or blank."""
    return all(cell.isdigit() or cell in BLANK for cell in set(cells))


def choose_layout(blocks: Iterator[Block], named: str | None) -> tuple[str, Iterator[Block]]:
    """A file's layout, which must not plainly differ from the `named` one, and its blocks again."""
    opening: list[Block] = []
    for block in blocks:
        opening.append(block)
        if len(block.lines) > 2 or len(opening) == _OPENING:  # a word or two fit many layouts
            break
    named = _SAME_READER.get(named or "", named)
    if not opening:
        return named or "gold_conll", blocks
    block = max(opening, key=lambda block: len(block.lines))
    plus = "UP:PRED" in (opening[0].comment("global.columns") or "").upper()
    found = ["conllup"] if plus else _fitting(block)
    if named is None and found and found[0] not in ("conllu", "conllup"):
        return found[0], chain(opening, blocks)
    if found and named not in found and (named is None or found != ["conll2005"]):
        raise block.error(f"these are the columns of {_NAMES[found[0]]}; add --from {found[0]}")
    # The readers of these two would make sense of the wrong columns.
    misfit = {"conll2005": _has_numbering, "conllu": _has_other_annotation}.get(named or "")
    if named is None or (misfit and misfit(block)):
        raise block.error(
            "these columns are in no layout that rolecall knows (CoNLL-2005, 2008, 2009, 2012, "
            ".gold_conll, CoNLL-U); convert the file to one of those or to JSON Lines, or name "
            "its format with --from"
        )
    return named, chain(opening, blocks)


def _columns(rows: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    return list(zip(*rows, strict=False))  # an uneven row is the reader's to name


def _word_columns(block: Block) -> list[tuple[str, ...]]:
    return _columns(split_tabs(line, 10) for line in block.lines if not _NOT_A_WORD.match(line))


def _fitting(block: Block) -> list[str]:
    """The layouts that a sentence could be in, the likeliest first."""
    first = split_spaces(block.lines[0])
    cells = _word_columns(block)
    width = len(cells) if cells and cells[0][0] == "1" else 0
    ud = width >= 10 and are_heads(cells[6])
    parsed = ud and not BLANK.issuperset(cells[6])  # only CoNLL-U has numbers there
    heads = width >= 10 and are_heads(cells[8]) and not parsed
    flagged = width >= 13 and heads and are_heads(cells[9]) and FLAGS.issuperset(cells[12])
    # CoNLL-2008's SPLIT_FORM repeats FORM, but for hyphenated words. A tag may repeat a mark too.
    forms = zip(cells[1], cells[5], strict=True) if heads else ()
    repeats = [a == b for a, b in forms if a != "_" and (a.isalpha() or not flagged)]
    parse = first[5] if len(first) >= 8 and first[2] == "0" else "none"
    fits = {
        "gold_conll": "*" in parse or parse in BLANK,
        "conll2008": 2 * sum(repeats) > len(repeats),
        "conll2009": flagged,
        "conllu": ud,
        "conll2005": ("*" in first[-1] or first[-1] == "-") and not _has_numbering(block),
    }
    return [layout for layout, fit in fits.items() if fit]


def _has_other_annotation(block: Block) -> bool:
    """Whether the column after CoNLL-U's ten is filled on every word, as senses are not."""
    more = _word_columns(block)[10:]
    return bool(more) and BLANK.isdisjoint(more[0]) and len(more[0]) > max(2, len(more) - 1)


def _has_numbering(block: Block) -> bool:
    """Whether a column counts the words, from 0 or from 1."""
    length = len(block.lines)
    counts = [tuple(map(str, range(first, first + length))) for first in (0, 1)]
    columns = _columns(map(split_spaces, block.lines))
    # A sentence's own words may be "1 2 3", but then no other column has words.
    worded = (c for c in columns[1:] if not set(c) <= BLANK | {"CD"} and not is_bracket_column(c))
    return length > 1 and any(cells in counts for cells in columns) and any(worded)
