"""A maximum-entropy tagger over a five-word window, for supertags and POS alike.

Only the pairs of a feature and a tag that occur in training have a weight, and a common word
keeps to the tags that it was seen with. A dense model of hundreds of tags would not fit in memory.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ccg.base.arrayfile import (
    Arrays,
    are_indices,
    are_offsets,
    are_strings,
    checking,
    is_array,
    load_arrays,
    require,
    save_arrays,
)
from ccg.base.files import StrPath
from ccg.base.jit import jit
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from supertag.tagged import TaggedSentence

Words = Sequence[Sequence[str]]
Lattice = list[dict[str, float]]

_VERSION = 1
_REACH = 2
_WIDTH = 2 * _REACH + 1
_COMMON = 20  # a word seen this often takes no new tag
_RATE = 0.3
_BATCH = 500  # sentences tagged at once

# Which view of a word (see `_views`) is read at which offset. Saved models depend on both.
_WORD_FEATURES = (
    [(0, offset) for offset in (0, -2, -1, 1, 2)]
    + [(view, 0) for view in range(1, 8)]
    + [(view, offset) for view in (1, 2) for offset in (-1, 1)]
)
_DIGITS = str.maketrans("012345678", "9" * 9)


def _views(word: str) -> tuple[str, ...]:
    lower = word.lower().replace("’", "'").translate(_DIGITS)
    shape = "".join("A" if c.isupper() else "a" if c.isalpha() else c for c in word[:20])
    shape = re.sub(r"(.)\1+", r"\1", shape.translate(_DIGITS))
    affixes = lower[-2:], lower[-1:], lower[-3:], lower[-4:], lower[:3]
    return tuple(f"{view}{text}" for view, text in enumerate((lower, shape, *affixes, "")))


class _Tables(NamedTuple):
    first_weight: np.ndarray  # by feature
    weight_tag: np.ndarray
    weights: np.ndarray
    first_choice: np.ndarray  # by word; a word with no choices of its own has those of word 0
    choice_tag: np.ndarray

    def fit(self, tags: int, values: int) -> bool:
        """Whether the kernels stay inside these, given so many tags and values of features."""
        return (
            are_offsets(self.first_weight, values * _WIDTH, len(self.weight_tag))
            and are_offsets(self.first_choice, values, len(self.choice_tag))
            and self.first_choice[1] > 0
            and is_array(self.weights, np.float32, len(self.weight_tag))
            and bool((np.abs(self.weights) < 1e30).all())
            and all(
                is_array(x, np.uint32, None) and are_indices(x, tags)
                for x in (self.weight_tag, self.choice_tag)
            )
        )


def _features(
    sentences: Words, pos: Words | None, vocabulary: dict[str, int], grow: bool = False
) -> np.ndarray:
    """Number each token's features. Value 0 is for whatever training did not see."""

    def number(value: str) -> int:
        return vocabulary.setdefault(value, len(vocabulary)) if grow else vocabulary.get(value, 0)

    def padded(rows: Words) -> tuple[list[str], np.ndarray]:
        types = {"": 0}
        tokens = [0] * _REACH
        for row in rows:
            tokens += [types.setdefault(item, len(types)) for item in row] + [0] * _REACH
        return list(types), np.array(tokens)

    lengths = [len(sentence) for sentence in sentences]
    places = np.arange(sum(lengths)) + _REACH * np.repeat(np.arange(len(lengths)) + 1, lengths)
    words, tokens = padded(sentences)
    values = np.array([[number(view) for view in _views(word)] for word in words])
    columns = [(values[tokens[places + offset], view], offset) for view, offset in _WORD_FEATURES]
    if pos is not None:
        if [len(row) for row in pos] != lengths:
            raise InputError("each word needs one POS tag")
        tags, tokens = padded(pos)
        single = np.array([number(f"p{tag}") for tag in tags])[tokens]
        columns += [(single[places + offset], offset) for offset in range(-_REACH, _REACH + 1)]
        codes, inverse = np.unique(tokens[:-1] * len(tags) + tokens[1:], return_inverse=True)
        pairs = [f"q{tags[code // len(tags)]} {tags[code % len(tags)]}" for code in codes.tolist()]
        double = np.array([number(pair) for pair in pairs])[inverse]
        columns += [(double[places + offset], offset) for offset in range(-_REACH, _REACH)]
    return np.stack([v * _WIDTH + offset + _REACH for v, offset in columns], 1, dtype=np.int32)


def _grouped(keys: np.ndarray, tags: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct tags of each key below `size`: where its tags start, and the tags."""
    base = int(tags.max()) + 1
    owners, members = np.divmod(np.unique(keys.astype(np.int64) * base + tags), base)
    return np.searchsorted(owners, np.arange(size + 1)), members.astype(np.uint32)


class MaxentTagger:
    """Tags each word by itself, from the words around it and, if trained with them, their POS."""

    def __init__(
        self, tags: Sequence[str], vocabulary: Sequence[str], tables: _Tables, needs_pos: bool
    ) -> None:
        self.tags = tuple(tags)
        self.needs_pos = needs_pos
        self._vocabulary = {value: number for number, value in enumerate(vocabulary)}
        self._tables = tables

    @classmethod
    def train(
        cls,
        sentences: Sequence[TaggedSentence],
        pos: Words | None = None,
        *,
        prior: float = 5.0,
        passes: int = 4,
        seed: int = 0,
        progress: Progress = silent,
    ) -> MaxentTagger:
        """Maximise likelihood times a Gaussian prior of variance `prior`, by AdaGrad."""
        if any(len(sentence.words) != len(sentence.tags) for sentence in sentences):
            raise InputError("each word needs one tag")
        tags: dict[str, int] = {}
        gold = np.array([tags.setdefault(t, len(tags)) for s in sentences for t in s.tags])
        if not tags:
            raise InputError("there are no tagged words to learn from")
        vocabulary = {"": 0}
        features = _features([sentence.words for sentence in sentences], pos, vocabulary, True)
        first_weight, weight_tag = _grouped(features, gold[:, None], len(vocabulary) * _WIDTH)
        words = features[:, 0] // _WIDTH
        rare = np.bincount(words)[words] < _COMMON
        if rare.any():
            choices = _grouped(np.where(rare, 0, words), gold, len(vocabulary))
        else:
            choices = _grouped(np.append(words, 0 * words), np.tile(gold, 2), len(vocabulary))
        tables = _Tables(first_weight, weight_tag, np.zeros(len(weight_tag), np.float32), *choices)
        random = np.random.default_rng(seed)
        history = np.zeros((len(weight_tag), 2), np.float32)
        for done in range(passes):
            order = random.permutation(len(gold))
            _learn(features, gold, order, tables, history, done == 0, prior, len(tags))
            progress("Training the tagger", done + 1, passes)
        return cls(list(tags), list(vocabulary), tables, pos is not None)

    def nbest(
        self, sentences: Words, pos: Words | None = None, *, n: int | None = None, beta: float = 0.0
    ) -> list[Lattice]:
        """Return each word's tags with their probabilities, best first.

        A word gets at most `n`, each at least `beta` times as probable as its best.
        """
        if (n is not None and n < 1) or not 0 <= beta <= 1:
            raise InputError("ask for at least 1 tag a word, and a beta from 0 to 1")
        if self.needs_pos and pos is None:
            raise InputError("this tagger was trained with POS tags, and needs them to tag")
        size = len(self.tags)
        lattices = []
        for first in range(0, len(sentences), _BATCH):
            batch = sentences[first : first + _BATCH]
            batch_pos = pos[first : first + _BATCH] if pos and self.needs_pos else None
            features = _features(batch, batch_pos, self._vocabulary)
            tags, scores, ends = _predict(features, self._tables, min(n or size, size), beta, size)
            pairs = list(zip([self.tags[t] for t in tags.tolist()], scores.tolist(), strict=True))
            stops = ends.tolist()
            cells = iter(dict(pairs[a:b]) for a, b in zip([0, *stops], stops, strict=False))
            lattices += [[next(cells) for _ in sentence] for sentence in batch]
        return lattices

    def tag(self, sentences: Words, pos: Words | None = None) -> list[TaggedSentence]:
        """Give each word its best tag."""
        return [
            TaggedSentence(tuple(words), tuple(chain.from_iterable(lattice)))
            for words, lattice in zip(sentences, self.nbest(sentences, pos, n=1), strict=True)
        ]

    def state(self) -> tuple[dict[str, Any], Arrays]:
        meta = {"tags": self.tags, "vocabulary": list(self._vocabulary), "pos": self.needs_pos}
        return meta, self._tables._asdict()

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> MaxentTagger:
        # Copies, since read-only arrays would make numba compile the kernels a second time.
        tables = _Tables(*(np.array(arrays[name]) for name in _Tables._fields))
        require(are_strings(meta["tags"]) and are_strings(meta["vocabulary"]), "the tagger")
        require(tables.fit(len(meta["tags"]), len(meta["vocabulary"])), "the tagger")
        return cls(meta["tags"], meta["vocabulary"], tables, meta["pos"])

    def save(self, path: StrPath) -> None:
        save_arrays(path, "tagger", _VERSION, *self.state())

    @classmethod
    def load(cls, path: StrPath) -> MaxentTagger:
        state = load_arrays(path, "tagger", _VERSION)
        with checking(path, "tagger"):
            return cls.from_state(*state)


@jit
def _choices(features: np.ndarray, tables: _Tables) -> np.ndarray:
    """The tags that a token may take, from its `features` [features]."""
    word = features[0] // _WIDTH
    if tables.first_choice[word] == tables.first_choice[word + 1]:
        word = 0
    return tables.choice_tag[tables.first_choice[word] : tables.first_choice[word + 1]]


@jit
def _softmax(
    features: np.ndarray, choices: np.ndarray, tables: _Tables, by_tag: np.ndarray
) -> None:
    """Leave the probability of each of a token's choices in `by_tag`."""
    by_tag[:] = 0.0
    for feature in features:
        for w in range(
            np.uint64(tables.first_weight[feature]), np.uint64(tables.first_weight[feature + 1])
        ):
            by_tag[tables.weight_tag[w]] += tables.weights[w]
    top, total = -np.inf, 0.0
    for tag in choices:
        top = max(top, by_tag[tag])
    for tag in choices:
        by_tag[tag] = np.exp(by_tag[tag] - top)
        total += by_tag[tag]
    for tag in choices:
        by_tag[tag] /= total


@jit
def _learn(
    features: np.ndarray,
    gold: np.ndarray,
    order: np.ndarray,
    tables: _Tables,
    history: np.ndarray,
    first_pass: bool,
    prior: float,
    size: int,
) -> None:
    """One pass. `history` holds each weight's squared gradients, and its updates in a pass."""
    error = np.empty(size, np.float32)
    is_choice = np.zeros(size, np.bool_)
    for token in order:
        choices = _choices(features[token], tables)
        if len(choices) == 1:
            continue
        _softmax(features[token], choices, tables, error)
        error[gold[token]] -= 1
        is_choice[:] = False
        for tag in choices:
            is_choice[tag] = True
        for feature in features[token]:
            for w in range(
                np.uint64(tables.first_weight[feature]), np.uint64(tables.first_weight[feature + 1])
            ):
                if is_choice[tables.weight_tag[w]]:
                    history[w, 1] += first_pass
                    # A weight's prior is shared out over its updates, to count once a pass.
                    pull = tables.weights[w] / (np.float32(prior) * history[w, 1])
                    gradient = error[tables.weight_tag[w]] + pull
                    history[w, 0] += gradient * gradient
                    step = gradient / np.sqrt(history[w, 0] + np.float32(0.01))
                    tables.weights[w] -= np.float32(_RATE) * step


@jit
def _predict(
    features: np.ndarray, tables: _Tables, n: int, beta: float, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best tags of `features` [tokens, features], their scores, and each token's end."""
    by_tag = np.empty(size, np.float32)
    tags, scores = [], []
    ends = np.empty(len(features), np.int64)
    for token in range(len(features)):
        choices = _choices(features[token], tables)
        _softmax(features[token], choices, tables, by_tag)
        floor = 0.0
        for rank in range(min(n, len(choices))):
            best = choices[0]
            for tag in choices:
                if by_tag[tag] > by_tag[best]:
                    best = tag
            if rank == 0:
                floor = beta * by_tag[best]
            if by_tag[best] < floor or by_tag[best] <= 0:
                break
            tags.append(best)
            scores.append(by_tag[best])
            by_tag[best] = -1.0
        ends[token] = len(tags)
    return np.array(tags), np.array(scores), ends
