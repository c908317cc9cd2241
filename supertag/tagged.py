"""Tagged sentences, and the plain files that hold them."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError

_COMMENT = re.compile(r"#+( +(?!#)|$)")
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_CONLLU_COLUMNS, _CONLLU_UPOS = 10, 4

_Lines = list[tuple[int, str]]


class TaggedSentence(NamedTuple):
    words: tuple[str, ...]
    tags: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(f"{word}|{tag}" for word, tag in zip(*self, strict=True))


def read_text(path: StrPath) -> list[tuple[str, ...]]:
    """Read one tokenised sentence a line."""
    return [words for _, line in read_lines(path) if (words := tuple(line.split()))]


def read_tagged(path: StrPath, column: int | None = None) -> list[TaggedSentence]:
    """Read `word|tag` or `word|POS|tag` tokens, a sentence a line; or columns, a word a line.

    `column` counts from 1. Without it the tag is the last field, or CoNLL-U's UPOS.
    """
    if column is not None and column < 2:
        raise InputError(f"the tag cannot be in column {column}; count from 1, the word included")
    blocks = list(_blocks(path))
    if not blocks:
        raise InputError("there are no tagged sentences here; check the path", path)
    if "|" in blocks[0][0][1].split()[0][1:]:
        lines = [line for block in blocks for line in block if not _COMMENT.match(line[1])]
        width = min(len(token.split("|")) for token in lines[0][1].split())
        return [_inline(line, width, column, path, number) for number, line in lines]
    return [sentence for block in blocks if (sentence := _columns(block, column, path)).words]


def _blocks(path: StrPath) -> Iterator[_Lines]:
    """Yield the runs of lines between blank lines, without the comments that open them."""
    for filled, run in groupby(read_lines(path), lambda item: bool(item[1].strip())):
        lines = [(number, line.strip()) for number, line in run] if filled else []
        for first, (_, line) in enumerate(lines):
            if not _COMMENT.match(line):
                yield lines[first:]
                break


def _inline(
    line: str, width: int, column: int | None, path: StrPath, number: int
) -> TaggedSentence:
    if column is not None and column > width:
        raise InputError(f"tokens have {width} fields, so no column {column}", path, number)
    words, tags = [], []
    for token in line.split():
        fields = token.rsplit("|", width - 1)
        if len(fields) < max(width, 2) or not all(fields):
            shape = "word|POS|tag" if width == 3 else "word|tag"
            raise InputError(f"write the token {token!r} as {shape}", path, number)
        words.append(fields[0])
        tags.append(fields[(column or width) - 1])
    return TaggedSentence(tuple(words), tuple(tags))


def _columns(lines: _Lines, column: int | None, path: StrPath) -> TaggedSentence:
    words, tags = [], []
    width = None
    for number, line in lines:
        fields = re.split(r" *\t\s*", line) if "\t" in line else line.split()
        conllu = len(fields) >= _CONLLU_COLUMNS and _CONLLU_ID.fullmatch(fields[0])
        if conllu and not fields[0].isdigit():  # a multiword token or an empty node
            continue
        width = width or len(fields)
        if column is None and not conllu and width > 3:
            raise InputError(
                f"there are {width} columns; say which holds the tag with --column, "
                "or write tokens as word|tag",
                path,
                number,
            )
        place = column or (_CONLLU_UPOS if conllu else max(width, 2))
        if len(fields) < place or len(fields) != width:
            raise InputError(
                f"expected {max(width, place)} columns, found {len(fields)}; mend the line",
                path,
                number,
            )
        # The other formats separate words and tags by spaces, so neither can keep one.
        words.append("_".join(fields[1 if conllu else 0].split()))
        tags.append("_".join(fields[place - 1].split()))
    return TaggedSentence(tuple(words), tuple(tags))
