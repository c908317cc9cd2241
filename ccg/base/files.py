"""Reading text and writing files, the same way in every package."""

import gzip
import os
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ccg.errors import InputError

StrPath = str | os.PathLike[str]


def read_lines(path: StrPath, *, keep_ends: bool = False) -> Iterator[tuple[int, str]]:
    """Yield (line number, line) from UTF-8 text, a `.gz` file or `-`, standard input."""
    number = 0
    opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
    source, options = (sys.stdin.fileno(), {"closefd": False}) if path == "-" else (path, {})
    try:
        # Escaping bad bytes, then refusing them, lets the error name the right line.
        with opener(
            source, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="", **options
        ) as lines:
            for number, line in enumerate(lines, 1):
                line.encode()
                yield number, line if keep_ends else line.rstrip("\r\n")
    except UnicodeEncodeError:
        raise InputError("this is not UTF-8 text; save the file as UTF-8", path, number) from None
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError("this is not a whole gzip file; fetch it again", path) from None
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}; check the path", path) from None


@contextmanager
def atomic_write(path: StrPath, mode: str = "w") -> Iterator[IO[Any]]:
    """Open `path` for writing ("w" or "wb"); it changes only if the block ends normally."""
    target = Path(path).resolve()
    # A device or pipe, such as /dev/stdout, must be written to, not replaced.
    direct = Path(path).exists() and not Path(path).is_file()
    draft = Path(path) if direct else target.with_name(f".{uuid.uuid4().hex}.part")
    opener: Any = gzip.open if mode == "w" and target.suffix.lower() == ".gz" else open
    try:
        file = opener(draft, "wt", encoding="utf-8") if mode == "w" else opener(draft, mode)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}; choose another path", path) from None
    try:
        with file:
            yield file
        if not direct:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    finally:
        if not direct:
            draft.unlink(missing_ok=True)
