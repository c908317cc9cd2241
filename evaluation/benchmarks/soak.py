"""Many threads on one labeller for minutes, with streams dropped at random, as in a web server."""

import gc
import random
import signal
import string
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice
from typing import Any
lazy import resource

from threadpoolctl import threadpool_info

from ccg.base.progress import Progress, silent
from ccg.errors import RolecallError
from evaluation.report import Report
from srl import Labeller, Sentence, read_corpus
from srl.corpus import SAMPLE

THREADS = 8
SECONDS = 300
MOST_GROWTH = 0.1  # of peak memory, over the second half


class _CallersError(Exception):
    pass


def _settings() -> list[Any]:
    pools = sorted((pool["filepath"], pool["num_threads"]) for pool in threadpool_info())
    handler = signal.getsignal(signal.SIGINT)
    return [sys.getswitchinterval(), gc.isenabled(), gc.get_threshold(), handler, pools]


def _peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def _use(labeller: Labeller, expected: Sequence[Sentence], rng: random.Random) -> Counter[str]:
    """One stream, which is read to its end, dropped, or broken by the caller's own iterable."""
    chosen = rng.choices(expected, k=rng.choice([1, 10, 200]))
    ending = rng.choice(["finished", "dropped", "broken"])

    def texts() -> Iterator[str]:
        yield from (sentence.text or "" for sentence in chosen)
        # Words never seen before, or a cache could grow unnoticed.
        yield " ".join("".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(20))
        if ending == "broken":
            raise _CallersError

    stream = labeller.label(texts(), jobs=rng.choice([1, 2]), batch_words=rng.choice([50, 4000]))
    counts = Counter({ending: 1})
    try:
        results = islice(stream, rng.randint(0, len(chosen))) if ending == "dropped" else stream
        for result, right in zip(results, chosen, strict=False):
            counts["words"] += len(result.words)
            counts["wrong"] += result != right
    except _CallersError:
        pass
    return counts


def run(
    progress: Progress = silent, labeller: Labeller | None = None, seconds: float = SECONDS
) -> Report:
    """Raises `RolecallError` if a result, a setting, the memory or the threads have changed."""
    if sys.platform == "win32":
        raise RolecallError("the soak measures memory as Unix does; run it on Linux or macOS")
    shared, rng = labeller or Labeller.load(), random.Random(0)
    sample = [sentence.text or " ".join(sentence.words) for sentence in read_corpus(SAMPLE)]
    expected = list(shared.label(" ".join(rng.sample(sample, 1 + i % 5)) for i in range(500)))
    settings, threads, stop = _settings(), threading.active_count(), threading.Event()

    def client(seed: int) -> Counter[str]:
        counts, rng = Counter[str](), random.Random(seed)
        while not stop.is_set():
            counts += _use(shared, expected, rng)
        return counts

    peaks: list[float] = []
    changes = 0
    with ThreadPoolExecutor(THREADS) as pool:
        clients = [pool.submit(client, seed) for seed in range(THREADS)]
        try:
            start = time.monotonic()
            while (elapsed := time.monotonic() - start) < seconds or not peaks:
                wait(clients, min(seconds / 10, 0.5))
                peaks.append(_peak_megabytes())
                changes += _settings() != settings
                progress("Soaking", int(elapsed), int(seconds) + 1)
        finally:
            stop.set()
    counts = sum((future.result() for future in clients), Counter[str]())
    half, last = peaks[len(peaks) // 2], peaks[-1]
    faults = {
        "Results unlike one thread's": counts["wrong"],
        "Times that a setting of the process differed": changes + (_settings() != settings),
        "Threads left behind": max(threading.active_count() - threads, 0),
        f"Megabytes of growth beyond {MOST_GROWTH:.0%}": max(
            0, int(last - half * (1 + MOST_GROWTH))
        ),
    }
    if any(faults.values()):
        found = "; ".join(f"{name.lower()}: {n:,}" for name, n in faults.items() if n)
        raise RolecallError(f"the soak failed ({found})")
    rows: list[list[Any]] = [
        *([f"Streams {name}", counts[name]] for name in ("finished", "dropped", "broken")),
        ["Words compared", counts["words"]],
        ["Peak MB, half-way", round(half)],
        ["Peak MB, at the end", round(last)],
        *map(list, faults.items()),
    ]
    report = Report("bench-soak", "The soak")
    report.table(f"{THREADS} threads on one labeller for {seconds:g} s", ["What", "Count"], rows)
    return report
