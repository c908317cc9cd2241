"""Parses as JSON Lines, from `Parse` objects or, much faster, straight from a batch's arrays."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ccg.derivation import Parse, Status
from ccg.rules import Rule
from ccg.trees import Trees

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_SYMBOLS = np.array([rule.symbol for rule in Rule], object)


def _line(name: str | None, status: int, score: float, rank: int | None, *lists: Any) -> str:
    words, supertags, dependencies, constituents = lists
    record: dict[str, Any] = {"id": name} if name else {}
    record["words"], record["spanning"] = words, not status & Status.FRAGMENTS.value
    record["supertags"], record["dependencies"] = supertags, dependencies
    record["constituents"] = constituents
    record["score"] = round(score, 4) + 0.0 if score > -np.inf else None
    if status:
        record["status"] = Status(status).names
    if rank is not None:
        record["rank"] = rank
    return _encode(record) + "\n"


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
    return _line(parse.id, parse.status, parse.score, rank, *lists)


def _by_sentence(offsets: np.ndarray, values: Sequence[Any]) -> list[Sequence[Any]]:
    return [values[a:b] for a, b in pairwise(offsets.tolist())]


def _rows(*columns: np.ndarray) -> list[tuple]:
    return list(zip(*(column.tolist() for column in columns), strict=True))


def tree_lines(trees: Trees) -> str:
    """`parse_line` of each tree."""
    f, lattices = trees.forests, trees.forests.lattices
    tags = np.array(list(map(str, lattices.categories)), object)
    categories = np.array(list(map(str, f.categories)), object)
    deps = trees.dependencies
    sentence = np.searchsorted(f.dep_offsets, deps, "right")
    deps = deps[np.lexsort((f.dep_argument[deps], f.dep_slot[deps], f.dep_functor[deps], sentence))]
    inner = np.flatnonzero(trees.rule != Rule.LEAF)
    dependencies = _rows(
        f.dep_functor[deps], tags[f.dep_category[deps]], f.dep_slot[deps], f.dep_argument[deps]
    )
    constituents = _rows(
        trees.start[inner],
        trees.end[inner],
        categories[trees.category[inner]],
        _SYMBOLS[trees.rule[inner]],
    )
    return "".join(
        map(
            _line,
            lattices.ids or [""] * len(f),
            f.status.tolist(),
            trees.scores.tolist(),
            [None] * len(f),
            _by_sentence(lattices.sentence_offsets, lattices.word_list()),
            _by_sentence(lattices.sentence_offsets, tags[trees.tags].tolist()),
            _by_sentence(trees.dep_offsets, dependencies),
            _by_sentence(np.searchsorted(inner, trees.offsets), constituents),
        )
    )
