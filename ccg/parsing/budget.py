"""What a sentence gives up when it is over budget: supertags, or else derivations."""

import numpy as np

from ccg.base.jit import jit
from ccg.parsing import kernels as k
from ccg.parsing.kernels import LAST_EDGE, LEFT, PREVIOUS, RIGHT, STEP
from ccg.parsing.lattices import Lattices, owners

_LOWEST = np.iinfo(np.int64).min


def narrow(lattice: Lattices, kept: np.ndarray) -> bool:
    """Keep each word's best entry, and the half of the others that come nearest to theirs.

    Once few others are left, drop them all. Return whether anything was dropped.
    """
    word, scores = owners(lattice.word_offsets), lattice.scores.clip(-1e30)
    order = np.lexsort((-scores, word))
    best = order[lattice.word_offsets[:-1]]
    place = np.empty(len(word), np.int64)
    place[order] = np.arange(len(word)) - lattice.word_offsets[word]
    others = np.flatnonzero(kept & (place > 0))
    gaps = scores[best[word[others]]] - scores[others]
    keep = min(len(others) // 2, k.DENSE // 2 * len(best)) if 2 * len(others) > len(best) else 0
    kept[others[np.lexsort((place[others], gaps))[keep:]]] = False
    return len(others) > 0


def prune(
    chart: k.Chart, cursor: np.ndarray, entry_scores: np.ndarray, penalties: np.ndarray
) -> None:
    """Keep the better part of the chart's edges; at the least, one best derivation."""
    items, edges = chart.items[: cursor[k.ITEMS]], chart.edges[: cursor[k.EDGES]]
    left, right = edges[:, k.LEFT], edges[:, k.RIGHT]
    scores = -penalties[edges[:, k.STEP]].astype(np.float64)
    leaves = (left < 0) & (right >= 0)
    scores[leaves] = entry_scores[right[leaves]]
    binary = (left >= 0) & (right >= 0)
    widths = np.where(binary, (items[:, k.END] - items[:, k.START])[left], 0)
    scores = ((scores.clip(-1e4, 1e4) * 4096).round().astype(np.int64) << 18) - widths
    ranks, best = np.full(len(edges), _LOWEST), np.full((3, len(items)), _LOWEST)
    _rank_edges(items, edges, scores, ranks, best)
    alive = ranks[ranks > _LOWEST]
    threshold = np.partition(alive, len(alive) * 2 // 3)[len(alive) * 2 // 3]
    # Ranks are even but on the best derivation, which this always keeps.
    dropped = ranks < min(threshold + 1, alive.max())
    edges[dropped, k.STEP] = -1
    cursor[k.UNLIMITED] = threshold + 1 >= alive.max()


@jit
def _rank_edges(
    items: np.ndarray, edges: np.ndarray, scores: np.ndarray, ranks: np.ndarray, best: np.ndarray
) -> None:
    """Rank each edge by the best derivation through it; one best derivation's edges get 1 more.

    Scores are integers, so that the edges above any threshold form whole derivations.
    `best` has a column an item, for its inside score, its outside score and its best edge.
    `ranks` and `best` come filled with the lowest integer.
    """
    for item in range(len(items)):
        edge = items[item, LAST_EDGE]
        while edge >= 0:
            left, right, score = edges[edge, LEFT], edges[edge, RIGHT], scores[edge]
            alive = edges[edge, STEP] >= 0
            for child in (left, right):
                if left >= 0 and child >= 0:
                    alive = alive and best[2, child] >= 0
                    score += best[0, child] if alive else 0
            if alive:
                ranks[edge] = score
                if score > best[0, item]:
                    best[0, item], best[2, item] = score, edge
            edge = edges[edge, PREVIOUS]
    best[1, len(items) - 1] = 1  # doubled, with the lowest bit for "on the best derivation"
    for item in range(len(items) - 1, -1, -1):
        edge, outside = items[item, LAST_EDGE], best[1, item]
        while edge >= 0:
            if outside == _LOWEST or ranks[edge] == _LOWEST:
                ranks[edge] = _LOWEST
            else:
                ranks[edge] = 2 * ranks[edge] + (outside if edge == best[2, item] else outside & -2)
                for child in (edges[edge, LEFT], edges[edge, RIGHT]):
                    if edges[edge, LEFT] >= 0 and child >= 0:
                        best[1, child] = max(best[1, child], ranks[edge] - 2 * best[0, child])
            edge = edges[edge, PREVIOUS]
