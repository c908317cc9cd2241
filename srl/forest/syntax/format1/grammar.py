"""A format-1 model's supertagger, and what labelling and parsing ask of its chart."""

from collections.abc import Sequence
from typing import Any

from ccg import Forests, Grammar
from ccg.base.arrayfile import Arrays, are_finite, are_indices, require, typed, under
from srl.forest.decoding.pairs import DISTANCES
from srl.forest.decoding.scores import WordScores, tag_chances
from srl.forest.inventory.vocabulary import Vocabulary, Words
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.storage import unpack
from srl.forest.syntax.forests import rescored
from srl.forest.syntax.format1.chart import KINDS, Chart, ChartSettings, Syntax, SyntaxScores
from srl.forest.syntax.format1.features import ForestFeatures
from srl.forest.syntax.lattice import Prior
from srl.forest.syntax.projection import Phrases
from supertag.lexicon import SeedLexicon


class ChartGrammar:
    def __init__(self, meta: dict[str, Any], arrays: Arrays, vocabulary: Vocabulary) -> None:
        self.meta, self.vocabulary = meta, vocabulary
        prior = Prior(SeedLexicon.from_text(meta["seed"]), vocabulary.pos)
        settings, rules = typed(ChartSettings(**meta["chart"])), under(arrays, "rules/")
        self.syntax = Syntax(prior, Grammar(meta["grammar"]), meta["kinds"], settings, rules)
        # Each of the networks that vote has a chart of its own.
        self.members = [unpack(arrays, f"{k}/") for k in range(max(meta["readers"], 1))]
        kinds, size = self.syntax.kinds, len(prior.categories)
        slots = 1 + max(category.arity for category in prior.categories)
        require(kinds.shape == (size, slots) and are_indices(kinds, KINDS), "kinds")
        for own in self.members:
            columns = (size + 4 * meta["bilinear"],)
            require(own["syntax"].shape[1:] == own["syntax.bias"].shape == columns, "the chart")
            require(own["link.distance"].shape == (KINDS * DISTANCES,), "the chart")
            require(all(map(are_finite, own.values())), "the chart")

    def _weigh(self, words: Words, scores: WordScores, member: int) -> SyntaxScores:
        syntax, vocabulary, tape = self.syntax, self.vocabulary, Tape(self.members[member])
        supertags, first, last, functor, argument = tape.split(
            tape.linear(Tensor(scores.states), "syntax"),
            len(syntax.categories),
            *[self.meta["bilinear"]] * 4,
        )
        pos = tag_chances(scores.tags, vocabulary.bounds, words.tags)[:, : len(vocabulary.pos)]
        return SyntaxScores(
            syntax.supertag_chances(supertags.value, syntax.prior.seeds(words.text), pos),
            tape.pairwise(first, last, words.starts).value[:, 0],
            tape.pairwise(functor, argument, words.starts).value[:, 0],
            tape["link.distance"].value,
        )

    def forests(self, words: Words, scores: WordScores, budget: int | None) -> Forests:
        """The forests that are shown, with the network's scores in their penalties."""
        chart = Chart(self.syntax, words, self._weigh(words, scores, 0), True, budget)
        return rescored(chart.forests, chart.scores.spans, chart.scores.dependencies)

    def analyse(
        self, words: Words, scores: Sequence[WordScores]
    ) -> tuple[Phrases, list[ForestFeatures | None]]:
        """What labelling needs: heads and spans, and for each scorer the chart that it reads."""
        charts = [
            Chart(self.syntax, words, self._weigh(words, scores[k], k))
            for k in range(len(self.members))
        ]
        read = [
            ForestFeatures(charts[k]) if self.meta["readers"] else None for k in range(len(scores))
        ]
        return Phrases.of(charts[0].best(), words.marks), read
