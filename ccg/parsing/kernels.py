"""The chart parser's kernels. They see states, steps and recipes as integers, never categories.

A sentence takes three passes. `_recognise` is CKY over states alone. `_add_goal` puts a goal over
the roots, or else over the best fragments. `_add_heads` takes only what the goal reaches, splits
each item into one node for each choice of heads, and writes the forest.

When a kernel needs something that only Python can give, it returns the reason. `cursor` holds
its place, so that the next call resumes at the same sentence and span width.
"""

from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit, jit_inline

# Why a kernel returned.
DONE, NEEDS_PAIRS, NEEDS_CELLS, NEEDS_CHART, NEEDS_OUTPUT, CHART_TOO_BIG, FOREST_TOO_BIG = range(7)
# The cursor, and the values of its STAGE.
SENTENCE, RETRIED, USE_RARE, STAGE, WIDTH, ITEMS, EDGES, WORK, UNLIMITED = range(9)
RECOGNISE, ADD_GOAL, ADD_HEADS = range(3)
# Columns of Tables.states, Tables.steps, Chart.cells, Chart.items, Chart.edges and Output.sets.
LEFT_MASKS, RIGHT_MASKS = 0, 2  # each is followed by the mask with the rare rules
CATEGORY, UNARY_FIRST, UNARY_END, ROOT_STEP, GLUE_COST = range(4, 9)
RESULT, RECIPE, RARE = range(3)
AS_LEFT, AS_RIGHT, CELL_FIRST, CELL_END = range(4)
STATE, START, END, LAST_EDGE, FIRST_NODE, END_NODE = range(6)
LEFT, RIGHT, STEP, PREVIOUS = range(4)
WORD, TAG, SLOT, ORIGIN, NEXT = range(5)
# Rows of Output.offsets and Output.rows. The last four are scratch.
SPANS, NODES, ARCS, DEPS, LINKS = range(5)
SPAN_START, SPAN_END = 0, 1
NODE_START, NODE_END, NODE_HEAD, NODE_SPAN, NODE_CATEGORY, NODE_ENTRY = range(2, 8)
EDGE_PARENT, EDGE_LEFT, EDGE_RIGHT, EDGE_STEP = range(8, 12)
DEP_FUNCTOR, DEP_CATEGORY, DEP_SLOT, DEP_ARGUMENT = range(12, 16)
LINK_EDGE, LINK_DEP = 16, 17
NODE_VALUES, VALUES, NODE_NEXT, DEP_NEXT = range(18, 22)

WORK_PER_EDGE = 48  # splits and pairs that may be tried for each edge of the budget
RARE_EDGES = 100_000  # rare rules meet many new pairs, so they get less of a large budget
DENSE = 32  # supertags a word
BUCKETS = 8
_MARGIN = 512  # more than the values of any sign
_GOLDEN = -0x61C8864680B583EB


class Tables(NamedTuple):
    states: np.ndarray
    steps: np.ndarray
    recipes: np.ndarray
    pairs: np.ndarray  # open addressing: (left << 32 | right, first step << 32 | count)
    has_rare: bool


class Batch(NamedTuple):
    sentence_offsets: np.ndarray
    word_offsets: np.ndarray
    tags: np.ndarray
    kept: np.ndarray  # False for the entries that narrowing has dropped
    leaf_steps: np.ndarray
    bracket_offsets: np.ndarray
    brackets: np.ndarray


class Chart(NamedTuple):
    """One sentence's chart. Span (start, width) is cell (width - 1) * n + start."""

    cells: np.ndarray
    items: np.ndarray
    edges: np.ndarray  # a leaf's has no LEFT, and its lattice entry as RIGHT
    latest: np.ndarray  # by state: its newest item
    missing: np.ndarray


class Output(NamedTuple):
    offsets: np.ndarray
    spanning: np.ndarray
    rows: np.ndarray
    keys: np.ndarray  # by node: a hash of its values
    newest: np.ndarray  # by hash: a chain of the current item's nodes
    sets: np.ndarray  # values, as linked lists of head words or of waiting slots
    hashes: np.ndarray  # by list: the sum of its members' hashes, so that order does not count
    buckets: np.ndarray  # by waiting slot: chains of the dependencies that it has made


@jit_inline
def _slot(key: int, size: int) -> int:
    return (key * _GOLDEN >> 36) & (size - 1)


@jit
def insert_pairs(pairs: np.ndarray, new: np.ndarray) -> None:
    for k in range(len(new)):
        at = _slot(new[k, 0], len(pairs))
        while pairs[at, 0] != 0:
            at = (at + 1) & (len(pairs) - 1)
        pairs[at, 0], pairs[at, 1] = new[k, 0], new[k, 1]


@jit_inline
def _recognise(batch: Batch, tables: Tables, chart: Chart, cursor: np.ndarray, budget: int) -> int:
    sentence_offsets, word_offsets, tags, kept, leaf_steps, bracket_offsets, brackets = batch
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
                        at = _slot(key, len(pairs))
                        while pairs[at, 0] != key and pairs[at, 0] != 0:
                            at = (at + 1) & (len(pairs) - 1)
                        if pairs[at, 0] == 0:
                            at = _slot(key, len(missing))  # a pair that loses its place asks again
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
def _add_heads(
    batch: Batch, tables: Tables, chart: Chart, out: Output, cursor: np.ndarray, budget: int
) -> int:
    states, steps, recipes, _, _ = tables
    items, edges, tags = chart.items, chart.edges, batch.tags
    offsets, _, rows, keys, newest, sets, hashes, buckets = out
    sentence, n_items = cursor[SENTENCE], cursor[ITEMS]
    first_entry = batch.word_offsets[batch.sentence_offsets[sentence]]
    limit = 1 << 60 if cursor[UNLIMITED] else budget

    # Mark what the goal reaches, by END_NODE. Pruning has set the STEP of dropped edges to -1.
    for item in range(n_items):
        items[item, END_NODE] = item == n_items - 1
    for item in range(n_items - 1, -1, -1):
        edge = items[item, LAST_EDGE] if items[item, END_NODE] else -1
        while edge >= 0:
            if edges[edge, STEP] >= 0 and edges[edge, LEFT] >= 0:
                items[edges[edge, LEFT], END_NODE] = 1
                if edges[edge, RIGHT] >= 0:
                    items[edges[edge, RIGHT], END_NODE] = 1
            edge = edges[edge, PREVIOUS]

    span0, node0 = offsets[SPANS, sentence], offsets[NODES, sentence]
    arc0, dep0, link0 = offsets[ARCS, sentence], offsets[DEPS, sentence], offsets[LINKS, sentence]
    span, n_nodes, arc, n_deps, link, n_values, n_sets = span0, 0, arc0, 0, link0, 0, 0
    room = len(keys) - _MARGIN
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
            if step < 0:
                continue
            recipe = steps[step, RECIPE]
            size = recipes[recipe]
            a_first, a_end, b_first, b_end = -1, 0, -1, 0
            if left >= 0:
                a_first, a_end = items[left, FIRST_NODE], items[left, END_NODE]
                if right >= 0:
                    b_first, b_end = items[right, FIRST_NODE], items[right, END_NODE]
            leaf = left < 0 and right >= 0
            for a in range(a_first, a_end):
                a_values = rows[NODE_VALUES, a]
                for b in range(b_first, b_end):
                    if arc > room or n_values > room or n_sets > room:
                        return NEEDS_OUTPUT
                    b_values = rows[NODE_VALUES, b]
                    key, at = 0, recipe + 1
                    for _ in range(0 if leaf else size):
                        key *= _GOLDEN
                        for k in range(at + 1, at + 1 + recipes[at]):
                            source = recipes[k]
                            base = b_values if source & 1 else a_values
                            key += hashes[rows[VALUES, base + (source >> 1)]]
                        at += recipes[at] + 1
                    # `newest` is never cleared: an entry counts if its node hashes back to it.
                    place = _slot(key, len(newest))
                    node = chain = newest[place]
                    if not first_node <= node < n_nodes or _slot(keys[node], len(newest)) != place:
                        node = chain = -1
                    while node >= 0 and keys[node] != key:
                        node = rows[NODE_NEXT, node]
                    if node < 0:
                        node = newest[place] = n_nodes
                        rows[NODE_NEXT, node] = chain
                        keys[node], rows[NODE_VALUES, node] = key, n_values
                        k = recipe + 1
                        for _ in range(size):
                            if leaf:
                                value, slot = n_sets, recipes[k]
                                sets[value, WORD], sets[value, SLOT] = start, slot
                                sets[value, TAG] = tags[first_entry + right]
                                sets[value, ORIGIN], sets[value, NEXT] = value, -1
                                # A head is the same whichever category its word has.
                                mixed = (-1 - value if slot else start + 1) * _GOLDEN
                                mixed = (mixed ^ mixed >> 29) * _GOLDEN
                                hashes[value] = mixed ^ mixed >> 32
                                for bucket in range(BUCKETS):
                                    buckets[value, bucket] = -1
                                n_sets += 1
                                k += 1
                            else:
                                # Join the sources: share the last list, and copy those before it.
                                value = -1
                                for j in range(k + recipes[k], k, -1):
                                    base = b_values if recipes[j] & 1 else a_values
                                    member = rows[VALUES, base + (recipes[j] >> 1)]
                                    if value < 0:
                                        value = member
                                        continue
                                    tail, value = value, n_sets
                                    while member >= 0:
                                        if n_sets > room:
                                            return NEEDS_OUTPUT
                                        for column in range(NEXT):
                                            sets[n_sets, column] = sets[member, column]
                                        hashes[n_sets] = hashes[member] + hashes[tail]
                                        member = sets[member, NEXT]
                                        sets[n_sets, NEXT] = tail if member < 0 else n_sets + 1
                                        n_sets += 1
                                k += recipes[k] + 1
                            rows[VALUES, n_values] = value
                            n_values += 1
                        row = node0 + node
                        rows[NODE_START, row], rows[NODE_END, row] = start, end
                        head = sets[rows[VALUES, n_values - size], WORD] if state else -1
                        rows[NODE_HEAD, row] = head
                        rows[NODE_SPAN, row] = span - span0 - 1 if state else -1
                        rows[NODE_CATEGORY, row] = states[state, CATEGORY]
                        rows[NODE_ENTRY, row] = right if leaf else -1
                        n_nodes += 1
                    for fill in range(0 if leaf else recipes[at]):
                        source, other = recipes[at + 1 + 2 * fill], recipes[at + 2 + 2 * fill]
                        slot = rows[VALUES, (b_values if source & 1 else a_values) + (source >> 1)]
                        heads = rows[VALUES, (b_values if other & 1 else a_values) + (other >> 1)]
                        while slot >= 0:
                            origin, member = sets[slot, ORIGIN], heads
                            while member >= 0:
                                if link > room:
                                    return NEEDS_OUTPUT
                                argument = sets[member, WORD]
                                dep = chain = buckets[origin, argument & BUCKETS - 1]
                                while dep >= 0 and rows[DEP_ARGUMENT, dep0 + dep] != argument:
                                    dep = rows[DEP_NEXT, dep]
                                if dep < 0:
                                    dep = buckets[origin, argument & BUCKETS - 1] = n_deps
                                    rows[DEP_NEXT, dep] = chain
                                    rows[DEP_FUNCTOR, dep0 + dep] = sets[slot, WORD]
                                    rows[DEP_CATEGORY, dep0 + dep] = sets[slot, TAG]
                                    rows[DEP_SLOT, dep0 + dep] = sets[slot, SLOT]
                                    rows[DEP_ARGUMENT, dep0 + dep] = argument
                                    n_deps += 1
                                rows[LINK_EDGE, link], rows[LINK_DEP, link] = arc - arc0, dep
                                link += 1
                                member = sets[member, NEXT]
                            slot = sets[slot, NEXT]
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
    cursor[RETRIED], cursor[USE_RARE] = 1, use_rare
    for field in range(STAGE, len(cursor)):
        cursor[field] = 0


@jit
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
