"""The terminal views: a sentence with aligned roles under each predicate, and tables."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from srl.sentence import Sentence, span_of, span_text
from srl.views.segments import family

_STYLES = frozendict(
    {
        "verb": "1;31",
        "arg0": "34",
        "arg1": "32",
        "core": "35",
        "modifier": "33",
        "sentence": "1",
        "aside": "2",
    }
)


def printable(text: str) -> str:
    """One line, in which the user's control characters cannot drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(unicodedata.category(letter) in ("Mn", "Cf") for letter in text)


def to_terminal(sentence: Sentence, colour: bool = False) -> str:
    """Return the view of one sentence, with a line end."""

    def paint(text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and text else text

    def words(start: int, end: int) -> str:
        return printable(span_text(sentence, start, end))

    if sentence.error:
        opening = words(0, min(len(sentence.words), 12))
        return f"{paint(opening, 'sentence')} ...\n  error: {printable(sentence.error)}\n"
    lines = [paint(words(0, len(sentence.words)), "sentence")]
    for frame in sentence.frames:
        verb = " ".join(words(i, i + 1) for i in sorted({frame.predicate, *frame.particles}))
        sense = paint(printable(frame.sense or ""), "aside")
        lines.append(f"  {paint(verb, 'verb')}  {sense}".rstrip())
        texts = [words(*span_of(argument)) for argument in frame.arguments]
        role_width = max((len(argument.role) for argument in frame.arguments), default=0)
        text_width = min(max(map(_width, texts), default=0), 48)
        for argument, text in zip(frame.arguments, texts, strict=True):
            role = paint(printable(argument.role).ljust(role_width), family(argument.role))
            score = "" if argument.score is None else f"{argument.score:.2f}"
            aside = paint(f"{score}  {printable(argument.description or '')}".strip(), "aside")
            padding = " " * (text_width - _width(text))
            lines.append(f"    {role}  {text}{padding}  {aside}".rstrip())
    if not sentence.frames:
        lines.append(paint("  (no predicates)", "aside"))
    return "\n".join(lines) + "\n"


def to_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table styled for standard output. Named columns hold figures, and are set to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_header=any(columns), show_edge=False)
    for column in columns:
        table.add_column(column, justify="right" if column else "left", overflow="fold")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        table.add_row(*(Text(printable(cell)) for cell in cells))
    console = Console()
    if not console.is_terminal:
        console.width = 200  # a file has no edge to fold at
    with console.capture() as captured:
        console.print(Text(title, style="bold"))
        console.print(table)
    return re.sub(r" +$", "", captured.get(), flags=re.MULTILINE)
