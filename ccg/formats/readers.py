"""Reading supertagged sentences, in batches: ``word|POS|category``, JSON, or text and a lexicon."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ccg.base.files import StrPath, read_lines
from ccg.category import Category
from ccg.derivation import Derivation
from ccg.errors import InputError
from ccg.formats import input_format as format_of
from ccg.parsing.lattices import LatticeBuilder, Lattices, Supertags

BATCH_WORDS = 1 << 15
ANY_WORD = "*"

Lexicon = dict[str, dict[Category, float]]


class Record(NamedTuple):
    """One line's sentence."""

    words: Sequence[str]
    supertags: Sequence[Supertags]
    pos: Sequence[str] | None = None
    id: str = ""


def _stagged(line: str) -> Record | None:
    tokens = [token.rsplit("|", 2) for token in line.split()]
    if tokens[0][0].startswith("#") and len(tokens[0]) < 3:  # the word # has its bars
        return None
    for token in tokens:
        if len(token) < 3 or not token[0]:
            raise InputError(f"'{'|'.join(token)[:40]}' is not word|POS|category")
    words, pos, supertags = zip(*tokens, strict=True)
    return Record(words, supertags, pos)


def _auto_tags(line: str) -> Record | None:
    if line.lstrip().startswith(("ID=", "#")):
        return None
    leaves = Derivation.from_auto(line).leaves()
    words, pos = [x.word or "" for x in leaves], [x.pos or "" for x in leaves]
    return Record(words, [x.category.conjunct for x in leaves], pos)


def _json(line: str) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        why = getattr(error, "msg", "too large")
        raise InputError(f"this is not JSON ({why}); write one whole object a line") from None
    if not isinstance(record, dict) or not record.keys() >= {"words", "supertags"}:
        raise InputError('each line needs an object with "words" and "supertags"')
    words, pos, name = record["words"], record.get("pos"), record.get("id")
    for key in ("words", "supertags") if pos is None else ("words", "supertags", "pos"):
        if not isinstance(record[key], list):
            raise InputError(f'"{key}" must be a list, with an item for each word')
        if len(record[key]) != len(words):
            raise InputError(f'there are {len(words)} "words" but {len(record[key])} "{key}"')
    name = "" if name is None else str(name)
    try:
        "".join([*words, *(pos or ()), name]).encode()
    except TypeError, UnicodeEncodeError:
        raise InputError('"words" and "pos" must be lists of Unicode strings') from None
    return Record(words, record["supertags"], pos, name)


def read_lexicon(path: StrPath) -> Lexicon:
    """Lines of a word and its categories; a number after a category is its weight, else 1."""
    lexicon: Lexicon = {}
    for number, line in read_lines(path):
        word, *fields = line.split() or ["#"]
        if word.startswith("#"):
            continue
        weights, category = lexicon.setdefault(word.removeprefix("\\") or word, {}), None
        try:
            for field in fields[1:] if fields[:1] == ["=>"] else fields:
                if field.startswith("#"):
                    break
                if category is not None and field.lstrip("-.")[:1].isdigit():
                    weights[category] = _weight(field)
                else:
                    category = Category.parse(field)
                    weights[category] = 1.0
                    if category.conj:
                        raise InputError(f"a word cannot have {category}; use the category 'conj'")
            if category is None:
                raise InputError(f"'{word}' has no category; write the word, then its categories")
        except InputError as error:
            raise InputError(error.message, path, number) from None
    return lexicon


def _weight(field: str) -> float:
    try:
        if 0 < float(field) < math.inf:
            return float(field)
    except ValueError:
        pass
    raise InputError(f"'{field}' is not a weight; write a positive number such as 0.25")


def _looked_up(lexicon: Lexicon, line: str) -> Record:
    words, supertags = line.split(), []
    for word in words:
        entry = lexicon.get(word) or lexicon.get(word.lower()) or lexicon.get(ANY_WORD)
        if not entry:
            raise InputError(
                f"'{word}' is not in the lexicon; put spaces around punctuation, add the word, "
                f"or add a line '{ANY_WORD} N' for all other words"
            )
        supertags.append(entry)
    return Record(words, supertags)


def read_lattices(
    path: StrPath, input_format: str | None = None, lexicon: StrPath | None = None
) -> Iterator[Lattices]:
    """A file's sentences, in batches. With a `lexicon`, each line is words between spaces."""
    kind = input_format or format_of(path)
    read: Callable[[str], Record | None] | None
    if lexicon is not None and kind != "text":
        raise InputError(f"a lexicon is for plain sentences, but this file is {kind}", path)
    if lexicon is not None:
        read = partial(_looked_up, read_lexicon(lexicon))
    else:
        readers = {"stagged": _stagged, "jsonl": _json, "auto": _auto_tags, "auto-tags": _auto_tags}
        read = readers.get(kind)
    if read is None:
        raise InputError("name its format (stagged, jsonl, auto), or give a lexicon for text", path)
    builder, words, pos, ids = LatticeBuilder(), [], [], []  # type: ignore[var-annotated]
    for number, line in read_lines(path):
        try:
            if not line.strip() or (record := read(line)) is None:
                continue
            builder.add(record.supertags)
        except InputError as error:
            raise InputError(error.message, path, number) from None
        words += record.words
        pos += record.pos or [""] * len(record.words)
        ids.append(record.id)
        if len(words) + len(ids) >= BATCH_WORDS:
            yield builder.build(words, pos, ids, sort=True)
            builder, words, pos, ids = LatticeBuilder(), [], [], []
    if ids:
        yield builder.build(words, pos, ids, sort=True)
