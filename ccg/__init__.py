"""A packed-chart parser for Combinatory Categorial Grammar. docs/ccg.md shows it in use.

Supertag `Lattices` go into a `Parser`, which follows a `Grammar` and gives `Forests`. Those answer
questions (`best`, `kbest`, `marginals`, `counts`) as arrays, or as `Parse` objects for people.
Names load on first use, so that importing a light module does not import numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ccg.category import Category as Category
    from ccg.chartfile import Chart as Chart
    from ccg.chartfile import add_forests as add_forests
    from ccg.chartfile import load_chart as load_chart
    from ccg.chartfile import save_chart as save_chart
    from ccg.commands import Summary as Summary
    from ccg.commands import describe_chart as describe_chart
    from ccg.commands import parse_file as parse_file
    from ccg.derivation import Dependency as Dependency
    from ccg.derivation import Derivation as Derivation
    from ccg.derivation import Parse as Parse
    from ccg.derivation import Status as Status
    from ccg.errors import InputError as InputError
    from ccg.forest import Forests as Forests
    from ccg.forest import Marginals as Marginals
    from ccg.formats import FORMATS as FORMATS
    from ccg.formats import INPUT_FORMATS as INPUT_FORMATS
    from ccg.formats import input_format as input_format
    from ccg.formats.auto import read_auto as read_auto
    from ccg.formats.html import CSS as CSS
    from ccg.formats.html import html_page as html_page
    from ccg.formats.html import to_html as to_html
    from ccg.formats.latex import to_latex as to_latex
    from ccg.formats.readers import read_lattices as read_lattices
    from ccg.formats.text import to_text as to_text
    from ccg.formats.writers import write_parses as write_parses
    from ccg.grammar import Grammar as Grammar
    from ccg.lattices import Lattices as Lattices
    from ccg.parser import DEFAULT_BUDGET as DEFAULT_BUDGET
    from ccg.parser import Parser as Parser
    from ccg.rules import Rule as Rule
    from ccg.trees import Trees as Trees

_MODULES = {
    "category": "Category",
    "chartfile": "Chart add_forests load_chart save_chart",
    "commands": "Summary describe_chart parse_file",
    "derivation": "Dependency Derivation Parse Status",
    "errors": "InputError",
    "forest": "Forests Marginals",
    "formats": "FORMATS INPUT_FORMATS input_format",
    "formats.auto": "read_auto",
    "formats.html": "CSS html_page to_html",
    "formats.latex": "to_latex",
    "formats.readers": "read_lattices",
    "formats.text": "to_text",
    "formats.writers": "write_parses",
    "grammar": "Grammar",
    "lattices": "Lattices",
    "parser": "DEFAULT_BUDGET Parser",
    "rules": "Rule",
    "trees": "Trees",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ccg' has no attribute '{name}'")
    globals()[name] = getattr(import_module(f"ccg.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
