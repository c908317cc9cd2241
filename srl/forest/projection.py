"""Heads from spans and spans from heads, by the phrases of the best derivation."""

from collections.abc import Sequence


class Phrases:
    """For each word of a batch, the widest constituent whose content head it is."""

    def __init__(self, first: list[int], last: list[int], marks: list[int]) -> None:
        self.first, self.last, self.marks = first, last, marks

    def head(self, first: int, last: int) -> int:
        """The word whose phrase covers most of the span; of equals, the last that is no mark."""
        best, most = first, -1
        for word in range(first, last + 1):
            covered = min(self.last[word], last) - max(self.first[word], first)
            if covered >= most and not self.marks[word]:
                best, most = word, covered
        return best

    def spans(self, predicate: int, heads: Sequence[int]) -> list[tuple[int, int]]:
        """(first, last) for each head: its phrase, cut short of the predicate and the others."""
        taken = {predicate, *heads}
        found = {}
        # Narrow phrases first, as a wide one may hold them: "the man [who] left".
        for head in sorted(heads, key=lambda word: self.last[word] - self.first[word]):
            first = last = head
            while first > self.first[head] and first - 1 not in taken:
                first -= 1
            while last < self.last[head] and last + 1 not in taken:
                last += 1
            while first < head and self.marks[first] and first > self.first[head]:
                first += 1
            while last > head and self.marks[last] and last < self.last[head]:
                last -= 1
            taken.update(range(first, last + 1))
            found[head] = first, last
        return [found[head] for head in heads]
