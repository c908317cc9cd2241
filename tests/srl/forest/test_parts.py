from pathlib import Path

import numpy as np
import pytest

from srl import Labeller
from srl.corpus import SAMPLE, read_corpus
from srl.forest import ForestModel

RELEASED = Path(__file__).parents[2] / "released" / "1" / "forest.rolecall"


@pytest.fixture(scope="module")
def model():
    return Labeller.load(RELEASED).model


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("0/features", lambda table: table[:-1]),
        ("0/senses:scale", lambda scales: scales * np.nan),
        ("0/pair.recurrent", lambda weights: weights[:, 1:]),
        ("0/roles.bias", lambda bias: bias + np.inf),
        ("0/layer0", lambda weights: weights.astype(np.int16)),
        ("0/forest.supertags", lambda weights: weights[:-1]),
    ],
)
def test_weights_that_do_not_fit_the_network_are_refused(model, name, damage):
    meta, arrays = model.state()
    with pytest.raises(ValueError, match="malformed"):
        ForestModel.from_state(meta, arrays | {name: damage(arrays[name])})


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("architecture", {"tag_layer": 9}),
        ("architecture", {"layers": 2**31}),
        ("architecture", {"members": 2**31}),
        ("architecture", {"sparse_rows": 2**31}),
        ("decoding", {"reach": -1}),
        ("tables", {"spans": 2**70}),
    ],
)
def test_settings_that_cannot_run_are_refused(model, part, change):
    meta, arrays = model.state()
    with pytest.raises(ValueError, match="malformed"):
        ForestModel.from_state(meta | {part: meta[part] | change}, arrays)


def test_a_sentence_gets_the_same_scores_alone_as_in_a_batch(model):
    sentences = list(read_corpus(SAMPLE))[:40]
    together = model.label(sentences)
    assert any(frame.arguments for sentence in together for frame in sentence.frames)
    assert [model.label([sentence])[0] for sentence in sentences] == together
