"""What experiments keep between runs, each with a record of the code, data and settings behind it.

What takes minutes is made again when any of those changes. What takes hours is made again only on
request; until then it is stale, as is all that is made from it, and reports say so.
"""

import ast
import hashlib
import json
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ccg.base.files import StrPath, atomic_write

_ROOT = Path(__file__).parents[1]


class Kept(NamedTuple):
    """A file of the store, the time that it took to make, and why it is stale, if it is."""

    path: Path
    seconds: float
    cpu_seconds: float
    stale: tuple[str, ...] = ()


def keep(
    path: StrPath,
    make: Callable[[Path], object],
    *,
    code: Iterable[StrPath],
    data: Mapping[str, Any] = frozendict(),
    settings: Any = None,
    slow: bool = False,
    remake: bool = False,
) -> Kept:
    """The file at `path`, which `make` first writes if it is missing or out of date.

    `code` names source files and folders, from the project's root; a folder's subfolders and data
    files count, and comments and docstrings do not. Each value of `data` is the `Path` of a file or
    folder, a `Kept`, or anything with a steady `repr`, as `settings` must have too.

    A `slow` file is made again only if it is deleted, or `remake` is set. `make` is given a draft's
    path, where it finds a slow file as an interrupted run left it. The record is `path` + ".json".
    """
    path = Path(path)
    record = path.with_name(f"{path.name}.json")
    draft = path.with_name(f"draft-{path.name}")
    own = {file.resolve() for file in (path, record, draft)}
    sources = {
        "settings": repr(settings),
        **{f"code {Path(name).as_posix()}": _contents(_ROOT / name, own) for name in code},
        **{f"data {name}": _fingerprint(value) for name, value in data.items()},
    }
    known = json.loads(record.read_bytes()) if record.exists() else {"sources": {}}
    changed = sorted({name for name, _ in sources.items() ^ known["sources"].items()})
    if remake or not path.exists() or (changed and not slow):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not slow:
            draft.unlink(missing_ok=True)
        wall, cpu = time.perf_counter(), time.process_time()
        make(draft)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        known = {"seconds": round(wall, 1), "cpu_seconds": round(cpu, 1), "sources": sources}
        record.unlink(missing_ok=True)  # so that no interruption leaves it beside another file
        draft.replace(path)
        with atomic_write(record) as file:
            file.write(json.dumps(known, indent=1) + "\n")
        changed = []
    stale = [why for value in data.values() if isinstance(value, Kept) for why in value.stale]
    if not known["sources"]:
        stale.append(f"{path.name} has no record of how it was made")
    elif changed:
        stale.append(f"{path.name} was made before a change to {', '.join(changed)}")
    wall, cpu = (known.get(name, float("nan")) for name in ("seconds", "cpu_seconds"))
    return Kept(path, wall, cpu, tuple(dict.fromkeys(stale)))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _fingerprint(value: Any) -> str:
    if isinstance(value, Kept):
        value = value.path
    return _contents(value, set()) if isinstance(value, Path) else _digest(repr(value).encode())


def _contents(path: Path, without: set[Path]) -> str:
    """A digest of a file, or of the names and contents of the files under a folder."""
    if not path.is_dir():
        if path.suffix == ".py":
            return _program(path.read_bytes())
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    parts = [
        (part.name, _contents(part, without))
        for part in sorted(path.iterdir())
        if not part.name.startswith((".", "__pycache__")) and part.resolve() not in without
    ]
    return _digest(repr(parts).encode())


@cache
def _program(source: bytes) -> str:
    """A digest of what a Python file does, whatever its comments, docstrings and layout."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return _digest(ast.unparse(tree).encode())
