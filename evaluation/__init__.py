"""Scorers, significance tests, data, experiments and benchmarks.

`score_files` compares two corpora; `score` and the three `score_*` functions compare sentences.
`paired_bootstrap` and `interval` take what those return. See docs/scoring.md.
"""

from importlib import import_module
from typing import Any

# Imported on demand, so that `rolecall score` starts without numpy.
_HOMES = {
    "Counts": "scoring",
    "Score": "scoring",
    "Scores": "scoring",
    "score": "scoring",
    "score_files": "scoring",
    "score_head_in_span": "scoring",
    "score_heads": "scoring",
    "score_spans": "scoring",
    "interval": "significance",
    "paired_bootstrap": "significance",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
