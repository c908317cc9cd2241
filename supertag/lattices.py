"""Supertag lattices for the parser: from a seed lexicon, and widened until sentences parse."""

from collections.abc import Iterator, Sequence

import numpy as np

from ccg import Forests, Lattices, Parser
from ccg.progress import Progress, silent
from supertag import hmm
from supertag.combinability import informed_transitions
from supertag.hmm import Hmm, Trellis
from supertag.induction import alternate, minimise_path
from supertag.lexicon import SeedLexicon
from supertag.maxent import Lattice, Words

BETAS = (0.3, 0.1, 0.01, 0.001)
WIDEST = 8  # categories a word

ITERATIONS = 3
RANK_DECAY = 0.6


def widening(
    parser: Parser,
    lattices: Sequence[Lattice],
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
    lexicon: SeedLexicon,
    *,
    minimise: bool = False,
    progress: Progress = silent,
) -> Lattices:
    """Score the lexicon's categories with an HMM, and keep enough of them for a spanning parse."""
    tags = pos or [[None] * len(words) for words in sentences]
    trellis = Trellis.build(
        [
            [(word.lower(), tag) for word, tag in zip(words, row, strict=True)]
            for words, row in zip(sentences, tags, strict=True)
        ],
        lambda token: lexicon.lookup(*token),
    )
    # A lexicon, unlike a dictionary, lists the likeliest category first.
    word = trellis.entry_word
    preference = RANK_DECAY ** (np.arange(len(word)) - trellis.first_entry[word])
    counts = np.bincount(trellis.tokens)[word] * preference / np.bincount(word, preference)[word]
    start = Hmm.from_counts(
        trellis, informed_transitions(trellis.tags) * np.bincount(trellis.entry_tag, counts), counts
    )
    model = hmm.fit(trellis, start, ITERATIONS, progress=progress).hmm
    if minimise:
        grammar = minimise_path(trellis, hmm.viterbi(trellis, model), exact=False).grammar
        model = alternate(trellis, start, grammar, ITERATIONS, progress).hmm
    wide = trellis.sentences(_posteriors(trellis, model))

    parsed: dict[int, Lattices] = {}
    for numbers, forests in widening(Parser(lexicon.grammar), wide, sentences):
        parsed.update(zip(numbers, forests.lattices.to_dicts(), strict=True))
        progress("Widening lattices", len(parsed), len(sentences))
    return Lattices.from_dicts([parsed[i] for i in range(len(sentences))], sentences, pos)


def _posteriors(trellis: Trellis, model: Hmm) -> Lattice:
    """Return each token's likeliest tags with their probabilities."""
    posteriors = hmm.expect(trellis, model).posteriors.tolist()
    names = [trellis.tags[tag] for tag in trellis.entry_tag.tolist()]
    first, nodes = trellis.first_entry[trellis.tokens].tolist(), trellis.first_node.tolist()
    cells = []
    for entry, start, end in zip(first, nodes, nodes[1:], strict=False):
        scored = zip(posteriors[start:end], names[entry : entry + end - start], strict=True)
        cells.append({tag: p for p, tag in sorted(scored, reverse=True)[:WIDEST]})
    return cells
