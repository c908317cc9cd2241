"""Frames inside a spaCy `Doc`: how they are stored, and the attributes that show them.

spaCy moves an entry of `user_data` along with its token, in `as_doc` and `from_docs`, if the key is
("._.", name, the token's offset, None). So a frame is stored under its predicate, with its places
in characters from there, as plain values that serialise. `as_doc` also copies the entries of tokens
that it leaves out, so a key names its word, and an argument its head, lest it land on another.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, Span, Token

from srl.sentence import Sentence, span_of

_PREFIX = "rolecall."
_FRAME, _ERROR, _MARK = f"{_PREFIX}frame ", f"{_PREFIX}error ", f"{_PREFIX}labelled"


class DocArgument(NamedTuple):
    """An `Argument` in a Doc's own spans and tokens."""

    role: str
    span: Span
    head: Token
    score: float | None
    description: str | None


class DocFrame(NamedTuple):
    """A `Frame` in a Doc's own tokens."""

    predicate: Token
    sense: str | None
    arguments: tuple[DocArgument, ...]
    lemma: str | None
    kind: str | None
    score: float | None


def _key(name: str, offset: int) -> Any:
    return "._.", name, offset, None


def clear(doc: Doc) -> None:
    """Remove any earlier results, and mark the Doc as labelled."""
    for key in list(doc.user_data):
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(_PREFIX):
            del doc.user_data[key]
    doc.user_data[_key(_MARK, 0)] = _Mark()


def store(doc: Doc, sentence: Sentence, starts: Sequence[int]) -> None:
    """Record a sentence's results. `starts` are its words' offsets in the Doc."""
    words = sentence.words
    if sentence.error:
        length = starts[-1] + len(words[-1]) - starts[0]
        doc.user_data[_key(_ERROR + words[0], starts[0])] = length, sentence.error
    for frame in sentence.frames:
        origin, arguments = starts[frame.predicate], []
        for a in frame.arguments:
            first, end = span_of(a)
            head = first if a.head is None else a.head
            span = starts[first] - origin, starts[end - 1] + len(words[end - 1]) - origin
            arguments.append(
                (a.role, *span, starts[head] - origin, words[head], a.score, a.description)
            )
        value = frame.sense, tuple(arguments), frame.lemma, frame.kind, frame.score
        doc.user_data[_key(_FRAME + words[frame.predicate], origin)] = value


def _span(doc: Doc, start: int, end: int, label: str = "") -> Span | None:
    """The tokens over these characters, merged since or not. None if the Doc lacks some."""
    return doc.char_span(start, end, label, alignment_mode="expand")


def _frame(token: Token) -> DocFrame | None:
    doc, origin = token.doc, token.idx
    stored = doc.user_data.get(_key(_FRAME + token.text, origin))
    if stored is None:
        return None
    sense, places, *about = stored
    arguments = []
    for role, start, end, at, word, score, description in places:
        span = _span(doc, origin + start, origin + end, role)
        head = _span(doc, origin + at, origin + at + len(word))
        if span and head and head.text.startswith(word, origin + at - head.start_char):
            arguments.append(DocArgument(role, span, head[0], score, description))
    return DocFrame(token, sense, tuple(arguments), *about)


def _frames(tokens: Doc | Span) -> list[DocFrame]:
    return [frame for token in tokens if (frame := _frame(token))]


def _errors(doc: Doc) -> list[tuple[Span, str]]:
    errors = []
    for token in doc:
        if stored := doc.user_data.get(_key(_ERROR + token.text, token.idx)):
            span = _span(doc, token.idx, token.idx + stored[0])
            errors.append((span or doc[token.i :], stored[1]))
    return errors


def add_extensions(force: bool = False) -> None:
    """Give `Doc`, `Span` and `Token` their attributes; only `force` replaces a program's own."""
    getters: list[tuple[Any, str, Callable[[Any], Any]]] = [
        (Doc, "frames", _frames),
        (Doc, "frame_errors", _errors),
        (Span, "frames", _frames),
        (Token, "frame", _frame),
    ]
    for kind, name, getter in getters:
        if force or not kind.has_extension(name):
            kind.set_extension(name, getter=getter, force=True)


class _Mark(dict[str, bool]):
    """Adds the attributes in whichever process reads a labelled Doc back.

    Adding them on import would take their names in every spaCy program, since spaCy imports the
    factories of all installed packages.
    """

    def __init__(self) -> None:
        super().__init__({_MARK: True})
        add_extensions()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Mark, ()


def decode_mark(value: dict[Any, Any], chain: Callable[[Any], Any] | None = None) -> Any:
    """srsly's hook for each dict that it reads from msgpack, as in a `DocBin`."""
    if _MARK in value:
        return _Mark()
    return value if chain is None else chain(value)


srsly.msgpack_decoders.register("rolecall", func=decode_mark)
