"""Where sentences end: odds that hold for any language, and two small networks that mend them."""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ccg.base.arrayfile import Arrays, are_finite, are_indices, is_array, require
from ccg.base.jit import jit
from srl.tokenizer import kernels as k
from srl.tokenizer.characters import COLON, COMMA, DIGIT, EMOJI, STOP

# The log odds of a break, by how the words before a gap end and how the word after it opens.
# fmt: off
PRIOR = np.array([
    # NEVER SMALL NUMBER CAPITAL STARTER OTHER
    [-99,   -7,   -6,    -5,     -3,     -6],  # PLAIN
    [-99,   -9,   -9,    -8,     -6,     -9],  # UNFINISHED
    [-99,   -6,   -5,    -5,     -5,     -5],  # LIST_MARKER
    [-99,   -7,   -7,    -7,     -3,     -6],  # TITLE
    [-99,   -6,   -4,    -4,      2,     -3],  # INITIAL
    [-99,   -6,   -4,    -2,      2,     -2],  # ABBREVIATION
    [-99,   -2,   -2,     2,      4,      2],  # DOUBTFUL
    [-99,    1,    3,     5,      6,      3],  # FULL_STOP
    [-99,    1,    3,     4,      5,      2],  # EXCLAMATION
    [-99,   -3,   -2,    -1,      1,     -1],  # ELLIPSIS
    [-99,   -3,    2,     3,      5,      2],  # CLOSED_STOP
    [-99,   -5,    1,    -1,      2,      1],  # CLOSED_EXCLAMATION
], np.float32)
# fmt: on

_SHORTEST, _USUAL, _LONGEST = 3, 16, 50  # words in a sentence that is cut from text without marks
_LONGEST_STOPPED = 400  # words without a mark, when a terminal follows them
_LONGEST_MARKED = 1000
BARE_PRIOR = -2.5  # the log odds of a break at any gap
_CUT = 0.5  # and of a piece of the usual length
_LINE_HINT = 2.0  # what a chosen line break or a comma adds to the odds there
_DOUBT, _NEARBY = 1.0, 100  # log odds; words
_NONE = np.zeros(0, np.int64)


class Network(NamedTuple):
    """Hashed features of a gap, one hidden layer, and a score."""

    templates: np.ndarray  # see `kernels.find_features`
    table: np.ndarray  # int8 [rows, width]
    head: np.ndarray  # float32 [width]

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> Self | None:
        if not any(key.startswith(name) for key in arrays):
            return None
        templates, table, head = (arrays[f"{name}/{part}"] for part in cls._fields)
        require(
            is_array(templates, np.int64, None, None, 2)
            and are_indices(templates[..., 0], k.COLUMNS, -1)
            and are_indices(templates[..., 1], 100, -100)
            and is_array(head, np.float32, None)
            and are_finite(head)
            and is_array(table, np.int8, None, len(head))
            and 0 < len(table) <= 1 << 16,
            f"the tokeniser's {name} network",
        )
        return cls(templates, table, head)

    def score(self, words: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        scores, hidden = np.empty(len(gaps), np.float32), np.empty(len(self.head), np.int32)
        found = features(words, gaps, self.templates, len(self.table))
        k.score_features(found, self.table, self.head, hidden, scores)
        return scores


def features(words: np.ndarray, gaps: np.ndarray, templates: np.ndarray, rows: int) -> np.ndarray:
    found = np.empty((len(gaps), len(templates)), np.uint16)
    k.find_features(words, gaps, templates, rows, found)
    return found


def candidates(words: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gaps that a mark or a capital makes worth scoring, and their prior odds."""
    ending, opening = words[:-1, k.ENDING], words[1:, k.OPENING]
    gaps = (opening > (words[:-1, k.KIND] <= DIGIT)).nonzero()[0]  # SMALL counts after a mark
    return gaps + 1, prior[ending[gaps], opening[gaps]]


def bare_words(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and rows of the words that are not marks."""
    proper = (words[:, k.KIND] <= DIGIT).nonzero()[0]
    return proper, words[proper]


class Splitter(NamedTuple):
    """Without networks, as in a model of format 1, the prior odds and the lexicon decide."""

    prior: np.ndarray = PRIOR
    marked: Network | None = None  # adds to the prior odds
    bare: Network | None = None  # sees neither marks nor capitals

    def arrays(self) -> Arrays:
        networks = {"marked": self.marked, "bare": self.bare}
        return {"prior": self.prior} | {
            f"{name}/{part}": array
            for name, network in networks.items()
            for part, array in (network._asdict() if network else {}).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        prior = arrays["prior"]
        require(is_array(prior, np.float32, *PRIOR.shape), "the tokeniser's prior")
        return cls(prior, *(Network.from_arrays(arrays, name) for name in ("marked", "bare")))

    def odds(self, words: np.ndarray) -> np.ndarray:
        """The log odds that a sentence begins at each word."""
        odds = np.full(len(words), -99, np.float32)
        gaps, prior = candidates(words, self.prior)
        odds[gaps] = prior + self.marked.score(words, gaps) if self.marked else prior
        return odds

    def begins(self, words: np.ndarray, breaks: list[int], items: list[int]) -> np.ndarray:
        """Whether a sentence begins at each word. `breaks` and `items` are as in `Layout`."""
        begins = decide(words, self.odds(words))
        lines = _words_at(words, breaks)
        if len(lines):
            begins[lines] |= _line_ends_sentence(words[lines - 1], words[lines])
        if items:
            begins[_words_at(words, items)] = False
        begins[1:] |= words[1:, k.PARAGRAPH] != words[:-1, k.PARAGRAPH]
        if len(words) > _LONGEST:
            for start, end in pairwise([0, *begins.nonzero()[0].tolist(), len(words)]):
                if end - start > _LONGEST and _runs_on(words[start:end]):
                    begins[start + self._cut_run_on(words[start:end], lines - start)] = True
        return begins

    def _cut_run_on(self, words: np.ndarray, lines: np.ndarray) -> np.ndarray:
        odds = np.full(len(words), 2.0 * BARE_PRIOR)
        proper, bare = bare_words(words)
        if self.bare:
            odds[proper] = BARE_PRIOR + self.bare.score(bare, np.arange(len(bare)))
        else:
            odds[proper] = BARE_PRIOR + (bare[:, k.ENTRY] >> k.FIRST & 7) / 3
            odds[1:] -= 4 * (words[:-1, k.ENDING] == k.UNFINISHED)
        odds[lines[(lines > 0) & (lines < len(words))]] += _LINE_HINT
        odds[1:] += _LINE_HINT * (words[:-1, k.KIND] == COMMA)
        odds[words[:, k.OPENING] == k.NEVER] = -30
        return best_cuts(odds)


def decide(words: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """Whether a sentence begins at each word.

    A writer who leaves out a terminal or a capital does so again nearby, and a careful one never
    does. So a doubtful break without a terminal stands only near another careless one.
    """
    begins = odds > 0
    doubtful = (np.abs(odds) < _DOUBT).nonzero()[0]
    if len(doubtful):
        unmarked = np.append(False, words[:-1, k.ENDING] < k.LIST_MARKER)
        paragraphs, doubtful = words[:, k.PARAGRAPH], doubtful[unmarked[doubtful]]
        careless = begins & (unmarked | (words[:, k.OPENING] == k.SMALL))
        careless[1:] &= paragraphs[1:] == paragraphs[:-1]
        before, own = np.append(0, careless.cumsum()), paragraphs[doubtful]
        start = np.maximum(doubtful - _NEARBY, paragraphs.searchsorted(own))
        end = np.minimum(doubtful + _NEARBY + 1, paragraphs.searchsorted(own, "right"))
        begins[doubtful] = before[end] - before[start] > careless[doubtful]
    return begins


def _words_at(words: np.ndarray, places: list[int]) -> np.ndarray:
    """The first word from each place on, leaving out the very first."""
    if not places:
        return _NONE
    found = words[:, k.START].searchsorted(places)
    return found[(found > 0) & (found < len(words))]


def _line_ends_sentence(last: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Whether a line break that the writer chose, between these words, ends a sentence."""
    ending, opening = last[:, k.ENDING], first[:, k.OPENING]
    goes_on = (ending == k.UNFINISHED) | (last[:, k.KIND] == COMMA)
    fresh = ((opening > k.SMALL) | (first[:, k.KIND] == EMOJI)) & ~goes_on
    stopped = (opening == k.SMALL) & (ending >= k.FULL_STOP) & (ending != k.ELLIPSIS)
    usual = (opening == k.STARTER) & (first[:, k.ENTRY] >> k.FIRST & 7 > 4)
    return (fresh | stopped | usual) & (ending != k.TITLE)


def _runs_on(words: np.ndarray) -> bool:
    """Whether a long stretch is several sentences without their marks."""
    stopped = words[-1, k.ENDING] >= k.INITIAL
    marks = np.count_nonzero((words[:-1, k.KIND] >= STOP) & (words[:-1, k.KIND] <= COLON))
    unmarked = marks * _LONGEST < len(words)
    return len(words) > (_LONGEST_MARKED if not unmarked else _LONGEST_STOPPED if stopped else 0)


def length_odds(lengths: np.ndarray) -> np.ndarray:
    """The log odds of pieces of these lengths: about log-normal, and none too short."""
    return np.where(lengths < _SHORTEST, -50, _CUT - np.square(np.log(lengths / _USUAL)))


def best_cuts(odds: np.ndarray) -> np.ndarray:
    """The cuts with the best sum of their `odds` and their pieces' `length_odds` (Viterbi)."""
    back = _viterbi(np.append(odds, 0.0), length_odds(np.arange(_LONGEST, 0, -1)))
    cuts = [len(odds)]
    while cut := int(back[cuts[-1]]):
        cuts.append(cut)
    return np.array(cuts[:0:-1], np.int64)


@jit
def _viterbi(odds: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The best cut before a cut at each place of `odds`. `lengths[-n]` scores n words."""
    best, back = np.zeros(len(odds)), np.zeros(len(odds))
    for end in range(1, len(odds)):
        best[end] = -np.inf
        for start in range(max(0, end - len(lengths)), end):
            total = best[start] + lengths[start - end] + odds[end]
            if total > best[end]:
                best[end], back[end] = total, start
    return back
