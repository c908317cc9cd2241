"""Forests and their dynamic programs, against enumeration."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest

from ccg import Category, Grammar, InputError, Lattices, Parser, Rule
from ccg.grammar.normal_form import is_phrase
from tests.ccg.oracle import all_trees, enumerate_parses, random_lattice, shape

PARSERS = {name: Parser(name) for name in ("english", "neutral")}


@pytest.mark.parametrize("name", PARSERS)
def test_forests_equal_enumeration(name):
    parser, lattices = PARSERS[name], [random_lattice(seed) for seed in range(60)]
    forests = parser.forests(Lattices.from_dicts(lattices))
    assert 10 < forests.spanning.sum() < 58 and max(forests.counts()) > 20
    for s, (lattice, count) in enumerate(zip(lattices, forests.counts(), strict=True)):
        spanning, expected = enumerate_parses(parser.grammar, lattice)
        assert (forests.spanning[s], count) == (spanning, len(expected))
        assert sorted(forests.dependencies(s)) == sorted(
            {d for x in expected for d in x.dependencies}
        )
        found = [
            (shape(x.fragments), frozenset(x.dependencies)) for x in forests.kbest(s, count + 5)
        ]
        assert Counter(found) == Counter((shape(x.fragments), x.dependencies) for x in expected)


def test_forests_equal_enumeration_where_normal_form_is_a_penalty():
    strict = PARSERS["english"]
    loose = Parser(Grammar(strict.grammar.text + "normal-form penalty 0.25"))
    lattices = [random_lattice(seed)[:5] for seed in range(25)]
    forests, fewer = (parser.forests(Lattices.from_dicts(lattices)) for parser in (loose, strict))
    assert sum(forests.counts()) > 2 * sum(fewer.counts())
    for s, (lattice, count) in enumerate(zip(lattices, forests.counts(), strict=True)):
        found = [
            (shape(x.fragments), frozenset(x.dependencies), round(-x.score, 4))
            for x in forests.kbest(s, count, np.zeros(len(forests.lattices.tags)))
        ]
        expected = enumerate_parses(loose.grammar, lattice)[1]
        assert Counter(found) == Counter(
            (shape(x.fragments), x.dependencies, x.penalty) for x in expected
        )


def test_dead_ends_add_every_constituent_and_no_derivation():
    parser, lattices = PARSERS["english"], Lattices.from_dicts(map(random_lattice, range(30)))
    plain = parser.forests(lattices)
    whole = Parser(parser.grammar, dead_ends=True).forests(lattices)
    assert whole.counts() == plain.counts() and len(whole.edge_left) > 1.5 * len(plain.edge_left)
    assert whole.marginals().entries == pytest.approx(plain.marginals().entries)
    assert list(whole.best()) == list(plain.best())
    for s, lattice in enumerate(lattices.to_dicts()):
        one, spans = whole[s], list(itertools.combinations(range(len(lattice) + 1), 2))
        ways, found = [0] * len(one.node_start) + [1], Counter()
        for parent, left, right in zip(one.edge_parent, one.edge_left, one.edge_right, strict=True):
            ways[parent] += ways[left] * ways[right]
        for node in np.flatnonzero(one.node_span >= 0):
            found[one.node_start[node], one.node_end[node]] += ways[node]
        over = all_trees(parser.grammar, lattice, rare=False)
        roots = [x.state for x in over(0, len(lattice)) if is_phrase(x.state)]
        if not any(parser.grammar.is_root(state.sign.category) for state in roots):
            over = all_trees(parser.grammar, lattice, rare=True)
        assert found == Counter({span: len(over(*span)) for span in spans})


def test_marginals_best_and_kbest_equal_enumeration_under_random_scores():
    parser, lattices = PARSERS["english"], [random_lattice(seed) for seed in range(100, 140)]
    forests, rng = parser.forests(Lattices.from_dicts(lattices)), np.random.default_rng(0)
    parts = {
        "entries": [
            (s, "tag", w, c) for s, x in enumerate(lattices) for w in range(len(x)) for c in x[w]
        ],
        "spans": list(
            zip(forests.span_sentence, forests.span_start, forests.span_end, strict=True)
        ),
        "dependencies": [(s, *dep) for s in range(len(forests)) for dep in forests.dependencies(s)],
    }
    scores = {kind: rng.normal(size=len(keys)) for kind, keys in parts.items()}
    score_of = {k: x for kind in parts for k, x in zip(parts[kind], scores[kind], strict=True)}
    marginals, trees = forests.marginals(**scores, penalty=0.7), forests.best(**scores, penalty=0.7)
    expected = Counter()
    for s, lattice in enumerate(lattices):
        analyses = enumerate_parses(parser.grammar, lattice)[1]
        used = [
            [(s, "tag", *tag) for tag in enumerate(x.supertags)]
            + [(s, *part) for part in (*x.spans, *x.dependencies)]
            for x in analyses
        ]
        totals = [
            sum(map(score_of.get, keys)) - 0.7 * x.penalty
            for keys, x in zip(used, analyses, strict=True)
        ]
        log_z = np.logaddexp.reduce(totals)
        assert marginals.log_z[s] == pytest.approx(log_z)
        for keys, total in zip(used, totals, strict=True):
            expected.update(dict.fromkeys(keys, math.exp(total - log_z)))
        best = analyses[int(np.argmax(totals))]
        assert trees.scores[s] == pytest.approx(max(totals), abs=1e-10)
        assert list(trees[s].supertags) == best.supertags
        assert set(trees[s].dependencies) == best.dependencies
        ranked = [x.score for x in forests.kbest(s, 7, **scores, penalty=0.7)]
        assert ranked == pytest.approx(sorted(totals, reverse=True)[:7], abs=1e-10)
    for kind, keys in parts.items():
        assert getattr(marginals, kind) == pytest.approx([expected[key] for key in keys])


def test_edge_marginals_are_the_gradient_of_log_z():
    forests = PARSERS["english"].forests(Lattices.from_dicts(map(random_lattice, range(8))))
    edges, direction = np.random.default_rng(1).normal(size=(2, len(forests.edge_parent)))
    up, down = (forests.marginals(edges=edges + h * direction).log_z.sum() for h in (1e-6, -1e-6))
    assert forests.marginals(edges=edges).edges @ direction == pytest.approx((up - down) / 2e-6)


def test_brackets_equal_enumeration():
    parser, rng, fewer = PARSERS["english"], random.Random(0), 0
    for seed in range(200, 240):
        lattice = [
            x for x in random_lattice(seed) if not all(map(parser.grammar.is_punctuation, x))
        ]
        bracket = tuple(sorted(rng.sample(range(len(lattice) + 1), 2)))
        lattices = Lattices.from_dicts([["NP"], lattice])
        forests = parser.forests(lattices, brackets=[(1, *bracket)])
        spanning, expected = enumerate_parses(parser.grammar, lattice, [bracket])
        assert forests.counts() == [1, len(expected)]
        assert not spanning or all(bracket in x.spans for x in expected)
        fewer += forests.counts() != parser.forests(lattices).counts()
    assert fewer > 10


def test_a_bracket_may_take_in_its_punctuation():
    text = r"NP (S[dcl]\NP)/NP LQU NP RQU (NP\NP)/NP NP ."
    assert PARSERS["english"].parse("abcdefgh", text.split(), brackets=[(2, 5), (1, 8)]).spanning


def naive_trees(tags):
    """Application and harmonic composition on tuples, with no normal form and no shared code.

    A category is an atom or (result, slash, argument). Each tree gives its category, its
    meaning (a function for a functor, and a nested tuple of words for an atom), the slash that it
    was composed by, how often it breaks Eisner's constraint, and the widths of its left children.
    """

    def word(category, term):
        if isinstance(category, str):
            return term
        return lambda argument: word(category[0], (term, argument))

    def over(i, j):
        if j == i + 1:
            yield tags[i], word(tags[i], i), "", 0, 0
        for k in range(i + 1, j):
            for left, right in itertools.product(list(over(i, k)), list(over(k, j))):
                widths = left[4] + right[4] + k - i
                for (x, f, by, *_), (y, g, *_), slash in (left, right, "/"), (right, left, "\\"):
                    breaks = left[3] + right[3] + (by == slash)
                    if x[1:] == (slash, y):
                        yield x[0], f(g), "", breaks, widths
                    if y[1:2] == (slash,) and x[1:] == (slash, y[0]):
                        yield (
                            (x[0], slash, y[2]),
                            lambda z, f=f, g=g: f(g(z)),
                            slash,
                            breaks,
                            widths,
                        )

    return over(0, len(tags))


HARMONIC = "".join(f"combine {rule} * * 0\n" for rule in (">", "<", ">B", "<B"))
HARMONIC += "root A 0\nroot B 0\n"


def functor_strings(count):
    rng, functors = random.Random(0), [("A", "A")] * 3 + list(itertools.product("AB", "AB"))
    for _ in range(count):
        before, after = (rng.choices(functors, k=rng.randint(0, 3)) for _ in range(2))
        yield [(x, "/", y) for x, y in before] + ["A"] + [(x, "\\", y) for x, y in after]


@pytest.mark.parametrize("penalty", [0, 2])
def test_a_penalty_keeps_every_derivation_and_charges_each_breach(penalty):
    parser, most = Parser(Grammar(f"{HARMONIC}normal-form penalty {penalty}")), 0
    for tags in functor_strings(100):
        trees = [tree[3:] for tree in naive_trees(tags) if isinstance(tree[0], str)]
        if trees:
            forests = parser.forests(Lattices.from_dicts([["".join(tag) for tag in tags]]))
            found = [(round(-x.score, 4), left_widths(x)) for x in forests.kbest(0, len(trees) + 1)]
            assert found == sorted((penalty * breaks, widths) for breaks, widths in trees)
            assert left_widths(forests.best()[0]) == found[0][1]
            most = max(most, *(breaks for breaks, _ in trees))
    assert most > 2


def left_widths(parse):
    nodes = [node for node, _, _ in parse.fragments[0].spans()]
    return sum(len(node.children[0].words) for node in nodes if node.children)


def test_normal_form_keeps_one_derivation_for_each_meaning():
    parser, ambiguous = Parser(Grammar(HARMONIC)), 0
    for tags in functor_strings(300):
        meanings = {(x, meaning) for x, meaning, *_ in naive_trees(tags) if isinstance(x, str)}
        forests = parser.forests(Lattices.from_dicts([["".join(tag) for tag in tags]]))
        assert forests.counts()[0] * forests.spanning[0] == len(meanings)
        ambiguous += len(meanings) > 1
    assert ambiguous > 10


def test_counts_are_exact_past_floating_point():
    forests = PARSERS["english"].forests(Lattices.from_dicts([["NP", "(NP\\NP)/NP"] * 40 + ["NP"]]))
    assert forests.counts() == [math.comb(80, 40) // 41]


def test_ties_go_to_the_most_right_branching():
    tags = ["NP", "(NP\\NP)/NP"] * 4 + ["NP"]
    parse = PARSERS["english"].parse(tags, tags)
    attached = [(x.functor, x.argument) for x in parse.dependencies if x.slot == 1]
    assert attached == [(at, at - 1) for at in (1, 3, 5, 7)]


def test_impossible_entries_get_no_probability():
    forests = PARSERS["english"].forests(Lattices.from_dicts([[{"N": 0.5, "NP": 0.5}], ["NP"]]))
    marginals = forests.marginals([-np.inf, 0, -np.inf])
    assert marginals.entries.tolist() == [0, 1, 0]
    assert marginals.log_z.tolist() == [-0.5, -np.inf]


def test_content_heads_and_phrases():
    text = r"NP (S[dcl]\NP)/(S[pt]\NP) S[pt]\NP ((S\NP)\(S\NP))/NP NP conj NP ."
    tags = text.split()  # Ann has slept in Rome and Oslo .
    trees = PARSERS["english"].forests(Lattices.from_dicts([["NP"], tags])).best()
    spans = zip(trees.start.tolist(), trees.end.tolist(), strict=True)
    heads = dict(zip(spans, zip(trees.head, trees.content, strict=True), strict=True))
    assert (heads[0, 8], heads[3, 7], heads[1, 2]) == ((1, 2), (3, 4), (1, 1))
    phrases = list(zip(*trees.phrases(), strict=True))[1:]
    assert phrases == [(0, 1), (1, 2), (0, 7), (3, 4), (3, 7), (5, 6), (6, 7), (7, 8)]
    assert (trees.parent == -1).sum() == 2 and trees.rule[-1] == Rule.RIGHT_PUNCTUATION
    assert [trees.forests.lattices.categories[t] for t in trees.tags[1:]] == list(
        map(Category.parse, tags)
    )


def test_parses_are_the_same_one_at_a_time_and_together(monkeypatch):
    monkeypatch.setattr("ccg.forests.trees._AT_ONCE", 4)
    forests = PARSERS["english"].forests(Lattices.from_dicts([[], *map(random_lattice, range(9))]))
    trees = forests.best()
    assert list(trees) == [trees[s] for s in range(10)] and trees[-1] == trees[9]
    assert [x.fragments for x in trees] == [forests.kbest(s, 1)[0].fragments for s in range(10)]


def test_a_given_derivation_makes_a_forest_of_itself():
    parser = PARSERS["english"]
    parses = list(parser.forests(Lattices.from_dicts([*map(random_lattice, range(30)), []])).best())
    forests = parser.forest_of(parses)
    assert forests.counts() == [1] * 31
    for given, again in zip(parses, forests.best(), strict=True):
        assert (again.fragments, again.status) == (given.fragments, given.status)
        assert again.dependencies == given.dependencies


@pytest.mark.parametrize("scores", [{"entries": [0, 0]}, {"spans": []}, {"entries": [np.nan]}])
def test_scores_are_checked_before_a_kernel_reads_them(scores):
    with pytest.raises(InputError, match="score"):
        PARSERS["english"].forests(Lattices.from_dicts([["NP"]])).marginals(**scores)
