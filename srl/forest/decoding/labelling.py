"""Labelling one batch: predicates, senses, then each predicate's arguments."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from srl.forest.decoding.calibration import Calibration
from srl.forest.decoding.constraints import Constraints, Decoder, Option
from srl.forest.decoding.pairs import Pairs, make_pairs
from srl.forest.decoding.scores import Candidates, PairScores, Reading, Scorer, softmax
from srl.forest.decoding.spans import likely_mixture
from srl.forest.inventory.vocabulary import PARTICLE, Vocabulary, Words
from srl.forest.settings import Decoding
from srl.forest.syntax.features import ForestFeatures
from srl.forest.syntax.grammar import LearnedGrammar
from srl.forest.syntax.projection import Phrases
from srl.sentence import Argument, Frame, Sentence
from supertag.roles import role_number

_MOST_PAIRS = 20_000  # scored at once; this bounds memory on very long sentences


class _Member(NamedTuple):
    reading: Reading
    forest: ForestFeatures | None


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
        self._decode = Decoder(constraints, vocabulary.roles)
        self._numbers = {role: role_number(role) or "" for role in vocabulary.roles}
        self._pieces = np.array([bool(constraints.needs(r)) for r in vocabulary.roles])

    def __call__(self, sentences: Sequence[Sentence]) -> list[tuple[Frame, ...]]:
        """Each sentence's frames. No sentence is empty."""
        words = self.vocabulary.encode(sentences)
        members, phrases = self._read(words)
        predicates = self._predicates(sentences, words, members)
        owners = np.searchsorted(words.starts, predicates, "right") - 1
        starts = words.starts.tolist()
        places = [
            (s, p - starts[s]) for s, p in zip(owners.tolist(), predicates.tolist(), strict=True)
        ]

        widths = np.minimum(np.diff(words.starts)[owners], 2 * self.decoding.reach + 1)
        cuts = np.flatnonzero(np.diff(widths.cumsum() // _MOST_PAIRS)) + 1
        frames: list[list[Frame]] = [[] for _ in sentences]
        for low, high in pairwise([0, *cuts.tolist(), len(places)] if places else []):
            chunk = [(sentences[s], p) for s, p in places[low:high]]
            found = self._frames(words, members, phrases, predicates[low:high], chunk)
            for (s, _), frame in zip(places[low:high], found, strict=True):
                frames[s].append(frame)
        return [tuple(found) for found in frames]

    def _read(self, words: Words) -> tuple[list[_Member], Phrases]:
        readings = [scorer.read(words) for scorer in self.scorers]
        forests: list[ForestFeatures | None] = [None] * len(readings)
        if self.grammar is None:
            alone = np.arange(words.starts[-1])
            phrases = Phrases(alone, alone, words.marks)
        else:
            phrases, forests = self.grammar.analyse(words, [r.scores for r in readings])
        return list(map(_Member, readings, forests)), phrases

    @staticmethod
    def predicate_chances(readings: Sequence[Reading]) -> np.ndarray:
        return _mean([softmax(reading.scores.predicates)[:, 1] for reading in readings])

    def _predicates(
        self, sentences: Sequence[Sentence], words: Words, members: list[_Member]
    ) -> np.ndarray:
        found = self.predicate_chances([m.reading for m in members]) > self.calibration.predicate
        for sentence, start in zip(sentences, words.starts.tolist(), strict=False):
            if sentence.predicates is not None:
                found[start : start + len(sentence.words)] = False
                for predicate in sentence.predicates:
                    found[start + predicate] = True
        return np.flatnonzero(found)

    def _frames(
        self,
        words: Words,
        members: list[_Member],
        phrases: Phrases,
        predicates: np.ndarray,
        places: list[tuple[Sentence, int]],
    ) -> Iterator[Frame]:
        """`predicates` count over the batch, and `places` within their sentences."""
        pairs = make_pairs(words.starts, predicates, self.decoding.reach)
        candidates = [self.vocabulary.senses.candidates(*place) for place in places]
        asked = Candidates.of(candidates)
        scores = [
            m.reading.score_pairs(pairs, asked, m.forest(pairs) if m.forest else None)
            for m in members
        ]
        choices = asked.table(_mean([own.senses for own in scores]))
        starts = predicates - np.array([predicate for _, predicate in places])
        options = self._options(scores, pairs, phrases, starts)
        for (_, predicate), start, found, choice, own in zip(
            places, starts.tolist(), candidates, choices.argmax(1).tolist(), options, strict=True
        ):
            sense = found[choice].sense if found else None
            yield self._frame(predicate, start, sense, own, phrases)

    def _options(
        self, scores: list[PairScores], pairs: Pairs, phrases: Phrases, starts: np.ndarray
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
        kept = (gains > 0) | (pieces[window] > 0)
        found, window = found[kept], window[kept]
        extents = pairs.word[found[:, :2]]
        if vocabulary.spans and vocabulary.heads:
            marked = _mean([own.heads for own in scores])
            heads = pairs.word[[i + marked[i : j + 1].argmax() for i, j in found[:, :2].tolist()]]
        else:
            heads = phrases.heads(np.ascontiguousarray(extents))
        first, last, head = (np.vstack([extents.T, heads]) - starts[window]).tolist()
        roles = [vocabulary.roles[role] for role in found[:, 2].tolist()]
        calibrated = self.calibration(chances[kept]).round(4).tolist()
        options = list(map(Option, first, last, roles, gains[kept].tolist(), head, calibrated))
        bounds = np.searchsorted(window, np.arange(len(starts) + 1)).tolist()
        return [options[low:high] for low, high in pairwise(bounds)]

    def _frame(
        self, predicate: int, start: int, sense: str | None, options: list[Option], phrases: Phrases
    ) -> Frame:
        vocabulary, numbers = self.vocabulary, self._numbers
        legal = vocabulary.senses.roles.get(sense or "", {})
        if legal:
            options = [o for o in options if not numbers[o.role] or numbers[o.role] in legal]
        chosen = self._decode(options)
        if not vocabulary.spans:
            spans = phrases.spans(start + predicate, [start + option.head for option in chosen])
            chosen = [
                Option(first - start, last - start, *option[2:])
                for (first, last), option in zip(spans, chosen, strict=True)
            ]
        arguments, particles = [], []
        for first, last, role, _, head, score in chosen:
            if role == PARTICLE:
                particles.append(head)
            else:
                meaning = legal.get(numbers[role]) or None
                arguments.append(Argument(role, first, last + 1, head, score, None, meaning))
        return Frame(predicate, sense, tuple(arguments), tuple(particles))
