"""Measuring in new processes: the command with its start-up, and trials pinned to cores."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ccg.base.files import StrPath
from ccg.errors import RolecallError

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
# A trial is a generator. It sets up, yields, and is timed from there once all its rivals are ready.
_TRIAL = """
import importlib, json, os, sys
module, name, arguments, cores = json.loads(sys.argv[1])
if cores:
    os.sched_setaffinity(0, cores)
trial = getattr(importlib.import_module(module), name)(*arguments)
print(json.dumps(next(trial)), flush=True)
sys.stdin.readline()
print(json.dumps(next(trial)))
"""
CAN_PIN = hasattr(os, "sched_setaffinity")


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float | None = None


def require_unix() -> None:
    if not hasattr(os, "wait4"):
        raise RolecallError("this benchmark reads peak memory as Unix reports it; use WSL")


def _environment(changes: Mapping[str, str]) -> dict[str, str]:
    # Python's own cache is on, as it is for an installed copy.
    settings = {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONDONTWRITEBYTECODE": ""}
    return {**os.environ, **settings, **changes}


def time_command(
    *arguments: object, folder: StrPath | None = None, empty_cache: str | None = None
) -> Cost:
    """Run `rolecall` in a new process, start-up included.

    A run that compiles is done again, unless numba is given an `empty_cache` to compile into.
    """
    require_unix()
    command = [sys.executable, "-c", _METER, sys.executable, "-m", "cli", *map(str, arguments)]
    settings = _environment({"NUMBA_CACHE_DIR": empty_cache} if empty_cache else {})
    for _ in range(2):
        done = subprocess.run(command, cwd=folder, env=settings, capture_output=True)
        if done.returncode:
            raise RolecallError(f"rolecall {arguments} failed: {done.stderr.decode()}")
        if empty_cache or b"Compiling" not in done.stderr:
            break
    return Cost(*map(float, done.stdout.split()))


def run_trials(
    trial: Any,
    *arguments: object,
    cores: Sequence[Sequence[int]] = ((0,),),
    settings: Mapping[str, str] = frozendict(),
) -> list[Any]:
    """Run a trial in a process for each set of `cores`, all at once, and return what each finds.

    Cores count among those that this process may use. `settings` are environment variables.
    """
    allowed = sorted(os.sched_getaffinity(0)) if CAN_PIN else []
    children = [
        subprocess.Popen(
            [
                sys.executable,
                "-c",
                _TRIAL,
                json.dumps([*_name(trial), arguments, own], default=str),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(settings),
            text=True,
        )
        for own in ([allowed[core] for core in group if allowed] for group in cores)
    ]
    pipes: list[Any] = [(child.stdin, child.stdout) for child in children]
    for _, output in pipes:
        output.readline()
    for start, _ in pipes:
        start.close()
    found = [output.read() for _, output in pipes]
    if any([child.wait() for child in children]):  # noqa: C419, as each must be waited for
        raise RolecallError(f"the trial {trial.__name__} failed; its error is above")
    return [json.loads(text.splitlines()[-1]) for text in found]


def _name(function: Any) -> tuple[str, str]:
    return function.__module__, function.__name__
