"""Learning a grammar from the roles. A trained scorer supplies any tags that the corpus lacks.

Supertags and derivations are hidden. Each step parses a batch, weighs its forests by the seed and
by their agreement with the frames, and teaches the supertagger the resulting marginals: online EM.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ccg import Grammar
from ccg.base.arrayfile import Arrays
from ccg.base.progress import Progress
from ccg.parsing.lattices import owners
from srl.forest.decoding.scores import Scorer
from srl.forest.inventory.vocabulary import Vocabulary, Words, length_batches
from srl.forest.scorers.nn.optimizer import Optimizer
from srl.forest.scorers.nn.tape import Tape
from srl.forest.scorers.storage import SavedWeights, pack, unpack
from srl.forest.syntax.evidence import FIRST, LAST, Evidence
from srl.forest.syntax.grammar import LearnedGrammar
from srl.forest.syntax.heads import learn_heads
from srl.forest.syntax.lattice import Prior, beam_lattices
from srl.forest.syntax.parser import RULES, WEIGHTS, LearnedParser
from srl.forest.syntax.supertagger import Supertagger
from srl.forest.syntax.tagsets import fit_tags, seed_tag
from srl.forest.training.sources import count_words
from srl.model import TrainOptions
from srl.sentence import Sentence
from supertag.lexicon import SeedLexicon

F = np.float32
TEXT_WORDS = 2_000_000  # of a teacher's text, at most
_CORPUS_WORDS, _MOST_PASSES = 300_000, 8  # a small corpus is read several times
_LONGEST, _SHORT = 40, 13  # words in a sentence that teaches, and in one that teaches first
_WARM_UP = 0.1  # the share of the steps that have only short sentences, with wide lattices
_BEAM, _WIDTH = 0.01, 5  # a word's categories: how unlikely beside its best, and how many
_WIDE_BEAM, _WIDE = 0.002, 12  # the same in a short sentence
_BUDGET = 30_000
_TRUST = 0.2  # the supertagger's say in the categories, against the seed's, at the end
_SMOOTHING = 0.02  # the seed's share of the target, which keeps rare categories alive
_LOST_ARGUMENTS, _LOST_FRAMES = 0.1, 0.1  # hidden from the supertagger, so that it can do without
_RATE = 0.006
_WORDS = 4000  # that the supertagger knows
_SAMPLE = 100_000  # words parsed at the end, for the lexicon, the heads and the rule tables
_LEXICON_WORDS = 1000


class _Batch(NamedTuple):
    sentences: list[Sentence]
    words: Words
    logits: np.ndarray  # of the tags that the sentences lack


def learn_grammar(
    scorer: Scorer,
    vocabulary: Vocabulary,
    lexicon: SeedLexicon,
    corpus: Sequence[Sentence],
    text: Iterable[Sentence],
    options: TrainOptions,
    progress: Progress,
) -> tuple[dict[str, Any], Arrays]:
    """The saved form of a `LearnedGrammar`. `text` is a stream of more sentences with frames."""
    rng = np.random.default_rng(options.seed)
    extra = list(_take(text, TEXT_WORDS))
    corpus = corpus[:: count_words(corpus) // _CORPUS_WORDS + 1]
    passes = max(round(_CORPUS_WORDS / count_words([*corpus, *extra])), 1)
    passes = min(passes, _MOST_PASSES, options.passes or passes)
    sentences = [*corpus, *extra]
    size = min(max(count_words(sentences) // 100, 100), 1000)

    def read(group: list[Sentence]) -> _Batch:
        words = vocabulary.encode(group)
        if words.tags.min() < 0:
            return _Batch(group, words, scorer.read(words).scores.tags)
        return _Batch(group, words, np.zeros((len(words.tags), vocabulary.bounds[-1]), F))

    def grouped(chosen: Sequence[Sentence]) -> list[list[Sentence]]:
        return [[chosen[i] for i in batch] for batch in length_batches(chosen, size, rng)]

    meta, arrays = _untrained(vocabulary, lexicon, sentences, rng, progress)
    grammar = LearnedGrammar(meta, arrays, vocabulary)
    parser = grammar.parser
    groups = grouped([s for s in sentences if len(s.words) <= _LONGEST] or sentences)
    short = [k for k, group in enumerate(groups) if count_words(group) <= _SHORT * len(group)]
    order = [k for _ in range(passes) for k in rng.permutation(len(groups))]
    warm = rng.choice(short or range(len(groups)), int(_WARM_UP * len(order))).tolist()
    # A scorer may be dear, so sentences that come again are read once.
    kept = list(map(read, groups)) if passes > 1 else None
    optimizer = Optimizer(unpack(arrays, WEIGHTS), {"features": 15.0}, 0.05, len(order) // 8 + 1)
    total = len(warm) + len(order)
    for step, k in enumerate(warm + order):
        tape, done = Tape(optimizer.weights, rng), step / total
        _add_loss(tape, rng, parser, kept[k] if kept else read(groups[k]), _TRUST * done)
        rate = _RATE * min(1, (step + 1) / 10, 1.6 * (1 - done))
        optimizer.step([(tape.backward(), tape.row_grads)], rate)
        progress("grammar", step + 1, total)

    arrays |= pack(optimizer.weights, WEIGHTS)
    parser.weights = SavedWeights(arrays, WEIGHTS)
    # A new parser, so that the saved tables hold only the rules that real parses need.
    parser.parser = type(parser.parser)(parser.parser.grammar)
    sample = range(min(len(groups), _SAMPLE // size))
    _summarise(grammar, (kept[k] if kept else read(groups[k]) for k in sample), meta, arrays, rng)
    return meta, arrays | {RULES + name: rows for name, rows in parser.parser.tables().items()}


def _take(text: Iterable[Sentence], words: int) -> Iterator[Sentence]:
    for sentence in text:
        if 0 < len(sentence.words) <= _LONGEST:
            words -= len(sentence.words)
            if words < 0:
                return
            yield sentence


def _untrained(
    vocabulary: Vocabulary,
    lexicon: SeedLexicon,
    sentences: Sequence[Sentence],
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[dict[str, Any], Arrays]:
    """The saved form of a grammar that has learned nothing yet."""
    if vocabulary.pos == [""]:
        tags = ["", seed_tag(lexicon, "mark"), seed_tag(lexicon, "verb")]
    else:
        tags, note = fit_tags(lexicon, vocabulary.pos, sentences)
        if note:
            progress("grammar", 0, None, note)
    prior = Prior(lexicon, tags)
    counts = Counter(word.lower() for sentence in sentences for word in sentence.words)
    words = [word for word, count in counts.most_common(_WORDS) if count > 2]
    supertagger = Supertagger(
        words=len(words),
        pos=len(tags),
        tags=int(vocabulary.bounds[-1]),
        roles=len(vocabulary.roles),
        categories=len(prior.categories),
        hidden=64 if counts.total() > 30_000 else 32,
    )
    meta = {
        "seed": lexicon.text,
        "seed_words": list(lexicon.words),
        "grammar": Grammar.load(lexicon.grammar).text,
        "tags": tags,
        "roles": vocabulary.roles,
        "words": words,
        "supertagger": asdict(supertagger),
    }
    heads = np.zeros((4, len(prior.weights) + 1, len(prior.weights)), np.float16)
    weights = pack(supertagger.initial_weights(rng), WEIGHTS)
    return meta, weights | {"lines": prior.lines.astype(np.int32), "heads": heads}


def _evidence(parser: LearnedParser, batch: _Batch) -> Evidence:
    frames = [sentence.frames for sentence in batch.sentences]
    return parser.evidence(batch.words, batch.logits, frames, parser.vocabulary.spans)


def _add_loss(
    tape: Tape,
    rng: np.random.Generator,
    parser: LearnedParser,
    batch: _Batch,
    trust: float,
) -> None:
    """Teach the supertagger the categories of the derivations that agree with the roles."""
    evidence = _evidence(parser, batch)
    starts, seeded, arguments = evidence.starts, evidence.seeded, evidence.arguments
    blind = (rng.random(len(starts) - 1) < _LOST_FRAMES).repeat(np.diff(starts))
    shown = evidence._replace(
        predicates=evidence.predicates[~blind[evidence.predicates]],
        arguments=arguments[
            ~blind[arguments[:, FIRST]] & (rng.random(len(arguments)) > _LOST_ARGUMENTS)
        ],
    )
    logits, chances = parser.supertags(tape, shown)

    # The noise gives every category a hearing now and then.
    ranking = chances / (rng.random(chances.shape, F) + F(0.01))
    beam, width = _BEAM, _WIDTH
    if starts[-1] <= _SHORT * (len(starts) - 1):
        # A short sentence can afford all of them, and so can show what needs two rare ones at once.
        ranking, beam, width = np.sqrt(ranking * seeded), _WIDE_BEAM, _WIDE
    beams = np.full(len(starts) - 1, beam)
    lattices = beam_lattices(parser.categories, evidence.text, starts, ranking, beams, width)
    entries = owners(lattices.word_offsets), lattices.tags
    # Trusting the supertagger wholly, or from the start, would freeze its first guesses.
    scores = trust * np.log(chances[entries]) + (1 - trust) * np.log(seeded[entries])
    forests = parser.weighed(lattices, evidence, _BUDGET)
    target = F(_SMOOTHING) * seeded
    target[entries] += (1 - _SMOOTHING) * forests.marginals(scores).entries
    logits.add_grad(chances - target)


def _summarise(
    grammar: LearnedGrammar,
    batches: Iterable[_Batch],
    meta: dict[str, Any],
    arrays: Arrays,
    rng: np.random.Generator,
) -> None:
    """Add what the best derivations teach: the lexicon, and the head finder."""
    parser, names = grammar.parser, list(map(str, grammar.parser.categories))
    by_tag: dict[str, Counter[str]] = defaultdict(Counter)
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    classes, marks, examples, offset = [], [], [], 0
    for batch in batches:
        evidence = _evidence(parser, batch)
        trees = parser.forests(evidence).best()
        tags = chain.from_iterable(s.pos or [""] * len(s.words) for s in batch.sentences)
        for word, tag, category in zip(evidence.text, tags, trees.tags.tolist(), strict=True):
            by_word[word.lower()][names[category]] += 1
            if tag:
                by_tag[f"<{tag}>"][names[category]] += 1
        shift, solid = evidence.starts[trees.sentence], ~batch.words.marks
        phrases = np.column_stack([trees.start, trees.end - 1, trees.content]) + shift[:, None]
        # Of the constituents with one span, the last is the highest.
        heads = {(first, last): head for first, last, head in phrases.tolist() if solid[head]}
        spans = map(tuple, evidence.arguments[:, FIRST : LAST + 1].tolist())
        examples += [
            (offset + span[0], offset + span[1], offset + heads[span])
            for span in spans
            if span in heads and span[0] < span[1]
        ]
        classes.append(grammar.classes(batch.words, batch.logits))
        marks.append(batch.words.marks)
        offset += len(evidence.text)
    meta["lexicon"] = {
        key: {name: round(count / counts.total(), 3) for name, count in counts.most_common(8)}
        for table in (by_tag, by_word)
        for key, counts in sorted(table.items(), key=lambda kv: -kv[1].total())[:_LEXICON_WORDS]
    }
    if parser.vocabulary.spans:
        rows = np.array(examples, np.int64).reshape(-1, 3)
        size = len(parser.prior.weights)
        weights = learn_heads(size, np.concatenate(classes), np.concatenate(marks), rows, rng)
        arrays["heads"] = weights.astype(np.float16)
