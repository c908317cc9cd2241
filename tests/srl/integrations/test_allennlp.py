"""AllenNLP's calls and shape."""

import json
import re
from types import SimpleNamespace

import pytest

from ccg.errors import InputError
from srl import Argument, Frame, Labeller, Predictor, Sentence
from srl.integrations.allennlp import load_archive, load_predictor, to_allennlp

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
    second, first = to_allennlp(Sentence(tuple("abcdefgh"), frames=frames))["verbs"]
    assert " ".join(first["tags"]) == "B-ARG1 B-ARG1 B-V I-V B-C-ARG1 I-C-ARG1 O B-C-V"
    assert second["description"] == "a [V: b] c d e f g h"  # no argument holds its predicate


def test_several_sentences_give_one_result_up_to_a_limit(toy, monkeypatch):
    text = "Ann fed it. Bob chased it."
    assert [entry["description"] for entry in Predictor(toy).predict(text)["verbs"]] == [
        "[ARG0: Ann] [V: fed] [ARG1: it] . Bob chased it .",
        "Ann fed it . [ARG0: Bob] [V: chased] [ARG1: it] .",
    ]
    monkeypatch.setattr("srl.integrations.allennlp.MAX_TAGS", 15)
    with pytest.raises(InputError, match="2 verbs would each have 8 tags"):
        Predictor(toy).predict(text)


def test_the_other_public_calls(toy_file):
    predictor = Predictor.from_archive(
        load_archive(toy_file, cuda_device=0), "semantic_role_labeling"
    )
    line = predictor.dump_line(
        predictor.predict_json(predictor.load_line('{"sentence": "Ann fed the cat."}'))
    )
    assert line == json.dumps(FED) + "\n"
    tags = ["PROPN", "VERB", "DET", "AUX", "PUNCT"]
    tokens = [SimpleNamespace(text=w, pos_=t) for w, t in zip(FED["words"], tags, strict=True)]
    instances = predictor.tokens_to_instances(tokens)
    fed, cat = predictor.predict_instances(instances)["verbs"]
    assert fed == FED["verbs"][0] and cat["description"] == "[ARG0: Ann fed the] [V: cat] ."
    assert predictor.predict_instance(instances[1]) == cat | {"words": FED["words"]}


@pytest.mark.parametrize(
    ("tags", "description"),
    [
        ("B-ARG0 I-ARG0 B-V O", "[ARG0: a b] [V: c] d"),
        ("O B-C-ARG1 B-C-ARG1 I-C-ARG1", "a [C-ARG1: b] [C-ARG1: c d]"),
        ("I-ARG0 O I-ARG1 I-ARG1", "[a] b [c d]"),
    ],
)
def test_make_srl_string(tags, description):
    assert Predictor.make_srl_string(list("abcd"), tags.split()) == description


S3 = "https://s3-us-west-2.amazonaws.com/allennlp/models/"
GOOGLE = "https://storage.googleapis.com/allennlp-public-models/"


@pytest.fixture
def bundled(toy, monkeypatch):
    """The toy model in the bundled one's place."""
    load = Labeller.load
    monkeypatch.setattr(Labeller, "load", lambda path=None: toy if path is None else load(path))
    return toy


def test_each_name_of_the_role_labeller_means_the_bundled_model(bundled, tmp_path):
    fetched = tmp_path / "bert-base-srl-2020.11.19.tar.gz"
    fetched.write_bytes(b"\x1f\x8b")
    for address in (
        f"{S3}srl-model-2018.05.25.tar.gz",
        f"{S3}bert-base-srl-2019.06.17.tar.gz",
        f"{GOOGLE}bert-base-srl-2020.03.24.tar.gz",
        f"{GOOGLE}structured-prediction-srl-bert.2020.12.15.tar.gz",
        fetched,
    ):
        assert Predictor.from_path(address, None, -1, overrides="").labeller is bundled
    assert load_predictor("structured-prediction-srl-bert", cuda_device=0).labeller is bundled


def test_allennlp_s_other_models_are_refused(bundled):
    others = ["coref-spanbert-large-2020.02.27", "ner-model-2020.02.10", "openie-model.2020.03.26"]
    for call, *arguments in [
        *((Predictor.from_path, f"{GOOGLE}{name}.tar.gz") for name in others),
        (Predictor.from_path, "my-srl/model.tar.gz"),
        (Predictor.from_path, f"{S3}srl-model-2018.05.25.tar.gz", "open-information-extraction"),
        (load_predictor, "coref-spanbert"),
        (load_predictor, "structured-prediction-srl"),  # Open IE, whatever its name says
    ]:
        with pytest.raises(InputError, match="not AllenNLP's published role labeller"):
            call(*arguments)


def labelled(*frames):
    """A sentence from its frames, each as "kind sense [ARG0: Ann] [V: sang]"."""
    found = []
    for frame in frames:
        kind, sense, text = frame.split(" ", 2)
        words, spans = [], []
        for role, phrase, word in re.findall(r"\[(\S+): (.*?)\]|(\S+)", text):
            start = len(words)
            words += (phrase or word).split()
            spans += [Argument(role, start, len(words))] * bool(role)
        (verb,) = (span for span in spans if span.role == "V")
        found.append(Frame(verb.start, sense, tuple(s for s in spans if s != verb), kind=kind))
    return Sentence(tuple(words), frames=tuple(sorted(found)))


def test_nouns_and_adjectives_are_an_option():
    sentence = labelled(
        "noun flood.01 The [V: flood] has left us poor",
        "auxiliary have.01 The flood [V: has] left us poor",
        "verb leave.02 [ARG0: The flood] has [V: left] us poor",
        "adjective poor.01 The flood has left [ARG1: us] [V: poor]",
    )
    assert [entry["verb"] for entry in to_allennlp(sentence)["verbs"]] == ["has", "left"]
    assert len(to_allennlp(sentence, all_predicates=True)["verbs"]) == 4


@pytest.mark.parametrize(
    ("text", "verbs"),
    [
        ("Cats [ARGM-MOD: can] [V: swim]", "can swim"),
        ("Will [V: opened] a can in May", "opened"),
        ("Bob [V: says] he can and Ann wo n't", "says can wo"),
        ("[V: Ask] Ann , who would or ’ll", "Ask would ’ll"),
        ("Cats [ARGM-MOD: maybe] [V: swim]", "swim"),
    ],
)
def test_modals_are_listed_without_arguments(text, verbs):
    entries = to_allennlp(labelled(f"verb x.01 {text}"))["verbs"]
    assert [entry["verb"] for entry in entries] == verbs.split()
    assert sum(set(entry["tags"]) != {"O", "B-V"} for entry in entries) <= 1


@pytest.mark.parametrize(
    ("sense", "noun", "verb"),
    [
        (
            "make.LV",
            "[ARG0: Ann] [ARGM-MOD: will] [ARGM-LVB: make] a [ARGM-ADJ: firm] [V: offer] "
            "[ARG1: of help] [ARGM-TMP: today]",
            "[ARG0: Ann] [ARGM-MOD: will] [V: make] [ARG1: a firm offer of help] [ARGM-TMP: today]",
        ),
        (
            "give.LV",
            "[ARG0: Ann] [ARGM-LVB: gave] [ARG1: me] [V: support]",
            "[ARG0: Ann] [V: gave] [ARG2: me] [ARG1: support]",
        ),
        (
            "pay.LV",
            "[ARGM-LVB: Pay] [ARG0: your] [V: respects] [ARG1: to Ann]",
            "[V: Pay] [ARG1: your respects] [ARG2: to Ann]",
        ),
        (
            "take.LV",
            "[ARG1: shares] [R-ARG1: that] [ARGM-LVB: took] a [V: fall]",
            "[ARG0: shares] [R-ARG0: that] [V: took] [ARG1: a fall]",
        ),
        (
            "make.LV",
            "An [V: offer] [ARG1: of help] was [ARGM-LVB: made] [ARG0: by Ann]",
            "[ARG1: An offer of help] was [V: made] [ARG0: by Ann]",
        ),
        (
            "make.LV",
            "the [ARGM-ADJ: firm] [V: offer] that [ARG0: Ann] [ARGM-LVB: made]",
            "[ARG1: the firm offer] [R-ARG1: that] [ARG0: Ann] [V: made]",
        ),
    ],
    ids=range(6),
)
def test_a_light_verb_has_the_arguments_that_ontonotes_gives_it(sense, noun, verb):
    light = re.sub(r"\[(?!V|ARGM-LVB)\S+: (.*?)\]", r"\1", noun)
    light = light.replace("[V:", "[ARGM-PRR:").replace("[ARGM-LVB:", "[V:")
    sentence = labelled(f"noun x.01 {noun}", f"verb {sense} {light}")
    assert to_allennlp(sentence)["verbs"][-1]["description"] == verb
