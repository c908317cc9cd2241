"""The self-contained HTML page, which is also the notebook display. It runs no script."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import Any

from srl.sentence import Frame, Sentence, span_text
from srl.views.segments import Segment, family, segments
lazy import ccg

_OPEN_DERIVATIONS = 3  # later ones start folded, so that a long page can be skimmed
NOTEBOOK_SENTENCES = 50

type Derived = tuple[Sentence, Any]  # a single sentence, with its `Parse` or None

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Semantic roles</title>
<body style="max-width: 100rem; margin: auto">
"""


def html_page(sentences: Iterable[Derived]) -> Iterator[str]:
    """Yield the page piece by piece."""
    pieces = _body(sentences)
    yield _HEAD + next(pieces)
    yield from pieces
    yield "</body>\n</html>\n"


def notebook_html(first: Iterable[Derived], total: int) -> str:
    """The page's body for the first `NOTEBOOK_SENTENCES`, and how many are left out."""
    more = total - NOTEBOOK_SENTENCES
    note = f"<p>and {more:,} more sentences</p>" if more > 0 else ""
    return "".join(_body(first)) + note


def _body(sentences: Iterable[Derived]) -> Iterator[str]:
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    sections = (
        _sentence(sentence, derivation, unfolded=number < _OPEN_DERIVATIONS)
        for number, (sentence, derivation) in enumerate(sentences)
    )
    # Nothing is written before the first sentence, so unreadable input leaves no stub of a page.
    yield f'<style>{style}{ccg.CSS}</style>\n<div class="roles">\n{next(sections, "")}'
    yield from sections
    yield "</div>\n"


def _sentence(sentence: Sentence, derivation: Any, unfolded: bool) -> str:
    parts = [f'<h2 dir="auto">{escape(span_text(sentence, 0, len(sentence.words)))}</h2>']
    parts += [_frame(sentence, frame) for frame in sentence.frames]
    if sentence.error:
        parts.append(f'<p class="note error">Not labelled: {escape(sentence.error)}.</p>')
    elif not sentence.frames:
        parts.append('<p class="note">No predicates.</p>')
    if derivation is not None:
        parts.append(
            f"<details{' open' if unfolded else ''}><summary>Derivation</summary>"
            f'<div class="derivation-box">{ccg.to_html(derivation)}</div></details>'
        )
    return '<section class="sentence">\n' + "\n".join(parts) + "\n</section>\n"


def _frame(sentence: Sentence, frame: Frame) -> str:
    pieces = segments(frame, len(sentence.words))
    labelled = [i for i, piece in enumerate(pieces) if piece.label]
    shown = "".join(_segment(sentence, piece) for piece in pieces[labelled[0] : labelled[-1] + 1])
    sense = escape(frame.sense or sentence.words[frame.predicate])
    return (
        f'<div class="frame"><div class="sense">{sense}</div>'
        f'<div class="segments" dir="auto">{shown}</div></div>'
    )


def _segment(sentence: Sentence, segment: Segment) -> str:
    words = escape(span_text(sentence, segment.start, segment.end))
    if segment.label is None:
        return f'<span class="between">{words}</span>'
    role = f"<b>{escape(segment.label)}</b>"
    if segment.argument and segment.argument.description:
        role += f": {escape(segment.argument.description)}"
    if segment.argument and segment.argument.score is not None:
        role += f' <span class="score">{segment.argument.score:.2f}</span>'
    return (
        f'<span class="segment {family(segment.label)}">'
        f'<span class="words">{words}</span><span class="role" dir="ltr">{role}</span></span>'
    )
