"""A learned grammar: a supertagger that reads a scorer's states, and the chart that it drives."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ccg import Grammar
from ccg.base.arrayfile import Arrays
from srl.forest.decoding.scores import WordScores, tag_chances
from srl.forest.inventory.vocabulary import Vocabulary, Words
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.storage import under, unpack
from srl.forest.syntax.chart import Chart, ChartSettings, Syntax, SyntaxScores
from srl.forest.syntax.features import ForestFeatures
from srl.forest.syntax.lattice import Prior
from srl.forest.syntax.projection import Phrases
from supertag.lexicon import SeedLexicon

RULES = "rules/"  # the parser's tables, without which a model starts a fifth slower


class Weighed(NamedTuple):
    """A batch on the supertagger's tape."""

    scores: SyntaxScores
    pos: np.ndarray  # [words, POS tags]: their chances
    supertags: Tensor  # logits, to be added to the lexicon's log prior
    brackets: Tensor
    links: Tensor


class LearnedGrammar:
    def __init__(self, meta: dict[str, Any], arrays: Arrays, vocabulary: Vocabulary) -> None:
        self.meta, self.vocabulary = meta, vocabulary
        prior = Prior(SeedLexicon.from_text(meta["seed"]), vocabulary.pos)
        settings, rules = ChartSettings(**meta["chart"]), under(arrays, RULES)
        self.syntax = Syntax(prior, Grammar(meta["grammar"]), meta["kinds"], settings, rules)
        # In format 1 each of the networks that vote has a chart of its own, and reads it.
        self.members = [unpack(arrays, f"{k}/") for k in range(max(meta["readers"], 1))]

    def weigh(self, tape: Tape, words: Words, scores: WordScores) -> Weighed:
        syntax, vocabulary = self.syntax, self.vocabulary
        supertags, first, last, functor, argument = tape.split(
            tape.linear(Tensor(scores.states), "syntax"),
            len(syntax.categories),
            *[self.meta["bilinear"]] * 4,
        )
        brackets = tape.pairwise(first, last, words.starts)
        links = tape.pairwise(functor, argument, words.starts)
        pos = tag_chances(scores.tags, vocabulary.bounds, words.tags)[:, : len(vocabulary.pos)]
        chances = syntax.supertag_chances(supertags.value, syntax.prior.seeds(words.text), pos)
        biases = tape["link.distance"].value
        found = SyntaxScores(chances, brackets.value[:, 0], links.value[:, 0], biases)
        return Weighed(found, pos, supertags, brackets, links)

    def chart(
        self, words: Words, scores: WordScores, member: int = 0, thorough: bool = False
    ) -> Chart:
        weighed = self.weigh(Tape(self.members[member]), words, scores)
        return Chart(self.syntax, words, weighed.scores, thorough=thorough)

    def analyse(
        self, words: Words, scores: Sequence[WordScores]
    ) -> tuple[Phrases, list[ForestFeatures | None]]:
        """What labelling needs: heads and spans, and for each scorer the chart that it reads."""
        charts = [self.chart(words, scores[k], k) for k in range(len(self.members))]
        read = [
            ForestFeatures(charts[k]) if self.meta["readers"] else None for k in range(len(scores))
        ]
        return Phrases.of(charts[0], words.marks), read
