"""From sentences to text: which writer."""

from collections.abc import Iterable, Iterator

from ccg.base.files import StrPath, text_output
from ccg.errors import InputError
from srl.corpus.names import OUTPUT_FORMATS, corpus_format
from srl.sentence import Sentence
lazy from srl.corpus.columns import write_columns
lazy from srl.corpus.jsonl import write_jsonl


def format_sentence(sentence: Sentence, format: str, number: int = 0) -> str:
    """A sentence's lines, with their ends. `number` is its place in the output, from 0."""
    if format == "jsonl":
        return write_jsonl(sentence)
    _check(format)
    return write_columns(sentence, format, number)


def format_corpus(sentences: Iterable[Sentence], format: str) -> Iterator[str]:
    """Each sentence's lines, lazily."""
    _check(format)
    if format == "jsonl":
        return map(write_jsonl, sentences)
    return (write_columns(sentence, format, number) for number, sentence in enumerate(sentences))


def write_corpus(sentences: Iterable[Sentence], path: StrPath, format: str | None = None) -> None:
    """Write a corpus atomically, in the format that `path`'s extension stands for by default."""
    format = format or corpus_format(path)
    if format is None:
        raise InputError(f"cannot tell its format; name one: {', '.join(OUTPUT_FORMATS)}", path)
    lines = format_corpus(sentences, format)
    with text_output(path) as file:
        file.writelines(lines)


def _check(format: str) -> None:
    if format not in OUTPUT_FORMATS:
        raise InputError(f"cannot write {format!r}; choose one of {', '.join(OUTPUT_FORMATS)}")
