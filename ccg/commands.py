"""Whole jobs, one call each: parse a file, and describe a chart file."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

import numpy as np

from ccg.base.files import StrPath, text_output
from ccg.base.outputs import check_outputs
from ccg.base.progress import Progress, silent
from ccg.derivation import Parse, Status
from ccg.errors import InputError
from ccg.forests.chartfile import Chart, load_chart, save_chart
from ccg.forests.forest import Forests
from ccg.formats import INPUT_FORMATS
from ccg.formats import input_format as format_of
from ccg.formats.auto import read_entries
from ccg.formats.layout import visible
from ccg.formats.readers import read_lattices
from ccg.formats.writers import Writer, as_analysed
from ccg.grammar.grammar import Grammar
from ccg.parsing.lattices import Lattices
from ccg.parsing.parser import DEFAULT_BUDGET, Parser


class Summary:
    """How many sentences were parsed, and how many have each `Status` flag."""

    def __init__(self) -> None:
        self.sentences = 0
        self.flags: Counter[Status] = Counter()

    def add(self, status: np.ndarray) -> None:
        self.sentences += len(status)
        self.flags.update({flag: int(np.count_nonzero(status & flag.value)) for flag in Status})

    @property
    def spanning(self) -> int:
        return self.sentences - self.flags[Status.FRAGMENTS]

    def __str__(self) -> str:
        line = f"{self.sentences:,} sentence{'s' * (self.sentences != 1)}"
        line += f", {self.spanning:,} with a spanning parse"
        over = [f"{n:,} {f.names[0]}" for f, n in self.flags.items() if n and f != Status.FRAGMENTS]
        return f"{line}; over budget: {', '.join(over)}" if over else line


def parse_file(
    source: StrPath | Iterable[Lattices],
    out: StrPath | IO[str],
    format: str = "pretty",
    *,
    input_format: str | None = None,
    grammar: Grammar | StrPath | None = None,
    lexicon: StrPath | None = None,
    charts: StrPath | None = None,
    kbest: int = 1,
    budget: int = DEFAULT_BUDGET,
    jobs: int = 1,
    width: int = 100,
    progress: Progress = silent,
) -> Summary:
    """Parse a file or batches of lattices, and write the parses to `out` as they come.

    `charts` names a chart file to write as well. An AUTO file's trees are kept as they are.
    The `grammar` is by default a chart file's own, or else the English one.
    """
    if input_format not in (None, *INPUT_FORMATS):
        raise InputError(f"'{input_format}' is not a format; use one of {', '.join(INPUT_FORMATS)}")
    path = source if isinstance(source, str | os.PathLike) else None
    kind = None if path is None else input_format or format_of(path)
    # A chart file may gain its forests in place.
    check_outputs(_paths(out, charts), _paths(grammar, lexicon, None if kind == "chart" else path))
    check_outputs(_paths(out), _paths(path))
    chart = load_chart(path) if path and kind == "chart" and lexicon is None else None
    parser, summary = Parser(grammar or _own_grammar(chart, path)), Summary()

    def parsed(corpus: Lattices | Iterable[Lattices]) -> Iterator[Forests]:
        for forests, ready in parser.map(lambda f: (f, writer.prepare(f)), corpus, budget, jobs):
            writer.write(ready)
            summary.add(forests.status)
            progress("Parsing", summary.sentences, None)
            yield forests

    def given(path: StrPath) -> Iterator[Forests]:
        trees = (as_analysed(parser.grammar, tree, name) for name, tree in read_entries(path))
        while parses := list(islice(trees, 1000)):
            writer.write([parse] for parse in parses)
            summary.add(np.array([parse.status for parse in parses]))
            progress("Reading derivations", summary.sentences, None)
            if charts is not None:
                yield parser.forest_of(parses)

    with text_output(out) as file:
        writer = Writer(file, format, kbest, width)
        if not isinstance(source, str | os.PathLike):
            batches = parsed(source)
        elif chart is not None:
            batches = parsed(chart.lattices)
        elif kind == "auto" and lexicon is None:
            batches = given(source)
        else:
            batches = parsed(read_lattices(source, kind, lexicon))
        if charts is None:
            for _ in batches:
                pass
        else:
            save_chart(charts, batches, chart and chart.meta)
        writer.close()
    return summary


def _paths(*given: object) -> list[StrPath]:
    return [x for x in given if isinstance(x, str | os.PathLike)]


def _own_grammar(chart: Chart | None, path: StrPath | None) -> Grammar | str:
    match chart:
        case Chart(grammar=Grammar() as grammar):
            return grammar
        case Chart(meta={"grammar": str(text)}):  # that of the seed lexicon behind its lattices
            return Grammar(text, path)
    return "english"


def describe_chart(
    path: StrPath,
    out: StrPath | IO[str],
    sentence: int | None = None,
    format: str = "pretty",
    width: int = 100,
) -> None:
    """Summarise a chart file, or show one `sentence`, counted from 1, in any format."""
    check_outputs(_paths(out), [path])
    with text_output(out) as file:
        _describe(path, file, sentence, format, width)


def _describe(path: StrPath, out: IO[str], sentence: int | None, format: str, width: int) -> None:
    lattices, forests, _, _ = load_chart(path)
    if sentence is None:
        out.write(_table(_totals(lattices, forests)))
        return
    if not 1 <= sentence <= len(lattices):
        raise InputError(f"there is no sentence {sentence}; choose from 1 to {len(lattices)}", path)
    writer = Writer(out, format, width=width)
    writer.sentences = sentence - 1
    lattice, forest = lattices[sentence - 1], None if forests is None else forests[sentence - 1]
    if format == "pretty":
        out.write(_table(_lattice_rows(lattice)) + "\n" + _table(_totals(lattice, forest)[1:]))
    if forest is not None:
        best: Parse = forest.best()[0]
        if format == "pretty":
            out.write(_table([("derivations", _large(forest.counts()[0]))]) + "\n")
        writer.write([[best]])
        writer.close()
    elif format != "pretty":
        raise InputError("this chart has lattices but no forests; parse it first", path)


def _large(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"about 10^{count.bit_length() * 0.30103:.0f}"


def _table(rows: list[tuple[str, str]]) -> str:
    width = max([14, *(len(name) for name, _ in rows)])
    return "".join(f"{name:{width}}  {value}\n" for name, value in rows)


def _lattice_rows(lattice: Lattices) -> list[tuple[str, str]]:
    rows = []
    for word, entries in zip(lattice.word_list(), lattice.to_dicts()[0], strict=True):
        ranked = sorted(entries.items(), key=lambda entry: -entry[1])
        rows.append((visible(word), "  ".join(f"{category} {p:.3g}" for category, p in ranked)))
    return rows


def _totals(lattices: Lattices, forests: Forests | None) -> list[tuple[str, str]]:
    words, entries = len(lattices.word_offsets) - 1, len(lattices.tags)
    kinds = np.count_nonzero(np.bincount(lattices.tags))
    rows = [
        ("sentences", f"{len(lattices):,}"),
        ("words", f"{words:,}"),
        (
            "supertags",
            f"{entries:,} ({entries / max(1, words):.2f} a word, of {kinds:,} categories)",
        ),
    ]
    if forests is None:
        return [*rows, ("forests", "none yet")]
    summary = Summary()
    summary.add(forests.status)
    return [
        *rows,
        ("spanning", f"{summary.spanning:,} of {len(forests):,}"),
        *((f.names[0], f"{n:,}") for f, n in summary.flags.items() if n and f != Status.FRAGMENTS),
        ("nodes", f"{len(forests.node_start):,}"),
        ("edges", f"{len(forests.edge_parent):,}"),
        ("dependencies", f"{len(forests.dep_slot):,}"),
    ]
