"""How far each part of a derivation agrees with the frames.

Agreement is a score and not a filter, so a sentence is parsed, and teaches, even when no
derivation fits its roles. The same scores weigh the forests in training and in parsing.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ccg import Category, Forests, Grammar, Rule, Trees
from ccg.base.jit import jit_borrowing, jit_inline
from ccg.forests.kernels import Graph
from ccg.grammar.coindexation import is_modifier
from ccg.parsing.lattices import owners
from srl.forest.syntax.evidence import (
    ADJUNCT,
    CORE,
    FIRST,
    KIND,
    LAST,
    PREDICATE,
    Evidence,
)


class Weights(NamedTuple):
    """Log weights, judged by what each disagreement means."""

    crossing: float = -4.0  # a constituent crosses an argument's span
    complement: float = 3.0  # a numbered role fills a slot of its predicate
    adjunct: float = 1.5  # any other role modifies its predicate
    partial: float = -1.0  # only a part of the argument does either
    core_modifies: float = -1.0  # a numbered role modifies its verb
    adjunct_taken: float = -2.5  # another role fills a slot
    elsewhere: float = -3.0  # an argument modifies a word that is not its predicate
    stray_complement: float = -2.0  # a verb takes a phrase that has no role
    stray_subject: float = -0.5
    stray_adjunct: float = -2.0  # or is modified by one
    distance: float = -0.3  # times the logarithm of the words between a modifier and its head
    same_tag: float = 2.0  # a word modifies one of its own tag: "[New York] office"
    concord: float = 1.0  # for each feature that a modifier or a conjunct shares, or does not
    like_conjuncts: float = 1.0  # their heads have one tag
    uneven_conjuncts: float = -1.0  # times the logarithm of the ratio of their widths
    mood: float = -4.0  # a question without a question mark, or the reverse


# Corpora of heads leave more adjuncts unmarked, and say nothing of what lies between the heads.
SPAN_WEIGHTS, HEAD_WEIGHTS = Weights(), Weights(stray_adjunct=-1.0, same_tag=0.0, partial=0.0)

_QUESTION_MARKS = frozenset("?？؟⁇")
_AUXILIARY_REACH = 12  # words
_MODIFIER, _CLAUSE, _QUESTION, _MARKED, _STRANDED = 1, 2, 4, 8, 16  # a constituent's traits
_NO_ROLE, _SUBJECT, _COMPLEMENT, _MODIFIED, _CONTENT = range(5)  # what a slot is for
_SLOTS = 8
_ROOT, _COORDINATION = int(Rule.ROOT), int(Rule.COORDINATION)
_FIRST_COMBINATOR, _LAST_COMBINATOR = int(Rule.FORWARD), int(Rule.BACKWARD_CROSSED_2)


@cache
def _traits(category: Category) -> int:
    return (
        _MODIFIER * is_modifier(category)
        + _CLAUSE * (category.target.name == "S")
        + _QUESTION * (category.feature in ("q", "wq"))
        + _MARKED * (category.name == "PP" or category.feature in ("em", "qem"))
        + _STRANDED * (category.target.name == "PP" and category.arity == 1)
    )


def _slot_uses(category: Category, grammar: Grammar) -> list[int]:
    uses = [_NO_ROLE] * _SLOTS
    for slot, argument in enumerate(category.arguments[: _SLOTS - 1], 1):
        if slot <= grammar.head_slot(category):
            uses[slot] = _MODIFIED if is_modifier(category) else _NO_ROLE
        elif category.target.name == "S" and not grammar.passes_head(category):
            uses[slot] = _SUBJECT if slot == 1 and argument.name == "NP" else _COMPLEMENT
        elif slot == grammar.content_slot(category):
            uses[slot] = _CONTENT
    return uses


class _Batch(NamedTuple):
    """What the kernels read, beside the forests."""

    arguments: np.ndarray  # without the marks at their edges
    offsets: np.ndarray  # each sentence's first argument
    spans: bool
    marks: np.ndarray
    values: np.ndarray
    functional: np.ndarray  # by word: it may be an adposition or a subordinator
    questions: np.ndarray  # by sentence
    traits: np.ndarray  # by node
    rules: np.ndarray  # by edge
    uses: np.ndarray  # [lexical categories, _SLOTS]


class Agreement:
    """Scores the forests of lattices over `categories`."""

    def __init__(self, categories: tuple[Category, ...], grammar: Grammar) -> None:
        self._uses = np.array([_slot_uses(category, grammar) for category in categories], np.int8)
        self._has_questions = any(_traits(category.target) & _QUESTION for category in categories)
        self._functional = (self._uses == _CONTENT).any(1)

    def __call__(
        self, forests: Forests, evidence: Evidence, weights: Weights | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """A log score for each span of the forests, and for each edge."""
        weights = weights or (SPAN_WEIGHTS if evidence.spans else HEAD_WEIGHTS)
        lattices, starts = forests.lattices, evidence.starts
        batch = _Batch(
            *_arguments(evidence),
            evidence.spans,
            evidence.marks,
            evidence.values,
            self._functional[lattices.tags[lattices.word_offsets[:-1]]],
            self._questions(evidence),
            np.array([*map(_traits, forests.categories), 0], np.int8)[forests.node_category],
            forests.edge_rule,
            self._uses,
        )
        edges = np.zeros(len(forests.edge_parent))
        n = np.diff(starts).max()
        room = _Roles(0, np.empty((n, n), np.int32), np.empty((n, n), bool), np.empty(n, np.int32))
        _score_edges(forests.graph, batch, weights, room, edges)
        crossing = _crossing(evidence, forests.span_offsets, forests.span_start, forests.span_end)
        return crossing * weights.crossing, edges

    def _questions(self, evidence: Evidence) -> np.ndarray:
        ends = pairwise(evidence.starts.tolist())
        return np.array([self._has_questions and _asks(evidence, *own) for own in ends])

    def broken(self, trees: Trees, evidence: Evidence) -> np.ndarray:
        """By sentence: whether its derivation crosses an argument, or fails to be a question."""
        crossing = _crossing(evidence, trees.offsets, trees.start, trees.end)
        roots = trees.category[trees.offsets[1:] - 1].tolist()
        told = [not _traits(trees.forests.categories[root]) & _QUESTION for root in roots]
        return (np.bincount(trees.sentence, crossing, len(trees)) > 0) | self._questions(
            evidence
        ) & told


def _arguments(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """The arguments without the marks at their edges, and where each sentence's start."""
    arguments = evidence.arguments.copy()
    _trim(arguments, evidence.marks)
    return arguments, np.searchsorted(arguments[:, PREDICATE], evidence.starts)


def _crossing(
    evidence: Evidence, offsets: np.ndarray, start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    """Which spans cross an argument. `offsets` bound each sentence's, which count within it."""
    crosses = np.zeros(len(start), np.bool_)
    if evidence.spans:
        sentence = owners(offsets)
        first, last = (evidence.starts[sentence] + edge for edge in (start, end - 1))
        _cross(*_arguments(evidence), evidence.marks, sentence, first, last, crosses)
    return crosses


def _asks(evidence: Evidence, start: int, end: int) -> bool:
    """Whether a question mark is among the marks that end a sentence."""
    for word in range(end - 1, start, -1):
        if not evidence.marks[word]:
            break
        if not _QUESTION_MARKS.isdisjoint(evidence.text[word]):
            return True
    return False


@jit_inline
def _solid(first: int, last: int, marks: np.ndarray) -> tuple[int, int]:
    """The grammar attaches punctuation in its own way, so marks at an edge take no side."""
    while first < last and marks[first]:
        first += 1
    while first < last and marks[last]:
        last -= 1
    return first, last


@jit_borrowing
def _trim(arguments: np.ndarray, marks: np.ndarray) -> None:
    for k in range(len(arguments)):
        arguments[k, FIRST], arguments[k, LAST] = _solid(
            arguments[k, FIRST], arguments[k, LAST], marks
        )


@jit_borrowing
def _cross(
    arguments: np.ndarray,
    offsets: np.ndarray,
    marks: np.ndarray,
    sentences: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    crosses: np.ndarray,
) -> None:
    for span in range(len(crosses)):
        first, last = _solid(firsts[span], lasts[span], marks)
        for k in range(offsets[sentences[span]], offsets[sentences[span] + 1]):
            low, high = arguments[k, FIRST], arguments[k, LAST]
            crosses[span] |= first < low <= last < high or low < first <= high < last


class _Roles(NamedTuple):
    """One sentence's frames as tables. Words count within it, from `word0` of the batch."""

    word0: int
    member: np.ndarray  # [predicate, word]: the argument that holds the word, or -1
    whole: np.ndarray  # [first word, last word]: some predicate has this argument
    frame: np.ndarray  # by word: itself if it has arguments, else the predicate that it may serve


@jit_inline
def _roles(b: _Batch, s: int, word0: int, n: int, room: _Roles) -> _Roles:
    _, member, whole, frame = room
    for word in range(n):
        frame[word] = -1
        for other in range(n):
            member[word, other], whole[word, other] = -1, False
    for k in range(b.offsets[s], b.offsets[s + 1]):
        predicate = b.arguments[k, PREDICATE] - word0
        first, last = b.arguments[k, FIRST] - word0, b.arguments[k, LAST] - word0
        frame[predicate], whole[first, last] = predicate, True
        for word in range(first, last + 1):
            member[predicate, word] = k
    # An auxiliary has no arguments of its own, and its verb's adjuncts may modify it instead.
    for word in range(n):
        nearest = _AUXILIARY_REACH
        for k in range(b.offsets[s], b.offsets[s + 1] if frame[word] != word else 0):
            verb = b.arguments[k, PREDICATE] - word0
            own = member[verb, word]
            if own < 0 or b.arguments[own, KIND] == ADJUNCT:
                # It stands among the verb's arguments or, in a question, just before them.
                among = (b.arguments[k, FIRST] - word0 - word) * (verb - word) <= 0
                distance = abs(verb - word) + (0 if among else _AUXILIARY_REACH // 2)
                if distance < nearest:
                    frame[word], nearest = verb, distance
    return _Roles(word0, member, whole, frame)


@jit_inline
def _argument(g: Graph, b: _Batch, roles: _Roles, predicate: int, word: int, node: int) -> int:
    """The argument of `predicate` for which `word`, a head in `node`, stands; or -1.

    A corpus of heads marks the content word, where CCG links the function word above it.
    """
    k = roles.member[predicate, word]
    if k < 0 and not b.spans and (b.traits[node] & _MARKED or b.functional[roles.word0 + word]):
        for inner in range(g.node_start[node], g.node_end[node]):
            k = max(k, roles.member[predicate, inner])
    return k


@jit_inline
def _covers(g: Graph, b: _Batch, roles: _Roles, node: int, k: int) -> bool:
    first, last = b.arguments[k, FIRST] - roles.word0, b.arguments[k, LAST] - roles.word0
    return g.node_start[node] <= first and last < g.node_end[node]


@jit_inline
def _concord(b: _Batch, one: int, other: int) -> int:
    """The morphological features that two words share, less those in which they differ."""
    total = 0
    for attribute in range(1, b.values.shape[1]):
        ours, theirs = b.values[one, attribute], b.values[other, attribute]
        if ours and theirs:
            total += 1 if ours == theirs else -1
    return max(-2, min(total, 2))


@jit_inline
def _modification(
    g: Graph, b: _Batch, w: Weights, roles: _Roles, modified: int, modifier: int
) -> float:
    """The score of one node's modifying another."""
    head, word, word0 = g.node_head[modified], g.node_head[modifier], roles.word0
    start, end = g.node_start[modifier], g.node_end[modifier]
    score = w.distance * np.log(start - head if start > head else head - end + 1)
    verbal = b.traits[modified] & _CLAUSE
    if not verbal:
        score += w.concord * _concord(b, word0 + head, word0 + word)
        if (
            end - start == 1
            and start < head
            and b.values[word0 + head, 0] == b.values[word0 + word, 0]
        ):
            score += w.same_tag
    if verbal and b.traits[modified] & _MODIFIER:
        verbal = 0
    predicate = roles.frame[head] if verbal or roles.frame[head] == head else -1
    k = _argument(g, b, roles, predicate, word, modifier) if predicate >= 0 else -1
    if k >= 0:
        if not _covers(g, b, roles, modifier, k):
            return score + w.partial
        return score + (w.core_modifies if verbal and b.arguments[k, KIND] == CORE else w.adjunct)
    first, last = word, word
    if b.spans:
        first, last = _solid(word0 + start, word0 + end - 1, b.marks)
        first, last = first - word0, last - word0
    if roles.whole[first, last]:
        return score + w.elsewhere
    return score + (w.stray_adjunct if verbal and predicate >= 0 else 0.0)


@jit_inline
def _coordination(g: Graph, b: _Batch, w: Weights, word0: int, left: int, right: int) -> float:
    one, other = word0 + g.node_head[left], word0 + g.node_head[right]
    widths = (g.node_end[left] - g.node_start[left] + 1) / (g.node_end[right] - g.node_start[right])
    return (
        w.like_conjuncts * (b.values[one, 0] == b.values[other, 0])
        + w.concord * _concord(b, one, other)
        + w.uneven_conjuncts * abs(np.log(widths))
    )


@jit_inline
def _dependency(g: Graph, b: _Batch, w: Weights, roles: _Roles, dep: int, node: int) -> float:
    """The score of a dependency whose argument comes from `node`."""
    functor, word = g.dep_functor[dep], g.dep_argument[dep]
    use = b.uses[g.dep_category[dep], min(g.dep_slot[dep], _SLOTS - 1)]
    if use == _CONTENT and b.spans:
        # A stranded preposition takes a whole argument, from afar: "[what] did you look at"
        first, last = g.node_start[node], g.node_end[node] - 1
        return w.complement if last + 1 < functor and roles.whole[first, last] else 0.0
    if use == _CONTENT:
        return w.adjunct if roles.whole[word, word] else 0.0
    if use == _NO_ROLE or roles.frame[functor] != functor:
        return 0.0
    k = _argument(g, b, roles, functor, word, node)
    if use == _MODIFIED:  # "a sleeping cat"
        return w.complement if k >= 0 and b.arguments[k, KIND] == CORE else 0.0
    if b.traits[node] & _STRANDED and (k < 0 or b.arguments[k, KIND] != CORE):
        return 0.0
    if k < 0:
        return w.stray_subject if use == _SUBJECT else w.stray_complement
    if b.arguments[k, KIND] != CORE:
        return w.adjunct_taken if b.arguments[k, KIND] == ADJUNCT else 0.0
    return w.complement if _covers(g, b, roles, node, k) else w.partial


@jit_borrowing
def _score_edges(g: Graph, b: _Batch, w: Weights, room: _Roles, scores: np.ndarray) -> None:
    for s in range(len(b.offsets) - 1):
        word0, node0, edge0 = g.sentence_offsets[s], g.node_offsets[s], g.edge_offsets[s]
        roles = _roles(b, s, word0, g.sentence_offsets[s + 1] - word0, room)
        for edge in range(edge0, g.edge_offsets[s + 1]):
            rule, left, right = b.rules[edge], node0 + g.edge_left[edge], node0 + g.edge_right[edge]
            if _FIRST_COMBINATOR <= rule <= _LAST_COMBINATOR:
                if g.node_head[node0 + g.edge_parent[edge]] >= g.node_start[right]:
                    left, right = right, left
                if b.traits[right] & _MODIFIER:
                    scores[edge] = _modification(g, b, w, roles, left, right)
            elif rule == _COORDINATION:
                scores[edge] = _coordination(g, b, w, word0, left, right)
            elif rule == _ROOT and (b.traits[left] & _QUESTION > 0) != b.questions[s]:
                scores[edge] = w.mood
        # A slot counts once, however many conjuncts fill it.
        link, end = g.link_offsets[s], g.link_offsets[s + 1]
        while link < end:
            edge, first = g.link_edge[link], g.dep_offsets[s] + g.link_dep[link]
            left, right = node0 + g.edge_left[edge0 + edge], node0 + g.edge_right[edge0 + edge]
            total, count = 0.0, 0
            while link < end and g.link_edge[link] == edge:
                dep = g.dep_offsets[s] + g.link_dep[link]
                if (
                    g.dep_functor[dep] != g.dep_functor[first]
                    or g.dep_slot[dep] != g.dep_slot[first]
                ):
                    break
                node = left if g.dep_argument[dep] < g.node_end[left] else right
                total += _dependency(g, b, w, roles, dep, node)
                count, link = count + 1, link + 1
            scores[edge0 + edge] += total / count
