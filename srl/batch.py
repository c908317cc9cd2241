"""One batch through a model: texts are split and words respelled, then the user's are put back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from ccg.errors import InputError
from srl.model import Model
from srl.sentence import Argument, Frame, Sentence, join_parts, text_origin
from srl.tokenizer import Tokenizer

MAX_WORDS = 1000

_make: Any = tuple.__new__  # a named tuple in a third of its constructor's time


def as_sentences(items: Iterable[Sentence | str]) -> Iterator[Sentence]:
    """A string becomes a `Sentence` that has a text and no words yet."""
    if isinstance(items, str | bytes):
        raise TypeError("expected a list of texts; for one text, call the labeller itself")
    if isinstance(items, Mapping) or hasattr(items, "columns"):  # it would give only its keys
        raise TypeError("expected texts, not a table or a dict; pass one column, or its values")
    return (_as_sentence(item, position) for position, item in enumerate(items))


def _as_sentence(item: Any, position: int) -> Sentence:
    if isinstance(item, Sentence):
        try:
            "".join(item.words)
        except TypeError:
            number, word = next(w for w in enumerate(item.words) if not isinstance(w[1], str))
            raise InputError(f"item {position}: word {number} is {word!r:.40}, not text") from None
        if item.sentences:
            edges = [0, *(end for start, end in item.sentences if start < end)]
            if list(pairwise(edges)) != [*map(tuple, item.sentences)] or edges[-1] != len(
                item.words
            ):
                raise InputError(f"item {position}: its `sentences` must cover its words in order")
        return item
    if isinstance(item, str):
        return Sentence((), text=item)
    remedy = 'drop it, or put "" in its place'
    if isinstance(item, bytes | bytearray):
        remedy = "decode it"
    elif isinstance(item, list | tuple):
        remedy = "for words, pass Sentence(words)"
    raise InputError(f"item {position}, counting from 0, is {item!r:.40}, not text; {remedy}")


def split_all(items: Sequence[Sentence], tokenizer: Tokenizer) -> list[list[Sentence]]:
    """The tokenised sentences of each input. Given words are never split."""
    texts = {i: s.text for i, s in enumerate(items) if not s.words and s.text is not None}
    found = dict(zip(texts, tokenizer.split_each([*texts.values()]), strict=True)) if texts else {}
    return [_cut(item, found[i]) if i in found else item.parts() for i, item in enumerate(items)]


def single_sentences(items: Iterable[Sentence], tokenizer: Tokenizer) -> list[Sentence]:
    return [sentence for parts in split_all([*items], tokenizer) for sentence in parts]


def _cut(item: Sentence, found: list[Sentence]) -> list[Sentence]:
    """The sentences that were found in a text, with what the text came with."""
    if len(found) <= 1:
        words, offsets = (found[0].words, found[0].offsets) if found else ((), ())
        return [replace(item, words=words, offsets=offsets)]
    if item.predicates is not None:
        return join_parts(item, found).parts()
    if item.id is not None:
        return [replace(part, id=f"{item.id}:{n}") for n, part in enumerate(found, 1)]
    return found


def label_batch(model: Model, tokenizer: Tokenizer, batch: list[Sentence]) -> list[Sentence]:
    """One result for each input, of however many sentences."""
    items = split_all(batch, tokenizer)
    sentences = [sentence for parts in items for sentence in parts]
    settled = list(map(_without_model, sentences))
    inputs = [
        as_in_training(s, tokenizer) for s, r in zip(sentences, settled, strict=True) if not r
    ]
    labelled = iter(model.label(inputs) if inputs else ())
    results = (r or _finish(s, next(labelled)) for s, r in zip(sentences, settled, strict=True))
    return [
        next(results) if len(parts) == 1 else join_parts(item, list(islice(results, len(parts))))
        for item, parts in zip(batch, items, strict=True)
    ]


def as_in_training(sentence: Sentence, tokenizer: Tokenizer) -> Sentence:
    words = tokenizer.normalise(sentence.words)
    unchanged = words == sentence.words and sentence.error is None
    return sentence if unchanged else replace(sentence, words=words, error=None)


def why_refused(sentence: Sentence) -> str | None:
    length = len(sentence.words)
    if length > MAX_WORDS:
        return f"the sentence has {length:,} words, past the limit of {MAX_WORDS:,}; split it"
    for word in sentence.predicates or ():
        if not 0 <= word < length:
            return f"predicate {word} is not among the {length} words; count from 0"
    return None


def _without_model(sentence: Sentence) -> Sentence | None:
    """The result for a sentence that is refused or empty; None for one that the model gets."""
    error = why_refused(sentence)
    return replace(sentence, frames=(), error=error) if error or not sentence.words else None


def _finish(sentence: Sentence, labelled: Sentence) -> Sentence:
    """Put the user's own words back, and give each frame its lemma and each argument its text."""
    words, origin = sentence.words, text_origin(sentence)
    text: Any = sentence.text
    offsets: Any = sentence.offsets
    found: Any = labelled.frames  # a model's arguments all have spans
    frames = []
    for predicate, sense, given, particles, lemma, kind, score in found:
        arguments = []
        for role, start, end, head, sure, _, description in given:
            if origin is None:
                piece = " ".join(words[start:end])
            else:
                piece = text[offsets[start][0] - origin : offsets[end - 1][1] - origin]
            arguments.append(_make(Argument, (role, start, end, head, sure, piece, description)))
        if lemma is None:
            lemma = _lemma(sense, sentence, predicate)
        fields = predicate, sense, tuple(arguments), particles, lemma, kind, score
        frames.append(_make(Frame, fields))
    return Sentence(
        words,
        sentence.id,
        labelled.pos,
        labelled.xpos,
        labelled.lemmas,
        labelled.feats,
        sentence.predicates if labelled.error else tuple([frame[0] for frame in frames]),
        tuple(frames),
        text,
        offsets,
        labelled.error,
        labelled.tree,
        sentence.source,
    )


def _lemma(sense: str | None, sentence: Sentence, predicate: int) -> str | None:
    """The "sell" of sell.01, and the "give" of give_up.08; else the corpus's lemma, if any."""
    name = (sense or "").rpartition(".")[0]
    if name and "_" not in sentence.words[predicate]:
        name = name.partition("_")[0]
    return name or (sentence.lemmas[predicate] if sentence.lemmas else None)
