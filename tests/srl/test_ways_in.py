"""A paragraph has the same frames however it reaches the bundled model, and is wrapped."""

import csv
import json
import random
import textwrap

import pytest

import ccg
from srl import Labeller, Predictor, read_corpus
from srl.corpus import SAMPLE, from_record


@pytest.fixture(scope="module")
def labeller():
    return Labeller.load()


def paragraphs(count, seed):
    rng, texts = random.Random(seed), [sentence.text for sentence in read_corpus(SAMPLE)]
    return [" ".join(rng.sample(texts, rng.randint(1, 6))) for _ in range(count)]


def placed(sentences):
    """Frames whose places are characters, so that they compare however the words are counted."""
    return [
        (
            (s.offsets[f.predicate], f.sense, f.lemma, f.kind),
            [(a.role, s.offsets[a.start][0], s.offsets[a.end - 1][1]) for a in f.arguments],
        )
        for s in sentences
        for f in s.frames
    ]


def test_a_file_a_record_a_cell_and_a_string_agree(labeller, rolecall, tmp_path):
    texts = paragraphs(25, 0)
    expected = [placed(labeller(text)) for text in texts]
    assert sum(map(len, expected)) > 80
    assert [placed([result]) for result in labeller.label(texts)] == expected

    (tmp_path / "files").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / "files" / f"{number:02}.txt").write_text(text, "utf-8")
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    with open(tmp_path / "in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("n", "text"), *enumerate(texts)])
    for name, *options in ["files"], ["in.jsonl"], ["in.csv", "--text-column", "text"]:
        lines = rolecall("label", tmp_path / name, *options).out.splitlines()
        found = placed(from_record(json.loads(line)) for line in lines)
        assert found == [frame for frames in expected for frame in frames], name

    rows = [(row["id"], (row["start"], row["end"]), row["sense"]) for row in labeller.table(texts)]
    assert rows == [(i, *about[:2]) for i, frames in enumerate(expected) for about, _ in frames]


def test_a_document_is_parsed_sentence_by_sentence(rolecall):
    table = "text\nAnn left. Bob stayed.\n"
    done = rolecall("parse", "--text-column", "text", "--format", "jsonl", stdin=table)
    assert [(p["id"], p["words"][0]) for p in map(json.loads, done.out.splitlines())] == [
        ("1:1", "Ann"),
        ("1:2", "Bob"),
    ]


def test_a_predictor_agrees_on_each_sentence(labeller):
    predictor = Predictor(labeller)
    for text in paragraphs(10, 1):
        whole, expected, start = predictor.predict(text), [], 0
        for sentence in labeller(text):
            after = len(whole["words"]) - start - len(sentence.words)
            for verb in predictor.predict_tokenized(sentence.words)["verbs"]:
                expected.append(["O"] * start + verb["tags"] + ["O"] * after)
            start += len(sentence.words)
        assert [verb["tags"] for verb in whole["verbs"]] == expected != []


def test_a_spacy_doc_with_the_same_tokens_and_boundaries_agrees(labeller):
    spacy = pytest.importorskip("spacy")
    import srl.integrations.spacy_component  # noqa: F401  (the entry point needs an installed copy)

    nlp = spacy.blank("xx")
    nlp.add_pipe("rolecall")
    for result in labeller.label(paragraphs(10, 2)):
        starts = [i == 0 for part in result.parts() for i in range(len(part.words))]
        doc = nlp(spacy.tokens.Doc(nlp.vocab, list(result.words), sent_starts=starts))
        assert [
            (f.predicate.i, f.sense, [(a.role, a.span.start, a.span.end) for a in f.arguments])
            for f in doc._.frames
        ] == [(f.predicate, f.sense, [a[:3] for a in f.arguments]) for f in result.frames]


def test_rewrapping_changes_no_frame(labeller):
    rng, texts = random.Random(3), paragraphs(150, 3)
    widths = [rng.randint(30, 130) for _ in texts]
    wrapped = [
        textwrap.fill(t, w, break_on_hyphens=False) for t, w in zip(texts, widths, strict=True)
    ]
    same = []
    for before, after in zip(labeller.label(texts), labeller.label(wrapped), strict=True):
        found = [placed([part]) for part in after.parts()]
        same += [placed([part]) in found for part in before.parts()]
    assert len(same) > 400 and sum(same) >= 0.99 * len(same)


def test_parse_passes_its_options_to_the_model(rolecall, tmp_path):
    options = ("--kbest", 2, "--budget", 5000, "--charts", tmp_path / "c", "--format", "jsonl")
    done = rolecall("parse", "--text", "Ann saw the man with a hat.", *options)
    assert [json.loads(line)["rank"] for line in done.out.splitlines()] in ([1], [1, 2])
    assert len(ccg.load_chart(tmp_path / "c").forests) == 1
    assert "no roles" in rolecall("parse", "--text", "Ann left.", "--gold-roles").err
