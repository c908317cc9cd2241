import json
import pickle
import random

import numpy as np
import pytest

from ccg.errors import InputError
from srl.forest.inventory import shelves
from srl.forest.inventory.shelves import Shelf, positions, shelve, unshelve, with_shelves


def model(size):
    rng = random.Random(size)
    words = ["".join(rng.choices('ab,:"\\{]é\n😀\ud800 ', k=6)) + str(k) for k in range(size)]
    words += ["plumless", "buckeroo"]  # their CRCs are equal
    senses = {name: {w: [w, k] for k, w in enumerate(words)} for name in ("by_word", "roles")}
    senses |= {"by_lemma": {}, "aliases": {}, "rows": [], "lemmatizer": {"known": {}}}
    return {"vectors": words[::-1], "tables": {"features": words, "spans": True}, "senses": senses}


def test_a_shelf_answers_as_its_table_does_singly_and_once_it_is_read_whole():
    meta = model(2100)
    saved = shelve(meta, {})
    assert len(json.dumps(saved[0])) < 300
    opened = with_shelves(*saved)
    for shelf, table in [
        (opened["senses"]["roles"], meta["senses"]["roles"]),
        (positions(opened["vectors"]), positions(meta["vectors"])),
    ]:
        assert isinstance(shelf, Shelf) and len(shelf) == len(table)
        for key in [*table][::-1]:
            assert (shelf[key], shelf.get(key + "!", -1)) == (table[key], -1)
            assert key in shelf and None not in shelf
        assert list(pickle.loads(pickle.dumps(shelf)).items()) == list(table.items())


def test_shelving_is_undone_exactly_and_leaves_small_tables_alone():
    meta = model(2100)
    saved = shelve(meta, {})
    assert json.dumps(unshelve(*saved)) == json.dumps((model(2100), {})) == json.dumps((meta, {}))
    assert shelve(*saved)[0] == saved[0]
    assert shelve(model(5), {}) == (model(5), {})


def test_a_damaged_shelf_is_refused(monkeypatch):
    monkeypatch.setattr(shelves, "_SMALLEST", 1)
    meta, arrays = shelve(model(5), {})
    index, text = arrays["shelf/vectors/index"], arrays["shelf/vectors/text"]
    with pytest.raises(ValueError, match="malformed"):
        with_shelves(meta, arrays | {"shelf/vectors/index": index + 1})
    with pytest.raises(InputError, match="damaged"):
        with_shelves(meta, arrays | {"shelf/vectors/text": np.ones_like(text)})["vectors"][
            "plumless"
        ]
