"""Supertag lattices: for each word of a batch of sentences, its categories and their scores."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ccg.category import Category
from ccg.errors import InputError

Supertags = Mapping[Any, float] | Category | str  # probabilities by category, or one category


def offsets_of(sizes: ArrayLike) -> np.ndarray:
    """Where each of consecutive runs starts, and then where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def owners(offsets: np.ndarray) -> np.ndarray:
    """For each member of the runs that `offsets` bounds, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def bounds(key: int | slice, size: int) -> tuple[int, int]:
    """The sentences that an index or a slice without a step picks."""
    if not isinstance(key, slice):
        first = range(size)[key]
        return first, first + 1
    first, end, step = key.indices(size)
    if step != 1:
        raise IndexError("a slice of sentences cannot have a step")
    return first, max(first, end)


def frozen(values: ArrayLike, dtype: DTypeLike) -> np.ndarray:
    """A read-only view. Mapped files are read-only too, so each kernel compiles for one type."""
    view: np.ndarray = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


class Lattices:
    """Sentence s has words ``sentence_offsets[s:s + 2]``, and word w has ``word_offsets[w:w + 2]``
    of the entries. An entry is a `tags` index into `categories` with a log score in `scores`.
    `words` and `pos` are optional, and flat over the batch; so are the sentences' `ids`.
    """

    def __init__(
        self,
        categories: Iterable[Category | str],
        sentence_offsets: ArrayLike,
        word_offsets: ArrayLike,
        tags: ArrayLike,
        scores: ArrayLike,
        words: Sequence[str] | None = None,
        pos: Sequence[str] | None = None,
        ids: Sequence[str] | None = None,
    ) -> None:
        self.categories = tuple(map(Category.parse, categories))
        self.sentence_offsets = frozen(sentence_offsets, np.int64)
        self.word_offsets = frozen(word_offsets, np.int64)
        self.tags, self.scores = frozen(tags, np.int32), frozen(scores, np.float64)
        self.words, self.pos, self.ids = words, pos, ids
        self._check()

    def _check(self) -> None:
        sentences, words, tags = self.sentence_offsets, self.word_offsets, self.tags
        for name, offsets, end in (
            ("sentence", sentences, len(words) - 1),
            ("word", words, len(tags)),
        ):
            if offsets.ndim != 1 or not len(offsets) or offsets[0] != 0 or offsets[-1] != end:
                raise InputError(f"{name}_offsets must run from 0 to {end}")
        if (np.diff(sentences) < 0).any():
            raise InputError("sentence_offsets must not decrease")
        if (np.diff(words) < 1).any():
            raise InputError("a word has no supertag; give each word at least one")
        if tags.ndim != 1 or self.scores.shape != tags.shape:
            raise InputError(f"there are {len(tags)} tags but {self.scores.size} scores")
        if len(tags) and not 0 <= tags.min() <= tags.max() < len(self.categories):
            raise InputError(f"tags must be indices into the {len(self.categories)} categories")
        if not (self.scores < np.inf).all():
            raise InputError("a score is NaN or +inf; give log scores")
        if any(category.conj for category in self.categories):
            raise InputError("a word cannot have a [conj] category; tag the conjunction 'conj'")
        if self.ids is not None and len(self.ids) != len(self):
            raise InputError(f"there are {len(self.ids)} ids but {len(self)} sentences")
        for column in self.words, self.pos:
            if column is not None and len(column) != len(words) - 1:
                raise InputError(f"there are {len(column)} words but {len(words) - 1} supertags")

    @staticmethod
    def from_dicts(
        supertags: Iterable[Sequence[Supertags]],
        words: Iterable[Sequence[str]] | None = None,
        pos: Iterable[Sequence[str]] | None = None,
    ) -> Lattices:
        """``supertags[s][w]`` maps categories to probabilities, or is one category."""
        builder = LatticeBuilder()
        for sentence in supertags:
            builder.add(sentence)
        columns = []
        for column in words, pos:
            sentences = None if column is None else list(column)
            if sentences is not None and list(map(len, sentences)) != builder.lengths:
                raise InputError("the words and their supertags differ in number")
            columns.append(None if sentences is None else list(chain.from_iterable(sentences)))
        return builder.build(*columns)

    def to_dicts(self) -> list[list[dict[Category, float]]]:
        categories = [self.categories[tag] for tag in self.tags.tolist()]
        entries = list(zip(categories, np.exp(self.scores).tolist(), strict=True))
        words = [dict(entries[a:b]) for a, b in pairwise(self.word_offsets.tolist())]
        return [words[a:b] for a, b in pairwise(self.sentence_offsets.tolist())]

    def word_list(self) -> list[str]:
        """The words or, where none were given, their positions."""
        if self.words is not None:
            return list(self.words)
        return [str(at) for n in np.diff(self.sentence_offsets).tolist() for at in range(n)]

    @cached_property
    def entry_offsets(self) -> np.ndarray:
        """Where each sentence's entries start."""
        return frozen(self.word_offsets[self.sentence_offsets], np.int64)

    def __len__(self) -> int:
        return len(self.sentence_offsets) - 1

    def __getitem__(self, key: int | slice) -> Lattices:
        first, end = bounds(key, len(self))
        if end - first == len(self):
            return self
        sentences = self.sentence_offsets[first : end + 1]
        a, b = int(sentences[0]), int(sentences[-1])
        words = self.word_offsets[a : b + 1]
        i, j = int(words[0]), int(words[-1])
        part = object.__new__(Lattices)  # a part of checked lattices needs no check
        part.categories, part.tags, part.scores = self.categories, self.tags[i:j], self.scores[i:j]
        part.sentence_offsets = frozen(sentences - a, np.int64)
        part.word_offsets = frozen(words - i, np.int64)
        part.words = None if self.words is None else self.words[a:b]
        part.pos = None if self.pos is None else self.pos[a:b]
        part.ids = None if self.ids is None else self.ids[first:end]
        return part

    def __repr__(self) -> str:
        return f"<Lattices: {len(self)} sentences, {len(self.word_offsets) - 1} words>"


class LatticeBuilder:
    """Collects sentences one at a time, so that a reader can say which line is at fault."""

    def __init__(self) -> None:
        self.lengths: list[int] = []
        self._ids: dict[Category, int] = {}
        self._spellings: dict[Any, int] = {}
        self._sizes: list[int] = []
        self._tags: list[int] = []
        self._weights: list[float] = []

    def _id(self, spelling: Any) -> int:
        category = Category.parse(spelling)
        if category.conj:
            raise InputError(f"a word cannot have {category}; tag the conjunction 'conj'")
        self._spellings[spelling] = self._ids.setdefault(category, len(self._ids))
        return self._spellings[spelling]

    def add(self, supertags: Sequence[Supertags]) -> None:
        words: Sequence[Any] = supertags
        try:
            if set(map(type, words)) != {dict}:
                words = [{x: 1.0} if isinstance(x, str | Category) else {**x} for x in words]
            weights = list(chain.from_iterable(map(dict.values, words)))
            least, total = min(weights, default=1), float(sum(weights))
        except TypeError, OverflowError:
            raise InputError('give each word\'s supertags as {"category": probability}') from None
        if least < 0 or not math.isfinite(total):
            raise InputError("supertag scores must be probabilities, not logarithms or NaN")
        if not all(words if least else (any(word.values()) for word in words)):
            raise InputError("a word has no supertag; give each one with a probability above 0")
        try:
            tags = list(map(self._spellings.__getitem__, chain.from_iterable(words)))
        except KeyError:
            tags = list(map(self._id, chain.from_iterable(words)))
        self._tags += tags
        self._weights += weights
        self._sizes += map(len, words)
        self.lengths.append(len(words))

    def build(self, *columns: Sequence[str] | None, sort: bool = False) -> Lattices:
        """The lattices, with `columns` as their words, POS tags and ids.

        `sort` orders each word's entries by category, so that their given order settles no tie.
        """
        tags, weights = np.array(self._tags, np.int64), np.array(self._weights, np.float64)
        word = owners(offsets_of(self._sizes)).astype(np.int64)
        if len(self._spellings) > len(self._ids):  # two spellings of a category are one entry
            _, first, same = np.unique(word << 32 | tags, return_index=True, return_inverse=True)
            total = np.bincount(same, weights)
            weights = np.zeros(len(tags))
            weights[first] = total
        kept = np.flatnonzero(weights)
        if sort:
            ranks = np.argsort(np.argsort([str(category) for category in self._ids]))
            kept = kept[np.argsort((word << 32 | ranks[tags])[kept], kind="stable")]
        return Lattices(
            self._ids,
            offsets_of(self.lengths),
            offsets_of(np.bincount(word[kept], minlength=len(self._sizes))),
            tags[kept],
            np.log(weights[kept]),
            *columns,
        )
