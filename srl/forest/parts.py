"""The parts of a model, made from its saved form."""

from importlib.util import find_spec
from typing import Any

from ccg.base.arrayfile import Arrays, conforms, require, typed, under
from ccg.errors import RolecallError
from srl.forest.decoding.calibration import Calibration
from srl.forest.decoding.constraints import Constraints
from srl.forest.decoding.labelling import BatchLabeller
from srl.forest.decoding.scores import Scorer
from srl.forest.inventory.senses import Senses
from srl.forest.inventory.shelves import with_shelves
from srl.forest.inventory.vocabulary import Vocabulary
from srl.forest.scorers.network import Network, NetworkScorer
from srl.forest.scorers.storage import SavedWeights, unpack
from srl.forest.settings import Architecture, Decoding
from srl.forest.syntax.grammar import LearnedGrammar
lazy from srl.forest.scorers.torch_scorer import TorchScorer

SYNTAX = "syntax/"  # begins the names of the grammar's arrays
_MOST = 1000  # layers or scorers; a damaged count must not fill the memory


def require_torch() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise RolecallError(
            "a pretrained encoder needs PyTorch and transformers; in rolecall's folder, run: "
            "pip install '.[transformers]'"
        )


def make_network(meta: dict[str, Any], arrays: Arrays) -> Network:
    meta = with_shelves(meta, arrays)
    senses, tables = typed(Senses(**meta["senses"])), meta["tables"]
    flags = [tables[name] for name in ("lemmas", "spans", "heads")]
    require(typed(senses.lemmas) and conforms(flags, list[bool]), "the vocabulary")
    require(conforms([tables["roles"], *tables["attributes"].values()], list[list[str]]), "labels")
    vocabulary = Vocabulary(tables, senses, meta["vectors"])
    vectors = SavedWeights(arrays, "vectors/").table("table")
    require(vectors.is_sound(len(meta["vectors"]) + 1, None), "the table of word vectors")
    shape = typed(Architecture(**meta["architecture"]))
    require(0 <= shape.tag_layer <= shape.layers <= _MOST and shape.members <= _MOST, "the shape")
    return Network(shape, vocabulary, vectors, meta["cues"])


def make_labeller(meta: dict[str, Any], arrays: Arrays, network: Network) -> BatchLabeller:
    """A model whose grammar is not learned yet has no "syntax"."""
    members, vocabulary = range(network.shape.members), network.vocabulary
    scorers: list[Scorer]
    if "encoder" in meta:
        require_torch()
        scorers = [TorchScorer(network, unpack(arrays, "0/"), meta["encoder"])]
    else:
        saved = [SavedWeights(arrays, f"{k}/") for k in members]
        require(saved and all(map(network.fits, saved)), "a network")
        if network.shape.forest_features:
            rows = len(meta["syntax"]["kinds"]), None  # one for each category
            require(all(own.is_sound("forest.supertags", rows) for own in saved), "a network")
        scorers = [NetworkScorer(network, weights) for weights in saved]
    syntax, decoding = meta.get("syntax"), typed(Decoding(**meta["decoding"]))
    require(0 <= decoding.reach < 1 << 30, "the reach")
    return BatchLabeller(
        scorers,
        vocabulary,
        decoding,
        Constraints(*meta["constraints"]),
        typed(Calibration(*meta["calibration"])),
        LearnedGrammar(syntax, under(arrays, SYNTAX), vocabulary) if syntax else None,
    )
