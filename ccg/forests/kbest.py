"""The k best derivations of one forest, found lazily (Huang and Chiang 2005, algorithm 3)."""

import heapq

import numpy as np

from ccg.derivation import Parse
from ccg.forests import kernels
from ccg.forests.packed import Packed
from ccg.forests.trees import parses_of

# Minus the score, the edge, and the ranks of the derivations taken for its children.
Candidate = tuple[float, int, tuple[int, ...]]


class _Search:
    def __init__(self, forest: Packed, scores: np.ndarray) -> None:
        self.forest, self.scores = forest, scores
        size = len(forest.node_start)
        inside, back = np.zeros(size + 1), np.full(size, -1, np.int32)  # inside[-1]: no child
        kernels.viterbi(forest.graph, scores, inside, back, np.empty(1, np.int64))
        self.first_costs = -(scores + inside[forest.edge_left] + inside[forest.edge_right])
        self.by_parent = np.argsort(forest.edge_parent, kind="stable")
        self.offsets = np.searchsorted(forest.edge_parent[self.by_parent], np.arange(size + 1))
        self.found: dict[int, list[Candidate]] = {}
        self.heaps: dict[int, list[Candidate]] = {}
        self.exhausted: set[int] = set()

    def children(self, edge: int) -> list[int]:
        both = int(self.forest.edge_left[edge]), int(self.forest.edge_right[edge])
        return [child for child in both if child >= 0]

    def best(self, node: int) -> list[Candidate]:
        """The node's derivations so far, best first; at least one."""
        if node not in self.found:
            edges = self.by_parent[self.offsets[node] : self.offsets[node + 1]].tolist()
            heap = [(self.first_costs[e], e, (0,) * len(self.children(e))) for e in edges]
            heapq.heapify(heap)
            self.found[node], self.heaps[node] = [heapq.heappop(heap)], heap
        return self.found[node]

    def advance(self, goal: int) -> None:
        """Find one more derivation of `goal`. A stack stands in for recursion: trees are deep."""
        stack = [goal]
        while stack:
            node = stack[-1]
            _, edge, ranks = self.best(node)[-1]
            children = self.children(edge)
            # Raising the first rank only while the second is 0 reaches each pair once.
            sides = [side for side in range(len(ranks)) if not any(ranks[side + 1 :])]
            ready = [s for s in sides if ranks[s] + 1 < len(self.best(children[s]))]
            if waiting := {children[s] for s in sides if s not in ready} - self.exhausted:
                stack.append(min(waiting))
                continue
            for side in ready:
                following = tuple(rank + (s == side) for s, rank in enumerate(ranks))
                parts = zip(children, following, strict=True)
                cost = sum(self.best(child)[rank][0] for child, rank in parts) - self.scores[edge]
                heapq.heappush(self.heaps[node], (cost, edge, following))
            if self.heaps[node]:
                self.found[node].append(heapq.heappop(self.heaps[node]))
            else:
                self.exhausted.add(node)
            stack.pop()

    def parse(self, goal: int, rank: int) -> Parse:
        forest, edges, stack = self.forest, [], [(goal, rank)]
        while stack:
            node, at = stack.pop()
            _, edge, ranks = self.best(node)[at]
            edges.append(edge)
            stack += zip(self.children(edge), ranks, strict=True)
        left = forest.edge_left[edges][forest.edge_right[edges] >= 0]
        trifle = kernels.TIE_BREAK * (forest.node_end[left] - forest.node_start[left]).sum()
        used = np.sort(edges)
        dependencies = np.unique(forest.link_dep[np.isin(forest.link_edge, used, kind="table")])
        used = used[forest.node_span[forest.edge_parent[used]] >= 0]
        return parses_of(forest, used, dependencies, [float(trifle - self.found[goal][rank][0])])[0]


def kbest(forest: Packed, scores: np.ndarray, k: int) -> list[Parse]:
    """The best parses of a forest of one sentence, under `scores` [edges]."""
    search, goal = _Search(forest, scores), len(forest.node_start) - 1
    while len(search.best(goal)) < k and goal not in search.exhausted:
        search.advance(goal)
    return [search.parse(goal, rank) for rank in range(min(k, len(search.best(goal))))]
