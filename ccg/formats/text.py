"""Derivations for a terminal, as plain text."""

from itertools import accumulate

lazy from rich.cells import cell_len

from ccg.formats.layout import Analysis, Drawable, rows, symbol, visible


def to_text(item: Drawable, width: int = 100) -> str:
    """The usual picture, with a rule under each constituent, or an outline if that is too wide."""
    parse = item.as_parse()
    lines = _picture(parse, width) or _outline(parse, width)
    return "\n".join([*lines, f"({parse.note})"] if parse.note else lines)


def _picture(parse: Analysis, limit: int) -> list[str]:
    words, table = [visible(word) for word in parse.words], rows(parse)
    widths = [cell_len(word) + 2 for word in words]  # each with the gap after it
    for start, end, category, rule in (cell for row in table for cell in row):
        widths[end - 1] += max(0, max(len(category), len(rule) + 1) + 2 - sum(widths[start:end]))
    if not words or sum(widths) - 2 > limit:
        return []
    left = list(accumulate(widths, initial=0))
    padded = [
        (word, size + len(word) - cell_len(word)) for word, size in zip(words, widths, strict=True)
    ]
    lines = ["".join(word.center(size - 2) + "  " for word, size in padded)]
    for row in table:
        bars = names = ""
        for start, end, category, rule in row:
            size = left[end] - left[start] - 2
            bars = bars.ljust(left[start]) + rule.rjust(size, "-")
            names = names.ljust(left[start]) + category.center(size)
        lines += [bars, names]
    return [line.rstrip() for line in lines]


def _outline(parse: Analysis, limit: int) -> list[str]:
    """One constituent a line, under its parent. Indentation stops short of the limit."""
    lines = [visible(" ".join(parse.words))] if parse.fragments else []
    stack = [(fragment, "", "") for fragment in reversed(parse.fragments)]
    while stack:
        node, branch, indent = stack.pop()
        label = symbol(node) if node.children else visible(node.word or "")
        lines.append(f"{branch}{node.category}  {label}".rstrip())
        indent = indent[-max(2, limit // 4 * 2) :]
        if node.children:
            stack.append((node.children[-1], indent + "└ ", indent + "  "))
        if len(node.children) == 2:
            stack.append((node.children[0], indent + "├ ", indent + "│ "))
    return lines
