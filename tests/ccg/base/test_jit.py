"""Kernels are compiled once, and a cache that is stale, damaged or closed costs only time."""

import errno
import os
import runpy
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path

import pytest
from numba.core import caching, config
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import is_jitted

from ccg.base import kernelcache
from tests.test_imports import module_name

ROOT = Path(__file__).parents[3]
pytestmark = pytest.mark.skipif(config.DISABLE_JIT, reason="nothing is compiled")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import a kernel afresh and call it. Returns its answer, and whether it was compiled."""
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    start = "from ccg.base.jit import jit\n"
    (tmp_path / "helper.py").write_text(f"{start}STEP = 1\n@jit\ndef twice(x): return 2 * x\n")
    (tmp_path / "kernel.py").write_text(
        f"{start}from helper import STEP, twice\n@jit\ndef kernel(x): return twice(x) + STEP\n"
    )

    def forget():
        for name in ("helper", "kernel"):
            sys.modules.pop(name, None)

    def run():
        forget()
        kernel = __import__("kernel").kernel
        return kernel(10), bool(kernel.stats.cache_misses)

    yield run
    forget()


def close(monkeypatch):
    """Make every folder read-only, which file modes cannot do to root."""

    def refuse(self):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)


def test_a_warmed_install_compiles_no_more_once_it_is_read_only(run, monkeypatch):
    assert [run(), run()] == [(21, True), (21, False)]
    close(monkeypatch)
    assert run() == (21, False)


def test_a_cache_that_cannot_be_written_costs_only_time(run, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(kernelcache, "atomic_write", full)
    assert run() == (21, True)
    close(monkeypatch)
    assert run() == (21, True)
    assert sys.modules["kernel"].kernel.stats.cache_path is None


@pytest.mark.parametrize("damage", [lambda x: x[:-9], lambda x: x[:900] + bytes(99) + x[999:]])
def test_a_damaged_cache_is_made_again(run, tmp_path, damage):
    run()
    (path,) = tmp_path.glob("__pycache__/kernel.*.nbc")
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(21, True), (21, False)]


def test_a_change_in_another_file_reaches_the_kernels_that_use_it(run, tmp_path):
    run()
    helper = tmp_path / "helper.py"
    for old, new, answer in [("2 *", "3 *", 31), ("= 1", "= 5", 35)]:
        helper.write_text(helper.read_text().replace(old, new))
        assert run() == (answer, True)


def test_no_kernel_calls_one_whose_sums_may_be_reordered():
    """Scores would differ between the run that compiles and those that read the cache."""
    kernels = [
        kernel
        for package in ("ccg", "supertag", "srl")
        for path in (ROOT / package).rglob("*.py")
        if "@jit" in path.read_text("utf-8")
        for kernel in vars(import_module(module_name(path.relative_to(ROOT).as_posix()))).values()
        if is_jitted(kernel)
    ]
    reordered = [kernel for kernel in kernels if kernel.targetoptions["fastmath"]]
    calls = {
        (kernel.__name__, name)
        for kernel in kernels
        for name in kernel.py_func.__code__.co_names
        if any(kernel.py_func.__globals__.get(name) is other for other in reordered)
    }
    assert reordered and not calls


def test_a_new_process_loads_the_compiler_only_for_a_kernel_that_needs_it(tmp_path, monkeypatch):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, numpy as np\nfrom ccg.base.jit import jit\n"
        "@jit\ndef zeros(n): return np.zeros(n)\n"
        "@jit\ndef hashed(x): return hash(x)\n"
        "print(zeros(2), 'numba.np.arrayobj' in sys.modules, hashed('a') == hash('a'))\n"
        "print(len(zeros.stats.cache_misses) + len(hashed.stats.cache_misses))\n"
    )
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    runpy.run_path(str(script), run_name="__main__")
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output([sys.executable, script], env=settings, text=True)
    assert printed == "[0. 0.] False True\n0\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_a_thread_compiles_can_compile():
    import ccg.base.jit  # noqa: F401

    held = threading.Event()

    def compile_for_a_while():
        with global_compiler_lock:
            held.set()
            threading.Event().wait(0.1)

    (thread := threading.Thread(target=compile_for_a_while)).start()
    held.wait()
    if not (child := os.fork()):
        os._exit(0 if global_compiler_lock._lock.acquire(blocking=False) else 1)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
