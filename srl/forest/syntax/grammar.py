"""A model's grammar. Labelling with spans asks it only for heads, and so loads no parser."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from ccg.base.arrayfile import (
    Arrays,
    are_finite,
    are_indices,
    are_strings,
    checking,
    checking_later,
    is_array,
    require,
)
from ccg.errors import InputError
from srl.forest.decoding.scores import WordScores
from srl.forest.inventory.shelves import positions
from srl.forest.inventory.vocabulary import Vocabulary, Words
from srl.forest.syntax.heads import SpanHeads
from srl.forest.syntax.projection import Phrases
from srl.sentence import Frame
lazy from ccg import Forests
lazy from srl.forest.syntax.format1.features import ForestFeatures
lazy from srl.forest.syntax.format1.grammar import ChartGrammar
lazy from srl.forest.syntax.parser import LearnedParser

Frames = Sequence[Sequence[Frame]]


class LearnedGrammar:
    def __init__(self, meta: dict[str, Any], arrays: Arrays, vocabulary: Vocabulary) -> None:
        self._meta, self._arrays, self.vocabulary = meta, arrays, vocabulary
        self._file = checking_later()
        self._format1 = ChartGrammar(meta, arrays, vocabulary) if "readers" in meta else None
        if self._format1 is None and vocabulary.spans:
            self._check_heads()
        self._seeds = positions(meta.get("seed_words", ()))

    def _check_heads(self) -> None:
        lines, heads, words = self._arrays["lines"], self._arrays["heads"], self._meta["seed_words"]
        size = heads.shape[-1]
        require(is_array(heads, np.float16, 4, size + 1, size) and are_finite(heads), "heads")
        require(are_strings(words) and is_array(lines, np.int32, len(words) + 1, None), "lines")
        require(are_indices(lines, size) and lines.shape[1] >= len(self.vocabulary.pos), "lines")

    @cached_property
    def parser(self) -> LearnedParser:
        with checking(*self._file):
            return LearnedParser(self._meta, self._arrays, self.vocabulary)

    @cached_property
    def _head_weights(self) -> np.ndarray:
        return self._arrays["heads"].astype(np.float32)

    @property
    def reads_frames(self) -> bool:
        """Whether frames steer its parses. In format 1 it is the other way round."""
        return self._format1 is None

    def classes(self, words: Words, logits: np.ndarray) -> np.ndarray:
        """Each word's line of the seed lexicon, under its given or its likeliest tag."""
        seeds = np.fromiter(map(self._seeds.get, map(str.casefold, words.text), repeat(-1)), int)
        given, guess = words.tags[:, 0], logits[:, : len(self.vocabulary.pos)].argmax(1)
        return self._arrays["lines"][seeds, np.where(given < 0, guess, given)]

    def analyse(
        self, words: Words, scores: Sequence[WordScores]
    ) -> tuple[Phrases | SpanHeads, Sequence[ForestFeatures | None]]:
        """What labelling needs: a head for each span, and for each scorer any chart that it reads.

        Where the corpus had only heads, each is its own span until `with_spans`.
        """
        if self._format1:
            return self._format1.analyse(words, scores)
        if self.vocabulary.spans:
            classes = self.classes(words, scores[0].tags)
            return SpanHeads(self._head_weights, classes, words.marks), [None] * len(scores)
        alone = np.arange(words.starts[-1])
        return Phrases(alone, alone, words.marks), [None] * len(scores)

    def forests(
        self, words: Words, scores: WordScores, frames: Frames, budget: int | None = None
    ) -> Forests:
        """The batch's forests, weighed by how well each derivation explains the `frames`."""
        if self._format1:
            return self._format1.forests(words, scores, budget)
        arguments = [argument for own in frames for frame in own for argument in frame.arguments]
        spans = all(argument.start is not None for argument in arguments)
        heads = all(argument.head is not None for argument in arguments)
        if not (spans or heads):
            raise InputError(
                "some arguments have only a span and others only a head; give one kind"
            )
        by_spans = spans and (self.vocabulary.spans or not heads)
        evidence = self.parser.evidence(words, scores.tags, frames, by_spans)
        return self.parser.forests(evidence, budget)

    def with_spans(
        self, words: Words, scores: WordScores, frames: Frames
    ) -> list[tuple[Frame, ...]]:
        """Widen each argument from its head to that word's phrase in the best derivation."""
        phrases = Phrases.of(self.forests(words, scores, frames).best(), words.marks)

        def widened(start: int, frame: Frame) -> Frame:
            heads = [start + (argument.head or 0) for argument in frame.arguments]
            others = [start + word for word in frame.particles]
            spans = phrases.spans(start + frame.predicate, heads + others)
            arguments = (
                argument._replace(start=first - start, end=last + 1 - start)
                for argument, (first, last) in zip(frame.arguments, spans, strict=False)
            )
            return frame._replace(arguments=tuple(arguments))

        return [
            tuple(widened(start, frame) for frame in own)
            for start, own in zip(words.starts.tolist(), frames, strict=False)
        ]
