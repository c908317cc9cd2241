"""Labelling one batch: predicates, senses, then each predicate's arguments."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ccg.arrayfile import Arrays
from srl.forest.constraints import Constraints, Decoder, Option, core_number
from srl.forest.features import ForestFeatures
from srl.forest.network import Network, Reading, sense_scores
from srl.forest.nn.tape import Tape
from srl.forest.pairs import make_pairs
from srl.forest.projection import Phrases
from srl.forest.spans import SpanScores, likely_spans
from srl.forest.vocabulary import PARTICLE, Words
from srl.sentence import Argument, Frame, Sentence

_MOST_PAIRS = 20_000  # scored at once; this bounds memory on very long sentences


class Calibration(NamedTuple):
    """Platt scaling of the CRF's marginals."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, chance: float) -> float:
        odds = (1.0001 - chance) / chance
        return 1 / (1 + max(odds, 1e-4) ** self.slope * math.exp(-self.shift))


class _Member(NamedTuple):
    tape: Tape
    reading: Reading
    forest: ForestFeatures | None


class Prediction(NamedTuple):
    """A predicate's decoded arguments, with word numbers that count over the batch."""

    sense: str | None
    options: Sequence[Option]
    heads: list[int] | None  # where the corpus marks heads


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
        self._numbers = {role: core_number(role) for role in network.vocabulary.roles}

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
            predictions = self._predict(words, members, predicates[low:high], chunk)
            for (s, p), prediction in zip(places[low:high], predictions, strict=True):
                frames[s].append(self._frame(p, starts[s], prediction, phrases))
        return [tuple(found) for found in frames]

    def _read(self, words: Words) -> tuple[list[_Member], Phrases]:
        network, members = self.network, []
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
            members.append(_Member(tape, reading, chart and ForestFeatures(chart)))
        return members, Phrases(first.tolist(), last.tolist(), words.keys[:, 3].tolist())

    def _predicates(
        self, sentences: Sequence[Sentence], words: Words, members: list[_Member]
    ) -> np.ndarray:
        logits = _mean([member.reading.predicate.value for member in members])
        found = logits[:, 1] > logits[:, 0]
        for sentence, start in zip(sentences, words.starts.tolist(), strict=False):
            if sentence.predicates is not None:
                found[start : start + len(sentence.words)] = False
                for predicate in sentence.predicates:
                    found[start + predicate] = True
        return np.flatnonzero(found)

    def _predict(
        self,
        words: Words,
        members: list[_Member],
        predicates: np.ndarray,
        places: list[tuple[Sentence, int]],
    ) -> Iterator[Prediction]:
        network, vocabulary = self.network, self.network.vocabulary
        pairs = make_pairs(words.starts, predicates, network.settings.reach)
        candidates = [vocabulary.senses.candidates(*place) for place in places]
        scores = [network.score_roles(m.tape, words, m.reading, pairs, m.forest) for m in members]
        senses = [
            sense_scores(m.tape, own, candidates) for m, own in zip(members, scores, strict=True)
        ]
        choices = _mean([own.value for own in senses]).argmax(1).tolist()
        spans = SpanScores(*map(_mean, zip(*(own.spans() for own in scores), strict=True)))
        found, chances = likely_spans(spans, pairs.windows)
        headness = _mean([own.head.value[:, 0] for own in scores])

        bounds = np.searchsorted(found[:, 0], pairs.windows.starts).tolist()
        roles = [vocabulary.roles[role] for role in found[:, 2].tolist()]
        gains = (chances - network.settings.threshold).tolist()
        options = list(map(Option, *pairs.word[found[:, :2]].T.tolist(), roles, gains))
        shifts = (pairs.windows.predicate - predicates).tolist()
        for k, (low, high) in enumerate(pairwise(bounds)):
            sense = candidates[k][choices[k]].sense if candidates[k] else None
            own = options[low:high]
            if legal := vocabulary.senses.roles.get(sense or ""):
                own = [o for o in own if (n := self._numbers[o.role]) is None or n in legal]
            chosen, heads = self._decode(own), None
            if vocabulary.spans and vocabulary.heads:
                inside = (headness[o.first + shifts[k] : o.last + shifts[k] + 1] for o in chosen)
                heads = [o.first + int(row.argmax()) for o, row in zip(chosen, inside, strict=True)]
            yield Prediction(sense, chosen, heads)

    def _frame(self, predicate: int, start: int, prediction: Prediction, phrases: Phrases) -> Frame:
        vocabulary, threshold = self.network.vocabulary, self.network.settings.threshold
        sense, options, heads = prediction
        if vocabulary.spans:
            spans = [option[:2] for option in options]
            heads = heads or [phrases.head(*span) for span in spans]
        else:
            heads = [option.first for option in options]
            spans = phrases.spans(start + predicate, heads)
        described = vocabulary.senses.roles.get(sense or "", {})
        arguments, particles = [], []
        for (_, _, role, gain), (first, last), head in zip(options, spans, heads, strict=True):
            if role == PARTICLE:
                particles.append(head - start)
                continue
            score = round(self.calibration(gain + threshold), 4)
            description = described.get(self._numbers[role] or "") or None
            arguments.append(
                Argument(
                    role, first - start, last + 1 - start, head - start, score, None, description
                )
            )
        return Frame(predicate, sense, tuple(arguments), tuple(particles))
