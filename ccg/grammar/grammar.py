"""A grammar: which rules apply to which signs, and at what penalty."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ccg.base.files import StrPath, read_lines
from ccg.category import Category
from ccg.derivation import Derivation, Parse
from ccg.errors import InputError
from ccg.grammar import analysis, signs
from ccg.grammar.coindexation import is_modifier, is_raised, lexical_sign, rule_sign, unary_rule
from ccg.grammar.file import Line, read_grammar
from ccg.grammar.rules import COMBINATORS, Rule
from ccg.grammar.signs import Recipe, Sign

GRAMMARS = ("english", "neutral")


class Step(NamedTuple):
    """One use of a rule."""

    rule: Rule
    sign: Sign
    recipe: Recipe
    penalty: float
    rare: bool = False


class Grammar:
    """The rules of a grammar file. Immutable: its caches only remember what it would answer."""

    def __init__(self, text: str, path: StrPath | None = None) -> None:
        self._text = text
        self._file = read_grammar(text, path)
        self.open_atoms = frozenset(self._file.open_atoms)
        self.has_rare = any(x.rare for lines in self._file.lines.values() for x in lines)
        binary = (*COMBINATORS, Rule.CONJUNCTION, Rule.BINARY)
        self._binary_lines = {rule: lines for rule in binary if (lines := self._file.lines[rule])}
        self.lexical = cache(self._lexical)
        self.binary = cache(self._binary)
        self.unary = cache(self._unary)
        self.roles = cache(self._roles)
        self.content_slot = cache(self._content_slot)
        self.plain = cache(self._plain)
        self._rule_sign = cache(lambda a, b: rule_sign(a, b, self._file.exceptions))

    def without_rare(self) -> Grammar:
        """The grammar less its `rare` lines: quicker to parse with, but fewer sentences span."""
        lines = self._text.splitlines(keepends=True)
        return Grammar("".join(line for line in lines if line.lower().split()[:1] != ["rare"]))

    @staticmethod
    def load(source: Grammar | StrPath = "english") -> Grammar:
        """One of `GRAMMARS`, or a grammar file."""
        if isinstance(source, Grammar):
            return source
        if source in GRAMMARS:
            source = Path(__file__).parents[1] / "data" / f"{source}.grammar"
        elif source != "-" and not Path(source).exists():
            raise InputError(f"no such grammar; name {' or '.join(GRAMMARS)}, or a file", source)
        return Grammar("".join(f"{line}\n" for _, line in read_lines(source)), source)

    @property
    def text(self) -> str:
        """The grammar file; ``Grammar(text)`` rebuilds the grammar."""
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return Grammar, (self._text,)

    # What other packages ask about categories.

    def combine(self, left: Category, right: Category) -> list[tuple[Rule, Category]]:
        """Every way to join two categories, normal form aside."""
        steps = self.binary(self.lexical(left)[0], self.lexical(right)[0])
        return [(step.rule, step.sign.category) for step in steps]

    def change(self, category: Category) -> list[tuple[Rule, Category]]:
        """Every unary rule that applies, type raising included."""
        return [(step.rule, step.sign.category) for step in self.unary(self.lexical(category)[0])]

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

    def head_slot(self, category: Category) -> int:
        """The slot whose filler heads the finished phrase, or 0 if the word itself does."""
        sign, slots = self.lexical(category)
        variable = sign.variables[category.arity]
        return slots[variable] if variable < len(slots) else 0

    def passes_head(self, category: Category) -> bool:
        """Whether it is a modifier or determiner, or becomes one."""
        return self.head_slot(category) > 0

    def _content_slot(self, category: Category) -> int:
        """The slot that holds the content word under this function word, or 0."""
        category = self.plain(category)
        for pattern, slot in self._file.content:
            if category.fits(pattern):
                return slot
        # An adposition or subordinator: it takes a complement, then modifies.
        takes_complement = category.slash and not is_modifier(category)
        if takes_complement and 0 < self.head_slot(category) == category.arity - 1:
            return category.arity
        return 0

    def _plain(self, category: Category) -> Category:
        """The category without the features that the grammar ignores."""
        ignored = self._file.ignored
        return category.with_atoms(a.bare if a.feature in ignored else a for _, a in category.atoms)

    # Derivations that come from elsewhere.

    def analyse(self, derivation: Derivation) -> Parse:
        """A given derivation with its rules named, and its dependencies."""
        return analysis.analyse(self, derivation)

    def faults(self, derivation: Derivation) -> list[Derivation]:
        """The constituents that no rule licenses. Normal form and roots are not checked."""
        return [x.node for x in analysis.replay(self, derivation) if not x.licensed]

    def accepts(self, derivation: Derivation) -> bool:
        return not self.faults(derivation)

    # The rules, over signs.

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
