"""Grammar minimisation (Ravi, Baldridge and Knight 2010): explain a corpus with few tag bigrams.

The first program finds the fewest bigrams that cover every word bigram. The second adds the
fewest more that give every sentence a path. A sentence has a path just when every cut of its
trellis has a chosen bigram, so the second program is a set cover too. It has far too many cuts
to list, so we add those that the last solution breaks and solve again, until it breaks none.
"""

import time
from typing import Any, NamedTuple

import numpy as np

from ccg.base.jit import jit
from supertag.cover import Constraint, solve_cover
from supertag.hmm import Layout, Trellis


class Solution(NamedTuple):
    """How one program ended."""

    size: int  # the bigrams that it chose
    bound: int  # proven: no solution has fewer
    status: str  # "optimal", "time limit" or "greedy"

    @property
    def gap(self) -> float:
        return 1 - self.bound / self.size if self.size else 0.0

    def __str__(self) -> str:
        return f"{self.size:,} tag bigrams ({self.status}, gap {self.gap:.1%})"


class Minimised(NamedTuple):
    """The tag bigrams that the two programs chose, and how each program ended."""

    grammar: np.ndarray  # grammar[t, u]: tag u may follow tag t
    covering: np.ndarray  # the part of it that the first program chose
    cover: Solution
    paths: Solution


def minimise(
    trellis: Trellis, candidates: np.ndarray, *, exact: bool = True, time_limit: float = 60.0
) -> Minimised:
    """Choose among the `candidates`, a Boolean matrix of tag bigrams that gives the corpus a path.

    HiGHS gets `time_limit` seconds for the two programs together; without `exact` it is not used.
    """
    if candidates.shape != (len(trellis.tags),) * 2:
        raise ValueError("these candidates are for another tag set")
    candidates = candidates.astype(bool)
    if _broken_cuts(trellis, candidates, candidates):
        raise ValueError("the candidates give some sentence no path")
    limit = time_limit if exact else 0.0
    deadline = time.monotonic() + limit

    def solution(chosen: set[int], bound: int) -> Solution:
        stop = "time limit" if exact else "greedy"
        return Solution(len(chosen), bound, "optimal" if len(chosen) == bound else stop)

    cover = solve_cover(_word_bigrams(trellis, candidates), limit / 2)
    grammar = _with(np.zeros_like(candidates), cover.chosen)
    added, bound = _restore_paths(trellis, candidates, grammar, deadline)
    return Minimised(_with(grammar, added), grammar, solution(*cover), solution(added, bound))


def _with(grammar: np.ndarray, bigrams: set[int]) -> np.ndarray:
    larger = grammar.copy()
    larger.flat[list(bigrams)] = True
    return larger


def _constraints(bigrams: np.ndarray, ends: np.ndarray) -> list[Constraint]:
    flat, stops = bigrams.tolist(), ends.tolist()
    return [frozenset(flat[a:b]) for a, b in zip([0, *stops], stops, strict=False)]


def _word_bigrams(trellis: Trellis, candidates: np.ndarray) -> list[Constraint]:
    words = len(trellis.first_entry)
    left, right = np.divmod(np.unique(trellis.tokens[:-1] * words + trellis.tokens[1:]), words)
    return _constraints(*_links(left, right, trellis.first_entry, trellis.entry_tag, candidates))


def _broken_cuts(trellis: Trellis, candidates: np.ndarray, grammar: np.ndarray) -> list[Constraint]:
    return _constraints(*_cuts(trellis.layout, candidates, grammar))


def _restore_paths(
    trellis: Trellis, candidates: np.ndarray, grammar: np.ndarray, deadline: float
) -> tuple[set[int], int]:
    """Return the best bigrams to add that were found by the deadline, and a bound on the fewest."""
    cuts: dict[Constraint, None] = {}

    def complete(added: set[int]) -> set[int]:
        while broken := _broken_cuts(trellis, candidates, _with(grammar, added)):
            cuts.update(dict.fromkeys(broken))
            added = added | solve_cover(broken, 0).chosen
        return added

    best, bound = complete(set()), 0
    while True:
        left = deadline - time.monotonic()
        relaxed = solve_cover(cuts, left)
        best, bound = min(best, complete(relaxed.chosen), key=len), max(bound, relaxed.bound)
        if len(best) == bound or left <= 0:
            return best, bound


@jit
def _links(
    left: np.ndarray,
    right: np.ndarray,
    first_entry: np.ndarray,
    entry_tag: np.ndarray,
    candidates: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """List the candidates that could join each pair of words, and where each list ends."""
    bigrams = [0][:0]
    ends = np.empty(len(left), np.int64)
    for pair in range(len(left)):
        for t in entry_tag[first_entry[left[pair]] : first_entry[left[pair] + 1]]:
            for u in entry_tag[first_entry[right[pair]] : first_entry[right[pair] + 1]]:
                if candidates[t, u]:
                    bigrams.append(t * len(candidates) + u)
        ends[pair] = len(bigrams)
    return np.array(bigrams), ends


@jit
def _sweep(
    start: int,
    step: int,
    layout: Layout,
    grammar: np.ndarray,
    reached: np.ndarray,
) -> int:
    """Mark the nodes that token `start` reaches, going right (1) or left (-1).

    Return the first token with none, or -1.
    """
    tokens, first_entry, first_node, entry_tag = layout
    reached[first_node[start] : first_node[start + 1]] = True
    for i in range(start + step, len(tokens) if step > 0 else -1, step):
        alive = False
        for k in range(first_node[i + 1] - first_node[i]):
            u, found = entry_tag[first_entry[tokens[i]] + k], False
            for j in range(first_node[i - step + 1] - first_node[i - step]):
                if reached[first_node[i - step] + j]:
                    t = entry_tag[first_entry[tokens[i - step]] + j]
                    if grammar[t, u] if step > 0 else grammar[u, t]:
                        found = alive = True
                        break
            reached[first_node[i] + k] = found
        if not alive:
            return i
    return -1


@jit
def _cuts(
    layout: Layout,
    candidates: np.ndarray,
    grammar: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Find each shortest stretch of tokens with no path, and give two of its cuts.

    A cut is the candidates that lead out of the nodes reached from one end of the stretch.
    """
    tokens, first_entry, first_node, entry_tag = layout
    reached = np.zeros(first_node[-1], np.bool_)
    bigrams, ends = [0][:0], [0][:0]
    low: Any = np.int64(0)  # a plain 0 or 1 would make numba compile `_sweep` once for each
    rightwards: Any = np.int64(1)
    while True:
        high = _sweep(low, rightwards, layout, grammar, reached)
        if high < 0:
            return np.array(bigrams), np.array(ends)
        for step in range(-1, 2, 2):
            if step < 0:
                low = _sweep(high, step, layout, grammar, reached)
            else:
                _sweep(low, step, layout, grammar, reached)
            for i in range(low, high):
                for j in range(first_node[i + 1] - first_node[i]):
                    t = entry_tag[first_entry[tokens[i]] + j]
                    for k in range(first_node[i + 2] - first_node[i + 1]):
                        u = entry_tag[first_entry[tokens[i + 1]] + k]
                        left, right = reached[first_node[i] + j], reached[first_node[i + 1] + k]
                        if candidates[t, u] and left != right and left == (step > 0):
                            bigrams.append(t * len(candidates) + u)
            ends.append(len(bigrams))
        low += 1
