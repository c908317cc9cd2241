"""Signs: categories whose parts carry head variables, and what unifying two of them does.

A sign says nothing of particular words. A constituent pairs it with one *value* for each of its
first variables: the words that head that part, or the slots that wait for those words. A `Recipe`
says how a rule makes a parent's values and dependencies from its children's, so the kernels
follow recipes and never look at categories.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ccg.category import Category


class Sign(NamedTuple):
    """A category, and which of its parts share a head."""

    category: Category
    variables: tuple[int, ...]  # one for each atom and slash, in prefix order; 0 is the head
    filled: tuple[bool, ...]  # for each variable with a value: head words, or else waiting slots


class Recipe(NamedTuple):
    """A source is a child's value, numbered 2 * variable + (0 for the left or only child, or 1)."""

    values: tuple[tuple[int, ...], ...]  # each of the parent's values is a union of sources
    fills: tuple[tuple[int, int], ...]  # (waiting slots, head words): each pair is a dependency


Outcome = tuple[Sign, Recipe]


def renumber(variables: Sequence[int], valued: Sequence[int]) -> tuple[int, ...]:
    """Number the variables canonically, `valued` first, so that equal signs compare equal."""
    numbers = {variable: number for number, variable in enumerate(valued)}
    return tuple([numbers.setdefault(variable, len(numbers)) for variable in variables])


def keep(sign: Sign, side: int, category: Category) -> Outcome:
    """Pass one child's values up unchanged, under a `category` of the same shape."""
    values = tuple([(2 * variable + side,) for variable in range(len(sign.filled))])
    return Sign(category, sign.variables, sign.filled), Recipe(values, ())


def cancel(
    primary: Sign, secondary: Sign, degree: int, side: int, open_atoms: frozenset[str]
) -> Outcome | None:
    """``X|Y  Y|Z1..|Zn  =>  X|Z1..|Zn`` for n = `degree`; `side` is the primary's."""
    functor, given, outer = primary.category, secondary.category, []
    for _ in range(degree):
        outer.append(given)
        given = given.result
    if not functor.argument.matches(given):
        return None
    category = functor.result
    for part in reversed(outer):
        category = Category.functor(category, part.slash, part.argument)
    ours, theirs = _apart(primary, secondary, side)
    cut = 1 + functor.result.size
    variables = ours[1:2] * degree + ours[1:cut] + theirs[degree + given.size :]
    sought, found = (functor.argument, ours[cut:]), (given, theirs[degree:])
    head = ours[0] if primary.filled else theirs[0]  # a unary rule has no word of its own
    children = (secondary, primary) if side else (primary, secondary)
    return _unify(children, sought, found, category, variables, head, open_atoms)


def coordinate(left: Sign, right: Sign, open_atoms: frozenset[str]) -> Outcome | None:
    """``X  X[conj]  =>  X``: heads and waiting slots of both conjuncts are pooled."""
    category, other = left.category, right.category.conjunct
    if not category.matches(other):
        return None
    ours, theirs = _apart(left, right, 0)
    return _unify((left, right), (category, ours), (other, theirs), category, ours, 0, open_atoms)


def _apart(first: Sign, second: Sign, side: int) -> tuple[list[int], list[int]]:
    """Both signs' variables, numbered as sources are."""
    return [2 * v + side for v in first.variables], [2 * v + 1 - side for v in second.variables]


def _unify(
    children: tuple[Sign, Sign],
    sought: tuple[Category, list[int]],
    found: tuple[Category, list[int]],
    category: Category,
    variables: list[int],
    default_head: int,
    open_atoms: frozenset[str],
) -> Outcome | None:
    # Union-find, flattened as it goes: there are only a handful of variables.
    root: dict[int, int] = {}
    for a, b in zip(sought[1], found[1], strict=False):
        a, b = root.setdefault(a, a), root.setdefault(b, b)
        if a != b:
            for variable, old in root.items():
                if old == b:
                    root[variable] = a
    variables = [root.get(v, v) for v in variables]

    if sought[0] is not found[0]:
        # An open feature rides on its atom's variable: that is how S/S hands S[dcl] on.
        features: dict[int, Category] = {}
        for (at, x), (_, y) in zip(sought[0].atoms, found[0].atoms, strict=True):
            if x is not y and x.name in open_atoms:
                atom = x if x.feature else y
                if features.setdefault(root[sought[1][at]], atom) is not atom:
                    return None
        if features:
            bound = [(atom, features.get(variables[at], atom)) for at, atom in category.atoms]
            category = category.with_atoms(new if new.bare is old else old for old, new in bound)

    heads: dict[int, tuple[int, ...]] = {}
    waiting: dict[int, tuple[int, ...]] = {}
    for side, child in enumerate(children):
        for number, filled in enumerate(child.filled):
            source, sources = 2 * number + side, heads if filled else waiting
            variable = root.get(source, source)
            sources[variable] = (*sources.get(variable, ()), source)
    fills = [
        (slot, head) for v in waiting if v in heads for slot in waiting[v] for head in heads[v]
    ]
    if variables[0] not in heads:
        variables[0] = root.get(default_head, default_head)
    valued = [v for v in dict.fromkeys(variables) if v in heads or v in waiting]
    return (
        Sign(category, renumber(variables, valued), tuple([v in heads for v in valued])),
        Recipe(tuple([heads.get(v) or waiting[v] for v in valued]), tuple(fills)),
    )
