"""A packed-chart parser for Combinatory Categorial Grammar. docs/ccg.md shows it in use.

Supertag `Lattices` go into a `Parser`, which follows a `Grammar` and gives `Forests`. Those answer
questions (`best`, `kbest`, `marginals`, `counts`) as arrays, or as `Parse` objects for people.
Names load on first use, so that importing a light module does not import numba.
"""

lazy from ccg.category import Category
lazy from ccg.commands import Summary, describe_chart, parse_file
lazy from ccg.derivation import Dependency, Derivation, Parse, Status
lazy from ccg.errors import InputError
lazy from ccg.forests.chartfile import Chart, add_forests, load_chart, save_chart
lazy from ccg.forests.forest import Forests, Marginals
lazy from ccg.forests.trees import Trees
lazy from ccg.formats import FORMATS, INPUT_FORMATS, input_format
lazy from ccg.formats.auto import read_auto
lazy from ccg.formats.html import CSS, html_page, to_html
lazy from ccg.formats.latex import to_latex
lazy from ccg.formats.readers import read_lattices
lazy from ccg.formats.text import to_text
lazy from ccg.formats.writers import write_parses
lazy from ccg.grammar.grammar import Grammar
lazy from ccg.grammar.rules import Rule
lazy from ccg.parsing.lattices import Lattices
lazy from ccg.parsing.parser import DEFAULT_BUDGET, Parser

__all__ = [
    "CSS",
    "Category",
    "Chart",
    "DEFAULT_BUDGET",
    "Dependency",
    "Derivation",
    "FORMATS",
    "Forests",
    "Grammar",
    "INPUT_FORMATS",
    "InputError",
    "Lattices",
    "Marginals",
    "Parse",
    "Parser",
    "Rule",
    "Status",
    "Summary",
    "Trees",
    "add_forests",
    "describe_chart",
    "html_page",
    "input_format",
    "load_chart",
    "parse_file",
    "read_auto",
    "read_lattices",
    "save_chart",
    "to_html",
    "to_latex",
    "to_text",
    "write_parses",
]
