"""Forests that carry their own scores, and forests put together from several parses."""

import numpy as np

from ccg import Forests, Lattices
from ccg.forests import kernels
from ccg.forests.packed import FIELDS
from ccg.parsing.lattices import frozen, offsets_of


def rescored(
    forests: Forests,
    spans: np.ndarray,
    dependencies: np.ndarray | None = None,
    edges: np.ndarray | None = None,
) -> Forests:
    """The same forests with these log scores taken off their edges' penalties.

    `best`, `kbest` and `marginals` then need no arguments, and a chart file keeps the scores.
    """
    scores = np.zeros(len(forests.edge_parent)) if edges is None else edges.copy()
    entries = frozen(np.zeros(len(forests.lattices.tags)), np.float64)
    links = frozen(() if dependencies is None else dependencies, np.float64)
    kernels.add_scores(forests.graph, entries, frozen(spans, np.float64), links, 1.0, 0.0, scores)
    arrays = forests.arrays | {"edge_penalty": -scores}
    return Forests(forests.grammar, forests.lattices, forests.categories, arrays)


def runs(offsets: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members of the `chosen` runs, in that order, and their new offsets."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    new = offsets_of(sizes)
    return np.arange(new[-1]) + np.repeat(offsets[chosen] - new[:-1], sizes), new


def replaced(old: Forests, new: Forests, sentences: np.ndarray, lattices: Lattices) -> Forests:
    """`old` over these `lattices`, with `new[k]` in place of `sentences[k]` unless that is -1."""
    order = np.arange(len(old))
    order[sentences[sentences >= 0]] = len(old) + np.flatnonzero(sentences >= 0)
    categories = sorted({*old.categories, *new.categories})
    numbers = {category: number for number, category in enumerate(categories)}
    both = [
        part.arrays
        | {"node_category": np.array([*map(numbers.get, part.categories), -1])[part.node_category]}
        for part in (old, new)
    ]
    arrays = {"status": np.concatenate([old.status, new.status])[order]}
    for group, names in FIELDS.items():
        sizes = np.concatenate([np.diff(part[f"{group}_offsets"]) for part in both])
        rows, arrays[f"{group}_offsets"] = runs(offsets_of(sizes), order)
        arrays |= {name: np.concatenate([part[name] for part in both])[rows] for name in names}
    return Forests(old.grammar, lattices, categories, arrays)
