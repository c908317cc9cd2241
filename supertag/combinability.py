"""Baldridge's (2008) grammar-informed start: neighbours whose categories combine are likelier.

This follows the reimplementation by Garrette, Dyer, Baldridge and Smith (2014).
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ccg import Category

_COMBINABLE_SHARE = 0.95


def _reductions(category: Category, slash: str) -> list[Category]:
    """The category, and what it becomes as it takes its arguments on the far side."""
    forms = [category]
    while forms[-1].slash == slash:
        forms.append(forms[-1].result)
    return forms


def _wanted(forms: list[Category]) -> list[Category]:
    return [] if forms[-1].is_atom else [forms[-1].argument]


def _offered(forms: list[Category]) -> list[Category]:
    noun = forms[-1].is_atom and forms[-1].name == "N"
    return [*forms, Category.atom("NP")] if noun else forms


def _matching(
    wanted: list[list[Category]], offered: list[list[Category]]
) -> Callable[[int], list[int]]:
    """Return a function from a tag to the tags that offer what it wants."""
    offers: dict[Category, list[tuple[Category, int]]] = defaultdict(list)
    for tag, forms in enumerate(offered):
        for form in forms:
            offers[form.bare].append((form, tag))
    takers = {
        want: [tag for form, tag in offers[want.bare] if form.matches(want)]
        for want in {want for wants in wanted for want in wants}
    }
    return lambda tag: [other for want in wanted[tag] for other in takers[want]]


def combinable(categories: Sequence[Category]) -> np.ndarray:
    """Say whether each category can combine with each that follows it.

    Row and column 0 are the sentence boundary. Harmonic composition needs no case of its own:
    it succeeds just where application does once the secondary category is reduced.
    """
    lefts = [_reductions(category, "\\") for category in categories]
    rights = [_reductions(category, "/") for category in categories]
    crossed = [_offered(forms) + [f.result for f in forms if f.slash == "/"] for forms in lefts]
    forward = _matching([_wanted(forms) for forms in lefts], [_offered(f) for f in rights])
    backward = _matching([_wanted(forms) for forms in rights], crossed)
    table = np.zeros((len(categories) + 1,) * 2, bool)
    table[0, 1:] = [forms[-1].is_atom for forms in rights]
    table[1:, 0] = [forms[-1].is_atom for forms in lefts]
    for tag in range(len(categories)):
        table[1:, 1:][tag, forward(tag)] = True
        table[1:, 1:][backward(tag), tag] = True
    return table


def informed_transitions(tags: Sequence[str]) -> np.ndarray:
    """Mix combinability and a bias to small categories, half each. Tag 0 is the boundary."""
    categories = [Category.parse(tag) for tag in tags[1:]]
    table = combinable(categories)
    yes = table.sum(axis=1, keepdims=True)
    no = len(table) - yes
    fit = np.where(
        table, _COMBINABLE_SHARE / np.maximum(yes, 1), (1 - _COMBINABLE_SHARE) / np.maximum(no, 1)
    )
    small = 1 / np.array([1, *(category.size for category in categories)])
    return (fit / fit.sum(axis=1, keepdims=True) + small / small.sum()) / 2
