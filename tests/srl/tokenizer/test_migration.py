import pickle
from pathlib import Path

import pytest

from ccg.base.arrayfile import load_arrays
from srl.tokenizer import Tokenizer
from tests.srl.tokenizer.helpers import cut


@pytest.mark.parametrize("method", ["forest", "c-dep+", "synt-tag"])
def test_a_tokenizer_of_format_1_still_splits(method):
    path = Path(__file__).parents[2] / "released" / "1" / f"{method}.rolecall"
    tokenizer = Tokenizer.from_state(load_arrays(path, "model", 1)[0]["tokenizer"])
    for copy in (tokenizer, pickle.loads(pickle.dumps(tokenizer))):
        found = cut(copy, "Ann fed the\ncat. Did it eat? The dog did!")
        assert found == "Ann fed the cat . | Did it eat ? | The dog did !"
        assert len(copy.split("ann fed the cat " * 300)) > 20


def test_its_lists_of_words_still_count():
    lists = {"abbreviations": ["Xyz"], "starters": ["Then"], "continuers": ["van"]}
    state = Tokenizer.learn([]).state() | {"version": 1, "vocabulary": []} | lists
    found = cut(Tokenizer.from_state(state), "Xyz. Lee met van\nDam at Xyz. Then he left.")
    assert found == "Xyz. Lee met van Dam at Xyz . | Then he left ."
