"""The training loss of one batch: tags, predicates, senses, roles and hidden derivations."""

from collections.abc import Sequence

import numpy as np

from srl.forest.decoding.constraints import core_number
from srl.forest.decoding.pairs import Pairs, make_pairs
from srl.forest.decoding.spans import span_loss
from srl.forest.inventory.vocabulary import Words, extent
from srl.forest.scorers.network import Network, Reading, one_hot, sense_scores
from srl.forest.scorers.nn.tape import Tape, Tensor, softmax
from srl.forest.syntax.agreement import agreement
from srl.forest.syntax.chart import Chart
from srl.forest.syntax.features import ForestFeatures
from srl.sentence import Frame, Sentence

F = np.float32
_UNLICENSED = -5.0  # the score of a category that the lexicon does not give the word's gold POS


def add_loss(
    tape: Tape, network: Network, sentences: Sequence[Sentence], beam: np.ndarray, trust: float
) -> None:
    """Run the network on `tape` and attach every loss, ready for `tape.backward()`.

    `beam` is the width of each sentence's supertag lattice. `trust`, from 0 to 1, is the network's
    say, against the seed lexicon's, in which categories agree with the roles.
    """
    settings, vocabulary = network.settings, network.vocabulary
    words = vocabulary.encode(sentences)
    reading = network.read(tape, words)

    known = (words.tags >= 0).repeat(np.diff(vocabulary.bounds), 1)
    target = one_hot(words.tags, vocabulary.bounds[-1])
    weight = settings.tag_weight / len(vocabulary.attributes) ** 0.5
    tape.loss -= weight * float(np.vdot(target, np.log(reading.tag_guess)))
    reading.tag_logits.add_grad((reading.tag_guess - target) * known * F(weight))

    frames = [
        (start, sentence, frame)
        for start, sentence in zip(words.starts.tolist(), sentences, strict=False)
        for frame in sentence.frames
    ]
    predicates = np.array([start + frame.predicate for start, _, frame in frames], np.int64)
    is_predicate = np.zeros((len(words.tags), 1), np.int64)
    is_predicate[predicates] = 1
    # An example says nothing of its other words, so they are taken for what they seem.
    complete = np.repeat([s.predicates is not None for s in sentences], np.diff(words.starts))
    chances = softmax(reading.predicate.value)
    target = np.where(complete[:, None] | (is_predicate > 0), one_hot(is_predicate, 2), chances)
    tape.cross_entropy(reading.predicate, chances, target, settings.tag_weight)
    if not frames:
        return

    pairs = make_pairs(words.starts, predicates, settings.reach)
    gold = _gold_arguments(network, pairs, [frame for *_, frame in frames])
    forest = None
    if settings.forest:
        chart = network.parse(tape, words, reading, beam)
        _add_derivation_loss(tape, network, words, reading, chart, pairs, gold, trust)
        forest = ForestFeatures(chart)
    roles = network.score_roles(tape, words, reading, pairs, forest)
    for expert in roles.experts:
        loss, grad = span_loss(expert.scores(), pairs.windows, gold)
        tape.loss += loss
        for tensor, part in zip(expert, grad, strict=True):
            tensor.add_grad(part.reshape(tensor.value.shape))
    if vocabulary.spans and vocabulary.heads:
        _add_head_loss(tape, roles.head, gold)

    candidates = [vocabulary.senses.candidates(s, frame.predicate) for _, s, frame in frames]
    scores = sense_scores(tape, roles, candidates)
    target = np.zeros_like(scores.value)
    for row, (found, (*_, frame)) in enumerate(zip(candidates, frames, strict=True)):
        target[row, : len(found)] = [candidate.sense == frame.sense for candidate in found]
    tape.cross_entropy(scores, softmax(scores.value), target, settings.tag_weight)


def _gold_arguments(network: Network, pairs: Pairs, frames: Sequence[Frame]) -> np.ndarray:
    """Rows (first pair, last pair, role, head pair or -1) of the arguments that can be given."""
    vocabulary, reach = network.vocabulary, network.settings.reach
    rows = []
    for centre, frame in zip(pairs.windows.predicate.tolist(), frames, strict=True):
        shift, taken = centre - frame.predicate, {frame.predicate}
        heads = [argument.head for argument in frame.arguments] + list(frame.particles)
        for (first, last, role), head in zip(extent(frame, vocabulary.spans), heads, strict=True):
            near = frame.predicate - reach <= first <= last <= frame.predicate + reach
            if near and role in vocabulary.role_ids and taken.isdisjoint(range(first, last + 1)):
                taken.update(range(first, last + 1))
                pair = head + shift if head is not None and first <= head <= last else -1
                rows.append((first + shift, last + shift, vocabulary.role_ids[role], pair))
    return np.array(rows, np.int64).reshape(-1, 4)


def _add_derivation_loss(
    tape: Tape,
    network: Network,
    words: Words,
    reading: Reading,
    chart: Chart,
    pairs: Pairs,
    gold: np.ndarray,
    trust: float,
) -> None:
    """Raise the probability of the derivations that agree with the gold roles."""
    vocabulary, weight = network.vocabulary, network.settings.syntax_weight
    core = np.array([core_number(role) is not None for role in vocabulary.roles])
    spans, links = agreement(chart, pairs, gold, core, words.marks, vocabulary.spans)
    # The lattice may rest on a guessed POS; the corpus's own tag has the last word.
    pos = words.tags[:, :1]
    guess = reading.tags[:, : len(vocabulary.pos)]
    prior = network.syntax.prior(words.seed, np.where(pos < 0, guess, one_hot(pos, guess.shape[1])))
    seeded = prior[chart.entry_word, chart.forests.lattices.tags]
    # Trusting the network's own categories from the start would freeze its first guesses.
    entries = trust * chart.scores.entries + np.where(
        seeded > 0, (1 - trust) * np.log(seeded + 1e-9), _UNLICENSED
    )
    free = chart.marginals
    agreeing = chart.forests.marginals(
        entries, chart.scores.spans + spans, chart.scores.dependencies + links
    )
    tape.loss += weight * float((free.log_z - agreeing.log_z).sum())

    def add_grad(tensor: Tensor, cells: np.ndarray, excess: np.ndarray) -> None:
        excess = np.where(np.abs(excess) > 1e-4, weight * excess, 0)
        total = np.bincount(cells, excess, len(tensor.value))
        tensor.add_grad(total.astype(F).reshape(tensor.value.shape))

    add_grad(reading.brackets, chart.span_cell, free.spans - agreeing.spans)
    add_grad(reading.links, chart.dep_cell, free.dependencies - agreeing.dependencies)
    add_grad(tape["link.distance"], chart.dep_bias, free.dependencies - agreeing.dependencies)
    # An EM step, not the conditional gradient: the tagger must come to expect these categories
    # before it has seen the forest, or narrow lattices would not parse.
    smoothing = network.settings.smoothing
    target = (1 - smoothing) * chart.by_word(agreeing.entries) + smoothing * prior
    tape.cross_entropy(reading.supertags, chart.chances, target, weight)


def _add_head_loss(tape: Tape, scores: Tensor, gold: np.ndarray) -> None:
    grad = np.zeros_like(scores.value)
    for first, last, _, head in gold[(gold[:, 3] >= 0) & (gold[:, 1] > gold[:, 0])].tolist():
        chances = softmax(scores.value[first : last + 1, 0])
        tape.loss -= float(np.log(chances[head - first] + 1e-30))
        grad[first : last + 1, 0] += chances
        grad[head] -= 1
    scores.add_grad(grad)
