"""Sparse features of (predicate, word) pairs, which carry small corpora."""

from collections.abc import Sequence

import numpy as np
lazy from sklearn.metrics import mutual_info_score

from ccg.base.jit import jit
from srl.forest.decoding.pairs import Pairs
from srl.forest.decoding.spans import Windows
from srl.forest.inventory.vocabulary import Vocabulary, Words, extent
from srl.sentence import Sentence

TEMPLATES = 18


def choose_cues(vocabulary: Vocabulary, corpus: Sequence[Sentence]) -> list[int]:
    """The attributes that tell most about roles: on an argument, and on its predicate.

    They come out as case and voice, or verb form, in languages that mark those.
    """

    if len(vocabulary.attributes) == 1:
        return [0, 0]
    words = vocabulary.encode(corpus)
    rows = [
        (
            start + first,
            start + frame.predicate,
            2 * vocabulary.role_ids[role] + (first < frame.predicate),
        )
        for start, sentence in zip(words.starts.tolist(), corpus, strict=False)
        for frame in sentence.frames
        for first, _, role in extent(frame, vocabulary.spans)
        if role in vocabulary.role_ids
    ]
    *sides, roles = np.array(rows).T
    return [
        1 + int(np.argmax([mutual_info_score(roles, column) for column in words.tags[side, 1:].T]))
        for side in sides
    ]


def sparse_features(
    words: Words, pairs: Pairs, tags: np.ndarray, cues: list[int], size: int
) -> np.ndarray:
    """Hash each pair's feature templates into [0, size).

    `tags` are each word's attribute values, given or predicted. `cues` name the attribute that
    tells most about roles on an argument (such as case) and on a predicate (such as voice).
    """
    bundle = (tags * 131 ** np.arange(tags.shape[1], dtype=np.int64)).sum(1)
    columns = np.column_stack([words.keys, tags[:, [0, *cues]], bundle]).astype(np.int64, order="C")
    out = np.empty((len(pairs.word), TEMPLATES), np.int32)
    _templates(columns, pairs.windows, pairs.word, pairs.distance, size, out)
    return out


@jit
def _mix(template: int, a: int, b: int, c: int, d: int) -> int:
    mixed = template
    for part in (a, b, c, d):
        mixed = (mixed ^ part) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 29
    return mixed & 0x7FFFFFFF


@jit
def _templates(
    columns: np.ndarray,
    windows: Windows,
    word: np.ndarray,
    distance: np.ndarray,
    size: int,
    out: np.ndarray,
) -> None:
    form, lemma, suffix, ending, punctuation, pos, case, voice, bundle = 0, 1, 2, 3, 4, 5, 6, 7, 8
    for w in range(len(windows.predicate)):
        centre = windows.predicate[w]
        p = columns[word[centre]]
        for t in range(TEMPLATES):
            out[centre, t] = -1
        for side in (-1, 1):
            stop = windows.starts[w] - 1 if side < 0 else windows.starts[w + 1]
            verbs = marks = 0  # between the two: words of the predicate's POS, and punctuation
            for pair in range(centre + side, stop, side):
                i = word[pair]
                a = columns[i]
                first, last = pair == windows.starts[w], pair + 1 == windows.starts[w + 1]
                before = -1 if first else columns[i - 1, pos]
                after = -1 if last else columns[i + 1, pos]
                kind = a[pos] * 1000 + a[case]
                rivals = 0  # words of the same kind that are nearer
                for k in range(i - side, word[centre], -side):
                    rivals += columns[k, pos] == a[pos] and columns[k, case] == a[case]
                barrier = min(verbs, 2) * 3 + min(marks, 2)
                # A word with its neighbour's case is often that neighbour's modifier.
                agrees = 2 * (not first and columns[i - 1, case] == a[case])
                agrees += not last and columns[i + 1, case] == a[case]
                parts = (
                    (a[lemma], 0, 0, 0),
                    (a[form], side, barrier, 0),
                    (p[lemma], a[lemma], 0, 0),
                    (p[lemma], kind, side, 0),
                    (p[lemma], a[case], min(verbs + marks, 1), 0),
                    (kind, distance[pair], 0, 0),
                    (kind, p[voice], side, min(verbs + marks, 1)),
                    (a[bundle], p[bundle], side, 0),
                    (kind, before, after, side),
                    (kind, side, barrier, min(rivals, 2)),
                    (-1 if first else columns[i - 1, form], kind, 0, 0),
                    (-1 if last else columns[i + 1, form], kind, 0, 0),
                    (a[suffix], a[pos], side, p[pos]),
                    (a[pos], p[bundle], distance[pair], 0),
                    (p[ending], kind, side, min(verbs + marks, 1)),
                    (a[ending], kind, min(verbs + marks, 1), 0),
                    (kind, barrier, agrees, side),
                    (p[lemma], a[pos], side, min(rivals, 1)),
                )
                for t in range(TEMPLATES):
                    part = parts[t]
                    out[pair, t] = _mix(t, part[0], part[1], part[2], part[3]) % size
                verbs += a[pos] == p[pos]
                marks += a[punctuation]
