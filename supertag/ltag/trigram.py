"""The trigram supertagger: a second-order hidden Markov model over tree frames."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ccg.base.arrayfile import (
    Arrays,
    are_finite,
    are_indices,
    are_offsets,
    are_strings,
    is_array,
    require,
)
from ccg.base.progress import Progress, silent
from ccg.errors import InputError
from supertag.ltag import context, emissions, transitions
from supertag.ltag.context import Context
from supertag.ltag.frames import TreeFrame, tree_frame
from supertag.ltag.transitions import Lattice, Transitions
from supertag.treebank.english import VERBS

Words = Sequence[Sequence[str]]

_BEAM = 1e-3
_LEAST_SHARE = 2e-4  # of a word's likeliest frame, for another to be tried
_WORD_POWER, _CONTEXT_POWER = 0.6, 1.5  # how the two models of P(frame | ...) are mixed
_CASE_PRIOR = 10  # in tokens: how far a frame's capitalisation leans on its POS tag's
_BATCH = 1000  # sentences tagged at once


class _Emissions(NamedTuple):
    first_choice: np.ndarray  # by entry: a spelled word or a signature
    choice_tag: np.ndarray
    choice_probability: np.ndarray  # P(tag | entry)
    case_probability: np.ndarray  # [tag, case]
    likeliest: np.ndarray  # by entry, a tag with its likeliest POS

    def fit(self, tags: int, entries: int) -> bool:
        """Whether each of so many entries has 1 to 255 of so many tags."""
        choices, sizes = len(self.choice_tag), np.diff(self.first_choice)
        return (
            are_offsets(self.first_choice, entries, choices)
            and are_indices(sizes, 256, 1)
            and is_array(self.choice_tag, np.int32, choices)
            and is_array(self.likeliest, np.int32, entries)
            and are_indices(self.choice_tag, tags)
            and are_indices(self.likeliest, tags)
            and is_array(self.choice_probability, np.float32, choices)
            and is_array(self.case_probability, np.float32, tags, emissions.CASES)
            and all(((x > 0) & (x < 2)).all() for x in self[2:4])
        )


def _numbered(values: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


class _Parts(NamedTuple):
    """What a frame has in common with others."""

    pos: Hashable
    host: Hashable
    left: Hashable
    right: tuple[str, ...]


def _parts(frame: TreeFrame) -> _Parts:
    host = frame.foot and (frame.foot.label, frame.foot_before)
    left = tuple(slot.label for slot in frame.slots if slot.before)
    right = tuple(slot.label for slot in frame.slots if not slot.before)
    kind = "verb" if frame.pos in VERBS else frame.pos
    return _Parts(
        (frame.pos, frame.passive), host, (host, frame.projections[0], left), (kind, *right)
    )


class TrigramTagger:
    """Gives each word a tree frame, from the words alone."""

    def __init__(
        self,
        frames: Sequence[str],
        entries: Sequence[str],
        emit: _Emissions,
        move: Transitions,
        near: Context | None = None,
    ) -> None:
        self.frames = list(frames)
        self._entries = {entry: number for number, entry in enumerate(entries)}
        self._emit, self._move, self._near = emit, move, near
        pos = [tree_frame(frame).pos for frame in frames]
        self._pos_views = np.array([(context.code(tag), tag in VERBS) for tag in pos], np.uint64)

    @classmethod
    def train(
        cls,
        sentences: Words,
        frames: Words,
        *,
        seed: int = 0,
        progress: Progress = silent,
    ) -> TrigramTagger:
        """Learn from each word's frame."""
        if [len(words) for words in sentences] != [len(row) for row in frames]:
            raise InputError("each word needs one tree frame")
        numbers: dict[str, int] = {}
        rows = [[numbers.setdefault(f, len(numbers)) for f in row] for row in frames if row]
        if not rows:
            raise InputError("there are no supertagged words to learn from")
        tags = np.array([tag for row in rows for tag in row])
        parsed = [tree_frame(frame) for frame in numbers]
        described = [_parts(frame) for frame in parsed]
        move = transitions.estimate(
            rows,
            leaving=_numbered([*((p.pos, p.host, p.right[1:2]) for p in described), None]),
            entering=_numbered([*((p.pos, p.left) for p in described), None]),
        )
        spelled = [emissions.spelling(word) for words in sentences for word in words]
        pos = _numbered(frame.pos for frame in parsed)
        entries, table = emissions.estimate(spelled, tags, pos)

        counts, by_pos = np.zeros((len(pos), emissions.CASES)), np.ones((len(pos), emissions.CASES))
        np.add.at(counts, (tags, _cases(sentences)), 1)
        np.add.at(by_pos, pos, counts)
        counts += _CASE_PRIOR * (by_pos / by_pos.sum(axis=1, keepdims=True))[pos]
        best_pos = (table @ np.eye(pos.max() + 1, dtype=np.float32)[pos]).argmax(axis=1)
        emit = _Emissions(
            table.indptr.astype(np.int32),
            table.indices.astype(np.int32),
            table.data.astype(np.float32),
            (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32),
            np.unique(pos, return_index=True)[1][best_pos].astype(np.int32),
        )
        tagger = cls(list(numbers), entries, emit, move)
        lattice, views = tagger._lattice(sentences)
        parts = _numbered(part for t, p in enumerate(described) for part in enumerate((*p, t)))
        parts = parts.reshape(len(parsed), -1)
        tagger._near = context.train(views, parts, lattice, tags, seed, progress)
        return tagger

    def _entry(self, spelled: str) -> int:
        if spelled in self._entries and not spelled.startswith(" "):
            return self._entries[spelled]
        known = [name for name in emissions.signatures(spelled) if name in self._entries]
        return self._entries[known[-1]]

    def _lattice(self, sentences: Words) -> tuple[Lattice, np.ndarray]:
        """The candidates with P(tag | word) P(case | tag), and what the context model sees."""
        emit = self._emit
        types: dict[str, int] = {}
        tokens = [types.setdefault(word, len(types)) for words in sentences for word in words]
        spelled = [emissions.spelling(word) for word in types]
        known = np.array([(self._entry(w), context.code(w), context.code(w[-3:])) for w in spelled])
        entries, cases = known[tokens, 0], _cases(sentences)
        sizes = emit.first_choice[entries + 1] - emit.first_choice[entries]
        first_choice = np.concatenate([[0], np.cumsum(sizes)])
        choices = np.repeat(emit.first_choice[entries] - first_choice[:-1], sizes)
        choices += np.arange(len(choices))
        tags = emit.choice_tag[choices]
        weights = emit.choice_probability[choices]
        weights *= emit.case_probability[tags, np.repeat(cases, sizes)]
        views = np.empty((len(tokens), len(context.VIEWS)), np.uint64)
        views[:, [context.WORD, context.ENDING]] = known[tokens, 1:]
        views[:, context.CASE] = cases + 1
        views[:, [context.POS, context.IS_VERB]] = self._pos_views[emit.likeliest[entries]]
        first_word = np.cumsum([0, *map(len, sentences)])
        return Lattice(first_word, first_choice, tags, weights), views

    def lattice(self, sentences: Words) -> Lattice:
        """The likely frames of each word, weighted in proportion to their emissions."""
        lattice, views = self._lattice(sentences)
        first_choice, tags, weights = lattice[1:]
        prior = self._move.unigram[tags]
        if self._near is not None:
            seen = context.probabilities(self._near, views, lattice)
            weights = weights**_WORD_POWER * seen**_CONTEXT_POWER
        top = np.repeat(np.maximum.reduceat(weights, first_choice[:-1]), np.diff(first_choice))
        kept = weights >= top * _LEAST_SHARE
        first_choice = np.concatenate([[0], np.cumsum(kept)])[first_choice]
        weights = (weights / top / prior)[kept].astype(np.float32)
        return Lattice(lattice.first_word, first_choice, tags[kept], weights)

    def tag(self, sentences: Words) -> list[list[str]]:
        """The best sequence of frames for each sentence."""
        tagged = []
        for start in range(0, len(sentences), _BATCH):
            batch = sentences[start : start + _BATCH]
            tags = []
            if any(batch):
                tags = transitions.viterbi(self._move, self.lattice(batch), _BEAM).tolist()
            frames = (self.frames[tag] for tag in tags)
            tagged += [[next(frames) for _ in words] for words in batch]
        return tagged

    def without_neighbours(self) -> TrigramTagger:
        """The paper's model, whose emissions depend on the word alone."""
        return TrigramTagger(self.frames, list(self._entries), self._emit, self._move)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        meta = {"frames": self.frames, "entries": list(self._entries)}
        arrays = self._emit._asdict() | self._move._asdict()
        if self._near is not None:
            arrays |= {"weights": self._near.weights.astype(np.float16), "parts": self._near.parts}
        return meta, arrays

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> TrigramTagger:
        # Copies: kernels are compiled for writable arrays, and would be again for mapped ones.
        emit = _Emissions(*(np.array(arrays[name]) for name in _Emissions._fields))
        move = Transitions(*(np.array(arrays[name]) for name in Transitions._fields))
        frames, entries, near = meta["frames"], meta["entries"], None
        require(are_strings(frames) and are_strings(entries) and " " in entries, "the supertagger")
        require(emit.fit(len(frames), len(entries)) and move.fit(len(frames)), "the supertagger")
        if "weights" in arrays:
            near = Context(arrays["weights"].astype(np.float32), np.array(arrays["parts"]))
            weights, parts = near
            require(weights.ndim == 1 and are_finite(weights), "weights")
            shaped = is_array(parts, np.uint32, len(frames), None) and parts.size
            require(shaped and are_indices(parts, len(weights)), "parts")
        return cls(frames, entries, emit, move, near)


def _cases(sentences: Words) -> np.ndarray:
    return np.array([emissions.case(w, n == 0) for words in sentences for n, w in enumerate(words)])
