"""Entropy decision trees over categorical features: grown by scikit-learn, walked in numba."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csc_array
lazy from sklearn.tree import DecisionTreeClassifier

from ccg.base.arrayfile import Arrays, are_indices, are_strings, is_array, require
from ccg.base.jit import jit

Row = Sequence[str]


class _Nodes(NamedTuple):
    value: np.ndarray  # a node asks whether a row has this value; -1 at a leaf
    column: np.ndarray
    no: np.ndarray
    yes: np.ndarray
    label: np.ndarray
    confidence: np.ndarray


@jit
def _leaves(nodes: _Nodes, rows: np.ndarray) -> np.ndarray:
    """The leaf that each of `rows` [examples, features] ends in."""
    leaves = np.empty(len(rows), np.int64)
    for number, row in enumerate(rows):
        node = 0
        while nodes.value[node] >= 0:
            node = (
                nodes.yes[node] if row[nodes.column[node]] == nodes.value[node] else nodes.no[node]
            )
        leaves[number] = node
    return leaves


def _encode(rows: Sequence[Row], values: Sequence[dict[str, int]]) -> np.ndarray:
    columns = zip(values, zip(*rows, strict=True), strict=True)
    return np.array([[known.get(v, -1) for v in column] for known, column in columns]).T.copy()


class DecisionTree:
    """Each node tests one feature for one value."""

    def __init__(self, labels: list[str], values: list[dict[str, int]], nodes: _Nodes) -> None:
        self._labels, self._values, self._nodes = labels, values, nodes

    @classmethod
    def train(
        cls, rows: Sequence[Row], labels: Sequence[str], *, least: int = 1, seed: int = 0
    ) -> DecisionTree:
        """Grow a tree whose leaves hold at least `least` rows; 1 leaves it unpruned."""

        counts = [Counter(column) for column in zip(*rows, strict=True)]
        tests = [(c, v) for c, seen in enumerate(counts) for v in seen if seen[v] >= least]
        values: list[dict[str, int]] = [{} for _ in counts]
        for number, (column, value) in enumerate(tests):
            values[column][value] = number
        codes = _encode(rows, values)
        where = (codes >= 0).nonzero()[0].astype(np.int32), codes[codes >= 0].astype(np.int32)
        table = csc_array((np.ones(len(where[0]), np.float32), where), (len(rows), len(tests) + 1))
        names, classes = np.unique(labels, return_inverse=True)
        grower = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=least, random_state=seed
        )
        tree = grower.fit(table, classes).tree_
        asked = np.maximum(tree.feature, -1)
        shares, sizes = tree.value[:, 0], tree.n_node_samples
        nodes = _Nodes(
            asked.astype(np.int32),
            np.array([*(column for column, _ in tests), 0], np.int32)[asked],
            tree.children_left.astype(np.int32),
            tree.children_right.astype(np.int32),
            shares.argmax(axis=1).astype(np.int32),
            ((shares.max(axis=1) * sizes + 1) / (sizes + 2)).astype(np.float32),  # Laplace's rule
        )
        used = set(asked.tolist())
        values = [{v: number for v, number in known.items() if number in used} for known in values]
        return cls(names.tolist(), values, nodes)

    def predict(self, rows: Sequence[Row]) -> list[tuple[str, float]]:
        """Each row's label, with its smoothed share of the leaf."""
        if not rows:
            return []
        leaves = _leaves(self._nodes, _encode(rows, self._values))
        labels = [self._labels[label] for label in self._nodes.label[leaves].tolist()]
        return list(zip(labels, self._nodes.confidence[leaves].tolist(), strict=True))

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return {"labels": self._labels, "values": self._values}, self._nodes._asdict()

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> DecisionTree:
        nodes = _Nodes(*(np.array(arrays[name]) for name in _Nodes._fields))
        labels, values, size = meta["labels"], meta["values"], len(nodes.value)
        inner = np.flatnonzero(nodes.value >= 0)
        require(
            size
            and all(is_array(x, np.int32, size) for x in nodes[:-1])
            and is_array(nodes.confidence, np.float32, size)
            and all(((inner < x[inner]) & (x[inner] < size)).all() for x in (nodes.no, nodes.yes))
            and are_indices(nodes.column[inner], len(values))
            and are_indices(nodes.label, len(labels))
            and are_strings(labels)
            and all(type(n) is int and 0 <= n < 2**31 for known in values for n in known.values()),
            "a decision tree",
        )
        return cls(labels, values, nodes)
