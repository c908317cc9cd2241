"""Sentences and documents to label: from plain text in three layouts, a table or a corpus."""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ccg.base.files import StrPath, files_below, read_lines
from ccg.errors import InputError
from srl.corpus.source import OnError, refuse, warn
from srl.parallel import as_they_come
from srl.sentence import Sentence
from srl.tables.reading import DELIMITERS, read_table, table_format
from srl.tokenizer import Tokenizer
lazy from srl.corpus import FORMATS, corpus_format, read_corpus
lazy from srl.tables.writing import Place

PLAIN_FORMATS = ("text", "lines", "words")

_CELL = r'"?[\w. -]{0,30}"?'
_NAME = r'"?(?i:\w*_)?(?i:id|text|body|content|title|date|url|sentence|label)"?'
# How a data file's first line begins. Labelling it as running text would give nonsense.
_NOT_TEXT = frozendict(
    jsonl=r'(\[\s*)?\{\s*"\w+"\s*:',
    conllu=r"# (sent_id|newdoc|text =|global\.columns)|1(\t[^\t]*){9}",
    conll=r"#begin document|\S+\s+\d+\s+0\s+\S+\s+\S+\s+\(\w+[(*]",
    stagged=r"([^\s|]+\|[^\s|]+\|[^\s|]+\s+){2}",
    auto=r"ID=\S+ PARSER=|\(<[TL] ",
    tsv=rf"(?=.*\t.*\S)({_CELL}\t)*{_NAME}(\t{_CELL})*\r?\n",
    csv=rf"(?=.*[,;]\S)(?!.*[,;] )({_CELL}[,;])*{_NAME}([,;]{_CELL})*\r?\n",
)
_ABOUT = re.compile(r"(readme|licen[cs]e|copying|changelog|contributing)\b", re.IGNORECASE)
_PIECE = 20_000  # characters
_PAUSE = 0.02  # seconds after which a pipe's last line is taken for the last, if it may be


def is_pipe(path: StrPath) -> bool:
    """Whether more may come later: true of a pipe or a terminal, and false of a file."""
    try:
        mode = os.stat(sys.stdin.fileno() if path == "-" else path).st_mode
    except OSError, ValueError, AttributeError:  # the reader will say what is wrong
        return False
    return not stat.S_ISREG(mode) and not stat.S_ISDIR(mode)


def read_input(
    path: StrPath,
    format: str | None,
    tokenizer: Tokenizer,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    on_skip: OnError = warn,
    on_error: OnError = refuse,
) -> Iterator[Sentence]:
    """Stream a file, a folder or standard input; see `Labeller.read`.

    The columns are a table's. `on_skip` hears of each file of a folder that is not of the kind to
    read, and `on_error` of each text or table there that cannot be read.
    """
    if format is not None and format not in (*PLAIN_FORMATS, *DELIMITERS) and format not in FORMATS:
        choices = ", ".join([*PLAIN_FORMATS, *DELIMITERS, *FORMATS])
        raise InputError(f"a model cannot read {format!r}; choose one of {choices}")
    tables = text_column is not None or id_column is not None
    if tables and format not in (None, *DELIMITERS):
        raise InputError(f"only tables have columns, and {format} is not one; use --from csv")

    def read(file: StrPath, format: str | None) -> Iterator[Sentence]:
        format = format or table_format(file) or corpus_format(file)
        if format in DELIMITERS or (tables and format is None):
            return read_table(file, format or "csv", text_column, id_column)
        if tables:
            raise InputError(f"only tables have columns, and this is {format}", file)
        if format in (None, *PLAIN_FORMATS):
            return _read_text(file, format, tokenizer)
        return read_corpus(file, format, on_skip=on_skip)

    if path == "-" or not os.path.isdir(path) or format not in (None, *PLAIN_FORMATS, *DELIMITERS):
        return read(path, format)

    def folder() -> Iterator[Sentence]:
        files = files_below(path, on_error)
        if not files:
            raise InputError("this folder has no files to read; check the path", path)
        if tables or format in DELIMITERS:
            files = _only(files, table_format, "it is not a .csv or .tsv file", on_skip)
        elif format is None and any(map(corpus_format, files)):
            others: dict[Path, InputError] = {}
            yield from read_corpus(path, on_skip=lambda e: others.update({Path(e.path or ""): e}))
            files = [file for file in files if file in others and _is_document(file)]
            for file in sorted(others.keys() - files):
                on_skip(others[file])
        depth = len(Path(path).parts)
        for file in files:
            name = "/".join(file.parts[depth:])
            try:
                for number, found in enumerate(read(file, format), 1):
                    if id_column is None:
                        place = Place(name, number) if found.words else None
                        found = replace(found, id=f"{name}:{found.id or number}", source=place)
                    yield found
            except InputError as error:
                on_error(error)

    return folder()


def _only(
    files: list[Path], wanted: Callable[[Path], object], reason: str, on_skip: OnError
) -> list[Path]:
    for file in files:
        if not wanted(file):
            on_skip(InputError(f"passed over: {reason}", file))
    return list(filter(wanted, files))


def _is_document(file: Path) -> bool:
    """Whether a file that lies among a corpus's is text to label too."""
    return file.name.lower().endswith((".txt", ".txt.gz")) and not _ABOUT.match(file.name)


def _read_text(path: StrPath, format: str | None, tokenizer: Tokenizer) -> Iterator[Sentence]:
    if format == "lines":
        return (tokenizer.sentence(line) for _, line in read_lines(path))
    if format == "words":
        return (Sentence(tuple(line.split())) for _, line in read_lines(path))
    lines = _running_text(path, checked=format is None)
    return _from_pipe(lines, tokenizer) if is_pipe(path) else tokenizer.stream(_joined(lines))


def _joined(lines: Iterable[str]) -> Iterator[str]:
    """Larger pieces, so that many paragraphs share each call of the tokeniser's kernels."""
    piece = ""
    for line in lines:
        piece += line
        if len(piece) >= _PIECE:
            yield piece
            piece = ""
    yield piece


def _running_text(path: StrPath, checked: bool) -> Iterator[str]:
    """A file's lines. Where nobody named its format, one that is plainly data is refused."""
    lines = read_lines(path, keep_ends=True)
    for number, line in lines if checked else ():
        for format, pattern in _NOT_TEXT.items():
            if re.match(pattern, line.lstrip()[:400]):
                message = f"this looks like {format}; add --from {format}, or else --from text"
                raise InputError(message, path, number)
        yield line
        if line.strip():
            break
    yield from (line for _, line in lines)


def _from_pipe(lines: Iterable[str], tokenizer: Tokenizer) -> Iterator[Sentence]:
    """Running text whose writer may be waiting for an answer.

    Only the next line can show that a sentence has ended. So when none comes, the text is split as
    far as it goes, provided that it ends in a blank line or as a sentence does.
    """
    arrivals, length, more = as_they_come(lines, _PAUSE), 0, True

    def until_pause() -> Iterator[str]:
        nonlocal length, more
        last = ""
        for line in arrivals:
            if line is not None:
                length += len(last := line)
                yield line
            elif not last.strip() or _ends_sentence(last.strip(), tokenizer):
                return
        more = False

    while more:
        before = length
        for sentence in tokenizer.stream(until_pause()):
            if before and sentence.offsets:
                offsets = tuple([(start + before, end + before) for start, end in sentence.offsets])
                sentence = replace(sentence, offsets=offsets)
            yield sentence


def _ends_sentence(line: str, tokenizer: Tokenizer) -> bool:
    """Whether the line ends in a mark after which a name would begin a sentence: not in "Dr."."""
    following = "Ann has left."
    found = tokenizer.split(f"{line[-1000:]} {following}")
    return not line[-1].isalnum() and found[-1].text == following
