"""Heads from spans and spans from heads, by the phrases of the best derivation."""

from collections.abc import Sequence

import numpy as np

from ccg.base.jit import jit
lazy from ccg import Trees


class Phrases:
    """For each word of a batch, the widest constituent whose content head it is."""

    def __init__(self, first: np.ndarray, last: np.ndarray, marks: np.ndarray) -> None:
        """`marks` tells which words are punctuation."""
        self.first, self.last, self.marks = first, last, marks

    @classmethod
    def of(cls, trees: Trees, marks: np.ndarray) -> Phrases:
        (start, end), starts = trees.phrases(), trees.forests.lattices.sentence_offsets
        shift = starts[:-1].repeat(np.diff(starts))
        return cls(shift + start, shift + end - 1, marks)

    def heads(self, spans: np.ndarray) -> np.ndarray:
        """For rows (first, last): the word whose phrase covers most of it; of equals, the last."""
        heads = spans[:, 0].copy()
        _heads(spans, self.first, self.last, self.marks, heads)
        return heads

    def spans(self, predicate: int, heads: Sequence[int]) -> list[tuple[int, int]]:
        """(first, last) for each head: its phrase, cut short of the predicate and the others."""
        taken = {predicate, *heads}
        found = {}
        # Narrow phrases first, as a wide one may hold them: "the man [who] left".
        for head in sorted(heads, key=lambda word: self.last[word] - self.first[word]):
            low, high = int(self.first[head]), int(self.last[head])
            first = last = head
            while first > low and first - 1 not in taken:
                first -= 1
            while last < high and last + 1 not in taken:
                last += 1
            while low < first < head and self.marks[first]:
                first += 1
            while head < last < high and self.marks[last]:
                last -= 1
            taken.update(range(first, last + 1))
            found[head] = first, last
        return [found[head] for head in heads]


@jit
def _heads(
    spans: np.ndarray, first: np.ndarray, last: np.ndarray, marks: np.ndarray, heads: np.ndarray
) -> None:
    for k in range(len(spans)):
        most = -1
        for word in range(spans[k, 0], spans[k, 1] + 1):
            covered = min(last[word], spans[k, 1]) - max(first[word], spans[k, 0])
            if covered >= most and not marks[word]:
                heads[k], most = word, covered
