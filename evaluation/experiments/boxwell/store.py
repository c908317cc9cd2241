"""Chart files and models kept between runs. A file's name is a digest of what it was made from."""

import hashlib
import inspect
from pathlib import Path
from typing import Any


def stored(folder: Path, name: str, suffix: str, code: list[Any], *data: Any) -> Path:
    """Name a file made from `data` by the packages that define the objects in `code`.

    Files of that name that were made from anything else are removed.
    """
    digest = hashlib.sha256(repr(data).encode())
    for item in code:
        package = Path(inspect.getfile(item)).parent
        for source in sorted(package.glob("*.py")):
            digest.update(source.read_bytes())
    path = folder / f"{name}.{digest.hexdigest()[:12]}{suffix}"
    folder.mkdir(parents=True, exist_ok=True)
    for stale in set(folder.glob(f"{name}.{'?' * 12}{suffix}")) - {path}:
        stale.unlink()
    return path
