"""The check, before any work, that a job's outputs can be written and would destroy nothing."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any
lazy from tempfile import TemporaryFile

from ccg.base.files import StrPath, cannot_write, files_below, open_bytes
from ccg.errors import InputError


def check_outputs(outputs: Iterable[StrPath], inputs: Iterable[StrPath]) -> None:
    """Refuse an output that cannot be written, or that is an input or another output too.

    Files are told by what they are, not by name, so links and redirections count: `-` is standard
    output among the outputs, and standard input among the inputs. A folder stands for its files.
    """
    written: dict[object, StrPath] = {}
    for path in outputs:
        name = "standard output" if path == "-" else path
        _check_writable(path)
        if identity := _identity(path, sys.stdout):
            if identity in written:
                raise InputError("two outputs would go to this file; give each its own", name)
            written[identity] = name
    # A file that does not exist yet is in no folder, so a long listing can be spared.
    listed = any(isinstance(identity, tuple) for identity in written)
    for path in inputs if written else ():
        folder = listed and path != "-" and os.path.isdir(path)
        for file in files_below(path, lambda _: None) if folder else [path]:
            target = written.get(_identity(file, sys.stdin))
            if target and not (folder and _holds_arrays(file)):
                raise InputError("this is an input too, and would be lost; write elsewhere", target)


def _holds_arrays(path: StrPath) -> bool:
    """A model or chart file may lie in its corpus's folder, whose reader never takes it."""
    with open_bytes(path) as file:
        return file.read(8) == b"ROLECALL"


def _identity(path: StrPath, standard: Any) -> tuple[int, int] | str | None:
    """A file's device and number, or where a new one would be. None for a pipe or a terminal."""
    try:
        found = os.fstat(standard.fileno()) if path == "-" else os.stat(path)
    except OSError, ValueError, AttributeError:  # no such file; a stream that is closed or no file
        return None if path == "-" else os.path.normcase(os.path.realpath(path))
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def _check_writable(path: StrPath) -> None:
    if path == "-":
        if sys.stdout is None:
            raise InputError("standard output is closed, so the result has nowhere to go")
    elif os.path.isdir(path):
        raise InputError("this is a folder; name a file to write", path)
    elif os.path.isfile(path) or not os.path.exists(path):
        try:
            TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
        except OSError as error:
            raise cannot_write(error, path) from None
