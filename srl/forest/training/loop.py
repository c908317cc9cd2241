"""The training loop, for any scorer: steps, held-out scores, early stopping and resuming."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ccg.base.arrayfile import Arrays, under
from ccg.base.progress import Progress
from ccg.errors import RolecallError
from srl.forest.decoding.calibration import Calibration, HeldOut
from srl.forest.decoding.scores import Scorer
from srl.forest.training.checkpoints import Checkpoint
from srl.forest.training.losses import batch_loss
from srl.forest.training.sources import Curriculum, Step
from srl.forest.training.targets import Batch
from srl.sentence import Sentence

_PATIENCE = 4  # passes in a row that are clearly worse than the best

type Judge = Callable[[Scorer, Sequence[Sentence]], HeldOut]


class Member(NamedTuple):
    """One of the scorers that will vote."""

    start: Scorer
    curriculum: Curriculum
    held: Sequence[Sentence]  # gold, and not in the curriculum


@dataclass
class _Record:
    """How far a run has come."""

    steps: list[int]  # by member
    round: int = 0
    step: int = 0  # within the round
    best: float = 0
    worse: int = 0
    calibration: Sequence[float] = field(default_factory=Calibration)


class Training:
    def __init__(
        self, members: Sequence[Member], judge: Judge, checkpoint: Checkpoint, progress: Progress
    ) -> None:
        self.members, self.judge = members, judge
        self.checkpoint, self.progress = checkpoint, progress
        first = members[0].curriculum
        self.recipe, self.rounds = first.recipe, first.rounds
        self.learners = [m.start.learner(self.recipe, m.curriculum.steps) for m in members]
        self.kept: list[Arrays] = [{} for _ in members]
        self.record = _Record([0] * len(members))

    def run(self, jobs: int, feeders: int = 0) -> tuple[list[Arrays], Calibration]:
        """Each member's weights after its last good pass. See `Curriculum.feed` for `feeders`."""
        self._resume()
        record = self.record
        with ThreadPoolExecutor(2 if jobs != 1 else 1) as pool:
            rounds = range(record.round, self.rounds)
            for steps in zip(
                *(m.curriculum.feed(rounds, feeders) for m in self.members), strict=True
            ):
                if record.worse >= _PATIENCE:
                    break
                self._round(steps, pool)
        if record.worse:
            kept = record.round * self.recipe.passes // self.rounds - record.worse
            self._report(f"Kept pass {kept}, as the later ones were worse")
        return self.kept, Calibration(*record.calibration)

    def _round(self, steps: Sequence[list[Step]], pool: Executor) -> None:
        record, longest = self.record, max(map(len, steps))
        while record.step < longest:
            due = {k: own[record.step] for k, own in enumerate(steps) if record.step < len(own)}
            self._step(due, (record.round + record.step / longest) / self.rounds, pool)
            record.step += 1
            if self.checkpoint.due:
                self._save()
            self._report()
        record.round, record.step = record.round + 1, 0
        passes, rest = divmod(record.round * self.recipe.passes, self.rounds)
        if not rest:
            score = self._evaluate()
            self._save()
            self._report(f"Pass {passes} of {self.recipe.passes}: {score}")

    def _step(self, due: dict[int, Step], done: float, pool: Executor) -> None:
        running = {
            k: [pool.submit(self._gradient, k, shard, batch) for shard, batch in enumerate(step)]
            for k, step in due.items()
        }
        for k, shards in running.items():
            self.record.steps[k] += 1
            warmth = self.record.steps[k] / min(
                self.recipe.warm_up, self.members[k].curriculum.steps / 10
            )
            rate = self.recipe.rate * min(1, warmth, max(0.03, (1 - done) / 0.6))
            self.learners[k].step([shard.result() for shard in shards], rate)

    def _gradient(self, k: int, shard: int, batch: Batch) -> Any:
        curriculum, record = self.members[k].curriculum, self.record
        rng = np.random.default_rng([*curriculum.key, record.round, record.step, shard, 2])
        reading = self.learners[k].read(batch.words, rng)
        loss, gradients = batch_loss(reading, batch, curriculum.vocabulary, self.recipe.tag_weight)
        if not np.isfinite(loss):
            raise RolecallError("training diverged; try another --seed")
        return reading.backward(gradients)

    def _evaluate(self) -> str:
        pairs, record = zip(self.learners, self.members, strict=True), self.record
        held = reduce(HeldOut.join, [self.judge(x.scorer(), m.held) for x, m in pairs])
        # A small held-out set is noisy, so prefer the later pass unless it is clearly worse.
        if held.f1 >= record.best - 100 / max(held.gold, 1) ** 0.5:
            self.kept = [learner.weights() for learner in self.learners]
            record.best, record.worse = max(held.f1, record.best), 0
            record.calibration = Calibration.fit(held)
        else:
            record.worse += 1
        return f"held-out F1 {held.f1:.1f}" if held.gold else "too few sentences to hold out"

    def _report(self, note: str = "") -> None:
        total = sum(member.curriculum.steps for member in self.members)
        done = total if self.record.round == self.rounds else min(sum(self.record.steps), total - 1)
        self.progress("training", done, total, note)

    def _parts(self) -> Iterator[tuple[str, Arrays]]:
        for k, (learner, kept) in enumerate(zip(self.learners, self.kept, strict=True)):
            yield from ((f"{k}/learner/", learner.state()), (f"{k}/kept/", kept))

    def _save(self) -> None:
        if self.checkpoint.path:
            arrays = {p + name: array for p, part in self._parts() for name, array in part.items()}
            self.checkpoint.save({"record": asdict(self.record)}, arrays)

    def _resume(self) -> None:
        if saved := self.checkpoint.load(self.progress):
            self.record = _Record(**saved[0]["record"])
            for k, learner in enumerate(self.learners):
                learner.restore(under(saved[1], f"{k}/learner/"), self.record.steps[k])
                self.kept[k] = {n: w.copy() for n, w in under(saved[1], f"{k}/kept/").items()}
            self.progress("training", 0, None, f"Resuming after step {sum(self.record.steps):,}")
