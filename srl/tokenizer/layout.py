"""What the lines of a text show: paragraphs, lists, headings, and breaks that only wrap."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from srl.tokenizer.characters import BULLETS, LINE_ENDS

_END = rf"(?>\r\n|[{LINE_ENDS}])"
PARAGRAPH_END = rf"{_END}(?:(?<=[\f\u2029])|[^\S{LINE_ENDS}]*+{_END})"

_QUOTE = re.compile(r" {0,3}(?:>(?=[\s>]|[^\W\d]|$) ?)+")
# A rule across the page and a code fence stand alone too.
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+|\s*(?=([-=_*~])\1{2,}$|```\w*$)")
_MARKER = re.compile(
    rf"\s*(?:[{BULLETS}|]\s*|[-–—*+·]\s+"
    r"|\(?(?P<count>\d{1,3}|\d{1,2}(?:\.\d{1,2})+|[^\W\d_]|[ivx]{2,4})(?P<mark>\.?\)|\.)\s+)(?=\S)"
)
_NARROWEST = 30  # characters in a page's width, unless the lines plainly go on in lower case
_FULL = 0.75  # the share of the width that a line of proportional type may stop at


@dataclass(slots=True)
class Layout:
    """Places in a text."""

    paragraphs: list[int] = field(default_factory=list)  # where one begins, or an item or heading
    breaks: list[int] = field(default_factory=list)  # lines that the writer chose to begin
    items: list[int] = field(default_factory=list)  # the words after list markers
    marks: list[tuple[int, int]] = field(default_factory=list)  # Markdown's "# " and "> "


def read_layout(text: str, column: int = 0) -> Layout:
    """`column` is how much of its first line came before the text."""
    layout = Layout()
    lines: list[tuple[int, str]] = []  # the paragraph so far: where each line begins, and its text
    end, may_quote = 0, True

    def finish() -> None:
        if lines:
            _read_paragraph(lines, column if lines[0][0] == 0 else 0, layout)
            layout.paragraphs.append(end)
            lines.clear()

    for line in text.splitlines(keepends=True):
        start, body, heading, quote = end, line.rstrip(), None, None
        if not body[:1].isalnum():
            if quote := may_quote and _QUOTE.match(body) or None:
                layout.marks.append((start, start + quote.end()))
                start, body = start + quote.end(), body[quote.end() :]
            if heading := _HEADING.match(body):
                finish()
                layout.marks.append((start, start + heading.end()))
        end += len(line)
        if body:
            lines.append((start, body))
        if heading or not body or line[-1] in "\f\u2029":
            finish()
        may_quote = not lines or quote is not None or body[-1] == ":"
    finish()
    return layout


def _read_paragraph(lines: list[tuple[int, str]], column: int, layout: Layout) -> None:
    markers = {i: found for i, (_, line) in enumerate(lines) if (found := _MARKER.match(line))}
    chosen = _chosen_breaks([line for _, line in lines], column, len(markers)) if lines[1:] else ()
    layout.breaks += [lines[i][0] for i in chosen]
    # A dash or a number may begin a wrapped line by chance, but two in step hardly do.
    listed: set[int] = set()
    for style in (str.isalpha, str.isdigit, str.isspace):  # lists of each style may nest
        same = [i for i, marker in markers.items() if style((marker["count"] or " ")[0])]
        listed.update(*((a, b) for a, b in pairwise(same) if _follows(markers[a], markers[b])))
    for i, marker in markers.items():
        bullet = marker[0].strip() in BULLETS
        if i == 0 or bullet or i in listed or i in chosen or lines[i - 1][1][-1] == ":":
            layout.paragraphs.append(lines[i][0])
            layout.items.append(lines[i][0] + marker.end())


def _follows(first: re.Match[str], second: re.Match[str]) -> bool:
    a, b = first["count"], second["count"]
    if a is None:
        return True
    if a.isdecimal() and b.isdecimal():
        return int(b) - int(a) in (0, 1) and first["mark"] == second["mark"]
    return len(a + b) > 2 or ord(b) - ord(a) == 1


def _chosen_breaks(lines: list[str], column: int, items: int) -> set[int]:
    """The lines whose first word would have fitted on the line before."""
    lengths = [column + len(lines[0]), *map(len, lines[1:])]
    firsts = [line.split(None, 1)[0] for line in lines[1:]]
    reach = [length + 1 + len(first) for length, first in zip(lengths, firsts, strict=False)]
    # A long address on a line of its own says nothing of the width.
    widths = sorted(n for n, line in zip(lengths, lines, strict=True) if " " in line) or [0]
    goes_on = sum(first[0].isalpha() and not first[0].isupper() for first in firsts)
    if min(reach) > max(widths[-1], 0 if goes_on > 1 else _NARROWEST - 1):
        return set()
    if 5 * goes_on + 3 < len(lines) - items:  # a sentence a line
        return set(range(1, len(lines)))
    full = max(_NARROWEST, _FULL * widths[len(widths) * 3 // 4])
    return {i for i, length in enumerate(reach, 1) if length < full}
