"""Documents from CSV and TSV files, as spreadsheets save them."""

import importlib.util
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError
from srl.sentence import Sentence

DELIMITERS = frozendict(csv=",;\t|", tsv="\t,;")
LONGEST_CELL = 20_000_000  # characters; an unclosed quote would otherwise swallow the whole file
_TITLE_LINES = 20  # lines that may stand above the header
_USUAL_NAMES = ("text", "body", "content", "article", "document", "sentence", "message", "abstract")
_NO_DELIMITER = "\x1f"  # one column: a comma is then part of the text, quoted or not
_STRAY_QUOTE = 'a quoted cell does not end where its quote does; write "" for a " in it'
_TOO_LONG = f"a cell has over {LONGEST_CELL:,} characters; close its quote, or split it"

type Lines = Iterator[tuple[int, str]]


def table_format(path: StrPath) -> str | None:
    extension = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
    return extension if extension in DELIMITERS else None


@cache
def _csv() -> Any:
    """A copy of Python's CSV parser, because its limit on a cell's length is a global setting."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(LONGEST_CELL)
    return module


def read_table(
    path: StrPath, format: str, text_column: str | None, id_column: str | None = None
) -> Iterator[Sentence]:
    """Stream a `Sentence` with a text for each row. Its id is by default its number, from 1."""
    delimiter, lines = _find_header(read_lines(path, keep_ends=True), format, text_column, path)
    rows = _rows(lines, delimiter, path)
    line, header = next(rows)
    text = _column(header, text_column or "", path, line)
    name = None if id_column is None else _column(header, id_column, path, line)
    needed, width, number = max(text, name or 0) + 1, len(header), 0
    for line, cells in rows:
        # The header comes again where files were joined, and a fence where one was pasted.
        if cells in ([], ["```"]) or (cells == header and width > 1):
            continue
        number += 1
        if not any(map(str.strip, cells)):
            continue
        if number == 1 and not any(cells[width:]):  # each row may end with a delimiter
            width = max(width, len(cells))
        if not needed <= len(cells) <= width or any(cells[len(header) :]):
            raise InputError(
                f"this row has {len(cells)} cell(s), and the header {len(header)}; "
                f"put quotes round a cell that holds {delimiter!r} or a line break",
                path,
                line,
            )
        yield Sentence((), str(number) if name is None else cells[name].strip(), text=cells[text])


def _key(name: str) -> str:
    return " ".join(name.lstrip("\ufeff").split()).casefold()


def _find_header(lines: Lines, format: str, name: str | None, path: StrPath) -> tuple[str, Lines]:
    """The delimiter, and the lines from the first that has a cell called `name`."""
    seen: list[tuple[int, list[str], int]] = []  # each line's number, filled cells and width
    for number, line in islice(lines, _TITLE_LINES):
        if line.lower().startswith("sep="):  # Excel's hint
            continue
        start = line[:100_000]
        ways = [
            (delimiter, next(_csv().reader([start], delimiter=delimiter, skipinitialspace=True)))
            for delimiter in DELIMITERS[format]
        ]
        ways.sort(key=lambda way: -len(way[1]))
        for delimiter, cells in ways:
            # Straight below a row that is as wide, the name would be a value, not a heading.
            below = seen and seen[-1][0] == number - 1 and 1 < len(cells) == seen[-1][2]
            if name is not None and _key(name) in map(_key, cells) and not below:
                rest = chain([(number, line)], lines)
                return delimiter if len(cells) > 1 else _NO_DELIMITER, rest
        widest = [cell.strip() for cell in ways[0][1]]
        if named := list(filter(None, widest)):
            seen.append((number, named, len(widest) if len(named) > 1 else 1))
    if not seen:
        raise InputError("this table is empty; it needs a header and a row for each text", path)
    # A title above the header has one cell, but so has a header above texts with commas in them.
    plain = (row for row in seen if len(row[1]) > 1 or _key(row[1][0]) in _USUAL_NAMES)
    number, header, _ = next(plain, seen[0])
    raise InputError(_no_column(header, name), path, number)


def _no_column(header: list[str], name: str | None) -> str:
    columns = ", ".join(f"{cell[:40]!r}" for cell in header[:50])
    if name is not None:
        return f"there is no column {name!r}; choose one of {columns}"
    usual = [cell for cell in header if _key(cell) in _USUAL_NAMES]
    guess = usual[0] if len(usual) == 1 else "NAME"
    return f"this table's columns are {columns}; name the one to label with --text-column {guess}"


def _column(header: list[str], name: str, path: StrPath, line: int) -> int:
    exact = [i for i, cell in enumerate(header) if cell == name]
    found = exact or [i for i, cell in enumerate(header) if _key(cell) == _key(name)]
    if len(found) > 1:
        raise InputError(
            f"{len(found)} columns are called {name!r}; rename all but one", path, line
        )
    if not found:
        raise InputError(_no_column(header, name), path, line)
    return found[0]


def _rows(lines: Lines, delimiter: str, path: StrPath) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number, and its cells."""
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def next_line() -> str:
        taken.append(again.popleft() if again else next(lines, (0, "")))
        return taken[-1][1]

    def reader() -> Any:
        options = {"delimiter": delimiter, "skipinitialspace": delimiter in ",;|"}
        return _csv().reader(iter(next_line, ""), strict=True, **options)

    rows, tabs = reader(), 0
    while True:
        try:
            cells = next(rows, None)
            # Lines that are each a whole row were joined by two stray quotes.
            literal = len(taken) > 1 and all(0 < tabs == line.count("\t") for _, line in taken)
        except _csv().Error as error:
            literal = "limit" not in str(error)
            if not literal or delimiter not in ("\t", _NO_DELIMITER):
                message = _STRAY_QUOTE if literal else _TOO_LONG
                raise InputError(message, path, taken[0][0]) from None
        if literal:  # many programs write tabs with no quoting, and a text may open with a quote
            cells = taken[0][1].rstrip("\r\n").split(delimiter)
            again.extendleft(reversed(taken[1:]))
            rows = reader()
        if cells is None:
            return
        tabs = tabs or (len(cells) - 1 if delimiter == "\t" else 0)
        yield taken[0][0], cells
        taken.clear()
