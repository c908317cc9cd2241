"""The spelling that a model reads: its corpus's, whatever the input's typography."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import cycle

from srl.tokenizer import kernels as k
from srl.tokenizer.characters import APOSTROPHES, fold
from srl.tokenizer.lexicon import describe
from srl.tokenizer.markup import hyphenation, without
from srl.tokenizer.reading import Reader

# Ligatures, full-width letters and digits, and the mathematical alphabets that stand in for bold.
_STYLED = re.compile("[\ufb00-\ufb06\u0132\u0133\u017f０-９Ａ-Ｚａ-ｚ\U0001d400-\U0001d7ff]+")
_LIGATURES = re.compile("[\ufb00-\ufb06]+")


class Speller:
    def __init__(self, reader: Reader) -> None:
        self._reader, habits = reader, reader.habits
        self._respell = {*habits.spellings, *'"' * bool(habits.quotes)}
        self._marks = dict.fromkeys(map(ord, "\xad\u2060"), "") | dict.fromkeys(map(ord, "‐‑"), "-")
        if habits.apostrophe:
            self._marks |= dict.fromkeys(map(ord, APOSTROPHES), habits.apostrophe)
        self._styled = _LIGATURES if habits.unspaced else _STYLED
        # Clitics such as "n't", whose letters other tokenisers leave on the word before.
        self._straddling = tuple(word for word in habits.suffixes if "'" in word[1:])

    def normalise(self, words: Sequence[str]) -> tuple[str, ...]:
        habits, text = self._reader.habits, "".join(words)
        plain = text.isascii() and text.isprintable() and "'" not in text and "`" not in text
        if plain and self._respell.isdisjoint(words):
            return tuple(words)
        quotes = cycle(habits.quotes or '"')
        spelled = list(words)
        for i, word in enumerate(words):
            if word in self._respell:
                spelled[i] = habits.spellings.get(word) or next(quotes)
            elif not (word.isascii() and word.isalnum()):
                spelled[i] = self._clean(word)
        if self._straddling:
            self._mend_clitics(spelled)
        return tuple(spelled)

    def is_one_word(self, left: str, right: str) -> bool:
        """Whether `left-` at a line's end and `right` on the next are one word without a hyphen."""
        same_case = right[0].islower() or (left + right).isupper()
        if len(left) < 2 or not (left + right).isalpha() or not same_case:
            return False
        forms = [self._clean(form) for form in (left + right, f"{left}-{right}", left, right)]
        whole, hyphenated, first, second = describe(forms, self._reader.lexicon)[:, k.ENTRY] & 3
        if whole or hyphenated:
            return bool(whole > hyphenated)
        # "king-dom" is more likely than a compound of a rare short word.
        first = first or fold(left) + "-" in self._reader.habits.bound or len(left) > 6
        return not (first and second > (len(right) < 4))

    def _clean(self, word: str) -> str:
        habits = self._reader.habits
        if not word.isprintable():
            word = without(word, list(hyphenation(word, self.is_one_word)))[0]
        if not word.isascii():
            word = self._styled.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)
            word = unicodedata.normalize("NFC", word) if habits.composed else word
        return word if not word.strip("`") else word.translate(self._marks) or word

    def _mend_clitics(self, words: list[str]) -> None:
        """Respell "didn 't", "didn ' t" and "didn't" so that one word is the corpus's "n't"."""
        for i, word in enumerate(words):
            if word.isalpha() or not any(mark in word for mark in "'’"):
                continue
            start = i - (word[0] in "'’")
            end = i + 1 + (word[-1] in "'’")
            joined = "".join(words[max(0, start) : end])
            for clitic in self._straddling:
                if (
                    len(joined) > len(clitic)
                    and fold(joined).endswith(clitic)
                    and end <= len(words)
                ):
                    stem, tail = joined[: -len(clitic)], joined[-len(clitic) :]
                    if start >= 0:
                        words[start], words[end - 1] = stem, tail
                    break
