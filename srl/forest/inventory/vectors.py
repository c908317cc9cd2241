"""Word vectors: read from a word2vec text file, or counted from unlabelled text."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse
lazy from sklearn.utils.extmath import randomized_svd

from ccg.base.files import StrPath
from ccg.errors import InputError
from srl.forest.inventory.vectorfile import vector_rows

_COMMONEST = 50_000  # words kept, besides those of the corpus: this bounds the model's size
_WIDTH = 96  # wider vectors are reduced to this
_CONTEXTS = 2_000
_BLOCK = 500_000  # words of raw text counted at a time


class Vectors(NamedTuple):
    words: list[str]  # in lower case
    table: np.ndarray  # [words, width]


NO_VECTORS = Vectors([], np.zeros((0, 0), np.float32))


def read_vectors(path: StrPath, wanted: set[str]) -> Vectors:
    """Keep the file's first words, which are its commonest, and any later ones in `wanted`."""
    rows: dict[str, np.ndarray] = {}
    for word, row in vector_rows(path):
        word = word.lower()
        needed = word not in rows and (len(rows) < _COMMONEST or word in wanted)
        if needed and (numbers := row()) is not None:
            rows[word] = numbers
    if not rows:
        raise InputError("the file holds no vectors; use word2vec's text format", path)
    return Vectors(list(rows), _whiten(np.stack(list(rows.values()))))


def count_vectors(text: Callable[[], Iterable[Sequence[str]]]) -> Vectors:
    """Factorise the positive PMI of words and their neighbours. `text()` is read twice.

    Neighbours are told apart by position, which makes the vectors syntactic rather than topical.
    """
    counts = Counter(word.lower() for sentence in text() for word in sentence)
    words = [word for word, count in counts.most_common(_COMMONEST) if count > 1]
    if len(words) < 2:
        return NO_VECTORS
    index = {word: row for row, word in enumerate(words)}
    rare, edge = len(words), len(words) + 1
    contexts = min(_CONTEXTS, len(words))

    def neighbours(block: list[int]) -> sparse.csr_array:
        ids = np.array(block)
        seen = np.where(ids == edge, contexts + 1, np.minimum(ids, contexts))
        columns = [np.roll(seen, s) + k * (contexts + 2) for k, s in enumerate((-2, -1, 1, 2))]
        cells = np.tile(ids, 4), np.concatenate(columns)
        return sparse.csr_array((np.ones(4 * len(ids)), cells), (edge + 1, 4 * (contexts + 2)))

    block = [edge]
    total = neighbours(block)
    for sentence in text():
        block += [*(index.get(word.lower(), rare) for word in sentence), edge]
        if len(block) > _BLOCK:
            total, block = total + neighbours(block), [edge]
    pairs = (total + neighbours(block))[:rare].tocoo()
    smoothed = pairs.sum(0) ** 0.75
    expected = pairs.sum(1)[pairs.row] * smoothed[pairs.col] / smoothed.sum()
    pairs.data = np.maximum(np.log(pairs.data / expected), 0)
    left, weights, _ = randomized_svd(pairs.tocsr(), min(64, len(words) - 1), random_state=0)
    return Vectors(words, _whiten(left * np.sqrt(weights)))


def join_vectors(first: Vectors, second: Vectors) -> Vectors:
    """Set two tables side by side, with zeros where one lacks a word."""
    index = {word: row for row, word in enumerate(dict.fromkeys(first.words + second.words))}
    width = first.table.shape[1]
    table = np.zeros((len(index), width + second.table.shape[1]), np.float32)
    table[: len(first.words), :width] = first.table
    table[[index[word] for word in second.words], width:] = second.table
    return Vectors(list(index), table)


def _whiten(table: np.ndarray) -> np.ndarray:
    """Centre, narrow and scale, so that vectors from any source suit the same settings."""
    table = table - table.mean(0)
    if table.shape[1] > _WIDTH:
        table = table @ np.linalg.eigh(table.T @ table)[1][:, -_WIDTH:]
    lengths = np.sqrt((table**2).mean(1, keepdims=True))
    return (table / np.maximum(lengths, 1e-6)).astype(np.float32)
