"""Derivations as trees of Python objects, for people and for files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntFlag
from typing import Any, NamedTuple

from ccg.category import Category
from ccg.errors import InputError
from ccg.formats.layout import field
from ccg.grammar.rules import Rule
lazy from ccg.formats.html import CSS, to_html
lazy from ccg.formats.text import to_text

_NODE = re.compile(
    r"\s*(?:\(<T\s+(\S+)\s+(\d)\s+(\d)>|\(<L\s+(\S+)\s+(\S+)\s+\S+\s+(\S+)\s+\S+?\s*>\)|(\)))"
)
_NO_POS = "POS"  # what other parsers write too
_TYPOS = {"((S[b]\\NP)/NP)/": "(S[b]\\NP)/NP"}  # in CCGbank itself


class Status(IntFlag):
    """What a sentence's forest lacks; 0 means nothing. Chart files store these numbers."""

    FRAGMENTS = 1  # no root spans the sentence
    NARROWED = 2  # over budget: the least likely supertags were dropped
    PRUNED = 4  # over budget: only the better derivations were given heads
    CUT = 8  # over budget even with one supertag a word: wide spans were not tried

    @property
    def names(self) -> list[str]:
        return [str(flag.name).lower() for flag in self]


_NOTES = frozendict(
    {
        Status.FRAGMENTS: "no spanning parse, so these are fragments",
        Status.NARROWED: "over budget, so the lattice was narrowed",
        Status.PRUNED: "over budget, so the forest was pruned",
        Status.CUT: "over budget, so wide spans were not tried",
    }
)


class Dependency(NamedTuple):
    """Word `argument` fills a `slot` of word `functor`'s `category`. Slot 1 is the innermost."""

    functor: int
    category: Category
    slot: int
    argument: int


class Derivation:
    """A leaf with a `word`, or a constituent with one or two `children`.

    `head` is the index of the head child. `rule` is None where nobody has said it.
    No method recurses, as a long sentence's tree is deeper than Python's stack.
    """

    __slots__ = ("category", "children", "rule", "head", "word", "pos")

    def __init__(
        self,
        category: Category | str,
        children: Iterable[Derivation] = (),
        rule: Rule | None = None,
        head: int = 0,
        word: str | None = None,
        pos: str | None = None,
    ) -> None:
        self.category, self.children = Category.parse(category), tuple(children)
        self.rule, self.head, self.word, self.pos = rule, head, word, pos
        if len(self.children) not in ((1, 2) if word is None else (0,)):
            raise InputError(f"{self.category} must have a word, or else one or two children")
        if not 0 <= head < max(1, len(self.children)):
            raise InputError(f"{self.category} has no child {head} to be its head")

    @staticmethod
    def leaf(category: Category | str, word: str, pos: str | None = None) -> Derivation:
        return Derivation(category, (), Rule.LEAF, 0, word, pos)

    def walk(self) -> Iterator[Derivation]:
        """Every constituent, from left to right, children before their parent."""
        order, stack = [], [self]
        while stack:
            order.append(stack.pop())
            stack += order[-1].children
        return reversed(order)

    def spans(self, start: int = 0) -> Iterator[tuple[Derivation, int, int]]:
        """`walk`, with each constituent's start and end."""
        starts, end = [], start
        for node in self.walk():
            if not node.children:
                starts.append(end)
                end += 1
            elif len(node.children) == 2:
                starts.pop()
            yield node, starts[-1], end

    def leaves(self) -> list[Derivation]:
        return [node for node in self.walk() if not node.children]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(leaf.word or "" for leaf in self.leaves())

    def to_auto(self) -> str:
        """The tree on one line, as CCGbank writes it."""
        parts = []
        stack: list[Derivation | None] = [self]
        while stack:
            node = stack.pop()
            if node is None:
                parts.append(")")
            elif node.children:
                parts.append(f"(<T {node.category} {node.head} {len(node.children)}>")
                stack += [None, *reversed(node.children)]
            else:
                pos = field(node.pos or _NO_POS)
                parts.append(
                    f"(<L {node.category} {pos} {pos} {field(node.word)} {node.category}>)"
                )
        return " ".join(parts)

    @staticmethod
    def from_auto(line: str) -> Derivation:
        line, at = line.strip(), 0
        stack: list[tuple[str, int, int, list[Derivation]]] = [("", 0, 1, [])]
        while at < len(line):
            if not (match := _NODE.match(line, at)) or (match[7] and len(stack) == 1):
                raise InputError(
                    f"this is not an AUTO tree: cannot read '{line[at : at + 40].strip()}'"
                )
            at = match.end()
            if match[1]:
                stack.append((match[1], int(match[2]), int(match[3]), []))
            elif match[4]:
                category = Category.parse(_TYPOS.get(match[4], match[4]))
                stack[-1][3].append(Derivation.leaf(category, match[6], match[5]))
            else:
                name, head, arity, children = stack.pop()
                if len(children) != arity:
                    raise InputError(
                        f"{name} should have {arity} children, but has {len(children)}"
                    )
                stack[-1][3].append(
                    Derivation(_TYPOS.get(name, name), children, None, head * (arity > 1))
                )
        if len(stack) > 1:
            raise InputError("this AUTO tree lacks a ')'; keep each tree whole and on one line")
        if len(stack[0][3]) != 1:
            raise InputError(f"an AUTO line holds one tree, not {len(stack[0][3])}")
        return stack[0][3][0]

    def as_parse(self) -> Parse:
        return Parse((self,))

    def _key(self) -> tuple[Any, ...]:
        return tuple((x.category, len(x.children), x.head, x.word, x.pos) for x in self.walk())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Derivation) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Derivation {self.category}: {' '.join(self.words)}>"

    def __str__(self) -> str:
        return to_text(self)

    def _repr_html_(self) -> str:
        return self.as_parse()._repr_html_()


@dataclass(frozen=True)
class Parse:
    """One analysis of a sentence: a spanning derivation, or fragments that cover it."""

    fragments: tuple[Derivation, ...]
    dependencies: tuple[Dependency, ...] = ()
    status: Status = Status(0)  # noqa: RUF009
    score: float = 0.0
    id: str | None = None

    @property
    def spanning(self) -> bool:
        return Status.FRAGMENTS not in self.status

    @property
    def note(self) -> str:
        """The status in words; empty if all is well."""
        return "; ".join(_NOTES[flag] for flag in self.status)

    def as_parse(self) -> Parse:
        return self

    def leaves(self) -> list[Derivation]:
        return [leaf for fragment in self.fragments for leaf in fragment.leaves()]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(leaf.word or "" for leaf in self.leaves())

    @property
    def pos(self) -> tuple[str | None, ...]:
        return tuple(leaf.pos for leaf in self.leaves())

    @property
    def supertags(self) -> tuple[Category, ...]:
        return tuple(leaf.category for leaf in self.leaves())

    def __str__(self) -> str:
        return to_text(self)

    def _repr_html_(self) -> str:
        return f"<style>{CSS}</style>{to_html(self)}"
