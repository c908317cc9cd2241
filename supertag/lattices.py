"""Supertag lattices for the parser: from a seed lexicon, and widened until sentences parse."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ccg import Category, Forests, Lattices, Parser
from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from supertag import hmm
from supertag.combinability import informed_transitions
from supertag.hmm import Hmm, Trellis
from supertag.induction import alternate, minimised_fit
from supertag.lexicon import SeedLexicon
from supertag.maxent import Lattice, Words

BETAS = (0.3, 0.1, 0.01)
WIDEST = 8  # categories a word

# A few iterations of EM sharpen a lexicon's preferences; many more drift away from them.
_ITERATIONS = 3
_RANK_DECAY = 0.6
_LEXICON_SHARE = 0.1  # of each word's probability, so that the HMM cannot rule a category out


def widening(
    parser: Parser,
    lattices: Sequence[Sequence[dict[str, float]]],
    sentences: Words,
    betas: Sequence[float] = BETAS,
) -> Iterator[tuple[list[int], Forests]]:
    """Parse with the categories within `beta` of each word's best; retry failures with the next.

    Yields the numbers of some sentences with their forests. A later forest replaces an earlier.
    """
    waiting = list(range(len(sentences)))
    for beta in betas:
        narrow = [[_within(cell, beta) for cell in lattices[i]] for i in waiting]
        failed, done = [], 0
        for forests in parser.batches(Lattices.from_dicts(narrow, [sentences[i] for i in waiting])):
            numbers = waiting[done : done + len(forests)]
            done += len(forests)
            failed += [i for i, spans in zip(numbers, forests.spanning, strict=True) if not spans]
            yield numbers, forests
        if not (waiting := failed):
            return


def _within(cell: dict[str, float], beta: float) -> dict[str, float]:
    floor = beta * max(cell.values())
    return {category: p for category, p in cell.items() if p >= floor}


def seed_lattices(
    sentences: Words,
    pos: Words | None,
    lexicon: SeedLexicon | StrPath,
    *,
    minimise: bool = False,
    progress: Progress = silent,
) -> Lattices:
    """Score the lexicon's categories with an HMM, and keep enough of them for a spanning parse."""
    seed = lexicon if isinstance(lexicon, SeedLexicon) else SeedLexicon.load(lexicon)
    tags: Sequence[Sequence[str | None]] = pos or [(None,) * len(row) for row in sentences]
    trellis = Trellis.build(
        [
            [(word.lower(), tag) for word, tag in zip(words, row, strict=True)]
            for words, row in zip(sentences, tags, strict=True)
        ],
        lambda token: seed.lookup(*token),
    )
    # A lexicon, unlike a dictionary, lists the likeliest category first.
    word = trellis.entry_word
    preference = _RANK_DECAY ** (np.arange(len(word)) - trellis.first_entry[word])
    preference /= np.bincount(word, preference)[word]
    counts = np.bincount(trellis.tokens)[word] * preference
    transitions = informed_transitions(trellis.tags) * np.bincount(trellis.entry_tag, counts)
    start = Hmm.from_counts(trellis, transitions, counts)
    model = hmm.fit(trellis, start, _ITERATIONS, progress=progress).hmm
    if minimise:
        path = hmm.viterbi(trellis, model)
        _, fit = minimised_fit(trellis, start, path, _ITERATIONS, exact=False, progress=progress)
        model = alternate(trellis, start, fit.hmm)
    wide = trellis.sentences(_cells(trellis, model, preference))

    kept: dict[int, list[dict[Category, float]]] = {}
    for numbers, forests in widening(Parser(seed.grammar), wide, sentences, (*BETAS, 0)):
        kept.update(zip(numbers, forests.lattices.to_dicts(), strict=True))
        progress("Widening lattices", len(kept), len(sentences))
    return Lattices.from_dicts([kept[i] for i in range(len(sentences))], sentences, pos)


def _cells(trellis: Trellis, model: Hmm, preference: np.ndarray) -> Lattice:
    """Return each token's likeliest tags with their probabilities."""
    nodes = trellis.first_node
    entries = np.arange(nodes[-1]) + np.repeat(
        trellis.first_entry[trellis.tokens] - nodes[:-1], np.diff(nodes)
    )
    posteriors = hmm.expect(trellis, model).posteriors
    scores = ((1 - _LEXICON_SHARE) * posteriors + _LEXICON_SHARE * preference[entries]).tolist()
    names = [trellis.tags[tag] for tag in trellis.entry_tag[entries].tolist()]
    return [
        {tag: p for p, tag in sorted(zip(scores[a:b], names[a:b], strict=True))[: -WIDEST - 1 : -1]}
        for a, b in pairwise(nodes.tolist())
    ]
