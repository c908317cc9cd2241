"""The rows that need no treebank at all: `c-dep+`, trained from a seed lexicon and the roles."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ccg.base.progress import Progress
from evaluation.data.datasets import strip
from evaluation.experiments.boxwell.corpora import Corpus
from evaluation.experiments.boxwell.roles import CODE, LEARNED
from evaluation.experiments.boxwell.setups import DEFAULT, LEXICON
from evaluation.experiments.boxwell.tally import Results, Row, Tally
from evaluation.store import keep
from srl import Labeller
from srl.brutus import write_lattices
from srl.model import TrainOptions

SEEDED, MINIMISED = "seed lexicon", "seed lexicon, minimised"


def run_seeded(corpus: Corpus, folder: Path, progress: Progress) -> list[Results]:
    """Score each test split."""
    train = [replace(sentence, tree=None) for sentence in corpus.train.sentences]

    def trained(minimise: bool) -> Labeller:
        def make(path: Path) -> None:
            with tempfile.TemporaryDirectory() as scratch:
                chart = Path(scratch, "lattices.chart")
                write_lattices(train, chart, LEXICON, progress, minimise=minimise)
                Labeller.train(train, TrainOptions("c-dep+", charts=chart), progress).save(path)

        kept = keep(
            folder / f"{corpus.key}-seeded{'-minimised' * minimise}.rolecall",
            make,
            code=[*CODE, "srl/labeller.py", "evaluation/experiments/boxwell/seeded.py"],
            data={"corpus": train, "seed": LEXICON.parent},
        )
        return Labeller.load(kept.path)

    labellers = {SEEDED: trained(False), MINIMISED: trained(True)}
    return [
        {
            Row(name, LEARNED, DEFAULT): Tally.of(
                test.sentences, list(labeller.label(strip(test.sentences)))
            )
            for name, labeller in labellers.items()
        }
        for test in corpus.tests
    ]
