"""The network: a sentence encoder that drives the chart, then one layer for each predicate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.base.arrayfile import Arrays
from srl.forest.decoding.pairs import DISTANCES, Pairs, between, concord, sparse_features
from srl.forest.decoding.spans import SpanScores
from srl.forest.inventory.senses import Candidate
from srl.forest.inventory.vocabulary import Vocabulary, Words
from srl.forest.scorers.nn.lstm import GATES
from srl.forest.scorers.nn.tape import Tape, Tensor, softmax
from srl.forest.settings import Settings
from srl.forest.syntax.chart import LINK_BIASES, Chart, Syntax
from srl.forest.syntax.features import PAIR_FEATURES, ForestFeatures

F = np.float32
_RELATION_DROPOUT = 0.1
_BARRIERS = 17  # the commonest POS tags, which are counted between a word and its predicate


class Reading(NamedTuple):
    """What the encoder makes of a batch, before any predicate is chosen."""

    states: Tensor  # [words, 2 × hidden]
    tag_logits: Tensor  # [words, attribute values]
    tag_guess: np.ndarray  # their softmax within each attribute
    tags: np.ndarray  # the same, but certain where the input gives the value
    predicate: Tensor  # [words, 2]: not a predicate, or one
    supertags: Tensor  # [words, categories], to be added to the lexicon's log prior
    brackets: Tensor  # n × n tables: (first word, last word) is a constituent
    links: Tensor  # n × n tables: (functor, argument) is a dependency

    def predicate_chance(self) -> np.ndarray:
        return softmax(self.predicate.value)[:, 1]


class Expert(NamedTuple):
    """The parts of `SpanScores`, from the network or from the sparse features."""

    begin: Tensor
    end: Tensor
    inside: Tensor
    bracket: Tensor
    width: Tensor

    def scores(self) -> SpanScores:
        begin, end, *flat = (tensor.value for tensor in self)
        return SpanScores(begin, end, *(part.reshape(-1) for part in flat))


class RoleScores(NamedTuple):
    experts: list[Expert]  # each is trained alone, or the network would leave the other idle
    head: Tensor  # [pairs, 1]: the word heads the argument that it is in
    sense: Tensor  # [predicates, sense], to be matched with the candidates' embeddings


class Network:
    def __init__(
        self,
        settings: Settings,
        vocabulary: Vocabulary,
        vectors: np.ndarray,
        syntax: Syntax,
        cues: list[int],
    ) -> None:
        self.settings, self.vocabulary, self.syntax = settings, vocabulary, syntax
        self.categories = len(syntax.categories)
        self.vectors = vectors  # fixed; the last row, for unknown words, is zero
        self.cues = cues
        self._barriers = min(len(vocabulary.pos), _BARRIERS)
        roles = len(vocabulary.roles)
        self._role_widths = (roles, roles if vocabulary.spans else 0, 1, 1)

    def initial_weights(self, rng: np.random.Generator) -> Arrays:
        s, vocabulary = self.settings, self.vocabulary
        width, gates, tags = 2 * s.hidden, 2 * GATES * s.pair_hidden, vocabulary.bounds[-1]
        steps = np.arange(DISTANCES) - DISTANCES // 2
        weights: Arrays = {}

        def normal(name: str, deviation: float, *shape: int) -> None:
            weights[name] = rng.standard_normal(shape, F) * F(deviation)

        def linear(name: str, inputs: int, outputs: int, gain: float = 1.0) -> None:
            normal(name, gain / inputs**0.5, inputs, outputs)
            weights[name + ".bias"] = np.zeros(outputs, F)

        def lstm(name: str, inputs: int, size: int) -> None:
            linear(name, inputs, 2 * GATES * size)
            forget = weights[name + ".bias"].reshape(2, GATES, size)[:, 0]
            forget[:] = np.linspace(-1, 2.5, size)  # memories from short to long
            normal(name + ".recurrent", 0.7 / size**0.5, 2, size, GATES * size)

        normal("features", 0.03, len(vocabulary.tables["features"]) + 1, s.embedding)
        normal("vectors", 0.05, self.vectors.shape[1], s.embedding)
        for layer in range(s.layers):
            lstm(f"layer{layer}", width if layer else s.embedding, s.hidden)
        linear("tagger", width, tags)
        normal("tags", 0.1, tags, width)
        normal("concord", 0.2, 2 * len(vocabulary.attributes), width)
        linear("syntax", width, 2 + self.categories + 4 * s.bilinear, 0.3)
        lstm("pair", width, s.pair_hidden)
        linear("predicate", width, gates + s.sense, 0.7)
        normal("distance", 0.3, DISTANCES, gates)
        linear("roles", 2 * s.pair_hidden, sum(self._role_widths), 0.3)
        weights["roles.bias"][: len(vocabulary.roles)] = -5  # most spans are no argument
        weights["width"] = np.zeros(s.reach if vocabulary.spans else 1, F)
        if s.sparse:
            weights["sparse"] = np.zeros((s.sparse_rows, sum(self._role_widths)), F)
            weights["sparse.width"] = weights["width"] - 5
        weights["link.distance"] = np.resize(-0.3 * np.abs(steps), LINK_BIASES).astype(F)
        normal("forest.supertags", 0.1, self.categories, width)
        relations = len(vocabulary.attributes) + 2 * (self._barriers + 2)
        normal("relations", 0.2, relations + PAIR_FEATURES * s.forest, gates)
        weights["forest.spans"] = np.zeros((2, 1), F)
        normal("senses", 0.01, vocabulary.senses.size, s.sense)
        return weights

    def read(self, tape: Tape, words: Words) -> Reading:
        s, bounds = self.settings, self.vocabulary.bounds
        features, vector, given = words.features, words.vector, words.tags
        if rng := tape.rng:
            # Teach the network to do without a word's identity, its vector, or the tag columns.
            lost = rng.random(features.shape, F) < s.word_dropout / 2
            lost[:, :2] |= rng.random((len(features), 1), F) < s.word_dropout
            features = np.where(lost, np.int32(-1), features)
            vector = np.where(rng.random(len(vector)) < s.word_dropout / 2, -1, vector)
            bare = rng.random(len(words.starts) - 1) < s.column_dropout
            given = np.where(bare.repeat(np.diff(words.starts))[:, None], -1, given)
        x = tape.embed("features", features)
        x = tape.add(x, tape.project(self.vectors[vector], "vectors"))
        x = self._layer(tape, x, 0, words)

        tag_logits = tape.linear(tape.dropout(x, s.dropout), "tagger")
        sizes = np.diff(bounds)
        guess = np.exp(np.clip(tag_logits.value, -30, 30))
        guess /= np.add.reduceat(guess, bounds[:-1], 1).repeat(sizes, 1)
        tags = np.where((given >= 0).repeat(sizes, 1), one_hot(given, bounds[-1]), guess)
        x = tape.add(x, tape.project(tags, "tags"))

        same = np.zeros((len(tags) + 1, len(sizes)), F)
        same[1:-1] = concord(tags[1:], tags[:-1], bounds)
        same[words.starts] = 0
        x = tape.add(x, tape.project(np.hstack([same[1:], same[:-1]]), "concord"))
        for layer in range(1, s.layers):
            x = tape.add(x, self._layer(tape, x, layer, words))
        x = tape.dropout(x, s.dropout)
        predicate, supertags, first, last, functor, argument = tape.split(
            tape.linear(x, "syntax"), 2, self.categories, *[s.bilinear] * 4
        )
        brackets = tape.pairwise(first, last, words.starts)
        links = tape.pairwise(functor, argument, words.starts)
        return Reading(x, tag_logits, guess, tags, predicate, supertags, brackets, links)

    def _layer(self, tape: Tape, x: Tensor, layer: int, words: Words) -> Tensor:
        s, name = self.settings, f"layer{layer}"
        inputs = tape.linear(tape.dropout(x, s.dropout), name)
        return tape.bilstm(inputs, name + ".recurrent", words.starts, s.recurrent_dropout)

    def parse(
        self, tape: Tape, words: Words, reading: Reading, beam: np.ndarray, thorough: bool = False
    ) -> Chart:
        pos = reading.tags[:, : len(self.vocabulary.pos)]
        chances = self.syntax.supertag_chances(reading.supertags.value, words.seed, pos)
        return Chart(
            self.syntax, tape, words, chances, reading.brackets, reading.links, beam, thorough
        )

    def score_roles(
        self,
        tape: Tape,
        words: Words,
        reading: Reading,
        pairs: Pairs,
        forest: ForestFeatures | None,
    ) -> RoleScores:
        """The forest's features are constants here: the roles teach the chart by agreement."""
        s = self.settings
        states, bracket = reading.states, reading.brackets
        relations = [self._relations(tape, words, reading, pairs)]
        if forest:
            # Forests are too good on their own training data, so whole sentences go without.
            kept = (tape.mask((len(words.starts) - 1, 1), s.forest_dropout) > 0).astype(F)
            lengths = np.diff(words.starts)
            by_word, by_cell = kept.repeat(lengths, 0), kept.repeat(lengths**2, 0)
            states = tape.add(states, tape.project(forest.supertags * by_word, "forest.supertags"))
            spans = np.column_stack([forest.spans, np.sqrt(np.sqrt(forest.spans))]) * by_cell
            bracket = tape.add(bracket, tape.project(spans, "forest.spans"))
            relations.append(forest.of_pairs(pairs) * by_word[pairs.word])
        own = tape.linear(tape.gather((states, pairs.predicates[:, None])), "predicate")
        predicate, sense = tape.split(own, 2 * GATES * s.pair_hidden, s.sense)
        inputs = tape.gather(
            (tape.linear(states, "pair"), pairs.word[:, None]),
            (predicate, pairs.window[:, None]),
            (tape["distance"], pairs.distance[:, None]),
            onto=tape.project(np.hstack(relations), "relations"),
        )
        x = tape.bilstm(inputs, "pair.recurrent", pairs.windows.starts, s.recurrent_dropout)
        x = tape.linear(tape.dropout(x, s.dropout), "roles")
        expert, head = self._expert(tape, x, bracket, "width")
        experts = [expert]
        if s.sparse:
            x = tape.embed("sparse", self._sparse_ids(tape, words, reading, pairs))
            x.value *= F(1 if tape.rng else 1 - s.sparse_dropout)
            no_brackets = Tensor(np.zeros_like(bracket.value))
            experts.append(self._expert(tape, x, no_brackets, "sparse.width")[0])
        return RoleScores(experts, head, sense)

    def _expert(self, tape: Tape, x: Tensor, bracket: Tensor, width: str) -> tuple[Expert, Tensor]:
        begin, end, inside, head = tape.split(x, *self._role_widths)
        if not self.vocabulary.spans:
            end = Tensor(np.zeros_like(begin.value))
        return Expert(begin, end, inside, bracket, tape[width]), head

    def _relations(self, tape: Tape, words: Words, reading: Reading, pairs: Pairs) -> np.ndarray:
        """What the word shares with its predicate, and what lies between them."""
        predicate, tags = pairs.predicates[pairs.window], reading.tags
        likely = reading.predicate_chance()
        barriers = np.hstack(
            [tags[:, : self._barriers], words.marks[:, None], likely[:, None]], dtype=F
        )
        shared = concord(tags[predicate], tags[pairs.word], self.vocabulary.bounds)
        found = np.hstack([shared, between(barriers, predicate, pairs.word)])
        return found * tape.mask(found.shape, _RELATION_DROPOUT) if tape.rng else found

    def _sparse_ids(self, tape: Tape, words: Words, reading: Reading, pairs: Pairs) -> np.ndarray:
        parts = np.split(reading.tags, self.vocabulary.bounds[1:-1], 1)
        tags = np.column_stack([part.argmax(1) for part in parts])
        ids = sparse_features(words, pairs, tags, self.cues, self.settings.sparse_rows)
        if tape.rng:
            ids[tape.rng.random(ids.shape, F) < self.settings.sparse_dropout] = -1
        return ids


def sense_scores(
    tape: Tape, roles: RoleScores, candidates: Sequence[Sequence[Candidate]]
) -> Tensor:
    """[predicates, candidates], padded with minus infinity."""
    counts = np.array([len(found) for found in candidates])
    ids = np.array([c.features for found in candidates for c in found], np.int32).reshape(-1, 4)
    filled = np.arange(max(counts.max(), 1)) < counts[:, None]
    owner = filled.nonzero()[0]
    embedded, context = tape.embed("senses", ids), tape.gather((roles.sense, owner[:, None]))
    scores = np.full(filled.shape, -1e9, F)
    scores[filled] = (embedded.value * context.value).sum(1)

    def backward(grad: np.ndarray) -> None:
        embedded.add_grad(grad[filled][:, None] * context.value)
        context.add_grad(grad[filled][:, None] * embedded.value)

    return tape.record(scores, backward)


def one_hot(ids: np.ndarray, size: int) -> np.ndarray:
    """Rows with a 1 at each of ids[n, k]. An id of -1 sets none."""
    result = np.zeros((len(ids), size + 1), F)
    np.put_along_axis(result, ids, 1, 1)
    return result[:, :size]
