"""Frames as the rows of a table, and those as CSV that a spreadsheet opens safely."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from srl.sentence import Frame, Sentence, span_of, span_text, text_origin
from supertag.roles import base_role, role_number, role_piece

COLUMNS = tuple("id sentence predicate lemma sense kind negated score start end".split())  # noqa: SIM905
_NEGATION = re.compile(r"A(RG)?M-NEG", re.IGNORECASE)
# A spreadsheet may pass over space, and take a full-width sign for a plain one.
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")

type Row = dict[str, Any]


class Place(NamedTuple):
    """The `source` of a sentence cut from a file of a folder: its name, and the number from 1."""

    document: str
    sentence: int


class Table:
    """A row for each frame, with a column for each of `roles`. It counts what passes through."""

    def __init__(self, roles: Iterable[str]) -> None:
        self._column = {r: base_role(r) if role_piece(r) == "C" else r for r in roles}
        names = sorted(set(self._column.values()) - {"V"}, key=_role_order)
        self.columns = [*COLUMNS, *names, "text"]
        self._negations = {name for name in names if _NEGATION.match(name)}
        self.documents = self.rowless = 0

    def rows(self, results: Iterable[Sentence]) -> Iterator[list[Row]]:
        """Each result's rows. A result without an id gets its document's number, from 1."""
        end = number = 0
        has_rows = False
        for result in results:
            name: Any = result.id
            if isinstance(result.source, Place):
                name, number = result.source.document, result.source.sentence - 1
            elif name is not None or not 0 < end <= (text_origin(result) or 0):
                number = 0  # else it was cut from the same text as the one before
            if not number:
                self.documents += 1
                self.rowless += 1
                has_rows = False
            if result.frames and not has_rows:
                self.rowless -= 1
                has_rows = True
            yield self.of(result, self.documents if name is None else name, number + 1)
            number += len(result.sentences or [result])
            end = result.offsets[-1][1] if result.offsets else 0

    def of(self, result: Sentence, name: Any, first: int = 1) -> list[Row]:
        """The rows of one result, whose sentences are numbered from `first`."""
        rows = []
        ranges = enumerate(result.sentences or [(0, len(result.words))], first)
        end = number = 0
        text = ""
        for frame in sorted(result.frames, key=lambda frame: frame.predicate):
            if frame.predicate >= end:
                number, (start, end) = next(r for r in ranges if frame.predicate < r[1][1])
                text = span_text(result, start, end)
            rows.append(self._row(result, frame, name, number, text))
        return rows

    def _row(self, result: Sentence, frame: Frame, name: Any, number: int, text: str) -> Row:
        row: Row = dict.fromkeys(self.columns)
        for argument in frame.arguments:
            column = self._column[argument.role]
            words = argument.text or span_text(result, *span_of(argument))
            if (before := row[column]) is not None:  # a role's second filler, or its continuation
                words = f"{before}{';' if column == argument.role else ''} {words}"
            row[column] = words
        start, end = result.offsets[frame.predicate] if result.offsets else (None, None)
        row.update(
            id=name,
            sentence=number,
            predicate=result.words[frame.predicate],
            lemma=frame.lemma,
            sense=frame.sense,
            kind=frame.kind,
            negated=any([row[column] for column in self._negations]),  # noqa: C419
            score=None if frame.score is None else round(frame.score, 4),
            start=start,
            end=end,
            text=text,
        )
        return row

    def text(self, results: Iterable[Sentence], delimiter: str = ",") -> Iterator[str]:
        """The file, a result at a time. The byte-order mark tells Excel that it is UTF-8."""
        special = re.compile(f'["\r\n{delimiter}]').search

        def cell(value: Any) -> str:
            if not isinstance(value, str):
                return str(value).lower()
            if _FORMULA.match(value) and not _NUMBER.fullmatch(value):
                value = "'" + value
            return '"' + value.replace('"', '""') + '"' if special(value) else value

        def line(values: Iterable[Any]) -> str:
            return delimiter.join(["" if value is None else cell(value) for value in values]) + "\n"

        header = "\ufeff" + line(self.columns)  # held back, so that bad input leaves no stub
        for rows in self.rows(results):
            yield header + "".join([line(row.values()) for row in rows])
            header = ""
        yield header


def _role_order(role: str) -> tuple[bool, bool, str, str]:
    """The numbered roles, the modifiers, then the `R-` pieces of each."""
    number = role_number(role)
    return role_piece(role) is not None, number is None, number or "", role
