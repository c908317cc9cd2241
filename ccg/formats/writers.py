"""A stream of parses in any of the output formats."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import IO

from ccg.base.files import StrPath, text_output
from ccg.derivation import Derivation, Parse, Status
from ccg.errors import InputError
from ccg.forests.forest import Forests
from ccg.formats import FORMATS, html, latex
from ccg.formats.auto import auto_entry
from ccg.formats.jsonl import parse_line, tree_lines
from ccg.formats.layout import field, visible
from ccg.formats.text import to_text
from ccg.grammar.grammar import Grammar

NO_PARSE = Parse((), (), Status.FRAGMENTS)
_FRAMES = {"html": (html.PAGE_START, html.PAGE_END), "latex": (latex.PREAMBLE, latex.END)}


def to_deps(parse: Parse) -> str:
    """``functor_i category slot argument_j`` lines, counting words from 1 as C&C does."""
    words = [f"{field(word)}_{number}" for number, word in enumerate(parse.words, 1)]
    return "".join(
        f"{words[f]} {cat} {slot} {words[a]}\n" for f, cat, slot, a in parse.dependencies
    )


class Writer:
    """Writes sentence after sentence. Nothing is written before the first, or `close`."""

    def __init__(self, out: IO[str], format: str, kbest: int = 1, width: int = 100) -> None:
        if format not in FORMATS:
            raise InputError(f"'{format}' is not a format; use one of {', '.join(FORMATS)}")
        if kbest < 1:
            raise InputError(f"the number of parses must be at least 1, not {kbest}")
        self.out, self.format, self.kbest, self.width = out, format, kbest, width
        self.sentences = 0
        self._start, self._end = _FRAMES.get(format, ("", ""))

    def prepare(self, forests: Forests) -> str | list[list[Parse]]:
        """The part of writing a batch that any thread can do, in any order."""
        if self.kbest > 1:
            return [forests.kbest(s, self.kbest) for s in range(len(forests))]
        trees = forests.best()
        return tree_lines(trees) if self.format == "jsonl" else [[parse] for parse in trees]

    def write(self, batch: str | Iterable[Sequence[Parse]]) -> None:
        """Write finished text, or each sentence's parses."""
        for text in [batch] if isinstance(batch, str) else map(self._sentence, batch):
            self.out.write(self._start + text)
            self._start = ""

    def close(self) -> None:
        self.write(self._end)

    def _sentence(self, parses: Sequence[Parse]) -> str:
        self.sentences += 1
        return "".join(self._parse(x, rank, len(parses)) for rank, x in enumerate(parses, 1))

    def _parse(self, parse: Parse, rank: int, total: int) -> str:
        title, ranked = visible(parse.id or str(self.sentences)), self.kbest > 1
        if ranked:
            title += f", parse {rank} of {total}, score {round(parse.score, 3) + 0.0}"
        match self.format:
            case "jsonl":
                return parse_line(parse, rank if ranked else None)
            case "auto":
                return auto_entry(parse, self.sentences, total)
            case "deps":
                return (f"# {title}\n" if ranked else "") + to_deps(parse) + "\n"
            case "latex":
                return f"% {title}\n\\fit{{%\n{latex.to_latex(parse)}}}\n"
            case "html":
                return html.section(parse, title)
        return f"# {title}\n{to_text(parse, self.width)}\n\n"


def as_analysed(
    grammar: Grammar, item: Parse | Derivation | None, name: str | None = None
) -> Parse:
    parse = grammar.analyse(item) if isinstance(item, Derivation) else item or NO_PARSE
    return replace(parse, id=name) if name else parse


def write_parses(
    parses: Iterable[Parse | Derivation | None],
    out: StrPath | IO[str],
    format: str = "pretty",
    grammar: Grammar | StrPath = "english",
    width: int = 100,
) -> None:
    """Write parses as they come. `grammar` analyses bare derivations; None keeps its place."""
    with text_output(out) as file:
        writer, rules = Writer(file, format, width=width), Grammar.load(grammar)
        writer.write([as_analysed(rules, item)] for item in parses)
        writer.close()
