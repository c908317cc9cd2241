"""Dynamic programs over packed forests: short loops over edges in topological order."""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit, jit_inline

# Of two derivations that tie, the one with narrower left children is the more right-branching.
TIE_BREAK = 1e-9
# Rows of the constituents that `best_trees` writes.
NODE, EDGE, PARENT, CONTENT = range(4)


class Graph(NamedTuple):
    """The arrays of `Forests` and its lattices that the kernels read."""

    sentence_offsets: np.ndarray
    entry_offsets: np.ndarray
    span_offsets: np.ndarray
    node_offsets: np.ndarray
    edge_offsets: np.ndarray
    dep_offsets: np.ndarray
    link_offsets: np.ndarray
    node_start: np.ndarray
    node_end: np.ndarray
    node_head: np.ndarray
    node_span: np.ndarray
    node_entry: np.ndarray
    edge_parent: np.ndarray
    edge_left: np.ndarray
    edge_right: np.ndarray
    edge_penalty: np.ndarray
    link_edge: np.ndarray
    link_dep: np.ndarray
    dep_functor: np.ndarray
    dep_category: np.ndarray
    dep_slot: np.ndarray
    dep_argument: np.ndarray


@jit
def add_scores(
    g: Graph,
    entries: np.ndarray,
    spans: np.ndarray,
    dependencies: np.ndarray,
    penalty: float,
    tie_break: float,
    scores: np.ndarray,
) -> None:
    """Add to each edge's score what it costs and what it makes. Empty arrays add nothing."""
    for s in range(len(g.node_offsets) - 1):
        node0, edge0 = g.node_offsets[s], g.edge_offsets[s]
        for edge in range(edge0, g.edge_offsets[s + 1]):
            node, left = node0 + g.edge_parent[edge], g.edge_left[edge]
            binary = g.edge_right[edge] >= 0
            score = -penalty * g.edge_penalty[edge]
            if binary:
                score -= tie_break * (g.node_end[node0 + left] - g.node_start[node])
            elif left < 0 and g.node_entry[node] >= 0:
                score += entries[g.entry_offsets[s] + g.node_entry[node]]
            # A unary edge repeats its child's span, which counts once.
            if len(spans) and (binary or left < 0) and g.node_span[node] >= 0:
                score += spans[g.span_offsets[s] + g.node_span[node]]
            scores[edge] += score
        if len(dependencies):
            for link in range(g.link_offsets[s], g.link_offsets[s + 1]):
                dep = g.dep_offsets[s] + g.link_dep[link]
                scores[edge0 + g.link_edge[link]] += dependencies[dep]


@jit
def inside_outside(
    g: Graph,
    scores: np.ndarray,
    scratch: np.ndarray,
    log_z: np.ndarray,
    entries: np.ndarray,
    spans: np.ndarray,
    dependencies: np.ndarray,
) -> None:
    """Turn the edges' `scores` into their marginals, and add those to the other three arrays.

    A node's inside score is ``top + log(total)``. Outside is the gradient of that, so it needs
    no logarithms: each edge takes its share of its parent's marginal, and hands it down.
    """
    top, total, flow = scratch[0], scratch[1], scratch[2]
    for s in range(len(log_z)):
        node0, first, end = g.node_offsets[s], g.edge_offsets[s], g.edge_offsets[s + 1]
        goal = g.node_offsets[s + 1] - node0 - 1
        for node in range(goal + 1):
            top[node], total[node], flow[node] = -np.inf, 1.0, 0.0
        for edge in range(first, end):
            score, node = scores[edge], g.edge_parent[edge]
            for child in (g.edge_left[edge], g.edge_right[edge]):
                if child >= 0:
                    if total[child] != 1.0:  # its first use: all its edges are in
                        top[child], total[child] = top[child] + np.log(total[child]), 1.0
                    score += top[child]
            scores[edge] = score
            if top[node] == -np.inf:
                top[node] = score
            elif score > top[node]:
                top[node], total[node] = score, total[node] * np.exp(top[node] - score) + 1.0
            else:
                total[node] += np.exp(score - top[node])
        log_z[s] = top[goal] = top[goal] + np.log(total[goal])
        flow[goal] = 1.0 if log_z[s] > -np.inf else 0.0
        for edge in range(end - 1, first - 1, -1):
            node, left, right = g.edge_parent[edge], g.edge_left[edge], g.edge_right[edge]
            share = flow[node]
            if share > 0.0 and scores[edge] != top[node]:
                share *= np.exp(scores[edge] - top[node])
            scores[edge] = share
            if left >= 0:
                flow[left] += share
            elif g.node_entry[node0 + node] >= 0:
                entries[g.entry_offsets[s] + g.node_entry[node0 + node]] = share
            if right >= 0:
                flow[right] += share
            if (right >= 0 or left < 0) and g.node_span[node0 + node] >= 0:
                spans[g.span_offsets[s] + g.node_span[node0 + node]] += share
        for link in range(g.link_offsets[s], g.link_offsets[s + 1]):
            dependencies[g.dep_offsets[s] + g.link_dep[link]] += scores[first + g.link_edge[link]]


@jit
def viterbi(
    g: Graph, scores: np.ndarray, inside: np.ndarray, back: np.ndarray, sizes: np.ndarray
) -> None:
    """Each node's best score and edge (`back` comes as -1), and the size of each best tree."""
    for s in range(len(sizes)):
        node0, edge0 = g.node_offsets[s], g.edge_offsets[s]
        for edge in range(edge0, g.edge_offsets[s + 1]):
            score, node = scores[edge], node0 + g.edge_parent[edge]
            if g.edge_left[edge] >= 0:
                score += inside[node0 + g.edge_left[edge]]
            if g.edge_right[edge] >= 0:
                score += inside[node0 + g.edge_right[edge]]
            if back[node] < 0 or score > inside[node]:
                inside[node], back[node] = score, edge - edge0
        # Walk down from the goal, marking each node of the best tree by -2 - its edge.
        goal, size = g.node_offsets[s + 1] - 1, 0
        back[goal] = -2 - back[goal]
        for node in range(goal, node0 - 1, -1):
            if back[node] < 0:
                size += g.node_span[node] >= 0
                edge = edge0 - 2 - back[node]
                for child in (g.edge_left[edge], g.edge_right[edge]):
                    if child >= 0:
                        back[node0 + child] = -2 - back[node0 + child]
        sizes[s] = size


@jit_inline
def _first_link(link_edge: np.ndarray, low: int, high: int, edge: int) -> int:
    """The first link from `low` to `high` whose edge is not before `edge`."""
    while low < high:
        middle = (low + high) >> 1
        if link_edge[middle] < edge:
            low = middle + 1
        else:
            high = middle
    return low


@jit
def best_trees(
    g: Graph,
    back: np.ndarray,
    offsets: np.ndarray,
    content_slots: np.ndarray,
    fillers: np.ndarray,
    rows: np.ndarray,
    words: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """Read off the trees that `viterbi` marked, using up `back`.

    `words` comes as -1, and gets rows for each word's entry, the word that it hands content to,
    and the start and end of its phrase. `chosen` flags the trees' dependencies.
    `fillers` flags the lattice entries that are marks or conjunctions.
    """
    for s in range(len(offsets) - 1):
        node0, edge0, word0 = g.node_offsets[s], g.edge_offsets[s], g.sentence_offsets[s]
        first = row = offsets[s]
        for node in range(node0, g.node_offsets[s + 1]):
            if back[node] >= 0 or g.node_span[node] < 0:
                continue
            edge = -2 - back[node]
            rows[NODE, row], rows[EDGE, row], rows[PARENT, row] = node - node0, edge, -1
            back[node] = row - first
            for child in (g.edge_left[edge0 + edge], g.edge_right[edge0 + edge]):
                if child >= 0:
                    rows[PARENT, first + back[node0 + child]] = row - first
            if g.node_entry[node] >= 0:
                words[0, word0 + g.node_start[node]] = g.node_entry[node]
            link = _first_link(g.link_edge, g.link_offsets[s], g.link_offsets[s + 1], edge)
            while link < g.link_offsets[s + 1] and g.link_edge[link] == edge:
                dep = g.dep_offsets[s] + g.link_dep[link]
                chosen[dep] = True
                functor = word0 + g.dep_functor[dep]
                if g.dep_slot[dep] == content_slots[g.dep_category[dep]] and words[1, functor] < 0:
                    words[1, functor] = g.dep_argument[dep]
                link += 1
            # Children come first, so only dependencies inside this constituent are known yet.
            start, end, content = g.node_start[node], g.node_end[node], g.node_head[node]
            for _ in range(end - start):
                if words[1, word0 + content] < 0:
                    break
                content = words[1, word0 + content]
            rows[CONTENT, row] = content
            opens = fillers[g.entry_offsets[s] + words[0, word0 + start]]
            closes = fillers[g.entry_offsets[s] + words[0, word0 + end - 1]]
            if end - start == 1 or not (opens or closes):
                words[2, word0 + content], words[3, word0 + content] = start, end
            row += 1
