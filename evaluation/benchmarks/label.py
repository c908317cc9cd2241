"""Raw text to JSON Lines with the bundled model: beside its peers, on two cores, and at start."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from numba.core.registry import cpu_target

from ccg.base.progress import Progress, silent
from evaluation.benchmarks import trials
from evaluation.benchmarks.corners import LARGE, SMALL, corners
from evaluation.benchmarks.process import CAN_PIN, require_unix, run_trials, time_command
from evaluation.benchmarks.texts import running_text, sample
from evaluation.data.datasets import MissingCorpus, load, strip
from evaluation.report import Report
from evaluation.scoring import score_spans
from srl import Labeller
from srl.forest.scorers.network import NetworkScorer
from srl.forest.scorers.nn.instructions import choose

WORDS = 200_000  # between spaces; the tokeniser finds about a sixth more
ROUNDS = 2
_ENCODER_SHARE = 40  # an encoder takes one sentence in so many
_AVX2_ONLY = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}

_ONE = "API"
_SPACY = "spaCy's `en_core_web_sm`, parser alone"
_AVX2 = "API, compiled for AVX2 only"
_JOBS = "API, two jobs on two cores"
_PROCESSES = "API, two separate processes on two cores"
_ENCODER = "API, with an encoder model"
_DERIVATIONS = "API, text to derivations"


def _encoder_model() -> str | None:
    stored = Path("results", "models", "ewt-encoder.rolecall")
    named = os.environ.get("ROLECALL_ENCODER_MODEL") or (str(stored) if stored.exists() else None)
    return named if find_spec("torch") else None


def _spacy_model() -> str | None:
    name = os.environ.get("ROLECALL_SPACY_MODEL", "en_core_web_sm")
    return name if find_spec("spacy") and (Path(name).is_dir() or find_spec(name)) else None


def _rates(
    texts: dict[int, Path], instructions: str, progress: Progress
) -> dict[str, tuple[int, float]]:
    """Each trial's words, and its best rate. The trials take turns, so they share any noise."""
    api = partial(run_trials, trials.api, texts[1])
    runs: dict[str, Callable[[], list[Any]]] = {_ONE: api}
    if name := _spacy_model():
        runs[_SPACY] = partial(run_trials, trials.spacy_parser, texts[1], name)
    if instructions.startswith("AVX-"):
        runs[_AVX2] = partial(api, settings=_AVX2_ONLY)
    if (os.process_cpu_count() or 1) > 1:
        runs[_JOBS] = partial(api, 2, cores=[(0, 1)])
        runs[_PROCESSES] = partial(api, cores=[(0,), (1,)])
    turns = list(runs.items()) * ROUNDS
    if model := _encoder_model():
        turns.append((_ENCODER, partial(run_trials, trials.encoder, texts[_ENCODER_SHARE], model)))
    turns.append((_DERIVATIONS, partial(run_trials, trials.derivations, texts[1])))
    best: dict[str, tuple[int, float]] = {}
    for done, (what, turn) in enumerate(turns):
        progress("Timing the labeller", done, len(turns))
        words, seconds = zip(*turn(), strict=True)
        best[what] = max(best.get(what, (0, 0)), (words[0], sum(words) / max(seconds)))
    return best


def _quantising() -> tuple[float, float] | None:
    """F1 on EWT dev, from words and predicates: with float32 products, and with integers."""
    try:
        gold = load("ewt/dev.gold_conll.gz")
    except MissingCorpus:
        return None
    labeller: Any = Labeller.load()
    rounded = score_spans(gold, list(labeller.label(strip(gold)))).f1
    own = labeller.model.labeller
    own.scorers = [NetworkScorer(x.network, dict(x.weights)) for x in own.scorers]
    return score_spans(gold, list(labeller.label(strip(gold)))).f1, rounded


def run(progress: Progress = silent, words: int = WORDS) -> Report:
    require_unix()
    sentences, origin = sample(words)
    target = cpu_target.target_context.codegen().magic_tuple()
    instructions = choose(*target)
    with tempfile.TemporaryDirectory() as scratch:
        texts = {n: Path(scratch, f"{n}.txt") for n in (1, _ENCODER_SHARE)}
        for every, path in texts.items():
            path.write_text(running_text(sentences[::every]), "utf-8", newline="\n")
        lines = Path(scratch, "lines.txt")
        lines.write_text("\n".join(sentences), "utf-8", newline="\n")

        found = _rates(texts, instructions, progress)
        progress("Timing the command", 0, None)
        label = partial(time_command, "label", texts[1], "--format", "jsonl", "--jobs")
        commands = {jobs: label(jobs) for jobs in (1, 2)}
        sentence = partial(time_command, "label", "--text", trials.TWENTY_WORDS)
        start, first = min(sentence() for _ in range(5)), sentence(empty_cache=scratch)
        progress("Timing the corners", 0, None)
        (call,), (corner_rows,) = run_trials(trials.one_sentence), run_trials(corners, lines)
    f1 = _quantising()

    def ratio(ours: str, other: str) -> str | None:
        return f"{found[ours][1] / found[other][1]:.2f}×" if {ours, other} <= found.keys() else None

    report = Report("bench-label", "Labelling speed")
    report.text(
        f"The processor is `{target[1]}`, and the products use its {instructions} instructions. "
        f"The text is {origin}, and no sentence repeats. Times are elapsed."
    )
    avx2 = _ONE if instructions == "AVX2" else _AVX2
    report.table(
        "In brief",
        ["Measure", "Result"],
        [
            ["One core, against spaCy's parser", ratio(_ONE, _SPACY)],
            ["The same, compiled for AVX2 only", ratio(avx2, _SPACY)],
            ["One core, against an encoder model", ratio(_ONE, _ENCODER)],
            ["Two cores, against one", ratio(_JOBS, _ONE)],
            ["Two cores, against two separate processes", ratio(_JOBS, _PROCESSES)],
            ["One 20-word sentence through the API, median", f"{1000 * call:.2f} ms"],
            ["One sentence through the command, best of 5", f"{start.wall:.2f} s"],
            ["The same on the first run, which compiles", f"{first.wall:.1f} s"],
            ["`rolecall --help`", f"{min(time_command('--help') for _ in range(3)).wall:.2f} s"],
            ["Peak memory of `label`, one job", f"{commands[1].megabytes:.0f} MB"],
            ["Peak memory of `label`, two jobs", f"{commands[2].megabytes:.0f} MB"],
            [
                "F1 lost to quantising, on EWT dev",
                f1 and f"{f1[0] - f1[1]:.2f} ({f1[0]:.2f} to {f1[1]:.2f})",
            ],
        ],
    )
    count = found[_ONE][0]
    for jobs, cost in commands.items():
        found[f"Command, with start-up, `--jobs {jobs}`"] = count, count / cost.wall
    pinned = "is pinned to one core unless it says otherwise" if CAN_PIN else "could not be pinned"
    report.table(
        "Raw text to JSON Lines",
        ["Through", "Words", "Words/s"],
        [[what, done, round(rate)] for what, (done, rate) in found.items()],
        f"The API {pinned}, and each run is a new process. On the whole text, it and spaCy take "
        f"turns, and each figure is the best of {ROUNDS}. Each counts its own tokens as words.",
    )
    report.table(
        "Other ways of calling, on one core",
        ["What", f"Words/s, of {SMALL:,}", f"Words/s, of {LARGE:,}"],
        corner_rows,
        "Here words are counted between spaces.",
    )
    if _SPACY not in found:
        report.text("spaCy was not timed; `python -m spacy download en_core_web_sm` installs it.")
    if _ENCODER not in found:
        report.text("No encoder was timed; set `ROLECALL_ENCODER_MODEL` to a model of `--encoder`.")
    return report
