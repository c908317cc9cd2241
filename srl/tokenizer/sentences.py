"""Running text to sentences, with the place of each word."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from os import PathLike
from typing import Any, Self

import numpy as np

from ccg.base.arrayfile import Arrays, is_array, require, under
from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.sentence import Sentence
from srl.tokenizer.characters import LINE_ENDS
from srl.tokenizer.habits import Habits
from srl.tokenizer.layout import PARAGRAPH_END, read_layout
from srl.tokenizer.lexicon import frozen
from srl.tokenizer.markup import hyphenation, markdown, without
from srl.tokenizer.reading import Reader
from srl.tokenizer.spelling import Speller
from srl.tokenizer.splitter import Splitter
lazy from srl.tokenizer.learning import learn_habits
lazy from srl.tokenizer.migration import lexicon_of_format_1
lazy from srl.tokenizer.raw_text import sample_sentences
lazy from srl.tokenizer.training import learn_splitter

_VERSION = 2
_PREFIX = "tokenizer/"
_WINDOW = 1 << 16  # characters that are split at once
_MARGIN = 1 << 12  # those at a window's end, whose sentences wait for the text after them
_BLANK_LINES = rf"(?:[^\S{LINE_ENDS}]*+[{LINE_ENDS}])*+"
_UP_TO_SPACE, _UP_TO_LINE = r"(?:.*\s)?", rf"(?:.*[{LINE_ENDS}])?"
_UP_TO_PARAGRAPH = rf"(?:.*{PARAGRAPH_END})?"


class Tokenizer:
    """Turns text into sentences whose words are exact slices of it. Threads may share one."""

    def __init__(self, habits: Habits, lexicon: np.ndarray, splitter: Splitter) -> None:
        self._reader = Reader(habits, lexicon)
        self._speller = Speller(self._reader)
        self._splitter = splitter

    @classmethod
    def learn(cls, corpus: Iterable[Sentence], raw_text: Sequence[StrPath] | StrPath = ()) -> Self:
        """Learn from sentences' words, from their `text` where they have it, and from text files.

        A file may be running text or a sentence a line. Only a sample from its start is read.
        """
        if isinstance(raw_text, str | PathLike):
            raw_text = [raw_text]
        sentences = [sentence for sentence in corpus if sentence.words]
        habits = learn_habits(sentences)
        first = cls(habits, *learn_splitter(habits, sentences))
        if not raw_text:
            return first
        return cls(
            habits, *learn_splitter(habits, sentences, *sample_sentences(raw_text, first.split))
        )

    def state(self) -> dict[str, Any]:
        """The tokeniser's JSON values."""
        return {"version": _VERSION, **self._reader.habits.state()}

    def arrays(self) -> Arrays:
        """What `state` leaves out. Each name begins with `tokenizer/`."""
        arrays = {"lexicon": self._reader.lexicon, **self._splitter.arrays()}
        return {_PREFIX + name: array for name, array in arrays.items()}

    @classmethod
    def from_state(cls, state: dict[str, Any], arrays: Arrays | None = None) -> Self:
        """The inverse of `state` and `arrays`. Arrays with other names are passed over."""
        if not isinstance(state, dict) or state.get("version") not in (1, _VERSION):
            raise InputError(
                "its tokeniser is damaged or from a newer rolecall; upgrade or retrain"
            )
        habits = Habits.from_state(state)
        if state["version"] == 1:
            return cls(habits, lexicon_of_format_1(habits, state), Splitter())
        own = {name: frozen(array.view()) for name, array in under(arrays or {}, _PREFIX).items()}
        lexicon = own["lexicon"]
        sound = is_array(lexicon, np.int32, None) and lexicon[-1:].tolist() == [0]
        require(sound, "the tokeniser's lexicon")
        return cls(habits, lexicon, Splitter.from_arrays(own))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_state, (self.state(), self.arrays())

    def normalise(self, words: Sequence[str]) -> tuple[str, ...]:
        """Each word as the training corpus would spell it."""
        return self._speller.normalise(words)

    def sentence(self, text: str) -> Sentence:
        """Tokenise text that is known to be one sentence."""
        starts, ends, _ = self._cut(text, split=False)
        offsets = tuple(zip(starts.tolist(), ends.tolist(), strict=True))
        return Sentence(tuple([text[a:b] for a, b in offsets]), text=text, offsets=offsets)

    def split(self, text: str) -> list[Sentence]:
        """Split text into tokenised sentences, with offsets into `text`."""
        if len(text) > _WINDOW:
            return list(self.stream([text]))
        return _sentences(text, *self._cut(text), 0)

    def split_each(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """`split` for each text. Short ones share the kernels, which is several times faster."""
        total = sum(map(len, texts)) + 2 * len(texts)
        if len(texts) < 2:
            return [self.split(text) for text in texts]
        if total > _WINDOW:
            half = len(texts) // 2
            return self.split_each(texts[:half]) + self.split_each(texts[half:])
        joined = "\f\f".join(texts)
        bases = np.array([*accumulate((len(text) + 2 for text in texts[:-1]), initial=0)])
        starts, ends, bounds = self._cut(joined)
        owners = bases.searchsorted(starts, "right") - 1
        found: list[list[Sentence]] = [[] for _ in texts]
        sentences = _sentences(joined, starts, ends, bounds, -bases[owners])
        for owner, sentence in zip(owners[bounds[:-1]].tolist(), sentences, strict=True):
            found[owner].append(sentence)
        return found

    def stream(self, pieces: Iterable[str]) -> Iterator[Sentence]:
        """`split` for a text that comes in pieces, cut anywhere, such as lines with their ends.

        A paragraph's sentences come as soon as the blank line after it does.
        """
        ends_paragraph = re.compile(PARAGRAPH_END).search
        held: list[str] = []
        size = base = column = 0
        tail = ""  # the white space that the pieces so far end in
        for piece in pieces:
            held.append(piece)
            size += len(piece)
            tail += piece
            if size > _WINDOW or ends_paragraph(tail):
                text = "".join(held)
                done, column = yield from self._complete(text, base, column)
                held, size, base = [text[done:]], len(text) - done, base + done
            tail = tail[len(tail.rstrip()) :][-80:]
        text = "".join(held)
        yield from _sentences(text, *self._cut(text, column), base)

    def _complete(
        self, text: str, base: int, column: int
    ) -> Generator[Sentence, None, tuple[int, int]]:
        """Yield what no later text can change; return the characters used, and the next's column.

        A long paragraph is cut at places that its start decides, however its pieces came.
        """
        done = 0
        while True:
            if (blank := _reach(_BLANK_LINES, text, done)) > done:
                done, column = blank, 0
            window = text[done : done + _WINDOW]
            if used := _reach(_UP_TO_PARAGRAPH, window):
                yield from _sentences(window, *self._cut(window[:used], column), base + done)
                done, column = done + used, 0
            elif len(text) - done > _WINDOW:
                starts, ends, bounds = self._cut(window, column)
                used = _WINDOW
                if len(bounds) > 2:
                    sure = ends[np.array(bounds[1:-1]) - 1].searchsorted(_WINDOW - _MARGIN)
                    bounds = bounds[: max(sure, 1) + 1]
                    used = _reach(_UP_TO_SPACE, window, ends[bounds[-1] - 1], starts[bounds[-1]])
                yield from _sentences(window, starts, ends, bounds, base + done)
                line = _reach(_UP_TO_LINE, window, 0, used)
                done, column = done + used, used - line + (0 if line else column)
            else:
                return done, column

    def _cut(
        self, text: str, column: int = 0, *, split: bool = True
    ) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Where words start and end, and the word numbers that bound the sentences."""
        layout = read_layout(text, column)
        spans = [*layout.marks, *markdown(text), *hyphenation(text, self._speller.is_one_word)]
        paragraphs, breaks, items = layout.paragraphs[:-1] * split, layout.breaks, layout.items
        if spans:
            text, places = without(text, spans)
            paragraphs, breaks, items = (
                places.searchsorted(at).tolist() for at in (paragraphs, breaks, items)
            )
        words = self._reader.read(text, paragraphs)
        begins = (
            self._splitter.begins(words, breaks, items) if split else np.zeros(len(words), np.bool_)
        )
        starts, ends, bounds = self._reader.join_periods(words, begins)
        return (places[starts], places[ends - 1] + 1, bounds) if spans else (starts, ends, bounds)


def _reach(pattern: str, text: str, start: int = 0, end: int | None = None) -> int:
    """The end of a pattern that can match nothing."""
    match = re.compile(pattern, re.DOTALL).match(text, start, len(text) if end is None else end)
    assert match
    return int(match.end())


def _sentences(
    text: str, starts: np.ndarray, ends: np.ndarray, bounds: list[int], base: int | np.ndarray
) -> list[Sentence]:
    offsets = places = tuple(zip(starts.tolist(), ends.tolist(), strict=True))
    words = tuple([text[a:b] for a, b in places])
    if not isinstance(base, int) or base:
        offsets = tuple(zip((starts + base).tolist(), (ends + base).tolist(), strict=True))
    return [
        Sentence(words[a:b], text=text[places[a][0] : places[b - 1][1]], offsets=offsets[a:b])
        for a, b in pairwise(bounds)
    ]
