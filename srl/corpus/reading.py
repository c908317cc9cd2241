"""From a path to sentences: which files, and which reader."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from ccg.base.files import StrPath, files_below
from ccg.errors import InputError
from srl.corpus.names import CONLL_LAYOUTS, FORMATS, corpus_format
from srl.corpus.source import OnError, refuse, warn
from srl.sentence import Sentence
lazy from srl.corpus.conll import read_conll
lazy from srl.corpus.conllu import read_conllu
lazy from srl.corpus.conllup import partner_of, read_conllup
lazy from srl.corpus.jsonl import read_jsonl
lazy from srl.propbank import find_pointers, read_propbank

_CONLL = frozenset({"conll", *CONLL_LAYOUTS})


def read_corpus(
    path: StrPath,
    format: str | None = None,
    *,
    on_error: OnError = refuse,
    on_skip: OnError = warn,
    need_words: bool = True,
) -> Iterator[Sentence]:
    """Stream the sentences of a file, of standard input (`-`), or of a folder's files in order.

    `format` is one of `FORMATS`; by default the extension tells. A malformed sentence raises
    `InputError`, unless `on_error` takes the error, in which case it is skipped. `on_skip` is told
    of each file of a folder that is not read. Only without `need_words` may a file have roles
    alone, as CoNLL-2005's props files do.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose one of {', '.join(FORMATS)}")
    for file, file_format in _files(path, format, on_skip):
        for sentence in _read_file(file, file_format, on_error):
            if need_words and getattr(sentence.source, "layout", None) == "props":
                message = "it has no words; paste the words file in front of it"
                raise InputError(message, file, sentence.source.line)
            yield sentence


def companions(path: StrPath, format: str | None = None) -> list[Path]:
    """The other files that reading a corpus would open: UD files, and PropBank's pointers."""
    found: list[Path | None] = []
    with suppress(InputError):  # reading will say what is wrong
        for file, kind in _files(path, format if format in FORMATS else None, lambda _: None):
            if kind == "conllup" and Path(file).is_file():
                found.append(partner_of(Path(file)))
            elif kind == "mrg":
                found.append(find_pointers(Path(file)))
    return [file for file in found if file]


def _read_file(path: StrPath, format: str, on_error: OnError) -> Iterator[Sentence]:
    if format == "jsonl":
        return read_jsonl(path, on_error)
    if format == "conllu":
        return read_conllu(path, on_error)
    if format == "conllup":
        return read_conllup(path, on_error)
    if format == "mrg":
        return read_propbank(path)
    return read_conll(path, None if format == "conll" else format, on_error)


def _files(path: StrPath, format: str | None, on_skip: OnError) -> list[tuple[StrPath, str]]:
    if path != "-" and Path(path).is_dir():
        return _folder(Path(path), format, on_skip)
    if path != "-" and not Path(path).exists():
        raise InputError("there is no such file or folder; check the path", path)
    if format := format or corpus_format(path):
        return [(path, format)]
    raise InputError(f"cannot tell its format; name one with --from: {', '.join(FORMATS)}", path)


def _folder(folder: Path, format: str | None, on_skip: OnError) -> list[tuple[StrPath, str]]:
    """The corpus files in or below a folder. `on_skip` is told of the others."""
    visible = files_below(folder, on_skip)
    files = {file: kind for file in visible if (kind := corpus_format(file))}
    reasons = {file: reason for file in files if (reason := _not_records(file))}
    if len(reasons) < len(files):  # else the reader says what is wrong with them
        files = {file: kind for file, kind in files.items() if file not in reasons}
    if format is not None:
        family = _CONLL if format in _CONLL else {format}
        chosen = [file for file, kind in files.items() if kind in family] or visible
        files = dict.fromkeys(chosen, format)
    if not files:
        raise InputError(
            "found no corpus file in this folder; name their format with --from", folder
        )
    # These are read along with the files that need them.
    words = {partner_of(file) for file, kind in files.items() if kind == "conllup"}
    pointers = ("prop.txt", "prop.txt.gz") if "mrg" in files.values() else ()
    other = f"its extension is not that of {format or 'a corpus'}"
    for file in visible:
        if file not in files and file.name not in pointers and file.resolve() not in words:
            on_skip(InputError(f"passed over: {reasons.get(file, other)}", file))
    if set(files.values()) == {"mrg"}:  # its reader finds the pointer file for the whole folder
        return [(folder, "mrg")]
    return [(file, kind) for file, kind in files.items() if file.resolve() not in words]


def _not_records(file: Path) -> str | None:
    """Why a `.json` file is no corpus, if it is none: folders keep their metadata in these."""
    if file.name.lower().removesuffix(".gz").endswith(".json"):
        try:
            with closing(read_jsonl(file, refuse)) as sentences:
                next(sentences, None)
        except InputError as error:
            return error.message
    return None
