import json
from dataclasses import replace

import numpy as np
import pytest

from ccg.errors import InputError
from srl.corpus import (
    SAMPLE,
    canonical_role,
    companions,
    format_sentence,
    read_corpus,
    write_corpus,
)
from srl.sentence import Argument, Frame, Sentence

GOLD_CONLL = """\
d 0 0 Ann NNP (TOP(S(NP*) - - (ARG0*)
d 0 1 gave VBD (VP* give give_up.07 (V*
d 0 2 up RP (PRT*)) - - *)
d 0 3 :) NFP *)) - - *
"""
UD = """\
# sent_id = a
1\tAnn\tAnn\tPROPN\tN\t_\t2\tnsubj\t_\t_
2\tsings\tsing\tVERB\tV\tTense=Pres\t0\troot\t_\tSpaceAfter=No
2.1\tx\tx\tX\tX\t_\t_\t_\t2:dep\t_

# sent_id = b
1\tNew York\tNew York\tPROPN\tN\t_\t0\troot\t_\t_
"""
UP2 = """\
# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS
# source_sent_id = conllu http://example.org UD_Test/test-ud.conllu a
# sent_id = a
1\t_\t_\t_
2\tsing.01\tA0:1\tA0:1-1
"""
CROSSING = {
    "words": ["a", "b"],
    "sentences": [[0, 1], [1, 2]],
    "frames": [{"predicate": 0, "arguments": [{"role": "A0", "head": 1}]}],
}


def test_gold_conll_has_a_tree_and_particles_but_no_lemmas_to_give_predicates_away(read):
    (sentence,) = read("a.gold_conll", GOLD_CONLL)
    assert sentence.tree == "(TOP (S (NP (NNP Ann)) (VP (VBD gave) (PRT (RP up))) (NFP :-RRB-)))"
    assert sentence.frames == (Frame(1, "give_up.07", (Argument("ARG0", 0, 1),), (2,)),)
    assert sentence.lemmas is None
    assert format_sentence(sentence, "conll") == GOLD_CONLL + "\n"
    rebuilt = format_sentence(replace(sentence, source=None), "conll")
    assert rebuilt == GOLD_CONLL.replace("give give", "give_up give") + "\n"


def test_a_predicate_may_be_the_continuation_of_its_v(read):
    text = "d 0 0 x NN - - - (V*)\nd 0 1 - HYPH - - - *\nd 0 2 rays NN - xray xray.01 (C-V*)\n"
    assert read("a.gold_conll", text)[0].frames == (Frame(2, "xray.01", (), (0,)),)


def test_plain_conllu_leaves_predicates_open_and_keeps_everything_when_labelled(read):
    first, second = read("a.conllu", UD)
    assert first.predicates is None and second.words == ("New York",)
    assert (first.lemmas, first.xpos, first.feats) == (
        ("Ann", "sing"),
        ("N", "V"),
        ("_", "Tense=Pres"),
    )
    labelled = replace(first, frames=(Frame(1, "sing.01", (Argument("A0", 0, 1, 0),)),))
    added = ["", "", "|SrlSense=sing.01|SrlArgs=A0:1-1:1", ""]
    expected = [line + more for line, more in zip(UD.splitlines(), added, strict=False)]
    assert format_sentence(labelled, "conllu").splitlines()[:4] == expected
    (again,) = read("b.conllu", format_sentence(labelled, "conllu"))
    assert again.frames == labelled.frames
    assert format_sentence(replace(again, frames=()), "conllu") == UD[: UD.index("\n\n") + 2]


def test_a_sentence_given_once_for_each_predicate_is_one_sentence(read):
    row = "{}\tw\tw\tVERB\t_\t_\t0\tdep\t{}\n".format
    copies = [
        row(1, "Y\tgo.01\t_") + row(2, "_\t_\tA1"),
        row(1, "_\t_\tA0") + row(2, "Y\tdo.02\t_"),
    ]
    (sentence,) = read("a.conllu", "\n".join("# sent_id = 1\n" + copy for copy in copies))
    assert [(f.sense, f.arguments[0].role) for f in sentence.frames] == [
        ("go.01", "A1"),
        ("do.02", "A0"),
    ]


def test_up2_takes_its_words_from_the_ud_file(read, tmp_path):
    with pytest.raises(InputError, match="UD file UD_Test/test-ud.conllu"):
        read("up.conllup", UP2)
    read("test-ud.conllu", UD)
    (sentence,) = read("up.conllup", UP2)
    assert sentence.words == ("Ann", "sings")
    assert companions(tmp_path / "up.conllup") == [tmp_path / "test-ud.conllu"]
    assert companions(tmp_path / "test-ud.conllu") == companions("-", "conllup") == []
    assert sentence.frames == (Frame(1, "sing.01", (Argument("A0", 0, 1, 0),)),)
    assert list(read_corpus(tmp_path)) == [sentence]  # the UD file is not a corpus of its own
    with pytest.raises(InputError, match="has 2 words, but 1"):
        read("up.conllup", UP2.replace("sent_id = a", "sent_id = b"))


def test_props_files_are_for_scoring_only(read):
    props = "- (A0*)\nsing (V*)\n"
    assert read("a.props", props, need_words=False)[0].predicates == (1,)
    with pytest.raises(InputError, match="no words"):
        read("a.props", props)


def test_shared_task_test_files_give_predicates_without_roles(read):
    assert read("a.conll05", "Ann NNP -\nsings VBZ sing\n")[0].predicates == (1,)
    with pytest.raises(InputError, match="2 target verbs but 0"):
        read("a.conll05", "Ann NNP\nsings VBZ\n")
    (sentence,) = read("a.conll09", "1 Sing _ sing _ VB _ _ _ 0 _ ROOT Y\n")
    assert (sentence.predicates, sentence.lemmas, sentence.pos) == ((0,), ("sing",), ("VB",))


def test_each_file_of_a_folder_is_read_in_order_or_named(tmp_path):
    folder, elsewhere = tmp_path / "corpus", tmp_path / "elsewhere"
    for name in (
        "b/1.jsonl",
        "a.jsonl",
        ".hidden.jsonl",
        "README.md",
        "c.json",
        "../elsewhere/2.jsonl",
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps({"words": [name[-7:]]}))
    (folder / "info.json").write_text('{"licence": "CC0"}')
    (folder / "d").symlink_to(elsewhere)
    (folder / "b" / "loop").symlink_to(folder)
    (folder / "gone.jsonl").symlink_to(tmp_path / "gone")
    skipped = []
    words = [s.words[0] for s in read_corpus(str(folder), on_skip=skipped.append)]
    assert words == ["a.jsonl", "1.jsonl", "c.json", "2.jsonl"]
    assert sorted(error.path.name for error in skipped) == ["README.md", "gone.jsonl", "info.json"]
    with pytest.warns(UserWarning) as caught:
        list(read_corpus(folder))
    assert [str(warning.message) for warning in caught] == list(map(str, skipped))


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.gold_conll", GOLD_CONLL.replace("- - *)", "- - *"), 2, "never closed"),
        ("a.gold_conll", GOLD_CONLL.replace("(ARG0*)", "*)"), 1, "never opened"),
        ("a.gold_conll", GOLD_CONLL.replace("(ARG0*)", "ARG0"), 1, "not a role cell"),
        ("a.gold_conll", GOLD_CONLL.replace(" RP", ""), 3, "8 columns but"),
        ("a.gold_conll", GOLD_CONLL.replace("(VP*", "*"), 4, "do not balance"),
        ("a.gold_conll", GOLD_CONLL * 2, 5, "word number 4"),
        ("a.gold_conll", GOLD_CONLL.replace("Ann", "[WORD]"), 1, "skeleton"),
        ("a.conllu", UD.replace("2\tsings", "3\tsings"), 3, "word number 2"),
        ("a.conllu", "Ann sings.\n", 1, "10 columns"),
        ("a.conllu", "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\t_\tA0\n", 1, "0 predicates but 1"),
        ("a.conllu", "1\ta\t_\t_\t_\t_\t_\t_\t5:PBArg_1\t_\n", 1, "outside its sentence"),
        ("a.conll", UD, 2, "--from"),
        ("a.conllu", UD.replace("SpaceAfter=No", "SrlArgs=A0:1-3:1"), 3, "no word of this"),
        ("a.conllu", UD.replace("SpaceAfter=No", "SrlArgs=A0:_:_"), 3, "no argument"),
        ("a.conllu", UD.replace("SpaceAfter=No", "SrlKind=thing"), 3, "one of verb"),
        ("a.conllu", UD.replace("\t0\troot", "\tx\troot"), 3, "must be HEAD"),
        ("a.jsonl", '{"words": ["a", "b"], "sentences": [[0, 1]]}', 1, "follow one another"),
        ("a.jsonl", '{"text": "a", "sentences": ["a"]}', 1, "rename or remove"),
        ("a.jsonl", json.dumps(CROSSING), 1, "leaves its sentence"),
        ("a.jsonl", '{"words": ["a"], "frames": [{"predicate": 0, "score": 1e999}]}', 1, "number"),
        ("a.jsonl", '{"words": ["a"], "frames": [{"predicate": 0, "kind": []}]}', 1, "one of"),
        ("a.json", '[{"text": "a"}]', 1, "JSON list"),
        ("a.txt", "", None, "--from"),
        ("a.jsonl", '\n{"words": ["a"]\n', 2, "not JSON"),
        ("a.jsonl", '{"tokens": ["a"]}', 1, '"words" or "text"'),
        ("a.jsonl", '{"words": "a b"}', 1, "must be a list"),
        ("a.jsonl", '{"words": ["a", " "]}', 1, "blank word"),
        ("a.jsonl", '{"words": ["\\ud800"]}', 1, "half a character"),
        ("a.jsonl", '{"words": ["a"], "pos": []}', 1, "0 items for 1"),
        ("a.jsonl", '{"words": ["a"], "predicates": [1]}', 1, "from 0 to 0"),
        ("a.jsonl", '{"words": ["a"], "predicates": [-1]}', 1, "from 0 to 0"),
        ("a.jsonl", '{"words": ["a"], "frames": [{"predicate": 0, "args": []}]}', 1, '"arguments"'),
        ("a.jsonl", "[" * 100_000, 1, "too deep"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_input_is_named_with_its_line(read, name, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(name, text)
    assert (caught.value.path.name, caught.value.line) == (name, line)


def test_bad_sentences_can_be_counted_and_skipped(read):
    errors = []
    text = "\n".join([GOLD_CONLL, GOLD_CONLL.replace("(ARG0*)", "*)"), GOLD_CONLL])
    assert len(read("a.gold_conll", text, on_error=errors.append)) == 2
    assert [error.line for error in errors] == [6]


def test_jsonl_keeps_its_other_keys_and_stays_on_one_line(read):
    record = {"id": 7, "words": ["a\u2028b"], "meta": {"hash": 2**100}, "frames": []}
    (sentence,) = read("a.jsonl", json.dumps(record))
    (line,) = format_sentence(sentence, "jsonl").splitlines()
    assert json.loads(line) == record


@pytest.mark.parametrize("format", ["jsonl", "conll", "conllu"])
def test_a_refused_sentence_keeps_its_place(format, tmp_path):
    write_corpus([Sentence(("a",), error="too long"), Sentence(("b",))], tmp_path / f"a.{format}")
    assert [s.words for s in read_corpus(tmp_path / f"a.{format}")] == [("a",), ("b",)]
    assert "too long" in (tmp_path / f"a.{format}").read_text()


def test_jsonl_takes_the_numbers_of_pandas_and_numpy(read):
    text = '{"words": ["a"], "note": NaN, "frames": [{"predicate": 0.0, "score": NaN}]}'
    (sentence,) = read("a.jsonl", text)
    assert sentence.frames == (Frame(0),)
    sentence = replace(sentence, frames=(Frame(np.int64(0), score=np.float32(0.5)),))
    assert json.loads(format_sentence(sentence, "jsonl"))["frames"][0]["score"] == 0.5


def test_roles_that_a_format_cannot_hold_leave_no_file(read, tmp_path):
    with pytest.raises(InputError, match="no heads"):
        write_corpus(read("a.gold_conll", GOLD_CONLL), tmp_path / "out.conll09")
    assert [path.name for path in tmp_path.iterdir()] == ["a.gold_conll"]


def test_short_and_long_role_names_agree():
    short = ["A0", "am-tmp", "C-A1", "R-AM-LOC", "AA", "AM", "ARG2", "ACT", "AMOUNT"]
    long = ["ARG0", "ARGM-TMP", "C-ARG1", "R-ARGM-LOC", "ARGA", "ARGM", "ARG2", "ACT", "AMOUNT"]
    assert list(map(canonical_role, short)) == long


def test_the_sample_has_every_layer_and_obeys_the_constraints():
    sample = list(read_corpus(SAMPLE))
    assert len(sample) == 150 and all(s.pos and s.lemmas and s.text for s in sample)
    for frame in (frame for sentence in sample for frame in sentence.frames):
        covered = [frame.predicate, *(i for a in frame.arguments for i in range(a.start, a.end))]
        assert frame.sense and len(set(covered)) == len(covered)
        assert all(a.start <= a.head < a.end for a in frame.arguments)


@pytest.mark.parametrize(
    ("name", "sentences", "predicates"),
    [
        ("ewt/dev.gold_conll.gz", 1974, 4977),
        ("ewt/dev.conllu.gz", 1974, 4977),
        ("latvian/dev.conllu.gz", 1012, 2033),
        ("finnish/dev.conllu.gz", 648, 1548),
        ("formats/finnish-propbank.conllu", 40, 86),
        ("formats/up1-english.conllu", 40, 169),
        ("formats/up1-german.conllu", 40, 48),
        ("formats/up1-latvian-repeated.conllu", 19, 40),
        ("formats/up2-korean.conllup", 40, 39),
    ],
)
def test_published_files_read_as_they_are(data_file, tmp_path, name, sentences, predicates):
    corpus = list(read_corpus(data_file(name)))
    assert (len(corpus), sum(len(s.predicates) for s in corpus)) == (sentences, predicates)
    if "conllup" not in name:
        out = tmp_path / ("out.conllu" if "conllu" in name else "out.conll")
        write_corpus(corpus, out)
        assert list(read_corpus(out)) == corpus
