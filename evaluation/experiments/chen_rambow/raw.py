"""Section 7 of the paper: supertagging, dependency analysis and roles, from words alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ccg.base.progress import Progress
from evaluation.experiments.chen_rambow.corpora import SEM, SYNT, Split, is_counted
from evaluation.report import Report
from evaluation.scoring import add_counts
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
# The supertagger, and where the predicates come from. The first is the paper's condition.
CONDITIONS = PAPERS, _, _ = ("trigram", "found"), ("trigram", "given"), ("neighbours", "given")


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
    return add_counts(counts).f1


def predicates_of(model: TagModel, parse: Parse, grammar: str) -> Sequence[int]:
    """SEM-TAG's are the words whose frames have roles, so all may be asked for their arguments."""
    return range(len(parse.words)) if grammar == SEM else model.predicates.find(parse)


def role_counts(
    model: TagModel, parses: Sequence[Parse], predicates: Sequence[Sequence[int]], test: Split
) -> dict[str, list[tuple]]:
    """For each of CHECKS, each sentence's (correct, predicted, gold) local arguments."""
    gold: list[list[tuple]] = [[] for _ in parses]
    for number, candidate, argument in test.trials:
        gold[number].append((candidate.predicate, argument.role, candidate.word, argument[1:3]))
    predicted: list[list[tuple]] = [[] for _ in parses]
    frames = [(number, word) for number, words in enumerate(predicates) for word in words]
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


class System:
    """One grammar's model, and its parses of a test split by each supertagger."""

    def __init__(self, grammar: str, train: Split, test: Split, progress: Progress) -> None:
        self.grammar, self.train, self.test = grammar, train, test
        self.name = grammar if grammar == SEM else f"{grammar} + DEEP"
        self.model = TagModel.from_parses(
            train.sentences, train.parses[grammar], grammar == SEM, distant=False, progress=progress
        )
        words, tagger = [sentence.words for sentence in test.sentences], self.model.tagger
        self.tagged = {
            "trigram": tagger.without_neighbours().tag(words),
            "neighbours": tagger.tag(words),
        }

    def syntax(self) -> dict[str, tuple[float, float | str | None]]:
        """Our figures for supertags and dependencies, each with the paper's."""
        known, gold = (split.parses[self.grammar] for split in (self.train, self.test))
        plain, near = self.tagged.values()
        published = PUBLISHED_TAGGING[self.grammar]
        return {
            "Supertags: most frequent tag": (
                tagging_accuracy(gold, most_frequent_tags(known, gold)),
                None,
            ),
            "Supertags: the paper's trigram model": (tagging_accuracy(gold, plain), published),
            "Supertags: with neighbours (the default)": (tagging_accuracy(gold, near), None),
            "The same, without punctuation": (
                tagging_accuracy(gold, near, punctuation=False),
                None,
            ),
            "LDA F1: gold supertags": (
                dependency_f1(gold, [p.analysis.frames for p in gold]),
                None,
            ),
            "LDA F1: the paper's trigram model": (dependency_f1(gold, plain), "70s"),
            "LDA F1: with neighbours": (dependency_f1(gold, near), None),
        }

    def roles(self, tagger: str, source: str) -> dict[str, list[tuple]]:
        """The `role_counts` in one of CONDITIONS."""
        pairs = zip(
            self.test.sentences, self.model.analyzer.analyse(self.tagged[tagger]), strict=True
        )
        parses = [Parse(sentence.words, analysis) for sentence, analysis in pairs]
        predicates = [
            sentence.predicates or ()
            if source == "given"
            else predicates_of(self.model, parse, self.grammar)
            for sentence, parse in zip(self.test.sentences, parses, strict=True)
        ]
        return role_counts(self.model, parses, predicates, self.test)


def report_syntax(report: Report, synt: System, sem: System) -> None:
    left, right = synt.syntax(), sem.syntax()
    report.table(
        "Supertagging accuracy and dependency analysis",
        ["", SYNT, "Paper", SEM, "Paper"],
        [[name, *left[name], *right[name]] for name in left],
    )


def report_roles(
    report: Report, synt: System, sem: System, conditions: Sequence[tuple[str, str]] = CONDITIONS
) -> None:
    """Add the scores in each condition, and test the paper's claims in its own."""
    counts = {(c, system): system.roles(*c) for c in conditions for system in (sem, synt)}
    rows = []
    for (condition, system), by_check in counts.items():
        for check, paper in zip(CHECKS, PUBLISHED_ROLES[system.grammar], strict=True):
            found, shown = add_counts(by_check[check]), paper if condition == PAPERS else None
            rows.append([*condition, system.name, check, found.p, found.r, found.f1, shown])
    report.table(
        "Roles from words: local numbered arguments",
        ["Supertagger", "Predicates", "System", "Checked", "P", "R", "F", "Paper: P / R / F"],
        rows,
    )
    two, one = counts[PAPERS, synt], counts[PAPERS, sem]
    for check in list(CHECKS)[:2]:
        claim = f"Two steps beat SEM-TAG alone ({check})"
        report.claim(claim, paired_bootstrap(two[check], one[check]))
    heads, bounds = one["base + arg"], one["base + bnd"]
    report.claim("SEM-TAG finds heads better than boundaries", paired_bootstrap(heads, bounds))
