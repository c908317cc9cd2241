"""How far each part of a derivation agrees with the gold roles.

Agreement is a score and not a filter, so a sentence teaches even when no derivation fits it.
"""

import numpy as np

from ccg.base.jit import jit
from srl.forest.decoding.pairs import Pairs
from srl.forest.syntax.chart import MODIFIED, Chart
from srl.forest.syntax.features import Links, climb, likely_links

F = np.float32

_MATCH, _CROSS = 2.25, -4.5  # a constituent that is an argument's span, or that crosses one
_RIGHT, _FAIR, _STRAY = 4.5, 1.5, -2.25  # a dependency of the expected kind, another, or of no role


def agreement(
    chart: Chart, pairs: Pairs, gold: np.ndarray, core: np.ndarray, marks: np.ndarray, spans: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Scores for the chart's spans and dependencies.

    `gold` has rows (first pair, last pair, role), `core` tells which roles are numbered, and
    `marks` which words are punctuation. Without `spans`, the arguments are heads alone.
    """
    predicate = pairs.predicates[pairs.window[gold[:, 0]]]
    arguments = np.column_stack([predicate, pairs.word[gold[:, :2]], core[gold[:, 2]]])
    sentence = np.searchsorted(chart.starts, predicate, "right") - 1
    # Tables of (first, last) for spans, and of (predicate, word) for modifiers and core roles.
    tables = np.zeros((3, chart.rows[-1] + chart.starts[-1]), F)
    _fill(arguments, sentence, chart.starts, chart.rows, marks, spans, likely_links(chart), tables)
    bracket, (modifier, complement) = tables[0].clip(_CROSS, _MATCH), tables[1:].clip(0, 1)

    down, up = chart.dep_cell, chart.rows[chart.argument] + chart.functor
    labelled = np.zeros(chart.starts[-1], bool)
    labelled[predicate] = True
    modifies = chart.kind == MODIFIED
    # A predicate takes its core roles, or modifies one ("a sleeping cat"); its modifier roles
    # modify it, or take it ("will go").
    reward = np.maximum.reduce(
        [
            complement[down] * np.where(modifies, _FAIR, _RIGHT),
            modifier[up] * np.where(modifies | chart.to_content, _RIGHT, _FAIR),
            complement[up] * _FAIR * modifies,
            modifier[down] * _FAIR * ~modifies,
        ]
    )
    # Only in a clause must every dependent have a role: determiners and the like have none.
    clausal = chart.syntax.clausal[chart.forests.dep_category]
    bound = clausal & np.where(modifies, labelled[chart.argument], labelled[chart.functor])
    return bracket[chart.span_cell], reward + _STRAY * bound * np.maximum(1 - reward / _FAIR, 0)


@jit
def _fill(
    arguments: np.ndarray,
    sentences: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    marks: np.ndarray,
    spans: bool,
    links: Links,
    tables: np.ndarray,
) -> None:
    work = np.zeros((3, starts[-1]), F)
    for g in range(len(arguments)):
        predicate, first, last = arguments[g, 0], arguments[g, 1], arguments[g, 2]
        low, high = starts[sentences[g]], starts[sentences[g] + 1]
        members = tables[1 + arguments[g, 3]]
        for i in range(first, last + 1):
            members[rows[predicate] + i] = 1
        if spans:
            # The grammar attaches punctuation in its own way, so it takes no side here.
            while first < last and marks[first]:
                first += 1
            while first < last and marks[last]:
                last -= 1
            tables[0, rows[first] + last] += _MATCH
            for inner in range(first, last + 1):
                for outer in range(low, high):
                    if outer < first and inner < last and not marks[outer]:
                        tables[0, rows[outer] + inner] += _CROSS
                    elif outer > last and inner > first and not marks[outer]:
                        tables[0, rows[inner] + outer] += _CROSS
        else:
            # The corpus marks content words, where CCG links the function words above them.
            # The root keeps a link that is still unsure from losing to a wrong, direct one.
            work[0, first] = 1
            climb(links, sentences[g], work[0], work[1], work[2])
            for i in range(low, high):
                members[rows[predicate] + i] += np.sqrt(work[2, i])
                work[0, i] = work[2, i] = 0
