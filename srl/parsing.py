"""A model as a whole parser: from text to packed forests, k-best parses and chart files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from io import StringIO
from itertools import groupby
from typing import IO, NamedTuple

from ccg import Forests, Lattices, Parse, save_chart
from ccg.base.files import StrPath
from ccg.errors import InputError, RolecallError
from ccg.formats.writers import NO_PARSE, Writer
from srl.batch import as_in_training, as_sentences, single_sentences, why_refused
from srl.model import Model
from srl.parallel import Batch, batches, map_batches
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer

_PIECE = 2048  # words parsed at once


class ParseOptions(NamedTuple):
    """The settings of `rolecall parse` with a model."""

    format: str = "pretty"
    kbest: int = 1
    budget: int | None = None  # edges in a sentence's chart
    gold_roles: bool = False  # parse under the input's frames, and not under the model's
    charts: StrPath | None = None  # a chart file to write as well
    width: int = 100


def _forests(
    model: Model, tokenizer: Tokenizer, sentences: Sequence[Sentence], options: ParseOptions
) -> Forests:
    """The forests of sentences that are neither empty nor refused, under the user's own words."""
    if not hasattr(model, "forests"):
        raise RolecallError("only a model of the forest method gives forests; train one")
    if options.gold_roles and any(s.predicates is None and not s.frames for s in sentences):
        raise InputError("this input has no roles to parse under; give a corpus with frames")
    inputs = [as_in_training(sentence, tokenizer) for sentence in sentences]
    forests = model.forests(inputs, options.budget, options.gold_roles)
    old, pos = forests.lattices, None
    if options.gold_roles:
        pos = [tag for s in sentences for tag in s.pos or [""] * len(s.words)]
    lattices = Lattices(
        old.categories,
        old.sentence_offsets,
        old.word_offsets,
        old.tags,
        old.scores,
        [word for sentence in sentences for word in sentence.words],
        pos,
        [sentence.id or "" for sentence in sentences],
    )
    return Forests(forests.grammar, lattices, forests.categories, forests.arrays)


def text_forests(
    model: Model,
    tokenizer: Tokenizer,
    text: str | Iterable[Sentence | str],
    options: ParseOptions,
) -> Forests:
    """One forest for each sentence of a text, or of several texts or sentences."""
    items = as_sentences([text] if isinstance(text, str) else text)
    sentences = [part for part in single_sentences(list(items), tokenizer) if part.words]
    if not sentences:
        raise InputError("there are no words to parse")
    for number, sentence in enumerate(sentences, 1):
        if reason := why_refused(sentence):
            raise InputError(f"sentence {number}: {reason}")
    return _forests(model, tokenizer, sentences, options)


class _Piece(NamedTuple):
    """Some sentences in a row: their parses, or their finished text, and why each has none."""

    forests: Forests | None
    ready: str | list[list[Parse]]
    refusals: list[str | None]


def write_model_parses(
    model: Model,
    tokenizer: Tokenizer,
    stream: Iterable[Batch],
    out: IO[str],
    options: ParseOptions,
    jobs: int = 1,
    on_sentence: Callable[[str | None], object] = lambda refusal: None,
) -> None:
    """Parse batches of inputs, and write them as they come. A refused sentence keeps its place."""
    writer = Writer(out, options.format, options.kbest, options.width)

    def written() -> Iterator[Forests]:
        for pieces in map_batches(_parse_batch, (model, tokenizer, options), stream, jobs):
            for piece in pieces:
                writer.write(piece.ready)
                for refusal in piece.refusals:
                    on_sentence(refusal)
                if piece.forests is not None:
                    yield piece.forests

    if options.charts is None:
        for _ in written():
            pass
    else:
        save_chart(options.charts, written())
    writer.close()


def _parse_batch(job: tuple[Model, Tokenizer, ParseOptions], batch: Batch) -> list[_Piece]:
    model, tokenizer, options = job
    prepare = Writer(StringIO(), options.format, options.kbest).prepare
    sentences = single_sentences(batch, tokenizer)
    pieces = []
    for sound, run in groupby(sentences, lambda s: bool(s.words) and not why_refused(s)):
        for part in batches(run, _PIECE):
            if sound:
                forests = _forests(model, tokenizer, part, options)
                kept = None if options.charts is None else forests
                pieces.append(_Piece(kept, prepare(forests), [None] * len(part)))
            else:
                blanks = [[replace(NO_PARSE, id=sentence.id)] for sentence in part]
                pieces.append(_Piece(None, blanks, list(map(why_refused, part))))
    return pieces
