"""Any scorer of plain arrays trains and labels through the same loop, losses and decoder."""

import numpy as np

from evaluation.data.datasets import strip
from srl.corpus import SAMPLE, read_corpus
from srl.forest.decoding.calibration import Calibration
from srl.forest.decoding.constraints import Constraints
from srl.forest.decoding.labelling import BatchLabeller
from srl.forest.decoding.pairs import DISTANCES
from srl.forest.decoding.scores import PairScores, WordScores
from srl.forest.decoding.spans import SpanScores
from srl.forest.inventory.senses import Senses
from srl.forest.inventory.vocabulary import Vocabulary
from srl.forest.settings import Decoding
from srl.forest.training.checkpoints import Checkpoint
from srl.forest.training.held_out import judge
from srl.forest.training.loop import Member, Training
from srl.forest.training.recipe import Recipe
from srl.forest.training.sources import Curriculum, Source


class Toy:
    """Tables of scores by a word's suffix and its distance. It is its own learner."""

    def __init__(self, tables):
        self.tables = tables

    def read(self, words, rng=None):
        return ToyReading(self.tables, words)

    def learner(self, recipe, steps):
        return Toy(self.weights())

    def step(self, gradients, rate):
        for name, rows, gradient in (part for shard in gradients for part in shard):
            np.subtract.at(self.tables[name], rows, rate * gradient)

    def scorer(self):
        return self

    def weights(self):
        return {name: table.copy() for name, table in self.tables.items()}


class ToyReading:
    def __init__(self, tables, words):
        self.tables, self.ids, self.cells = (
            tables,
            words.keys[:, 2] % 500,
            (np.diff(words.starts) ** 2).sum(),
        )
        self.scores = WordScores(tables["tags"][self.ids], tables["predicates"][self.ids], None)

    def score_pairs(self, pairs, candidates, forest=None):
        self.rows = self.ids[pairs.word], pairs.distance
        flat = [np.zeros(size, np.float32) for size in (len(pairs.word), self.cells, 9)]
        spans = SpanScores(self.tables["begin"][self.rows], self.tables["end"][self.rows], *flat)
        return PairScores([spans], flat[0], np.zeros(len(candidates.features), np.float32))

    def backward(self, gradients):
        (spans,) = gradients.pairs.experts
        own = [("tags", self.ids, gradients.tags), ("predicates", self.ids, gradients.predicates)]
        return [*own, ("begin", self.rows, spans.begin), ("end", self.rows, spans.end)]


def test_a_toy_scorer_trains_and_labels():
    corpus = list(read_corpus(SAMPLE))
    senses = Senses.learn(corpus, [], [])
    vocabulary = Vocabulary(Vocabulary.count(corpus, senses, []), senses, [])
    by_pair = np.full((500, DISTANCES, len(vocabulary.roles)), -2, np.float32)
    by_word = {"tags": vocabulary.bounds[-1], "predicates": 2}
    start = Toy(
        {k: np.zeros((500, n), np.float32) for k, n in by_word.items()}
        | {"begin": by_pair, "end": by_pair}
    )
    constraints = Constraints.learn(frame for s in corpus for frame in s.frames)

    def labeller(scorer):
        return BatchLabeller([scorer], vocabulary, Decoding(), constraints, Calibration())

    recipe = Recipe(passes=12, rate=1, batch=100, shards=1)
    curriculum = Curriculum([Source.of(corpus, np.ones(12))], vocabulary, 100, recipe, [0])
    members = [Member(start, curriculum, corpus[:20])]
    training = Training(
        members, lambda s, held: judge(labeller(s), held), Checkpoint(None, ""), lambda *_: None
    )
    (learned,), _ = training.run(jobs=1)

    assert judge(labeller(start), corpus).f1 == 0
    assert judge(labeller(Toy(learned)), corpus).f1 > 80
    ((frame,),) = labeller(Toy(learned))(strip(corpus[:1], ()))
    assert frame[:2] == corpus[0].frames[0][:2]
