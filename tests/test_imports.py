"""Imports run one way and in no circle, and start-up loads no library before it is used."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["ccg", "supertag", "srl", "evaluation", "cli", "tests"]
IMPORTERS = {"import_module", "__import__", "resolve_name"}
# What the standard library's documentation marks "Availability: Unix".
UNIX_ONLY = {"curses", "fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "syslog"}
UNIX_ONLY |= {"termios", "tty"}


def module_name(path):
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def named_modules(path, tree, modules):
    """Every dotted name that a file imports, or holds for `import_module`."""
    package = path.rpartition("/")[0].replace("/", ".")
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(names=names):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in names)
            case ast.Constant(str(text)) if "." in text and text.partition(":")[0] in modules:
                yield text.partition(":")[0]  # in a table
            case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name), args=[first, *_]) if (
                name in IMPORTERS
            ):
                match first:
                    case ast.Constant(str(text)):
                        yield resolve_name(text, package)
                    case ast.JoinedStr([ast.Constant(start), *_]):  # any module that it may name
                        start = package + start if start.startswith(".") else start
                        yield from (module for module in modules if module.startswith(start))


def import_graph(trees):
    """The modules that each module imports, with the packages that are run on the way to them."""
    modules, graph = set(map(module_name, trees)), {}
    for path, tree in trees.items():
        own = module_name(path)
        graph[own] = set()
        for name in named_modules(path, tree, modules):
            parts = name.split(".")
            chain = [x for k in range(len(parts)) if (x := ".".join(parts[: k + 1])) in modules]
            # A file's own packages are run before it, whatever it imports.
            graph[own] |= {x for x in chain if x == chain[-1] or not own.startswith(f"{x}.")}
        graph[own].discard(own)
    return graph


def circle(trees):
    try:
        TopologicalSorter(import_graph(trees)).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


@cache
def project():
    paths = [ROOT / "cli.py", *(x for layer in LAYERS[:4] for x in (ROOT / layer).rglob("*.py"))]
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


@pytest.mark.parametrize(
    "spelling",
    [
        "import p.a",
        "lazy from p.a import thing",
        "from . import a",
        "from .a import thing as other",
        "from p import a",
        "from p import thing",
        "import p",
        "from q.c import other",
        "def f():\n    from p.a import thing",
        "if TYPE_CHECKING:\n    from p.a import thing",
        "importlib.import_module('p.a')",
        "import_module('.a', __package__)",
        "__import__('p.a')",
        "import_module(f'p.{name}')",
        "TABLE = {'first': 'p.a:thing'}",
    ],
)
def test_a_circle_is_found_however_it_is_spelled(spelling):
    sources = {"p/__init__.py": "lazy from p.a import thing", "p/a.py": "import p.b", "p/d.py": ""}
    sources |= {"q/__init__.py": "import p.a", "q/c.py": "", "p/b.py": "from p import d"}
    trees = {path: ast.parse(source) for path, source in sources.items()}
    assert circle(trees) is None
    assert "p.b" in circle(trees | {"p/b.py": ast.parse(spelling)})


def test_no_files_import_each_other_in_a_circle():
    found = circle(project())
    assert found is None, " imports ".join(found)


def test_no_package_imports_a_later_one():
    modules, wrong = set(map(module_name, project())), []
    for path, tree in project().items():
        later = LAYERS[LAYERS.index(module_name(path).split(".")[0]) + 1 :]
        names = named_modules(path, tree, modules)
        wrong += [(path, name) for name in names if name.split(".")[0] in later]
    assert len(modules) > 100 and not wrong


def test_no_file_needs_a_module_that_windows_lacks():
    wrong = [
        (path, name)
        for path, tree in project().items()
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom) and not node.is_lazy
        for name in named_modules(path, node, ())
        if name.split(".")[0] in UNIX_ONLY
    ]
    assert not wrong


def modules_after(statement):
    script = f"import sys\n{statement}\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
    return set(done.stdout.decode().split())


def test_help_needs_no_library():
    assert not modules_after("import cli; cli.build_parser()") & {"numpy", "numba", "rich"}


def test_packages_import_no_slow_library():
    loaded = modules_after(
        "import ccg, supertag, srl, evaluation; from srl import Labeller\n"
        "from ccg.base.files import read_lines; list(read_lines('LICENSE'))"
    )
    slow = {"sklearn", "pulp", "scipy.sparse", "matplotlib", "rich", "joblib", "spacy", "torch"}
    assert not loaded & {*slow, "puremagic"}
