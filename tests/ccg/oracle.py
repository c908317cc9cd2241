"""Brute force for the parser's tests: every derivation as a tree, with nothing packed."""

import random
from functools import cache
from typing import NamedTuple

from ccg import Category, Derivation, Grammar
from ccg.grammar.normal_form import binary_states, is_phrase, leaf_state, unary_states

SENTENCES = [
    r"NP/N N (NP\NP)/(S[dcl]/NP) NP (S[dcl]\NP)/NP",
    r"N conj N (S[dcl]\NP)/NP N (NP\NP)/NP N",
    r"NP (S[dcl]\NP)/(S[b]\NP) (S[b]\NP)/NP conj (S[b]\NP)/NP NP .",
    r"LQU S/S , NP (S[dcl]\NP)/NP (S\NP)\(S\NP) N",
    r"N , N conj N/N N S[dcl]\NP",
    r"NP ((S[dcl]\NP)/NP)/NP NP NP conj NP NP",
    r"N S[pss]\NP ((S\NP)\(S\NP))/NP N S[dcl]\NP S\S",
    r"N (NP\NP)/NP N conj N (NP\NP)/NP N",
]
POOL = [Category.parse(tag) for sentence in SENTENCES for tag in sentence.split()]


def random_lattice(seed):
    """A stretch of a grammatical sentence, with rival supertags and the odd word swapped."""
    rng = random.Random(seed)
    tags = [Category.parse(tag) for tag in rng.choice(SENTENCES).split()]
    tags = tags[rng.choice([0, 0, 0, 1, 3]) :]
    words = [[tag, *rng.sample(POOL, rng.choice([0, 1, 1, 2]))] for tag in tags]
    return [
        {tag: rng.uniform(0.1, 1) for tag in (word[-1:] if rng.random() < 0.1 else word)}
        for word in words
    ]


class Tree(NamedTuple):
    state: object
    derivation: Derivation
    penalty: float


class Analysis(NamedTuple):
    fragments: tuple
    penalty: float
    dependencies: frozenset

    @property
    def supertags(self):
        return [leaf.category for fragment in self.fragments for leaf in fragment.leaves()]

    @property
    def spans(self):
        return {(start, end) for start, end, _, _ in shape(self.fragments)}


def shape(fragments):
    """What tells one derivation from another."""
    parts, end = [], 0
    for fragment in fragments:
        for node, start, end in fragment.spans(end):  # noqa: B020
            parts.append((start, end, str(node.category), int(node.rule)))
    return tuple(parts)


def all_trees(grammar, lattice, rare, brackets=()):
    """A function from a span to every tree over it."""

    @cache
    def over(start, end):
        if any(start < i < end < j or i < start < j < end for i, j in brackets):
            return []
        found = [
            Tree(leaf_state(grammar, tag, start == 0), Derivation.leaf(tag, str(start)), 0)
            for tag in (lattice[start] if end - start == 1 else ())
        ]
        for split in range(start + 1, end):
            for a in over(start, split):
                for b in over(split, end):
                    found += grow([a, b], binary_states(grammar, a.state, b.state))
        for tree in found:  # the list grows as it is read, so raising follows type changing
            found += grow([tree], unary_states(grammar, tree.state))
        return found

    def grow(children, options):
        below, penalty = [x.derivation for x in children], sum(x.penalty for x in children)
        return [
            Tree(state, Derivation(state.sign.category, below, step.rule), penalty + step.penalty)
            for step, state in options
            if rare or not step.rare
        ]

    return over


def enumerate_parses(grammar: Grammar, lattice, brackets=()):
    """Whether the sentence spans, and all its analyses: the roots, or else the cheapest covers."""
    n = len(lattice)

    def analysis(trees, penalty):
        dependencies, offset = set(), 0
        for tree in trees:
            for f, tag, slot, a in grammar.analyse(tree.derivation).dependencies:
                dependencies.add((f + offset, tag, slot, a + offset))
            offset += len(tree.derivation.words)
        penalty += sum(tree.penalty for tree in trees)
        return Analysis(tuple(x.derivation for x in trees), penalty, frozenset(dependencies))

    for rare in (False, True):
        over = all_trees(grammar, lattice, rare, brackets)
        penalties = [(x, grammar.root_penalty(x.state.sign.category)) for x in over(0, n)]
        if roots := [
            analysis([x], p) for x, p in penalties if p is not None and is_phrase(x.state)
        ]:
            return True, roots

    def cost(category):
        return 4 if grammar.is_root(category) else 5 if category.arity < 2 else 7

    covers = [[(0, [])]]
    for end in range(1, n + 1):
        options = [
            (total + cost(tree.state.sign.category), [*before, tree])
            for start in range(end)
            for total, before in covers[start]
            for tree in over(start, end)
            if is_phrase(tree.state)
        ]
        least = min(total for total, _ in options)
        covers.append([option for option in options if option[0] == least])
    return False, [analysis(trees, 0) for _, trees in covers[n]]
