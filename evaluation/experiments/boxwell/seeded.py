"""The rows that need no treebank at all: models trained from the seed lexicon and the roles."""

from dataclasses import replace
from pathlib import Path

from ccg import Parser
from ccg.base.progress import Progress
from evaluation.data.datasets import strip
from evaluation.experiments.boxwell.corpora import Corpus, Split
from evaluation.experiments.boxwell.roles import LEARNED, Outputs
from evaluation.experiments.boxwell.store import stored
from evaluation.experiments.boxwell.supertags import GRAMMAR
from evaluation.report import Report
from evaluation.scoring import score_head_in_span
from evaluation.significance import paired_bootstrap
from srl import Labeller
from srl.brutus import write_lattices
from srl.methods import model_class
from srl.model import TrainOptions
from supertag import SeedLexicon


def run_seeded(corpus: Corpus, folder: Path, progress: Progress) -> list[Outputs]:
    """Label each test split. On EWT only the bundled model does, which learned from EWT train."""
    train = [replace(sentence, tree=None) for sentence in corpus.train.sentences]

    def trained(method: str, minimise: bool = False) -> Labeller:
        name = f"{corpus.key}-{method}{'-minimised' * minimise}"
        code = [Parser, SeedLexicon, model_class(method)]
        sources = GRAMMAR.text, SeedLexicon.load("english").text, train
        path = stored(folder, name, ".rolecall", code, sources)
        if not path.exists():
            chart = stored(folder, name, ".chart", code, sources) if minimise else None
            if chart:
                write_lattices(train, chart, progress=progress, minimise=True)
            Labeller.train(train, TrainOptions(method, charts=chart), progress).save(path)
        return Labeller.load(path)

    if corpus.key == "ewt":
        labellers = {("seed lexicon", "forest"): Labeller.load()}
    else:
        labellers = {
            ("seed lexicon", LEARNED): trained("c-dep+"),
            ("seed lexicon, minimised", LEARNED): trained("c-dep+", minimise=True),
            ("seed lexicon", "forest"): trained("forest"),
        }
    return [
        {key: list(labeller.label(strip(test.sentences))) for key, labeller in labellers.items()}
        for test in corpus.tests
    ]


def report_minimisation(report: Report, test: Split, outputs: Outputs) -> None:
    minimised, plain = (
        score_head_in_span(test.sentences, outputs[condition, LEARNED], count_predicate=True)
        for condition in ("seed lexicon, minimised", "seed lexicon")
    )
    report.claim(
        "Not the paper's: minimisation helps a seed lexicon, in F1",
        paired_bootstrap(minimised, plain),
    )
