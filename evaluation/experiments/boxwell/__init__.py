"""Every experiment of Boxwell et al. (2011), with the published figures beside ours."""

from pathlib import Path

from ccg.base.files import StrPath
from ccg.base.progress import Progress, silent
from evaluation.experiments.boxwell import claims, corpora, roles, seeded, supertags
from evaluation.report import Report


def run(out_dir: StrPath = "results", progress: Progress = silent) -> Path:
    """Write boxwell.md and boxwell.json. What is made stays in `out_dir`/boxwell."""
    folder = Path(out_dir, "boxwell")
    report = Report("boxwell", "Boxwell et al. (2011), reproduced")
    report.text(
        "A role is right if its head lies in a gold span with that role. P, R and F1 count the "
        "predicate, as the paper does; the last column counts arguments alone. Only the "
        "seed lexicon's rows are treebank-free: in the others the supertags, their dictionary or "
        "the heads of roles come from trees."
    )
    for title, read in (
        ("The WSJ sample", corpora.wsj_sample),
        ("The verbs of EWT", corpora.ewt),
        ("CCGbank and PropBank I", corpora.ccgbank),
    ):
        with report.section(title):
            report_corpus(report, read(progress), folder, progress)
    for title, language in (("English", "en"), ("Italian", "it")):
        with report.section(f"The Parallel Meaning Bank, {title}"):
            gold = corpora.meaning_bank(language)
            runs = supertags.inductions(f"pmb-{language}", gold, folder, progress)
            supertags.report_accuracy(report, gold, runs)
    return report.write(out_dir)


def report_corpus(report: Report, corpus: corpora.Corpus, folder: Path, progress: Progress) -> None:
    """Run all the experiments on one corpus with trees and roles."""
    report.table(
        "Data; the first split is for training",
        ["Split", "Sentences", "With a derivation, and used", "Predicates", "Complements from"],
        [
            [
                split.name,
                split.read,
                len(split.sentences),
                sum(len(sentence.frames) for sentence in split.sentences),
                "roles" if split.complements_from_roles else "function tags",
            ]
            for split in (corpus.train, *corpus.tests)
        ],
    )
    gold = corpus.train.supertagged
    runs = supertags.inductions(corpus.key, gold, folder, progress)
    results = roles.run_models(corpus, runs, folder, progress)
    if corpus.extras:
        for outputs, more in zip(results, seeded.run_seeded(corpus, folder, progress), strict=True):
            outputs |= more
    for test, outputs in zip(corpus.tests, results, strict=True):
        claims.report_all(report, test.name, outputs, corpus.extras)
    supertags.report_the(report, gold, runs)
    supertags.report_accuracy(report, gold, runs)
