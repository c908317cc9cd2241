"""Every method side by side on EWT dev: accuracy, speed, training time and what it needs."""

import json
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from ccg.base.files import StrPath, atomic_write
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import load, strip
from evaluation.report import Report
from evaluation.scoring import score
from srl.labeller import BUNDLED_MODEL, Labeller
from srl.methods import METHODS
from srl.model import TrainOptions

_SEEDED = "roles, POS, a seed lexicon"
NEEDS = {
    "forest": "roles; uses POS, a seed lexicon, word vectors and frame files",
    "chart": _SEEDED,
    "c-dep": _SEEDED,
    "c-dep+": _SEEDED,
    **dict.fromkeys(("gold", "synt-tag", "sem-tag"), "roles and a treebank"),
}
_WARM_UP = 50  # sentences, labelled before the clock starts so that the kernels are loaded


def trained(method: str, folder: Path, progress: Progress = silent) -> tuple[Labeller, float]:
    """A method's model of EWT train and its CPU seconds of training, kept in `folder`."""
    path = BUNDLED_MODEL if method == "forest" else folder / f"{method}.rolecall"
    timing = path.with_suffix(".json")
    if method != "forest" and not (path.exists() and timing.exists()):
        corpus = load("ewt/train.gold_conll.gz")
        progress(method, 0, 1, f"Training {method}")
        start = time.process_time()
        labeller = Labeller.train(corpus, TrainOptions(method, jobs=1), progress)
        seconds = time.process_time() - start
        folder.mkdir(parents=True, exist_ok=True)
        labeller.save(path)
        with atomic_write(timing) as file:
            json.dump({"training_seconds": round(seconds)}, file)
    record = json.loads(timing.read_text("utf-8"))
    return Labeller.load(path), record["cpu_seconds" if method == "forest" else "training_seconds"]


def run(folder: StrPath = "results", progress: Progress = silent) -> Path:
    gold = load("ewt/dev.gold_conll.gz")
    inputs, rows = strip(gold), []
    words = sum(len(sentence.words) for sentence in inputs)
    for done, method in enumerate(METHODS, 1):
        with threadpool_limits(1):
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
        "others are kept in `models/` beside this report, and trained again if deleted.",
    )
    return report.write(folder)
