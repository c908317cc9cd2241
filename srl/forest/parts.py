"""The parts of a model, made from its saved form."""

from typing import Any

from ccg.base.arrayfile import Arrays
from srl.forest.decoding.calibration import Calibration
from srl.forest.decoding.constraints import Constraints
from srl.forest.decoding.labelling import BatchLabeller
from srl.forest.decoding.scores import Scorer
from srl.forest.inventory.senses import Senses
from srl.forest.inventory.vocabulary import Vocabulary
from srl.forest.scorers.network import Network, NetworkScorer
from srl.forest.scorers.storage import under, unpack
from srl.forest.settings import Architecture, Decoding
from srl.forest.syntax.grammar import LearnedGrammar

SYNTAX = "syntax/"  # begins the names of the grammar's arrays


def make_network(meta: dict[str, Any], arrays: Arrays) -> Network:
    vocabulary = Vocabulary(meta["tables"], Senses(**meta["senses"]), meta["vectors"])
    vectors = unpack(arrays, "vectors/")["table"]
    return Network(Architecture(**meta["architecture"]), vocabulary, vectors, meta["cues"])


def make_labeller(meta: dict[str, Any], arrays: Arrays, network: Network) -> BatchLabeller:
    """A model whose grammar is not learned yet has no "syntax"."""
    members, vocabulary = range(network.shape.members), network.vocabulary
    scorers: list[Scorer] = [NetworkScorer(network, unpack(arrays, f"{k}/")) for k in members]
    syntax = meta.get("syntax")
    return BatchLabeller(
        scorers,
        vocabulary,
        Decoding(**meta["decoding"]),
        Constraints(*meta["constraints"]),
        Calibration(*meta["calibration"]),
        LearnedGrammar(syntax, under(arrays, SYNTAX), vocabulary) if syntax else None,
    )
