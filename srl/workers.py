"""Worker processes that cannot outlive their caller.

Each is a fresh interpreter on a private pair of pipes, and ends when they close, however the
caller ended. A pool from `multiprocessing` would rerun the caller's script, and joblib's stays
behind. As in those, objects cross the pipes as pickles; none comes from a file or another program.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ccg.errors import RolecallError

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """Calls `work(shared, task)` in a process of the calling thread's own."""

    def __init__(self, work: Callable[[Any, Any], Any], shared: Any) -> None:
        self._job = work, shared
        self._processes: dict[int, Any] = {}
        self._closed = False

    def __call__(self, task: Any) -> Any:
        try:
            process = self._processes.get(threading.get_ident()) or self._start()
            _send(task, process.stdin)
            result = pickle.load(process.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            message = "a worker process ended, perhaps for lack of memory; use fewer jobs"
            raise RolecallError(message) from None
        if isinstance(result, Exception):
            raise result
        return result

    def _start(self) -> Any:
        process = self._processes[threading.get_ident()] = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # Out of Ctrl-C's reach, on Unix and on Windows: the caller says what becomes of them.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        if self._closed:  # while this one was starting
            self.close()
        _send(self._job, process.stdin)
        return process

    def close(self) -> None:
        self._closed = True
        for process in list(self._processes.values()):
            process.kill()
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass


def _send(value: Any, pipe: Any) -> None:
    pickle.dump(value, pipe)
    pipe.flush()


def _serve() -> None:
    with suppress(EOFError, pickle.UnpicklingError, OSError), open(os.dup(1), "wb") as results:
        os.dup2(2, 1)  # so that nothing that is printed is taken for a result
        work, shared = pickle.load(sys.stdin.buffer)
        while True:
            task = pickle.load(sys.stdin.buffer)
            try:
                result = work(shared, task)
            except Exception as error:
                result = error
            _send(result, results)


if __name__ == "__main__":
    _serve()
