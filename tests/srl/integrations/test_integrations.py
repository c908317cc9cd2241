"""AllenNLP's shape and the spaCy component."""

import pytest

from ccg.errors import InputError
from srl import Argument, Frame, Predictor, Sentence
from srl.integrations.allennlp import to_allennlp

FED = {
    "verbs": [
        {
            "verb": "fed",
            "description": "[ARG0: Ann] [V: fed] [ARG1: the cat] .",
            "tags": ["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O"],
        }
    ],
    "words": ["Ann", "fed", "the", "cat", "."],
}


def test_every_allennlp_call_gives_its_exact_shape(toy_file):
    predictor = Predictor.from_path(toy_file, cuda_device=-1)
    assert predictor.predict(sentence="Ann fed the cat.") == FED
    assert predictor.predict_json({"sentence": "Ann fed the cat."}) == FED
    assert predictor.predict_tokenized(tokenized_sentence=FED["words"]) == FED
    batch = [{"sentence": text} for text in ("Hello", "", "Ann fed the cat.")]
    assert predictor.predict_batch_json(batch) == [
        {"verbs": [], "words": ["Hello"]},
        {"verbs": [], "words": []},
        FED,
    ]
    with pytest.raises(InputError, match="sentence"):
        predictor.predict_json({"text": "Ann fed the cat."})


def test_tags_are_valid_bio_with_particles_pieces_and_neighbours():
    arguments = (Argument("ARG1", 0, 1), Argument("ARG1", 1, 2), Argument("C-ARG1", 4, 6))
    frames = (Frame(2, None, arguments, (3, 7)), Frame(1, None, (Argument("ARG0", 0, 3),)))
    first, second = to_allennlp(Sentence(tuple("abcdefgh"), frames=frames))["verbs"]
    assert " ".join(first["tags"]) == "B-ARG1 B-ARG1 B-V I-V B-C-ARG1 I-C-ARG1 O B-C-V"
    assert second["description"] == "a [V: b] c d e f g h"  # no argument holds its predicate


@pytest.fixture
def nlp(toy_file):
    spacy = pytest.importorskip("spacy")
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
    from spacy.tokens import Doc

    starts = [True, False, False, True]
    doc = nlp(Doc(nlp.vocab, ["New York", "fed", "cats", "dogs"], sent_starts=starts))
    assert described(doc._.frames) == [("fed", [("New York", "New York"), ("cats", "cats")])]


def test_spacy_pipe_keeps_order_and_reports_refusals(nlp):
    docs = list(nlp.pipe(["Ann fed it.", "", "a " * 1001, " ", "Bob chased it."], batch_size=3))
    assert [len(doc._.frames) for doc in docs] == [1, 0, 0, 0, 1]
    assert [[len(span) for span, _ in doc._.frame_errors] for doc in docs[1:3]] == [[], [1001]]
