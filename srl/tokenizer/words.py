"""Cutting one chunk, the text between two spaces, into words."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from srl.tokenizer.characters import TERMINALS, fold, shape
from srl.tokenizer.habits import Habits

_ADDRESS = re.compile(
    r"(?<![a-z])(?:[a-z]{2,12}://|www\.|mailto:)[^<>\"“”«»，。、！？]++"
    r"|(?<![\w.+-])\w[\w.+-]{0,63}+@[\w-]++(?:\.[\w-]++)*+"
    r"|(?<![\w.-])[a-z0-9-]++(?:\.[a-z0-9-]++){0,5}?\.[a-z]{2,3}/[^<>\"“”«»，。、！？]++",
    re.IGNORECASE,
)
# Over shapes: a word, unspaced letters, a flag, an emoji sequence, or a run of one symbol.
_ATOM = re.compile(r"[a9mz]++|h[hmz]*+|rr|em*+(?:zem*+)*+|[!?][.!?]*+m*+|(.)\1*+m*+", re.DOTALL)
_NUMBER_AND_UNIT = re.compile(r"[\d.,:/]*\d([^\W\d_]+)")
_LONGEST = 40  # characters in a token that is looked up
_REACH = 6  # atoms in one


class WordCutter:
    """Cuts every period off its word; `reading` says which are given back."""

    def __init__(self, habits: Habits) -> None:
        self.habits = habits
        self._suffixes = sorted(habits.suffixes, key=len, reverse=True)
        self._prefixes = sorted(habits.prefixes, key=len, reverse=True)
        total = sum(habits.unspaced.values())
        self._costs = {word: math.log(total / n) for word, n in habits.unspaced.items()}
        self._unknown_cost = math.log(total + 1) + 1

    def cut(self, chunk: str) -> list[str]:
        words: list[str] = []
        done = 0
        if "@" in chunk or "/" in chunk or "w." in chunk or "W." in chunk:
            for match in _ADDRESS.finditer(chunk):
                address = _trim_address(match[0])
                words += [*self._words(chunk[done : match.start()]), address]
                done = match.start() + len(address)
        return words + self._words(chunk[done:])

    def _words(self, text: str) -> list[str]:
        """Cut text into atoms, join those that make one word, and take off the clitics."""
        if not text or text in self.habits.whole:
            return [text] if text else []
        classes = shape(text)
        cuts = [0, *(match.end() for match in _ATOM.finditer(classes))]
        words: list[str] = []
        atom, last = 0, len(cuts) - 1
        while atom < last:
            start = cuts[atom]
            known = self._known_end(text, classes, cuts, atom)
            end = max(known, self._word_end(text, classes, cuts, atom))
            word, kind = text[start : cuts[end]], classes[start]
            if end == known:
                words.append(word)
            elif kind == "h":
                words += self._segment(word, classes[start : cuts[end]])
            elif kind in self.habits.repeated and end == atom + 1 and word[-1] == word[0]:
                words += word
            else:
                words += self._without_clitics(word)
            atom = end
        return words

    def _known_end(self, text: str, classes: str, cuts: list[int], atom: int) -> int:
        """The end of the longest listed token or lone clitic that begins at `atom`, else 0."""
        start = cuts[atom]
        for end in range(min(atom + _REACH, len(cuts) - 1), atom + 1, -1):
            if cuts[end] - start <= _LONGEST:
                word = text[start : cuts[end]]
                glued = classes[cuts[end] : cuts[end] + 1] in ("a", "9")
                if word in self.habits.whole and not glued:
                    return end
                if classes[start] == "'" and fold(word) in self.habits.suffixes:
                    return end
        return 0

    def _word_end(self, text: str, classes: str, cuts: list[int], atom: int) -> int:
        """The end of the word that begins at `atom`, by the habits of each symbol."""
        habits, last = self.habits, len(cuts) - 1
        first = atom
        if classes[cuts[atom]] not in "a9mz":
            lone = cuts[atom + 1] == cuts[atom] + 1
            begins = atom == 0 or classes[cuts[atom] - 1] not in "a9mzh"
            if not (
                lone and begins and "^" + classes[cuts[atom] : cuts[atom] + 2] in habits.joined
            ):
                return atom + 1
            atom += 1
        atom += 1
        while atom < last and cuts[atom + 1] == cuts[atom] + 1:
            at = cuts[atom]
            left, right = "9" if classes[at - 1] == "9" else "a", classes[at + 1 : at + 2]
            short = at - cuts[first] <= _LONGEST
            stem = fold(text[cuts[first] : at + 1]) if short else ""
            if right not in ("a", "9"):
                return atom + (f"{left}{classes[at]}$" in habits.joined or stem in habits.prefixes)
            after = text[at + 1 : cuts[atom + 2]]
            if text[at] in TERMINALS and (text[at] != "." or _lacks_space(text, at, after)):
                break
            if classes[at] in "'-" and fold(text[at] + after) in habits.suffixes:
                pass  # `_without_clitics` takes it off
            elif left + classes[at] + right not in habits.joined and stem not in habits.bound:
                break
            atom += 2
        return atom

    def _without_clitics(self, word: str) -> list[str]:
        habits = self.habits
        folded = fold(word) if len(word) <= 4 * _LONGEST else ""
        if len(folded) != len(word) or word in habits.whole:
            return [word]
        if folded in habits.fused:
            return [word[a:b] for a, b in pairwise([0, *habits.fused[folded], len(word)])]
        if word[0].isdigit() and (match := _NUMBER_AND_UNIT.fullmatch(folded)):
            return (
                [word[: match.start(1)], word[match.start(1) :]]
                if match[1] in habits.units
                else [word]
            )
        if ("'" in folded or "-" in folded) and folded not in habits.suffixes:
            for suffix in self._suffixes:
                if folded.endswith(suffix):
                    return [*self._without_clitics(word[: -len(suffix)]), word[-len(suffix) :]]
            for prefix in self._prefixes:
                if folded.startswith(prefix) and folded != prefix:
                    return [word[: len(prefix)], *self._without_clitics(word[len(prefix) :])]
        return [word]

    def _segment(self, run: str, classes: str) -> Iterator[str]:
        """The likeliest words of an unspaced run, if the corpus is in such a script (Viterbi)."""
        if not self._costs:
            return iter([run])
        stops = [i for i, kind in enumerate(classes) if kind == "h"] + [len(run)]
        best, back = [0.0], [0]
        for end in range(1, len(stops)):
            # An unknown word costs a little less than its letters would as words of their own.
            cost, start = min(
                (
                    best[start]
                    + self._costs.get(
                        run[stops[start] : stops[end]], self._unknown_cost * (end - start + 0.5)
                    ),
                    start,
                )
                for start in range(max(0, end - 12), end)
            )
            best.append(cost)
            back.append(start)
        path = [len(stops) - 1]
        while path[-1]:
            path.append(back[path[-1]])
        return (run[stops[a] : stops[b]] for a, b in pairwise(reversed(path)))


def _lacks_space(text: str, period: int, after: str) -> bool:
    """Whether a period parts two words, as in "left.She" and "St.Louis", but not "Ph.D"."""
    before = text[max(0, period - 3) : period]
    capitalised = after.isalpha() and after.istitle()
    return capitalised and (len(after) > 1 or (len(before) == 3 and before.islower()))


def _trim_address(address: str) -> str:
    """Leave to the sentence the punctuation after an address, but not brackets that it opened."""
    trimmed = address.rstrip(TERMINALS + ",;:'’)]}*")
    unclosed = max(0, trimmed.count("(") - trimmed.count(")"))
    rest = address[len(trimmed) :]
    return trimmed + rest[: min(unclosed, len(rest) - len(rest.lstrip(")")))]
