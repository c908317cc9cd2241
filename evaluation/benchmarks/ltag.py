"""Time TAG extraction, supertagging and the LDA on EWT, on one core."""

import time
from collections.abc import Callable
from typing import Any

from ccg.base.progress import Progress, silent
from evaluation.data.datasets import load
from evaluation.report import Report
from srl.ltag import extractions
from srl.propbank import gold_derivations
from supertag.ltag import DependencyAnalyzer, TrigramTagger

TARGET = 30_000  # words/s, for tagging and the LDA together
_REPEATS = 3


def run(progress: Progress = silent) -> Report:
    train, dev = load("ewt/train.gold_conll.gz"), load("ewt/dev.gold_conll.gz")
    rows = []

    def timed(
        name: str,
        corpus: list,
        work: Callable[[], Any],
        repeats: int = 1,
        target: int | None = None,
    ) -> Any:
        seconds = []
        for _ in range(repeats):
            start = time.process_time()
            result = work()
            seconds.append(time.process_time() - start)
        words = sum(len(sentence.words) for sentence in corpus)
        rows.append([name, words, int(round(words / min(seconds), -2)), target])
        return result

    def extract() -> list[list[str]]:
        return [[tree.frame for tree in found.trees] for found in extractions(train)]

    derivations = timed("Conversion to CCG", dev, lambda: gold_derivations(dev, progress))
    frames = timed("TAG extraction", train, extract)
    known, words = [s.words for s in train], [s.words for s in dev]
    TrigramTagger.train(known[:20], frames[:20])  # compiles, before the clock starts
    tagger = timed("Training the supertagger", train, lambda: TrigramTagger.train(known, frames))
    analyzer = DependencyAnalyzer(tagger.frames)
    tagged = timed("Supertagging", dev, lambda: tagger.tag(words), _REPEATS)
    timed("LDA", dev, lambda: analyzer.analyse(tagged), _REPEATS)
    both = "Supertagging and LDA"
    timed(both, dev, lambda: analyzer.analyse(tagger.tag(words)), _REPEATS, TARGET)
    timed(f"{both}, all of train", train, lambda: analyzer.analyse(tagger.tag(known)), 1, TARGET)
    report = Report("bench-ltag", "Treebank conversion, supertagging and the LDA")
    accepted = sum(derivation is not None for derivation in derivations)
    report.table(
        "SYNT-TAG on EWT, by the CPU time of one core",
        ["Step", "Words", "Words/s", "Target"],
        rows,
        f"The CCG grammar accepts {accepted:,} of the {len(dev):,} converted trees.",
    )
    return report
