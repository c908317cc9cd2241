"""A stream of any length in batches: in order, in constant memory, on one core or many.

Each stream has its own threads and processes, which end with it. Nothing here is shared between
streams or set for the whole process.
"""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import batched, groupby
from typing import Any
lazy import queue
lazy from concurrent.futures import Future, ThreadPoolExecutor

lazy from distributed import Client
lazy from joblib import Parallel, delayed, effective_n_jobs, parallel_config
lazy from joblib.parallel import get_active_backend

from ccg.errors import InputError, RolecallError
from srl.sentence import Sentence
lazy from srl.workers import Workers

BATCH_WORDS = 4000
# Processes take a second or so to start, which an input shorter than this cannot repay.
THREAD_WORDS = 40_000
# joblib's workers wait for each other at the end of a round: longer rounds idle less, hold more.
_ROUND = 6
_WAITING = 256  # items that `as_they_come` reads ahead

type Batch = list[Sentence]


def size(sentence: Sentence) -> int:
    """Its words, or about as many as its text will give."""
    return len(sentence.words) or len(sentence.text or "") // 5 + 1


def batches(sentences: Iterable[Sentence | None], words: int = BATCH_WORDS) -> Iterator[Batch]:
    """Group sentences into lists of about `words` words.

    None is a pause in the input. It ends a batch early, and is passed on as an empty one.
    """
    batch, total = [], 0
    for sentence in sentences:
        if sentence is not None:
            batch.append(sentence)
            total += size(sentence)
        if batch and (total >= words or sentence is None):
            yield batch
            batch, total = [], 0
        if sentence is None:
            yield []
    if batch:
        yield batch


def as_they_come[Item](items: Iterable[Item], pause: float) -> Generator[Item | None]:
    """The items, read by a thread, with None wherever the next takes over `pause` seconds."""
    waiting: queue.Queue[Any] = queue.Queue(_WAITING)
    dropped = threading.Event()

    def read() -> None:
        try:
            for item in items:
                waiting.put(item)
                if dropped.is_set():
                    return
            waiting.put(StopIteration())
        except BaseException as error:
            waiting.put(error)

    # A daemon, because nothing can wake a thread that waits for a pipe.
    threading.Thread(target=read, name="rolecall-reader", daemon=True).start()
    try:
        item = waiting.get()
        while not isinstance(item, BaseException):
            yield item
            try:
                item = waiting.get(timeout=pause)
            except queue.Empty:
                yield None
                item = waiting.get()
        if not isinstance(item, StopIteration):
            raise item
    finally:
        dropped.set()
        while not waiting.empty():  # make room, or the reader might never see that
            waiting.get()


def job_count(jobs: int) -> int:
    """joblib's `n_jobs` as a number of workers: -1 is all of them."""
    if jobs == 0:
        raise InputError("jobs cannot be 0; give a number of cores, or -1 for all of them")
    return jobs if jobs is not None and jobs > 0 else effective_n_jobs(jobs)


def map_batches[Shared, Result](
    work: Callable[[Shared, Batch], Result],
    shared: Shared,
    stream: Iterable[Batch],
    jobs: int,
    most_threads: float = math.inf,
) -> Generator[Result]:
    """Yield `work(shared, batch)` for each batch that is not empty.

    If the caller has chosen a joblib backend, it does the work. Otherwise threads do, as they start
    at once. More than `most_threads` would queue for the GIL, so after `THREAD_WORDS` each of those
    hands its batches to a process.
    """
    backend = None if jobs == 1 else _chosen_backend()
    workers = job_count(jobs)
    if jobs == 1 or (workers == 1 and backend is None):
        yield from (work(shared, batch) for batch in stream if batch)
    elif backend is None:
        yield from _on_this_machine(work, shared, stream, workers, workers > most_threads)
    elif getattr(backend, "supports_sharedmem", False):
        yield from _on_this_machine(work, shared, stream, workers, False)
    else:
        with Parallel(jobs, batch_size=1, pre_dispatch="all") as parallel:
            calls = (delayed(work)(shared, batch) if batch else None for batch in stream)
            rounds = _rounds(calls, _ROUND * workers)
            with closing(_in_order(parallel, parallel, rounds, 1)) as results:
                yield from (result for finished in results for result in finished)


def _chosen_backend() -> Any:
    """The backend named by `joblib.parallel_config`: one that no hint can change."""
    if "joblib" not in sys.modules:
        return None
    backend, other = (get_active_backend(prefer=hint)[0] for hint in ("threads", "processes"))
    return backend if type(backend) is type(other) else None


def _rounds[Call](calls: Iterable[Call | None], most: int) -> Iterator[tuple[Call, ...]]:
    """joblib would read ahead without limit, so it gets a few calls at a time. None is a pause."""
    for paused, run in groupby(calls, lambda call: call is None):
        yield from [()] if paused else batched(filter(None, run), most, strict=False)


def _on_this_machine[Shared, Result](
    work: Callable[[Shared, Batch], Result],
    shared: Shared,
    stream: Iterable[Batch],
    threads: int,
    processes: bool,
) -> Generator[Result]:
    workers = Workers(work, shared) if processes else None
    words = 0

    def here(batch: Batch) -> Result:
        return work(shared, batch)

    def run(batch: Batch) -> Result:
        nonlocal words
        late = words >= THREAD_WORDS
        words += sum(map(size, batch))
        return workers(batch) if workers and late else here(batch)

    return _in_order(run, here, stream, threads, workers.close if workers else None)


def _in_order[Task, Result](
    run: Callable[[Task], Result],
    alone: Callable[[Task], Result],
    tasks: Iterable[Task],
    threads: int,
    stop: Callable[[], None] | None = None,
) -> Generator[Result]:
    """`run` tasks on threads, a few ahead of the reader; an empty task waits for those before it.

    A forked child has none of the threads, and goes on by calling `alone`.
    """
    pool, process = ThreadPoolExecutor(threads, "rolecall"), os.getpid()
    pending: deque[tuple[Task, Future[Result] | None]] = deque()

    def oldest() -> Result:
        task, future = pending.popleft()
        return future.result() if future and os.getpid() == process else alone(task)

    try:
        for task in tasks:
            if task:
                pending.append((task, pool.submit(run, task) if os.getpid() == process else None))
            while len(pending) > (2 * threads if task else 0):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        if os.getpid() == process:
            pool.shutdown(wait=False, cancel_futures=True)
            if stop:
                stop()
            # The collector may drop a stream in any thread, and one cannot wait for itself.
            if not threading.current_thread().name.startswith("rolecall"):
                pool.shutdown()


@contextmanager
def dask_cluster(address: str, shared: object) -> Iterator[None]:
    """Run jobs on the Dask cluster with this scheduler. Each worker gets `shared` only once."""
    try:
        client = Client(address, timeout=10)
    except ImportError:
        raise RolecallError("a cluster needs Dask; install rolecall's `dask` extra") from None
    except OSError, ValueError:
        raise RolecallError(f"no Dask scheduler answers at {address}; check the address") from None
    with client, parallel_config("dask", scatter=[shared]):
        yield
