"""The semi-Markov CRF against enumeration, and the decoder against an integer program."""

import itertools
import math
import random

import numpy as np
import pulp
import pytest

from srl.forest.decoding.constraints import Constraints, Decoder, Option
from srl.forest.decoding.pairs import make_pairs
from srl.forest.decoding.spans import SpanScores, likely_spans, span_loss
from srl.forest.syntax.projection import Phrases
from srl.sentence import Argument, Frame

ROLES = ["ARG0", "ARG1", "ARGM-TMP", "C-ARG1", "R-ARG0", "R-ARGM-TMP", "C-ARG0"]


def labellings(low, high, predicate, roles, widest):
    """Every set of non-overlapping labelled spans in [low, high) that leaves the predicate out."""
    if low == high:
        yield ()
        return
    yield from labellings(low + 1, high, predicate, roles, widest)
    for last in range(low, min(high, low + widest)):
        if low <= predicate <= last:
            break
        for role in range(roles):
            for rest in labellings(last + 1, high, predicate, roles, widest):
                yield ((low, last, role), *rest)


@pytest.mark.parametrize("seed", range(12))
def test_span_crf_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 7, 2)
    starts = np.cumsum([0, *lengths])
    pairs = make_pairs(starts, np.unique(rng.integers(0, starts[-1], 3)), reach=4)
    windows, count, widest = pairs.windows, len(pairs.word), [1, 2, 4][seed % 3]
    shapes = [(count, 2), (count, 2), count, (lengths**2).sum(), widest]
    scores = SpanScores(*(rng.standard_normal(shape, np.float32) for shape in shapes))

    def parts(first, last, role):
        cell = windows.diagonal[first] + last - first
        inside = [(2, k) for k in range(first, last + 1)]
        return [(0, (first, role)), (1, (last, role)), (3, cell), (4, last - first), *inside]

    def score(spans):
        return sum(float(scores[t][i]) for span in spans for t, i in parts(*span))

    gold, loss, chances = [], 0, {}
    for w, (low, high) in enumerate(itertools.pairwise(windows.starts.tolist())):
        every = list(labellings(low, high, windows.predicate[w], 2, widest))
        total = sum(math.exp(score(spans)) for spans in every)
        chosen = every[rng.integers(len(every))]
        gold += chosen
        loss += math.log(total) - score(chosen)
        for spans in every:
            for span in spans:
                chances[span] = chances.get(span, 0) + math.exp(score(spans)) / total
    expected = [np.zeros(shape) for shape in shapes]
    for span, chance in chances.items():
        for t, i in parts(*span):
            expected[t][i] += chance - (span in gold)

    found_loss, grad = span_loss(scores, windows, np.array(gold, np.int64).reshape(-1, 3))
    assert found_loss == pytest.approx(loss, abs=1e-3)
    for found, wanted in zip(grad, expected, strict=True):
        assert found == pytest.approx(wanted, abs=1e-3)
    spans, probability = likely_spans(scores, windows)
    likely = {span: chance for span, chance in chances.items() if chance > 0.02}
    assert dict(zip(map(tuple, spans.tolist()), probability, strict=True)) == pytest.approx(
        likely, abs=1e-4
    )


def integer_program(options, constraints):
    problem = pulp.LpProblem("roles", pulp.LpMaximize)
    take = {o: problem.add_variable(f"x{i}", cat="Binary") for i, o in enumerate(options)}
    problem += pulp.lpSum(o.gain * x for o, x in take.items())
    for word in range(max(o.last for o in options) + 1):
        problem += pulp.lpSum(x for o, x in take.items() if o.first <= word <= o.last) <= 1
    if constraints.unique:
        for role in ("ARG0", "ARG1"):
            problem += pulp.lpSum(x for o, x in take.items() if o.role == role) <= 1
    for piece, x in take.items():
        bases = [o for o in options if o.role == piece.role[2:]]
        if piece.role.startswith("R-") and constraints.reference:
            problem += x <= pulp.lpSum(take[o] for o in bases)
        if piece.role.startswith("C-") and constraints.continuation:
            problem += x <= pulp.lpSum(take[o] for o in bases if o.first < piece.first)
    problem.solve(pulp.HiGHS(msg=False, gapRel=0))
    return {o for o, x in take.items() if x.value() > 0.5}


@pytest.mark.parametrize("switches", list(itertools.product([False, True], repeat=3)))
def test_decoder_equals_the_integer_program(switches):
    constraints = Constraints(*switches)
    decode, rng = Decoder(constraints, ROLES), random.Random(str(switches))
    for _ in range(25):
        firsts = sorted(rng.randrange(10) for _ in range(rng.randint(1, 12)))
        options = [
            Option(first, first + rng.randrange(3), rng.choice(ROLES), rng.uniform(-0.35, 0.65))
            for first in firsts
        ]
        assert set(decode(options)) == integer_program(options, constraints)


def test_constraints_are_those_that_the_corpus_obeys():
    def learn(*frames):
        return Constraints.learn(Frame(0, None, tuple(map(Argument, f.split()))) for f in frames)

    assert learn("A0 R-A0 A1 C-A1 AM-TMP AM-TMP") == (True, True, True)
    assert learn("A0 A1 A1") == (False, True, True)
    assert learn("C-ARG1 ARG1") == (True, False, True)
    assert learn("R-ARG0 ARG1") == (True, True, False)
    assert learn("A0 A0", *["A0 A1"] * 200).unique  # one slip is not a convention


def test_heads_and_spans_come_from_the_phrases():
    #       the man who left , in the night
    first = [0, 0, 2, 2, 4, 5, 6, 5]
    last = [0, 7, 2, 7, 4, 5, 6, 7]
    phrases = Phrases(np.array(first), np.array(last), np.arange(8) == 4)
    assert phrases.heads(np.array([(0, 1), (4, 7), (0, 7), (4, 4)])).tolist() == [1, 7, 1, 4]
    assert phrases.spans(3, [1, 2, 7]) == [(0, 1), (2, 2), (5, 7)]
