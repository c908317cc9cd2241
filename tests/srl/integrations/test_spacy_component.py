import pickle
import subprocess
import sys
from itertools import permutations

import pytest

from ccg.errors import InputError
from tests.docs import ROOT

spacy = pytest.importorskip("spacy")
Doc, DocBin = spacy.tokens.Doc, spacy.tokens.DocBin
TEXT = "Ann fed the cat. The big dog chased it. Bob fed a hen."


@pytest.fixture
def nlp(toy_file):
    import srl.integrations.spacy_component  # noqa: F401  (the entry point needs an installed copy)

    pipeline = spacy.blank("en")
    pipeline.add_pipe("rolecall", config={"model": str(toy_file)})
    return pipeline


def described(frames):
    return [(f.predicate.text, [(a.span.text, a.head.text) for a in f.arguments]) for f in frames]


def test_spacy_gets_its_own_tokens_back(nlp):
    doc = nlp("Ann  fed the\ncat.\n\nBob chased it.")
    expected = [
        ("fed", [("Ann", "Ann"), ("the\ncat", "cat")]),
        ("chased", [("Bob", "Bob"), ("it", "it")]),
    ]
    assert described(doc._.frames) == expected
    assert described(doc[-4:]._.frames) == expected[1:]
    assert doc[2]._.frame.sense == "fed.01" and doc[0]._.frame is None
    assert described(type(doc)(nlp.vocab).from_bytes(doc.to_bytes())._.frames) == expected


def test_spacy_sentence_boundaries_are_obeyed(nlp):
    starts = [True, False, False, True]
    doc = nlp(Doc(nlp.vocab, ["New York", "fed", "cats", "dogs"], sent_starts=starts))
    assert described(doc._.frames) == [("fed", [("New York", "New York"), ("cats", "cats")])]


def test_spacy_pipe_keeps_order_and_reports_refusals(nlp):
    long = Doc(nlp.vocab, ["a"] * 1001, sent_starts=[True] + [False] * 1000)
    docs = list(nlp.pipe(["Ann fed it.", "", long, " ", "Bob chased it."], batch_size=3))
    assert [len(doc._.frames) for doc in docs] == [1, 0, 0, 0, 1]
    assert [[len(span) for span, _ in doc._.frame_errors] for doc in docs[1:3]] == [[], [1001]]


def test_frames_move_with_their_tokens(nlp):
    doc = nlp(TEXT)
    frames = described(doc._.frames)
    pieces = [doc[a:b].as_doc(copy_user_data=True) for a, b in [(0, 5), (5, 11), (11, 16)]]
    assert [described(piece._.frames) for piece in pieces] == [[frame] for frame in frames]
    for order in permutations(range(3)):
        for parts in (pieces, [nlp(piece.text) for piece in pieces]):
            joined = Doc.from_docs([parts[i] for i in order])
            assert described(joined._.frames) == [frames[i] for i in order]
    assert described(doc.copy()._.frames) == frames
    cut = doc[6:11].as_doc(copy_user_data=True)
    assert described(cut._.frames) == [("chased", [("it", "it")])]


def test_frames_outlast_a_merge_and_are_replaced_by_a_second_run(nlp):
    doc = nlp(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert described(doc._.frames)[0] == ("fed", [("Ann", "Ann"), ("the cat", "the cat")])
    assert described(doc._.frames)[2] == ("fed", [("Bob", "Bob"), ("a hen", "hen")])
    nlp.get_pipe("rolecall").labeller.model._frames = lambda sentence: ()
    assert nlp(doc)._.frames == []


def test_a_saved_pipeline_holds_its_model(nlp, toy_file, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    data, expected = nlp.to_bytes(), described(nlp(TEXT)._.frames)
    toy_file.unlink()
    loaded = spacy.load(tmp_path / "saved")
    loaded.to_disk(tmp_path / "again")
    rebuilt = type(nlp).from_config(nlp.config)
    with pytest.raises(InputError, match="toy.rolecall"):
        rebuilt(TEXT)
    for pipeline in (loaded, spacy.load(tmp_path / "again"), rebuilt.from_bytes(data)):
        assert described(pipeline(TEXT)._.frames) == expected


def test_all_that_spawned_workers_are_sent_can_be_pickled(nlp):
    state = spacy.tokens.underscore.Underscore.get_state()
    copy, _ = pickle.loads(pickle.dumps((nlp, state)))
    assert described(copy(TEXT)._.frames) == described(nlp(TEXT)._.frames)


NEW_PROCESS = """
import pickle, sys
import spacy
from spacy.tokens import Doc, DocBin
import srl.integrations.spacy_component  # as spaCy does, by the entry point

vocab = spacy.blank("en").vocab
assert not Doc.has_extension("frames") and "numba" not in sys.modules
docs, doc = pickle.load(sys.stdin.buffer)
print([len(doc._.frames) for doc in DocBin().from_bytes(docs).get_docs(vocab)])
Doc.remove_extension("frames")
print(len(pickle.loads(doc)._.frames))
"""


def test_a_new_process_gets_the_attributes_with_its_first_labelled_doc(nlp):
    docs = [nlp("Hello"), nlp(TEXT)]
    saved = DocBin(docs=docs, store_user_data=True).to_bytes(), pickle.dumps(docs[1])
    done = subprocess.run(
        [sys.executable, "-c", NEW_PROCESS],
        input=pickle.dumps(saved),
        cwd=ROOT,
        capture_output=True,
    )
    assert done.stdout.decode().splitlines() == ["[0, 3]", "3"], done.stderr.decode()
