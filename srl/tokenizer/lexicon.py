"""What the tokeniser knows of each word: 16 bits in a hash table that kernels can read."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from ccg.base.files import read_lines
from srl.tokenizer import kernels as k
from srl.tokenizer.characters import encode
from srl.tokenizer.habits import Habits

_LISTS = Path(__file__).with_name("data")
_PERIODS = frozendict(doubtful=k.SOMETIMES, abbreviations=k.ABBREVIATES, leading=k.PRECEDES)

Entries = dict[int, int]  # by a word's hash; the fields are in `kernels`


def frozen(array: np.ndarray) -> np.ndarray:
    """Make a new array read-only, as a loaded one is, so that one compiled kernel serves both."""
    array.flags.writeable = False
    return array


EMPTY = frozen(np.zeros(1, np.int32))


def describe(words: Sequence[str], lexicon: np.ndarray = EMPTY) -> np.ndarray:
    """The rows of `kernels.read_words` for words that are taken whole."""
    lengths = np.fromiter(map(len, words), np.int64, len(words)) + 1
    chars = encode(" ".join([*words, " "]))
    begins = np.zeros(len(chars), np.uint8)
    begins[lengths.cumsum() - lengths] = 1
    rows = np.zeros((len(words), k.COLUMNS), np.int64)
    k.read_words(chars, begins, lexicon, rows)
    return rows


def set_field(
    entries: Entries,
    words: Iterable[str],
    field: int,
    bits: int,
    value: int,
    at_least: bool = False,
) -> None:
    mask = (1 << bits) - 1 << field
    for key in describe(list(words))[:, k.HASH].tolist():
        entry = entries.get(key, 0)
        entries[key] = entry & ~mask | max(value << field, entry & mask if at_least else 0)


def set_period(
    entries: Entries, words: Collection[str], value: int, at_least: bool = False
) -> None:
    """Say what a period does after each word. One in lower case covers the capitalised form."""
    lower = [word for word in words if not word[:1].isupper()]
    set_field(entries, lower, k.PERIOD, 2, value, at_least)
    set_field(entries, words, k.PERIOD + 2, 2, value, at_least)


def habit_entries(habits: Habits) -> Entries:
    """The corpus's abbreviations, and the words that only `WordCutter` can cut rightly."""
    entries: Entries = {}
    set_period(entries, habits.ambiguous, k.SOMETIMES)
    set_period(entries, habits.abbreviations, k.ABBREVIATES)
    listed = [*habits.fused, *habits.bound, *habits.suffixes, *habits.whole, "www"]
    plain = (word for word in listed if "'" not in word)  # an apostrophe always goes to the cutter
    set_field(entries, re.findall(r"[^\s!-@“”]+", " ".join(plain)), k.SPECIAL, 1, 1)
    return entries


def listed_abbreviations(common: set[str]) -> list[tuple[list[str], int]]:
    """The lists in `data` for a language with these `common` words, with what their periods do."""
    found = []
    for path in sorted(_LISTS.glob("*.txt")):
        lists: dict[str, list[str]] = {}
        for _, line in read_lines(path):
            name, _, words = line.partition(":")
            lists.setdefault(name, []).extend(words.split())
        if 2 * len(common.intersection(lists["language"])) >= len(lists["language"]):
            found += [(lists.get(name, []), period) for name, period in _PERIODS.items()]
    return found


def add_listed(entries: Entries, lists: list[tuple[list[str], int]]) -> Entries:
    """A doubtful word that was counted as an abbreviation stays one."""
    for words, period in lists:
        set_period(entries, words, period, at_least=period == k.SOMETIMES)
    return entries


def build(entries: Entries) -> np.ndarray:
    """A table for linear probing. A slot holds the low half of a hash, then its entry."""
    pairs = np.array(sorted(pair for pair in entries.items() if pair[1]), np.int64).reshape(-1, 2)
    keys, order = pairs[:, 0], np.arange(len(pairs))
    size = len(pairs) * 3 // 2 + 16
    while True:
        slots = np.maximum.accumulate((keys * size >> 32) - order) + order
        if slots.max(initial=0) < size:
            break
        size += size // 8  # the last keys ran off the end
    table = np.zeros(size + 1, np.uint32)
    table[slots] = (keys & 0xFFFF) << 16 | pairs[:, 1]
    return frozen(table.view(np.int32))
