"""Heads and dependencies of a given derivation, by the same recipes that the parser follows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ccg.category import Category
from ccg.derivation import Dependency, Derivation, Parse, Status
from ccg.grammar import signs
from ccg.grammar.coindexation import is_modifier, unary_rule
from ccg.grammar.rules import COMBINATORS, Rule
from ccg.grammar.signs import Outcome, Sign
from ccg.grammar.steps import Combiner

# AUTO has one tree a sentence, so it joins fragments under this category.
FRAGMENTS = Category.atom("FRAGMENTS")


class Constituent(NamedTuple):
    """A node of a given derivation, with what the grammar makes of it."""

    node: Derivation
    start: int
    end: int
    rule: Rule
    penalty: float
    licensed: bool
    sign: Sign
    values: list[list[Any]]  # head words, or waiting (word, category, slot)
    dependencies: list[Dependency]  # those that this step makes


def replay(grammar: Combiner, derivation: Derivation, offset: int = 0) -> Iterator[Constituent]:
    """Work out each constituent, children first. Words count from `offset`."""
    stack: list[Constituent] = []
    for node, start, end in derivation.spans(offset):
        values: list[list[Any]]
        if not node.children:
            sign, slots = grammar.lexical(node.category)
            values = [[(start, node.category, slot) if slot else start] for slot in slots]
            stack.append(Constituent(node, start, end, Rule.LEAF, 0.0, True, sign, values, []))
            yield stack[-1]
            continue
        children = stack[-len(node.children) :]
        del stack[-len(children) :]
        category = grammar.plain(node.category)
        rule, (sign, recipe), penalty = _step(grammar, [c.sign for c in children], category, node)
        if sign.category.bare is category.bare:
            sign = sign._replace(category=category)  # the tree has the last word on features
        given = {2 * v + k: x for k, c in enumerate(children) for v, x in enumerate(c.values)}
        values = [[x for source in sources for x in given[source]] for sources in recipe.values]
        made = [
            Dependency(functor, lexical, slot, word)
            for waiting, heads in recipe.fills
            for functor, lexical, slot in given[waiting]
            for word in given[heads]
        ]
        licensed = penalty is not None
        stack.append(
            Constituent(node, start, end, rule, penalty or 0, licensed, sign, values, made)
        )
        yield stack[-1]


def _step(
    grammar: Combiner, children: list[Sign], parent: Category, node: Derivation
) -> tuple[Rule, Outcome, float | None]:
    """The rule that gives `parent`, with its penalty, or None for one outside the grammar."""
    wanted = [parent]
    if is_modifier(parent) and parent.slash == "\\" and grammar.is_filler(children[0].category):
        wanted.append(parent.result.as_conjunct())  # other parsers write X[conj] as X\X
    steps = grammar.binary(*children) if len(children) == 2 else grammar.unary(*children)
    for category in wanted:
        for step in steps:
            if step.sign.category.matches(category):
                return step.rule, (step.sign, step.recipe), step.penalty
    if len(children) == 1:
        return unary_rule(children[0].category, parent), grammar.retype(children[0], parent), None
    left, right = children
    for rule in COMBINATORS:
        outcome = grammar.apply(rule, left, right)
        if outcome and outcome[0].category.bare is parent.bare:
            return rule, outcome, None
    fillers = [grammar.is_filler(child.category) for child in children]
    side = fillers.index(False) if fillers.count(True) == 1 else node.head
    if children[side].category.conjunct.bare is parent.conjunct.bare:
        return Rule.OTHER, signs.keep(children[side], side, parent), None
    return Rule.OTHER, grammar.retype(children[side], parent, side), None


def fragments_of(derivation: Derivation) -> list[Derivation]:
    fragments, stack = [], [derivation]
    while stack:
        node = stack.pop()
        if node.category is FRAGMENTS and node.children:
            stack += reversed(node.children)
        else:
            fragments.append(node)
    return fragments


def analyse(grammar: Combiner, derivation: Derivation) -> Parse:
    named: list[Derivation] = []
    dependencies, penalty, offset = set(), 0.0, 0
    for fragment in fragments_of(derivation):
        for x in replay(grammar, fragment, offset):
            node, offset = x.node, x.end
            children = [named.pop() for _ in node.children][::-1]
            named.append(
                Derivation(node.category, children, x.rule, node.head, node.word, node.pos)
            )
            dependencies.update(x.dependencies)
            penalty += x.penalty
    status = Status.FRAGMENTS if derivation.category is FRAGMENTS else Status(0)
    return Parse(tuple(named), tuple(sorted(dependencies)), status, 0.0 - penalty)
