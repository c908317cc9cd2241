"""A bigram hidden Markov model, trained by EM under a tag dictionary.

The work for a token grows with the tags that the dictionary gives it and its neighbour, not with
the tag set. A sentence boundary is an ordinary word, number 0, with one tag, number 0, so a whole
corpus is a single chain.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ccg.base.jit import jit, jit_vector
from ccg.base.progress import Progress, silent
from ccg.errors import InputError

Layout = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

MAX_TAGS = 4000  # transitions are a dense matrix

# Added to expected counts, so that whatever is allowed stays possible and nothing underflows.
_SMOOTHING = 1e-9


@dataclass(frozen=True)
class Trellis:
    """A corpus with the dictionary entries, each a word and a tag, that its tokens may take."""

    tags: tuple[str, ...]  # tags[0], "", is the boundary
    tokens: np.ndarray  # word numbers; 0 opens the corpus and closes each sentence
    first_entry: np.ndarray  # word w has the entries first_entry[w] to first_entry[w + 1] - 1
    entry_tag: np.ndarray

    @classmethod
    def build[Word: Hashable](
        cls, sentences: Sequence[Sequence[Word]], lookup: Callable[[Word], Sequence[str]]
    ) -> Trellis:
        """Number the words and tags. A word's entries keep the order that `lookup` gives."""
        numbers: dict[Word, int] = {}
        tokens = [0]
        for sentence in sentences:
            tokens += [numbers.setdefault(word, len(numbers) + 1) for word in sentence]
            tokens.append(0)
        tags = {"": 0}
        entry_tag, first_entry = [0], [0, 1]
        for word in numbers:
            entry_tag += [tags.setdefault(tag, len(tags)) for tag in lookup(word)]
            if len(entry_tag) == first_entry[-1]:
                raise ValueError(f"the dictionary gives {word!r} no tag")
            first_entry.append(len(entry_tag))
        if len(tags) - 1 > MAX_TAGS:
            raise InputError(
                f"the text's words have {len(tags) - 1:,} tags, and the limit is {MAX_TAGS:,}; "
                "build the dictionary with a cutoff, or from another column"
            )
        return cls(
            tuple(tags), np.array(tokens), np.array(first_entry), np.array(entry_tag, np.uint32)
        )

    @property
    def entry_word(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.first_entry) - 1), np.diff(self.first_entry))

    @property
    def first_node(self) -> np.ndarray:
        """Where each token's nodes, one for each of its entries, start; then their number."""
        return np.append(0, np.cumsum(np.diff(self.first_entry)[self.tokens]))

    @property
    def layout(self) -> Layout:
        """The arrays that kernels read."""
        return self.tokens, self.first_entry, self.first_node, self.entry_tag

    def restricted(self, entries: np.ndarray) -> Trellis:
        """Keep the listed entries only: those on a path, say."""
        kept = np.unique(entries)
        first_entry = np.searchsorted(kept, self.first_entry)
        return replace(self, first_entry=first_entry, entry_tag=self.entry_tag[kept])

    def sentences(self, values: Sequence) -> list[tuple]:
        """Cut a value for each token into sentences, without the boundaries."""
        ends = np.flatnonzero(self.tokens == 0).tolist()
        return [tuple(values[a + 1 : b]) for a, b in zip(ends, ends[1:], strict=False)]


class Hmm(NamedTuple):
    """Parameters for one trellis. A zero is impossible, and stays so under EM."""

    transitions: np.ndarray  # P(next tag | tag)
    emissions: np.ndarray  # P(word | tag) for each entry

    @classmethod
    def from_counts(cls, trellis: Trellis, transitions: np.ndarray, emissions: np.ndarray) -> Hmm:
        leaving = transitions.sum(axis=1, keepdims=True)
        emitted = np.bincount(trellis.entry_tag, emissions)[trellis.entry_tag]
        return cls(transitions / np.where(leaving > 0, leaving, 1), emissions / emitted)

    @classmethod
    def start(cls, trellis: Trellis, transitions: np.ndarray) -> Hmm:
        """The given transitions, with each tag emitting its words alike."""
        return cls.from_counts(trellis, transitions, np.ones(len(trellis.entry_tag)))


class Expectations(NamedTuple):
    """What forward-backward finds."""

    log_likelihood: float
    transitions: np.ndarray  # expected counts, shaped like the parameters
    emissions: np.ndarray
    posteriors: np.ndarray  # for each node; see `Trellis.first_node`


class Fit(NamedTuple):
    """How EM ended."""

    hmm: Hmm
    iterations: int
    converged: bool  # otherwise the limit on iterations stopped it


def _arguments(trellis: Trellis, hmm: Hmm) -> tuple[Layout, np.ndarray, np.ndarray]:
    size = len(trellis.tags)
    if hmm.transitions.shape != (size, size) or hmm.emissions.shape != trellis.entry_tag.shape:
        raise ValueError("these parameters are for another trellis")
    return trellis.layout, hmm.transitions, hmm.emissions


def expect(trellis: Trellis, hmm: Hmm) -> Expectations:
    """Run forward-backward over the corpus."""
    found = Expectations(*_forward_backward(*_arguments(trellis, hmm)))
    if not np.isfinite(found.log_likelihood):
        raise ValueError("the HMM gives some sentence no tagging at all")
    return found


def fit(
    trellis: Trellis,
    hmm: Hmm,
    iterations: int = 50,
    tolerance: float = 1e-4,
    progress: Progress = silent,
) -> Fit:
    """Run EM until the log-likelihood gains less than `tolerance` a token."""
    floor = _SMOOTHING * (hmm.transitions > 0)
    last = -np.inf
    for done in range(1, iterations + 1):
        counts = expect(trellis, hmm)
        hmm = Hmm.from_counts(trellis, counts.transitions + floor, counts.emissions + _SMOOTHING)
        if counts.log_likelihood - last < tolerance * len(trellis.tokens):
            progress("EM", iterations, iterations)
            return Fit(hmm, done, True)
        progress("EM", done, iterations)
        last = counts.log_likelihood
    return Fit(hmm, iterations, False)


def viterbi(trellis: Trellis, hmm: Hmm) -> np.ndarray:
    """Return each token's entry on the most probable path."""
    layout, transitions, emissions = _arguments(trellis, hmm)
    with np.errstate(divide="ignore"):
        score, path = _viterbi(layout, np.log(transitions), np.log(emissions))
    if not np.isfinite(score):
        raise ValueError("the HMM gives some sentence no tagging at all")
    return path


@jit_vector
def _forward_backward(
    layout: Layout,
    transitions: np.ndarray,
    emissions: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Expectations`, from `transitions` [tags, tags] and `emissions` [entries]."""
    tokens, first_entry, first_node, entry_tag = layout
    # The forward values are scaled to sum to 1 at each token, and become posteriors in place.
    alpha = np.zeros(first_node[-1])
    scale = np.ones(len(tokens))
    alpha[0] = 1.0
    for i in range(1, len(tokens)):
        before, here = first_entry[tokens[i - 1]], first_entry[tokens[i]]
        left, node, size = first_node[i - 1], first_node[i], first_node[i + 1] - first_node[i]
        for j in range(node - left):
            tag, mass = entry_tag[before + j], alpha[left + j]
            for k in range(size):
                alpha[np.uint64(node + k)] += (
                    mass * transitions[tag, entry_tag[np.uint64(here + k)]]
                )
        total = 0.0
        for k in range(size):
            alpha[node + k] *= emissions[here + k]
            total += alpha[node + k]
        for k in range(size):
            alpha[node + k] /= total
        scale[i] = total

    bigrams, entries = np.zeros_like(transitions), np.zeros_like(emissions)
    beta = np.ones(np.diff(first_entry).max())
    ahead = np.empty_like(beta)
    for i in range(len(tokens) - 1, 0, -1):
        before, here = first_entry[tokens[i - 1]], first_entry[tokens[i]]
        left, node, size = first_node[i - 1], first_node[i], first_node[i + 1] - first_node[i]
        for k in range(size):
            alpha[node + k] *= beta[k]
            entries[here + k] += alpha[node + k]
            ahead[k] = beta[k] * emissions[here + k] / scale[i]
        for j in range(node - left):
            tag, mass = entry_tag[before + j], alpha[left + j]
            total = 0.0
            for k in range(size):
                following = entry_tag[np.uint64(here + k)]
                total += transitions[tag, following] * ahead[k]
                bigrams[tag, following] += mass * ahead[k]
            beta[j] = total
    return np.log(scale).sum(), bigrams * transitions, entries, alpha


@jit
def _viterbi(
    layout: Layout,
    transitions: np.ndarray,
    emissions: np.ndarray,
) -> tuple[float, np.ndarray]:
    """The best path's score and each token's entry on it. The parameters are logarithms."""
    tokens, first_entry, first_node, entry_tag = layout
    best = np.full(first_node[-1], -np.inf)
    back = np.zeros(first_node[-1], np.int32)
    best[0] = score = 0.0
    for i in range(1, len(tokens)):
        before, here = first_entry[tokens[i - 1]], first_entry[tokens[i]]
        left, node = first_node[i - 1], first_node[i]
        for j in range(node - left):
            for k in range(first_node[i + 1] - node):
                step = transitions[entry_tag[before + j], entry_tag[here + k]] + emissions[here + k]
                if best[left + j] + step > best[node + k]:
                    best[node + k], back[node + k] = best[left + j] + step, j
        if tokens[i] == 0:  # so that rounding cannot tie one sentence's tags to those before it
            score += best[node]
            best[node] = 0.0
    path = np.empty(len(tokens), np.int64)
    k = 0
    for i in range(len(tokens) - 1, -1, -1):
        path[i] = first_entry[tokens[i]] + k
        k = back[first_node[i] + k]
    return score, path
