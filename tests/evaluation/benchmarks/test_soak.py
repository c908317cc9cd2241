import sys
import threading

import pytest

from ccg.errors import RolecallError
from evaluation.benchmarks import soak

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the soak needs Unix")


def test_a_short_soak_passes_and_would_catch_a_result_that_depends_on_the_thread(toy, monkeypatch):
    monkeypatch.setattr(soak, "MOST_GROWTH", 1)  # the toy model keeps every batch
    assert "Words compared" in soak.run(labeller=toy, seconds=0.05).markdown()
    label = toy.model.label

    def unsafe(batch):
        toy.model.score = float(threading.current_thread() is threading.main_thread())
        return label(batch)

    monkeypatch.setattr(toy.model, "label", unsafe)
    with pytest.raises(RolecallError, match="unlike one thread's"):
        soak.run(labeller=toy, seconds=0.05)
