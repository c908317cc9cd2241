"""The forest as the parser writes it, and the values that tell its nodes apart.

A node's values are its head words and its waiting slots (see `ccg.grammar.signs`). These kernels
follow a rule's recipe to make them from the children's, and to make its dependencies.
"""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit_inline

# Rows of Output.offsets and Output.rows. The last four are scratch.
SPANS, NODES, ARCS, DEPS, LINKS = range(5)
SPAN_START, SPAN_END = 0, 1
NODE_START, NODE_END, NODE_HEAD, NODE_SPAN, NODE_CATEGORY, NODE_ENTRY = range(2, 8)
EDGE_PARENT, EDGE_LEFT, EDGE_RIGHT, EDGE_STEP = range(8, 12)
DEP_FUNCTOR, DEP_CATEGORY, DEP_SLOT, DEP_ARGUMENT = range(12, 16)
LINK_EDGE, LINK_DEP = 16, 17
NODE_VALUES, VALUES, NODE_NEXT, DEP_NEXT = range(18, 22)
# Columns of Output.sets.
WORD, TAG, SLOT, ORIGIN, NEXT = range(5)

BUCKETS = 8
MARGIN = 512  # more than the values of any sign
_GOLDEN = -0x61C8864680B583EB

Pair = tuple[int, int]


class Output(NamedTuple):
    """A batch's forests and, from `keys` on, the scratch arrays that they are made with."""

    offsets: np.ndarray  # [5, sentences + 1]
    spanning: np.ndarray  # [sentences]
    rows: np.ndarray  # [22, capacity]
    keys: np.ndarray  # by node: a hash of its values
    newest: np.ndarray  # by hash: a chain of the current item's nodes
    sets: np.ndarray  # values, as linked lists of head words or of waiting slots
    hashes: np.ndarray  # by list: the sum of its members' hashes, so that order does not count
    buckets: np.ndarray  # by waiting slot: chains of the dependencies that it has made


@jit_inline
def hash_place(key: int, size: int) -> int:
    """Where a key belongs in a table whose size is a power of two."""
    return (key * _GOLDEN >> 36) & (size - 1)


@jit_inline
def _source(rows: np.ndarray, children: Pair, source: int) -> int:
    """The list that a recipe's source names. `children` has where each one's values start."""
    return rows[VALUES, (children[1] if source & 1 else children[0]) + (source >> 1)]


@jit_inline
def hash_values(out: Output, recipes: np.ndarray, recipe: int, children: Pair) -> Pair:
    """A hash of the values that a recipe would make, and the place of the recipe's fills."""
    key, at = 0, recipe + 1
    for _ in range(recipes[recipe]):
        key *= _GOLDEN
        for k in range(at + 1, at + 1 + recipes[at]):
            key += out.hashes[_source(out.rows, children, recipes[k])]
        at += recipes[at] + 1
    return key, at


@jit_inline
def node_for(out: Output, key: int, first_node: int, n_nodes: int) -> int:
    """The node from `first_node` on that has this key; if none has, `n_nodes` is given it."""
    rows, keys, newest = out.rows, out.keys, out.newest
    # `newest` is never cleared: an entry counts if its node hashes back to it.
    place = hash_place(key, len(newest))
    node = chain = newest[place]
    if not first_node <= node < n_nodes or hash_place(keys[node], len(newest)) != place:
        node = chain = -1
    while node >= 0 and keys[node] != key:
        node = rows[NODE_NEXT, node]
    if node < 0:
        node = newest[place] = n_nodes
        rows[NODE_NEXT, node], keys[node] = chain, key
    return node


@jit_inline
def leaf_values(
    out: Output, recipes: np.ndarray, recipe: int, word: int, tag: int, first: int, n_sets: int
) -> int:
    """Write a word's values from `first`: itself, and its waiting slots. Return the new n_sets."""
    sets = out.sets
    for k in range(recipes[recipe]):
        value, slot = n_sets + k, recipes[recipe + 1 + k]
        sets[value, WORD], sets[value, SLOT], sets[value, TAG] = word, slot, tag
        sets[value, ORIGIN], sets[value, NEXT] = value, -1
        # A head is the same whichever category its word has.
        mixed = (-1 - value if slot else word + 1) * _GOLDEN
        mixed = (mixed ^ mixed >> 29) * _GOLDEN
        out.hashes[value] = mixed ^ mixed >> 32
        for bucket in range(BUCKETS):
            out.buckets[value, bucket] = -1
        out.rows[VALUES, first + k] = value
    return n_sets + recipes[recipe]


@jit_inline
def joined_values(
    out: Output, recipes: np.ndarray, recipe: int, children: Pair, first: int, n_sets: int
) -> int:
    """Write a parent's values from `first`. Return the new n_sets, or -1 for want of room."""
    rows, sets, hashes, at = out.rows, out.sets, out.hashes, recipe + 1
    for k in range(recipes[recipe]):
        # Share the last source's list, and copy those before it.
        value = _source(rows, children, recipes[at + recipes[at]])
        for j in range(at + recipes[at] - 1, at, -1):
            member, tail, value = _source(rows, children, recipes[j]), value, n_sets
            while member >= 0:
                if n_sets > len(sets) - MARGIN:
                    return -1
                for column in range(NEXT):
                    sets[n_sets, column] = sets[member, column]
                hashes[n_sets] = hashes[member] + hashes[tail]
                member = sets[member, NEXT]
                sets[n_sets, NEXT] = tail if member < 0 else n_sets + 1
                n_sets += 1
        rows[VALUES, first + k] = value
        at += recipes[at] + 1
    return n_sets


@jit_inline
def _dependency_for(out: Output, slot: int, argument: int, dep0: int, n_deps: int) -> int:
    """The sentence's dependency of a waiting slot on a word; a new one is number `n_deps`."""
    rows, sets = out.rows, out.sets
    bucket = sets[slot, ORIGIN], argument & BUCKETS - 1
    dep = chain = out.buckets[bucket]
    while dep >= 0 and rows[DEP_ARGUMENT, dep0 + dep] != argument:
        dep = rows[DEP_NEXT, dep]
    if dep < 0:
        dep = out.buckets[bucket] = n_deps
        rows[DEP_NEXT, dep], row = chain, dep0 + dep
        rows[DEP_FUNCTOR, row], rows[DEP_CATEGORY, row] = sets[slot, WORD], sets[slot, TAG]
        rows[DEP_SLOT, row], rows[DEP_ARGUMENT, row] = sets[slot, SLOT], argument
    return dep


@jit_inline
def add_links(
    out: Output,
    recipes: np.ndarray,
    fills: int,
    children: Pair,
    edge: int,
    dep0: int,
    n_deps: int,
    link: int,
) -> Pair:
    """Link an edge to each dependency that it makes. Return the new n_deps and link, or -1s."""
    rows, sets = out.rows, out.sets
    for at in range(fills + 1, fills + 1 + 2 * recipes[fills], 2):
        slot = _source(rows, children, recipes[at])
        while slot >= 0:
            head = _source(rows, children, recipes[at + 1])
            while head >= 0:
                if link > len(sets) - MARGIN:
                    return -1, -1
                dep = _dependency_for(out, slot, sets[head, WORD], dep0, n_deps)
                n_deps += dep == n_deps
                rows[LINK_EDGE, link], rows[LINK_DEP, link] = edge, dep
                link += 1
                head = sets[head, NEXT]
            slot = sets[slot, NEXT]
    return n_deps, link
