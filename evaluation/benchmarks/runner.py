"""Run the benchmarks. Each is a module of this folder, whose `run` returns a `Report`."""

import os
import subprocess
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import MissingCorpus

# A child's peak memory starts from its parent's, so a small process stands between.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, megabytes)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float | None = None


def time_command(
    *arguments: object, folder: StrPath | None = None, empty_cache: str | None = None
) -> Cost:
    """Run `rolecall` in a new process, start-up included.

    A run that compiles is done again, unless numba is given an `empty_cache` to compile into.
    """
    command = [sys.executable, "-c", _METER, sys.executable, "-m", "cli", *map(str, arguments)]
    # Python's own cache is on, as it is for an installed copy.
    settings = {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONDONTWRITEBYTECODE": ""}
    if empty_cache:
        settings["NUMBA_CACHE_DIR"] = empty_cache
    for _ in range(2):
        done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"rolecall {arguments} failed: {done.stderr.decode()}")
        if empty_cache or b"Compiling" not in done.stderr:
            break
    return Cost(*map(float, done.stdout.split()))


def run(
    names: Iterable[str], folder: StrPath = "results", progress: Progress = silent
) -> tuple[list[str], int]:
    """Write each report to `folder`; return their Markdown, and how many lacked their corpus."""
    pages, missing = [], 0
    for name in names:
        progress(name, 0, 1, f"Running the {name} benchmark")
        try:
            report = import_module(f"evaluation.benchmarks.{name}").run(progress)
        except MissingCorpus as error:
            missing += 1
            pages.append(f"The {name} benchmark was not run: {error}.\n")
        else:
            report.write(folder)
            pages.append(report.markdown())
    return pages, missing
