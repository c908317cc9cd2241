"""Weighted sources of sentences, read a round at a time, so that memory does not grow with them."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from joblib import effective_n_jobs
lazy from joblib.externals.loky import ProcessPoolExecutor

from srl.forest.inventory.vocabulary import Vocabulary, length_batches
from srl.forest.training.recipe import Recipe
from srl.forest.training.targets import Batch, make_batch
from srl.sentence import Sentence

type Change = Callable[[Sentence, np.random.Generator], Sentence | None]  # None: leave it out
type Step = list[Batch]  # its shards


class Source(NamedTuple):
    blocks: Sequence[Sequence[Sentence]]  # each is fetched when it is due, perhaps from disk
    words: int
    laps: np.ndarray  # by round: how much of the source it reads
    changes: Sequence[Change] = ()  # applied anew each time that a sentence is read

    @classmethod
    def of(cls, sentences: Sequence[Sentence], laps: np.ndarray, *changes: Change) -> Source:
        return cls([[s] for s in sentences], count_words(sentences), laps, changes)

    def read(self, round: int, key: list[int], rng: np.random.Generator) -> Iterator[Sentence]:
        """That round's sentences. `key` fixes the order of the blocks in each lap."""
        size = len(self.blocks)
        low, high = (int(self.laps[:n].sum() * size + 0.5) for n in (round, round + 1))
        for lap in range(low // size, -(-high // size)) if size else ():
            order = np.random.default_rng([*key, lap]).permutation(size)
            for block in order[max(low - lap * size, 0) : high - lap * size].tolist():
                for sentence in self.blocks[block]:
                    changed: Sentence | None = sentence
                    for change in self.changes:
                        changed = changed and change(changed, rng)
                    if changed:
                        yield changed


@dataclass(frozen=True)
class Curriculum:
    """What one scorer learns from. Any round can be made again, so a run can resume anywhere."""

    sources: Sequence[Source]
    vocabulary: Vocabulary
    reach: int
    recipe: Recipe
    key: list[int]  # seeds every random choice

    @property
    def rounds(self) -> int:
        return len(self.sources[0].laps)

    @property
    def steps(self) -> int:
        """About how many there are in all."""
        words = sum(source.words * source.laps.sum() for source in self.sources)
        return int(words / self.recipe.batch) + self.rounds

    def __call__(self, round: int) -> list[Step]:
        rng, shards = np.random.default_rng([*self.key, round]), self.recipe.shards
        sentences = [
            sentence
            for k, source in enumerate(self.sources)
            for sentence in source.read(round, [*self.key, k, 1], rng)
        ]
        return [
            [
                make_batch(self.vocabulary, self.reach, [sentences[i] for i in batch[k::shards]])
                for k in range(min(shards, len(batch)))
            ]
            for batch in length_batches(sentences, self.recipe.batch, rng, self.recipe.blur)
        ]

    def feed(self, rounds: range, processes: int) -> Iterator[list[Step]]:
        """Those rounds, made here or, to keep up with a GPU, in so many other processes."""
        if not processes:
            yield from map(self, rounds)
            return
        count = effective_n_jobs(processes)
        with ProcessPoolExecutor(count, initializer=_adopt, initargs=(self,)) as pool:
            # loky's own `map` would read ahead without limit.
            yield from Executor.map(pool, _make_round, rounds, buffersize=count)


_fed: list[Curriculum] = []  # in a feeding process, the one that it serves


def _adopt(curriculum: Curriculum) -> None:
    _fed.append(curriculum)


def _make_round(round: int) -> list[Step]:
    return _fed[0](round)


def count_words(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)
