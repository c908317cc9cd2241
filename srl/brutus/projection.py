"""Between roles on spans, which corpora have, and roles on heads, which Brutus predicts."""

from collections.abc import Iterable

import numpy as np

from ccg import Trees
from srl.sentence import Argument


class Constituents:
    """The best parses of a batch, for walking up from a word. Words count within a sentence."""

    def __init__(self, trees: Trees, offsets: np.ndarray) -> None:
        self._offsets = offsets.tolist()
        self.start, self.end = trees.start.tolist(), trees.end.tolist()
        self.head, self.content = trees.head.tolist(), trees.content.tolist()
        inner = trees.parent >= 0
        self._parent = np.where(inner, trees.parent + trees.offsets[trees.sentence], -1).tolist()
        leaves = np.flatnonzero(trees.end - trees.start == 1)
        leaf = np.empty(offsets[-1], int)
        leaf[offsets[trees.sentence[leaves]] + trees.start[leaves]] = leaves
        self._leaf = leaf.tolist()

    def phrase(
        self, sentence: int, word: int, avoid: Iterable[int] = (), content: bool = False
    ) -> int:
        """Return the highest constituent that the word heads and that holds no word to `avoid`."""
        heads = self.content if content else self.head
        node = self._leaf[self._offsets[sentence] + word]
        while (parent := self._parent[node]) >= 0 and heads[parent] == word:
            if any(self.start[parent] <= other < self.end[parent] for other in avoid):
                break
            node = parent
        return node

    def head_of(self, sentence: int, start: int, end: int) -> int:
        """Return the word of a span that heads the most; the span need not be a constituent."""

        def reach(word: int) -> int:
            node = self.phrase(sentence, word)
            return self.end[node] - self.start[node]

        return max(range(end - 1, start - 1, -1), key=reach)

    def marks_content(self, sentence: int, predicate: int, head: int) -> int:
        """Return 1 if a head is the content word under a function word, -1 for the reverse."""
        above = self.head[self.phrase(sentence, head, [predicate], content=True)] != head
        below = self.content[self.phrase(sentence, head, [predicate])] != head
        return above - below

    def place(self, sentence: int, predicate: int, argument: Argument) -> tuple[int, int, int]:
        """Return the start, end and CCG head of a gold argument."""
        if argument.start is not None and argument.end is not None:
            return (
                argument.start,
                argument.end,
                self.head_of(sentence, argument.start, argument.end),
            )
        assert argument.head is not None
        node = self.phrase(sentence, argument.head, [predicate], content=True)
        return argument.head, argument.head + 1, self.head[node]

    def arguments(
        self, sentence: int, predicate: int, roles: dict[int, tuple[str, float]], content: bool
    ) -> tuple[Argument, ...]:
        """Raise each word's role to its highest phrase without another role or the predicate."""
        full = {word: self.phrase(sentence, word, [predicate]) for word in roles}
        # Each conjunct has the dependency, but the coordination is one argument.
        words = [
            word
            for word in sorted(roles)
            if not any(
                other != word
                and roles[other][0] == roles[word][0]
                and self.start[node] <= word < self.end[node]
                for other, node in full.items()
            )
        ]
        found = []
        for word in words:
            node = self.phrase(sentence, word, [predicate, *(w for w in words if w != word)])
            role, score = roles[word]
            head = self.content[node] if content else word
            found.append(Argument(role, self.start[node], self.end[node], head, score))
        return tuple(found)
