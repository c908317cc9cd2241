"""Brutus's six local features, read off a packed chart without enumerating its parses.

A candidate is a predicate and a word as some derivations see them: with one category for the
predicate, and one dependency between the two or none. Its weight is the share of the derivations
that see them so. A single parse is the case where every share is 0 or 1.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ccg import Category, Forests

# The columns of `Candidates.features`; each name is also the prefix of its values.
COLUMNS = ("left", "word", "right", "predicate", "side", "category", "detail", "dependency")
SYNTAX = COLUMNS.index("category")  # the columns from here on need a parse
DEPENDENCY = COLUMNS.index("dependency")
NO_DEPENDENCY = "dependency none"


class Candidates(NamedTuple):
    """Pairs of a predicate and a word, with an entry for each in every array."""

    frame: np.ndarray  # the predicate's place in the list of predicates
    word: np.ndarray  # counted over the whole batch
    linked: np.ndarray  # whether there is a dependency
    weight: np.ndarray
    features: np.ndarray  # [candidates, columns]


def dependency_name(category: Category, slot: int, from_predicate: bool) -> str:
    return f"dependency {category} {slot} {'->' if from_predicate else '<-'}"


def ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the members of half-open ranges: which range each is from, and its value."""
    sizes = ends - starts
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(sizes) + sizes)[owner]


def join(keys: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return every pair of places (i, j) with keys[i] == others[j]."""
    order = np.argsort(others, kind="stable")
    ordered = others[order]
    i, j = ranges(np.searchsorted(ordered, keys), np.searchsorted(ordered, keys, "right"))
    return i, order[j]


def candidates(
    forests: Forests,
    entries: np.ndarray,
    dependencies: np.ndarray,
    words: Sequence[Sequence[str]],
    predicates: np.ndarray,
    names: Sequence[str],
    number: Callable[[str], int],
    floor: float = 0.02,
    unlinked: np.ndarray | None = None,
) -> Candidates:
    """List the candidates whose weight is above `floor`.

    `entries` and `dependencies` are shares of the derivations, `predicates` are words of the
    batch, `names` are their lemmas, and `number` gives each feature value its number. Where
    `dependencies` are counts of edges, `unlinked` is that of their `EdgeCounts`.
    """
    lattices = forests.lattices
    inventory, offsets = lattices.categories, lattices.sentence_offsets.astype(np.int64)

    # A reading is a predicate with one of its categories.
    frame, entry = ranges(lattices.word_offsets[predicates], lattices.word_offsets[predicates + 1])
    likely = entries[entry] > floor
    frame, share, category = frame[likely], entries[entry[likely]], lattices.tags[entry[likely]]
    place = predicates[frame]
    sentence = np.searchsorted(offsets, place, "right") - 1
    reading, word = ranges(offsets[sentence], offsets[sentence + 1])
    first_pair = np.searchsorted(reading, np.arange(len(frame))) - offsets[sentence]

    live = np.flatnonzero(dependencies > 0)
    base = offsets[forests.dep_sentence[live]]
    functor, argument = base + forests.dep_functor[live], base + forests.dep_argument[live]
    functor_category = forests.dep_category[live].astype(np.int64)
    out, out_dep = join(
        place * len(inventory) + category, functor * len(inventory) + functor_category
    )
    # An edge does not know its argument's lexical category, so share the weight out among them.
    into, into_dep = join(place, argument)
    pair = np.append(first_pair[out] + argument[out_dep], first_pair[into] + functor[into_dep])
    dependency = live[np.append(out_dep, into_dep)]
    weight = dependencies[dependency] * np.append(np.ones(len(out)), share[into])
    kinds = np.stack(
        [
            forests.dep_category[dependency],
            forests.dep_slot[dependency],
            np.arange(len(pair)) < len(out),
        ],
        axis=1,
    )

    if unlinked is None:
        rest = share[reading] - np.bincount(pair, weight, len(word))
    else:
        rest = unlinked[frame[reading], word - offsets[sentence[reading]]]
    pair, weight = np.append(pair, np.arange(len(word))), np.append(weight, rest)
    kept = np.flatnonzero((weight > floor) & (word[pair] != place[reading[pair]]))
    kept = kept[np.argsort(pair[kept], kind="stable")]  # the same order in any batch
    reading, word, linked = reading[pair[kept]], word[pair[kept]], kept < len(kinds)

    def numbered(values: np.ndarray, name: Callable[..., str]) -> np.ndarray:
        """Name each distinct row once."""
        distinct, inverse = np.unique(values, axis=0, return_inverse=True)
        return np.array([number(name(*row)) for row in distinct.tolist()], int)[inverse.ravel()]

    features = np.empty((len(kept), len(COLUMNS)), np.int32)
    lowered = [["", *(w.lower() for w in row), ""] for row in words]
    for column in range(3):
        window = [w for row in lowered for w in row[column : len(row) - 2 + column]]
        features[:, column] = np.array([number(f"{COLUMNS[column]} {w}") for w in window])[word]
    features[:, 3] = np.array([number(f"predicate {name}") for name in names], int)[frame[reading]]
    features[:, 4] = np.where(word < place[reading], number("side before"), number("side after"))
    features[:, 5] = numbered(category[:, None], lambda c: f"category {inventory[c]}")[reading]
    features[:, 6] = numbered(category[:, None], lambda c: f"detail {inventory[c].target.feature}")[
        reading
    ]
    features[:, 7] = number(NO_DEPENDENCY)
    features[linked, 7] = numbered(
        kinds[kept[linked]], lambda c, slot, out: dependency_name(inventory[c], slot, out)
    )
    return Candidates(frame[reading], word, linked, weight[kept], features)
