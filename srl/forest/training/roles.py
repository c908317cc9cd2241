"""The first stage of training: from a corpus and the user's options to scorers of roles."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from ccg.base.arrayfile import Arrays
from ccg.base.progress import Progress
from srl.forest.decoding.calibration import Calibration, HeldOut
from srl.forest.decoding.labelling import BatchLabeller
from srl.forest.decoding.scores import Scorer
from srl.forest.examples import respelled, usable
from srl.forest.parts import make_network, require_torch
from srl.forest.scorers.network import ENCODER, Initialiser, Network, NetworkScorer
from srl.forest.scorers.storage import pack, unpack
from srl.forest.training import held_out
from srl.forest.training.checkpoints import Checkpoint
from srl.forest.training.damage import Damage, Thinning
from srl.forest.training.inventory import Saved, take_inventory
from srl.forest.training.loop import Member, Training
from srl.forest.training.recipe import (
    Recipe,
    Settings,
    for_corpus,
    for_encoder,
    for_start,
    for_student,
)
from srl.forest.training.sources import Curriculum, Source, count_words
from srl.forest.training.swaps import Swaps
from srl.forest.training.teacher import LabelledText
from srl.model import TrainOptions
from srl.sentence import Sentence
lazy from srl.forest.scorers.encoder import fetch
lazy from srl.forest.scorers.torch_scorer import TorchScorer, best_device

_ROUND = 300_000  # words of a teacher's text that are in memory at once


def learn_roles(
    corpus: Sequence[Sentence],
    options: TrainOptions,
    progress: Progress,
    start: Saved | None = None,
    teacher: Saved | None = None,
    text: LabelledText | None = None,
    **changes: Any,
) -> Saved:
    """A model that has no grammar yet. See `ForestModel.train`."""
    if parent := start or teacher:
        corpus = respelled(corpus, parent.meta["tables"]["roles"])
    encoder, pretrained = start.meta.get("encoder") if start else None, dict[str, np.ndarray]()
    if options.encoder:
        require_torch()
        encoder, pretrained = fetch(options.encoder)
    examples = usable(options.examples or (), corpus)
    meta, arrays = take_inventory(corpus, examples, options, start, teacher, text)
    # Only a teacher that has loaded PyTorch brings a student onto its device.
    distilling = teacher is not None and "encoder" in teacher.meta
    on_device = (bool(encoder) or distilling) and best_device().type != "cpu"
    settings = _settings(corpus, meta, start, text, encoder, on_device)
    settings = settings.change(**{"passes": options.passes or settings.recipe.passes} | changes)
    shape, decoding, recipe = settings
    on_torch = bool(encoder) or (on_device and not shape.sparse_rows)
    meta |= {"architecture": asdict(shape), "decoding": asdict(decoding)}
    meta |= {"encoder": encoder} if encoder else {}
    network = make_network(meta, arrays)

    members, starts = [], []
    for number in range(shape.members):
        key, (kept, held) = [options.seed, number], held_out.split(corpus, number)
        weights = _starting_weights(network, key, start, encoder, pretrained)
        scorer: Scorer = (
            TorchScorer(network, weights, encoder) if on_torch else NetworkScorer(network, weights)
        )
        sources = _sources(kept, examples, text, recipe)
        members.append(
            Member(
                scorer, Curriculum(sources, network.vocabulary, decoding.reach, recipe, key), held
            )
        )
        starts.append(weights)

    run = [
        meta,
        options.seed,
        repr([recipe, corpus, examples]),
        [f.name for f in text.files] if text else 0,
    ]
    checkpoint = Checkpoint(
        options.checkpoint, digest(run, arrays, *starts, teacher.arrays if teacher else {})
    )
    training = Training(members, partial(_judge, network, settings, meta), checkpoint, progress)
    learned, meta["calibration"] = training.run(options.jobs, options.jobs if on_device else 0)
    if start and count_words(members[0].held) < 2000:  # too few to do better
        meta["calibration"] = start.meta["calibration"]
    for number, (before, after) in enumerate(zip(starts, learned, strict=True)):
        arrays |= pack(before | after, f"{number}/")
    return Saved(meta, arrays)


def digest(values: Any, *arrays: Arrays) -> str:
    """Names JSON values and arrays."""
    total = hashlib.sha256(json.dumps(values).encode())
    for array in (array for part in arrays for array in part.values()):
        total.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return total.hexdigest()


def _judge(
    network: Network,
    settings: Settings,
    meta: dict[str, Any],
    scorer: Scorer,
    held: Sequence[Sentence],
) -> HeldOut:
    label = BatchLabeller(
        [scorer], network.vocabulary, settings.decoding, meta["constraints"], Calibration()
    )
    return held_out.judge(label, held)


def _settings(
    corpus: Sequence[Sentence],
    meta: dict[str, Any],
    start: Saved | None,
    text: LabelledText | None,
    encoder: dict[str, Any] | None,
    on_device: bool,
) -> Settings:
    words = count_words(corpus)
    if encoder:
        settings = for_encoder(words, encoder["width"])
    else:
        settings = (
            for_student(text.words, on_device)
            if text
            else for_corpus(words, meta["tables"]["spans"])
        )
    return for_start(settings, start.meta, words, text is not None) if start else settings


def _starting_weights(
    network: Network,
    key: list[int],
    start: Saved | None,
    encoder: dict[str, Any] | None,
    pretrained: Arrays,
) -> Arrays:
    rng = np.random.default_rng(key)
    weights = network.initial_weights(rng)
    if encoder:
        new = Initialiser(rng)
        new.linear("encoded", encoder["width"], network.shape.embedding)
        weights |= new.weights | {ENCODER + name: weight for name, weight in pretrained.items()}
    if start:
        roles, spans = len(start.meta["tables"]["roles"]), network.vocabulary.spans
        grown = len(network.vocabulary.roles)
        # The pair layer's outputs are a column for each role (twice, with spans), then two more.
        outputs = np.r_[:roles, grown : grown + roles * spans, -2, -1]
        for name in ("features", "senses"):
            weights[name][:] = 0  # so that a new word changes nothing until it is learned
        for name, old in unpack(start.arrays, f"{key[1]}/").items():
            if name.startswith(ENCODER):
                weights[name] = old
            elif name in ("roles", "roles.bias", "sparse") and name in weights:
                weights[name][..., outputs] = old
            elif name in weights:  # tables have grown, and format 1's `relations` shrinks
                rows = min(len(old) - (name == "features"), len(weights[name]))
                weights[name][:rows] = old[:rows]
    return weights


def _sources(
    corpus: Sequence[Sentence],
    examples: Sequence[Sentence],
    text: LabelledText | None,
    recipe: Recipe,
) -> list[Source]:
    """The examples' share falls, so that the scorer ends with the corpus's own conventions."""
    per_pass = text.words // _ROUND + 1 if text else 1
    even, damage = np.full(recipe.passes * per_pass, 1 / per_pass), Damage(corpus, recipe.damage)
    words = count_words(corpus)
    # A student reads the corpus as a share of its diet, but not so often as to learn it by heart.
    laps = max(min(recipe.gold * text.words / words, 60 / recipe.passes), 1) if text else 1
    ratio = words / max(count_words(examples), 1)
    shares = np.minimum(ratio * recipe.examples * np.linspace(1, 0.1, len(even)), laps)
    sources = [
        Source.of(corpus, laps * even, Swaps(corpus, recipe.swaps), damage),
        Source.of(examples, shares * even, damage),
    ]
    if text:
        blocks = replace(text, softness=recipe.softness)
        sources.append(Source(blocks, text.words, even, (Thinning(corpus), damage)))
    return sources
