"""Error analysis of labelled spans: by role, predicate type, distance and boundary."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from evaluation.report import Report
from evaluation.scoring import Counts
from srl.sentence import Argument, Sentence

_COMMON = 50  # arguments; rarer groups are left out of the tables
_DISTANCES = ((1, "next word"), (3, "2 to 3"), (8, "4 to 8"), (10**6, "9 or more"))


def _frames(
    gold: Sequence[Sentence], predicted: Sequence[Sentence]
) -> Iterator[tuple[Sentence, int, Sequence[Argument], Sequence[Argument]]]:
    for sentence, guess in zip(gold, predicted, strict=True):
        found = {frame.predicate: frame.arguments for frame in guess.frames}
        for frame in sentence.frames:
            yield sentence, frame.predicate, frame.arguments, found.get(frame.predicate, ())


def _matches(gold: Argument, found: Argument) -> bool:
    place = gold.head == found.head if gold.start is None else gold[1:3] == found[1:3]
    return place and gold.role == found.role


def calibration_error(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> float:
    """The mean gap between score and precision, in percent, over ten bins of the score."""
    scores, right = np.array(
        [
            (found.score, any(_matches(argument, found) for argument in wanted))
            for *_, wanted, guesses in _frames(gold, predicted)
            for found in guesses
        ]
    ).T
    gaps = np.bincount(np.minimum(scores * 10, 9).astype(int), scores - right)
    return float(100 * np.abs(gaps).sum() / len(scores))


def add_error_tables(
    report: Report, gold: Sequence[Sentence], predicted: Sequence[Sentence]
) -> None:
    """Each `C-` piece counts by itself here."""
    groups: dict[str, dict[str, np.ndarray]] = defaultdict(lambda: defaultdict(lambda: np.zeros(3)))
    misses: Counter[str] = Counter()
    for sentence, predicate, wanted, guesses in _frames(gold, predicted):
        tallies = [(a, (any(_matches(a, g) for g in guesses), 0, 1)) for a in wanted]
        for argument, tally in tallies + [(g, (False, 1, 0)) for g in guesses]:
            gap = max((argument.start or 0) - predicate, predicate + 1 - (argument.end or 0))
            groups["role"][argument.role] += tally
            groups["predicate's POS"][sentence.pos[predicate][:2] if sentence.pos else ""] += tally
            groups["distance"][next(name for most, name in _DISTANCES if gap <= most)] += tally
        misses.update(_miss(a, guesses) for a, (right, *_) in tallies if not right)
    for title, table in groups.items():
        counts = {name: Counts(*map(int, tally)) for name, tally in table.items()}
        rows = [(name, c.gold, c.p, c.r, c.f1) for name, c in counts.items() if c.gold >= _COMMON]
        rows.sort(key=lambda row: -row[1])
        report.table(f"By {title}", ["", "Gold", "P", "R", "F1"], rows)
    shares = [(kind, count, 100 * count / misses.total()) for kind, count in misses.most_common()]
    report.table("Gold arguments that were missed", ["What was given", "Count", "Percent"], shares)


def _miss(argument: Argument, guesses: Sequence[Argument]) -> str:
    if any(argument[1:3] == guess[1:3] for guess in guesses):
        return "the span, with another role"
    words = set(range(argument.start or 0, argument.end or 0))
    touching = [g.role for g in guesses if words.intersection(range(g.start or 0, g.end or 0))]
    if argument.role in touching:
        return "the role, with another boundary"
    return "another role and boundary" if touching else "nothing"
