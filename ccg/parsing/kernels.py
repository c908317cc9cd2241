"""The chart parser's kernels. They see states, steps and recipes as integers, never categories.

A sentence takes three passes. `_recognise` is CKY over states alone. `_add_goal` puts a goal over
the roots, or else over the best fragments. `_add_heads` takes only what the goal reaches, splits
each item into one node for each choice of heads, and writes the forest.

When a kernel needs something that only Python can give, it returns the reason. `cursor` holds
its place, so that the next call resumes at the same sentence and span width.
"""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit, jit_borrowing, jit_inline
from ccg.parsing.values import (
    ARCS,
    DEPS,
    EDGE_LEFT,
    EDGE_PARENT,
    EDGE_RIGHT,
    EDGE_STEP,
    LINKS,
    MARGIN,
    NODE_CATEGORY,
    NODE_END,
    NODE_ENTRY,
    NODE_HEAD,
    NODE_SPAN,
    NODE_START,
    NODE_VALUES,
    NODES,
    SPAN_END,
    SPAN_START,
    SPANS,
    VALUES,
    WORD,
    Output,
    Pair,
    add_links,
    hash_place,
    hash_values,
    joined_values,
    leaf_values,
    node_for,
)

# Why a kernel returned.
DONE, NEEDS_PAIRS, NEEDS_CELLS, NEEDS_CHART, NEEDS_OUTPUT, CHART_TOO_BIG, FOREST_TOO_BIG = range(7)
# The cursor, and the values of its STAGE.
SENTENCE, RETRIED, USE_RARE, STAGE, WIDTH, ITEMS, EDGES, WORK, UNLIMITED = range(9)
RECOGNISE, ADD_GOAL, ADD_HEADS = range(3)
# Columns of Tables.states, Tables.steps, Chart.cells, Chart.items and Chart.edges.
LEFT_MASKS, RIGHT_MASKS = 0, 2  # each is followed by the mask with the rare rules
CATEGORY, UNARY_FIRST, UNARY_END, ROOT_STEP, GLUE_COST = range(4, 9)
RESULT, RECIPE, RARE = range(3)
AS_LEFT, AS_RIGHT, CELL_FIRST, CELL_END = range(4)
STATE, START, END, LAST_EDGE, FIRST_NODE, END_NODE = range(6)
LEFT, RIGHT, STEP, PREVIOUS = range(4)

WORK_PER_EDGE = 48  # splits and pairs that may be tried for each edge of the budget
RARE_EDGES = 100_000  # rare rules meet many new pairs, so they get less of a large budget
DENSE = 32  # supertags a word


class Tables(NamedTuple):
    """The grammar, as far as `RuleTable` has worked it out."""

    states: np.ndarray  # [states, 9]
    steps: np.ndarray  # [steps, 3]
    recipes: np.ndarray  # each is its values' sources, then its fills, with a count before each run
    pairs: np.ndarray  # open addressing: (left << 32 | right, first step << 32 | count)
    has_rare: bool


class Batch(NamedTuple):
    """The lattices to parse, and what the caller asks of their forests."""

    sentence_offsets: np.ndarray
    word_offsets: np.ndarray
    tags: np.ndarray
    kept: np.ndarray  # False for the entries that narrowing has dropped
    leaf_steps: np.ndarray  # [tags, 2]: inside a sentence, and as its first word
    bracket_offsets: np.ndarray
    brackets: np.ndarray  # [brackets, 2]
    dead_ends: bool


class Chart(NamedTuple):
    """One sentence's chart. Span (start, width) is cell (width - 1) * n + start."""

    cells: np.ndarray  # [cells, 4]
    items: np.ndarray  # [items, 6]: each is a state over a span
    edges: np.ndarray  # [edges, 4]; a leaf's has no LEFT, and its lattice entry as RIGHT
    latest: np.ndarray  # by state: its newest item
    missing: np.ndarray  # by hash: the pairs that the tables lack


@jit
def insert_pairs(pairs: np.ndarray, new: np.ndarray) -> None:
    """Put the rows of `new` [pairs, 2] in the hash table `pairs`, which has room."""
    for k in range(len(new)):
        at = hash_place(new[k, 0], len(pairs))
        while pairs[at, 0] != 0:
            at = (at + 1) & (len(pairs) - 1)
        pairs[at, 0], pairs[at, 1] = new[k, 0], new[k, 1]


@jit_inline
def _recognise(batch: Batch, tables: Tables, chart: Chart, cursor: np.ndarray, budget: int) -> int:
    """Fill the chart with items, a width at a time from the cursor's. Return why it stopped."""
    sentence_offsets, word_offsets, tags, kept, leaf_steps, bracket_offsets, brackets, _ = batch
    states, steps, _, pairs, _ = tables
    cells, items, edges, latest, missing = chart
    sentence = cursor[SENTENCE]
    word = sentence_offsets[sentence]
    n = sentence_offsets[sentence + 1] - word
    n_items, n_edges, work, n_missing = cursor[ITEMS], cursor[EDGES], cursor[WORK], 0
    use_rare = cursor[USE_RARE]
    left_mask, right_mask = LEFT_MASKS + use_rare, RIGHT_MASKS + use_rare
    for width in range(cursor[WIDTH] + 1, n + 1):
        if width * n > len(cells):
            return NEEDS_CELLS
        for start in range(n - width + 1):
            first_item, edge, splits = n_items, n_edges, width
            if width == 1:
                for entry in range(word_offsets[word + start], word_offsets[word + start + 1]):
                    if n_edges == len(edges):
                        return NEEDS_CHART
                    if kept[entry]:
                        edges[n_edges, LEFT] = -1
                        edges[n_edges, RIGHT] = entry - word_offsets[word]
                        edges[n_edges, STEP] = leaf_steps[tags[entry], 1 if start == 0 else 0]
                        n_edges += 1
            for k in range(bracket_offsets[sentence], bracket_offsets[sentence + 1]):
                i, j, end = brackets[k, 0], brackets[k, 1], start + width
                if start < i < end < j or i < start < j < end:
                    splits = 0
            work += width
            for split in range(1, splits):
                left, right = (split - 1) * n + start, (width - split - 1) * n + start + split
                offered = cells[right, AS_RIGHT]
                if cells[left, AS_LEFT] & offered == 0:
                    continue
                right_first, right_end = cells[right, CELL_FIRST], cells[right, CELL_END]
                for a in range(cells[left, CELL_FIRST], cells[left, CELL_END]):
                    state = np.int64(items[a, STATE])
                    sought = states[state, left_mask]
                    if sought & offered == 0:
                        continue
                    work += right_end - right_first
                    for b in range(right_first, right_end):
                        if sought & states[items[b, STATE], right_mask] == 0:
                            continue
                        key = state << 32 | items[b, STATE]
                        at = hash_place(key, len(pairs))
                        while pairs[at, 0] != key and pairs[at, 0] != 0:
                            at = (at + 1) & (len(pairs) - 1)
                        if pairs[at, 0] == 0:
                            at = hash_place(
                                key, len(missing)
                            )  # a pair that loses its place asks again
                            if n_missing == 0:
                                missing[:] = 0
                            missing[at] = key
                            n_missing += 1
                            continue
                        first, count = pairs[at, 1] >> 32, pairs[at, 1] & 0xFFFF
                        if n_edges + count > len(edges):
                            return NEEDS_CHART
                        for step in range(first, first + count):
                            edges[n_edges, LEFT], edges[n_edges, RIGHT] = a, b
                            edges[n_edges, STEP] = step
                            n_edges += steps[step, RARE] <= use_rare
                if n_edges > budget or work > WORK_PER_EDGE * budget:
                    return CHART_TOO_BIG
            # Give each edge its parent. A new item queues its unary edges, whose results are
            # other states than any binary rule's, so items come out in topological order.
            as_left = as_right = 0
            while edge < n_edges:
                state = steps[edges[edge, STEP], RESULT]
                item = latest[state]
                known = first_item <= item < n_items and items[item, STATE] == state
                if not known or edges[edge, LEFT] < 0:
                    item = latest[state] = n_items
                    items[item, STATE], items[item, LAST_EDGE] = state, -1
                    items[item, START], items[item, END] = start, start + width
                    n_items += 1
                    as_left |= states[state, left_mask]
                    as_right |= states[state, right_mask]
                    for step in range(states[state, UNARY_FIRST], states[state, UNARY_END]):
                        if n_edges == len(edges):
                            return NEEDS_CHART
                        edges[n_edges, LEFT], edges[n_edges, RIGHT] = item, -1
                        edges[n_edges, STEP] = step
                        n_edges += steps[step, RARE] <= use_rare
                edges[edge, PREVIOUS], items[item, LAST_EDGE] = items[item, LAST_EDGE], edge
                edge += 1
            cell = (width - 1) * n + start
            cells[cell, AS_LEFT], cells[cell, AS_RIGHT] = as_left, as_right
            cells[cell, CELL_FIRST], cells[cell, CELL_END] = first_item, n_items
        if n_missing:
            return NEEDS_PAIRS
        if width == 1:
            # Very dense lattices would spend their time on new pairs before the edges added up.
            leaves = 0
            for entry in range(word_offsets[word], word_offsets[word + n]):
                leaves += kept[entry]
            if leaves > DENSE * n and (n - 1) * (leaves // n) ** 2 > budget // 8:
                return CHART_TOO_BIG
        if width > 1 and (n_edges > budget or work > WORK_PER_EDGE * budget):
            return CHART_TOO_BIG
        cursor[WIDTH], cursor[ITEMS], cursor[EDGES], cursor[WORK] = width, n_items, n_edges, work
    return DONE


@jit_inline
def _add_goal(n: int, states: np.ndarray, chart: Chart, cursor: np.ndarray) -> bool:
    """Return whether a root spans the sentence. If none does, keep all the cheapest covers."""
    cells, items, edges, _, _ = chart
    widest, n_items, n_edges = cursor[WIDTH], cursor[ITEMS], cursor[EDGES]
    last = -1
    if 0 < n == widest:
        for item in range(cells[(n - 1) * n, CELL_FIRST], cells[(n - 1) * n, CELL_END]):
            step = states[items[item, STATE], ROOT_STEP]
            if step >= 0:
                edges[n_edges, LEFT], edges[n_edges, RIGHT] = item, -1
                edges[n_edges, STEP], edges[n_edges, PREVIOUS] = step, last
                last = n_edges
                n_edges += 1
    spanning = last >= 0
    if n == 0:
        edges[0, LEFT], edges[0, RIGHT], edges[0, STEP], edges[0, PREVIOUS] = -1, -1, 0, -1
        last, n_edges = 0, 1
    # The item for the first `end` words is n_items + end - 1; it keeps its cost in END_NODE.
    for end in range(n if spanning or n == 0 else 1, n + 1):
        best = 1 << 30
        for start in range(end if spanning else max(0, end - widest), end):
            cell, before = (end - start - 1) * n + start, n_items + start - 1
            for item in range(cells[cell, CELL_FIRST], cells[cell, CELL_END]):
                cost = states[items[item, STATE], GLUE_COST]
                total = cost + (items[before, END_NODE] if start else 0)
                if cost and total <= best:
                    edges[n_edges, LEFT] = before if start else item
                    edges[n_edges, RIGHT] = item if start else -1
                    edges[n_edges, STEP] = 0
                    edges[n_edges, PREVIOUS] = last if total == best else -1
                    best, last = total, n_edges
                    n_edges += 1
        goal = n_items if spanning or n == 0 else n_items + end - 1
        items[goal, STATE], items[goal, START], items[goal, END] = 0, 0, end
        items[goal, LAST_EDGE], items[goal, END_NODE] = last, best
        cursor[ITEMS] = goal + 1
    cursor[EDGES] = n_edges
    return spanning


@jit_inline
def _mark_wanted(items: np.ndarray, edges: np.ndarray, n_items: int, dead_ends: bool) -> None:
    """Set END_NODE to 1 in the items that the goal reaches, or with `dead_ends` in all."""
    for item in range(n_items):
        items[item, END_NODE] = dead_ends or item == n_items - 1
    for item in range(n_items - 1, -1, -1):
        edge = items[item, LAST_EDGE] if items[item, END_NODE] else -1
        while edge >= 0:
            if edges[edge, STEP] >= 0 and edges[edge, LEFT] >= 0:
                items[edges[edge, LEFT], END_NODE] = 1
                if edges[edge, RIGHT] >= 0:
                    items[edges[edge, RIGHT], END_NODE] = 1
            edge = edges[edge, PREVIOUS]


@jit_inline
def _nodes_of(items: np.ndarray, item: int) -> Pair:
    """The range of an item's nodes. An absent child has the one node -1."""
    return (items[item, FIRST_NODE], items[item, END_NODE]) if item >= 0 else (-1, 0)


@jit_inline
def _add_heads(
    batch: Batch, tables: Tables, chart: Chart, out: Output, cursor: np.ndarray, budget: int
) -> int:
    """Write a sentence's forest: an edge for each chart edge and each pair of its children's nodes.

    Edges whose recipes give equal values have the same parent node.
    """
    states, steps, recipes, _, _ = tables
    items, edges, offsets, rows = chart.items, chart.edges, out.offsets, out.rows
    sentence, n_items = cursor[SENTENCE], cursor[ITEMS]
    first_entry = batch.word_offsets[batch.sentence_offsets[sentence]]
    limit = 1 << 60 if cursor[UNLIMITED] else budget
    _mark_wanted(items, edges, n_items, batch.dead_ends)

    span0, node0 = offsets[SPANS, sentence], offsets[NODES, sentence]
    arc0, dep0, link0 = offsets[ARCS, sentence], offsets[DEPS, sentence], offsets[LINKS, sentence]
    span, n_nodes, arc, n_deps, link, n_values, n_sets = span0, 0, arc0, 0, link0, 0, 0
    room = len(out.keys) - MARGIN
    span_start = span_end = -1
    for item in range(n_items):
        if not items[item, END_NODE]:
            continue
        state, start, end = items[item, STATE], items[item, START], items[item, END]
        if state and (start != span_start or end != span_end):
            rows[SPAN_START, span], rows[SPAN_END, span] = span_start, span_end = start, end
            span += 1
        first_node, edge = n_nodes, items[item, LAST_EDGE]
        while edge >= 0:
            left, right, step = edges[edge, LEFT], edges[edge, RIGHT], edges[edge, STEP]
            edge = edges[edge, PREVIOUS]
            if step < 0:  # pruned
                continue
            recipe, leaf = steps[step, RECIPE], left < 0 and right >= 0
            a_first, a_end = _nodes_of(items, left)
            b_first, b_end = _nodes_of(items, -1 if leaf else right)
            for a in range(a_first, a_end):
                for b in range(b_first, b_end):
                    if arc > room or n_values > room or n_sets > room:
                        return NEEDS_OUTPUT
                    children = rows[NODE_VALUES, a], rows[NODE_VALUES, b]
                    key, fills = (0, 0) if leaf else hash_values(out, recipes, recipe, children)
                    node = node_for(out, key, first_node, n_nodes)
                    if node == n_nodes:
                        if leaf:
                            tag = batch.tags[first_entry + right]
                            n_sets = leaf_values(out, recipes, recipe, start, tag, n_values, n_sets)
                        else:
                            n_sets = joined_values(out, recipes, recipe, children, n_values, n_sets)
                        if n_sets < 0:
                            return NEEDS_OUTPUT
                        rows[NODE_VALUES, node], row = n_values, node0 + node
                        rows[NODE_START, row], rows[NODE_END, row] = start, end
                        head = out.sets[rows[VALUES, n_values], WORD] if state else -1
                        rows[NODE_HEAD, row] = head
                        rows[NODE_SPAN, row] = span - span0 - 1 if state else -1
                        rows[NODE_CATEGORY, row] = states[state, CATEGORY]
                        rows[NODE_ENTRY, row] = right if leaf else -1
                        n_nodes, n_values = n_nodes + 1, n_values + recipes[recipe]
                    if not leaf:
                        n_deps, link = add_links(
                            out, recipes, fills, children, arc - arc0, dep0, n_deps, link
                        )
                        if link < 0:
                            return NEEDS_OUTPUT
                    rows[EDGE_PARENT, arc], rows[EDGE_STEP, arc] = node, step
                    rows[EDGE_LEFT, arc], rows[EDGE_RIGHT, arc] = a, b
                    arc += 1
                    if arc - arc0 > limit or link - link0 > 3 * limit:
                        return FOREST_TOO_BIG
        items[item, FIRST_NODE], items[item, END_NODE] = first_node, n_nodes
    offsets[SPANS, sentence + 1], offsets[NODES, sentence + 1] = span, node0 + n_nodes
    offsets[ARCS, sentence + 1], offsets[DEPS, sentence + 1] = arc, dep0 + n_deps
    offsets[LINKS, sentence + 1] = link
    return DONE


@jit_inline
def _restart(cursor: np.ndarray, use_rare: int) -> None:
    """Begin the sentence again, with the rare rules or without."""
    cursor[RETRIED], cursor[USE_RARE] = 1, use_rare
    for field in range(STAGE, len(cursor)):
        cursor[field] = 0


@jit_borrowing
def parse(
    batch: Batch,
    tables: Tables,
    chart: Chart,
    out: Output,
    cursor: np.ndarray,
    budget: int,
    enough: int,
) -> int:
    """Parse from the cursor until the sentences run out or the output has `enough` edges."""
    offsets = batch.sentence_offsets
    rare_budget = min(budget, RARE_EDGES + budget // 16)
    while cursor[SENTENCE] < len(offsets) - 1 and out.offsets[ARCS, cursor[SENTENCE]] < enough:
        sentence = cursor[SENTENCE]
        if cursor[STAGE] == RECOGNISE:
            limit = rare_budget if cursor[USE_RARE] else budget
            reason = _recognise(batch, tables, chart, cursor, limit)
            if reason == CHART_TOO_BIG and cursor[USE_RARE]:
                _restart(cursor, 0)  # and settle for the fragments
                continue
            if reason != DONE:
                return reason
            cursor[STAGE] = ADD_GOAL
        if cursor[STAGE] == ADD_GOAL:
            if cursor[EDGES] + cursor[ITEMS] >= len(chart.edges):
                return NEEDS_CHART
            n = offsets[sentence + 1] - offsets[sentence]
            affordable = cursor[WIDTH] == n and cursor[EDGES] < rare_budget
            out.spanning[sentence] = _add_goal(n, tables.states, chart, cursor)
            cursor[STAGE] = ADD_HEADS
            if tables.has_rare and affordable and not (out.spanning[sentence] or cursor[RETRIED]):
                _restart(cursor, 1)
                continue
        reason = _add_heads(batch, tables, chart, out, cursor, budget)
        if reason != DONE:
            return reason
        for field in range(len(cursor)):
            cursor[field] = 0
        cursor[SENTENCE] = sentence + 1
    return DONE
