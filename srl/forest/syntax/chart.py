"""The packed forest of a batch, weighed by arrays of scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ccg import Category, Forests, Grammar, Parser, Trees
from ccg.base.arrayfile import Arrays
from ccg.forests.forest import Marginals
from srl.forest.decoding.pairs import DISTANCES, distances, table_rows
from srl.forest.inventory.vocabulary import Words
from srl.forest.syntax.lattice import Prior, beam_lattices
lazy from supertag.treebank.deep import deep_frame

F = np.float32

# The kinds of dependency. A complement's kind is its deep role, so that the subject of a passive
# and the object of an active look alike (Chen and Rambow 2003).
SUBJECT, OBJECT, SECOND_OBJECT, OBLIQUE, CLAUSE, MODIFIED = range(6)
KINDS = 6
LINK_BIASES = KINDS * DISTANCES


class Scores(NamedTuple):
    """Log weights, or marginals, of the parts of derivations."""

    entries: np.ndarray
    spans: np.ndarray
    dependencies: np.ndarray


@dataclass(frozen=True)
class ChartSettings:
    beam: float = 0.2  # a category enters the lattice if it is this likely, relative to the best
    lattice_width: int = 5
    budget: int = 100_000  # edges in a sentence's chart


class SyntaxScores(NamedTuple):
    """What weighs a batch's derivations."""

    chances: np.ndarray  # [words, categories]
    brackets: np.ndarray  # flat n × n tables: (first word, last word) is a constituent
    links: np.ndarray  # the same: (functor, argument) is a dependency
    link_biases: np.ndarray  # [LINK_BIASES]: by kind of dependency and distance


def slot_kinds(categories: Sequence[Category], grammar: Grammar) -> list[list[int]]:
    """The kind of dependency that each category makes in each slot. Slots count from 1."""

    table = np.full((len(categories), max(c.arity for c in categories) + 1), OBJECT)
    for kinds, category in zip(table, categories, strict=True):
        deep = deep_frame(str(category)).roles
        for slot, argument in enumerate(category.arguments, 1):
            if slot <= grammar.head_slot(category):
                kinds[slot] = MODIFIED
            elif argument.target.name in ("PP", "S"):
                kinds[slot] = OBLIQUE if argument.target.name == "PP" else CLAUSE
            else:
                kinds[slot] = {"0": SUBJECT, "2": SECOND_OBJECT}.get(deep[slot - 1], OBJECT)
    return table.tolist()


class Syntax:
    """A lexicon and a grammar, with what the method needs to know of each category's slots."""

    def __init__(
        self,
        prior: Prior,
        grammar: Grammar,
        kinds: list[list[int]],
        settings: ChartSettings,
        tables: Arrays | None = None,
    ) -> None:
        self.prior, self.settings = prior, settings
        # Rare rules cost much time and change few roles, so only shown derivations use them.
        self.parser, self.thorough_parser = Parser(grammar.without_rare(), tables), Parser(grammar)
        self.categories = categories = prior.categories
        self.kinds = np.array(kinds)
        self.content_slot = np.array([grammar.content_slot(c) for c in categories])
        self.clausal = np.array([c.target.name == "S" for c in categories])

    def supertag_chances(
        self, logits: np.ndarray, seeds: np.ndarray, pos: np.ndarray
    ) -> np.ndarray:
        chances = np.exp(np.clip(logits, -20, 20))
        chances *= self.prior(seeds, pos)
        chances /= chances.sum(1, keepdims=True)
        return chances


class Chart:
    """Every derivation of each sentence of a batch. Word numbers here count over the batch."""

    def __init__(
        self,
        syntax: Syntax,
        words: Words,
        scores: SyntaxScores,
        beam: np.ndarray | None = None,
        thorough: bool = False,
        rng: np.random.Generator | None = None,
    ) -> None:
        """`beam` says, by sentence, how unlikely a supertag may be; an `rng` blurs that choice."""
        settings, starts, chances = syntax.settings, words.starts, scores.chances
        beam = np.full(len(starts) - 1, settings.beam) if beam is None else beam
        self.syntax, self.starts, self.chances = syntax, starts, chances
        lattices, self.entry_word = beam_lattices(
            syntax.categories,
            words,
            chances,
            beam.repeat(np.diff(starts)),
            settings.lattice_width,
            rng,
        )
        parser = syntax.thorough_parser if thorough else syntax.parser
        self.forests: Forests = parser.forests(lattices, budget=settings.budget)
        forests, self.rows = self.forests, table_rows(starts)

        first = starts[forests.span_sentence]
        self.span_first, self.span_last = first + forests.span_start, first + forests.span_end - 1
        self.span_cell = self.rows[self.span_first] + self.span_last

        first = starts[forests.dep_sentence]
        self.functor, self.argument = first + forests.dep_functor, first + forests.dep_argument
        self.dep_cell = self.rows[self.functor] + self.argument
        self.kind = syntax.kinds[forests.dep_category, forests.dep_slot]
        self.to_content = syntax.content_slot[forests.dep_category] == forests.dep_slot
        self.dep_bias = self.kind * DISTANCES + distances(self.argument - self.functor)

        self.scores = Scores(
            forests.lattices.scores,
            scores.brackets[self.span_cell],
            scores.links[self.dep_cell] + scores.link_biases[self.dep_bias],
        )

    @cached_property
    def marginals(self) -> Marginals:
        return self.forests.marginals(*self.scores)

    def best(self) -> Trees:
        return self.forests.best(*self.scores)

    def by_word(self, entries: np.ndarray) -> np.ndarray:
        """Spread values of lattice entries over [words, categories]."""
        table = np.zeros_like(self.chances)
        table[self.entry_word, self.forests.lattices.tags] = entries
        return table
