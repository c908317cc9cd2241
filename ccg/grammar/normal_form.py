"""Normal form: of the derivations that mean the same, the parser builds one.

- Eisner (1996): a forward composition is never the functor of a forward rule; likewise backward.
- A raised category is only ever composed.
- Crossed and generalised composition never pass over the argument that a modifier modifies.
- A list of conjuncts branches to the right.
- Punctuation attaches as high as it can, to the phrase on its left: a phrase that has absorbed a
  mark is never a right child. Marks that open a sentence attach last of all.
- A changed type may be raised, and nothing else is changed twice.

A grammar may put a penalty in place of the first four, so that the parser builds those derivations.
"""

from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from ccg.category import Category
from ccg.grammar.coindexation import argument_variables
from ccg.grammar.rules import COMBINATORS, Rule
from ccg.grammar.signs import Sign
from ccg.grammar.steps import Combiner, Step


class Form(IntEnum):
    """As much of a constituent's history as the constraints need."""

    FORWARD = 0  # composed; these two are numbered as the side of their primary functor
    BACKWARD = 1
    PLAIN = 2
    RAISED = 3
    COORDINATED = 4
    OPENER = 5  # marks, or a conjunction, at the very start
    OPENED = 6  # a phrase with its opener


class State(NamedTuple):
    """What the chart knows of a constituent before it has heads."""

    sign: Sign
    form: Form = Form.PLAIN
    changes: int = 0  # how many unary rules lie directly under it
    punctuated: bool = False


def leaf_state(grammar: Combiner, category: Category, first: bool) -> State:
    opener = first and grammar.is_filler(category)
    return State(grammar.lexical(category)[0], Form.OPENER if opener else Form.PLAIN)


def is_whole(state: State) -> bool:
    """Whether it is neither raised nor half of a coordination."""
    return state.form is not Form.RAISED and not state.sign.category.conj


def is_phrase(state: State) -> bool:
    """Whether it can stand alone, as a root or a fragment: no cluster, no changed modifier."""
    changed_functor = state.changes and state.sign.category.slash
    return is_whole(state) and state.form is not Form.BACKWARD and not changed_functor


def allows(grammar: Combiner, rule: Rule, state: State, side: int) -> bool:
    """Whether `state` may be the left (0) or right (1) child of a binary rule."""
    form, category = state.form, state.sign.category
    if form is Form.OPENED or (side == 1 and form is Form.OPENER):
        return False
    if rule is Rule.LEFT_PUNCTUATION:
        if side == 0:
            return form is Form.OPENER
        return is_whole(state) and not grammar.is_filler(category)
    if side == 1 and state.punctuated:
        return False
    if rule is Rule.RIGHT_PUNCTUATION:
        if side == 1:
            return grammar.is_punctuation(category)
        if grammar.is_punctuation(category):  # a comma passes a quote on to coordinate: , "
            return form is Form.OPENER or Rule.CONJUNCTION in grammar.roles(category, 0)
        return not category.conj
    if rule is Rule.COORDINATION:
        if not (category.conj if side else is_whole(state)):
            return False
    elif rule not in COMBINATORS:
        return form is not Form.RAISED and form is not Form.OPENER
    return grammar.normal_form_penalty is not None or _is_normal(rule, state, side)


def _is_normal(rule: Rule, state: State, side: int) -> bool:
    """Whether this child keeps the constraints that a grammar may turn into a penalty."""
    form, category = state.form, state.sign.category
    if rule not in COMBINATORS:
        return not (rule is Rule.COORDINATION and side == 0 and form is Form.COORDINATED)
    primary, degree, slash = COMBINATORS[rule]
    if side != primary and (degree > 1 or slash == "\\/"[primary]):
        variables = list(state.sign.variables)
        passed = islice(argument_variables(category, variables), degree)
        return all(variable != variables[category.arity] for _, variable in passed)
    return not (side == primary == form) and (degree > 0 or form is not Form.RAISED)


def binary_states(grammar: Combiner, left: State, right: State) -> list[tuple[Step, State]]:
    made = []
    for step in grammar.binary(left.sign, right.sign):
        rule, form = step.rule, Form.PLAIN
        if not (allows(grammar, rule, left, 0) and allows(grammar, rule, right, 1)):
            continue
        extra = grammar.normal_form_penalty
        if extra and not (_is_normal(rule, left, 0) and _is_normal(rule, right, 1)):
            step = step._replace(penalty=step.penalty + extra)
        if rule is Rule.RIGHT_PUNCTUATION:
            form = left.form
        elif rule is Rule.LEFT_PUNCTUATION:
            form = Form.OPENED
        elif rule is Rule.COORDINATION:
            form = Form.COORDINATED
        elif rule in COMBINATORS and COMBINATORS[rule].degree:
            side = COMBINATORS[rule].side
            if step.sign.category.slash == "/\\"[side]:
                form = Form(side)
            elif (right, left)[side].form == 1 - side:  # crossing does not undo a composition
                form = Form(1 - side)
        made.append((step, State(step.sign, form, 0, rule is Rule.RIGHT_PUNCTUATION)))
    return made


def unary_states(grammar: Combiner, state: State) -> list[tuple[Step, State]]:
    if state.punctuated or state.form in (Form.RAISED, Form.OPENER, Form.OPENED):
        return []
    changes = state.changes + 1
    return [
        (step, State(step.sign, Form.PLAIN if step.rule is Rule.UNARY else Form.RAISED, changes))
        for step in grammar.unary(state.sign)
        if step.rule is not Rule.UNARY or not state.changes
    ]
