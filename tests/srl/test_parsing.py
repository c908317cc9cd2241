"""A model as a whole parser: forests, k-best, budgets, chart files and gold roles."""

import json
from dataclasses import replace

import numpy as np
import pytest

import ccg
from ccg.errors import InputError, RolecallError
from srl import Argument, Frame, Labeller, Sentence, TrainOptions, read_corpus
from srl.corpus import SAMPLE
from srl.forest import ForestModel
from srl.forest.syntax.parser import LearnedParser
from srl.tokenizer import Tokenizer

CORPUS = list(read_corpus(SAMPLE))
TINY = {"embedding": 24, "hidden": 16, "pair_hidden": 16, "members": 1, "sparse_rows": 1 << 12}
TEXT = "The man saw a dog in the park. She left."


@pytest.fixture(scope="module")
def labeller():
    model = ForestModel.train(CORPUS, TrainOptions(passes=2), **TINY)
    return Labeller(model, Tokenizer.learn(CORPUS))


@pytest.fixture(scope="module")
def model_file(labeller, tmp_path_factory):
    labeller.save(path := tmp_path_factory.mktemp("parsing") / "model")
    return path


def test_a_text_gives_forests_whose_best_parses_are_its_derivations(labeller):
    forests = labeller.forests(TEXT)
    shown = labeller.derivations([TEXT])
    assert [parse.fragments for parse in forests.best()] == [parse.fragments for parse in shown]
    scores = [parse.score for parse in forests.kbest(0, 3)]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)
    assert scores[0] == pytest.approx(shown[0].score)
    assert not labeller.forests(TEXT, budget=5).spanning[0]
    with pytest.raises(InputError, match="sentence 2: .* 1,001 words"):
        labeller.forests([Sentence(("a",)), Sentence(("a",) * 1001)])


def test_a_sentences_parse_does_not_depend_on_its_batch(labeller):
    bare = [Sentence(s.words) for s in CORPUS[:12]]
    together = labeller.derivations(bare)
    assert together == [labeller.derivations([sentence])[0] for sentence in bare]
    assert labeller.derivations([*labeller.label(bare[:6]), *bare[6:]]) == together


def test_gold_roles_choose_the_derivation(labeller):
    words, pos = ("Ann", "saw", "dogs", "with", "Bo"), ("NNP", "VBD", "NNS", "IN", "NNP")

    def category(*arguments):
        frame = Frame(1, None, (Argument("ARG0", 0, 1), *arguments))
        sentence = Sentence(words, pos=pos, predicates=(1,), frames=(frame,))
        return str(labeller.forests([sentence], gold_roles=True).best()[0].supertags[3])

    assert category(Argument("ARG1", 2, 5)) == r"(NP\NP)/NP"
    assert category(Argument("ARG1", 2, 3), Argument("ARGM-COM", 3, 5)) == r"((S\NP)\(S\NP))/NP"
    with pytest.raises(InputError, match="outside its sentence"):
        category(Argument("ARG1", 2, 9))
    with pytest.raises(InputError, match="no roles"):
        labeller.forests("Ann left.", gold_roles=True)


def test_labelling_with_spans_runs_no_chart(labeller, monkeypatch):
    monkeypatch.setattr(LearnedParser, "forests", None)
    arguments = [a for s in labeller.label(CORPUS[:20]) for f in s.frames for a in f.arguments]
    assert arguments and all(a.start <= a.head < a.end for a in arguments)


def test_the_command_keeps_a_refused_sentences_place(rolecall, model_file, tmp_path):
    (source := tmp_path / "in.txt").write_text("Ann saw Bo\n" + "a " * 1001 + "\nShe left\n")
    out = tmp_path / "out.jsonl"
    rolecall("parse", source, "--from", "words", "--model", model_file, "--kbest", 2, "--out", out)
    firsts = [r for r in map(json.loads, out.read_text().splitlines()) if r["rank"] == 1]
    assert [len(record["words"]) for record in firsts] == [3, 0, 2]


def test_its_chart_file_trains_the_first_papers_method(rolecall, labeller, model_file, tmp_path):
    corpus, chart = tmp_path / "corpus.jsonl", tmp_path / "corpus.chart"
    corpus.write_text("".join(SAMPLE.read_text().splitlines(keepends=True)[:30]))
    rolecall("parse", corpus, "--model", model_file, "--gold-roles", "--charts", chart)
    stored, fresh = ccg.load_chart(chart).forests, labeller.forests(CORPUS[:30], gold_roles=True)
    assert np.allclose(stored.best().scores, fresh.best().scores)
    trained = Labeller.train(CORPUS[:30], TrainOptions(method="c-dep+", charts=chart))
    assert any(f.arguments for s in trained.label(CORPUS[:5]) for f in s.frames)
    with pytest.raises(RolecallError, match="only a model of the forest method"):
        trained.forests("Ann left.")


def test_a_corpus_without_tags_still_has_marks_and_verbs():
    bare = [replace(sentence, pos=None) for sentence in CORPUS[:60]]
    model = ForestModel.train(bare, TrainOptions(passes=2), **TINY)
    stops = [p.supertags[-1] for p in model.derivations(bare) if p.words[-1] == "."]
    assert {str(category) for category in stops} == {","}


def test_a_damaged_head_finder_is_refused(labeller):
    meta, arrays = labeller.model.state()
    with pytest.raises(ValueError, match="lines"):
        ForestModel.from_state(meta, arrays | {"syntax/lines": arrays["syntax/lines"] + 1000})
