"""Plain text to a table of its words, with all that the splitter asks about each."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from srl.tokenizer import kernels as k
from srl.tokenizer.characters import encode, fold
from srl.tokenizer.habits import Habits
from srl.tokenizer.words import WordCutter

_MARK_PAIRS = ('."', ',"', '?"', '!"', '".', '",', '")', '("', ").", "),", ");", "):", ".)", ".,")
_CACHE_SIZE = 50_000


class Reader:
    """A kernel cuts chunks of letters or digits and common marks, and `WordCutter` the rest."""

    def __init__(self, habits: Habits, lexicon: np.ndarray) -> None:
        self.habits, self.lexicon = habits, lexicon
        self.cutter = WordCutter(habits)
        self._loose = _loose_pairs(habits)
        self._cuts: dict[str, tuple[int, ...]] = {}

    def read(self, text: str, paragraphs: Sequence[int] | np.ndarray = ()) -> np.ndarray:
        """A row for each word; see `kernels`. `paragraphs` is where all but the first begin."""
        chars = encode(text + " ")
        begins = np.zeros(len(chars), np.uint8)
        hard = np.empty((len(chars) // 2, 2), np.int64)
        if count := k.cut_chunks(chars, self.lexicon, self._loose, begins, hard):
            known, cuts = self._cuts.get, []
            for start, end in hard[:count].tolist():
                found = known(chunk := text[start:end]) or self._cut(chunk)
                cuts += [start + cut for cut in found]
            begins[cuts] = 1
        words = np.zeros((np.count_nonzero(begins), k.COLUMNS), np.int64)
        k.read_words(chars, begins, self.lexicon, words)
        if len(paragraphs):
            words[:, k.PARAGRAPH] = np.searchsorted(paragraphs, words[:, k.START], "right")
        k.describe_words(words, self.habits.initials, self.habits.ordinals)
        k.find_endings(words)
        k.measure_context(words)
        return words

    def join_periods(
        self, words: np.ndarray, begins: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Give abbreviations their periods, knowing which words begin a sentence.

        Returns where words then start and end, and the word numbers that bound the sentences.
        """
        starts, ends, joins = words[:, k.START], words[:, k.END], words[:, k.JOINS]
        if not len(words):
            return starts, ends, [0]
        if np.count_nonzero(joins):
            last = np.append(begins[1:], True)
            kept = joins <= last * (k.ALWAYS if self.habits.shared_period else k.INSIDE)
            starts, ends, begins = starts[kept], ends[np.append(kept[1:], True)], begins[kept]
        return starts, ends, [0, *(begins[1:].nonzero()[0] + 1).tolist(), len(starts)]

    def _cut(self, chunk: str) -> tuple[int, ...]:
        found = tuple(accumulate(map(len, self.cutter.cut(chunk)[:-1]), initial=0))
        if len(chunk) <= 64:
            if len(self._cuts) >= _CACHE_SIZE:
                self._cuts.clear()
            self._cuts[chunk] = found
        return found


def _loose_pairs(habits: Habits) -> np.ndarray:
    """Neighbouring characters that the cutter would part, whatever stands around them."""
    straight = str.maketrans("“”", '""')
    joined = {context.translate(straight) for context in habits.joined}
    listed = fold(" ".join(habits.whole)).translate(straight)
    pairs = [pair for pair in _MARK_PAIRS if pair not in listed]
    for word in "a9":
        pairs += [word + mark for mark in '.,!?:;)"' if f"{word}{mark}$" not in joined]
        if not {f"^({word}", f"a({word}", f"9({word}"} & joined:
            pairs.append("(" + word)
    for mark in '"-':  # either can have a word on each side
        if not {f"a{mark}a", f"9{mark}a", f"^{mark}a", f"a{mark}$"} & joined:
            pairs += ["a" + mark, mark + "a"]
    loose = np.zeros((128, 128), np.bool_)
    for pair in pairs:
        loose[ord(pair[0]), ord(pair[1])] = True
    return loose
