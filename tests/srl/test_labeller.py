import gc
import itertools
import pickle
import sys
import threading
from dataclasses import replace

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from ccg.base.arrayfile import load_arrays, save_arrays
from ccg.errors import InputError, RolecallError
from srl import Labeller, Sentence, TrainOptions
from srl.labeller import MAX_WORDS, MODEL_FORMAT
from srl.parallel import job_settings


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


def test_a_text_record_is_one_sentence(toy):
    [sentence] = toy.label([Sentence((), id="a", text=" Ann fed it. Bob too.")])
    assert (sentence.id, sentence.offsets[0]) == ("a", (1, 4))
    assert roles(sentence.frames[0])["ARG1"] == "it. Bob too"


def test_only_sentences_past_the_limit_are_refused(toy):
    sentences = [Sentence(("fed",) + ("a",) * n) for n in (MAX_WORDS - 1, MAX_WORDS, 1)]
    results = list(toy.label(sentences))
    assert [len(sentence.frames) for sentence in results] == [1, 0, 1]
    assert [sentence.error is None for sentence in results] == [True, False, True]
    assert "1,001 words" in results[1].error


def test_text_and_words_cannot_be_mixed_up(toy):
    for call, wrong in [(toy, ["a", "b"]), (toy.label, "a b"), (toy.label_words, "a b")]:
        with pytest.raises(TypeError):
            call(wrong)


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_endless_stream_comes_back_in_order_and_is_not_read_far_ahead(toy, jobs):
    counter = itertools.count()
    stream = toy.label((Sentence((str(i), "fed")) for i in counter), jobs=jobs, batch_words=10)
    assert [s.words[0] for s in itertools.islice(stream, 1000)] == [str(i) for i in range(1000)]
    threading.Event().wait(0.05)  # a slow reader
    assert next(counter) < 1200


def test_an_error_in_the_input_reaches_the_caller_of_parallel_jobs(toy):
    def sentences():
        yield from [Sentence(("Ann", "fed"))] * 100
        raise InputError("bad line")

    with pytest.raises(InputError, match="bad line"):
        list(toy.label(sentences(), jobs=2, batch_words=4))


def test_blas_keeps_one_thread_until_the_last_job_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    if not threads():
        pytest.skip("this BLAS has no thread control")
    with threadpool_limits(2):
        with job_settings():
            with job_settings():
                pass
            assert threads() == {1}
        assert threads() == {2}


def test_labelling_leaves_the_interpreters_settings_as_they_were(toy):
    interval = sys.getswitchinterval()
    try:
        for switch, enabled in (gc.disable, False), (gc.enable, True):
            switch()
            assert len(list(toy.label(["Ann fed it."] * 50, jobs=2, batch_words=4))) == 50
            assert gc.isenabled() == enabled
            assert sys.getswitchinterval() == pytest.approx(interval, rel=0.01)
    finally:
        gc.enable()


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
        "incomplete": lambda: save_arrays(path, "model", 1, meta, {}),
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


def test_plain_files_are_read_three_ways(toy, tmp_path):
    path = tmp_path / "story.txt"
    path.write_bytes(b"\xef\xbb\xbfAnn fed it. Bob did\r\nnot.\r\n")
    words = {kind: [s.words for s in toy.read(path, kind)] for kind in (None, "lines", "words")}
    assert words[None] == [("Ann", "fed", "it", "."), ("Bob", "did", "not", ".")]
    assert words["lines"] == [("Ann", "fed", "it", ".", "Bob", "did"), ("not", ".")]
    assert words["words"] == [("Ann", "fed", "it.", "Bob", "did"), ("not.",)]


def test_a_folder_of_texts_names_each_sentences_file(toy, tmp_path):
    for name in ("b.txt", "a.txt", ".hidden"):
        (tmp_path / name).write_text("It rained. We left.")
    found = [(s.id, s.offsets[0][0]) for s in toy.read(tmp_path, "text")]
    assert found == [("a.txt:1", 0), ("a.txt:2", 11), ("b.txt:1", 0), ("b.txt:2", 11)]
