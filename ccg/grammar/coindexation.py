"""Which parts of a category share a head, worked out from its shape.

- A modifier ``X|X`` shares everything between its argument and its result.
- The missing ``NP`` of a clausal argument is the object found just before it, or else the nearest
  nominal argument still to come. That gives control, raising, auxiliaries and relative pronouns.
- Any other result is headed by the word itself.

A grammar file's ``index`` lines are the exceptions.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ccg.category import Category
from ccg.grammar.rules import Rule
from ccg.grammar.signs import Sign, renumber

_LABEL = re.compile(r"_([a-z])(?![\w])")
_PIECES = re.compile(r"[^()/\\]+")


class Markup(NamedTuple):
    """An exception: a label or "" for each atom, and the slots that make no dependency."""

    category: Category
    labels: tuple[str, ...]
    silent: frozenset[int]

    @staticmethod
    def parse(text: str, silent: Sequence[int] = ()) -> Markup:
        labels = ["".join(_LABEL.findall(atom)) for atom in _PIECES.findall(text)]
        return Markup(Category.parse(_LABEL.sub("", text)), tuple(labels), frozenset(silent))


def is_modifier(category: Category) -> bool:
    return bool(category.slash) and category.result is category.argument


def is_raised(category: Category, source: Category) -> bool:
    """Whether `category` is ``T/(T\\source)`` or ``T\\(T/source)``."""
    return (
        bool(category.slash)
        and category.argument.slash not in ("", category.slash)
        and category.argument.result is category.result
        and category.argument.argument.matches(source)
    )


def unary_rule(source: Category, result: Category) -> Rule:
    if not is_raised(result, source):
        return Rule.UNARY
    return Rule.FORWARD_RAISING if result.slash == "/" else Rule.BACKWARD_RAISING


class _Indexer:
    """Gives out the variables of one category, in prefix order."""

    def __init__(self, exceptions: Sequence[Markup]) -> None:
        self.exceptions = exceptions
        self.fresh = count(1)
        self.slots: dict[int, int] = {}  # variable -> the slot that waits for it

    def index(self, category: Category, head: int, outer: int | None = None) -> list[int]:
        """`head` is 0 along the word's own spine; `outer` is an object found just before."""
        if not category.slash:
            return [head]
        for markup in self.exceptions:
            if category.fits(markup.category) and category.size == markup.category.size:
                variables = self._marked(category, head, iter(markup.labels), {"w": head})
                variables[0] = head
                for slot, variable in argument_variables(category, variables):
                    if head == 0 and slot not in markup.silent:
                        self.slots[variable] = slot
                return variables
        own = next(self.fresh)
        argument = self.index(category.argument, own)
        if head == 0:
            self.slots[own] = category.arity
        if is_modifier(category):
            return [head, *argument, *argument]
        result = self.index(category.result, head, own if category.argument.name == "NP" else None)
        if _has_gap(category.argument):
            nominals = (
                variable
                for slot, variable in argument_variables(category.result, result)
                if category.arguments[slot - 1].name in ("NP", "N")
            )
            argument[-1] = next(nominals, argument[-1]) if outer is None else outer
        return [head, *result, *argument]

    def raised(self, category: Category) -> list[int]:
        shared = self.index(category.result, next(self.fresh))
        return [0, *shared, shared[0], *shared, *self.index(category.argument.argument, 0)]

    def _marked(
        self, category: Category, head: int, labels: Iterator[str], named: dict[str, int]
    ) -> list[int]:
        if not category.slash:
            label = next(labels)
            return [named.setdefault(label, next(self.fresh)) if label else head]
        result = self._marked(category.result, head, labels, named)
        argument = self._marked(category.argument, next(self.fresh), labels, named)
        return [head if result[0] == argument[0] else result[0], *result, *argument]


def _has_gap(category: Category) -> bool:
    return category.target.name == "S" and bool(category.slash) and category.argument.name == "NP"


def argument_variables(category: Category, variables: list[int]) -> Iterator[tuple[int, int]]:
    """Each argument's slot and head variable, from the outermost in."""
    for depth in range(category.arity):
        yield category.arity, variables[depth + 1 + category.result.size]
        category = category.result


def lexical_sign(
    category: Category, exceptions: Sequence[Markup], *, raised: bool = False
) -> tuple[Sign, tuple[int, ...]]:
    """A word's sign, and for each of its values the waiting slot, or 0 for the word itself."""
    indexer = _Indexer(exceptions)
    variables = indexer.raised(category) if raised else indexer.index(category.conjunct, 0)
    valued = [v for v in dict.fromkeys(variables) if v == 0 or v in indexer.slots]
    sign = Sign(category, renumber(variables, valued), tuple(v == 0 for v in valued))
    return sign, tuple(indexer.slots.get(v, 0) for v in valued)


def rule_sign(source: Category, result: Category, exceptions: Sequence[Markup]) -> Sign:
    """The rule ``source => result`` as a silent word ``result/source``, headed by its argument."""
    indexer, functor = _Indexer(exceptions), Category.functor(result, "/", source)
    if is_raised(result, source):
        variables = indexer.raised(result)
        variables = [0, *variables, *variables[-source.size :]]
    else:
        variables = indexer.index(functor, 0)
        variables = [0 if v == variables[1 + result.size] else v for v in variables]
    return Sign(functor, renumber(variables, ()), ())
