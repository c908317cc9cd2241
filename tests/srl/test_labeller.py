import pickle
from dataclasses import replace

import pytest

from ccg.base.arrayfile import load_arrays, save_arrays
from ccg.errors import InputError, RolecallError
from srl import Labeller, Sentence, TrainOptions
from srl.batch import MAX_WORDS
from srl.methods import MODEL_FORMAT


def roles(frame):
    return {argument.role: argument.text for argument in frame.arguments}


def test_text_keeps_its_offsets_and_spelling(toy):
    text = "  Ann fed the\u00a0 cat.\r\n\r\nBob’s dog chased “Tom” 🙂."
    document = toy(text)
    assert [roles(frame) for frame in document.frames] == [
        {"ARG0": "Ann", "ARG1": "the\u00a0 cat"},
        {"ARG0": "Bob’s dog", "ARG1": "“Tom” 🙂"},
    ]
    for sentence in document:
        assert tuple(text[start:end] for start, end in sentence.offsets) == sentence.words
    assert "’s" in document[1].words
    assert "'s" in toy.model.batches[0][1].words  # as the training corpus spells it


@pytest.mark.parametrize("text", ["", " \n\t"])
def test_blank_text_never_reaches_the_model(toy, text):
    assert toy(text) == []
    assert [sentence.frames for sentence in toy.label([text])] == [()]
    assert toy.model.batches == []


def test_given_words_and_predicates_are_kept(toy):
    sentence = toy.label_words(["New York", "can't", "sleep"], predicates=[2])
    assert sentence.words == ("New York", "can't", "sleep")
    assert [(f.predicate, roles(f)) for f in sentence.frames] == [(2, {"ARG0": "New York can't"})]
    assert toy.label_words(["Ann", "fed", "it"], predicates=[]).frames == ()
    assert "count from 0" in toy.label_words(["Ann", "fed"], predicates=[2]).error


def test_a_text_is_one_result_whose_sentences_are_labelled_alone(toy):
    text = " Ann fed it. Bob chased her."
    record, string, single = toy.label([Sentence((), id="a", text=text), text, " Ann fed it. "])
    assert record == replace(string, id="a")
    assert (record.text, record.sentences) == (text, ((0, 4), (4, 8)))
    assert [text[start:end] for start, end in record.offsets] == list(record.words)
    assert [(f.predicate, f.lemma, roles(f)) for f in record.frames] == [
        (1, "fed", {"ARG0": "Ann", "ARG1": "it"}),
        (5, "chased", {"ARG0": "Bob", "ARG1": "her"}),
    ]
    assert record.frames[1].arguments[1][1:4] == (6, 7, 6)
    assert string.parts() == toy(text)
    assert (single.text, single.sentences, single.offsets[0]) == (" Ann fed it. ", None, (1, 4))
    assert list(toy.label([record])) == [record]  # its words and boundaries are now given
    assert len(toy.derivations([text, record])) == 4


def test_given_words_are_never_split_and_given_predicates_count_over_the_text(toy):
    words = ("Ann", "fed", "it", ".", "Bob", "ran", ".")
    assert roles(toy.label_words(words).frames[0])["ARG1"] == "it . Bob ran"
    [result] = toy.label([Sentence((), text="Ann fed it. Bob ran.", predicates=(5,))])
    assert [(f.predicate, roles(f)) for f in result.frames] == [(5, {"ARG0": "Bob"})]


def test_the_limit_is_for_a_sentence_and_a_refusal_costs_only_its_frames(toy):
    [long] = toy.label(["Ann fed it. " * MAX_WORDS])
    assert (len(long.frames), long.error) == (MAX_WORDS, None)
    words = ("Ann", "fed", *["fed"] * (MAX_WORDS + 1), "Bob", "fed")
    ranges = ((0, 2), (2, len(words) - 2), (len(words) - 2, len(words)))
    [result] = toy.label([Sentence(words, sentences=ranges)])
    assert [roles(frame) for frame in result.frames] == [{"ARG0": "Ann"}, {"ARG0": "Bob"}]
    assert [part.error is None for part in result.parts()] == [True, False, True]


@pytest.mark.parametrize(
    "item",
    [
        *(float("nan"), None, b"Bob left.", ["Bob", "left"], Sentence(("Bob", None))),
        Sentence(("a", "b"), sentences=((0, 1),)),
    ],
)
def test_an_item_that_is_not_text_is_named(toy, item):
    for call in (toy.label, toy.table, toy.derivations):
        with pytest.raises(InputError, match="item 1"):
            list(call(["Ann left.", item]))


def test_training_sees_single_sentences(toy, monkeypatch):
    seen = []
    monkeypatch.setattr("srl.labeller.train_model", lambda c, *_: seen.extend(c) or (None, None))
    Labeller.train(toy.label(["Ann fed it. Bob chased her."]))
    assert seen == toy("Ann fed it. Bob chased her.")


def test_english_names_the_bundled_model_unless_a_file_has_that_name(toy_file, monkeypatch):
    monkeypatch.chdir(toy_file.parent)
    monkeypatch.setattr("srl.labeller.BUNDLED_MODEL", toy_file)
    assert Labeller.load("english").method == "toy"
    toy_file.with_name("english").write_text("mine")
    with pytest.raises(InputError, match="^english: "):
        Labeller.load("english")


def test_only_sentences_past_the_limit_are_refused(toy):
    sentences = [Sentence(("fed",) + ("a",) * n) for n in (MAX_WORDS - 1, MAX_WORDS, 1)]
    results = list(toy.label(sentences))
    assert [len(sentence.frames) for sentence in results] == [1, 0, 1]
    assert [sentence.error is None for sentence in results] == [True, False, True]
    assert "1,001 words" in results[1].error


def test_text_and_words_cannot_be_mixed_up(toy):
    for call, wrong in [
        (toy, ["a", "b"]),
        (toy.label, "a b"),
        (toy.label_words, "a b"),
        (toy.table, {"text": "a"}),
    ]:
        with pytest.raises(TypeError):
            call(wrong)


def test_a_labeller_saves_loads_and_travels(toy, tmp_path):
    toy.model.score = 0.5
    toy.save(tmp_path / "model")
    for copy in Labeller.load(tmp_path / "model"), pickle.loads(pickle.dumps(toy)):
        assert copy("Ann's dog chased it.") == toy("Ann's dog chased it.")
    assert pickle.loads(pickle.dumps(toy)) is copy  # not set up again for the next batch


def test_bad_models_get_clear_errors(toy_file, tmp_path):
    meta, arrays = load_arrays(toy_file, "model", MODEL_FORMAT)
    whole, path = toy_file.read_bytes(), tmp_path / "bad"
    faults = {
        "not a rolecall model": lambda: path.write_text("<html>404</html>"),
        "cut short or damaged": lambda: path.write_bytes(whole[: len(whole) // 2]),
        "chart file, not a model": lambda: save_arrays(path, "chart", 1, meta, arrays),
        "newer": lambda: save_arrays(path, "model", MODEL_FORMAT + 1, meta, arrays),
        "'future', is new": lambda: save_arrays(path, "model", 1, {"method": "future"}, {}),
        "lacks a part": lambda: save_arrays(path, "model", 1, meta, {}),
        "No such file": path.unlink,
    }
    for message, make in faults.items():
        make()
        with pytest.raises(InputError, match=message) as caught:
            Labeller.load(path)
        assert str(caught.value).startswith(str(path))


def test_a_corpus_without_roles_is_refused():
    with pytest.raises(InputError, match="no roles"):
        Labeller.train([Sentence(("Ann", "fed"))], TrainOptions(method="c-dep+"))


def test_an_option_that_the_method_would_ignore_is_refused():
    with pytest.raises(InputError, match="no use for --raw-text"):
        Labeller.train([], TrainOptions(method="c-dep+", raw_text="more.txt"))


def test_only_some_methods_have_a_lexicon(toy):
    with pytest.raises(RolecallError, match="only forest"):
        toy.lexicon()


def test_forgetting_hides_what_a_corpus_gives():
    bare = Sentence(("Go",), id="a")
    full = replace(bare, pos=("VB",), xpos=("V",), lemmas=("go",), feats=("_",), tree="(VB Go)")
    assert Labeller.forget(replace(full, predicates=(0,))) == replace(bare, predicates=(0,))
    assert Labeller.forget(replace(full, predicates=(0,)), tags=False, predicates=True) == full
