"""Reading a grammar file into plain lists. docs/ccg-grammar.md describes the format."""

import io
import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ccg.base.files import StrPath
from ccg.category import Category
from ccg.errors import InputError
from ccg.grammar.coindexation import Markup
from ccg.grammar.rules import COMBINATORS, Rule

_BY_SYMBOL = {rule.symbol.lower(): rule for rule in COMBINATORS}
_USAGE = {
    "combine": "combine RULE LEFT RIGHT PENALTY",
    "change": "change CATEGORY [CATEGORY] => RESULT PENALTY",
    "coordinate": "coordinate CONJUNCTION CONJUNCT PENALTY",
    "punctuation": "punctuation ATOM...",
    "root": "root CATEGORY PENALTY",
    "index": "index CATEGORY [SILENT_SLOT...]",
    "content": "content CATEGORY SLOT",
    "variable": "variable ATOM...",
    "ignore": "ignore FEATURE...",
    "normal-form": "normal-form constraint, or normal-form penalty PENALTY",
}


class Line(NamedTuple):
    """A rule: a pattern for each child, and the result where the patterns do not give it."""

    patterns: tuple[Category, ...]
    penalty: float
    result: Category | None = None
    rare: bool = False  # tried only where nothing spans without such rules


def _number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError
    return float(text)


@dataclass
class GrammarFile:
    """What the lines of a grammar file say, by keyword."""

    lines: defaultdict[Rule, list[Line]] = field(default_factory=lambda: defaultdict(list))
    punctuation: set[str] = field(default_factory=set)
    exceptions: list[Markup] = field(default_factory=list)
    content: list[tuple[Category, int]] = field(default_factory=list)
    open_atoms: set[str] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)
    normal_form_penalty: float | None = None  # None where it is a constraint

    def _add(
        self, rule: Rule, patterns: list[str], penalty: str, rare: bool, result: str | None = None
    ) -> None:
        made = None if result is None else Category.parse(result)
        if made and any(mark in str(made).replace(",/", "") for mark in "*$,"):
            raise InputError(f"the result {result} is a pattern; write one category")
        line = Line(tuple(map(Category.parse, patterns)), _number(penalty), made, rare)
        self.lines[rule].append(line)
        self.lines[rule].sort(key=lambda line: line.rare)  # a rare line never hides a common one

    def read(self, keyword: str, fields: list[str], rare: bool) -> None:
        match keyword, *fields:
            case "combine", symbol, left, right, penalty:
                if symbol.lower() not in _BY_SYMBOL:
                    known = " ".join(rule.symbol for rule in COMBINATORS)
                    raise InputError(f"'{symbol}' is not a combinator; use one of {known}")
                self._add(_BY_SYMBOL[symbol.lower()], [left, right], penalty, rare)
            case "change", source, "=>", result, penalty:
                self._add(Rule.UNARY, [source], penalty, rare, result)
            case "change", left, right, "=>", result, penalty:
                self._add(Rule.BINARY, [left, right], penalty, rare, result)
            case "coordinate", conjunction, conjunct, penalty:
                self._add(Rule.CONJUNCTION, [conjunction, conjunct], penalty, rare)
            case _ if rare and keyword not in ("combine", "change", "coordinate"):
                raise InputError("only combine, change and coordinate lines can be rare")
            case "root", category, penalty:
                self._add(Rule.ROOT, [category], penalty, rare)
            case "index", category, *silent:
                self.exceptions.append(Markup.parse(category, [int(slot) for slot in silent]))
            case "content", category, slot:
                self.content.append((Category.parse(category), int(slot)))
            case "punctuation", *atoms:
                self.punctuation.update(Category.parse(atom).name for atom in atoms)
            case "variable", *atoms:
                self.open_atoms.update(Category.parse(atom).name for atom in atoms)
            case "ignore", *features:
                self.ignored.update(feature.lower() for feature in features)
            case "normal-form", kind if kind.lower() == "constraint":
                self.normal_form_penalty = None
            case "normal-form", kind, penalty if kind.lower() == "penalty":
                self.normal_form_penalty = _number(penalty)
            case _:
                raise ValueError


def lines_of(text: str) -> list[str]:
    """The lines with their ends. `splitlines` would also cut a comment at a form feed."""
    return io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()


def read_grammar(text: str, path: StrPath | None = None) -> GrammarFile:
    grammar = GrammarFile()
    for number, line in enumerate(lines_of(text), 1):
        if not (fields := line.partition("#")[0].split()):
            continue
        rare = len(fields) > 1 and fields[0].lower() == "rare"
        fields = fields[rare:]
        keyword = fields[0].lower()
        if keyword not in _USAGE:
            message = f"'{fields[0][:40]}' is not a keyword; start with one of {', '.join(_USAGE)}"
            raise InputError(message, path, number)
        try:
            grammar.read(keyword, fields[1:], rare)
        except InputError as error:
            raise InputError(error.message, path, number) from None
        except ValueError:
            raise InputError(f"write this line as: {_USAGE[keyword]}", path, number) from None
    if not grammar.lines[Rule.ROOT]:
        raise InputError("the grammar has no root; add a line such as 'root S 0'", path)
    return grammar
