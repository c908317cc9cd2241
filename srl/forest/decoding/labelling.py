"""Labelling one batch: predicates, senses, then each predicate's arguments."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from srl.forest.decoding.calibration import Calibration
from srl.forest.decoding.constraints import Constraints, Decoder, Option
from srl.forest.decoding.frames import Found, FrameMaker
from srl.forest.decoding.pairs import make_pairs
from srl.forest.decoding.scores import Candidates, Reading, Scorer, WordScores, tag_chances
from srl.forest.decoding.senses import Choice, SenseChooser
from srl.forest.decoding.spans import likely_mixture
from srl.forest.inventory.senses import Candidate
from srl.forest.inventory.vocabulary import Vocabulary, Words
from srl.forest.settings import Decoding
from srl.sentence import Frame, Sentence
lazy from srl.forest.syntax.grammar import LearnedGrammar
lazy from srl.forest.syntax.projection import Phrases

_MOST_PAIRS = 12_000  # scored at once; this bounds memory on very long sentences
_DOUBTFUL = 0.2  # a proposed predicate is at least this share of the way to the bar


class Proposal(NamedTuple):
    """A predicate before its arguments are chosen. Word numbers count within its sentence."""

    predicate: int
    chance: float
    sense: Candidate | None
    options: list[Option]  # their scores are not calibrated


class _Batch(NamedTuple):
    sentences: Sequence[Sentence]
    words: Words
    readings: list[Reading]
    scores: WordScores  # the first scorer's
    chances: np.ndarray  # by word: of being a predicate
    forests: Sequence[
        Any
    ]  # by scorer: `ForestFeatures` or None; to name them would load the parser
    phrases: Any  # gives `heads` for spans and, if the corpus had none, `spans` for heads

    def by_sentence[Item](self, predicates: np.ndarray, items: list[Item]) -> list[list[Item]]:
        bounds = predicates.searchsorted(self.words.starts).tolist()
        return [items[low:high] for low, high in pairwise(bounds)]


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
        self._choose = SenseChooser(vocabulary.roles, constraints, decoding.threshold)
        self._make_frames = FrameMaker(vocabulary)

    def __call__(self, sentences: Sequence[Sentence]) -> list[tuple[Frame, ...]]:
        """Each sentence's frames. No sentence is empty."""
        return self.read(sentences)[2]

    def read(
        self, sentences: Sequence[Sentence]
    ) -> tuple[Words, WordScores, list[tuple[Frame, ...]]]:
        """The same, with the words and what the first scorer makes of them."""
        batch, frames = self._read(sentences), []
        predicates = self._predicates(batch, self.calibration.predicate)
        for found in self._search(batch, predicates, False):
            own = found.predicates
            given, guess = batch.words.tags[own, 0], batch.scores.tags[own]
            pos = np.where(given < 0, guess[:, : len(self.vocabulary.pos)].argmax(1), given)
            if not self.vocabulary.spans:
                _widen(found, batch.phrases)
            scores = self.calibration(found.chances)
            frames += self._make_frames(found, scores, batch.chances[own], pos)
        return batch.words, batch.scores, list(map(tuple, batch.by_sentence(predicates, frames)))

    def propose(self, sentences: Sequence[Sentence]) -> tuple[list[list[Proposal]], np.ndarray]:
        """What a teacher passes on: all that is possible in each sentence, and tag chances."""
        batch, proposals = self._read(sentences), list[Proposal]()
        predicates = self._predicates(batch, self.calibration.predicate * _DOUBTFUL)
        for found in self._search(batch, predicates, True):
            proposals += map(
                Proposal,
                (found.predicates - found.firsts).tolist(),
                batch.chances[found.predicates].tolist(),
                found.senses,
                ([self._option(*row) for row in own] for own in found.rows(found.chances)),
            )
        tags = tag_chances(batch.scores.tags, self.vocabulary.bounds, batch.words.tags)
        return batch.by_sentence(predicates, proposals), tags

    @staticmethod
    def predicate_chances(readings: Sequence[Reading]) -> np.ndarray:
        logits = (reading.scores.predicates for reading in readings)
        return _mean([1 / (1 + np.exp(np.minimum(x[:, 0] - x[:, 1], 50))) for x in logits])

    def _option(self, role: int, first: int, last: int, head: int, chance: float) -> Option:
        gain = chance - self.decoding.threshold
        return Option(first, last, self.vocabulary.roles[role], gain, head, chance)

    def _read(self, sentences: Sequence[Sentence]) -> _Batch:
        words = self.vocabulary.encode(sentences)
        readings = [scorer.read(words) for scorer in self.scorers]
        scores, chances = [r.scores for r in readings], self.predicate_chances(readings)
        forests: Sequence[Any] = [None] * len(readings)
        if self.grammar is None:
            alone = np.arange(words.starts[-1])
            phrases: Any = Phrases(alone, alone, words.marks)
        else:
            phrases, forests = self.grammar.analyse(words, scores)
        return _Batch(sentences, words, readings, scores[0], chances, forests, phrases)

    def _predicates(self, batch: _Batch, bar: float) -> np.ndarray:
        found = batch.chances > bar
        for sentence, start in zip(batch.sentences, batch.words.starts.tolist(), strict=False):
            if sentence.predicates is not None:
                found[start : start + len(sentence.words)] = False
                for predicate in sentence.predicates:
                    found[start + predicate] = True
        return found.nonzero()[0]

    def _search(self, batch: _Batch, predicates: np.ndarray, doubts: bool) -> Iterator[Found]:
        """The predicates' senses and spans, so many at a time as memory allows."""
        if not len(predicates):
            return
        starts = batch.words.starts
        owners = starts.searchsorted(predicates, "right") - 1
        cuts = []
        if len(predicates) * starts[-1] > _MOST_PAIRS:
            widths = np.minimum(np.diff(starts)[owners], 2 * self.decoding.reach + 1)
            cuts = (np.flatnonzero(np.diff(widths.cumsum() // _MOST_PAIRS)) + 1).tolist()
        for low, high in pairwise([0, *cuts, len(predicates)]):
            yield self._find(batch, predicates[low:high], owners[low:high], doubts)

    def _find(
        self, batch: _Batch, predicates: np.ndarray, owners: np.ndarray, doubts: bool
    ) -> Found:
        words, vocabulary, sparse = batch.words, self.vocabulary, self.decoding.sparse
        firsts = words.starts[owners]
        sentences = map(batch.sentences.__getitem__, owners.tolist())
        listed = list(map(vocabulary.senses.candidates, sentences, (predicates - firsts).tolist()))
        candidates = Candidates.of(listed)
        pairs = make_pairs(words.starts, predicates, self.decoding.reach)
        scores = [
            reading.score_pairs(pairs, candidates, forest(pairs) if forest else None)
            for reading, forest in zip(batch.readings, batch.forests, strict=True)
        ]
        votes = [
            (expert, share / len(scores))
            for own in scores
            for expert, share in zip(own.experts, (1 - sparse, sparse), strict=False)
        ]
        spans, chances = likely_mixture(votes, pairs.windows)
        logits = _mean([own.senses for own in scores])
        choice = self._choose(candidates, logits, pairs, spans, chances, words.keys[:, 0], doubts)
        if not doubts and choice.quarrels.any():
            self._settle(choice, spans, chances, pairs.windows.starts)
        spans, chances = spans[choice.kept], chances[choice.kept]
        extents = pairs.word[spans[:, :2]]
        if vocabulary.spans and vocabulary.heads:
            marked = _mean([own.heads for own in scores])
            heads = pairs.word[[i + marked[i : j + 1].argmax() for i, j, _ in spans.tolist()]]
        else:
            heads = batch.phrases.heads(extents)
        rows = np.empty((len(spans), 5), np.int64)
        rows[:, 0], rows[:, 1] = pairs.window[spans[:, 0]], spans[:, 2]
        rows[:, 2:4], rows[:, 4] = extents, heads
        senses = [
            own[k] if own else None for own, k in zip(listed, choice.senses.tolist(), strict=True)
        ]
        return Found(predicates, firsts, senses, rows, chances)

    def _settle(
        self, choice: Choice, spans: np.ndarray, chances: np.ndarray, windows: np.ndarray
    ) -> None:
        """Where a predicate's spans quarrel, keep only the best set that obeys the constraints."""
        kept, bounds = choice.kept, spans[:, 0].searchsorted(windows).tolist()
        for w in choice.quarrels.nonzero()[0].tolist():
            own = slice(bounds[w], bounds[w + 1])
            rows = zip(spans[own].tolist(), chances[own].tolist(), kept[own].tolist(), strict=True)
            options = [
                self._option(role, first, last, own.start + k, chance)  # the "head" is its row
                for k, ((first, last, role), chance, wanted) in enumerate(rows)
                if wanted
            ]
            kept[own] = False
            for option in self.decode(options):
                kept[option.head] = True


def _widen(found: Found, phrases: Phrases) -> None:
    """Turn the heads that were found into spans."""
    bounds = found.spans[:, 0].searchsorted(np.arange(len(found.predicates) + 1)).tolist()
    heads, spans = found.spans[:, 4].tolist(), []
    for predicate, (low, high) in zip(found.predicates.tolist(), pairwise(bounds), strict=True):
        spans += phrases.spans(predicate, heads[low:high])
    found.spans[:, 2:4] = np.reshape(spans, (-1, 2))
