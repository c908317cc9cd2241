"""The learned parser: supertags from its network, and forests that the roles weigh."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from ccg import Forests, Grammar, Lattices, Parser, Status
from ccg.base.arrayfile import Arrays, require, under
from srl.corpus.roles import canonical_role
from srl.forest.decoding.scores import one_hot, tag_chances
from srl.forest.inventory.shelves import positions
from srl.forest.inventory.vocabulary import Vocabulary, Words
from srl.forest.scorers.nn.inference import labelling_tape
from srl.forest.scorers.nn.tape import Tape, Tensor
from srl.forest.scorers.storage import SavedWeights
from srl.forest.syntax.agreement import Agreement
from srl.forest.syntax.evidence import Evidence, frame_arrays
from srl.forest.syntax.forests import replaced, rescored
from srl.forest.syntax.lattice import Prior, beam_lattices
from srl.forest.syntax.supertagger import Supertagger
from srl.sentence import Frame
from supertag.lexicon import SeedLexicon

WEIGHTS, RULES = "supertagger/", "rules/"  # begin the names of its arrays
BUDGET = 100_000  # edges in a sentence's chart
# A category enters the lattice if it is this likely, relative to the word's best. A sentence
# moves on to the next beam while no derivation spans it, or the best breaks with the roles.
_BEAMS = (0.07, 0.007, 0.0007)
_WIDTH = 8
_RETRY_SHARE = 5  # a wider lattice gets one part in this many of the budget
# The supertagger's say, against the seed's. It has read the frames, which will count again.
_TRUST = 0.7
_MARK = 0.3  # a sign is punctuation, and not a word like "%", if the seed makes that so likely


def _whole(forests: Forests) -> np.ndarray:
    """By sentence: whether its forest was within the budget."""
    return forests.status <= Status.FRAGMENTS


class LearnedParser:
    """Parses words under their frames. Threads may share one."""

    def __init__(self, meta: dict[str, Any], arrays: Arrays, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.untagged = vocabulary, vocabulary.pos == [""]
        self.prior = Prior(SeedLexicon.from_text(meta["seed"]), meta["tags"])
        self.categories, grammar = self.prior.categories, Grammar(meta["grammar"])
        self.parser = Parser(grammar, under(arrays, RULES))
        self.agreement = Agreement(self.categories, grammar)
        self.supertagger = Supertagger(**meta["supertagger"])
        self.weights = SavedWeights(arrays, WEIGHTS)
        net, tags = self.supertagger, len(meta["tags"])
        sizes = len(meta["words"]), len(meta["roles"]), tags, len(self.categories)
        require((net.words, net.roles, net.pos, net.categories) == sizes, "the supertagger")
        require(tags == (3 if self.untagged else len(vocabulary.pos)), "the supertagger")
        require(net.tags == vocabulary.bounds[-1], "the supertagger")
        for name, weight in net.initial_weights(None).items():
            require(self.weights.is_sound(name, weight.shape), name)
        self._fillers = np.flatnonzero([grammar.is_filler(c) for c in self.categories])
        self._words = positions(meta["words"])
        roles = {canonical_role(role): number for number, role in enumerate(meta["roles"])}
        self._role = lru_cache(1 << 10)(lambda role: roles.get(canonical_role(role), -1))

    def evidence(
        self, words: Words, logits: np.ndarray, frames: Sequence[Sequence[Frame]], spans: bool
    ) -> Evidence:
        """`logits` are the scorer's, of tags. Without `spans`, arguments count by their heads."""
        bounds = self.vocabulary.bounds
        tags = tag_chances(logits, bounds, words.tags)
        values = np.column_stack([tags[:, a:b].argmax(1) for a, b in pairwise(bounds)])
        predicates, arguments = frame_arrays(frames, words.starts, self._role, spans)
        pos = tags[:, : bounds[1]]
        if self.untagged:  # all that is known is which words are marks, and which predicates
            values[:, 0] = words.marks
            values[predicates, 0] = 2
            pos = one_hot(values[:, :1], 3)
        seeded = self.prior(self.prior.seeds(words.text), pos)
        marks = words.marks & (seeded[:, self._fillers].sum(1) > _MARK)
        return Evidence(
            words.text, words.starts, marks, seeded, tags, values, predicates, arguments, spans
        )

    def supertags(
        self, tape: Tape, evidence: Evidence, trust: float = 1
    ) -> tuple[Tensor, np.ndarray]:
        """The supertagger's logits, and the chances that `trust` × they give with the seed's."""
        if evidence.spans != self.vocabulary.spans:  # it has learned from the other kind
            evidence = evidence._replace(arguments=evidence.arguments[:0])
        words = np.fromiter(
            map(self._words.get, map(str.lower, evidence.text), repeat(-1)), np.int32
        )
        logits = self.supertagger(tape, evidence, words)
        chances = np.exp(trust * np.clip(logits.value, -20, 20))
        chances *= evidence.seeded
        chances /= chances.sum(1, keepdims=True)
        return logits, chances

    def weighed(self, lattices: Lattices, evidence: Evidence, budget: int) -> Forests:
        """The forests, with their agreement with the frames in their penalties."""
        forests = self.parser.forests(lattices, budget)
        spans, edges = self.agreement(forests, evidence)
        return rescored(forests, spans, edges=edges)

    def forests(self, evidence: Evidence, budget: int | None = None) -> Forests:
        """Each sentence's forest, from the narrowest lattice that explains its frames."""
        _, chances = self.supertags(labelling_tape(self.weights), evidence, _TRUST)
        budget = BUDGET if budget is None else budget

        def lattices(part: Evidence, chances: np.ndarray, beams: np.ndarray) -> Lattices:
            return beam_lattices(self.categories, part.text, part.starts, chances, beams, _WIDTH)

        beams = np.full(len(evidence.starts) - 1, _BEAMS[0])
        forests = latest = self.weighed(lattices(evidence, chances, beams), evidence, budget)
        sentences, part = np.arange(len(beams)), evidence
        for beam in _BEAMS[1:]:
            unsettled = ~latest.spanning | self.agreement.broken(latest.best(), part)
            # A wider lattice cannot help a sentence that is already over budget.
            sentences = sentences[unsettled & _whole(latest)]
            if not len(sentences):
                break
            part, words = evidence.select(sentences)
            wider = lattices(part, chances[words], np.full(len(sentences), beam))
            latest = self.weighed(wider, part, max(budget // _RETRY_SHARE, 1))
            # What was cut to fit the budget was cut without regard to the roles.
            better = _whole(latest) | (latest.spanning & ~forests.spanning[sentences])
            beams[sentences[better]] = beam
            places = np.where(better, sentences, -1)
            forests = replaced(forests, latest, places, lattices(evidence, chances, beams))
        return forests
