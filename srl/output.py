"""Labelled sentences in each output format."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import ccg
from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.corpus import format_sentence
from srl.integrations.allennlp import to_allennlp
from srl.parallel import Derive, with_derivations
from srl.sentence import Sentence
from srl.views.html import html_page
from srl.views.terminal import to_terminal

FORMATS = ("pretty", "jsonl", "allennlp", "conll", "conllu", "html")

_EXTENSIONS = {"json": "jsonl", "conllup": "conllu", "htm": "html", "txt": "pretty"}


def output_format(path: StrPath) -> str | None:
    """The format that a file's extension stands for, if any."""
    extension = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
    if extension in FORMATS:
        return extension
    return _EXTENSIONS.get(extension) or ("conll" if "conll" in extension else None)


def render(
    sentences: Iterable[Sentence],
    format: str = "pretty",
    *,
    derivations: Derive | None = None,
    colour: bool = False,
    width: int = 100,
) -> Iterator[str]:
    """Yield the text of labelled sentences, lazily, a sentence at a time.

    "pretty" and "html" show derivations too if given a source of them, `labeller.derivations`.
    """
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose one of {', '.join(FORMATS)}")
    if format == "html":
        return html_page(sentences, derivations)
    if format == "pretty":
        return (
            ("\n" if number else "")
            + to_terminal(sentence, colour)
            + ("" if tree is None else f"\n{ccg.to_text(tree, width).rstrip()}\n")
            for number, (sentence, tree) in enumerate(with_derivations(sentences, derivations))
        )
    if format == "allennlp":
        return (json.dumps(to_allennlp(s), ensure_ascii=False) + "\n" for s in sentences)
    return (format_sentence(sentence, format, number) for number, sentence in enumerate(sentences))
