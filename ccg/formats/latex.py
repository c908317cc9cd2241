"""Derivations as LaTeX tables, which need no package."""

from ccg.formats.layout import Drawable, rows, visible

# A whole document shrinks each derivation to fit the page.
PREAMBLE = r"""\documentclass{article}
\usepackage{graphicx}
\newcommand{\fit}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
  \par\noindent\usebox0\par\bigskip}
\begin{document}
"""
END = "\\mbox{}\n\\end{document}\n"

_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        **{char: f"{{{char}}}" for char in "[*"},  # which \\ would take as its arguments
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r'\texttt{"}',
    }
)


def _escape(text: str) -> str:
    return visible(text).replace("\ufffd", "?").translate(_ESCAPES)


def _line(cells: list[tuple[int, int, str]], gap: str = "") -> str:
    parts, at = [], 0
    for start, end, text in cells:
        parts += [""] * (start - at)
        parts.append(text if end - start == 1 else rf"\multicolumn{{{end - start}}}{{c}}{{{text}}}")
        at = end
    return " & ".join(parts) + rf" \\{gap}"


def to_latex(item: Drawable) -> str:
    """A ``tabular`` in the usual layout of CCG derivations."""
    parse = item.as_parse()
    lines = [f"% {parse.note}"] if parse.note else []
    lines.append(rf"\begin{{tabular}}{{*{{{max(1, len(parse.words))}}}{{c}}}}")
    words = [(at, at + 1, _escape(word)) for at, word in enumerate(parse.words)]
    lines.append(_line(words, "[-1.2ex]"))
    for row in rows(parse):
        rules = [rf"\hrulefill\raisebox{{-.4ex}}{{\scriptsize {_escape(x.rule)}}}" for x in row]
        lines.append(_line([(x.start, x.end, rule) for x, rule in zip(row, rules, strict=True)]))
        names = [(x.start, x.end, rf"\textsf{{{_escape(x.category)}}}") for x in row]
        lines.append(_line(names, "[-1.2ex]"))
    return "\n".join([*lines, r"\end{tabular}"])
