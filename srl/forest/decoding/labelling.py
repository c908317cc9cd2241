"""Labelling one batch: predicates, senses, then each predicate's arguments."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ccg.base.arrayfile import Arrays
from srl.forest.decoding.constraints import Constraints, Decoder, Option, core_number
from srl.forest.decoding.pairs import Pairs, make_pairs
from srl.forest.decoding.spans import likely_mixture
from srl.forest.inventory.vocabulary import PARTICLE, Words
from srl.forest.scorers.network import Network, Reading, RoleScores, sense_scores
from srl.forest.scorers.nn.tape import Tape
from srl.forest.syntax.features import ForestFeatures
from srl.forest.syntax.projection import Phrases
from srl.sentence import Argument, Frame, Sentence

_MOST_PAIRS = 20_000  # scored at once; this bounds memory on very long sentences


class Calibration(NamedTuple):
    """Platt scaling of the CRF's marginals, and how sure a predicate must be."""

    slope: float = 1.0
    shift: float = 0.0
    predicate: float = 0.5

    def __call__(self, chances: np.ndarray) -> np.ndarray:
        odds = np.maximum((1 - chances) / chances, 1e-4)
        return 1 / (1 + odds**self.slope * np.exp(-self.shift))


class _Member(NamedTuple):
    tape: Tape
    reading: Reading
    forest: ForestFeatures | None


def _mean(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.mean(arrays, 0)


class BatchLabeller:
    def __init__(
        self,
        network: Network,
        members: Sequence[Arrays],
        constraints: Constraints,
        calibration: Calibration,
    ) -> None:
        self.network, self.members = network, members
        self.constraints, self.calibration = constraints, calibration
        self._decode = Decoder(constraints, network.vocabulary.roles)
        self._numbers = {role: core_number(role) or "" for role in network.vocabulary.roles}
        self._pieces = np.array([bool(constraints.needs(r)) for r in network.vocabulary.roles])

    def __call__(self, sentences: Sequence[Sentence]) -> list[tuple[Frame, ...]]:
        """Each sentence's frames. No sentence is empty."""
        network = self.network
        words = network.vocabulary.encode(sentences)
        members, phrases = self._read(words)
        predicates = self._predicates(sentences, words, members)
        owners = np.searchsorted(words.starts, predicates, "right") - 1
        starts = words.starts.tolist()
        places = [
            (s, p - starts[s]) for s, p in zip(owners.tolist(), predicates.tolist(), strict=True)
        ]

        widths = np.minimum(np.diff(words.starts)[owners], 2 * network.settings.reach + 1)
        cuts = np.flatnonzero(np.diff(widths.cumsum() // _MOST_PAIRS)) + 1
        frames: list[list[Frame]] = [[] for _ in sentences]
        for low, high in pairwise([0, *cuts.tolist(), len(places)] if places else []):
            chunk = [(sentences[s], p) for s, p in places[low:high]]
            found = self._frames(words, members, phrases, predicates[low:high], chunk)
            for (s, _), frame in zip(places[low:high], found, strict=True):
                frames[s].append(frame)
        return [tuple(found) for found in frames]

    def _read(self, words: Words) -> tuple[list[_Member], Phrases]:
        network = self.network
        members: list[_Member] = []
        beam = np.full(len(words.starts) - 1, network.settings.beam)
        first = last = np.arange(words.starts[-1])
        for weights in self.members:
            tape = Tape(weights)
            reading = network.read(tape, words)
            chart = network.parse(tape, words, reading, beam) if network.settings.forest else None
            if chart and not members:
                start, end = chart.best().phrases()
                shift = words.starts[:-1].repeat(np.diff(words.starts))
                first, last = shift + start, shift + end - 1
            members.append(_Member(tape, reading, ForestFeatures(chart) if chart else None))
        return members, Phrases(first, last, words.marks)

    def _predicates(
        self, sentences: Sequence[Sentence], words: Words, members: list[_Member]
    ) -> np.ndarray:
        found = _mean([m.reading.predicate_chance() for m in members]) > self.calibration.predicate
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
        network, senses = self.network, self.network.vocabulary.senses
        pairs = make_pairs(words.starts, predicates, network.settings.reach)
        scores = [network.score_roles(m.tape, words, m.reading, pairs, m.forest) for m in members]
        candidates = [senses.candidates(*place) for place in places]
        weighed = zip(members, scores, strict=True)
        choices = _mean([sense_scores(m.tape, own, candidates).value for m, own in weighed])
        starts = predicates - np.array([predicate for _, predicate in places])
        options = self._options(scores, pairs, phrases, starts)
        for (_, predicate), start, found, choice, own in zip(
            places, starts.tolist(), candidates, choices.argmax(1).tolist(), options, strict=True
        ):
            sense = found[choice].sense if found else None
            yield self._frame(predicate, start, sense, own, phrases)

    def _options(
        self, scores: list[RoleScores], pairs: Pairs, phrases: Phrases, starts: np.ndarray
    ) -> list[list[Option]]:
        """Each predicate's possible arguments. `starts` are its sentence's first word."""
        vocabulary = self.network.vocabulary
        sparse = self.network.settings.sparse
        votes = [
            (expert.scores(), share / len(scores))
            for own in scores
            for expert, share in zip(own.experts, (1 - sparse, sparse), strict=False)
        ]
        found, chances = likely_mixture(votes, pairs.windows)
        gains, window = chances - self.network.settings.threshold, pairs.window[found[:, 0]]
        # An option that loses matters only where a `C-` or `R-` piece may need it as its base.
        pieces = np.bincount(window, (gains > 0) & self._pieces[found[:, 2]], len(starts))
        kept = (gains > 0) | (pieces[window] > 0)
        found, window = found[kept], window[kept]
        extents = pairs.word[found[:, :2]]
        if vocabulary.spans and vocabulary.heads:
            marked = _mean([own.head.value[:, 0] for own in scores])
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
        vocabulary, numbers = self.network.vocabulary, self._numbers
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
