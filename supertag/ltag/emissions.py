"""The trigram supertagger's emissions, P(word | tag), for seen and unseen words.

An extracted grammar has thousands of tags, and most words have been seen with few of theirs. So
each tag borrows the words of the tags that are most like it, by Jaccard's coefficient of their
sets of words. An unseen word is known by its shape and ending, which also back up rare words.
"""

import re
from collections.abc import Sequence

import numpy as np
lazy from scipy.sparse import csr_array, vstack

THRESHOLD, RADIUS = 0.04, 25  # the least similarity, and the most neighbours, that count
CASES = 4

_CHOICES = 60  # tags kept for a word
_BEAM = 2e-4  # and the least share of its best tag's probability
_RARE = 5  # words seen at most this often stand in for unseen ones
_ENDING = 4  # letters
_ENDING_PRIOR = 10  # in words: how far an ending leans on the next shorter one
_WORD_PRIOR = 0.5  # in tokens: how far a word leans on its ending
_POS_GROWTH = 0.3  # a word seen n times with a POS leans on it by n to this power
_DIGITS = str.maketrans("012345678’", "999999999'")


def spelling(word: str) -> str:
    return word.lower().translate(_DIGITS)


def case(word: str, first: bool) -> int:
    """0 without a capital, 1 all in capitals, 2 with one, 3 with one at the start of a sentence."""
    return 0 if not word[:1].isupper() else 1 if word.isupper() and len(word) > 1 else 2 + first


def signatures(word: str) -> list[str]:
    """The classes of a spelled word, from the widest to the narrowest. No word has a space."""
    shape = "".join(sorted(set(re.sub(r"[^\W\d]+", "a", re.sub(r"[^\w@.-]", "/", word)))))
    endings = (word[-size:] for size in range(1, min(len(word), _ENDING) + 1))
    return [" ", f" {shape}", *(f" {shape} {ending}" for ending in endings)]


def _keep_best(matrix: csr_array, most: int, floor: float = 0.0) -> csr_array:
    """Keep each row's largest entries, down to `floor` times the largest."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((matrix.indices, -matrix.data, rows))
    values, first = matrix.data[order], matrix.indptr[rows]
    weak = (np.arange(len(order)) - first >= most) | (values < floor * values[first])
    matrix.data[order[weak]] = 0
    matrix.eliminate_zeros()
    return matrix


def _scaled(matrix: csr_array, factors: np.ndarray) -> csr_array:
    return matrix.multiply(factors[:, None]).tocsr()


def similarities(counts: csr_array) -> csr_array:
    """Jaccard's coefficient between each tag and its neighbours, from counts[tag, word]."""
    seen = (counts > 0).astype(np.float64)
    shared = (seen @ seen.T).tocoo()
    sizes = seen.sum(axis=1)
    shared.data /= sizes[shared.row] + sizes[shared.col] - shared.data
    shared.data[(shared.row == shared.col) | (shared.data < THRESHOLD)] = 0
    return _keep_best(shared.tocsr(), RADIUS)


def estimate(
    words: Sequence[str], tags: np.ndarray, pos: np.ndarray
) -> tuple[list[str], csr_array]:
    """Return the spelled words and signatures, and P(tag | each), from tokens and their tags.

    `pos[tag]` numbers the part of speech of a tag's anchor.
    """

    def table(rows: Sequence[int], columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
        return csr_array((np.ones(len(rows)), (rows, columns)), shape)

    size = len(pos)
    numbers: dict[str, int] = {}
    tokens = [numbers.setdefault(word, len(numbers)) for word in words]
    counts = table(tokens, tags, (len(numbers), size))
    frequency = counts.sum(axis=1)
    by_tag = counts.T.tocsr()
    total, types, near = by_tag.sum(axis=1), np.diff(by_tag.indptr), similarities(by_tag)
    weight = near.sum(axis=1)
    borrowed = (weight > 0) * types / (types + total)  # Witten and Bell's weight
    lent = _scaled(near, borrowed * total / np.maximum(weight, THRESHOLD))
    joint = (_scaled(by_tag, 1 - borrowed) + lent @ _scaled(by_tag, 1 / total)).T.tocsr()

    # A word may also take any tag of the parts of speech that it has had.
    by_pos = table(pos[tags], tags, (pos.max() + 1, size))
    by_pos = _keep_best(_scaled(by_pos, 1 / by_pos.sum(axis=1)), _CHOICES)
    word_pos = table(tokens, pos[tags], (len(numbers), pos.max() + 1))
    word_pos.data = word_pos.data**_POS_GROWTH
    joint = joint + word_pos @ by_pos

    # Each rare word has one vote in each of its classes; a class leans on the next wider one.
    voters = frequency <= max(_RARE, frequency.min())
    votes = _scaled(counts, voters / frequency)
    chains = [signatures(word) for word in numbers]
    names, blocks = list(numbers), []
    backoff, above = csr_array((1, size)), np.zeros(len(chains), np.int64)
    narrowest = np.zeros(len(chains), np.int64)
    for depth in range(_ENDING + 2):
        members: dict[str, list[int]] = {}
        for word, chain in enumerate(chains):
            if depth < len(chain) and (depth == 0 or above[word] >= 0):
                members.setdefault(chain[depth], []).append(word)
        classes = {n: m for n, m in members.items() if voters[m].sum() >= (3 if depth else 1)}
        rows = [row for row, group in enumerate(classes.values()) for _ in group]
        inside = np.array([word for group in classes.values() for word in group], np.int64)
        wider = backoff[[above[group[0]] for group in classes.values()]]
        mixed = table(rows, inside, (len(classes), len(chains))) @ votes + _ENDING_PRIOR * wider
        backoff = _keep_best(_scaled(mixed, 1 / mixed.sum(axis=1)), 4 * _CHOICES)
        above[:] = -1
        above[inside] = rows
        narrowest[inside] = len(names) - len(numbers) + above[inside]
        names += classes
        blocks.append(backoff)
    unseen = vstack(blocks, format="csr")
    joint = vstack([joint + _WORD_PRIOR * unseen[narrowest], unseen], format="csr")
    return names, _keep_best(_scaled(joint, 1 / joint.sum(axis=1)), _CHOICES, _BEAM)
