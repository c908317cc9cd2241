"""Inducing supertags from an oracle dictionary, and the tables about them."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ccg.base.files import atomic_write
from ccg.base.progress import Progress
from evaluation.experiments.boxwell import published
from evaluation.report import Report
from evaluation.significance import paired_bootstrap
from evaluation.store import keep
from supertag import TagDictionary, TaggedSentence, induce

CUTOFFS = {"no cutoff": 0.0, "10% cutoff": 0.1}
STARTS = {"EM": "uniform", "EM_GI": "grammar"}
_TIME_LIMIT = 60.0

Tags = Sequence[Sequence[str]]
Counts = list[tuple[int, int, int]]


class Induction(NamedTuple):
    """The tags that were induced for a corpus, and how the two integer programs ended."""

    first: Tags  # those of EM alone
    final: Tags
    programs: list[str]


def induction(
    name: str,
    gold: list[TaggedSentence],
    cutoff: float,
    start: str,
    folder: Path,
    progress: Progress,
) -> Induction:
    """Run EM, both programs and the alternating EM, or read an earlier run's tags."""

    def make(path: Path) -> None:
        found = induce(
            [sentence.words for sentence in gold],
            TagDictionary.from_tagged(gold, cutoff),
            start=start,
            minimise="exact",
            time_limit=_TIME_LIMIT,
            progress=progress,
        )
        assert found.minimised is not None
        first, final = ([sentence.tags for sentence in x] for x in (found.first, found.tagged))
        with atomic_write(path) as file:
            json.dump(
                [first, final, [str(found.minimised.cover), str(found.minimised.paths)]], file
            )

    kept = keep(
        folder / f"{name}-{start}-{100 * cutoff:.0f}.tags",
        make,
        code=["ccg", "supertag", "evaluation/experiments/boxwell/supertags.py"],
        data={"corpus": gold},
    )
    return Induction(*json.loads(kept.path.read_bytes()))


def inductions(
    name: str, gold: list[TaggedSentence], folder: Path, progress: Progress
) -> dict[tuple[str, str], Induction]:
    return {
        (dictionary, method): induction(name, gold, cutoff, start, folder, progress)
        for dictionary, cutoff in CUTOFFS.items()
        for method, start in STARTS.items()
    }


def accuracy_counts(
    gold: list[TaggedSentence], tags: Tags, words: set[str] | None = None
) -> Counts:
    """Count each sentence's right tags, on `words` or on all, as rows for the bootstrap."""
    rows = []
    for sentence, guesses in zip(gold, tags, strict=True):
        right = [
            tag == guess
            for word, tag, guess in zip(*sentence, guesses, strict=True)
            if words is None or word in words
        ]
        rows.append((sum(right), len(right), len(right)))
    return rows


def _percent(counts: Counts) -> float | None:
    total = sum(row[2] for row in counts)
    return 100 * sum(row[0] for row in counts) / total if total else None


def report_accuracy(
    report: Report, gold: list[TaggedSentence], runs: dict[tuple[str, str], Induction]
) -> None:
    """Add the table of the four methods under both dictionaries, and test the claims about them."""
    rows, counts = [], {}
    for (dictionary, start), run in runs.items():
        entries = TagDictionary.from_tagged(gold, CUTOFFS[dictionary]).entries
        ambiguous = {word for word, tags in entries.items() if len(tags) > 1}
        for method, tags in ((start, run.first), (f"{start}+IP", run.final)):
            counts[dictionary, method] = accuracy_counts(gold, tags)
            paper = (dictionary, method) == ("no cutoff", "EM_GI+IP")
            rows.append(
                [
                    dictionary,
                    method,
                    _percent(counts[dictionary, method]),
                    _percent(accuracy_counts(gold, tags, ambiguous)),
                    published.AMBIGUOUS_ACCURACY if paper else None,
                    *(run.programs if method != start else (None, None)),
                ]
            )
    tokens = sum(len(sentence.words) for sentence in gold)
    size = len({tag for sentence in gold for tag in sentence.tags})
    report.table(
        f"Supertag accuracy on {tokens:,} tokens with {size:,} categories",
        [
            "Dictionary",
            "Method",
            "All",
            "Ambiguous",
            "Paper, ambiguous",
            "Cover",
            "Added for paths",
        ],
        rows,
    )
    for claim, dictionary, better, worse in (
        ("The grammar-informed start helps", "no cutoff", "EM_GI", "EM"),
        ("Minimisation helps", "no cutoff", "EM+IP", "EM"),
        ("Minimisation helps the informed start too", "no cutoff", "EM_GI+IP", "EM_GI"),
    ):
        report.claim(
            f"{claim}: accuracy of {better} over {worse}, {dictionary}",
            paired_bootstrap(counts[dictionary, better], counts[dictionary, worse]),
        )


def report_the(
    report: Report, gold: list[TaggedSentence], runs: dict[tuple[str, str], Induction]
) -> None:
    """Add the paper's table of the categories of "the", with those that EM_GI+IP induces."""
    taggings = [[s.tags for s in gold], *(runs[name, "EM_GI"].final for name in CUTOFFS)]
    counts = [
        Counter(
            tag.replace("[nb]", "")
            for sentence, tags in zip(gold, tagging, strict=True)
            for word, tag in zip(sentence.words, tags, strict=True)
            if word == "the"
        )
        for tagging in taggings
    ]
    shown = dict.fromkeys([*published.THE, *(tag for c in counts for tag, _ in c.most_common(3))])
    report.table(
        'The categories of "the"',
        ["Category", "Paper, gold", "Gold", *(f"Induced, {name}" for name in CUTOFFS)],
        [
            *([f"`{tag}`", published.THE.get(tag), *(c[tag] for c in counts)] for tag in shown),
            ["Distinct categories", published.THE_CATEGORIES, *map(len, counts)],
        ],
    )
