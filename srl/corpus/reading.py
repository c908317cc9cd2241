"""From a path to sentences: which files, and which reader."""

from collections.abc import Iterator
from pathlib import Path

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.corpus import conll, conllu, conllup, jsonl
from srl.corpus.blocks import OnError, refuse
from srl.sentence import Sentence
lazy from srl.propbank import read_propbank

FORMATS = ("jsonl", "conllu", "conllup", "conll", *conll.LAYOUTS, "mrg")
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
    path: StrPath,
    format: str | None = None,
    *,
    on_error: OnError = refuse,
    need_words: bool = True,
) -> Iterator[Sentence]:
    """Stream the sentences of a file, of standard input (`-`), or of a folder's files in order.

    `format` is one of `FORMATS`; by default the extension tells. A malformed sentence raises
    `InputError`, unless `on_error` takes the error, in which case it is skipped. Only without
    `need_words` may a file have roles alone, as CoNLL-2005's props files do.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose one of {', '.join(FORMATS)}")
    for file, file_format in _files(path, format):
        for sentence in _read_file(file, file_format, on_error):
            if need_words and getattr(sentence.source, "layout", None) == "props":
                raise InputError("it has no words; paste the words file in front of it", file)
            yield sentence


def _read_file(path: StrPath, format: str, on_error: OnError) -> Iterator[Sentence]:
    if format == "jsonl":
        return jsonl.read(path, on_error)
    if format == "conllu":
        return conllu.read(path, on_error)
    if format == "conllup":
        return conllup.read(path, on_error)
    if format == "mrg":
        return iter(read_propbank(path))
    return conll.read(path, None if format == "conll" else format, on_error)


def _files(path: StrPath, format: str | None) -> list[tuple[StrPath, str]]:
    if path != "-" and Path(path).is_dir():
        return _folder(Path(path), format)
    if path != "-" and not Path(path).exists():
        raise InputError("there is no such file or folder; check the path", path)
    if format := format or corpus_format(path):
        return [(path, format)]
    raise InputError(f"cannot tell its format; name one with --from: {', '.join(FORMATS)}", path)


def _folder(folder: Path, format: str | None) -> list[tuple[StrPath, str]]:
    """The corpus files in or below a folder. Others, such as a README, are passed over."""
    visible = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(folder).parts)
    ]
    files = {file: kind for file in visible if (kind := corpus_format(file))}
    # Among other corpus files, a .json file is metadata.
    files = {file: kind for file, kind in files.items() if file.suffix != ".json"} or files
    if format is not None:
        family = (
            {format, "conll", *conll.LAYOUTS} if format in ("conll", *conll.LAYOUTS) else {format}
        )
        chosen = [file for file, kind in files.items() if kind in family] or visible
        files = dict.fromkeys(chosen, format)
    if not files:
        raise InputError(
            "found no corpus file in this folder; name their format with --from", folder
        )
    if set(files.values()) == {"mrg"}:  # its reader finds the pointer file for the whole folder
        return [(folder, "mrg")]
    words_only = {conllup.partner_of(file) for file, kind in files.items() if kind == "conllup"}
    return [(file, kind) for file, kind in files.items() if file.resolve() not in words_only]
