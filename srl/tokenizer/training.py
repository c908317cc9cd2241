"""Learning where sentences end, from a corpus and from raw text."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, batched, cycle
from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit_vector
from srl.sentence import Sentence
from srl.tokenizer import kernels as k
from srl.tokenizer.characters import TERMINALS, fold
from srl.tokenizer.habits import Habits
from srl.tokenizer.lexicon import add_listed, build, frozen, habit_entries, listed_abbreviations
from srl.tokenizer.reading import Reader
from srl.tokenizer.splitter import (
    BARE_PRIOR,
    PRIOR,
    Network,
    Splitter,
    bare_words,
    candidates,
    features,
)
from srl.tokenizer.usage import Usage, count_usage, total, usage_entries

_FOLDS = 6
_WIDTH, _MARKED_ROWS, _BARE_ROWS = 48, 22_000, 6_000
_PASSES, _RATE, _DROPOUT = 4, 0.3, 0.25
_HALF_TRUSTED = 200_000  # characters of text at which the network counts half against the prior


def _templates(*templates: Sequence[tuple[int, int]]) -> np.ndarray:
    padded = [[*parts, *[(-1, 0)] * (3 - len(parts))] for parts in templates]
    return frozen(np.array(padded, np.int64))


_MARKED = _templates(
    *([(k.WORD, at)] for at in range(-3, 3)),
    *([(k.SHAPE, at)] for at in range(-3, 3)),
    *([(k.USAGE, at)] for at in range(-2, 2)),
    *([(k.CASE, at)] for at in range(-2, 3)),
    *([(k.SUFFIX, at)] for at in range(-1, 2)),
    [(k.ENDING, -1), (k.OPENING, 0), (k.NESTED, -1)],
    [(k.BEHIND, -1), (k.ENDING, -1)],
    [(k.AHEAD, 0), (k.GOAL, 0)],
    [(k.LEAD, -1)],
    [(k.ENDING, -1), (k.OPENING, 0), (k.STYLE, -1)],
    [(k.CAPITALS, -1)],
    [(k.CAPITALS, 5)],
    [(k.WORD, 0), (k.SHAPE, 0)],
    [(k.WORD, -1), (k.OPENING, 0)],
    [(k.USAGE, -1), (k.CASE, 0)],
    [(k.CASE, 0), (k.USAGE, 0)],
    [(k.CASE, -1), (k.CASE, 0)],
    [(k.CASE, 0), (k.CASE, 1)],
    [(k.BEHIND, -1), (k.CASE, 0)],
    [(k.CAPITALS, -1), (k.BEHIND, -1)],
    [(k.CAPITALS, -1), (k.CASE, 0)],
    [(k.CAPITALS, 2), (k.SHAPE, 0)],
    [(k.AHEAD, 0), (k.CASE, 0)],
    [(k.LEAD, -1), (k.OPENING, 0)],
    [(k.STYLE, -1), (k.BEHIND, -1), (k.OPENING, 0)],
    [(k.SHAPE, -2), (k.SHAPE, -1), (k.SHAPE, 0)],
    [(k.SHAPE, -1), (k.SHAPE, 0), (k.SHAPE, 1)],
)
_BARE = _templates(
    *([(k.WORD, at)] for at in range(-3, 3)),
    *([(k.USAGE, at)] for at in range(-2, 2)),
    *([(k.SUFFIX, at)] for at in range(-1, 2)),
)

_NO_SPACE_BEFORE = re.compile(rf"[{TERMINALS},;:%)\]}}”’]+|''")
_NO_SPACE_AFTER = frozenset(["(", "[", "{", "“", "``", "$"])
_SAID = re.compile(r'(["“„«][^"“”«»]+),(?=["”“»] )')
_LAST_TERMINAL = re.compile(rf"[{TERMINALS}]+$")


def written(sentence: Sentence, habits: Habits) -> str:
    """A corpus sentence's text, or else its words spaced as they usually are."""
    if sentence.text:
        return " ".join(sentence.text.split())
    pieces, glue, opens = [], True, cycle((True, False))
    for word in sentence.words:
        opening = next(opens) if word == '"' else word in _NO_SPACE_AFTER
        closing = (word == '"' and not opening) or fold(word) in habits.suffixes
        if not (glue or closing or _NO_SPACE_BEFORE.fullmatch(word)):
            pieces.append(" ")
        pieces.append(word)
        glue = opening or fold(word) in habits.prefixes
    return "".join(pieces)


class _Texts(NamedTuple):
    """Sentences as written."""

    corpus: Sequence[str]
    lines: Sequence[str]  # of raw text with a sentence a line
    guessed: Sequence[str]  # from running text, which may have been split wrongly

    def fold(self, n: int) -> _Texts:
        return _Texts(*(t[len(t) * n // _FOLDS : len(t) * (n + 1) // _FOLDS] for t in self))


def learn_splitter(
    habits: Habits,
    corpus: Sequence[Sentence],
    lines: Sequence[str] = (),
    guessed: Sequence[str] = (),
) -> tuple[np.ndarray, Splitter]:
    """The lexicon and the networks; see `raw_text.sample_sentences` for `lines` and `guessed`.

    Each fold of the text is read with a lexicon that was counted from the other folds. Otherwise
    the networks would trust its counts more than new text bears out.
    """
    texts = _Texts([written(sentence, habits) for sentence in corpus], lines, guessed)
    common = Counter(word for sentence in corpus for word in sentence.words).most_common(60)
    listed, known = listed_abbreviations({word for word, _ in common}), habit_entries(habits)
    reader = Reader(habits, build(known))
    folds = [texts.fold(n) for n in range(_FOLDS)]
    usage = [total(_count(reader, part)) for part in folds]

    def lexicon(counts: list[Usage]) -> np.ndarray:
        return build(add_listed(usage_entries(total(counts), known), listed))

    own, raw, unsure = (sum(map(len, text)) for text in texts)
    marked = _Examples(_MARKED, min(_MARKED_ROWS, (own + raw) // 16 + 1))
    bare = _Examples(_BARE, min(_BARE_ROWS, (own + raw + unsure) // 32 + 1))
    # Only the corpus has sentences without a terminal, so raw text must not drown it.
    rng, copies = random.Random(0), min(max(2, raw // (2 * own + 1)), 12)
    for n, part in enumerate(folds):
        reader.lexicon = lexicon(usage[:n] + usage[n + 1 :])
        shuffled = [
            s for _ in range(copies // 2) for s in rng.sample(part.corpus, len(part.corpus))
        ]
        for words, begins in _read(reader, [*part.corpus] * copies + _varied(shuffled, rng, 0.05)):
            marked.add(words, begins, *candidates(words, PRIOR))
        for words, begins in _read(reader, _varied(part.lines, rng, 0.02)):
            gaps, prior = candidates(words, PRIOR)
            sure = begins[gaps] | ~_may_be_missed(words, gaps)
            marked.add(words, begins, gaps[sure], prior[sure])
        for words, begins in _read(reader, [*part.corpus, *part.lines[::3], *part.guessed[::3]]):
            proper, words = bare_words(words)
            begins, gaps = np.diff(begins.cumsum()[proper], prepend=0) > 0, np.arange(1, len(words))
            bare.add(words, begins, gaps, np.full(len(gaps), BARE_PRIOR, np.float32))
    # A corpus alone shows one kind of text, and a wrong break costs more than a missed one.
    prior = PRIOR.copy()
    prior[: k.LIST_MARKER] -= own / (own + raw + 1)
    prior[k.UNFINISHED] -= 3
    trust = (own + raw) / (own + raw + _HALF_TRUSTED)
    return lexicon(usage), Splitter(frozen(prior), marked.fit(trust), bare.fit(1.0))


def _read(reader: Reader, sentences: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Run sentences together in paragraphs; yield words, and which of them begin a sentence."""
    rng = np.random.default_rng(len(sentences))
    for batch in batched(sentences, 1000, strict=False):
        starts = np.array([*accumulate((len(text) + 1 for text in batch[:-1]), initial=0)])
        words = reader.read(" ".join(batch), starts[rng.random(len(starts)) < 0.1])
        if len(words):
            begins = np.zeros(len(words) + 1, np.bool_)
            begins[words[:, k.START].searchsorted(starts)] = True
            yield words, begins[:-1]


def _count(reader: Reader, texts: _Texts) -> Iterator[Usage]:
    for sentences, sure in (([*texts.corpus, *texts.lines], True), (texts.guessed, False)):
        for words, begins in _read(reader, sentences):
            yield total([count_usage(words, begins, sure)])


def _may_be_missed(words: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Raw text was put on lines by a program, and those seldom break after an abbreviation."""
    ending, opening = words[gaps - 1, k.ENDING], words[gaps, k.OPENING]
    usual = (opening == k.STARTER) & (words[gaps, k.ENTRY] >> k.FIRST & 7 > 4)
    common = (words[gaps - 2, k.ENTRY] & 3 == 3) & (opening >= k.CAPITAL)
    return ((ending >= k.INITIAL) & usual) | ((ending == k.DOUBTFUL) & common)


def _varied(sentences: Iterable[str], rng: random.Random, unstopped: float) -> list[str]:
    """The sentences, now and then without their terminal or with more capitals."""
    varied = []
    for text in sentences:
        if rng.random() < unstopped:
            text = _LAST_TERMINAL.sub("", text)
        if (draw := rng.random()) < 0.002:
            text = text.upper()
        elif draw < 0.03:
            share = 1 if draw < 0.012 else 0.1  # a headline, or a contract's defined terms
            words = text.split()
            text = " ".join(w[0].upper() + w[1:] if rng.random() < share else w for w in words)
        varied.append(text)
        # Programs also break "Why?" from "Ann asked.", so such lines are made from statements.
        if said := _SAID.match(text):
            varied += [said[1] + mark + text[said.end() :] for mark in "?!"]
    return varied


class _Examples:
    """Gaps to learn from, as their hashed features."""

    def __init__(self, templates: np.ndarray, rows: int) -> None:
        self._templates, self._rows = templates, rows
        self._batches: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def add(
        self, words: np.ndarray, begins: np.ndarray, gaps: np.ndarray, prior: np.ndarray
    ) -> None:
        inside = words[gaps, k.PARAGRAPH] == words[gaps - 1, k.PARAGRAPH]
        if inside.any():
            found = features(words, gaps[inside], self._templates, self._rows)
            self._batches.append((found, prior[inside], begins[gaps[inside]]))

    def fit(self, trust: float) -> Network | None:
        """A network whose scores are scaled by `trust`, or None if there is nothing to learn."""
        if not self._batches:
            return None
        found, prior, truth = map(np.concatenate, zip(*self._batches, strict=True))
        self._batches.clear()
        rng = np.random.default_rng(0)
        table = rng.normal(0, 0.01, (self._rows, _WIDTH)).astype(np.float32)
        head = np.resize(np.array([0.35, -0.35], np.float32), _WIDTH)
        squares = np.full(self._rows, 20, np.float32)  # so high that rare features move little
        tables = np.zeros_like(table)  # their mean is steadier than the last one
        for n in range(_PASSES):
            _descend(found, prior, truth, rng.permutation(len(found)), table, head, squares)
            tables += n * table
        mean = tables / sum(range(_PASSES))
        scale = np.abs(mean).max() / 127
        table = np.rint(mean / scale).astype(np.int8)
        head *= scale * trust * (1 - _DROPOUT)
        return Network(self._templates, frozen(table), frozen(head))


@jit_vector
def _descend(
    found: np.ndarray,
    prior: np.ndarray,
    truth: np.ndarray,
    order: np.ndarray,
    table: np.ndarray,
    head: np.ndarray,
    squares: np.ndarray,
) -> None:
    """One pass of AdaGrad on the log loss of `found` [gaps, templates]. Only `table` learns.

    `squares` [rows] sums the squared errors that each row has seen.
    """
    width, draw = len(head), order[0]
    hidden, kept = np.zeros(width, np.float32), np.zeros(found.shape[1], np.int64)
    for g in order:
        count = 0
        for row in found[g]:
            draw = (draw * 1103515245 + 12345) & 0x7FFFFFFF
            kept[count] = row
            count += draw >= _DROPOUT * 0x80000000
        hidden[:] = 0
        for row in kept[:count]:
            for d in range(width):
                hidden[d] += table[row, d]
        odds = prior[g]
        for d in range(width):
            odds += max(hidden[d], 0) * head[d]
        error = 1 / (1 + np.exp(-odds)) - truth[g]
        if abs(error) < 0.002:  # most gaps, and nothing to learn from them
            continue
        for d in range(width):
            hidden[d] = error * head[d] * (hidden[d] > 0)
        for row in kept[:count]:
            squares[row] += error * error
            step = np.float32(_RATE / np.sqrt(squares[row]))
            for d in range(width):
                table[row, d] -= step * hidden[d]
