"""From a path to sentences: which files, and which reader."""

from collections.abc import Iterator
from pathlib import Path

from ccg.errors import InputError
from ccg.files import StrPath
from srl.corpus import conll, conllu, jsonl
from srl.corpus.blocks import OnError, refuse
from srl.sentence import Sentence

FORMATS = ("jsonl", "conllu", "conll", "gold_conll", "conll2005", "conll2009", "conll2012")
_EXTENSIONS = {name: name for name in FORMATS} | {
    "json": "jsonl",
    "ndjson": "jsonl",
    "conll05": "conll2005",
    "props": "conll2005",
    "conll09": "conll2009",
    "conll12": "conll2012",
}


def corpus_format(path: StrPath) -> str | None:
    """The format that a file's extension stands for; None for any other file, such as text."""
    extension = Path(str(path).lower().removesuffix(".gz")).suffix[1:]
    # OntoNotes has .v4_gold_conll, .v9_auto_conll and the like.
    return "gold_conll" if extension.endswith("_conll") else _EXTENSIONS.get(extension)


def read_corpus(
    path: StrPath, format: str | None = None, *, on_error: OnError = refuse
) -> Iterator[Sentence]:
    """Stream the sentences of a file."""
    format = format or corpus_format(path)
    if format == "jsonl":
        return jsonl.read(path, on_error)
    if format == "conllu":
        return conllu.read(path, on_error)
    if format in FORMATS:
        return conll.read(path, None if format == "conll" else format, on_error)
    raise InputError(f"cannot tell its format; give --from {', '.join(FORMATS)}", path)
