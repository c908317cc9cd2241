"""Penn Treebank trees, and the reader of their bracket notation."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import lru_cache

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError

EMPTY = "-NONE-"
MAX_DEPTH = 150  # the code that walks trees recurses; real trees stay under 50

_TOKEN = re.compile(r"[()]|[^\s()]+")
_WRAPPERS = ("", "TOP", "ROOT")
_INDEXED = re.compile(r"(.*)-(\d+)")


class Kind(Enum):
    """What a node is to its parent."""

    HEAD = "head"
    COMPLEMENT = "complement"
    ADJUNCT = "adjunct"
    AUXILIARY = "auxiliary"
    COORDINATOR = "coordinator"  # the word or comma that brings in the next conjunct
    CONJUNCT = "conjunct"  # any but the first, which is the head
    PUNCTUATION = "punctuation"


class Tree:
    """A phrase, or a leaf: a POS `label` with its `word`.

    `NP-SBJ-1` has label "NP", `tags` {"SBJ"} and `index` 1; the empty element `*T*-1` has word
    "*T*" and `index` 1. `start` and `end` count words, so an empty node has `start == end`.
    `kind` and `passive` are set by `analyse`.
    """

    __slots__ = ("children", "end", "index", "kind", "label", "passive", "start", "tags", "word")

    def __init__(self, label: str, children: Iterable[Tree] = (), word: str | None = None) -> None:
        self.label, self.children, self.word = label, list(children), word
        self.tags: frozenset[str] = frozenset()
        self.index: int | None = None
        self.start: int = self.children[0].start if self.children else 0
        self.end: int = self.children[-1].end if self.children else 0
        self.kind, self.passive = Kind.HEAD, False

    @property
    def is_empty(self) -> bool:
        return self.start == self.end

    @property
    def head(self) -> Tree:
        """The head child of an analysed phrase."""
        return next(child for child in self.children if child.kind is Kind.HEAD)

    @property
    def anchor(self) -> Tree:
        """The leaf that heads an analysed node."""
        return self.head.anchor if self.children else self

    def nodes(self) -> Iterator[Tree]:
        """This node and all below it, parents first, from left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children[::-1]

    def leaves(self) -> list[Tree]:
        """The leaves that are words, without the empty elements."""
        return [node for node in self.nodes() if node.word is not None and node.label != EMPTY]

    def renumber(self, start: int = 0) -> int:
        """Set the spans of this tree, and return its end."""
        self.start = start
        for child in self.children:
            start = child.renumber(start)
        self.end = start + (self.word is not None and self.label != EMPTY)
        return self.end

    def copy(self) -> Tree:
        twin = Tree(self.label, [child.copy() for child in self.children], self.word)
        twin.tags, twin.index, twin.start, twin.end = self.tags, self.index, self.start, self.end
        return twin

    def brackets(self, *, bare: bool = False) -> str:
        """The tree on one line; `bare` leaves out function tags and indices."""
        index = "" if bare or self.index is None else f"-{self.index}"
        if self.word is not None:
            return f"({self.label} {self.word}{index})"
        label = self.label if bare else "-".join([self.label, *sorted(self.tags)])
        return f"({label}{index} {' '.join(c.brackets(bare=bare) for c in self.children)})"

    def __repr__(self) -> str:
        return self.brackets()


@lru_cache(maxsize=4096)
def _split_label(text: str) -> tuple[str, frozenset[str], int | None]:
    # "ADVP|PRT" is an annotator's hesitation, and "=2" ties a gapped conjunct to its model.
    label, *rest = re.sub(r"=\d+|\|[A-Z]+", "", text).split("-")
    numbers = [int(part) for part in rest if part.isdecimal()]
    tags = frozenset(part for part in rest if not part.isdecimal())
    return label, tags, numbers[0] if numbers else None


def _node(items: list[str | Tree]) -> Tree:
    """Make a node of what stood between a pair of brackets."""
    label = items.pop(0) if items and isinstance(items[0], str) else ""
    assert isinstance(label, str)
    if len(items) == 1 and isinstance(items[0], str):
        leaf = Tree(label, word=items[0])
        if label == EMPTY and (match := _INDEXED.fullmatch(items[0])):
            leaf.word, leaf.index = match[1], int(match[2])
        return leaf
    children = [item for item in items if isinstance(item, Tree)]
    if not children or len(children) < len(items):
        raise ValueError(f"the bracket ({label} ...) must hold one word, or only other brackets")
    phrase = Tree(label, children)
    phrase.label, phrase.tags, phrase.index = _split_label(label)
    if phrase.label in _WRAPPERS and len(children) > 1:
        phrase.label = "FRAG"
    return phrase


def _parse(lines: Iterable[tuple[int | None, str]], path: StrPath | None) -> Iterator[Tree]:
    stack: list[list[str | Tree]] = []
    opened = None
    for number, line in lines:
        if line.startswith("*x*"):  # the copyright banner of some releases
            continue
        for token in _TOKEN.findall(line):
            if token == "(":
                if not stack:
                    opened = number
                stack.append([])
                if len(stack) > MAX_DEPTH:
                    message = f"this tree is over {MAX_DEPTH} levels deep; look for a missing ')'"
                    raise InputError(message, path, opened)
            elif not stack:
                message = f"{token!r} stands outside any tree; expected Penn brackets"
                raise InputError(message, path, number)
            elif token != ")":
                stack[-1].append(token)
            else:
                try:
                    node = _node(stack.pop())
                except ValueError as error:
                    raise InputError(str(error), path, number) from None
                if stack:
                    stack[-1].append(node)
                    continue
                while node.label in _WRAPPERS and len(node.children) == 1:
                    node = node.children[0]
                if not node.renumber():
                    raise InputError("this tree has no words; remove it", path, opened)
                yield node
    if stack:
        raise InputError("this tree never closes; add the missing ')'", path, opened)


def read_trees(path: StrPath) -> Iterator[Tree]:
    """Yield the trees of a `.mrg` file, without their outer TOP or unlabelled bracket."""
    return _parse(read_lines(path), path)


def parse_tree(text: str) -> Tree:
    """Read one tree in Penn brackets."""
    trees = list(_parse([(None, text)], None))
    if len(trees) != 1:
        raise InputError(f"expected one tree in Penn brackets, but found {len(trees)}")
    return trees[0]
