"""Streams: in order, bounded, sure to end, and of no effect on the program around them."""

import gc
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from joblib import parallel_config
from threadpoolctl import threadpool_info, threadpool_limits

from ccg.errors import InputError, RolecallError
from srl import Sentence
from srl.parallel import as_they_come, batches, map_batches
from tests.docs import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def numbered(counter):
    return (Sentence((str(i), "fed")) for i in counter)


def workers():
    return [thread for thread in threading.enumerate() if thread.name.startswith("rolecall_")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_endless_stream_comes_back_in_order_and_ends_its_threads_when_dropped(toy, jobs):
    counter = itertools.count()
    toy.model.threads = 2
    stream = toy.label(numbered(counter), jobs=jobs, batch_words=10)
    assert [s.words[0] for s in itertools.islice(stream, 1000)] == [str(i) for i in range(1000)]
    time.sleep(0.02)  # a slow reader
    assert next(counter) < 1100 and bool(workers()) == (jobs > 1)
    del stream
    assert not workers()


def test_an_error_in_the_input_reaches_the_caller_and_leaves_no_thread(toy):
    def sentences():
        yield from [Sentence(("Ann", "fed"))] * 100
        raise InputError("bad line")

    with pytest.raises(InputError, match="bad line"):
        list(toy.label(sentences(), jobs=2, batch_words=4))
    assert not workers()


def test_the_process_keeps_its_settings_while_a_batch_runs(toy, monkeypatch):
    def settings():
        pools = [pool["num_threads"] for pool in threadpool_info()]
        return gc.isenabled(), gc.get_threshold(), sys.getswitchinterval(), pools

    seen, label = [], toy.model.label
    monkeypatch.setattr(toy.model, "label", lambda batch: seen.append(settings()) or label(batch))
    with threadpool_limits(2):
        before = settings()
        with ThreadPoolExecutor(1) as pool:  # OpenMP's limit is each thread's own
            in_a_thread = pool.submit(settings).result()
        for jobs in (1, 2):
            list(toy.label(["Ann fed it."] * 2, jobs=jobs, batch_words=1))
        assert [*seen, settings()] == [before, before, in_a_thread, in_a_thread, before]


def test_a_pause_in_the_input_ends_a_batch_and_has_it_answered(toy):
    answered = threading.Event()

    def writer():
        yield from numbered(range(3))
        assert answered.wait(10)
        yield from numbered(range(2000))

    results = toy.label_batches(batches(as_they_come(writer(), 0.05), 1000), jobs=2)
    assert len(next(results)) == 3
    answered.set()
    rest = [len(batch) for batch in results]
    assert sum(rest) == 2000 and max(rest) == 500


def process_of(_, batch):
    if batch[0].words[0] == "raise":
        raise InputError("bad", "file", 3)
    return os.getpid()


@posix
def test_processes_take_over_a_long_input_and_end_with_it(monkeypatch):
    monkeypatch.setattr("srl.parallel.THREAD_WORDS", 1)
    stream = map_batches(process_of, None, batches(numbered(itertools.count()), 1), 2, 1)
    first, *rest = itertools.islice(stream, 8)
    assert first == os.getpid() != rest[-1]
    stream.close()
    with pytest.raises(ProcessLookupError):
        os.kill(rest[-1], 0)
    with parallel_config("threading"):
        stream = map_batches(process_of, None, batches(numbered(range(9)), 1), 2, 1)
        assert set(stream) == {os.getpid()}


@posix
def test_a_workers_error_or_death_reaches_the_caller():
    from srl.workers import Workers

    workers = Workers(process_of, None)
    with pytest.raises(InputError, match="file:3: bad"):
        workers([Sentence(("raise",))])
    os.kill(workers([Sentence(("a",))]), 9)
    with pytest.raises(RolecallError, match="a worker process ended"):
        workers([Sentence(("a",))])
    workers.close()


STREAM = """
import itertools, operator, os, sys
import srl.parallel
from srl.parallel import map_batches
from srl.sentence import Sentence
srl.parallel.THREAD_WORDS = 0
stream = map_batches(operator.add, [], ([Sentence((str(i),))] for i in itertools.count()), 2, 1)
for _ in range(9):
    next(stream)
"""


@posix
@pytest.mark.parametrize(
    ("ending", "printed"),
    [
        ("os.kill(os.getpid(), 9)", ""),
        # Parent and child both go on with the stream, and exit with it unfinished.
        ("os.fork() and os.wait(); print(list(itertools.islice(stream, 9))[-1][0].words[0])", "17"),
    ],
)
def test_a_program_that_ends_mid_stream_leaves_nothing_behind(ending, printed):
    """The workers hold standard error open, so this would time out if one stayed."""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", STREAM + ending]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (done.stdout.split(), done.stderr) == (printed.split() * 2, "")


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_the_first_batch_is_sound(toy, tmp_path, monkeypatch):
    (tmp_path / "slow_module.py").write_text("import time; time.sleep(0.2)")
    monkeypatch.syspath_prepend(tmp_path)
    label = toy.model.label
    monkeypatch.setattr(toy.model, "label", lambda b: __import__("slow_module") and label(b))
    thread = threading.Thread(target=toy, args=["Ann fed it."])
    thread.start()
    while "slow_module" not in sys.modules and thread.is_alive():
        time.sleep(0.001)
    if not (child := os.fork()):
        signal.alarm(10)
        os._exit(len(list(toy.label(["Ann fed it."] * 7, jobs=2))))
    thread.join()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
