"""The paper's own training instances: one from each edge of the chart, all of equal weight."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ccg import Forests
from ccg.base.jit import jit
from ccg.errors import InputError
from ccg.forests.kernels import Graph


class Joined(IntEnum):
    """Which pairs of a predicate and a word an edge joins, beside those of its dependencies."""

    WORDS = 0  # one is in each of its children
    HEAD = 1  # and the word heads its child
    HEADS = 2  # and so does the predicate


class EdgeCounts(NamedTuple):
    """How many edges have each instance. Equal instances are one, with this for a weight."""

    dependencies: np.ndarray  # [dependencies]: the edges that make it
    unlinked: np.ndarray  # [predicates, longest sentence]: those that join the two without one


def count_edges(forests: Forests, predicates: np.ndarray, joined: Joined) -> EdgeCounts:
    """Count the instances of `predicates`, which are words of the batch."""
    offsets = forests.lattices.sentence_offsets
    if len(forests.lattices.tags) > offsets[-1]:
        raise InputError("an edge does not know its words' categories; give one supertag a word")
    first = np.repeat(forests.dep_offsets[:-1], np.diff(forests.link_offsets))
    dependencies = np.bincount(first + forests.link_dep, minlength=len(forests.dep_slot))
    sentences = np.searchsorted(offsets, predicates, "right") - 1
    unlinked = np.zeros((len(predicates), np.diff(offsets).max()))
    for s, place, row in zip(sentences, predicates, unlinked, strict=True):
        _count_unlinked(forests.graph, s, place - offsets[s], int(joined), row)
    return EdgeCounts(dependencies.astype(float), unlinked)


@jit
def _count_unlinked(g: Graph, s: int, predicate: int, joined: int, counts: np.ndarray) -> None:
    """Add to `counts` [words] the edges that join each to the predicate with no dependency."""
    node0, edge0, link = g.node_offsets[s], g.edge_offsets[s], g.link_offsets[s]
    linked_by = np.full(len(counts), -1)
    for edge in range(g.edge_offsets[s + 1] - edge0):
        while link < g.link_offsets[s + 1] and g.link_edge[link] == edge:
            dep = g.dep_offsets[s] + g.link_dep[link]
            if g.dep_functor[dep] == predicate:
                linked_by[g.dep_argument[dep]] = edge
            elif g.dep_argument[dep] == predicate:
                linked_by[g.dep_functor[dep]] = edge
            link += 1
        parent = node0 + g.edge_parent[edge0 + edge]
        holds = g.node_start[parent] <= predicate < g.node_end[parent]
        if not holds or g.edge_right[edge0 + edge] < 0 or g.node_span[parent] < 0:
            continue  # an edge with no span only glues fragments
        ours, theirs = node0 + g.edge_left[edge0 + edge], node0 + g.edge_right[edge0 + edge]
        if predicate >= g.node_end[ours]:
            ours, theirs = theirs, ours
        if joined == Joined.HEADS and g.node_head[ours] != predicate:
            continue
        for word in range(g.node_start[theirs], g.node_end[theirs]):
            if linked_by[word] != edge and (joined == Joined.WORDS or word == g.node_head[theirs]):
                counts[word] += 1
