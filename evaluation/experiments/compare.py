"""Every method side by side on EWT dev: accuracy, speed, training time and what it needs."""

import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import find, load, strip
from evaluation.experiments.runs import BUNDLED, kept_model
from evaluation.report import Report
from evaluation.scoring import score
from evaluation.store import keep
from srl.labeller import Labeller
from srl.methods import METHODS
from srl.model import TrainOptions

_SEEDED = "roles, POS, a seed lexicon"
NEEDS = {
    "forest": "roles; uses POS, a seed lexicon, word vectors, frame files, an encoder and raw text",
    "chart": _SEEDED,
    "c-dep": _SEEDED,
    "c-dep+": _SEEDED,
    **dict.fromkeys(("gold", "synt-tag", "sem-tag"), "roles and a treebank"),
}
_TRAIN = "ewt/train.gold_conll.gz"
_WARM_UP = 50  # sentences, labelled before the clock starts so that the kernels are loaded


def trained(method: str, folder: Path, progress: Progress = silent) -> tuple[Labeller, float]:
    """A method's model of EWT train and its CPU seconds of training, kept in `folder`."""
    if method == "forest":
        return Labeller.load(), kept_model(BUNDLED, folder).cpu_seconds
    corpus, options = load(_TRAIN), TrainOptions(method, jobs=1)

    def make(path: Path) -> None:
        progress(method, 0, 1, f"Training {method}")
        Labeller.train(corpus, options, progress).save(path)

    kept = keep(
        folder / f"{method}.rolecall",
        make,
        code=["ccg", "supertag", "srl"],
        data={"corpus": find(_TRAIN)},
        settings=options,
    )
    return Labeller.load(kept.path), kept.cpu_seconds


def run(folder: StrPath = "results", progress: Progress = silent) -> Path:
    gold = load("ewt/dev.gold_conll.gz")
    inputs, rows = strip(gold), []
    words = sum(len(sentence.words) for sentence in inputs)
    for done, method in enumerate(METHODS, 1):
        with threadpool_limits(1):  # idle BLAS threads spin, which would count as CPU time
            labeller, seconds = trained(method, Path(folder, "models"), progress)
            list(labeller.label(inputs[:_WARM_UP]))
            start = time.process_time()
            predicted = list(labeller.label(inputs))
            speed = int(round(words / (time.process_time() - start), -2))
        scores = score(gold, predicted)
        figures = [part and part.f1 for part in (scores.span, scores.head_in_span)]
        rows.append([method, *figures, speed, seconds / 60, NEEDS[method]])
        progress("Comparing methods", done, len(METHODS))
    report = Report("methods", "The methods side by side")
    report.table(
        "EWT dev, from words and predicate positions; arguments only",
        ["Method", "Span F1", "Head-in-span F1", "Words/s", "Training, CPU minutes", "Needs"],
        rows,
        "Speed is of labelling, by the CPU time of one core. `forest` is the bundled model; the "
        "others are kept in `models/` beside this report, and trained again after a change.",
    )
    return report.write(folder)
