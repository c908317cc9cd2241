"""Files in and pictures out: one module a format."""

from pathlib import Path

from ccg.base.files import StrPath

FORMATS = ("pretty", "jsonl", "auto", "deps", "latex", "html")
# `auto` keeps the given trees, and `auto-tags` parses their supertags afresh.
INPUT_FORMATS = ("stagged", "jsonl", "auto", "auto-tags", "chart", "text")

_EXTENSIONS = {
    **dict.fromkeys((".stagged", ".supertagged"), "stagged"),
    **dict.fromkeys((".jsonl", ".json", ".ndjson"), "jsonl"),
    **dict.fromkeys((".chart", ".charts"), "chart"),
    ".auto": "auto",
}


def input_format(path: StrPath) -> str:
    """The format that a file's extension names; any other file is text."""
    name = Path(str(path).lower().removesuffix(".gz"))
    return _EXTENSIONS.get(name.suffix, "text")
