"""Derivations and dependency arcs as HTML, with no script and nothing to fetch."""

from collections.abc import Iterable
from html import escape

lazy from rich.cells import cell_len

from ccg.formats.layout import Analysis, Drawable, rows, visible

# Colours come from the surrounding text, so that a light or dark notebook needs no more.
CSS = """
.ccg { margin: .5em 0; }
.ccg .ccg-scroll { overflow-x: auto; padding: .4em 0; }
.ccg .ccg-note { font-style: italic; margin: .3em 0; opacity: .8; }
.ccg .ccg-tree { display: inline-grid; gap: 0 .8em; text-align: center; white-space: nowrap; }
.ccg .ccg-word { font-weight: 600; padding-bottom: .15em; unicode-bidi: isolate; }
.ccg .ccg-node { font: 13px/1.35 ui-monospace, monospace; border-radius: 3px; }
.ccg .ccg-node:hover { background: #3b82f626; }
.ccg .ccg-rule { display: flex; align-items: center; height: 11px; font-size: 10px; }
.ccg .ccg-rule::before { content: ""; flex: 1; border-top: 1px solid; opacity: .6; }
.ccg .ccg-arcs { display: block; max-width: none; font: 14px ui-monospace, monospace; }
.ccg .ccg-arcs text { fill: currentColor; text-anchor: middle; }
.ccg .ccg-arc { color: #3b82f6; font-size: 10px; }
.ccg .ccg-arc:hover { color: #e8590c; }
.ccg .ccg-arc path { fill: none; stroke: currentColor; stroke-width: 1.3; }
"""
PAGE_START = f"""<!DOCTYPE html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>CCG derivations</title><style>
:root {{ color-scheme: light dark; }}
body {{ font: 16px/1.4 system-ui, sans-serif; margin: 1.5em; }}
section {{ border-top: 1px solid #8884; padding-bottom: 1em; }}
h2 {{ font-size: 1em; font-weight: 400; }} h2 b {{ margin-right: .6em; }}
{CSS}</style></head><body>
<p>Each arrow runs from a functor to its argument; its number is the functor's slot.</p>
"""
PAGE_END = "</body></html>\n"

_CHARACTER, _GAP, _LEVEL = 8.5, 20, 18  # pixels


def _text(text: object) -> str:
    return escape(visible(str(text)))


def _tree(parse: Analysis) -> str:
    parts = [
        f'<div class="ccg-word" style="grid-area:1/{at + 1}">{_text(word)}</div>'
        for at, word in enumerate(parse.words)
    ]
    for number, row in enumerate(rows(parse), 2):
        parts += [
            f'<div class="ccg-node" style="grid-area:{number}/{x.start + 1}/auto/{x.end + 1}">'
            f'<div class="ccg-rule">{_text(x.rule)}</div>{_text(x.category)}</div>'
            for x in row
        ]
    return f'<div class="ccg-scroll"><div class="ccg-tree">{"".join(parts)}</div></div>'


def _arcs(parse: Analysis) -> str:
    words, centres, width = parse.words, [], 0.0
    for word in words:
        size = max(3, cell_len(word)) * _CHARACTER + _GAP
        centres.append(width + size / 2)
        width += size
    # Short arcs first; each lies just above all those that it passes over.
    heights, arcs = [0] * len(words), []
    for dep in sorted(parse.dependencies, key=lambda x: abs(x[0] - x[3])):
        a, b = sorted((dep[0], dep[3]))
        level = 1 + max(heights[a:b], default=0)
        heights[a:b] = [level] * (b - a)
        arcs.append((dep, level))
    base = _LEVEL * (max(level for _, level in arcs) + 1)
    parts = [
        f'<text x="{x:.0f}" y="{base + 16}">{_text(word)}</text>'
        for x, word in zip(centres, words, strict=True)
    ]
    for (functor, category, slot, argument), level in arcs:
        way = 1 if argument > functor else -1
        inset = max(2, 13 - 2 * level)  # so that nested arcs do not share their feet
        a, b = round(centres[functor] + way * inset), round(centres[argument] - way * inset)
        top, r = base - level * _LEVEL, 7 * way
        title = f"{words[functor]} {category} {slot} {words[argument]}"
        parts.append(
            f'<g class="ccg-arc"><title>{_text(title)}</title><path d="M{a} {base}V{top + 7}'
            f'q0 -7 {r} -7H{b - r}q{r} 0 {r} 7V{base}m-3 -5l3 5l3 -5"/>'
            f'<text x="{(a + b) // 2}" y="{top - 3}">{slot}</text></g>'
        )
    extent = f'width="{width:.0f}" height="{base + 24}"'
    svg = f'<svg class="ccg-arcs" role="img" aria-label="Dependencies" {extent}>'
    return f'<div class="ccg-scroll">{svg}{"".join(parts)}</svg></div>'


def to_html(item: Drawable, *, arcs: bool = True) -> str:
    """A fragment to embed in a page that includes `CSS`."""
    return _fragment(item.as_parse(), arcs)


def _fragment(parse: Analysis, arcs: bool = True) -> str:
    parts = [f'<p class="ccg-note">{parse.note.capitalize()}.</p>'] if parse.note else []
    if arcs and parse.dependencies:
        parts.append(_arcs(parse))
    return f'<div class="ccg" dir="ltr">{"".join(parts)}{_tree(parse)}</div>'


def section(parse: Analysis, title: str) -> str:
    heading = f"<h2><b>{_text(title)}</b><bdi>{_text(' '.join(parse.words))}</bdi></h2>"
    return f"<section>{heading}{_fragment(parse)}</section>\n"


def html_page(items: Iterable[Drawable]) -> str:
    """A self-contained page."""
    parses = enumerate((item.as_parse() for item in items), 1)
    return PAGE_START + "".join(section(x, x.id or str(k)) for k, x in parses) + PAGE_END
