"""Running text to sentences: where one ends, and where each word lies."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, Self

from ccg.base.arrayfile import Arrays
from ccg.base.files import StrPath
from srl.sentence import Sentence
from srl.tokenizer.characters import CHUNK, case, ending, fold, is_opener
from srl.tokenizer.habits import Habits
from srl.tokenizer.words import Chunk, WordCutter
lazy from srl.tokenizer.learning import learn_habits

_LINE_ENDS = tuple("\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")
_UP_TO_SPACE = re.compile(r".*[ \t]", re.DOTALL)
_LIST_MARKER = re.compile(r"[-*•–#>]+|\(?\d{1,2}[.)]")
_VOWEL = re.compile("[aeiouy]|[^a-z]")  # the test for a contraction knows Latin letters only
_WRAPPED = range(50, 101)  # the lengths of lines that may have been broken to fit a page
_LONGEST_SENTENCE = 100_000  # words; cutting here keeps memory constant on text without stops
_LONGEST_LINE = 1 << 16  # characters that are gathered before a line is passed on in parts
_CACHE_SIZE = 50_000


class Tokenizer:
    """Turns text into sentences whose words are exact slices of it. Threads may share one."""

    def __init__(self, habits: Habits) -> None:
        self._habits = habits
        self._cutter = WordCutter(habits)
        self._cache: dict[str, Chunk] = {}
        self._fused = {f for w in habits.fused for f in (w, w.capitalize(), w.upper())}
        self._respell = {*habits.spellings, *'"' * bool(habits.quotes)}
        other = "’" if habits.apostrophe == "'" else "'"
        self._marks = dict.fromkeys(map(ord, "\xad\u2060"), "")  # soft hyphen, word joiner
        if habits.apostrophe:
            self._marks[ord(other)] = habits.apostrophe

    @classmethod
    def learn(cls, corpus: Iterable[Sentence], raw_text: Sequence[StrPath] = ()) -> Self:
        """Learn from sentences' words, and from their `text` where they have it."""
        return cls(learn_habits(corpus))

    def state(self) -> dict[str, Any]:
        """The tokeniser as JSON values."""
        return self._habits.state()

    def arrays(self) -> Arrays:
        """What `state` leaves out. Each name begins with `tokenizer/`."""
        return {}

    @classmethod
    def from_state(cls, state: dict[str, Any], arrays: Arrays | None = None) -> Self:
        return cls(Habits.from_state(state))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._habits,)

    def sentence(self, text: str) -> Sentence:
        """Tokenise text that is known to be one sentence."""
        found = next(self._scan([text], split=False), Sentence((), offsets=()))
        return replace(found, text=text)

    def split(self, text: str) -> list[Sentence]:
        """Split text into tokenised sentences, with offsets into `text`."""
        return list(self.stream([text]))

    def stream(self, pieces: Iterable[str]) -> Iterator[Sentence]:
        """`split` for a text that comes in pieces, cut anywhere, such as lines with their ends."""
        return self._scan(_lines(pieces), split=True)

    def normalise(self, words: Sequence[str]) -> tuple[str, ...]:
        """Respell quotes, brackets, dashes and accents as the training corpus has them."""
        habits = self._habits
        plain = habits.apostrophe != "’" and "".join(words).isascii()
        if plain and self._respell.isdisjoint(words):
            return tuple(words)
        quotes = cycle(habits.quotes or '"')
        spelled = []
        for word in words:
            if word in self._respell:
                word = habits.spellings.get(word) or next(quotes)
            elif not word.isascii() or "'" in word:
                word = word.translate(self._marks) or word
                word = unicodedata.normalize("NFC", word) if habits.composed else word
            spelled.append(word)
        return tuple(spelled)

    def _scan(self, lines: Iterable[str], *, split: bool) -> Iterator[Sentence]:
        cache, fused, spaced = self._cache, self._fused, not self._habits.unspaced
        draft = _Draft(self._habits)
        words, offsets = draft.words, draft.offsets
        kind: str | None = None  # how the last chunk ended, if a sentence may end with it
        line_break = 0  # the length of the line that the last chunk ended, if it ended one
        base = line_start = 0
        for line in lines:
            draft.add_text(line, base)
            for match in CHUNK.finditer(line):
                chunk = match[0]
                if kind or line_break:
                    if not line_break and self._trails(chunk, words):
                        draft.extend(self._words(chunk), base + match.start())
                        kind = ending(words) or (None if kind == "abbreviation" else "mark")
                        continue
                    if kind == "ambiguous":
                        kind = self._settle_period(draft, chunk)
                    if split and self._breaks(words, kind, line_break, chunk):
                        yield draft.finish(kind)
                    kind, line_break = None, 0
                if chunk.isalpha() and chunk not in fused and (spaced or chunk.isascii()):
                    words.append(chunk)
                    start, end = match.span()
                    offsets.append((base + start, base + end))
                else:
                    parts, kind = cache.get(chunk) or self._cut(chunk)
                    draft.extend(parts, base + match.start())
                if len(words) >= _LONGEST_SENTENCE and split:
                    yield draft.finish(kind)
                    kind = None
            base += len(line)
            if split and line.endswith(_LINE_ENDS):
                # A line without a word is blank, and ends the paragraph.
                if words and (offsets[-1][1] <= line_start or line[-1] in "\f\u2029"):
                    yield draft.finish(kind)
                    kind = None
                line_break = offsets[-1][1] - line_start if words else 0
                line_start = base
        if words:
            yield draft.finish(kind)

    def _cut(self, chunk: str) -> Chunk:
        found = self._cutter.cut(chunk)
        if len(chunk) <= 64:
            if len(self._cache) >= _CACHE_SIZE:
                self._cache.clear()
            self._cache[chunk] = found
        return found

    @staticmethod
    def _trails(chunk: str, words: list[str]) -> bool:
        """Whether a chunk after a terminal still belongs to it: a closing quote, or a smiley."""
        if chunk[0].isalnum() or any(map(str.isalnum, chunk)) or len(words) > _LONGEST_SENTENCE:
            return False
        if chunk == '"':
            return words[-200:].count(chunk) % 2 == 1
        return chunk == "''" or not is_opener(chunk[0])

    def _settle_period(self, draft: _Draft, following: str) -> str:
        """Give a period back to the rare or ambiguous word before it, if the next word says so."""
        habits, stem, next_case = self._habits, draft.words[-2], case(following)
        if stem in habits.ambiguous:
            keeps = next_case == "digit"
        elif next_case == "other":  # a title has no vowel ("Mrs."), or stands first ("Prof.")
            title = len(draft.words) == 2 or not _VOWEL.search(stem.lower())
            keeps = (
                title and stem.istitle() and 1 < len(stem) < 5 and following not in habits.starters
            )
        elif next_case == "lower":
            keeps = not (stem.istitle() and following.capitalize() in habits.starters)
        else:
            keeps = not stem.isdigit() and len(stem) <= 4
        if keeps:
            draft.join_period()
        return "abbreviation" if keeps else "stop"

    def _breaks(self, words: list[str], kind: str | None, line_break: int, following: str) -> bool:
        habits = self._habits
        next_case = case(following)
        opening = next((w for w in self._words(following)[:3] if w[0].isalnum()), "")
        if kind == "abbreviation":
            if opening in habits.starters and fold(words[-1]) not in habits.continuers:
                return True
        elif kind is not None:
            if len(words) == 2 and words[0].isdigit() and not line_break:  # "1. Mix the flour."
                return False
            if f"{kind} {next_case}" in habits.breaks or opening in habits.starters:
                return True
            if line_break and line_break not in _WRAPPED:
                return True
        if not line_break:
            return False
        if _LIST_MARKER.fullmatch(following) and line_break not in _WRAPPED:
            return True
        if next_case == "lower" or kind == "abbreviation":
            return False
        if opening in habits.starters:
            return not (words[-1].isalpha() and fold(words[-1]) in habits.continuers)
        return line_break not in _WRAPPED and fold(words[-1]) not in habits.continuers

    def _words(self, chunk: str) -> Sequence[str]:
        return (chunk,) if chunk.isalpha() else (self._cache.get(chunk) or self._cut(chunk)).words


class _Draft:
    """The sentence being gathered, and the lines that it may lie in."""

    def __init__(self, habits: Habits) -> None:
        self.words: list[str] = []
        self.offsets: list[tuple[int, int]] = []
        self._lines: list[tuple[int, str]] = []
        self._shared_period = habits.shared_period

    def add_text(self, line: str, start: int) -> None:
        if not self.words:
            self._lines.clear()
        self._lines.append((start, line))

    def extend(self, words: Sequence[str], start: int) -> None:
        self.words += words
        for word in words:
            self.offsets.append((start, start + len(word)))
            start += len(word)

    def join_period(self) -> None:
        self.words[-2:] = [self.words[-2] + "."]
        self.offsets[-2:] = [(self.offsets[-2][0], self.offsets[-1][1])]

    def finish(self, kind: str | None) -> Sentence:
        if kind == "abbreviation" and self._shared_period:
            self.extend((self.words.pop()[:-1], "."), self.offsets.pop()[0])
        start, end = self.offsets[0][0], self.offsets[-1][1]
        text = "".join([line[max(0, start - at) : max(0, end - at)] for at, line in self._lines])
        sentence = Sentence(tuple(self.words), text=text, offsets=tuple(self.offsets))
        del self.words[:], self.offsets[:], self._lines[:-1]
        return sentence


def _lines(pieces: Iterable[str]) -> Iterator[str]:
    """Recut a text at its line ends; a very long line may also be cut at spaces."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        for line in piece.splitlines(keepends=True):
            if held and held[-1][-1:] == "\r" and line != "\n":
                yield "".join(held)
                held, size = [], 0
            if line.endswith(_LINE_ENDS) and line[-1] != "\r":  # a "\n" may yet follow a "\r"
                yield "".join([*held, line])
                held, size = [], 0
            elif size > _LONGEST_LINE and (match := _UP_TO_SPACE.match(line)):
                yield "".join([*held, match[0]])
                held, size = [line[match.end() :]], 0
            else:
                held.append(line)
                size += len(line)
    if held:
        yield "".join(held)
