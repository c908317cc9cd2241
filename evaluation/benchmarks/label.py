"""Raw text to JSON Lines with the bundled model, through the API and the command, beside spaCy."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from ccg.base.progress import Progress, silent
from evaluation.benchmarks.process import Cost, time_command
from evaluation.data.datasets import MissingCorpus, load
from evaluation.report import Report
from srl import Labeller, render

TWENTY_WORDS = (
    "The committee said on Monday that it would publish the report after members had read "
    "the latest figures carefully."
)
REPEATS = 3
COPIES = 10


def _time_call(call: Callable[[], Any]) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


def _time_api(text: str, jobs: int) -> Cost:
    labeller = Labeller.load()  # anew, so that it remembers nothing of the text
    labeller(TWENTY_WORDS)

    def work() -> str:
        return "".join(render(labeller.label(labeller.tokenizer.split(text), jobs=jobs), "jsonl"))

    return _time_call(work)


def _time_spacy(paragraphs: list[str]) -> Cost | None:
    try:
        import spacy

        name = os.environ.get("ROLECALL_SPACY_MODEL", "en_core_web_sm")
        parser = spacy.load(name, enable=["tok2vec", "parser"])
    except ImportError, OSError:
        return None
    with threadpool_limits(1):
        parser(TWENTY_WORDS)
        return min(_time_call(lambda: list(parser.pipe(paragraphs))) for _ in range(REPEATS))


def _text(split: str) -> tuple[list[str], int, str]:
    """An EWT split in paragraphs of ten sentences, its word count, and where the text is from."""
    try:
        sentences, origin = load(f"ewt/{split}.conllu.gz"), "its `# text` lines"
    except MissingCorpus:
        sentences, origin = load(f"ewt/{split}.gold_conll.gz"), "its words, joined by spaces"
    texts = [sentence.text or " ".join(sentence.words) for sentence in sentences]
    paragraphs = [" ".join(texts[start : start + 10]) for start in range(0, len(texts), 10)]
    return paragraphs, sum(len(sentence.words) for sentence in sentences), origin


def run(progress: Progress = silent) -> Report:
    paragraphs, words, origin = _text("dev")
    text = "\n\n".join(paragraphs) + "\n\n"
    report = Report("bench-label", "Labelling speed")
    rows: list[list[Any]] = []

    def add(what: str, count: int, cost: Cost, cores: int = 1) -> None:
        per_cpu = round(count / cost.cpu) if cores == 1 else None
        memory = cost.megabytes and round(cost.megabytes)
        rows.append([what, cores, count, per_cpu, round(count / cost.wall), memory])
        progress("Timing the labeller", len(rows), None)

    add("API, first pass", words, min(_time_api(text, 1) for _ in range(REPEATS)))
    peer = _time_spacy(paragraphs)
    if peer:
        add("spaCy's en_core_web_sm, parser alone", words, peer)
    for jobs in (1, 2):
        add("API", words * COPIES, _time_api(text * COPIES, jobs), jobs)
    train, train_words, _ = _text("train")
    add("API, on EWT train: no repeats", train_words, _time_api("\n\n".join(train), 1))
    with tempfile.TemporaryDirectory() as scratch:
        for copies, jobs in [(1, 1), (COPIES, 1), (COPIES, 2)]:
            file = Path(scratch, "dev.txt")
            file.write_text(text * copies, "utf-8")
            cost = time_command("label", file, "--format", "jsonl", "--jobs", jobs)
            add("Command, with start-up", words * copies, cost, jobs)
        one_sentence = partial(time_command, "label", "--text", TWENTY_WORDS)
        first = one_sentence(empty_cache=scratch)
    report.table(
        "EWT dev's raw text to JSON Lines",
        ["Through", "Cores", "Words", "Words/s of CPU time", "Words/s", "Peak MB"],
        rows,
        f"The text is {origin}; the longer input repeats it {COPIES} times. The API and spaCy on "
        f"the shorter one are the best of {REPEATS} runs.",
    )
    if not peer:
        report.text("spaCy was not timed; `python -m spacy download en_core_web_sm` installs it.")

    labeller = Labeller.load()
    calls = [_time_call(lambda: labeller(TWENTY_WORDS)) for _ in range(201)]
    delays = {
        "One 20-word sentence through the API": Cost(
            statistics.median(cost.wall for cost in calls),
            statistics.median(cost.cpu for cost in calls),
        ),
        "`rolecall --help`": min(time_command("--help") for _ in range(REPEATS)),
        "One sentence through the command": min(one_sentence() for _ in range(REPEATS)),
        "The same on the first run, which compiles": first,
    }
    report.table(
        "Delays",
        ["What", "CPU ms", "Elapsed ms"],
        [[what, 1000 * cost.cpu, 1000 * cost.wall] for what, cost in delays.items()],
    )
    return report
