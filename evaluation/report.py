"""An experiment's report, written twice: Markdown for people and JSON for programs."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ccg.base.files import StrPath, atomic_write
from ccg.errors import InputError
from evaluation.data.datasets import MissingCorpus
from evaluation.significance import Comparison, Interval
from evaluation.store import Kept

_MARKUP = str.maketrans({"|": "\\|", "\n": " "})


class Report:
    """Headings, paragraphs, tables and tested claims, in the order that they are added."""

    def __init__(self, name: str, title: str) -> None:
        self.name, self.title = name, title
        self.data: dict[str, Any] = {}  # anything more that the JSON should hold
        self._blocks: list[dict[str, Any]] = []
        self._stale: dict[str, None] = {}  # the reasons, in order

    def heading(self, text: str) -> None:
        self._blocks.append({"kind": "heading", "text": text})

    def text(self, paragraph: str) -> None:
        self._blocks.append({"kind": "text", "text": paragraph})

    def table(
        self, title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], note: str = ""
    ) -> None:
        """A cell is text, a number, None (a dash), an `Interval` or a `Comparison`."""
        cells = [[_plain(cell) for cell in row] for row in rows]
        if any(len(row) != len(columns) for row in cells):
            raise ValueError(f"each row of {title!r} needs {len(columns)} cells")
        self._blocks.append(
            {"kind": "table", "title": title, "columns": list(columns), "rows": cells, "note": note}
        )

    def claim(self, text: str, comparison: Comparison, note: str = "") -> None:
        """Say whether a claim holds. Claims in a row share a table."""
        if not self._blocks or self._blocks[-1]["kind"] != "claims":
            self._blocks.append({"kind": "claims", "claims": []})
        self._blocks[-1]["claims"].append({"claim": text, "test": comparison, "note": note})

    def mark(self, label: str, *sources: Kept) -> str:
        """The label of a row or table, marked if its figures come from something stale."""
        reasons = [why for source in sources for why in source.stale]
        self._stale |= dict.fromkeys(reasons)
        return f"{label} (stale)" if reasons else label

    @contextmanager
    def section(self, title: str) -> Iterator[None]:
        """A heading for the block's results. If a corpus is missing, say so and carry on."""
        self.heading(title)
        try:
            yield
        except MissingCorpus as error:
            self._blocks.append({"kind": "missing", "text": f"Not run: {error}."})

    def markdown(self) -> str:
        stale = [f"Stale: {why}. Delete that file to have it made again." for why in self._stale]
        return "\n\n".join([f"# {self.title}", *map(_render, self._blocks), *stale]) + "\n"

    def write(self, folder: StrPath = "results") -> Path:
        """Write NAME.md and NAME.json, and return the first."""
        page = Path(folder, f"{self.name}.md")
        record = _to_json({"title": self.title, "blocks": self._blocks, **self.data})
        record["stale"] = list(self._stale)
        try:
            page.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make it: {error.strerror}; choose another", folder) from None
        with atomic_write(page) as people, atomic_write(page.with_suffix(".json")) as programs:
            people.write(self.markdown())
            programs.write(json.dumps(record, indent=1, ensure_ascii=False) + "\n")
        return page


def _plain(value: Any) -> Any:
    """Python's own values for numpy's, and None for a figure that is not a number."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _to_json(value: Any) -> Any:
    value = _plain(value)
    if hasattr(value, "to_json"):
        return value.to_json()
    if hasattr(value, "_asdict"):
        verdict = {"holds": value.holds} if isinstance(value, Comparison) else {}
        return _to_json(value._asdict() | verdict)
    if isinstance(value, dict):
        return {key: _to_json(item) for key, item in value.items()}
    return [_to_json(item) for item in value] if isinstance(value, list | tuple) else value


def _cell(value: Any) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.1f}"
        case Interval(figure, low, high):
            return f"{figure:.1f} [{low:.1f}, {high:.1f}]"
        case Comparison(difference, low, high, p_value):
            p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
            return f"{difference:+.1f} [{low:+.1f}, {high:+.1f}], {p}"
    return str(value).translate(_MARKUP)


def _grid(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    rule = [
        "---" if any(isinstance(row[i], str) for row in rows) else "---:"
        for i in range(len(columns))
    ]
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in [columns, rule, *rows])


def _render(block: dict[str, Any]) -> str:
    if block["kind"] == "table":
        title = block["title"] and f"**{block['title']}**"
        parts = [title, _grid(block["columns"], block["rows"]), block["note"]]
        return "\n\n".join(filter(None, parts))
    if block["kind"] == "claims":
        rows = [
            [c["claim"], "holds" if c["test"].holds else "does not hold", c["test"], c["note"]]
            for c in block["claims"]
        ]
        width = 4 if any(row[3] for row in rows) else 3
        columns = ["Claim", "Verdict", "Difference, 95% interval, paired bootstrap", "Note"]
        return _grid(columns[:width], [row[:width] for row in rows])
    return f"## {block['text']}" if block["kind"] == "heading" else block["text"]
