import itertools
import math
import random

import numpy as np
import pytest
from scipy.sparse import csr_array

from supertag.ltag import (
    DependencyAnalyzer,
    TrigramTagger,
    draw,
    emissions,
    extract,
    recombine,
    syntax,
    transitions,
    tree_frame,
)
from supertag.treebank import parse_tree
from tests.trees import random_tree

FALLING = "(S (NP (NNS Prices)) (VP (VBP are) (VP (VBG falling))))"


def frames_of(text, roles=None, semantic=False):
    return extract(parse_tree(text), roles, semantic=semantic).analysis().frames


def test_prices_are_falling_is_three_frames():
    frames = frames_of(FALLING)
    assert frames == ["(NP (NNS ◇))", "(VP (VBP ◇) (VP *))", "(S (NP ↓) (VP (VBG ◇)))"]
    assert tree_frame(frames[2]).slots[0].path == "VBG↑VP↑S↓NP"
    semantic = frames_of(FALLING, {2: [("ARG1", 0, 1)]}, semantic=True)
    assert semantic == [*frames[:2], "(S (NP ↓ARG1) (VP (VBG ◇)))"]
    assert draw(["are"], frames[1:2]).split() == ["VP", "┌────┐", "VBP◇", "VP*", "│", "are"]


@pytest.mark.parametrize("trace", ["(NP (-NONE- *-1))", ""])
def test_passive_hit(trace):
    text = f"(S (NP (NN it)) (VP (VBD was) (VP (VBN hit) {trace} (PP (IN by) (NP (NN hail))))))"
    frame = frames_of(text, {2: [("ARG1", 0, 1), ("ARG0", 3, 5)]}, semantic=True)[2]
    found = syntax(frame, ["it", "by"])
    assert (found.surface_frame, found.deep_frame) == ("NP1 NP2(by)", "NP0 NP1")
    assert (found.surface_roles, found.deep_roles) == (["0", "2"], ["1", "0"])
    assert found.semantic_frame == "ARG0 ARG1"
    features = tree_frame(frame).features
    assert features.passive and features.by_passive and not features.relative


@pytest.mark.parametrize(
    ("frame", "flag", "deep_roles", "deep_frame"),
    [
        ("(S (NP ↓) (VP (VBD ◇) (NP ↓) (PP ↓)))", "declarative", "0 1 2", "NP0 NP1 NP2(to)"),
        ("(S (NP ↓) (VP (VBD ◇) (NP ↓) (NP ↓)))", "dative_shift", "0 2 1", "NP0 NP1 NP2(to)"),
        ("(SINV (S ↓) (VP (VBD ◇) (S (-NONE- *T*))) (NP ↓))", "inversion", "1 0", "NP0 S1"),
        ("(S (NP ↓) (NP ↓) (VP (VBP ◇) (NP (-NONE- *T*))))", "topicalisation", "1 0", "NP0 NP1"),
        ("(SBARQ (WHNP ↓) (SQ (NP ↓) (VP (VB ◇))))", "wh_movement", "1 0", "NP0 NP1"),
        ("(SBAR (WHADVP ↓) (S (NP ↓) (VP (VBD ◇))))", "wh_movement", "none 0", "NP0"),
        ("(NP (NP *) (SBAR (WHNP ↓) (S (VP (VBD ◇) (NP ↓)))))", "relative", "0 1 0", "NP0 NP1"),
        ("(NP (NP *) (VP (VBN ◇passive) (NP (-NONE- *))))", "relative", "1", "NP0 NP1"),
        ("(S (NP (-NONE- *)) (VP (VB ◇) (NP ↓)))", "empty_subject", "1", "NP0 NP1"),
    ],
)
def test_transformations_are_undone(frame, flag, deep_roles, deep_frame):
    found = syntax(frame, ["to"] * 3)
    assert (found.deep_roles, found.deep_frame) == (deep_roles.split(), deep_frame)
    assert getattr(tree_frame(frame).features, flag)


def test_any_tree_recombines_and_is_described():
    chance = random.Random(0)
    for _ in range(500):
        tree, roles = random_tree(chance)
        found = extract(tree, roles, semantic=chance.random() < 0.5)
        words = [leaf.word for leaf in tree.leaves()]
        assert recombine(words, found.trees).brackets(bare=True) == tree.brackets(bare=True)
        for frame in found.analysis().frames:
            assert len(syntax(frame).deep_roles) >= len(tree_frame(frame).slots)


def test_lda_recovers_a_gold_analysis():
    gold = extract(
        parse_tree(
            "(S (NP (NP (DT the) (NN book)) (SBAR (WHNP (WDT that)) (S (NP (NP (NNS men)) (PP "
            "(IN in) (NP (NNP Rome)))) (VP (VBD read))))) (VP (VP (MD may) (VP (VB please) "
            "(NP (PRP you)))) (CC and) (VP (VB sell))))"
        )
    ).analysis()
    assert DependencyAnalyzer(sorted(set(gold.frames))).analyse([gold.frames, []]) == [
        gold,
        ([], [], []),
    ]


def test_lda_links_fit_the_frames_and_never_cross_or_loop():
    chance = random.Random(2)
    sentences = [extract(*random_tree(chance)).analysis().frames for _ in range(150)]
    sentences += [chance.sample(frames, len(frames)) for frames in sentences]
    analyzer = DependencyAnalyzer(sorted({frame for frames in sentences for frame in frames}))
    for frames, heads, slots in analyzer.analyse(sentences):
        arcs = [sorted((word, head)) for word, head in enumerate(heads) if head >= 0]
        assert not any(a < c < b < d for a, b in arcs for c, d in arcs)
        filled = [(head, slot) for head, slot in zip(heads, slots, strict=True) if slot >= 0]
        assert len(filled) == len(set(filled))
        for word, (head, slot) in enumerate(zip(heads, slots, strict=True)):
            if slot >= 0:
                node = tree_frame(frames[head]).slots[slot]
                assert node.filler == tree_frame(frames[word]).tree.label
                assert node.before == (word < head)
            for _ in heads:
                head = heads[head] if head >= 0 else head
            assert head < 0


def probability(model, first, second, tag):
    context = transitions._bigram(model, first, second)[0]
    return transitions._trigram(model, context, tag, transitions._bigram(model, second, tag)[1])


@pytest.mark.parametrize("seed", range(8))
def test_viterbi_equals_enumeration(seed):
    chance, size = np.random.default_rng(seed), 5
    seen = [list(range(size)), *(chance.integers(size, size=6).tolist() for _ in range(8))]
    model = transitions.estimate(seen, np.array([0, 0, 1, 1, 2, 3]), np.array([0, 1, 0, 2, 1, 3]))
    for first, second in itertools.product(range(size + 1), repeat=2):
        total = sum(probability(model, first, second, tag) for tag in range(size + 1))
        assert total == pytest.approx(1, abs=1e-5)
    first_word = np.array([0, 1, 1, 3, 8])
    choices = [chance.permutation(size)[: chance.integers(1, 4)] for _ in range(8)]
    weights = [chance.random(len(tags), np.float32) for tags in choices]
    first_choice = np.cumsum([0, *map(len, choices)])
    tags = np.concatenate(choices).astype(np.int32)
    lattice = transitions.Lattice(first_word, first_choice, tags, np.concatenate(weights))

    def score(start, path):
        padded = [size, size, *path, size]
        moves = [probability(model, *padded[i : i + 3]) for i in range(len(path) + 1)]
        emitted = [weights[w][list(choices[w]).index(tag)] for w, tag in enumerate(path, start)]
        return math.prod(moves + emitted)

    found = transitions.viterbi(model, lattice, 0.0)
    for start, end in itertools.pairwise(first_word):
        best = max(score(start, path) for path in itertools.product(*choices[start:end]))
        assert score(start, found[start:end].tolist()) == pytest.approx(best, rel=1e-4)


def test_similarity_is_jaccards_within_the_threshold_and_radius():
    seen = np.random.default_rng(0).random((60, 200)) < np.linspace(0.01, 0.2, 60)[:, None]
    found = emissions.similarities(csr_array(seen * 3.0)).toarray()
    for tag, row in enumerate(seen):
        others = [(row & o).sum() / (row | o).sum() for o in np.delete(seen, tag, 0) if o.any()]
        expected = sorted((value for value in others if value >= 0.04), reverse=True)[:25]
        assert sorted(found[tag][found[tag] > 0], reverse=True) == pytest.approx(expected)


def test_smoothing_lends_a_word_a_similar_tag():
    words, tags = ["a", "b", "c", "a", "b"] * 9 + ["x"], np.array([0, 0, 0, 1, 1] * 9 + [2])
    entries, table = emissions.estimate(words, tags, np.arange(3))
    assert table[entries.index("c"), 1] > 0 and table[entries.index("x"), 1] == 0


def test_unknown_words_are_tagged_by_their_endings():
    nouns, verbs = (
        ["Prices", "Rates", "Stocks", "Bonds"],
        ["falling", "rising", "sinking", "moving"],
    )
    frames = frames_of(FALLING)
    sentences = [[noun, "are", verb] for noun in nouns for verb in verbs]
    tagger = TrigramTagger.train(sentences, [frames] * len(sentences))
    asked = [["Yields", "are", "soaring"], [], ["soaring"], [" ", "😀", ""]]
    for model in (tagger, tagger.without_neighbours(), TrigramTagger.from_state(*tagger.state())):
        tagged = model.tag(asked)
        assert tagged[:3] == [frames, [], frames[2:]] and len(tagged[3]) == 3
    assert tagger.tag([[]]) == [[]]
