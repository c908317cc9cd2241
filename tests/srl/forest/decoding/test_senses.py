import itertools

import numpy as np
import pytest

from srl.forest.decoding.constraints import Constraints, Decoder, Option
from srl.forest.decoding.pairs import make_pairs
from srl.forest.decoding.scores import Candidates, tag_chances
from srl.forest.decoding.senses import SenseChooser
from srl.forest.inventory.senses import number_bit

ROLES = ["ARG0", "ARG1", "ARG2", "ARGM-TMP", "C-ARG1", "R-ARG0", "R-ARGM-LOC", "V"]
THRESHOLD, WORDS = 0.4, 12  # the predicate is word 0, and each word's key is its number


def choose(senses, spans, constraints=(True, True, True), doubts=False):
    """`senses` are (chance, legal numbers, particle); `spans` are (first, last, role, chance)."""
    rules = [(sum(map(number_bit, legal)) if legal else -1, key) for _, legal, key in senses]
    candidates = Candidates(None, np.array(rules, np.int32).reshape(-1, 2), np.array([len(rules)]))
    rows = np.array([(i, j, ROLES.index(role)) for i, j, role, _ in spans], int).reshape(-1, 3)
    found = SenseChooser(ROLES, Constraints(*constraints), THRESHOLD)(
        candidates,
        np.log([sense[0] for sense in senses]),
        make_pairs(np.array([0, WORDS]), np.array([0]), WORDS),
        rows,
        np.array([span[3] for span in spans], float),
        np.arange(WORDS, dtype=np.int32),
        doubts,
    )
    return found.senses[0], list(itertools.compress(spans, found.kept)), found.quarrels[0]


def test_a_confident_role_chooses_a_sense_that_has_it():
    senses, role = [(0.7, "01", -1), (0.3, "012", -1)], (1, 2, "ARG2", 0.9)
    assert choose(senses, [])[0] == 0
    assert choose(senses, [role])[:2] == (1, [role])


def test_a_sense_vetoes_only_a_role_that_is_less_sure_or_that_no_sense_has():
    senses = [(0.999, "01", -1), (0.001, "012", -1)]
    assert choose(senses, [(1, 2, "ARG2", 0.6)])[:2] == (0, [])
    assert choose(senses, [(1, 2, "ARG2", 0.85)])[:2] == (0, [(1, 2, "ARG2", 0.85)])
    assert choose(senses[:1], [(1, 2, "ARG2", 0.99)])[1] == []
    assert choose([], [(1, 2, "ARG2", 0.6)])[:2] == (-1, [(1, 2, "ARG2", 0.6)])


def test_a_phrasal_sense_needs_its_own_particle_marked():
    senses = [(0.2, "", -1), (0.8, "", 3)]
    assert [choose(senses, [(word, word, "V", 0.35)])[0] for word in (3, 4)] == [1, 0]


@pytest.mark.parametrize("switches", list(itertools.product([False, True], repeat=3)))
def test_spans_without_a_quarrel_are_the_decoders_answer_and_the_rest_hold_it(switches):
    decode, rng = Decoder(Constraints(*switches), ROLES), np.random.default_rng(list(switches))

    def best(spans):
        return {o[:3] for o in decode([Option(*span[:3], span[3] - THRESHOLD) for span in spans])}

    quarrels = []
    for _ in range(60):
        firsts = sorted(rng.integers(1, WORDS - 1, rng.integers(6)).tolist())
        spans = [(i, i + rng.integers(2), rng.choice(ROLES), rng.random()) for i in firsts]
        _, kept, quarrel = choose([], spans, switches)
        assert (best(kept) if quarrel else {span[:3] for span in kept}) == best(spans)
        assert choose([], spans, switches, doubts=True)[1] == spans
        quarrels.append(quarrel)
    assert 5 < sum(quarrels) < 55


def test_tag_chances_are_a_softmax_in_each_attribute_unless_given():
    logits = np.random.default_rng(0).normal(0, 9, (3, 50)).astype(np.float32)
    parts = np.split(np.exp(logits.astype(float)), [47], 1)
    expected = np.hstack([part / part.sum(1, keepdims=True) for part in parts])
    expected[1, 47:] = 0, 1, 0
    found = tag_chances(logits, np.array([0, 47, 50]), np.array([[-1, -1], [-1, 48], [-1, -1]]))
    assert found == pytest.approx(expected, rel=2e-5, abs=1e-15)
