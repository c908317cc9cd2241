"""Labelling a stream of any length in order, in constant memory, on one core or many."""

import gc
import math
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import lru_cache
from itertools import islice
from signal import SIGINT
from typing import Any

lazy from joblib import Parallel, delayed, effective_n_jobs, parallel_config
lazy from threadpoolctl import ThreadpoolController

from ccg.errors import RolecallError
from srl.sentence import Sentence

BATCH_WORDS = 4000
# Processes take a second or two to start, which an input shorter than this cannot repay.
THREAD_WORDS = 40_000
# Jobs wait for each other at the end of a round, so longer rounds idle less, and hold more.
_BATCHES_PER_JOB = 6

Batch = list[Sentence]
Derive = Callable[[Sequence[Sentence]], Sequence[Any]]  # `Labeller.derivations`


def batches(sentences: Iterable[Sentence], size: int = BATCH_WORDS) -> Iterator[Batch]:
    """Group sentences, in order, into lists of about `size` words."""
    batch, words = [], 0
    for sentence in sentences:
        batch.append(sentence)
        words += len(sentence.words) or 1
        if words >= size:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


def with_derivations(
    sentences: Iterable[Sentence], derive: Derive | None
) -> Iterator[tuple[Sentence, Any]]:
    """Pair each sentence with its derivation, or with None."""
    if derive is None:
        yield from ((sentence, None) for sentence in sentences)
    else:
        for batch in batches(sentences):
            yield from zip(batch, derive(batch), strict=True)


def map_batches[Shared, Result](
    work: Callable[[Shared, Batch], Result],
    shared: Shared,
    stream: Iterator[Batch],
    jobs: int,
    most_threads: float = math.inf,
) -> Iterator[Result]:
    """Call `work(shared, batch)` on joblib's active backend, if the caller has chosen one.

    Otherwise threads do the work, as they start at once. With more jobs than `most_threads` they
    would queue for the GIL, so processes take over after `THREAD_WORDS`.

    joblib would read ahead without limit when its results are taken slowly, so it gets one round
    of batches at a time. While a round runs, the last one is handed on and the next one is read.
    """
    if jobs == 1:
        yield from (work(shared, batch) for batch in stream)
        return

    workers = effective_n_jobs(jobs)
    size = _BATCHES_PER_JOB * workers
    thread_words = THREAD_WORDS if workers > most_threads else math.inf
    finished: list[Result] = []
    waiting, words = list(islice(stream, size)), 0
    for prefer, limit in ("threads", thread_words), ("processes", math.inf):
        if not waiting:
            break
        with Parallel(
            jobs, prefer=prefer, return_as="generator", batch_size=1, pre_dispatch="all"
        ) as parallel:
            starting = prefer == "processes"
            while waiting and words < limit:
                words += sum(len(sentence.words) for batch in waiting for sentence in batch)
                with _deaf_children() if starting else nullcontext():
                    running = parallel([delayed(work)(shared, batch) for batch in waiting])
                starting = False
                try:
                    yield from finished
                    waiting = list(islice(stream, size))
                except BaseException:  # the caller stopped, or the input is bad
                    if prefer == "threads":
                        list(running)  # a thread cannot be ended, only waited for
                    with warnings.catch_warnings(action="ignore"):  # of the unused results
                        running.close()
                    raise
                finished = list(running)
    yield from finished


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Processes started here ignore Ctrl-C, or each would print a traceback. joblib ends them."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(SIGINT):
            stack.callback(signal.signal, SIGINT, signal.signal(SIGINT, signal.SIG_IGN))
        yield


@contextmanager
def dask_cluster(address: str, shared: object) -> Iterator[None]:
    """Run jobs on the Dask cluster with this scheduler. Each worker gets `shared` only once."""

    try:
        from distributed import Client
    except ImportError:
        raise RolecallError("a cluster needs Dask; install rolecall's `dask` extra") from None
    try:
        client = Client(address, timeout=10)
    except OSError, ValueError:
        raise RolecallError(f"no Dask scheduler answers at {address}; check the address") from None
    with client, parallel_config("dask", scatter=[shared]):
        yield


@contextmanager
def collector_paused() -> Iterator[None]:
    """A batch makes many objects and no cycles, and collecting as it went would cost 7%."""
    with ExitStack() as stack:
        if gc.isenabled():  # else the caller has paused it, or another job that will resume it
            stack.callback(gc.enable)
            gc.disable()
        yield


@lru_cache(maxsize=1)
def _blas(modules_loaded: int) -> Any:
    """Finding the libraries takes milliseconds, so look again only after an import."""

    return ThreadpoolController().select(user_api="blas")


class _JobSettings:
    """They hold for the whole process: the first job in makes them, the last out undoes them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs = 0
        self._undo = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._jobs:
                # The matrices are small: BLAS threads would only spin, and crowd out other jobs.
                self._undo.enter_context(_blas(len(sys.modules)).limit(limits=1))
                # Or a job would wait 5 ms for the GIL after each kernel, and most take less.
                self._undo.callback(sys.setswitchinterval, sys.getswitchinterval())
                sys.setswitchinterval(1e-4)
            self._jobs += 1
        try:
            yield
        finally:
            with self._lock:
                self._jobs -= 1
                if not self._jobs:
                    self._undo.close()


job_settings = _JobSettings()
