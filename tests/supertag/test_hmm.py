"""The HMM and the minimisation programs against enumeration."""

import itertools
import math
import random

import numpy as np
import pytest

from supertag import cover, hmm
from supertag.hmm import Hmm, Trellis
from supertag.minimisation import minimise


def random_trellis(seed, tags="ABC", sentences=3):
    rng = random.Random(seed)
    dictionary = {word: rng.sample(tags, rng.randint(1, 3)) for word in "uvwxy"}
    text = [rng.choices("uvwxy", k=rng.randint(0, 5)) for _ in range(sentences)]
    return Trellis.build(text, dictionary.__getitem__)


def taggings(trellis):
    """For each sentence, its first token and every path of entries, boundaries included."""
    ends = np.flatnonzero(trellis.tokens == 0)
    for start, end in itertools.pairwise(ends):
        words = trellis.tokens[start : end + 1]
        entries = [range(*trellis.first_entry[word : word + 2]) for word in words]
        yield start, list(itertools.product(*entries))


def bigrams(trellis, path):
    return list(itertools.pairwise(trellis.entry_tag[list(path)].tolist()))


def random_hmm(trellis, seed):
    rng = np.random.default_rng(seed)
    size = len(trellis.tags)
    return Hmm.from_counts(trellis, rng.random((size, size)), rng.random(len(trellis.entry_tag)))


@pytest.mark.parametrize("seed", range(25))
def test_forward_backward_and_viterbi_equal_enumeration(seed):
    trellis = random_trellis(seed)
    model = random_hmm(trellis, seed)
    transitions, emissions = np.zeros_like(model.transitions), np.zeros_like(model.emissions)
    posteriors, best, likelihood = np.zeros(trellis.first_node[-1]), [0], 0.0
    posteriors[0] = 1

    def probability(path):
        steps = [model.transitions[bigram] for bigram in bigrams(trellis, path)]
        return math.prod(steps) * math.prod(model.emissions[list(path[1:])])

    decoded = hmm.viterbi(trellis, model)
    for start, paths in taggings(trellis):
        total = sum(map(probability, paths))
        likelihood += math.log(total)
        best = decoded[start : start + len(paths[0])]
        assert probability(best) == pytest.approx(max(map(probability, paths)))
        for path in paths:
            share = probability(path) / total
            for bigram in bigrams(trellis, path):
                transitions[bigram] += share
            for i, entry in enumerate(path[1:], start + 1):
                emissions[entry] += share
                first = trellis.first_entry[trellis.tokens[i]]
                posteriors[trellis.first_node[i] + entry - first] += share

    found = hmm.expect(trellis, model)
    assert found.log_likelihood == pytest.approx(likelihood)
    np.testing.assert_allclose(found.transitions, transitions, atol=1e-12)
    np.testing.assert_allclose(found.emissions, emissions, atol=1e-12)
    np.testing.assert_allclose(found.posteriors, posteriors, atol=1e-12)


def test_em_raises_the_likelihood_and_says_why_it_stopped():
    trellis = random_trellis(1, sentences=30)
    model = random_hmm(trellis, 1)
    fits = [hmm.fit(trellis, model, n, tolerance=0) for n in range(6)]
    scores = [hmm.expect(trellis, fit.hmm).log_likelihood for fit in fits]
    assert all(a < b for a, b in itertools.pairwise(scores))
    assert (fits[5].iterations, fits[5].converged) == (5, False)
    assert hmm.fit(trellis, model, 10_000).converged


def test_a_forbidden_transition_stays_forbidden():
    trellis = Trellis.build([["a", "a"], ["a"]], lambda word: "AB")
    allowed = np.ones((3, 3))
    allowed[1, 2] = 0
    assert hmm.fit(trellis, Hmm.start(trellis, allowed), 5).hmm.transitions[1, 2] == 0
    with pytest.raises(ValueError, match="no tagging"):
        hmm.expect(trellis, Hmm.start(trellis, np.eye(3)))


def fewest(items, enough):
    return next(
        size
        for size in range(len(items) + 1)
        if any(enough(set(chosen)) for chosen in itertools.combinations(items, size))
    )


@pytest.mark.parametrize("seed", range(25))
def test_set_cover_equals_brute_force(seed):
    rng = random.Random(seed)
    constraints = [frozenset(rng.sample(range(12), rng.randint(2, 3))) for _ in range(30)]
    constraints.append(frozenset([seed % 12]))
    optimum = fewest(range(12), lambda chosen: all(chosen & c for c in constraints))
    exact, greedy = cover.solve_cover(constraints, 60), cover.solve_cover(constraints, 0)
    assert len(exact.chosen) == exact.bound == optimum
    assert greedy.bound <= optimum <= len(greedy.chosen)
    assert all(exact.chosen & c and greedy.chosen & c for c in constraints)


@pytest.mark.parametrize("seed", range(40))
def test_both_programs_equal_brute_force(seed):
    trellis = random_trellis(seed, "ABCD", sentences=4)
    rng = random.Random(seed)
    paths = [[set(bigrams(trellis, p)) for p in options] for _, options in taggings(trellis)]
    allowed = set().union(*(rng.choice(options) for options in paths for _ in range(2)))
    candidates = np.zeros((len(trellis.tags),) * 2, bool)
    candidates[tuple(zip(*allowed, strict=True))] = True

    def tags(word):
        return trellis.entry_tag[slice(*trellis.first_entry[word : word + 2])].tolist()

    links = [
        set(itertools.product(tags(v), tags(w))) for v, w in itertools.pairwise(trellis.tokens)
    ]

    def has_paths(chosen):
        return all(any(path <= chosen for path in options) for options in paths)

    for exact in (False, True):
        found = minimise(trellis, candidates, exact=exact)
        first = set(map(tuple, np.argwhere(found.covering).tolist()))
        whole = set(map(tuple, np.argwhere(found.grammar).tolist()))
        assert first <= whole <= allowed and has_paths(whole)
        assert all(first & link for link in links)
        assert (found.cover.size, found.paths.size) == (len(first), len(whole - first))
    assert found.cover.status == found.paths.status == "optimal"
    assert found.cover.size == fewest(allowed, lambda chosen: all(chosen & c for c in links))
    assert found.paths.size == fewest(allowed - first, lambda more: has_paths(first | more))


def test_a_time_out_is_not_called_optimal():
    rng = random.Random(0)
    dictionary = {word: rng.sample([f"T{i}" for i in range(20)], 3) for word in range(60)}
    trellis = Trellis.build([rng.choices(range(60), k=9) for _ in range(150)], dictionary.get)
    everything = np.ones((len(trellis.tags),) * 2, bool)
    for exact, status in ((True, "time limit"), (False, "greedy")):
        found = minimise(trellis, everything, exact=exact, time_limit=0.02)
        assert found.cover.status == status and found.cover.gap > 0
        hmm.viterbi(trellis, Hmm.start(trellis, 1.0 * found.grammar))  # raises if there is no path
