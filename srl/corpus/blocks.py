"""What the column formats share: a sentence is a block of lines, with a row for each word."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from sys import intern
from typing import Any

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError
from srl.corpus.roles import spelling_of
from srl.corpus.source import OnError, Source
from srl.sentence import Sentence

BLANK = frozenset({"_", "-", ""})

_LOOK_AHEAD = 1000  # sentences without roles, before a file is taken to have none
_HEADER = re.compile(r"id[ \t]+(form|word|up:pred)[ \t]", re.IGNORECASE)
_SPACES = re.compile(r"[ \t]+")
# A word may be "#", so a row is told from a comment by the bracket or dash columns after it.
_HASH_ROW = re.compile(r"#\S*(?:[ \t]+\S+)*?[ \t]+(?:-|\S*\*\)*)[ \t]*$")


@dataclass
class Block:
    """One sentence's lines. A comment is kept with the number of rows that precede it."""

    path: StrPath
    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    comments: list[tuple[int, str]] = field(default_factory=list)
    # The habits of its file, which a sentence without roles does not show.
    spelling: str | None = None  # as `spelling_of` gives it
    role_columns: bool = False  # CoNLL-U only: whether roles have columns of their own

    def error(self, message: str, row: int = 0) -> InputError:
        return InputError(message, self.path, self.numbers[row])

    def source(self, layout: str) -> Source:
        return Source(layout, str(self.path), self.numbers[0], self)

    def comment(self, *keys: str) -> str | None:
        """The value of the first comment such as `# key = value`."""
        for _, line in self.comments:
            body = line[1:].lstrip()
            for key in keys:
                if body.startswith(key) and body[len(key) : len(key) + 1] in " \t=:":
                    value = body[len(key) :].lstrip()
                    return value[value.startswith(("=", ":")) :].strip() or None
        return None

    def table(self, rows: Sequence[list[str]], at: Sequence[int] | None = None) -> list[Any]:
        """Turn rows into columns, or name the row whose width is the odd one out."""
        widths = Counter(map(len, rows))
        if len(widths) > 1:
            usual = widths.most_common(1)[0][0]
            odd = next(i for i, row in enumerate(rows) if len(row) != usual)
            raise self.error(
                f"this line has {len(rows[odd])} columns but the others of its sentence have "
                f"{usual}; add the missing cells, or the blank line between two sentences",
                at[odd] if at else odd,
            )
        return list(zip(*rows, strict=True))

    def check_numbering(
        self, ids: Sequence[str], first: int, at: Sequence[int] | None = None
    ) -> None:
        for row, found in enumerate(ids):
            if found != str(row + first):
                raise self.error(
                    f"expected word number {row + first} but found {found[:20]!r}; number each "
                    f"sentence's words from {first}, with one blank line after the last",
                    at[row] if at else row,
                )


def read_blocks(path: StrPath, *, hash_words: bool = False) -> Iterator[Block]:
    """Yield each sentence's lines. With `hash_words`, a row may begin with the word "#"."""
    held: Block | None = None  # kept back in case the file ends in comments: "#end document"
    block = Block(path)
    for number, line in read_lines(path):
        line = line.strip(" \t\ufeff")
        if not line or line.isspace():
            if block.lines:
                held, block = block, Block(path)
        elif line[0] == "#" and not (hash_words and _HASH_ROW.match(line)):
            block.comments.append((len(block.lines), line))
        elif held is None and not block.lines and _HEADER.match(line):
            continue
        else:
            if held is not None:
                yield held
                held = None
            block.lines.append(line)
            block.numbers.append(number)
    if held is not None:
        held.comments += [(len(held.lines), line) for _, line in block.comments]
        yield held
    elif block.lines:
        yield block


def split_spaces(line: str) -> list[str]:
    """Split at spaces and tabs only: other white space can be part of a word."""
    return line.split() if line.isascii() else _SPACES.split(line)


def split_tabs(line: str, least: int) -> list[str]:
    """Split at tabs, as words may hold spaces; a line with too few is split at spaces too."""
    cells = line.split("\t")
    if len(cells) < least:
        return split_spaces(line)
    if " " in line or "" in cells:
        return [cell.strip(" ") or "_" for cell in cells]
    return cells


def column(cells: Sequence[str]) -> tuple[str, ...] | None:
    """A column of tags or lemmas, or None if it is blank throughout."""
    return None if set(cells) <= {"_"} else tuple(map(intern, cells))


def read_each(
    blocks: Iterable[Block], read: Callable[[Block], Sentence], on_error: OnError
) -> Iterator[Sentence]:
    for block in blocks:
        try:
            sentence = read(block)
        except InputError as error:
            on_error(error)
        else:
            yield sentence


def look_ahead(
    sentences: Iterator[Sentence], shows: Callable[[Sentence], object]
) -> tuple[Sentence | None, Iterator[Sentence]]:
    """The first sentence near the start that `shows` a habit of its file, and all of them again."""
    opening: list[Sentence] = []
    for sentence in sentences:
        opening.append(sentence)
        if shows(sentence):
            return sentence, chain(opening, sentences)
        if len(opening) == _LOOK_AHEAD:
            break
    return None, chain(opening, sentences)


def note_spelling(sentences: Iterator[Sentence], usual: str | None = None) -> Iterator[Sentence]:
    """Tell each sentence's block how the file spells roles, so that new ones are spelled alike."""
    first, sentences = look_ahead(sentences, _spelling)
    spelling = usual if first is None else _spelling(first)
    for sentence in sentences:
        sentence.source.kept.spelling = spelling = _spelling(sentence) or spelling
        yield sentence


def _spelling(sentence: Sentence) -> str | None:
    roles = (argument.role for frame in sentence.frames for argument in frame.arguments)
    return next(filter(None, map(spelling_of, roles)), None)
