"""The whole product on the bundled model: text, saved form, threads and a cluster."""

import json
import pickle

import pytest

from srl import Labeller, Sentence
from srl.corpus import read_corpus
from srl.forest import ForestModel
from srl.labeller import BUNDLED_MODEL

TEXTS = [
    "The company sold the house.",
    "She wrote a letter yesterday.",
    "He didn’t say “no” to https://example.org/a?b=1 🙂",
    "東京 is big, and Москва is cold.",
    "!!!",
]


@pytest.fixture(scope="module")
def labeller():
    return Labeller.load()


def roles(sentence):
    return [(f.predicate, f.sense, [a[:4] for a in f.arguments]) for f in sentence.frames]


def test_plain_sentences_get_the_right_roles(labeller):
    found = [(f.sense, {a.role: a.text for a in f.arguments}) for f in labeller(TEXTS[1]).frames]
    assert found == [("write.01", {"ARG0": "She", "ARG1": "a letter", "ARGM-TMP": "yesterday"})]


def test_a_copula_is_a_predicate(labeller):
    assert "be.01" in [frame.sense for frame in labeller("The house is a museum.").frames]


def test_derivations_show_the_users_own_words(labeller):
    sentences = list(labeller.label([*TEXTS, "", Sentence(("a",) * 1001)]))
    *parses, empty, refused = labeller.derivations(sentences)
    assert [parse.words for parse in parses] == [sentence.words for sentence in sentences[:-2]]
    assert parses[0].spanning and empty is None and refused is None
    threaded = labeller.derivations(sentences[:2] * 200, jobs=2)
    assert [parse.fragments for parse in threaded] == [p.fragments for p in parses[:2]] * 200


def test_a_saved_model_opens_whole(labeller, tmp_path):
    """A change to the saved form must still read this file, and lose none of it."""
    labeller.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == BUNDLED_MODEL.read_bytes()


def test_the_models_rule_tables_are_what_its_grammar_gives(labeller):
    """If not, raise `_VERSION` in ccg/parsing/tables.py, and rebuild the model for its speed."""
    meta, arrays = labeller.model.state()
    bare = {name: array for name, array in arrays.items() if not name.startswith("syntax/rules/")}
    assert len(bare) < len(arrays)
    sample = [Sentence(s.words) for s in read_corpus(BUNDLED_MODEL.with_name("sample.jsonl"))]
    kept, made = (model.derivations(sample) for model in (labeller.model, ForestModel(meta, bare)))
    assert [parse.fragments for parse in kept] == [parse.fragments for parse in made]


def test_batching_and_threads_do_not_change_the_roles(labeller):
    alone = [roles(next(labeller.label([text]))) for text in TEXTS]
    assert list(map(roles, labeller.label(TEXTS * 20, jobs=2, batch_words=50))) == alone * 20


def test_a_document_pickles_without_its_model(labeller):
    document = labeller(TEXTS[0])
    assert len(pickle.dumps(document)) < 2000 and pickle.loads(pickle.dumps(document)) == document


def test_a_dask_cluster_gives_the_same_roles(rolecall, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "in.txt").write_text("\n".join(TEXTS * 250), "utf-8")
    command = ("label", tmp_path / "in.txt", "--from", "lines")
    alone = rolecall(*command)
    settings = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **settings) as cluster:
        spread = rolecall(*command, "--cluster", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 2
    assert spread.code == 0 and len(alone.out.splitlines()) == 1250
    assert list(map(json.loads, spread.out.splitlines())) == list(
        map(json.loads, alone.out.splitlines())
    )
