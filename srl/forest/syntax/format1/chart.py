"""The packed forest of a batch, as the networks of a format-1 model weigh it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ccg import Forests, Grammar, Parser, Trees
from ccg.base.arrayfile import Arrays
from ccg.forests.forest import Marginals
from ccg.parsing.lattices import owners
from srl.forest.decoding.pairs import DISTANCES, distances, table_rows
from srl.forest.inventory.vocabulary import Words
from srl.forest.syntax.lattice import Prior, beam_lattices

F = np.float32

# The kinds of dependency. A complement's kind is its deep role, so that the subject of a passive
# and the object of an active look alike (Chen and Rambow 2003).
SUBJECT, OBJECT, SECOND_OBJECT, OBLIQUE, CLAUSE, MODIFIED = range(6)
KINDS = 6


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
    link_biases: np.ndarray  # [KINDS × DISTANCES]: by kind of dependency and distance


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
        thorough: bool = False,
        budget: int | None = None,
    ) -> None:
        settings, starts, chances = syntax.settings, words.starts, scores.chances
        self.starts, self.chances = starts, chances
        beams, width = np.full(len(starts) - 1, settings.beam), settings.lattice_width
        lattices = beam_lattices(syntax.categories, words.text, starts, chances, beams, width)
        self.entry_word = owners(lattices.word_offsets)
        parser = syntax.thorough_parser if thorough else syntax.parser
        self.forests: Forests = parser.forests(lattices, budget or settings.budget)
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
