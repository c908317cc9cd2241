"""Scorers, significance tests, data, experiments and benchmarks.

`score_files` compares two corpora; `score` and the three `score_*` functions compare sentences.
`paired_bootstrap` and `interval` take what those return. See docs/scoring.md.
"""

# Lazy, so that `rolecall score` starts without numpy.
lazy from evaluation.scoring import (
    Counts,
    Score,
    Scores,
    score,
    score_files,
    score_head_in_span,
    score_heads,
    score_spans,
)
lazy from evaluation.significance import interval, paired_bootstrap

__all__ = [
    "Counts",
    "Score",
    "Scores",
    "interval",
    "paired_bootstrap",
    "score",
    "score_files",
    "score_head_in_span",
    "score_heads",
    "score_spans",
]
