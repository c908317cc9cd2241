"""Labelled sentences in each output format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
lazy import json

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.parallel import Batch, batches
from srl.sentence import Sentence
lazy import ccg
lazy from srl.corpus import OUTPUT_FORMATS, corpus_format, format_corpus
lazy from srl.integrations.allennlp import to_allennlp
lazy from srl.tables.writing import Table
lazy from srl.views.html import html_page
lazy from srl.views.terminal import to_terminal

VIEWS = ("pretty", "html", "csv", "tsv", "allennlp")  # the other formats are corpora

_EXTENSIONS = frozendict(htm="html", txt="pretty")
_PARSE_EXTENSIONS = frozendict(htm="html", json="jsonl", ndjson="jsonl", tex="latex")
_FOREIGN = ("xlsx", "xls", "ods", "parquet", "docx", "pdf", "xml", "zip", "bz2", "xz", "zst")

type Derive = Callable[[Sequence[Sentence]], Sequence[Any]]  # `Labeller.derivations`


def _extension(path: StrPath) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix[1:]


def parse_format(path: StrPath) -> str:
    """The format of parses that a file's extension stands for; "pretty" if it stands for none."""
    extension = _extension(path)
    format = _PARSE_EXTENSIONS.get(extension, extension)
    if format in ccg.FORMATS:
        return format
    if extension in (*_FOREIGN, "csv", "tsv", "stagged", "chart") or corpus_format(path):
        raise InputError(
            f"cannot write parses as .{extension}; use .auto, .jsonl or --format", path
        )
    return "pretty"


def output_format(path: StrPath) -> str | None:
    """The format of roles that a file's extension stands for, if any."""
    extension = _extension(path)
    if extension in VIEWS or extension in _EXTENSIONS:
        return _EXTENSIONS.get(extension, extension)
    format = corpus_format(path)
    if extension in (*_FOREIGN, "auto", "deps", "tex") or format not in (None, *OUTPUT_FORMATS):
        raise InputError(f"cannot write .{extension}; use .csv, .jsonl or .html, or --format", path)
    return format or ("conll" if "conll" in extension else None)


def render(
    sentences: Iterable[Sentence],
    format: str = "pretty",
    *,
    derivations: Derive | None = None,
    roles: Iterable[str] | None = None,
    colour: bool = False,
    width: int = 100,
    all_predicates: bool = False,
) -> Iterator[str]:
    """Yield the text of labelled sentences, lazily, a sentence at a time.

    "pretty" and "html" show derivations too if given a source of them, `labeller.derivations`.
    "csv" and "tsv" have a column for each of `roles`, `labeller.roles`. Without those they read all
    the sentences first, and have the roles that occur. "allennlp" lists nouns and adjectives
    only with `all_predicates`.
    """
    table = None
    if format in ("csv", "tsv"):
        if roles is None:
            sentences = list(sentences)
            roles = {a.role for s in sentences for frame in s.frames for a in frame.arguments}
        table = Table(roles)
    stream = batches(sentences) if derivations else ([sentence] for sentence in sentences)
    return render_batches(stream, format, derivations, table, colour, width, all_predicates)


def render_batches(
    stream: Iterable[Batch],
    format: str,
    derivations: Derive | None = None,
    table: Table | None = None,
    colour: bool = False,
    width: int = 100,
    all_predicates: bool = False,
) -> Iterator[str]:
    """`render` for batches: all the text of one is yielded before the next is asked for."""
    sentences = (sentence for batch in stream for sentence in batch)
    if table is not None:
        return table.text(sentences, "," if format == "csv" else "\t")
    if format == "html":
        return html_page(with_derivations(stream, derivations))
    if format == "pretty":
        return (
            ("\n" if number else "")
            + to_terminal(sentence, colour)
            + ("" if tree is None else f"\n{ccg.to_text(tree, width).rstrip()}\n")
            for number, (sentence, tree) in enumerate(with_derivations(stream, derivations))
        )
    if format == "allennlp":
        objects = (to_allennlp(sentence, all_predicates) for sentence in sentences)
        return (json.dumps(found, ensure_ascii=False) + "\n" for found in objects)
    if format not in OUTPUT_FORMATS:
        choices = ", ".join([*VIEWS, *OUTPUT_FORMATS])
        raise InputError(f"unknown format {format!r}; choose one of {choices}")
    return format_corpus(sentences, format)


def with_derivations(
    stream: Iterable[Batch], derive: Derive | None
) -> Iterator[tuple[Sentence, Any]]:
    """Each single sentence with its derivation, or with None."""
    for batch in stream:
        parts = [part for sentence in batch for part in sentence.parts()]
        yield from zip(parts, derive(parts) if derive else [None] * len(parts), strict=True)
