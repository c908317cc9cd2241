"""Emissions that see a word's neighbours: an addition to Chen and Rambow's supertagger.

Two tags of history cannot tell what a preposition modifies or whether a verb has a subject. A
log-linear model scores each candidate's parts (its POS, what it modifies, what it needs on
either side, the whole frame) by the words around, so rare frames share weights with common ones.
"""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from ccg.base.jit import jit
from ccg.base.progress import Progress
from supertag.ltag.transitions import Lattice

_PASSES, _RATE = 2, 0.08
_WEIGHTS_PER_TOKEN, _MOST_WEIGHTS = 50, 1 << 24  # the size of the hash table
_LEAST_GRADIENT = 0.02  # smaller ones would only fill the table

# What is known of a token. Saved models depend on these, and on how `_features` combines them.
WORD, ENDING, CASE, POS, IS_VERB = VIEWS = range(5)
_TEMPLATES = (
    *([(view, 0)] for view in (WORD, ENDING, CASE, POS)),
    *([(WORD, offset)] for offset in (-2, -1, 1, 2)),
    *([(POS, 0), (POS, offset)] for offset in (-1, 1)),
    *([(POS, offset), (POS, offset + 1)] for offset in (-3, -2, 1, 2)),
    *([(WORD, 0), (view, offset)] for view in (WORD, POS) for offset in (-1, 1)),
    [(CASE, -1), (CASE, 0), (CASE, 1)],
    [(POS, -1), (POS, 0), (POS, 1)],
    [(POS, 1), (POS, 2), (POS, 3)],
)
_REACH = 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Context(NamedTuple):
    """A log-linear model of frames by their parts, with `weights` in one hash table."""

    weights: np.ndarray
    parts: np.ndarray  # [tag, part]


def code(text: str) -> int:
    return crc32(text.encode(errors="replace")) + 1


def _features(views: np.ndarray, first_word: np.ndarray) -> np.ndarray:
    """Hash each token's features, from views[token, view]."""
    lengths = np.diff(first_word)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    tokens = np.arange(len(views))
    places = tokens + _REACH * (sentence + 1)
    padded = np.zeros((len(views) + _REACH * (len(lengths) + 1), views.shape[1]), np.uint64)
    padded[places] = views
    groups = [[padded[places + offset, view] for view, offset in t] for t in _TEMPLATES]

    # Beyond the window: the sentence's first words, and the nearest verbs. Place 0 is padding.
    start, end = first_word[sentence], first_word[sentence + 1]
    verbs = np.concatenate([[-1], views[:, IS_VERB].nonzero()[0], [len(views)]])
    last = verbs[np.searchsorted(verbs, tokens) - 1]
    following = verbs[np.searchsorted(verbs, tokens, "right")]
    last_place = np.where(last >= start, places + last - tokens, 0)
    next_place = np.where(following < end, places + following - tokens, 0)
    behind = np.where(last_place, np.minimum(tokens - last, 5), 0).astype(np.uint64)
    ahead = np.where(next_place, np.minimum(following - tokens, 5), 0).astype(np.uint64)
    word, pos, first = padded[places, WORD], padded[places, POS], places + start - tokens
    groups += [
        [word, padded[last_place, WORD]],
        [pos, padded[last_place, WORD]],
        [pos, padded[last_place, POS], behind],
        [pos, padded[next_place, POS], ahead],
        [word, np.minimum(behind, 1), np.minimum(ahead, 1)],
        [pos, padded[first, POS], padded[first + 1, POS]],
    ]
    features = np.empty((len(views), len(groups)), np.uint32)
    for number, group in enumerate(groups):
        mixed = np.full(len(views), number + 1, np.uint64) * _MIXER
        for values in group:
            mixed = (mixed ^ values) * _MIXER
            mixed ^= mixed >> np.uint64(29)
        features[:, number] = mixed >> np.uint64(32)
    return features


@jit
def _distribution(
    weights: np.ndarray,
    features: np.ndarray,
    parts: np.ndarray,
    tags: np.ndarray,
    sums: np.ndarray,
    used: np.ndarray,
    out: np.ndarray,
) -> int:
    """Put P(tag | features) in `out`, and the parts involved in `used`; return their number.

    A feature's weights lie side by side, from its hash on. `sums` must come in as NaN.
    """
    count = 0
    for choice in range(len(tags)):
        score = 0.0
        for part in parts[tags[choice]]:
            if np.isnan(sums[part]):
                total = np.float32(0)
                for feature in features:
                    total += weights[feature + part]
                sums[part], used[count] = total, part
                count += 1
            score += sums[part]
        out[choice] = score
    top, mass = out[: len(tags)].max(), 0.0
    for choice in range(len(tags)):
        out[choice] = np.exp(out[choice] - top)
        mass += out[choice]
    for choice in range(len(tags)):
        out[choice] /= mass
    return count


@jit
def _learn(
    weights: np.ndarray,
    history: np.ndarray,
    features: np.ndarray,
    parts: np.ndarray,
    lattice: Lattice,
    gold: np.ndarray,
    order: np.ndarray,
    rate: float,
) -> None:
    """One pass of AdaGrad on the log-likelihood."""
    size = parts.max() + 1
    sums, used, out = np.full(size, np.nan), np.empty(size, np.uint32), np.empty(size)
    for token in order:
        tags = lattice.tags[lattice.first_choice[token] : lattice.first_choice[token + 1]]
        if gold[token] not in tags:
            continue
        count = _distribution(weights, features[token], parts, tags, sums, used, out)
        for part in used[:count]:
            sums[part] = 0.0
        for choice in range(len(tags)):
            for part in parts[tags[choice]]:
                sums[part] += (tags[choice] == gold[token]) - out[choice]
        for part in used[:count]:
            gradient, sums[part] = sums[part], np.nan
            if abs(gradient) > _LEAST_GRADIENT:
                for feature in features[token]:
                    history[feature + part] += gradient * gradient
                    weights[feature + part] += rate * gradient / np.sqrt(history[feature + part])


@jit
def _predict(
    weights: np.ndarray, features: np.ndarray, parts: np.ndarray, lattice: Lattice
) -> np.ndarray:
    """The probability of each of the lattice's tags, from `features` [tokens, features]."""
    size = parts.max() + 1
    sums, used, out = np.full(size, np.nan), np.empty(size, np.uint32), np.empty(len(lattice.tags))
    for token in range(len(features)):
        start, end = lattice.first_choice[token], lattice.first_choice[token + 1]
        tags = lattice.tags[start:end]
        count = _distribution(weights, features[token], parts, tags, sums, used, out[start:end])
        for part in used[:count]:
            sums[part] = np.nan
    return out


def _addresses(context: Context, views: np.ndarray, lattice: Lattice) -> np.ndarray:
    room = len(context.weights) - int(context.parts.max())
    return _features(views, lattice.first_word) % np.uint32(room)


def train(
    views: np.ndarray,
    parts: np.ndarray,
    lattice: Lattice,
    gold: np.ndarray,
    seed: int,
    progress: Progress,
) -> Context:
    """Learn from `views[token]`, which describe the tokens. `parts[tag]` numbers a tag's parts."""
    size = min(_WEIGHTS_PER_TOKEN * len(views), _MOST_WEIGHTS) + 100 * (int(parts.max()) + 1)
    weights, history = np.zeros(size, np.float32), np.ones(size, np.float32)
    context = Context(weights, parts.astype(np.uint32))
    features = _addresses(context, views, lattice)
    random = np.random.default_rng(seed)
    for done in range(_PASSES):
        order = random.permutation(len(views))
        _learn(weights, history, features, context.parts, lattice, gold, order, _RATE)
        progress("Training the supertagger", done + 1, _PASSES)
    # Rounded as they will be saved, so that a model tags alike before and after.
    return context._replace(weights=weights.astype(np.float16).astype(np.float32))


def probabilities(context: Context, views: np.ndarray, lattice: Lattice) -> np.ndarray:
    """P(tag | the word and its neighbours) for each candidate in the lattice."""
    return _predict(context.weights, _addresses(context, views, lattice), context.parts, lattice)
