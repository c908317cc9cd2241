import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def data_file():
    """Find a file of real data under $ROLECALL_DATA, or skip the test."""

    def find(name):
        path = Path(os.environ.get("ROLECALL_DATA", "data")).resolve() / name
        if not path.exists():
            pytest.skip(f"$ROLECALL_DATA has no {name}")
        return path

    return find


@pytest.fixture
def rolecall(capsys, monkeypatch, tmp_path_factory):
    """Run the command in this process."""
    import cli

    def run(*arguments, stdin=""):
        piped = tmp_path_factory.mktemp("stdin") / "stdin"
        piped.write_bytes(stdin.encode())
        capsys.readouterr()
        with piped.open() as file, monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", file)
            try:
                code = cli.main([str(argument) for argument in arguments])
            except SystemExit as stop:  # argparse
                code = stop.code
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def toy(monkeypatch):
    """A labeller over tests/toy.py's model, registered as a method so that it saves and loads."""
    from srl.methods import METHODS
    from tests.toy import toy_labeller

    monkeypatch.setitem(METHODS, "toy", "tests.toy:ToyModel")
    return toy_labeller()


@pytest.fixture
def toy_file(toy, tmp_path):
    toy.save(tmp_path / "toy.rolecall")
    return tmp_path / "toy.rolecall"
