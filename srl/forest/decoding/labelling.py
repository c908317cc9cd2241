"""Labelling one batch: predicates, senses, then each predicate's arguments."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from srl.forest.decoding.calibration import Calibration
from srl.forest.decoding.constraints import Constraints, Decoder, Option
from srl.forest.decoding.pairs import Pairs, make_pairs
from srl.forest.decoding.scores import (
    Candidates,
    PairScores,
    Reading,
    Scorer,
    WordScores,
    softmax,
    tag_chances,
)
from srl.forest.decoding.senses import choose_sense, tag_kind
from srl.forest.decoding.spans import likely_mixture
from srl.forest.inventory.senses import Candidate
from srl.forest.inventory.vocabulary import PARTICLE, Vocabulary, Words
from srl.forest.settings import Decoding
from srl.forest.syntax.features import ForestFeatures
from srl.forest.syntax.grammar import LearnedGrammar
from srl.forest.syntax.projection import Phrases
from srl.sentence import Argument, Frame, Sentence
from supertag.roles import role_number

_MOST_PAIRS = 20_000  # scored at once; this bounds memory on very long sentences
_DOUBTFUL = 0.2  # a proposed predicate is at least this share of the way to the bar


class Proposal(NamedTuple):
    """A predicate before its arguments are chosen. Word numbers count within its sentence."""

    predicate: int
    chance: float
    sense: Candidate | None
    options: list[Option]  # their scores are not calibrated


class _Batch(NamedTuple):
    words: Words
    readings: list[Reading]
    forests: list[ForestFeatures | None]
    phrases: Phrases
    tags: np.ndarray  # [words, attribute values]: the first scorer's chances


def _mean(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.mean(arrays, 0)


class BatchLabeller:
    """Turns the scores of one or more scorers, which vote, into frames."""

    def __init__(
        self,
        scorers: Sequence[Scorer],
        vocabulary: Vocabulary,
        decoding: Decoding,
        constraints: Constraints,
        calibration: Calibration,
        grammar: LearnedGrammar | None = None,
    ) -> None:
        """Without a `grammar`, a span's head is its last word, and a head's span is itself."""
        self.scorers, self.vocabulary, self.grammar = scorers, vocabulary, grammar
        self.decoding, self.calibration = decoding, calibration
        self.decode = Decoder(constraints, vocabulary.roles)
        self._numbers = {role: role_number(role) or "" for role in vocabulary.roles}
        self._pieces = np.array([bool(constraints.needs(r)) for r in vocabulary.roles])
        self._kinds = list(map(tag_kind, vocabulary.pos))
        self._auxiliaries = frozenset(vocabulary.senses.auxiliaries)

    def __call__(self, sentences: Sequence[Sentence]) -> list[tuple[Frame, ...]]:
        """Each sentence's frames. No sentence is empty."""
        return self.read(sentences)[2]

    def read(
        self, sentences: Sequence[Sentence]
    ) -> tuple[Words, WordScores, list[tuple[Frame, ...]]]:
        """The same, with the words and what the first scorer makes of them."""
        batch = self._read(sentences, self.grammar)
        pos = batch.tags[:, : len(self._kinds)].argmax(1).tolist()
        return (
            batch.words,
            batch.readings[0].scores,
            [
                tuple([self._frame(p, start, pos[start + p.predicate], batch.phrases) for p in own])
                for start, own in zip(
                    batch.words.starts.tolist(),
                    self._propose(sentences, batch, False),
                    strict=False,
                )
            ],
        )

    def propose(self, sentences: Sequence[Sentence]) -> tuple[list[list[Proposal]], np.ndarray]:
        """What a teacher passes on: all that is possible in each sentence, and tag chances."""
        batch = self._read(sentences, self.grammar)
        return self._propose(sentences, batch, True), batch.tags

    def _read(self, sentences: Sequence[Sentence], grammar: LearnedGrammar | None) -> _Batch:
        words = self.vocabulary.encode(sentences)
        readings = [scorer.read(words) for scorer in self.scorers]
        forests: list[ForestFeatures | None] = [None] * len(readings)
        if grammar is None:
            alone = np.arange(words.starts[-1])
            phrases = Phrases(alone, alone, words.marks)
        else:
            phrases, forests = grammar.analyse(words, [r.scores for r in readings])
        tags = tag_chances(readings[0].scores.tags, self.vocabulary.bounds, words.tags)
        return _Batch(words, readings, forests, phrases, tags)

    @staticmethod
    def predicate_chances(readings: Sequence[Reading]) -> np.ndarray:
        return _mean([softmax(reading.scores.predicates)[:, 1] for reading in readings])

    def _propose(
        self, sentences: Sequence[Sentence], batch: _Batch, doubts: bool
    ) -> list[list[Proposal]]:
        words, senses = batch.words, self.vocabulary.senses
        starts, chances = words.starts.tolist(), self.predicate_chances(batch.readings)
        found = chances > self.calibration.predicate * (_DOUBTFUL if doubts else 1)
        for sentence, start in zip(sentences, starts, strict=False):
            if sentence.predicates is not None:
                found[start : start + len(sentence.words)] = False
                for predicate in sentence.predicates:
                    found[start + predicate] = True
        predicates = np.flatnonzero(found)
        owners = np.searchsorted(words.starts, predicates, "right") - 1
        widths = np.minimum(np.diff(words.starts)[owners], 2 * self.decoding.reach + 1)
        cuts = np.flatnonzero(np.diff(widths.cumsum() // _MOST_PAIRS)) + 1
        proposals: list[list[Proposal]] = [[] for _ in sentences]
        for low, high in pairwise([0, *cuts.tolist(), len(predicates)] if len(predicates) else []):
            chunk, firsts = predicates[low:high], words.starts[owners[low:high]]
            places = list(zip(owners[low:high].tolist(), (chunk - firsts).tolist(), strict=True))
            candidates = [senses.candidates(sentences[s], p) for s, p in places]
            pairs, asked = (
                make_pairs(words.starts, chunk, self.decoding.reach),
                Candidates.of(candidates),
            )
            scores = [
                reading.score_pairs(pairs, asked, forest(pairs) if forest else None)
                for reading, forest in zip(batch.readings, batch.forests, strict=True)
            ]
            for (s, predicate), chance, own, odds, options in zip(
                places,
                chances[chunk].tolist(),
                candidates,
                softmax(asked.table(_mean([x.senses for x in scores]))).tolist(),
                self._options(scores, pairs, batch.phrases, firsts, doubts),
                strict=True,
            ):
                text = sentences[s].words if PARTICLE in self._numbers else None
                sense, options = (
                    choose_sense(own, odds, options, senses.roles, text) if own else (None, options)
                )
                proposals[s].append(Proposal(predicate, chance, sense, options))
        return proposals

    def _options(
        self,
        scores: list[PairScores],
        pairs: Pairs,
        phrases: Phrases,
        starts: np.ndarray,
        doubts: bool,
    ) -> list[list[Option]]:
        """Each predicate's possible arguments. `starts` are its sentence's first word."""
        vocabulary = self.vocabulary
        sparse = self.decoding.sparse
        votes = [
            (expert, share / len(scores))
            for own in scores
            for expert, share in zip(own.experts, (1 - sparse, sparse), strict=False)
        ]
        found, chances = likely_mixture(votes, pairs.windows)
        gains, window = chances - self.decoding.threshold, pairs.window[found[:, 0]]
        # An option that loses matters only where a `C-` or `R-` piece may need it as its base.
        pieces = np.bincount(window, (gains > 0) & self._pieces[found[:, 2]], len(starts))
        kept = (
            (gains > 0)
            | (pieces[window] > 0)
            | doubts
            | (found[:, 2] == vocabulary.role_ids.get(PARTICLE))
        )
        found, window = found[kept], window[kept]
        extents = pairs.word[found[:, :2]]
        if vocabulary.spans and vocabulary.heads:
            marked = _mean([own.heads for own in scores])
            heads = pairs.word[[i + marked[i : j + 1].argmax() for i, j in found[:, :2].tolist()]]
        else:
            heads = phrases.heads(np.ascontiguousarray(extents))
        first, last, head = (np.vstack([extents.T, heads]) - starts[window]).tolist()
        roles = [vocabulary.roles[role] for role in found[:, 2].tolist()]
        options = list(
            map(Option, first, last, roles, gains[kept].tolist(), head, chances[kept].tolist())
        )
        bounds = np.searchsorted(window, np.arange(len(starts) + 1)).tolist()
        return [options[low:high] for low, high in pairwise(bounds)]

    def _frame(self, found: Proposal, start: int, pos: int, phrases: Phrases) -> Frame:
        vocabulary, numbers, sense = self.vocabulary, self._numbers, found.sense
        legal = vocabulary.senses.roles.get(sense.sense, {}) if sense else {}
        chosen = self.decode(found.options)
        if not vocabulary.spans:
            spans = phrases.spans(start + found.predicate, [start + o.head for o in chosen])
            chosen = [
                Option(first - start, last - start, *option[2:])
                for (first, last), option in zip(spans, chosen, strict=True)
            ]
        arguments, particles = [], []
        for first, last, role, _, head, chance in chosen:
            if role == PARTICLE:
                particles.append(head)
            else:
                score, meaning = (
                    round(self.calibration(chance), 4),
                    legal.get(numbers[role]) or None,
                )
                arguments.append(Argument(role, first, last + 1, head, score, None, meaning))
        kind = self._kinds[pos]
        if kind in ("verb", "auxiliary"):  # UD tags a copula AUX, but it has arguments
            helps = kind == "auxiliary" or (sense and sense.sense in self._auxiliaries)
            kind = "auxiliary" if helps and not arguments else "verb"
        lemma = sense and (sense.lemma if kind in ("noun", "adjective") else sense.verb_lemma)
        return Frame(
            found.predicate,
            sense and sense.sense,
            tuple(arguments),
            tuple(particles),
            lemma,
            kind,
            round(found.chance, 4),
        )
