"""Reading text, listing folders and writing files, the same way in every package."""

import io
import os
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any
lazy import gzip

from ccg.base.nontext import check_text, not_utf8
from ccg.errors import InputError

StrPath = str | os.PathLike[str]

# These stand for an open file, such as the one behind `>> log`, whatever they resolve to.
_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")


def _gzipped(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith(".gz")


@contextmanager
def open_bytes(path: StrPath) -> Iterator[Any]:
    """Open a file, a `.gz` file or `-`, standard input. A failure to read raises `InputError`."""
    if path == "-" and sys.stdin is None:
        raise InputError("it is closed; name a file to read", path)
    try:
        with (
            open(sys.stdin.fileno(), "rb", closefd=False) if path == "-" else open(path, "rb")
        ) as raw:
            yield gzip.GzipFile(fileobj=raw) if _gzipped(path) else raw
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError("this is not a whole gzip file; fetch it again", path) from None
    except OSError as error:
        message = f"cannot read it: {error.strerror or error}; check the path"
        raise InputError(message, path) from None


def decoded(file: IO[bytes]) -> IO[str]:
    """As UTF-8, with bad bytes escaped, so that the reader can tell which line has them."""
    return io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="")


def read_lines(path: StrPath, *, keep_ends: bool = False) -> Iterator[tuple[int, str]]:
    """Yield (line number, line) from UTF-8 text, a `.gz` file or `-`, standard input.

    A file that is plainly something else, such as a PDF, is refused by what it is.
    """
    with open_bytes(path) as file:
        head = file.peek(1)  # one read at most, so a pipe that has sent one line is not held up
        check_text(head, path)
        with decoded(file) as lines:
            for number, line in enumerate(lines, 1):
                if not line.isascii():
                    try:
                        line.encode()
                    except UnicodeEncodeError:
                        raise not_utf8(head, path, number) from None
                yield number, line if keep_ends else line.rstrip("\r\n")


def _refuse(error: InputError) -> None:
    raise error


def files_below(folder: StrPath, on_error: Callable[[InputError], None] = _refuse) -> list[Path]:
    """The files in or below a folder, sorted, but for those with a dot before a name.

    Links are followed. A folder is listed once, under its own name if it has one there, and a link
    back to a folder above is not followed. What cannot be read (a broken link, a pipe, a closed
    folder) raises `InputError`, unless `on_error` takes the error.
    """
    files, seen = [], set(Path(os.path.realpath(folder)).parents)
    waiting = deque([Path(folder)])
    while waiting:
        here = waiting.popleft()
        if (real := Path(os.path.realpath(here))) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(here), key=lambda entry: entry.name)
        except OSError as error:
            on_error(InputError(f"cannot list it: {error.strerror}; check the path", here))
            continue
        for path in (here / entry.name for entry in entries if not entry.name.startswith(".")):
            if path.is_file():
                files.append(path)
            elif path.is_dir():
                (waiting.append if path.is_symlink() else waiting.appendleft)(path)
            else:
                on_error(InputError("this is a broken link, a pipe or a device; move it", path))
    return sorted(files)


def cannot_write(error: OSError, path: StrPath) -> InputError:
    return InputError(f"cannot write it: {error.strerror}; choose another path", path)


@contextmanager
def atomic_write(path: StrPath, mode: str = "w") -> Iterator[IO[Any]]:
    """Open `path` for writing ("w" or "wb"); it changes only if the block ends normally.

    Text is UTF-8, with line ends as they are written, and is gzipped under a `.gz` name.
    """
    name, target = Path(path), Path(os.path.realpath(path))
    # A device or pipe, such as /dev/stdout, must be written to, not replaced.
    direct = _DESCRIPTOR.fullmatch(str(name)) or (name.exists() and not name.is_file())
    draft = name if direct else target.with_name(f".{os.urandom(16).hex()}.part")
    try:
        file: Any = draft.open("ab" if direct else "xb")
    except OSError as error:
        raise cannot_write(error, path) from None
    try:
        with ExitStack() as layers:
            layers.enter_context(file)
            if not direct and target.exists():  # first, so that a private file stays private
                draft.chmod(target.stat().st_mode)
            if mode == "w" and _gzipped(path):
                file = layers.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
            if mode == "w":
                file = layers.enter_context(io.TextIOWrapper(file, "utf-8", newline=""))
            yield file
        if not direct:
            draft.replace(target)
    finally:
        if not direct:
            draft.unlink(missing_ok=True)


def text_output(out: StrPath | IO[str]) -> AbstractContextManager[IO[str]]:
    """An open file as it is, `-` as standard output, and any other path through `atomic_write`."""
    if not isinstance(out, str | os.PathLike):
        return nullcontext(out)
    return nullcontext(sys.stdout) if out == "-" else atomic_write(out)
