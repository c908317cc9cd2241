"""The Lightweight Dependency Analyzer: from one tree frame a word to a partial dependency parse.

Modifier trees find their arguments and what they modify first, and the other trees their
arguments second. Each link goes to the nearest word that the frames allow, and is not made if it
would cross another or close a cycle.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit
from supertag.ltag.extraction import Analysis
from supertag.ltag.frames import ANY, tree_frame
from supertag.treebank.english import PUNCTUATION

_NO_LABEL = -1


class _Tables(NamedTuple):
    """What each frame offers and needs, with labels as integers."""

    root: np.ndarray  # the label under which an initial tree substitutes
    foot: np.ndarray  # the label that a modifier tree adjoins to
    step: np.ndarray  # -1 if the foot is on the left, +1 on the right, 0 without one
    late: np.ndarray  # punctuation, linked last so that it never blocks a word
    projects: np.ndarray  # [frame, label]: can others adjoin there?
    slots: np.ndarray  # [frame, slot]: labels from left to right
    left: np.ndarray  # how many of the slots precede the anchor
    arity: np.ndarray  # how many slots there are


@jit
def _descends(heads: np.ndarray, word: int, ancestor: int) -> bool:
    while word >= 0 and word != ancestor:
        word = heads[word]
    return word == ancestor


@jit
def _link(heads: np.ndarray, reach: np.ndarray, head: int, dependent: int) -> None:
    """`reach[0]` and `reach[1]` hold the farthest word that each is linked to on either side."""
    heads[dependent] = head
    first, last = min(head, dependent), max(head, dependent)
    reach[0, last], reach[1, first] = min(reach[0, last], first), max(reach[1, first], last)


@jit
def _advance(reach: np.ndarray, origin: int, word: int, step: int) -> int:
    """The next word after `word` that `origin` can link to without crossing a link, or -1."""
    ahead, behind = (step + 1) // 2, (1 - step) // 2
    if word != origin:
        if (reach[behind, word] - origin) * step < 0:
            return -1
        if reach[ahead, word] != word:
            return reach[ahead, word]
    return word + step if 0 <= word + step < reach.shape[1] else -1


@jit
def _fill(
    t: _Tables,
    tags: np.ndarray,
    heads: np.ndarray,
    slots: np.ndarray,
    reach: np.ndarray,
    word: int,
    step: int,
) -> None:
    """Fill the slots on one side of a word, from the anchor outwards."""
    tag, last = tags[word], word
    slot = t.left[tag] if step > 0 else t.left[tag] - 1
    while 0 <= slot < t.arity[tag]:
        other = _advance(reach, word, last, step)
        while other >= 0:
            free = heads[other] < 0 and t.root[tags[other]] == t.slots[tag, slot]
            if free and not _descends(heads, word, other):
                _link(heads, reach, word, other)
                slots[other], last = slot, other
                break
            if other == heads[word]:  # a phrase may not reach over the word that it hangs from
                break
            other = _advance(reach, word, other, step)
        slot += step


@jit
def _adjoin(t: _Tables, tags: np.ndarray, heads: np.ndarray, reach: np.ndarray, word: int) -> None:
    """Link a modifier to the nearest word that projects its foot, with no crossing or cycle."""
    tag = tags[word]
    step = t.step[tag]
    other = _advance(reach, word, reach[(step + 1) // 2, word], step)
    while other >= 0:
        if t.projects[tags[other], t.foot[tag]]:
            covered = min(word, other) < heads[other] < max(word, other)
            if not covered and not _descends(heads, other, word):
                _link(heads, reach, other, word)
                return
        other = _advance(reach, word, other, step)


@jit
def _analyse(t: _Tables, all_tags: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each word's head and the slot that it fills there [2, words], or -1."""
    links = np.full((2, len(all_tags)), -1, np.int32)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        tags, heads, slots = all_tags[start:end], links[0, start:end], links[1, start:end]
        reach = np.empty((2, len(tags)), np.int64)
        for word in range(len(tags)):
            reach[0, word] = reach[1, word] = word
        for modifiers in (True, False):
            # English branches to the right, so an inner phrase is a later one.
            for step in (1, -1):
                for count in range(len(tags)):
                    word = len(tags) - 1 - count if step > 0 else count
                    if (t.step[tags[word]] != 0) == modifiers:
                        _fill(t, tags, heads, slots, reach, word, step)
            for step in (-1, 1):
                for count in range(len(tags)):
                    word = len(tags) - 1 - count if step > 0 else count
                    if t.step[tags[word]] == step and t.late[tags[word]] != modifiers:
                        _adjoin(t, tags, heads, reach, word)
    return links


class DependencyAnalyzer:
    """The LDA for an inventory of tree frames."""

    def __init__(self, frames: Sequence[str]) -> None:
        self._numbers = {frame: number for number, frame in enumerate(frames)}
        parsed = [tree_frame(frame) for frame in frames]
        names = {node.label for frame in parsed for node in frame.tree.nodes()}
        names |= {ANY, *(slot.filler for frame in parsed for slot in frame.slots)}
        labels = {name: number for number, name in enumerate(sorted(names))}
        projects = np.zeros((len(frames), len(labels)), np.bool_)
        slots = np.zeros((len(frames), max((len(f.slots) for f in parsed), default=0)), np.int32)
        for number, frame in enumerate(parsed):
            projects[number, [labels[label] for label in frame.projections]] = True
            projects[number, labels[ANY]] = frame.foot is None
            slots[number, : len(frame.slots)] = [labels[slot.filler] for slot in frame.slots]

        def column(values: list[int]) -> np.ndarray:
            return np.array(values, np.int32)

        self._tables = _Tables(
            root=column([_NO_LABEL if f.foot else labels[f.tree.label] for f in parsed]),
            foot=column([labels[f.foot.label] if f.foot else _NO_LABEL for f in parsed]),
            step=column([-1 if f.foot_before else int(f.foot is not None) for f in parsed]),
            late=np.array([f.pos in PUNCTUATION and not f.slots for f in parsed], np.bool_),
            projects=projects,
            slots=slots,
            left=column([sum(slot.before for slot in frame.slots) for frame in parsed]),
            arity=column([len(frame.slots) for frame in parsed]),
        )

    def analyse(self, sentences: Sequence[Sequence[str]]) -> list[Analysis]:
        """Link the words of each sentence, given as its frames from the inventory."""
        tags = np.array([self._numbers[f] for frames in sentences for f in frames], np.int32)
        offsets = np.cumsum([0, *map(len, sentences)])
        heads, slots = _analyse(self._tables, tags, offsets).tolist()
        bounds = zip(sentences, offsets.tolist(), offsets[1:].tolist(), strict=False)
        return [Analysis(frames, heads[a:b], slots[a:b]) for frames, a, b in bounds]
