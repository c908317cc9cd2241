"""Section 7 of the paper: supertagging, dependency analysis and roles, from words alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ccg.base.progress import Progress
from evaluation.experiments.chen_rambow.corpora import GRAMMARS, SEM, SYNT, Split, is_counted
from evaluation.report import Report
from evaluation.scoring import Counts
from evaluation.significance import paired_bootstrap
from srl.ltag import TagModel
from srl.ltag.candidates import Parse
from supertag.ltag import DependencyAnalyzer, tree_frame
from supertag.treebank.english import PUNCTUATION

PUBLISHED_TAGGING = {SYNT: 80.3, SEM: 76.3}
# What is checked beside the role and its predicate: (the head word, the boundaries).
CHECKS = {
    "base + arg": (True, False),
    "base + bnd": (False, True),
    "base + bnd + arg": (True, True),
}
PUBLISHED_ROLES = {  # P / R / F, for each of CHECKS
    SYNT: ("75 / 65 / 70", "55 / 48 / 51", "55 / 48 / 51"),
    SEM: ("84 / 39 / 53", "61 / 28 / 38", "61 / 28 / 38"),
}


def total(counts: Sequence[Sequence[int]]) -> Counts:
    return Counts(*np.sum(counts, axis=0).tolist())


def _matches(gold: set[tuple], predicted: set[tuple]) -> tuple[int, int, int]:
    return len(gold & predicted), len(predicted), len(gold)


def tagging_accuracy(
    gold: Sequence[Parse], tagged: Sequence[Sequence[str]], *, punctuation: bool = True
) -> float:
    right = [
        frame.text == guess
        for parse, guesses in zip(gold, tagged, strict=True)
        for frame, guess in zip(parse.frames, guesses, strict=True)
        if punctuation or frame.pos not in PUNCTUATION
    ]
    return 100 * sum(right) / len(right)


def most_frequent_tags(train: Sequence[Parse], test: Sequence[Parse]) -> list[list[str]]:
    """Each word's commonest frame; an unseen word gets the commonest of all."""
    seen: dict[str | None, Counter[str]] = defaultdict(Counter)
    for parse in train:
        for word, frame in zip(parse.words, parse.analysis.frames, strict=True):
            seen[word][frame] += 1
            seen[None][frame] += 1
    best = {word: frames.most_common(1)[0][0] for word, frames in seen.items()}
    return [[best.get(word, best[None]) for word in parse.words] for parse in test]


def dependency_f1(gold: Sequence[Parse], tagged: Sequence[Sequence[str]]) -> float:
    """The LDA's score. Both words need the right POS; leaves that are punctuation are left out."""
    analyzer = DependencyAnalyzer(sorted({frame for frames in tagged for frame in frames}))
    counts = []
    for parse, found in zip(gold, analyzer.analyse(tagged), strict=True):
        scored = [w for w, f in enumerate(parse.frames) if f.pos not in PUNCTUATION or f.slots]
        links = [
            {
                (word, head, tree_frame(frames[word]).pos, tree_frame(frames[head]).pos)
                for word in scored
                if (head := heads[word]) >= 0
            }
            for frames, heads, _ in (parse.analysis, found)
        ]
        counts.append(_matches(*links))
    return total(counts).f1


def role_counts(model: TagModel, parses: Sequence[Parse], test: Split) -> dict[str, list[tuple]]:
    """For each of CHECKS, each sentence's (correct, predicted, gold) local arguments."""
    gold: list[list[tuple]] = [[] for _ in parses]
    for number, candidate, argument in test.trials:
        gold[number].append((candidate.predicate, argument.role, candidate.word, argument[1:3]))
    predicted: list[list[tuple]] = [[] for _ in parses]
    frames = [(n, frame.predicate) for n, s in enumerate(test.sentences) for frame in s.frames]
    labelled = model.arguments([(parses[number], predicate) for number, predicate in frames])
    for (number, predicate), found in zip(frames, labelled, strict=True):
        predicted[number] += [
            (predicate, argument.role, candidate.word, argument[1:3])
            for candidate, argument in found
            if is_counted(argument.role)
        ]

    def checked(items: list[tuple], head: bool, bounds: bool) -> set[tuple]:
        return {(p, role, head and word, bounds and span) for p, role, word, span in items}

    return {
        name: [
            _matches(checked(right, *check), checked(guessed, *check))
            for right, guessed in zip(gold, predicted, strict=True)
        ]
        for name, check in CHECKS.items()
    }


def report_raw(report: Report, train: Split, test: Split, progress: Progress) -> None:
    words = [sentence.words for sentence in test.sentences]
    columns, roles = [], {}
    for grammar in GRAMMARS:
        known, gold = train.parses[grammar], test.parses[grammar]
        model = TagModel.from_parses(
            train.sentences, known, grammar == SEM, distant=False, progress=progress
        )
        parses = model.parse(words)
        tagged, plain = (
            [p.analysis.frames for p in parses],
            model.tagger.without_neighbours().tag(words),
        )
        roles[grammar] = role_counts(model, parses, test)
        published = PUBLISHED_TAGGING[grammar]
        figures = {
            "Supertags: most frequent tag": (
                tagging_accuracy(gold, most_frequent_tags(known, gold)),
                None,
            ),
            "Supertags: the paper's trigram model": (tagging_accuracy(gold, plain), published),
            "Supertags: with neighbours (the default)": (tagging_accuracy(gold, tagged), published),
            "The same, without punctuation": (
                tagging_accuracy(gold, tagged, punctuation=False),
                None,
            ),
            "LDA F1: gold supertags": (
                dependency_f1(gold, [p.analysis.frames for p in gold]),
                None,
            ),
            "LDA F1: the paper's trigram model": (dependency_f1(gold, plain), "70s"),
            "LDA F1: with neighbours": (dependency_f1(gold, tagged), "70s"),
        }
        columns.append(figures)
    report.table(
        "Supertagging accuracy and dependency analysis",
        ["", SYNT, "Paper", SEM, "Paper"],
        [[name, *columns[0][name], *columns[1][name]] for name in columns[0]],
    )
    rows = []
    for grammar, title in ((SEM, SEM), (SYNT, f"{SYNT} + DEEP")):
        for check, paper in zip(CHECKS, PUBLISHED_ROLES[grammar], strict=True):
            found = total(roles[grammar][check])
            rows.append([title, check, found.p, found.r, found.f1, paper])
    columns_shown = ["System", "Checked", "P", "R", "F", "Paper: P / R / F"]
    report.table("Roles from words: local numbered arguments", columns_shown, rows)
    for check in list(CHECKS)[:2]:
        comparison = paired_bootstrap(roles[SYNT][check], roles[SEM][check])
        report.claim(f"Two steps beat SEM-TAG alone ({check})", comparison)
