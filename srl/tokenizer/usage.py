"""Counting how words are used at the edges of sentences, for the lexicon."""

from collections.abc import Iterable

import numpy as np

from srl.tokenizer import kernels as k
from srl.tokenizer.characters import COLON, DIGIT, OPENER, STOP, UPPER
from srl.tokenizer.lexicon import Entries

_MOST_WORDS = 80_000

# What is counted of a word. The last five come twice: for lower case, then for capitals.
_ALL, _FIRST, _LAST, _INSIDE, _CAPITAL, _SEEN, _DOTTED, _JUDGED, _GOES_ON, _NAMES = range(10)


Usage = tuple[np.ndarray, np.ndarray]  # words' hashes, and their counts [words, counts]
_NO_USAGE = np.zeros(0, np.int64), np.zeros((0, 15), np.int32)


def count_usage(words: np.ndarray, begins: np.ndarray, sure: bool) -> Usage:
    """What each word of a text counts as. `begins` marks the first of each sentence.

    Where those are not `sure`, only a next word in lower case or a comma shows that one goes on.
    """
    kinds, sentence = words[:, k.KIND], begins.cumsum()
    proper = (kinds <= DIGIT).nonzero()[0]
    first = np.diff(sentence[proper], prepend=-1) != 0
    last = np.append(first[1:], True)[: len(first)]
    after = np.minimum(proper + 1, len(words) - 1)
    dotted = (kinds[after] == STOP) & (words[after, k.START] == words[proper, k.END])
    goes_on = dotted & ~last
    opening = words[np.minimum(proper + 2, len(words) - 1), k.OPENING]
    if not sure:
        goes_on &= opening <= k.NUMBER
    upper = kinds[proper] == UPPER
    inside = ~first & (kinds[proper - 1] != OPENER) & (kinds[proper - 1] != COLON)
    periods = [np.ones_like(first), dotted, dotted if sure else goes_on, goes_on]
    periods.append(goes_on & (opening == k.CAPITAL))
    columns = [periods[0], first, last, inside, inside & upper]
    columns += [column & case for case in (~upper, upper) for column in periods]
    return words[proper, k.HASH], np.stack(columns, axis=1)


def total(usages: Iterable[Usage]) -> Usage:
    """Add up each word's counts."""
    keys, counts = map(np.concatenate, zip(_NO_USAGE, *usages, strict=True))
    unique, index = np.unique(keys, return_inverse=True)
    sums = [np.bincount(index, column, len(unique)).astype(np.int32) for column in counts.T]
    return unique, np.stack(sums, axis=1)


def usage_entries(usage: Usage, known: Entries) -> Entries:
    """Add the commonest words' counts to `known`, as grades; 0 stands for too few to tell."""
    keys, counts = usage
    kept = np.argsort(-counts[:, _ALL], kind="stable")[:_MOST_WORDS]
    keys, counts = keys[kept], counts[kept].T
    seen, size = counts[_ALL], counts[_ALL].sum()
    usual = counts[_FIRST].sum() / max(size, 1)

    def edge(count: np.ndarray) -> np.ndarray:
        lift = (count + 3 * usual) / (seen + 3) / max(usual, 1e-9)
        return (1 + np.digitize(lift, [0.06, 0.25, 0.6, 1.3, 2.5, 5])) * (seen > 1)

    capitalised = (counts[_CAPITAL] + 0.2) / (counts[_INSIDE] + 1)
    capitalised = 1 + np.digitize(capitalised, [0.02, 0.12, 0.3, 0.55, 0.8, 0.95])
    common = max(3, size / 200_000)
    entries = np.digitize(seen, [2, common, 10 * common]) << k.FREQUENCY
    entries |= capitalised * (counts[_INSIDE] > 0) << k.CAPITALISED
    entries |= edge(counts[_FIRST]) << k.FIRST | edge(counts[_LAST]) << k.LAST
    before = np.array([known.get(key, 0) for key in keys.tolist()], np.int64)
    entries |= before & 1 << k.SPECIAL
    for case in (0, 1):
        field, periods = k.PERIOD + 2 * case, counts[_SEEN + 5 * case :][:5]
        entries |= _grade_period(periods, before >> field & 3, capitals=case == 1) << field
    return known | dict(zip(keys.tolist(), entries.tolist(), strict=True))


def _grade_period(counts: np.ndarray, before: np.ndarray, capitals: bool) -> np.ndarray:
    """An abbreviation seldom goes without its period, and sentences go on after it."""
    seen, dotted, judged, goes_on, names = counts
    attested = (goes_on >= 2) & (goes_on >= 0.3 * judged)
    abbreviates = attested & (dotted >= 0.6 * seen)
    # Running text cannot show that a sentence goes on after a title. The same test in lower case
    # would catch the verbs of languages that end their sentences with one.
    abbreviates |= capitals & (judged < 5) & (dotted >= 10) & (dotted >= 0.95 * seen)
    leads = abbreviates & (judged >= 10) & (names >= 0.85 * dotted)
    sometimes = (goes_on >= 2) & (goes_on >= 0.15 * dotted)
    grade = np.select([leads, abbreviates, sometimes], [k.PRECEDES, k.ABBREVIATES, k.SOMETIMES])
    return np.where(seen >= 10, grade, np.maximum(grade, before))
