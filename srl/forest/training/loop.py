"""The training loop: passes, held-out scores, early stopping and checkpoints."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
lazy from scipy.special import logit
lazy from sklearn.linear_model import LogisticRegression

from ccg.base.arrayfile import Arrays, load_arrays, save_arrays
from ccg.base.progress import Progress
from ccg.errors import InputError, RolecallError
from srl.forest.decoding.constraints import Constraints
from srl.forest.decoding.labelling import BatchLabeller, Calibration
from srl.forest.inventory.vocabulary import PARTICLE, extent
from srl.forest.scorers.network import Network
from srl.forest.scorers.nn.optimizer import Optimizer, RowGrads
from srl.forest.scorers.nn.tape import Tape
from srl.forest.settings import Settings
from srl.forest.training.losses import add_loss
from srl.forest.training.swaps import Swaps
from srl.model import TrainOptions
from srl.sentence import Sentence

_FOLDS = 25  # a network holds out one part in this many
_PATIENCE = 4  # passes in a row that are clearly worse than the best
_WARM_UP = 50  # steps
_CHECKPOINT_FORMAT = 1


class HeldOut(NamedTuple):
    scores: list[float]  # by predicted argument, before calibration
    right: list[bool]  # by predicted argument
    predicates: list[float]  # by gold predicate: how likely the network finds it
    gold: int  # arguments

    @property
    def f1(self) -> float:
        return 200 * sum(self.right) / max(len(self.right) + self.gold, 1)


def length_batches(
    sentences: Sequence[Sentence], words: int, rng: np.random.Generator | None = None
) -> list[list[int]]:
    """Group sentence numbers into batches of about `words` words and of like lengths."""
    lengths = np.array([len(sentence.words) for sentence in sentences], np.int64)
    blur = np.exp(rng.normal(0, 0.25, len(lengths))) if rng else 1
    order = np.argsort(lengths * blur, kind="stable")[(lengths == 0).sum() :]
    cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // words)) + 1
    found = [batch.tolist() for batch in np.split(order, cuts) if len(batch)]
    return [found[k] for k in rng.permutation(len(found))] if rng else found


def _mix(
    corpus: list[Sentence], examples: Sequence[Sentence], s: Settings, rng: np.random.Generator
) -> list[list[Sentence]]:
    """Each pass's sentences: the corpus, and the next examples in turn.

    Their share falls, so that the network ends with the corpus's own conventions.
    """
    if not examples:
        return [corpus] * s.passes
    ratio = sum(len(x.words) for x in corpus) / sum(len(x.words) for x in examples)
    turns = cycle([examples[i] for i in rng.permutation(len(examples))])
    shares = np.minimum(ratio * s.examples * np.linspace(1, 0.1, s.passes), 1)
    return [[*corpus, *islice(turns, round(share * len(examples)))] for share in shares]


class _Learner:
    """One network in training. Each holds out a different fold, so together they see everything."""

    def __init__(
        self,
        network: Network,
        corpus: Sequence[Sentence],
        examples: Sequence[Sentence],
        seed: int,
        number: int,
    ) -> None:
        s = network.settings
        self.network, self.key = network, [seed, number]
        # Runs of sentences, because neighbours share their words and flatter the score.
        run = max(1, min(len(corpus) // (4 * _FOLDS), 40))
        held = [i // run % _FOLDS == _FOLDS - 1 - number for i in range(len(corpus))]
        self.held = [x for x, out in zip(corpus, held, strict=True) if out]
        self.train = [x for x, out in zip(corpus, held, strict=True) if not out]
        self.swap = Swaps(self.train, s.swaps)
        self.passes = _mix(self.train, examples, s, np.random.default_rng(self.key))
        self.total = sum(len(length_batches(sentences, s.batch)) for sentences in self.passes)
        weights = network.initial_weights(np.random.default_rng(self.key))
        tables = {"features": s.embedding_rate, "senses": 30.0, "sparse": s.sparse_rate}
        self.optimizer = Optimizer(weights, tables, s.decay, self.total // 8 + 1)

    def steps(
        self, number: int, spread: Callable[..., Iterator[Any]], shards: int
    ) -> Iterator[None]:
        """Make pass `number`, yielding after each step. `spread` maps over a batch's shards."""
        s, optimizer = self.network.settings, self.optimizer
        rng = np.random.default_rng([*self.key, number])
        for batch in length_batches(self.passes[number], s.batch, rng):
            sentences = [self.passes[number][i] for i in batch]
            parts = [sentences[k::shards] for k in range(min(shards, len(batch)))]
            grads = list(spread(self._gradient, parts, rng.spawn(len(parts))))
            left = 1 - optimizer.steps / self.total
            warmth = (optimizer.steps + 1) / min(_WARM_UP, self.total / 10)
            optimizer.step(grads, s.rate * min(1, warmth, max(0.03, left / 0.6)))
            yield

    def _gradient(
        self, sentences: list[Sentence], rng: np.random.Generator
    ) -> tuple[Arrays, RowGrads]:
        s = self.network.settings
        tape = Tape(self.optimizer.weights, rng)
        sentences = [self.swap(sentence, rng) for sentence in sentences]
        # Wide lattices let the roles vote on categories that the network has not yet learned.
        trust = s.trust + (1 - s.trust) * min(1, self.optimizer.steps / self.total)
        exploring = rng.random(len(sentences)) < s.exploration
        add_loss(tape, self.network, sentences, np.where(exploring, s.wide_beam, s.beam), trust)
        if not np.isfinite(tape.loss):
            raise RolecallError("training diverged; try another --seed")
        return tape.backward(), tape.row_grads

    def evaluate(self, constraints: Constraints) -> HeldOut:
        spans = self.network.vocabulary.spans
        label = BatchLabeller(self.network, [self.optimizer.average], constraints, Calibration())
        scores, right, predicates, total = [], [], [], 0
        for batch in length_batches(self.held, 1000):
            sentences = [self.held[i] for i in batch]
            words = self.network.vocabulary.encode(sentences)
            chances = self.network.read(Tape(self.optimizer.average), words).predicate_chance()
            for start, sentence, frames in zip(
                words.starts, sentences, label(sentences), strict=False
            ):
                predicates += [float(chances[start + f.predicate]) for f in sentence.frames]
                gold = {(f.predicate, *a) for f in sentence.frames for a in extent(f, spans)}
                total += sum(item[-1] != PARTICLE for item in gold)
                for frame in frames:
                    for argument, item in zip(frame.arguments, extent(frame, spans), strict=False):
                        scores.append(argument.score or 0)
                        right.append((frame.predicate, *item) in gold)
        return HeldOut(scores, right, predicates, total)


def fit(
    network: Network,
    corpus: Sequence[Sentence],
    examples: Sequence[Sentence],
    constraints: Constraints,
    options: TrainOptions,
    fingerprint: str,
    progress: Progress,
) -> tuple[list[Arrays], Calibration]:
    """Train the networks. `fingerprint` tells whether a checkpoint is of this same run."""
    s = network.settings
    learners = [_Learner(network, corpus, examples, options.seed, k) for k in range(s.members)]
    kept = [{name: w.copy() for name, w in x.optimizer.average.items()} for x in learners]
    record: dict[str, Any] = {"run": fingerprint, "passes": 0, "best": 0, "worse": 0}

    def arrays() -> Arrays:
        return {
            f"{k}/{name}": array
            for k, learner in enumerate(learners)
            for name, array in (learner.optimizer.state() | kept[k]).items()
        }

    if saved := _checkpoint(options, fingerprint):
        record = saved[0]
        for name, array in arrays().items():
            array[...] = saved[1][name]
        for learner, steps in zip(learners, record["steps"], strict=True):
            learner.optimizer.steps = steps
        progress("training", 0, None, f"Resuming after pass {record['passes']}")
    total = sum(learner.total for learner in learners)

    def report(note: str = "") -> None:
        progress("training", min(sum(x.optimizer.steps for x in learners), total), total, note)

    # The work is cut the same way whatever `jobs` is, so that a seed names one model.
    with threadpool_limits(1), ThreadPoolExecutor(2 if options.jobs != 1 else 1) as pool:
        over_learners, over_shards, shards = (
            (map, pool.map, 2) if s.members == 1 else (pool.map, map, 1)
        )

        def make_pass(learner: _Learner) -> HeldOut:
            for _ in learner.steps(record["passes"], over_shards, shards):
                report()
            return learner.evaluate(constraints)

        while record["passes"] < s.passes and record["worse"] < _PATIENCE:
            parts = list(over_learners(make_pass, learners))
            held = HeldOut(
                [x for part in parts for x in part.scores],
                [x for part in parts for x in part.right],
                [x for part in parts for x in part.predicates],
                sum(part.gold for part in parts),
            )
            record["passes"] += 1
            # A small held-out set is noisy, so prefer the later pass unless it is clearly worse.
            if held.f1 >= record["best"] - 100 / max(held.gold, 1) ** 0.5:
                kept[:] = [{n: w.copy() for n, w in x.optimizer.average.items()} for x in learners]
                record.update(
                    best=max(held.f1, record["best"]), worse=0, calibration=_calibrate(held)
                )
            else:
                record["worse"] += 1
            record["steps"] = [learner.optimizer.steps for learner in learners]
            if options.checkpoint:
                save_arrays(options.checkpoint, "checkpoint", _CHECKPOINT_FORMAT, record, arrays())
            score = f"held-out F1 {held.f1:.1f}" if held.gold else "too few sentences to hold out"
            report(f"Pass {record['passes']} of {s.passes}: {score}")
    if record["worse"]:
        report(f"Kept pass {record['passes'] - record['worse']}, as the later ones were worse")
    return kept, Calibration(*record["calibration"])


def _checkpoint(options: TrainOptions, fingerprint: str) -> tuple[Any, Arrays] | None:
    if not (options.checkpoint and Path(options.checkpoint).exists()):
        return None
    try:
        saved = load_arrays(options.checkpoint, "checkpoint", _CHECKPOINT_FORMAT)
    except InputError as error:  # it may be somebody's file, so it is not ours to overwrite
        raise InputError(f"{error.message}, or delete it to start afresh", error.path) from None
    return saved if saved[0]["run"] == fingerprint else None


def _calibrate(held: HeldOut) -> Calibration:

    # Where a corpus annotates only some predicates, even the plainest gets no more than that
    # share (Elkan and Noto 2008), so the bar is half of what known predicates get.
    plain = Calibration(predicate=float(np.mean(held.predicates or [1])) / 2)
    if min(held.right.count(True), held.right.count(False)) < 10:
        return plain
    odds = logit(np.clip(held.scores, 1e-4, 1 - 1e-4))
    fitted = LogisticRegression().fit(odds[:, None], held.right)
    slope, shift = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
    return plain._replace(slope=slope, shift=shift) if slope > 0 else plain
