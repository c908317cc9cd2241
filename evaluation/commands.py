"""Whole jobs, one call each: score two files, whether they hold roles or CCG parses."""

from collections.abc import Callable
from typing import Any

from ccg.base.files import StrPath
from ccg.errors import InputError
from evaluation.parses import PARSE_FORMATS, parse_format, score_parse_files
from evaluation.scoring import score_files


def score_any(
    gold: StrPath,
    predicted: StrPath,
    gold_format: str | None,
    predicted_format: str | None,
    count_predicate: bool,
    on_skip: Callable[[InputError], None],
) -> Any:
    """Scores with `to_json` and `tables`. A format that is None is told by the file."""
    formats = gold_format or parse_format(gold), predicted_format or parse_format(predicted)
    if any(format in PARSE_FORMATS for format in formats):
        return score_parse_files(gold, predicted, gold_format, predicted_format)
    return score_files(
        gold,
        predicted,
        gold_format=gold_format,
        predicted_format=predicted_format,
        count_predicate=count_predicate,
        on_skip=on_skip,
    )
