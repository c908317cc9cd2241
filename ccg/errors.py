"""The errors that are the user's to fix. Anything else is a bug and keeps its traceback."""

from os import PathLike


class RolecallError(Exception):
    """A failure with a one-line message that names the cause and the remedy."""


class InputError(RolecallError, ValueError):
    """Bad input, shown as ``file:line: message`` where the place is known."""

    def __init__(
        self, message: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(message, path, line)
        self.message, self.path, self.line = message, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.message if self.line is None else f"line {self.line}: {self.message}"
        name = "standard input" if self.path == "-" else self.path
        place = name if self.line is None else f"{name}:{self.line}"
        return f"{place}: {self.message}"
