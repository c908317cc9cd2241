"""The CCG parser's accuracy on gold supertags, and its speed beside depccg."""

import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
lazy from depccg import config, parsing
lazy from depccg.cat import Category as Theirs
lazy from depccg.types import ScoringResult, Token

import ccg
from ccg import Category, Dependency, Forests, Lattices, Parser
from ccg.base.files import read_lines
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import find
from evaluation.report import Report

COPIES = 10  # of the 200 sentences: depccg's published figures are for 2,000 a call
TARGETS = {"wiki-1": 4, "wiki-2": 3, "wiki-3": 2}  # times depccg

# A new process, so that the peak memory is this sentence's and the interpreter's alone.
_LONG_SENTENCE = """
import json, resource, sys, time, ccg
supertags = json.load(sys.stdin)
ccg.Parser().parse(["word"] * 20, supertags[:20], budget=300)  # loads the kernels
start = time.process_time()
parse = ccg.Parser().parse(["word"] * len(supertags), supertags)
seconds = time.process_time() - start
try:  # ru_maxrss would count the parent's memory on Linux
    peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
except OSError:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
print(json.dumps([seconds, peak, ", ".join(parse.status.names) or "whole"]))
"""


def read_dependencies(path: Path) -> list[set[Dependency]]:
    """C&C's format: comments and a blank line, then each sentence's lines and a blank line."""
    sentences: list[set[Dependency]] = [set()]
    for _, line in read_lines(path):
        if not (fields := line.split()):
            sentences.append(set())
        elif len(fields) >= 4 and fields[2].isdigit() and fields[0] != "#":
            functor, argument = (int(fields[at].rpartition("_")[2]) - 1 for at in (0, 3))
            sentences[-1].add(
                Dependency(functor, Category.parse(fields[1]), int(fields[2]), argument)
            )
    return sentences[1:]


def accuracy(forests: Forests, gold: list[set[Dependency]]) -> tuple[float, float, float]:
    """In percent: the gold dependencies that the forests hold, and the best parses' R and P."""
    held = right = proposed = total = 0
    for s, parse in enumerate(forests.best()):
        held += len(gold[s].intersection(forests.dependencies(s)))
        right += len(gold[s].intersection(parse.dependencies))
        proposed, total = proposed + len(parse.dependencies), total + len(gold[s])
    return 100 * held / total, 100 * right / total, 100 * right / proposed


def read_whole(path: Path, copies: int = 1) -> Lattices:
    parts = list(ccg.read_lattices(path))
    return Lattices.from_dicts(
        [sentence for part in parts for sentence in part.to_dicts()] * copies
    )


def _seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The best of three runs."""
    times = []
    for _ in range(3):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def _parse(parser: Parser, lattices: Lattices, jobs: int = 1) -> int:
    """Build every forest and take its best parse. Return how many were over budget."""
    statuses = parser.map(lambda forests: forests.best().forests.status, lattices, jobs=jobs)
    return sum(int(np.count_nonzero(status > ccg.Status.FRAGMENTS)) for status in statuses)


def _depccg_seconds(lattices: Lattices) -> float:
    """One call, with its treebank's seen rules; it finds the best tree only."""

    options = SimpleNamespace(disable_category_dictionary=True, disable_seen_rules=False)
    binary, unary, _, _ = config.read_params(files("depccg") / "models/grammar_en.json", options)
    categories = [Theirs.parse(str(category)) for category in lattices.categories]
    roots = [Theirs.parse(root) for root in ("S[dcl]", "S[wq]", "S[q]", "S[qem]", "NP")]
    docs, scores = [], []
    for lattice in map(lattices.__getitem__, range(len(lattices))):
        sizes = np.diff(lattice.word_offsets)
        tags = np.full((len(sizes), len(categories)), -1e9, np.float32)
        tags[np.repeat(np.arange(len(sizes)), sizes), lattice.tags] = lattice.scores
        docs.append([Token.of_word(word) for word in lattice.word_list()])
        scores.append(ScoringResult(tags, np.zeros((len(sizes), len(sizes) + 1), np.float32)))
    limits = {"pruning_size": int(np.diff(lattices.word_offsets).max()), "max_chunk_size": 10**9}
    start = time.process_time()
    parsing.run(docs, scores, categories, roots, binary, unary, use_beta=False, **limits)
    return time.process_time() - start


def _accuracy_table(report: Report, gold: list[set[Dependency]]) -> None:
    rows, parser = [], Parser()
    for name in ("wiki.stagged", *(f"{name}.jsonl" for name in TARGETS), "questions.stagged"):
        forests = parser.forests(read_whole(find(f"ccg/{name}")))
        scores = accuracy(forests, gold) if name.startswith("wiki") else (None, None, None)
        rows.append([name, 100 * forests.spanning.mean(), *scores])
    columns = ["File", "Spanning %", "Gold in forest %", "Best: recall", "Best: precision"]
    note = "Targets on gold supertags: 98, 97, 90 and 85."
    report.table("Accuracy on labelled dependencies", columns, rows, note)


def _speed_table(report: Report, progress: Progress) -> None:
    rows, peer = [], find_spec("depccg") is not None
    for done, (name, target) in enumerate(TARGETS.items()):
        progress("Timing the parsers", done, len(TARGETS))
        lattices, parser = read_whole(find(f"ccg/{name}.jsonl"), COPIES), Parser()
        over = _parse(parser, lattices)
        new = len(lattices) / _seconds(lambda: _parse(Parser(), lattices))  # noqa: B023
        warm = len(lattices) / _seconds(lambda: _parse(parser, lattices))  # noqa: B023
        theirs = len(lattices) / _depccg_seconds(lattices) if peer else None
        ratio = theirs and new / theirs
        rows.append([name, round(new), round(warm), theirs and round(theirs), ratio, target, over])
    progress("Timing the parsers", len(TARGETS), len(TARGETS))
    report.table(
        "Sentences a second on one core",
        [
            "Lattices",
            "New parser",
            "Warm parser",
            "depccg",
            "New / depccg",
            "Target",
            "Over budget",
        ],
        rows,
        f"CPU time for {COPIES} copies of the file. We build the forest with dependencies and "
        "take its best parse. A new parser also works out each pair of categories, as depccg does "
        "in each call."
        + ("" if peer else " depccg is not installed: pip install --no-deps depccg tqdm."),
    )


def _other_table(report: Report, folder: Path) -> None:
    source = find("ccg/wiki-2.jsonl")
    lattices, parser = read_whole(source, COPIES), Parser()
    n, text, chart = len(lattices), folder / "lattices.jsonl", folder / "wiki.chart"
    text.write_text(
        "".join(f"{line}\n" for _, line in read_lines(source)) * COPIES, "utf-8", newline="\n"
    )
    ccg.save_chart(chart, parser.batches(lattices))

    def read_each() -> None:
        stored = ccg.load_chart(chart).forests
        for s in range(n):
            stored[s]  # type: ignore[index]

    singles = [lattices[s] for s in range(n)]
    parsing = _seconds(lambda: sum(map(len, parser.batches(lattices))))
    parsing_each = _seconds(lambda: sum(len(parser.forests(one)) for one in singles))
    to_jsonl = _seconds(lambda: ccg.parse_file(text, io.StringIO(), "jsonl"))
    more = read_whole(source, 5 * COPIES)
    one, two = (_seconds(lambda: _parse(parser, more, j), time.perf_counter) for j in (1, 2))  # noqa: B023
    opening, fetching = _seconds(lambda: ccg.load_chart(chart)), _seconds(read_each)
    rows = [
        ("File to JSON Lines with a new parser, sentences a second", round(n / to_jsonl), 1200),
        ("Two threads, times one (wall clock)", one / two, 1.7),
        ("Opening and checking the chart file, times as fast as parsing", parsing / opening, 10),
        ("That and fetching each forest, times parsing each alone", parsing_each / fetching, 10),
    ]
    report.table("On wiki-2", ["Measure", "Result", "Target"], rows)


def _long_table(report: Report) -> None:
    """250 words of wiki-3 without their full stops, and the commonest categories added."""
    lattices = read_whole(find("ccg/wiki-3.jsonl"))
    common = [str(lattices.categories[tag]) for tag in np.argsort(-np.bincount(lattices.tags))[:5]]
    words = [{str(c): p for c, p in word.items()} for s in lattices.to_dicts() for word in s]
    real = [
        word | dict.fromkeys([c for c in common if c not in word][: 5 - len(word)], 0.05)
        for word in words
        if "." not in word
    ][:250]
    worst = dict.fromkeys(["N", "N/N", "(NP\\NP)/NP", "conj", "(S[dcl]\\NP)/NP"], 0.2)
    rows = []
    for name, supertags in ("Wikipedia text", real), ("Every span parses", [worst] * 250):
        command, root = [sys.executable, "-c", _LONG_SENTENCE], Path(ccg.__file__).parent.parent
        done = subprocess.run(
            command,
            input=json.dumps(supertags).encode(),
            stdout=subprocess.PIPE,
            check=True,
            cwd=root,
        )
        seconds, megabytes, status = json.loads(done.stdout)
        rows.append([name, f"{seconds:.2f}", round(megabytes), status])
    title = "250 words with 5 categories each, with a new parser"
    report.table(title, ["Lattice", "Seconds", "Peak MB", "Status"], rows, "Targets: 2 s, 500 MB.")


def run(progress: Progress = silent) -> Report:
    report = Report("bench-parser", "The CCG parser")
    _accuracy_table(report, read_dependencies(find("ccg/wiki.deps")))
    _speed_table(report, progress)
    with tempfile.TemporaryDirectory() as folder:
        _other_table(report, Path(folder))
    _long_table(report)
    return report


if __name__ == "__main__":
    print(run().markdown())
