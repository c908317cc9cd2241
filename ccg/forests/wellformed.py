"""Whether forests from a file are sound, as the kernels that read them check no bounds."""

import numpy as np

from ccg.base.arrayfile import are_indices, are_offsets
from ccg.base.jit import jit
from ccg.category import MAX_LENGTH
from ccg.derivation import Status
from ccg.forests.kernels import Graph
from ccg.forests.packed import FIELDS, Packed
from ccg.grammar.rules import Rule

_UNSEEN, _BUILT, _USED = range(3)


def well_formed(forests: Packed) -> bool:
    """Whether every index is in range, and every derivation is a tree over its sentence."""
    f, lattices = forests, forests.lattices
    return (
        len(f) == len(lattices)
        and all(
            are_offsets(getattr(f, f"{group}_offsets"), len(f), len(getattr(f, name)))
            for group, names in FIELDS.items()
            for name in names
        )
        and are_indices(f.status, 1 << len(Status))
        and are_indices(f.edge_rule, len(Rule))
        and are_indices(f.node_category, len(f.categories), -1)
        and are_indices(f.dep_category, len(lattices.categories))
        and are_indices(f.dep_slot, MAX_LENGTH // 2)
        and bool(np.isfinite(f.edge_penalty.sum(dtype=np.float64)))
        and _sound_nodes(f.graph, f.node_category, f.span_start, f.span_end, lattices.word_offsets)
        and _sound_edges(f.graph, np.empty(np.diff(f.node_offsets).max(initial=0), np.uint8))
        and _sound_dependencies(f.graph)
    )


@jit
def _sound_nodes(
    g: Graph, category: np.ndarray, starts: np.ndarray, ends: np.ndarray, word_offsets: np.ndarray
) -> bool:
    """A node is a constituent with a span and a category, or else glue; the goal is glue."""
    for s in range(len(g.node_offsets) - 1):
        word0, span0, goal = g.sentence_offsets[s], g.span_offsets[s], g.node_offsets[s + 1] - 1
        words, spans = g.sentence_offsets[s + 1] - word0, g.span_offsets[s + 1] - span0
        if goal < g.node_offsets[s] or g.node_span[goal] >= 0 or g.node_end[goal] != words:
            return False
        for span in range(span0, span0 + spans):
            if not 0 <= starts[span] < ends[span] <= words:
                return False
        for node in range(g.node_offsets[s], goal + 1):
            start, end, span = g.node_start[node], g.node_end[node], g.node_span[node]
            entry = g.node_entry[node]
            if not (-1 <= span < spans and -1 <= g.node_head[node] < words and entry >= -1):
                return False
            if span < 0:
                if start != 0 or not 0 <= end <= words or entry >= 0 or category[node] >= 0:
                    return False
            elif start != starts[span0 + span] or end != ends[span0 + span] or category[node] < 0:
                return False
            elif entry >= 0:
                word, entry = word0 + start, g.entry_offsets[s] + entry
                if end != start + 1 or not word_offsets[word] <= entry < word_offsets[word + 1]:
                    return False
    return True


@jit
def _sound_edges(g: Graph, state: np.ndarray) -> bool:
    """Children tile their parent, and are whole before they are used. `state` is [nodes]."""
    for s in range(len(g.node_offsets) - 1):
        node0 = g.node_offsets[s]
        nodes = g.node_offsets[s + 1] - node0
        state[:nodes] = _UNSEEN
        for edge in range(g.edge_offsets[s], g.edge_offsets[s + 1]):
            parent, left, right = g.edge_parent[edge], g.edge_left[edge], g.edge_right[edge]
            if not (-1 <= left < parent < nodes and -1 <= right < parent) or left < 0 <= right:
                return False
            leaf, glue = g.node_entry[node0 + parent] >= 0, g.node_span[node0 + parent] < 0
            if state[parent] == _USED or (leaf and left >= 0):
                return False
            state[parent], reached = _BUILT, g.node_start[node0 + parent] + leaf
            for child in (left, right):
                if child >= 0:
                    start, end = g.node_start[node0 + child], g.node_end[node0 + child]
                    if state[child] == _UNSEEN or not reached == start < end:
                        return False
                    if g.node_span[node0 + child] < 0 and not glue:
                        return False
                    state[child], reached = _USED, end
            if reached != g.node_end[node0 + parent]:
                return False
        for node in range(nodes):
            if state[node] == _UNSEEN:
                return False
    return True


@jit
def _sound_dependencies(g: Graph) -> bool:
    for s in range(len(g.node_offsets) - 1):
        words = g.sentence_offsets[s + 1] - g.sentence_offsets[s]
        edges = g.edge_offsets[s + 1] - g.edge_offsets[s]
        deps, last = g.dep_offsets[s + 1] - g.dep_offsets[s], 0
        for dep in range(g.dep_offsets[s], g.dep_offsets[s + 1]):
            if not (0 <= g.dep_functor[dep] < words and 0 <= g.dep_argument[dep] < words):
                return False
        for link in range(g.link_offsets[s], g.link_offsets[s + 1]):
            if not (last <= g.link_edge[link] < edges and 0 <= g.link_dep[link] < deps):
                return False
            last = g.link_edge[link]
    return True
