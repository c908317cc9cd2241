"""Given derivations as `Forests`, so that gold parses go through the same code as the parser's."""

from collections.abc import Iterable

import numpy as np

from ccg.category import Category
from ccg.derivation import Dependency, Derivation, Parse
from ccg.forests.forest import Forests
from ccg.forests.packed import FIELDS
from ccg.grammar.analysis import replay
from ccg.grammar.grammar import Grammar
from ccg.grammar.rules import Rule
from ccg.parsing.lattices import Lattices, offsets_of

Rows = dict[str, list[tuple]]  # for each kind of thing in FIELDS, its rows


def lattices_of(parses: list[Parse]) -> Lattices:
    """The parses' supertags, one a word."""
    leaves = [parse.leaves() for parse in parses]
    flat = [leaf for sentence in leaves for leaf in sentence]
    ids: dict[Category, int] = {}
    tags = [ids.setdefault(leaf.category.conjunct, len(ids)) for leaf in flat]
    return Lattices(
        ids,
        offsets_of([len(sentence) for sentence in leaves]),
        np.arange(len(flat) + 1),
        tags,
        np.zeros(len(flat)),
        [leaf.word or "" for leaf in flat],
        [leaf.pos or "" for leaf in flat],
        [parse.id or "" for parse in parses],
    )


def forests_of(grammar: Grammar, derivations: Iterable[Derivation | Parse]) -> Forests:
    parses = [Parse((x,)) if isinstance(x, Derivation) else x for x in derivations]
    lattices, categories = lattices_of(parses), {}  # type: ignore[var-annotated]
    tags = {category: tag for tag, category in enumerate(lattices.categories)}
    sentences = [_rows(grammar, parse, tags, categories) for parse in parses]
    arrays = {"status": np.array([parse.status for parse in parses])}
    for group, names in FIELDS.items():
        arrays[f"{group}_offsets"] = offsets_of([len(rows[group]) for rows in sentences])
        table = np.array([row for rows in sentences for row in rows[group]], np.float64)
        arrays.update(zip(names, table.reshape(-1, len(names)).T, strict=True))
    return Forests(grammar, lattices, categories, arrays)


def _rows(
    grammar: Grammar, parse: Parse, tags: dict[Category, int], categories: dict[Category, int]
) -> Rows:
    """Each node has one edge here, so the two share their numbers."""
    nodes: list[tuple] = []
    edges: list[tuple] = []
    links: list[tuple] = []
    spans: dict[tuple[int, int], int] = {}
    deps: dict[Dependency, int] = {}
    stack: list[int] = []

    def add(node: tuple, arity: int, rule: Rule, penalty: float) -> None:
        children = [stack.pop() for _ in range(arity)][::-1] + [-1, -1]
        edges.append((len(nodes), *children[:2], rule, penalty))
        stack.append(len(nodes))
        nodes.append(node)

    end = 0
    for fragment in parse.fragments:
        for x in replay(grammar, fragment, end):
            links += [(len(nodes), deps.setdefault(dep, len(deps))) for dep in x.dependencies]
            span = spans.setdefault((x.start, x.end), len(spans))
            category = categories.setdefault(x.sign.category, len(categories))
            arity, end = len(x.node.children), x.end
            node = x.start, end, x.values[0][0], span, category, -1 if arity else x.start
            add(node, arity, x.rule, x.penalty)
        add((0, end, -1, -1, -1, -1), len(stack), Rule.ROOT if parse.spanning else Rule.GLUE, 0.0)
    if not nodes:
        add((0, 0, -1, -1, -1, -1), 0, Rule.GLUE, 0.0)
    found = [(x.functor, tags[x.category.conjunct], x.slot, x.argument) for x in deps]
    return {"span": list(spans), "node": nodes, "edge": edges, "dep": found, "link": links}
