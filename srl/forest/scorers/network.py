"""The small network: layers that read the sentence, then one that runs for each predicate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ccg.base.arrayfile import Arrays
from srl.forest.decoding.pairs import DISTANCES, Pairs
from srl.forest.decoding.scores import (
    Candidates,
    ForestScores,
    Gradients,
    PairScores,
    WordScores,
    softmax,
    tag_chances,
)
from srl.forest.decoding.spans import SpanScores
from srl.forest.inventory.vocabulary import Vocabulary, Words
from srl.forest.scorers.nn.inference import labelling_tape
from srl.forest.scorers.nn.lstm import GATES
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.relations import between, concord
from srl.forest.scorers.storage import SavedWeights, Table
from srl.forest.settings import Architecture
lazy from srl.forest.scorers.nn.optimizer import Optimizer
lazy from srl.forest.scorers.sparse import sparse_features
lazy from srl.forest.training.recipe import Recipe

F = np.float32
ENCODER = "encoder/"  # begins the names of a pretrained encoder's weights
_RELATION_DROPOUT, _SPARSE_DROPOUT = 0.1, 0.2
_BARRIERS = 17  # the commonest POS tags, which are counted between a word and its predicate
_WIDTHS = 100  # wider spans share the last bias


@dataclass(frozen=True)
class Network:
    """All of a network but its weights."""

    shape: Architecture
    vocabulary: Vocabulary
    vectors: Table  # fixed; the last row, for unknown words, is zero
    cues: list[int]  # see `choose_cues`

    @property
    def role_widths(self) -> tuple[int, int, int, int]:
        """The pair layer's outputs: begin, end, inside and head."""
        roles = len(self.vocabulary.roles)
        return roles, roles if self.vocabulary.spans else 0, 1, 1

    @property
    def barriers(self) -> int:
        return min(len(self.vocabulary.pos), _BARRIERS)

    def fits(self, weights: SavedWeights) -> bool:
        """Whether saved weights are all there, finite and of the right shapes."""
        shapes: dict[str, Any] = {name: w.shape for name, w in self.initial_weights(None).items()}
        if self.shape.forest_features:
            shapes["relations"] = None, shapes["relations"][1]
            shapes |= {"forest.supertags": (None, 2 * self.shape.hidden), "forest.spans": (2, 1)}
        cued = len(self.cues) == 2 and set(self.cues) <= set(range(len(self.vocabulary.attributes)))
        return cued and all(weights.is_sound(name, shape) for name, shape in shapes.items())

    def initial_weights(self, rng: np.random.Generator | None) -> Arrays:
        s, vocabulary = self.shape, self.vocabulary
        width, gates, tags = 2 * s.hidden, 2 * GATES * s.pair_hidden, vocabulary.bounds[-1]
        new = Initialiser(rng)
        new.normal("features", 0.03, len(vocabulary.tables["features"]) + 1, s.embedding)
        new.normal("vectors", 0.05, self.vectors.shape[1], s.embedding)
        for layer in range(s.layers):
            new.lstm(f"layer{layer}", width if layer else s.embedding, s.hidden)
        new.linear("tagger", width, tags)
        new.normal("tags", 0.1, tags, width)
        new.normal("concord", 0.2, 2 * len(vocabulary.attributes), width)
        new.linear("words", width, 2 + 2 * s.bilinear, 0.3)
        new.lstm("pair", width, s.pair_hidden)
        new.linear("predicate", width, gates + s.sense, 0.7)
        new.normal("distance", 0.3, DISTANCES, gates)
        new.linear("roles", 2 * s.pair_hidden, sum(self.role_widths), 0.3)
        new.normal("senses", 0.01, vocabulary.senses.size, s.sense)
        if s.relations:
            relations = len(vocabulary.attributes) + 2 * (self.barriers + 2)
            new.normal("relations", 0.2, relations, gates)
        weights = new.weights
        weights["roles.bias"][: len(vocabulary.roles)] = -5  # most spans are no argument
        weights["width"] = np.zeros((_WIDTHS if vocabulary.spans else 1, 1), F)
        if s.sparse_rows:
            new.normal("sparse", 0, s.sparse_rows, sum(self.role_widths))
            weights["sparse.width"] = weights["width"] - 5
        return weights


class Initialiser:
    """Collects random starting `weights`. Without an `rng`, only their shapes are of use."""

    def __init__(self, rng: np.random.Generator | None) -> None:
        self.rng = rng
        self.weights: Arrays = {}

    def normal(self, name: str, deviation: float, *shape: int) -> None:
        drawn = self.rng.standard_normal(shape, F) * F(deviation) if self.rng else None
        self.weights[name] = np.broadcast_to(F(0), shape) if drawn is None else drawn

    def linear(self, name: str, inputs: int, outputs: int, gain: float = 1.0) -> None:
        self.normal(name, gain / inputs**0.5, inputs, outputs)
        self.weights[name + ".bias"] = np.zeros(outputs, F)

    def lstm(self, name: str, inputs: int, size: int) -> None:
        self.linear(name, inputs, 2 * GATES * size)
        forget = self.weights[name + ".bias"].reshape(2, GATES, size)[:, 0]
        forget[:] = np.linspace(-1, 2.5, size)  # memories from short to long
        self.normal(name + ".recurrent", 0.7 / size**0.5, 2, size, GATES * size)


class NetworkReading:
    """The network run over one batch, on a tape. A `recipe` sets the dropout of training."""

    def __init__(
        self,
        network: Network,
        tape: Tape,
        words: Words,
        recipe: Recipe | None = None,
        encoded: Tensor | None = None,
    ) -> None:
        """`encoded` [words, 2 × hidden] is what a pretrained encoder makes of the words."""
        self.network, self.tape, self.words = network, tape, words
        self._dropout = recipe.dropout if recipe else 0
        self._recurrent_dropout = recipe.recurrent_dropout if recipe else 0
        s = network.shape
        features, vector, given = self._inputs(recipe)
        x = tape.embed("features", features)
        x = tape.add(x, tape.project(network.vectors[vector], "vectors"))
        if encoded:
            x = tape.add(x, encoded)
        for layer in range(s.layers + 1):
            if layer == s.tag_layer:
                x = self._tag(x, given)
            if layer < s.layers:
                inputs = tape.linear(tape.dropout(x, self._dropout), f"layer{layer}")
                states = self._bilstm(inputs, f"layer{layer}", words.starts)
                x = tape.add(x, states) if layer or encoded else states
        self._states = tape.dropout(x, self._dropout)
        self._predicates, first, last = tape.split(
            tape.linear(self._states, "words"), 2, s.bilinear, s.bilinear
        )
        self._brackets = tape.pairwise(first, last, words.starts)

    @property
    def scores(self) -> WordScores:
        # Training has no use for the states, and would have to fetch them from the device.
        states = np.empty(0, F) if self.tape.rng else self._states.value
        return WordScores(self._tag_logits.value, self._predicates.value, states)

    def _inputs(self, recipe: Recipe | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words, rng = self.words, self.tape.rng
        if not (recipe and rng):
            return words.features, words.vector, words.tags
        # Teach the network to do without a word's identity, its vector, or the tag columns.
        lost = rng.random(words.features.shape, F) < recipe.word_dropout / 2
        lost[:, :2] |= rng.random((len(lost), 1), F) < recipe.word_dropout
        bare = rng.random(len(words.starts) - 1) < recipe.column_dropout
        return (
            np.where(lost, np.int32(-1), words.features),
            np.where(rng.random(len(lost)) < recipe.word_dropout / 2, -1, words.vector),
            np.where(bare.repeat(np.diff(words.starts))[:, None], -1, words.tags),
        )

    def _bilstm(self, inputs: Tensor, name: str, starts: np.ndarray) -> Tensor:
        return self.tape.bilstm(inputs, name + ".recurrent", starts, self._recurrent_dropout)

    def _tag(self, x: Tensor, given: np.ndarray) -> Tensor:
        """Guess the tags that are not given, and add them and neighbours' agreement to `x`."""
        tape, bounds = self.tape, self.network.vocabulary.bounds
        self._tag_logits = tape.linear(tape.dropout(x, self._dropout), "tagger")
        self._tags = tags = tag_chances(self._tag_logits.value, bounds, given)
        x = tape.add(x, tape.project(tags, "tags"))
        same = np.zeros((len(tags) + 1, len(bounds) - 1), F)
        same[1:-1] = concord(tags[1:], tags[:-1], bounds)
        same[self.words.starts] = 0
        return tape.add(x, tape.project(np.concatenate([same[1:], same[:-1]], 1), "concord"))

    def score_pairs(
        self, pairs: Pairs, candidates: Candidates, forest: ForestScores | None = None
    ) -> PairScores:
        tape, s = self.tape, self.network.shape
        states, bracket = self._states, self._brackets
        relations = [self._relations(pairs)] if s.relations else []
        if forest:
            states = tape.add(states, tape.project(forest.supertags, "forest.supertags"))
            spans = np.column_stack([forest.spans, np.sqrt(np.sqrt(forest.spans))])
            bracket = tape.add(bracket, tape.project(spans, "forest.spans"))
            relations.append(forest.pairs)
        own = tape.linear(tape.gather((states, pairs.predicates[:, None])), "predicate")
        predicate, context = tape.split(own, 2 * GATES * s.pair_hidden, s.sense)
        inputs = tape.gather(
            (tape.linear(states, "pair"), pairs.word[:, None]),
            (predicate, pairs.window[:, None]),
            (tape["distance"], pairs.distance[:, None]),
            onto=tape.project(np.hstack(relations), "relations") if relations else None,
        )
        x = self._bilstm(inputs, "pair", pairs.windows.starts)
        x = tape.linear(tape.dropout(x, self._dropout), "roles")
        *parts, head = tape.split(x, *self.network.role_widths)
        experts: list[Sequence[Tensor | None]] = [(*parts, bracket, self._widths("width", pairs))]
        if s.sparse_rows:
            *parts, _ = tape.split(self._sparse(pairs), *self.network.role_widths)
            experts.append((*parts, None, self._widths("sparse.width", pairs)))
        owners = np.arange(len(pairs.predicates)).repeat(candidates.counts)[:, None]
        senses = tape.dot(tape.embed("senses", candidates.features), tape.gather((context, owners)))
        self._pair_outputs = experts, head, senses
        return PairScores(
            list(map(self._span_scores, experts)), head.value[:, 0], senses.value[:, 0]
        )

    def _span_scores(self, expert: Sequence[Tensor | None]) -> SpanScores:
        begin, end, *flat = (
            np.zeros_like(self._brackets.value) if t is None else t.value for t in expert
        )
        end = end if self.network.vocabulary.spans else np.zeros_like(begin)
        return SpanScores(begin, end, *(part.reshape(-1) for part in flat))

    def _widths(self, name: str, pairs: Pairs) -> Tensor:
        if not self.network.vocabulary.spans:
            return self.tape[name]
        starts = pairs.windows.starts
        widths = np.arange((starts[1:] - starts[:-1]).max())
        return self.tape.gather((self.tape[name], np.minimum(widths, _WIDTHS - 1)[:, None]))

    def _relations(self, pairs: Pairs) -> np.ndarray:
        """What the word shares with its predicate, and what lies between them."""
        predicate, tags, tape = pairs.predicates[pairs.window], self._tags, self.tape
        likely = softmax(self._predicates.value)[:, 1:]
        barriers = np.hstack(
            [tags[:, : self.network.barriers], self.words.marks[:, None], likely], dtype=F
        )
        shared = concord(tags[predicate], tags[pairs.word], self.network.vocabulary.bounds)
        found = np.hstack([shared, between(barriers, predicate, pairs.word)])
        return found * tape.mask(found.shape, _RELATION_DROPOUT) if tape.rng else found

    def _sparse(self, pairs: Pairs) -> Tensor:
        network, rng = self.network, self.tape.rng
        parts = np.split(self._tags, network.vocabulary.bounds[1:-1], 1)
        tags = np.column_stack([part.argmax(1) for part in parts])
        ids = sparse_features(self.words, pairs, tags, network.cues, network.shape.sparse_rows)
        if rng:
            ids[rng.random(ids.shape, F) < _SPARSE_DROPOUT] = -1
        x = self.tape.embed("sparse", ids)
        x.value *= F(1 if rng else 1 - _SPARSE_DROPOUT)
        return x

    def backward(self, gradients: Gradients) -> Any:
        self._tag_logits.add_grad(gradients.tags)
        self._predicates.add_grad(gradients.predicates)
        if gradients.pairs:
            experts, head, senses = self._pair_outputs
            head.add_grad(gradients.pairs.heads[:, None])
            senses.add_grad(gradients.pairs.senses[:, None])
            for tensors, grads in zip(experts, gradients.pairs.experts, strict=True):
                for tensor, grad in zip(tensors, grads, strict=True):
                    if tensor and tensor.value.size:
                        tensor.add_grad(grad.reshape(tensor.value.shape))
        return self.tape.backward(), self.tape.row_grads


class NetworkScorer:
    """The small network with its weights, on numpy and numba."""

    def __init__(self, network: Network, weights: Mapping[str, np.ndarray]) -> None:
        self.network, self.weights = network, weights

    def read(self, words: Words) -> NetworkReading:
        return NetworkReading(self.network, labelling_tape(self.weights), words)

    def learner(self, recipe: Recipe, steps: int) -> NetworkLearner:
        return NetworkLearner(self, recipe, steps)


class NetworkLearner:
    def __init__(self, start: NetworkScorer, recipe: Recipe, steps: int) -> None:
        self.network, self.recipe = start.network, recipe
        tables = {"features": recipe.embedding_rate, "senses": 30.0, "sparse": recipe.sparse_rate}
        weights = {name: weight.copy() for name, weight in start.weights.items()}
        self.optimizer = Optimizer(weights, tables, recipe.decay, steps // 8 + 1)

    def read(self, words: Words, rng: np.random.Generator) -> NetworkReading:
        return NetworkReading(self.network, Tape(self.optimizer.weights, rng), words, self.recipe)

    def step(self, gradients: Sequence[Any], rate: float) -> None:
        self.optimizer.step(gradients, rate)

    def scorer(self) -> NetworkScorer:
        return NetworkScorer(self.network, self.optimizer.average)

    def weights(self) -> Arrays:
        return {name: weight.copy() for name, weight in self.optimizer.average.items()}

    def state(self) -> Arrays:
        return self.optimizer.state()

    def restore(self, state: Arrays, steps: int) -> None:
        for name, array in self.optimizer.state().items():
            array[...] = state[name]
        self.optimizer.steps = steps
