"""Imports run one way, and start-up loads no library before it is used."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["ccg", "supertag", "srl", "evaluation", "cli", "tests"]


def imported_packages(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_imports_are_found_wherever_they_stand():
    source = "import a.b, c\ndef f():\n    from d.e import g\n"
    assert set(imported_packages(source)) == {"a", "c", "d"}


@pytest.mark.parametrize("layer", LAYERS[:4])
def test_no_package_imports_a_later_one(layer):
    later = set(LAYERS[LAYERS.index(layer) + 1 :])
    files = list((ROOT / layer).rglob("*.py"))
    wrong = {path: later & set(imported_packages(path.read_bytes())) for path in files}
    assert files and not {path: names for path, names in wrong.items() if names}


def modules_after(statement):
    script = f"import sys\n{statement}\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
    return set(done.stdout.decode().split())


def test_help_needs_no_library():
    assert not modules_after("import cli; cli.build_parser()") & {"numpy", "numba", "rich"}


def test_packages_import_no_slow_library():
    loaded = modules_after("import ccg, supertag, srl, evaluation; from srl import Labeller")
    assert not loaded & {"sklearn", "pulp", "scipy.sparse", "matplotlib", "rich", "joblib", "spacy"}
