"""Section 6 of the paper: labelling local arguments from gold trees, with six feature sets."""

import numpy as np

from ccg.base.progress import Progress
from evaluation.experiments.chen_rambow.corpora import GRAMMARS, SEM, SYNT, Split, Trial
from evaluation.report import Report
from evaluation.significance import paired_bootstrap
from srl.ltag.decision_tree import DecisionTree
from srl.ltag.predicates import Predicates
from supertag.treebank import Tree

# Each set also has the head words of the predicate and the argument.
FEATURE_SETS = {
    "GP0": ("phrase type", "position", "path", "voice"),
    "GP1": ("phrase type", "position", "supertag path", "voice"),
    "SURFACE": ("ssubcat", "srole"),
    "DEEP": ("dsubcat", "drole"),
    "SEMANTIC": ("semsubcat", "drole"),
    "SUPERTAG": ("predicate supertag", "argument supertag", "drole"),
}
# Error rates with (SYNT-TAG, SEM-TAG). The paper has one figure for each of GP0 and GP1.
PUBLISHED = {
    "GP0": (10.0, 10.0),
    "GP1": (9.7, 9.7),
    "SURFACE": (7.6, 8.2),
    "DEEP": (6.5, 6.5),
    "SEMANTIC": (None, 1.9),
    "SUPERTAG": (7.4, 2.8),
}
_CLAIMS = [
    (("GP1", SYNT), ("GP0", SYNT)),
    (("SURFACE", SYNT), ("GP0", SYNT)),
    (("DEEP", SYNT), ("SURFACE", SYNT)),
    (("DEEP", SYNT), ("GP0", SYNT)),
    (("DEEP", SYNT), ("SUPERTAG", SYNT)),
    (("SUPERTAG", SEM), ("DEEP", SEM)),
    (("SEMANTIC", SEM), ("SUPERTAG", SEM)),
]


def _descent(tree: Tree, word: int) -> list[Tree]:
    nodes = [tree]
    while nodes[-1].children:
        nodes.append(next(child for child in nodes[-1].children if child.start <= word < child.end))
    return nodes


def tree_path(tree: Tree, predicate: int, word: int) -> str:
    """Gildea and Palmer's path, up from a predicate and down to the phrase that holds `word`."""
    up, down = _descent(tree, predicate), _descent(tree, word)
    shared = sum(a is b for a, b in zip(up, down, strict=False))
    return "↑".join(node.label for node in reversed(up[shared - 1 :])) + f"↓{down[shared].label}"


def features(split: Split, grammar: str, trial: Trial, predicates: Predicates) -> dict[str, str]:
    parse = split.parses[grammar][trial.sentence]
    predicate, word, _, _, node, _ = trial.candidate
    syntax, frame = parse.syntax(predicate), parse.frames[predicate]
    return {
        "predicate": predicates.lemma(parse, predicate),
        "argument": parse.words[word],
        "phrase type": syntax.nodes[node].label,
        "position": "before" if word < predicate else "after",
        "path": tree_path(split.extracted[trial.sentence].tree, predicate, word),
        "voice": "passive" if frame.passive else "active",
        "supertag path": syntax.nodes[node].path,
        "ssubcat": syntax.surface_frame,
        "srole": syntax.surface_roles[node],
        "dsubcat": syntax.deep_frame,
        "drole": syntax.deep_roles[node],
        "semsubcat": syntax.semantic_frame,
        "predicate supertag": frame.text,
        "argument supertag": parse.frames[word].text,
    }


def report_gold(report: Report, train: Split, test: Split, progress: Progress) -> None:
    predicates = Predicates.learn(train.sentences, train.parses[SYNT])
    labels = [trial.argument.role for trial in train.trials]
    sentences = [trial.sentence for trial in test.trials]
    totals = np.bincount(sentences)
    counts: dict[tuple[str, str], np.ndarray] = {}
    earlier: dict[str, list[list[list[str]]]] = {}
    for grammar in GRAMMARS:
        described = [[features(s, grammar, t, predicates) for t in s.trials] for s in (train, test)]
        for name, own in FEATURE_SETS.items():
            if (name, grammar) == ("SEMANTIC", SYNT):
                continue
            columns = "predicate", "argument", *own
            rows = [[[values[c] for c in columns] for values in part] for part in described]
            if earlier.setdefault(name, rows) == rows and (name, SYNT) in counts:
                counts[name, grammar] = counts[name, SYNT]  # the grammars differ only in roles
            else:
                found = DecisionTree.train(rows[0], labels).predict(rows[1])
                right = [r == t.argument.role for (r, _), t in zip(found, test.trials, strict=True)]
                correct = np.bincount(sentences, right).astype(int)
                counts[name, grammar] = np.column_stack([correct, totals, totals])
            progress("Growing decision trees", len(counts), 2 * len(FEATURE_SETS) - 1)

    def error(name: str, grammar: str) -> float | None:
        found = counts.get((name, grammar))
        return None if found is None else 100 * (1 - found[:, 0].sum() / totals.sum())

    report.table(
        f"Roles from gold trees: error in percent on {len(test.trials):,} local arguments",
        ["Features", SYNT, "Paper", SEM, "Paper"],
        [[n, error(n, SYNT), synt, error(n, SEM), sem] for n, (synt, sem) in PUBLISHED.items()],
    )
    for better, worse in _CLAIMS:
        comparison = paired_bootstrap(counts[better], counts[worse])
        report.claim(f"{better[0]} beats {worse[0]} ({better[1]})", comparison)
