"""Sentences to label, from plain text in three layouts or from a corpus."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError
from srl.corpus import FORMATS, corpus_format, read_corpus
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer

PLAIN_FORMATS = ("text", "lines", "words")

# How a data file's first line begins. Labelling it as running text would give nonsense.
_NOT_TEXT = {
    "jsonl": r'\{\s*"\w+"\s*:',
    "conllu": r"# (sent_id|newdoc|text =|global\.columns)|1(\t[^\t]*){9}",
    "conll": r"#begin document|\S+\s+\d+\s+0\s+\S+\s+\S+\s+\(\w+[(*]",
    "stagged": r"([^\s|]+\|[^\s|]+\|[^\s|]+\s+){2}",
    "auto": r"ID=\S+ PARSER=|\(<[TL] ",
}


def read_input(path: StrPath, format: str | None, tokenizer: Tokenizer) -> Iterator[Sentence]:
    """Stream a file, a folder or standard input; see `Labeller.read`."""
    folder = Path(path).is_dir()
    if format in FORMATS or (format is None and (folder or corpus_format(path))):
        return read_corpus(path, format)
    if format is None:
        return tokenizer.stream(_running_text(path))
    if format not in PLAIN_FORMATS:
        choices = ", ".join([*PLAIN_FORMATS, *FORMATS])
        raise InputError(f"a model cannot read {format!r}; choose one of {choices}")
    if folder:
        return _folder(Path(path), format, tokenizer)
    if format == "text":
        return tokenizer.stream(line for _, line in read_lines(path, keep_ends=True))
    if format == "lines":
        return (tokenizer.sentence(line) for _, line in read_lines(path))
    return (Sentence(tuple(line.split())) for _, line in read_lines(path))


def _folder(folder: Path, format: str, tokenizer: Tokenizer) -> Iterator[Sentence]:
    """Each sentence's id names its file, since its offsets count from that file's start."""
    for name in sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file()):
        if not any(part.startswith(".") for part in name.parts):
            for number, sentence in enumerate(read_input(folder / name, format, tokenizer), 1):
                yield replace(sentence, id=f"{name.as_posix()}:{number}")


def _running_text(path: StrPath) -> Iterator[str]:
    """The lines of a file whose format nobody named, unless it is plainly a data file."""
    begun = False
    for number, line in read_lines(path, keep_ends=True):
        if not begun and line.strip():
            begun = True
            for format, pattern in _NOT_TEXT.items():
                if re.match(pattern, line.lstrip()[:400]):
                    message = f"this looks like {format}; add --from {format}, or else --from text"
                    raise InputError(message, path, number)
        yield line
