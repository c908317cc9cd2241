"""The first stage of training: from a corpus and the user's options to scorers of roles."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ccg.base.arrayfile import Arrays
from ccg.base.files import read_lines
from ccg.base.progress import Progress
from ccg.errors import InputError
from srl.forest.decoding.calibration import Calibration, HeldOut
from srl.forest.decoding.constraints import Constraints
from srl.forest.decoding.labelling import BatchLabeller
from srl.forest.decoding.scores import Scorer
from srl.forest.examples import usable
from srl.forest.inventory.senses import Senses
from srl.forest.inventory.vectors import (
    NO_VECTORS,
    Vectors,
    count_vectors,
    join_vectors,
    read_vectors,
)
from srl.forest.inventory.vocabulary import Vocabulary
from srl.forest.parts import make_network
from srl.forest.scorers.network import NetworkScorer
from srl.forest.scorers.sparse import choose_cues
from srl.forest.scorers.storage import pack
from srl.forest.training import held_out
from srl.forest.training.checkpoints import Checkpoint
from srl.forest.training.loop import Member, Training
from srl.forest.training.recipe import Recipe, for_corpus
from srl.forest.training.sources import Curriculum, Source, count_words
from srl.forest.training.swaps import Swaps
from srl.model import TrainOptions
from srl.rolesets import read_rolesets
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer


def learn_roles(
    corpus: Sequence[Sentence], options: TrainOptions, progress: Progress, changes: dict[str, Any]
) -> tuple[dict[str, Any], Arrays]:
    """The saved form of a model that has no grammar yet. `changes` override its `Settings`."""
    rolesets = read_rolesets(options.frames) if options.frames else {}
    examples = usable(options.examples or (), corpus)
    senses = Senses.learn(corpus, list(rolesets.values()), examples)
    tables = Vocabulary.count(corpus, senses, examples)
    settings = for_corpus(count_words(corpus), tables["spans"])
    shape, decoding, recipe = settings.change(
        **{"passes": options.passes or settings.recipe.passes} | changes
    )
    vectors = _vectors(corpus, options)
    constraints = Constraints.learn(f for sentence in corpus for f in sentence.frames)
    meta: dict[str, Any] = {
        "architecture": asdict(shape),
        "decoding": asdict(decoding),
        "tables": tables,
        "senses": senses.state(),
        "vectors": vectors.words,
        "cues": choose_cues(Vocabulary(tables, senses, []), corpus),
        "constraints": constraints,
    }
    arrays = pack({"table": np.pad(vectors.table, ((0, 1), (0, 0)))}, "vectors/")
    network = make_network(meta, arrays)

    def member(number: int) -> Member:
        key, (kept, held) = [options.seed, number], held_out.split(corpus, number)
        start = NetworkScorer(network, network.initial_weights(np.random.default_rng(key)))
        sources = _sources(kept, examples, recipe)
        return Member(
            start, Curriculum(sources, network.vocabulary, decoding.reach, recipe, key), held
        )

    def judge(scorer: Scorer, held: Sequence[Sentence]) -> HeldOut:
        label = BatchLabeller([scorer], network.vocabulary, decoding, constraints, Calibration())
        return held_out.judge(label, held)

    run = hashlib.sha256(
        json.dumps([meta, options.seed, repr([recipe, corpus, examples])]).encode()
    )
    run.update(arrays["vectors/table"].tobytes())
    checkpoint = Checkpoint(options.checkpoint, run.hexdigest())
    training = Training(list(map(member, range(shape.members))), judge, checkpoint, progress)
    learned, meta["calibration"] = training.run(options.jobs)
    for number, weights in enumerate(learned):
        arrays |= pack(weights, f"{number}/")
    return meta, arrays


def _sources(
    corpus: Sequence[Sentence], examples: Sequence[Sentence], recipe: Recipe
) -> list[Source]:
    """The examples' share falls, so that the scorer ends with the corpus's own conventions."""
    swap, ratio = Swaps(corpus, recipe.swaps), count_words(corpus) / max(count_words(examples), 1)
    shares = np.minimum(ratio * recipe.examples * np.linspace(1, 0.1, recipe.passes), 1)
    return [Source.of(corpus, np.ones(recipe.passes), swap), Source.of(examples, shares)]


def _vectors(corpus: Sequence[Sentence], options: TrainOptions) -> Vectors:
    vectors = NO_VECTORS
    if options.vectors:
        vectors = read_vectors(options.vectors, {w.lower() for s in corpus for w in s.words})
    if path := options.raw_text:
        if path == "-":
            raise InputError("raw text is read twice, so it must be a file, not standard input")
        tokenizer = Tokenizer.learn(corpus)

        def text() -> Iterator[Sequence[str]]:
            lines = (line for _, line in read_lines(path, keep_ends=True))
            yield from (tokenizer.normalise(s.words) for s in tokenizer.stream(lines))
            yield from (sentence.words for sentence in corpus)

        vectors = join_vectors(vectors, count_vectors(text))
    return vectors
