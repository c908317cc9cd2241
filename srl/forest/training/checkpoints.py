"""A run's state on disk, saved every so often, so that the same command goes on from there."""

import time
from pathlib import Path
from typing import Any

from ccg.base.arrayfile import Arrays, load_arrays, save_arrays
from ccg.base.files import StrPath
from ccg.base.progress import Progress
from ccg.errors import InputError

_FORMAT = 2
_PERIOD = 60.0  # seconds between saves, unless saving is slow


class Checkpoint:
    def __init__(self, path: StrPath | None, run: str) -> None:
        """`run` is a digest of all that the run's result depends on."""
        self.path, self.run = Path(path) if path else None, run
        self._next = time.monotonic() + _PERIOD

    def load(self, progress: Progress) -> tuple[Any, Arrays] | None:
        """This run's record and arrays. Another run's checkpoint is set aside, not lost."""
        if not (self.path and self.path.exists()):
            return None
        try:
            record, arrays = load_arrays(self.path, "checkpoint", _FORMAT)
        except InputError as error:  # it may be somebody's file, so it is not ours to overwrite
            raise InputError(f"{error.message}, or delete it to start afresh", error.path) from None
        if record["run"] == self.run:
            return record, arrays
        del arrays  # Windows cannot rename a mapped file
        aside = self.path.replace(self.path.with_name(f"{self.path.name}.{record['run'][:8]}"))
        note = f"Starting afresh: the checkpoint was of other data or settings, and is now {aside}"
        progress("training", 0, None, note)
        return None

    @property
    def due(self) -> bool:
        return self.path is not None and time.monotonic() > self._next

    def save(self, record: dict[str, Any], arrays: Arrays) -> None:
        if self.path:
            started = time.monotonic()
            save_arrays(self.path, "checkpoint", _FORMAT, record | {"run": self.run}, arrays)
            self._next = started + max(_PERIOD, 30 * (time.monotonic() - started))
