"""A grammar file's lines at work: which rules apply to which signs, and at what penalty."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ccg.category import Category
from ccg.grammar import signs
from ccg.grammar.coindexation import is_raised, lexical_sign, rule_sign, unary_rule
from ccg.grammar.file import GrammarFile, Line
from ccg.grammar.rules import COMBINATORS, Rule
from ccg.grammar.signs import Recipe, Sign


class Step(NamedTuple):
    """One use of a rule."""

    rule: Rule
    sign: Sign
    recipe: Recipe
    penalty: float
    rare: bool = False


class Combiner:
    """The rules over signs. Immutable: its caches only remember what it would answer."""

    def __init__(self, file: GrammarFile) -> None:
        self._file = file
        self.open_atoms = frozenset(self._file.open_atoms)
        self.normal_form_penalty = file.normal_form_penalty
        self.has_rare = any(x.rare for lines in self._file.lines.values() for x in lines)
        binary = (*COMBINATORS, Rule.CONJUNCTION, Rule.BINARY)
        self._binary_lines = {rule: lines for rule in binary if (lines := self._file.lines[rule])}
        self.lexical = cache(self._lexical)
        self.binary = cache(self._binary)
        self.unary = cache(self._unary)
        self.roles = cache(self._roles)
        self.plain = cache(self._plain)
        self._rule_sign = cache(lambda a, b: rule_sign(a, b, self._file.exceptions))

    def root_penalty(self, category: Category) -> float | None:
        lines = self._file.lines[Rule.ROOT]
        return next((line.penalty for line in lines if category.fits(line.patterns[0])), None)

    def is_root(self, category: Category) -> bool:
        return self.root_penalty(category) is not None

    def is_punctuation(self, category: Category) -> bool:
        return category.name in self._file.punctuation

    def is_filler(self, category: Category) -> bool:
        """Whether it is a mark or a conjunction, which never heads a phrase."""
        return self.is_punctuation(category) or category.name == "conj"

    def _plain(self, category: Category) -> Category:
        """The category without the features that the grammar ignores."""
        ignored = self._file.ignored
        return category.with_atoms(a.bare if a.feature in ignored else a for _, a in category.atoms)

    def _lexical(self, category: Category) -> tuple[Sign, tuple[int, ...]]:
        category = self.plain(category)
        raised = any(
            line.result and category.matches(line.result) and is_raised(category, line.patterns[0])
            for line in self._file.lines[Rule.UNARY]
        )
        return lexical_sign(category, self._file.exceptions, raised=raised)

    def _roles(self, category: Category, side: int) -> dict[Rule, list[Line]]:
        """The lines under which the category can be the left (0) or right (1) child."""
        roles = {}
        for rule, every in self._binary_lines.items():
            if rule in COMBINATORS and cancelled(rule, category, side) is None:
                continue
            if lines := [x for x in every if category.fits(x.patterns[side])]:
                roles[rule] = lines
        return roles

    def _binary(self, left: Sign, right: Sign) -> tuple[Step, ...]:
        steps: dict[tuple[Rule, Category | None], Step] = {}
        second = self.roles(right.category, 1)
        for rule, lines in self.roles(left.category, 0).items():
            for line in lines if rule in second else ():
                # The first line that fits sets the penalty.
                if (rule, line.result) in steps or line not in second[rule]:
                    continue
                if outcome := self.apply(rule, left, right, line.result):
                    steps[rule, line.result] = Step(rule, *outcome, line.penalty, line.rare)
        return (*steps.values(), *self._free_steps(left, right))

    def _free_steps(self, left: Sign, right: Sign) -> Iterator[Step]:
        if right.category.conj and (outcome := signs.coordinate(left, right, self.open_atoms)):
            yield Step(Rule.COORDINATION, *outcome, 0.0)
        if self.is_punctuation(right.category):
            yield Step(Rule.RIGHT_PUNCTUATION, *signs.keep(left, 0, left.category), 0.0)
        if self.is_filler(left.category):
            yield Step(Rule.LEFT_PUNCTUATION, *signs.keep(right, 1, right.category), 0.0)

    def apply(
        self, rule: Rule, left: Sign, right: Sign, result: Category | None = None
    ) -> signs.Outcome | None:
        """Use a combinator, a conjunction or a binary type change, whatever the file allows."""
        if rule is Rule.CONJUNCTION:
            if self.is_filler(right.category):
                return None
            return signs.keep(right, 1, right.category.as_conjunct())
        if result is not None:
            side = int(self.is_filler(left.category))
            return self.retype((left, right)[side], result, side)
        sought, given = cancelled(rule, left.category, 0), cancelled(rule, right.category, 1)
        if sought is None or given is None or sought.bare is not given.bare:
            return None
        side, degree, _ = COMBINATORS[rule]
        primary, secondary = (right, left) if side else (left, right)
        return signs.cancel(primary, secondary, degree, side, self.open_atoms)

    def retype(self, sign: Sign, result: Category, side: int = 0) -> signs.Outcome:
        """Change the type of the child on `side` to `result`."""
        sign = sign._replace(category=sign.category.conjunct)
        functor = self._rule_sign(sign.category, self.plain(result.conjunct))
        outcome = signs.cancel(functor, sign, 0, 1 - side, self.open_atoms)
        assert outcome is not None  # the functor was made for this very category
        made, recipe = outcome
        return made._replace(category=made.category.as_conjunct()) if result.conj else made, recipe

    def _unary(self, sign: Sign) -> tuple[Step, ...]:
        steps: dict[Category, Step] = {}
        for (pattern,), penalty, result, rare in self._file.lines[Rule.UNARY]:
            if result is not None and result not in steps and sign.category.fits(pattern):
                rule = unary_rule(sign.category, result)
                steps[result] = Step(rule, *self.retype(sign, result), penalty, rare)
        return tuple(steps.values())


def cancelled(rule: Rule, category: Category, side: int) -> Category | None:
    """The ``Y`` that a combinator would cancel in its child on `side`, if the shape allows one."""
    primary, degree, inner_slash = COMBINATORS[rule]
    if side == primary:
        return category.argument if category.slash == "/\\"[side] else None
    if category.arity < degree:
        return None
    slash = ""
    for _ in range(degree):
        category, slash = category.result, category.slash
    return category if slash == inner_slash else None
