"""Learning a grammar from the roles, over a scorer that is already trained.

Supertags and derivations are hidden: those that agree with the roles are made likelier.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ccg import Grammar
from ccg.base.arrayfile import Arrays
from ccg.base.progress import Progress
from srl.forest.decoding.pairs import DISTANCES
from srl.forest.decoding.scores import Scorer, WordScores, one_hot
from srl.forest.inventory.vocabulary import Vocabulary, length_batches
from srl.forest.scorers.network import Initialiser
from srl.forest.scorers.nn.optimizer import Optimizer
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.storage import pack
from srl.forest.settings import Decoding
from srl.forest.syntax.agreement import agreement
from srl.forest.syntax.chart import LINK_BIASES, Chart, ChartSettings, slot_kinds
from srl.forest.syntax.grammar import RULES, LearnedGrammar
from srl.forest.syntax.lattice import Prior
from srl.forest.training.losses import cross_entropy
from srl.forest.training.sources import count_words
from srl.forest.training.targets import Batch, make_batch
from srl.sentence import Sentence
from supertag.lexicon import SeedLexicon
from supertag.roles import role_number

F = np.float32
_UNLICENSED = -5.0  # the score of a category that the lexicon does not give the word's gold POS
_EXPLORATION = 0.25  # the share of sentences that get `_WIDE_BEAM`
_WIDE_BEAM = 0.001
_TRUST = 0.4  # the supertagger's say in categories, against the seed's; it rises to 1
_SMOOTHING = 0.02  # the seed's share of the supertag target, which keeps rare ones alive
_BILINEAR, _RATE, _PASSES = 24, 0.01, 8
_SAMPLE = 250_000  # words
_LEXICON_WORDS = 1000


def learn_grammar(
    scorer: Scorer,
    vocabulary: Vocabulary,
    lexicon: SeedLexicon,
    corpus: Sequence[Sentence],
    seed: int,
    progress: Progress,
) -> tuple[dict[str, Any], Arrays]:
    """The saved form of a `LearnedGrammar`."""
    rng, rules = np.random.default_rng(seed), Grammar.load(lexicon.grammar)
    categories = Prior(lexicon, []).categories
    meta: dict[str, Any] = {
        "seed": lexicon.text,
        "grammar": rules.text,
        "kinds": slot_kinds(categories, rules),
        "chart": asdict(ChartSettings()),
        "bilinear": _BILINEAR,
        "readers": 0,
    }
    grammar = LearnedGrammar(meta, {}, vocabulary)
    corpus = corpus[:: count_words(corpus) // _SAMPLE + 1]
    groups = [
        [corpus[i] for i in batch]
        for batch in length_batches(corpus, min(max(count_words(corpus) // 40, 100), 700))
    ]
    batches = [make_batch(vocabulary, Decoding.reach, group) for group in groups]
    read = [(batch, scorer.read(batch.words).scores) for batch in batches]

    new = Initialiser(rng)
    new.linear("syntax", read[0][1].states.shape[1], len(categories) + 4 * _BILINEAR, 0.3)
    distances = np.abs(np.arange(DISTANCES) - DISTANCES // 2)
    new.weights["link.distance"] = np.resize(-0.3 * distances, LINK_BIASES).astype(F)
    order = np.concatenate([rng.permutation(len(read)) for _ in range(_PASSES)])
    optimizer = Optimizer(new.weights, {}, 0.1, len(order) // 8 + 1)
    for step, (batch, scores) in enumerate(read[k] for k in order):
        tape, done = Tape(optimizer.weights, rng), step / len(order)
        _add_loss(tape, grammar, batch, scores, _TRUST + (1 - _TRUST) * done)
        optimizer.step([(tape.backward(), tape.row_grads)], _RATE * (1 - done))
        progress("grammar", step + 1, len(order))

    grammar.members = [optimizer.average]
    best = (grammar.chart(batch.words, scores).best().tags for batch, scores in read)
    meta["lexicon"] = _count_lexicon(list(map(str, categories)), groups, best)
    tables = {RULES + name: rows for name, rows in grammar.syntax.parser.tables().items()}
    return meta, pack(optimizer.average, "0/") | tables


def _add_loss(
    tape: Tape, grammar: LearnedGrammar, batch: Batch, scores: WordScores, trust: float
) -> None:
    """Raise the probability of the derivations that agree with the roles."""
    if batch.frames is None or tape.rng is None:
        return
    words, syntax, vocabulary = batch.words, grammar.syntax, grammar.vocabulary
    weighed = grammar.weigh(tape, words, scores)
    # Wide lattices let the roles vote on categories that the supertagger has not yet learned.
    exploring = tape.rng.random(len(words.starts) - 1) < _EXPLORATION
    beam = np.where(exploring, _WIDE_BEAM, syntax.settings.beam)
    chart = Chart(syntax, words, weighed.scores, beam, rng=tape.rng)
    core = np.array([role_number(role) is not None for role in vocabulary.roles])
    pairs, gold = batch.frames.pairs, batch.frames.arguments
    spans, links = agreement(chart, pairs, gold, core, words.marks, vocabulary.spans)
    pos = words.tags[:, :1]
    given = np.where(pos < 0, weighed.pos, one_hot(pos, weighed.pos.shape[1]))
    prior = syntax.prior(syntax.prior.seeds(words.text), given)
    seeded = prior[chart.entry_word, chart.forests.lattices.tags]
    # Trusting the supertagger's own categories from the start would freeze its first guesses.
    entries = trust * chart.scores.entries + np.where(
        seeded > 0, (1 - trust) * np.log(seeded + 1e-9), _UNLICENSED
    )
    free = chart.marginals
    agreeing = chart.forests.marginals(
        entries, chart.scores.spans + spans, chart.scores.dependencies + links
    )

    def add_grad(tensor: Tensor, cells: np.ndarray, excess: np.ndarray) -> None:
        total = np.bincount(cells, np.where(np.abs(excess) > 1e-4, excess, 0), len(tensor.value))
        tensor.add_grad(total.astype(F).reshape(tensor.value.shape))

    add_grad(weighed.brackets, chart.span_cell, free.spans - agreeing.spans)
    add_grad(weighed.links, chart.dep_cell, free.dependencies - agreeing.dependencies)
    add_grad(tape["link.distance"], chart.dep_bias, free.dependencies - agreeing.dependencies)
    # An EM step, not the conditional gradient: the tagger must come to expect these categories
    # before it has seen the forest, or narrow lattices would not parse.
    target = (1 - _SMOOTHING) * chart.by_word(agreeing.entries) + _SMOOTHING * prior
    weighed.supertags.add_grad(cross_entropy(chart.chances, target, 1)[1])


def _count_lexicon(
    names: list[str], groups: list[list[Sentence]], best: Iterator[np.ndarray]
) -> dict[str, dict[str, float]]:
    """Count the categories of the best derivations."""
    by_tag: dict[str, Counter[str]] = defaultdict(Counter)
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for group, tags in zip(groups, best, strict=True):
        categories = iter(tags.tolist())
        for sentence in group:
            for k, word in enumerate(sentence.words):
                name = names[next(categories)]
                by_word[word.lower()][name] += 1
                if sentence.pos:
                    by_tag[f"<{sentence.pos[k]}>"][name] += 1
    return {
        key: {name: round(count / counts.total(), 3) for name, count in counts.most_common(8)}
        for table in (by_tag, by_word)
        for key, counts in sorted(table.items(), key=lambda kv: -kv[1].total())[:_LEXICON_WORDS]
    }
