"""The parser: it drives the kernels, and keeps each sentence within its budget."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ccg.base.arrayfile import Arrays
from ccg.base.files import StrPath
from ccg.derivation import Derivation, Parse, Status
from ccg.errors import InputError
from ccg.forests.forest import Forests
from ccg.forests.given import forests_of
from ccg.forests.packed import FIELDS
from ccg.grammar.grammar import Grammar
from ccg.parsing import kernels as k
from ccg.parsing import values as v
from ccg.parsing.budget import narrow, prune
from ccg.parsing.lattices import Lattices, Supertags, frozen, offsets_of
from ccg.parsing.tables import RuleTable

DEFAULT_BUDGET = 1_000_000  # edges a sentence

_BATCH_ENTRIES = 8192  # lattice entries in one piece of work
_BATCH_EDGES = 1 << 19  # a batch ends with the sentence that takes it past this many edges
_OFFSETS = {"span": v.SPANS, "node": v.NODES, "edge": v.ARCS, "dep": v.DEPS, "link": v.LINKS}


class Parser:
    """A CKY parser for one grammar. It can be shared between threads, and pickled."""

    def __init__(
        self,
        grammar: Grammar | StrPath = "english",
        tables: Arrays | None = None,
        dead_ends: bool = False,
    ) -> None:
        """`tables` come from an earlier parser's `tables()`. They change speed, never results.

        With `dead_ends`, forests also keep the constituents that are part of no derivation.
        """
        self.grammar, self._tables, self._dead_ends = Grammar.load(grammar), tables, dead_ends
        # Given tables are checked now, and not at the first sentence.
        self._idle = [_Worker(self.grammar, tables, dead_ends)] if tables else []

    def __reduce__(self) -> tuple[Any, ...]:
        return Parser, (self.grammar, self._tables, self._dead_ends)

    def tables(self) -> Arrays:
        """The rule applications that this parser has worked out, for another to start from."""
        with self._worker() as worker:
            return worker.table.save()

    def parse(
        self,
        words: Sequence[str],
        supertags: Sequence[Supertags],
        *,
        budget: int = DEFAULT_BUDGET,
        brackets: Iterable[tuple[int, int]] = (),
    ) -> Parse:
        """The best parse of one sentence: its supertags' log probabilities less its penalties."""
        lattices = Lattices.from_dicts([supertags], [words])
        spans = [(0, start, end) for start, end in brackets]
        return self.forests(lattices, budget=budget, brackets=spans).best()[0]

    def forests(
        self, lattices: Lattices, budget: int = DEFAULT_BUDGET, brackets: ArrayLike | None = None
    ) -> Forests:
        """Every sentence's packed forest.

        `budget` bounds the edges of a sentence. No constituent crosses one of `brackets`, which
        has rows (sentence, start, end).
        """
        with self._worker() as worker:
            return worker.run(lattices, budget, brackets, 1 << 62)

    def forest_of(self, derivations: Iterable[Derivation | Parse]) -> Forests:
        """Given derivations as forests of one derivation each, for code that takes forests."""
        return forests_of(self.grammar, derivations)

    def batches(
        self, lattices: Lattices | Iterable[Lattices], budget: int = DEFAULT_BUDGET, jobs: int = 1
    ) -> Iterator[Forests]:
        """A corpus's forests, in order, in batches small enough to keep memory flat."""
        return self.map(lambda forests: forests, lattices, budget, jobs)

    def map[Result](
        self,
        function: Callable[[Forests], Result],
        lattices: Lattices | Iterable[Lattices],
        budget: int = DEFAULT_BUDGET,
        jobs: int = 1,
    ) -> Iterator[Result]:
        """`function` of each of `batches`, called on the thread that parsed it."""

        def results(piece: Lattices) -> Iterator[Result]:
            while len(piece):
                with self._worker() as worker:
                    forests = worker.run(piece, budget, None, _BATCH_EDGES)
                piece = piece[len(forests) :]
                yield function(forests)

        if jobs < 1:
            raise InputError(f"the number of jobs must be at least 1, not {jobs}")
        corpus = [lattices] if isinstance(lattices, Lattices) else lattices
        pieces = (piece for part in corpus for piece in _pieces(part, _BATCH_ENTRIES // jobs))
        if jobs == 1:
            for piece in pieces:
                yield from results(piece)
            return
        with ThreadPoolExecutor(jobs) as pool:
            running: deque[Future[list[Result]]] = deque()
            for piece in pieces:
                running.append(pool.submit(lambda part: list(results(part)), piece))
                if len(running) > 2 * jobs:
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()

    @contextmanager
    def _worker(self) -> Iterator[_Worker]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker(self.grammar, self._tables, self._dead_ends)
        yield worker
        self._idle.append(worker)  # not after an interruption, which may have torn its tables


def _pieces(lattices: Lattices, entries: int) -> Iterator[Lattices]:
    first, offsets = 0, lattices.entry_offsets
    while first < len(lattices):
        end = max(first + 1, int(np.searchsorted(offsets, offsets[first] + entries)))
        yield lattices[first:end]
        first = end


def _grown(array: np.ndarray, size: int) -> np.ndarray:
    bigger = np.empty((size, *array.shape[1:]), array.dtype)
    bigger[: len(array)] = array
    return bigger


def _output(capacity: int) -> tuple[np.ndarray, ...]:
    """Untouched pages cost nothing, so every row can have the room that the longest needs."""
    capacity += 80  # rows a power of two apart would share cache lines
    return (
        np.empty((v.DEP_NEXT + 1, capacity), np.int32),
        np.empty(capacity, np.int64),
        np.zeros(1 << 12, np.int32),
        np.empty((capacity, v.NEXT + 1), np.int32),
        np.empty(capacity, np.int64),
        np.empty((capacity, v.BUCKETS), np.int32),
    )


class _Worker:
    """The tables and scratch arrays that one thread parses with."""

    def __init__(self, grammar: Grammar, tables: Arrays | None, dead_ends: bool) -> None:
        self.table, self.dead_ends = RuleTable(grammar, tables), bool(dead_ends)
        self.chart = k.Chart(
            cells=np.empty((1 << 12, 4), np.int64),
            items=np.empty((1 << 14, 6), np.int32),
            edges=np.empty((1 << 14, 4), np.int32),
            latest=np.empty(0, np.int32),
            missing=np.empty(1 << 10, np.int64),
        )
        self.output = _output(1 << 15)

    def run(
        self, lattices: Lattices, budget: int, brackets: ArrayLike | None, enough: int
    ) -> Forests:
        if not 0 < budget <= 1 << 28:
            raise InputError(f"the budget must be from 1 to {1 << 28} edges, not {budget}")
        batch = k.Batch(
            lattices.sentence_offsets,
            lattices.word_offsets,
            lattices.tags,
            np.ones(len(lattices.tags), np.bool_),
            self.table.leaf_steps(lattices.categories),
            *_brackets(self.table.grammar, lattices, brackets),
            self.dead_ends,
        )
        offsets = np.zeros((len(_OFFSETS), len(lattices) + 1), np.int64)
        spanning, status = np.zeros(len(lattices), np.bool_), np.zeros(len(lattices), np.uint8)
        cursor = np.zeros(k.UNLIMITED + 1, np.int64)
        while True:
            tables, chart = self.table.arrays(), self.chart
            if len(chart.latest) < len(tables.states):
                chart = self.chart = chart._replace(latest=np.zeros(len(tables.states), np.int32))
            out = v.Output(offsets, spanning, *self.output)
            reason = k.parse(batch, tables, chart, out, cursor, int(budget), enough)
            sentence = int(cursor[k.SENTENCE])
            if reason == k.DONE:
                status[~spanning] |= Status.FRAGMENTS.value
                return self._forests(lattices[:sentence], status[:sentence], offsets)
            if reason == k.NEEDS_PAIRS:
                self.table.learn(chart.missing[chart.missing != 0])
            elif reason == k.NEEDS_CELLS:
                self.chart = chart._replace(cells=_grown(chart.cells, 2 * len(chart.cells)))
            elif reason == k.NEEDS_CHART:
                size = 2 * len(chart.edges)
                self.chart = chart._replace(
                    items=_grown(chart.items, size), edges=_grown(chart.edges, size)
                )
            elif reason == k.NEEDS_OUTPUT:
                self.output = _output(4 * len(out.keys))
                for group, names in FIELDS.items():
                    used = offsets[_OFFSETS[group], sentence]
                    for row in {_row(name) for name in names}:
                        self.output[0][row, :used] = out.rows[row, :used]
            elif reason == k.FOREST_TOO_BIG:
                status[sentence] |= Status.PRUNED.value
                prune(chart, cursor, lattices[sentence].scores, self.table.penalties.array)
            else:
                first, end = lattices.entry_offsets[sentence : sentence + 2]
                if narrow(lattices[sentence], batch.kept[first:end]):
                    status[sentence] |= Status.NARROWED.value
                    cursor[k.STAGE :] = 0
                else:  # the spans finished so far are the fragments
                    status[sentence] |= Status.CUT.value
                    cursor[k.STAGE] = k.ADD_GOAL

    def _forests(self, lattices: Lattices, status: np.ndarray, offsets: np.ndarray) -> Forests:
        table, arrays = self.table, {"status": status}
        for group, names in FIELDS.items():
            ends = arrays[f"{group}_offsets"] = offsets[_OFFSETS[group], : len(lattices) + 1].copy()
            arrays.update({name: self.output[0][_row(name), : ends[-1]] for name in names})
        # The table's numbers depend on what it has seen before, so number the categories afresh.
        used = np.zeros(len(table.categories) + 1, np.bool_)
        used[arrays["node_category"]] = True
        order = sorted(np.flatnonzero(used[:-1]).tolist(), key=lambda c: str(table.categories[c]))
        numbers = np.full(len(used), -1, np.int32)
        numbers[order] = np.arange(len(order))
        lookups = {
            "node_category": numbers,
            "edge_rule": table.rules.array,
            "edge_penalty": table.penalties.array,
        }
        for name, array in arrays.items():
            arrays[name] = lookups[name].take(array) if name in lookups else array.copy()
        return Forests(table.grammar, lattices, [table.categories[c] for c in order], arrays)


@cache
def _row(name: str) -> int:
    return v.EDGE_STEP if name in ("edge_rule", "edge_penalty") else getattr(v, name.upper())


def _brackets(
    grammar: Grammar, lattices: Lattices, brackets: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """Offsets by sentence, and (start, end) rows without the punctuation at their edges."""
    rows = np.asarray([] if brackets is None else brackets, np.int64)
    if not rows.size:
        return np.zeros(len(lattices) + 1, np.int64), np.zeros((0, 2), np.int64)
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise InputError("give brackets as rows of (sentence, start, end)")
    sentence, start, end = rows[np.argsort(rows[:, 0], kind="stable")].T
    words = lattices.sentence_offsets
    if not 0 <= sentence[0] <= sentence[-1] < len(lattices):
        raise InputError(f"a bracket's sentence is not one of the {len(lattices)} given")
    if ((start < 0) | (start >= end) | (end > np.diff(words)[sentence])).any():
        raise InputError("a bracket is empty or outside its sentence; spans are half-open")
    # Normal form fixes where marks attach, so a bracket cannot ask for them or against them.
    marks = frozen([grammar.is_punctuation(c) for c in lattices.categories], np.bool_)
    solid = np.flatnonzero(
        ~np.logical_and.reduceat(marks[lattices.tags], lattices.word_offsets[:-1])
    )
    solid = np.concatenate(([-1], solid, [words[-1]]))
    base = words[sentence]
    start = solid[np.searchsorted(solid, base + start)] - base
    end = solid[np.searchsorted(solid, base + end) - 1] + 1 - base
    return offsets_of(np.bincount(sentence, minlength=len(lattices))), np.stack((start, end), 1)
