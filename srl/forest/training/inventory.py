"""What a new model knows before it trains: its words, roles and senses, and any it inherits."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ccg.base.arrayfile import Arrays
from ccg.base.files import read_lines
from ccg.errors import InputError
from srl.forest.decoding.constraints import Constraints
from srl.forest.inventory.lemmas import read_inflections
from srl.forest.inventory.senses import Senses
from srl.forest.inventory.vectors import (
    NO_VECTORS,
    Vectors,
    count_vectors,
    join_vectors,
    read_vectors,
)
from srl.forest.inventory.vocabulary import Vocabulary
from srl.forest.scorers.sparse import choose_cues
from srl.forest.scorers.storage import pack
from srl.forest.training.teacher import LabelledText
from srl.model import TrainOptions
from srl.rolesets import read_rolesets
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer
from supertag.roles import role_number

_COUNTED = 8_000_000  # words of a teacher's text in which features are counted
_FEATURES = 40_000, 76_000  # at most, without that text and with it


class Saved(NamedTuple):
    """A forest model's saved form."""

    meta: dict[str, Any]
    arrays: Arrays


def take_inventory(
    corpus: Sequence[Sentence],
    examples: Sequence[Sentence],
    options: TrainOptions,
    start: Saved | None,
    teacher: Saved | None,
    text: LabelledText | None,
) -> Saved:
    """A model's saved form without its settings and weights. A start's ids keep their places."""
    rolesets = read_rolesets(options.frames) if options.frames else {}
    irregular = read_inflections(options.inflections) if options.inflections else {}
    senses = Senses.learn(corpus, list(rolesets.values()), examples, irregular)
    parents = [saved.meta for saved in (teacher, start) if saved]
    for parent in parents:
        senses = _with_roles(Senses(**parent["senses"]).join(senses), corpus)
    more = chain(examples, text.sample(_COUNTED) if text else ())
    tables = Vocabulary.count(corpus, senses, more, _FEATURES[text is not None])
    for parent in parents:
        tables = _inherit(
            parent["tables"], tables, features=start is not None and parent is start.meta
        )
    constraints = Constraints.learn(frame for sentence in corpus for frame in sentence.frames)
    for parent in parents:
        constraints = Constraints(*map(min, constraints, parent["constraints"]))
    meta = {"tables": tables, "senses": senses.state(), "constraints": constraints}
    if start:
        arrays = {k: v for k, v in start.arrays.items() if k.startswith("vectors/")}
        return Saved(meta | {name: start.meta[name] for name in ("vectors", "cues")}, arrays)
    vectors = _vectors(corpus, options)
    meta |= {"vectors": vectors.words, "cues": choose_cues(Vocabulary(tables, senses, []), corpus)}
    return Saved(meta, pack({"table": np.pad(vectors.table, ((0, 1), (0, 0)))}, "vectors/"))


def _with_roles(senses: Senses, corpus: Sequence[Sentence]) -> Senses:
    """A role that the corpus gives an inherited sense is legal too."""
    for frame in (f for s in corpus for f in s.frames if senses.roles.get(f.sense or "")):
        numbers = filter(None, (role_number(a.role) for a in frame.arguments))
        senses.roles[frame.sense or ""] = (
            dict.fromkeys(numbers, "") | senses.roles[frame.sense or ""]
        )
    return senses


def _inherit(old: dict[str, Any], new: dict[str, Any], features: bool) -> dict[str, Any]:
    kind = "spans" if old["spans"] else "heads"
    if not new[kind]:
        raise InputError(
            f"that model learned from {kind}, which this corpus does not mark; "
            "choose a model of the corpus's kind, or train without one"
        )
    names = ("roles", "features") if features else ("roles",)
    grown = {name: list(dict.fromkeys(old[name] + new[name])) for name in names}
    return old | {"features": new["features"]} | grown


def _vectors(corpus: Sequence[Sentence], options: TrainOptions) -> Vectors:
    vectors = NO_VECTORS
    if options.vectors:
        vectors = read_vectors(options.vectors, {w.lower() for s in corpus for w in s.words})
    # A student learns the words of its text anyway, so given vectors are enough for it.
    if (paths := options.raw_files()) and not (options.teacher and options.vectors):
        tokenizer = Tokenizer.learn(corpus)

        def text() -> Iterator[Sequence[str]]:
            for path in paths:
                lines = (line for _, line in read_lines(path, keep_ends=True))
                yield from (tokenizer.normalise(s.words) for s in tokenizer.stream(lines))
            yield from (sentence.words for sentence in corpus)

        vectors = join_vectors(vectors, count_vectors(text))
    return vectors
