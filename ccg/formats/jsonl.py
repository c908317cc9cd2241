"""Parses as JSON Lines, from `Parse` objects or, much faster, straight from a batch's arrays."""

import json
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ccg.derivation import Parse, Status
from ccg.forests.trees import Trees
from ccg.grammar.rules import Rule

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_quote = json.encoder.encode_basestring


def _line(name: str | None, status: int, score: float, rank: int | None, *lists: str) -> str:
    """`lists` are JSON already, but for their outer brackets."""
    words, supertags, dependencies, constituents = lists
    start = f'"id": {_quote(name)}, ' if name else ""
    end = f', "status": {_encode(Status(status).names)}' if status else ""
    end += "" if rank is None else f', "rank": {rank}'
    spanning = "false" if status and Status.FRAGMENTS in Status(status) else "true"
    return (
        f'{{{start}"words": [{words}], "spanning": {spanning}, "supertags": [{supertags}], '
        f'"dependencies": [{dependencies}], "constituents": [{constituents}], '
        f'"score": {round(score, 4) + 0.0 if score > -np.inf else "null"}{end}}}\n'
    )


def parse_line(parse: Parse, rank: int | None = None) -> str:
    constituents, end = [], 0
    for fragment in parse.fragments:
        for node, start, end in fragment.spans(end):  # noqa: B020
            if node.children:
                rule = node.rule or Rule.OTHER
                constituents.append((start, end, str(node.category), rule.symbol))
    constituents.sort(key=lambda x: (x[1] - x[0], x[0]))  # the forest's order
    dependencies = [(f, str(category), slot, a) for f, category, slot, a in parse.dependencies]
    lists = parse.words, list(map(str, parse.supertags)), dependencies, constituents
    return _line(parse.id, parse.status, parse.score, rank, *(_encode(x)[1:-1] for x in lists))


@lru_cache(maxsize=32)
def _texts(template: str, values: Iterable[object]) -> np.ndarray:
    """Each value as JSON in a template, so that an array of indices can pick the pieces."""
    spelled = (x if isinstance(x, int) else _quote(str(x)) for x in values)
    return np.array([template.format(x) for x in spelled], object)


def _join(offsets: np.ndarray, *columns: np.ndarray) -> list[str]:
    """Each sentence's rows. Every piece ends in a comma and a space, and the last loses them."""
    pieces = np.stack(columns, 1).ravel().tolist()
    return ["".join(pieces[a:b])[:-2] for a, b in pairwise((offsets * len(columns)).tolist())]


def tree_lines(trees: Trees) -> str:
    """`parse_line` of each tree."""
    f, lattices = trees.forests, trees.forests.lattices
    numbers = range(max(256, int(np.diff(lattices.sentence_offsets).max(initial=0)) + 1))
    first, middle, last = (_texts(template, numbers) for template in ("[{}, ", "{}, ", "{}], "))
    tags, rules = (
        _texts("{}, ", lattices.categories),
        _texts("{}], ", tuple(x.symbol for x in Rule)),
    )
    deps = trees.dependencies
    sentence = np.searchsorted(f.dep_offsets, deps, "right")
    deps = deps[np.lexsort((f.dep_argument[deps], f.dep_slot[deps], f.dep_functor[deps], sentence))]
    dependencies = _join(
        trees.dep_offsets,
        first[f.dep_functor[deps]],
        tags[f.dep_category[deps]],
        middle[f.dep_slot[deps]],
        last[f.dep_argument[deps]],
    )
    inner = np.flatnonzero(trees.rule != Rule.LEAF)
    constituents = _join(
        np.searchsorted(inner, trees.offsets),
        first[trees.start[inner]],
        middle[trees.end[inner]],
        _texts("{}, ", f.categories)[trees.category[inner]],
        rules[trees.rule[inner]],
    )
    words = list(map(_quote, lattices.word_list()))
    lines = map(
        _line,
        lattices.ids or [""] * len(f),
        f.status.tolist(),
        trees.scores.tolist(),
        [None] * len(f),
        [", ".join(words[a:b]) for a, b in pairwise(lattices.sentence_offsets.tolist())],
        _join(lattices.sentence_offsets, tags[trees.tags]),
        dependencies,
        constituents,
    )
    return "".join(lines)
