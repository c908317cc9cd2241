"""A grammar as other packages see it: loading one, and asking about categories and derivations."""

from functools import cache
from pathlib import Path
from typing import Any

from ccg.base.files import StrPath, read_lines
from ccg.category import Category
from ccg.derivation import Derivation, Parse
from ccg.errors import InputError
from ccg.grammar import analysis
from ccg.grammar.coindexation import is_modifier
from ccg.grammar.file import lines_of, read_grammar
from ccg.grammar.rules import Rule
from ccg.grammar.steps import Combiner

GRAMMARS = ("english", "neutral")


class Grammar(Combiner):
    """The rules of a grammar file. It is immutable, so threads may share it."""

    def __init__(self, text: str, path: StrPath | None = None) -> None:
        super().__init__(read_grammar(text, path))
        self._text = text
        self.content_slot = cache(self._content_slot)

    def without_rare(self) -> Grammar:
        """The grammar less its `rare` lines: quicker to parse with, but fewer sentences span."""
        lines = lines_of(self._text)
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

    # Derivations that come from elsewhere.

    def analyse(self, derivation: Derivation) -> Parse:
        """A given derivation with its rules named, and its dependencies."""
        return analysis.analyse(self, derivation)

    def faults(self, derivation: Derivation) -> list[Derivation]:
        """The constituents that no rule licenses. Normal form and roots are not checked."""
        return [x.node for x in analysis.replay(self, derivation) if not x.licensed]

    def accepts(self, derivation: Derivation) -> bool:
        return not self.faults(derivation)
