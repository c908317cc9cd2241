"""Column formats through the commands."""

import json

import pytest

from srl.corpus import read_corpus

CONLL_2005 = "Ann NNP - (A0*)\nfed VBD feed (V*)\nit PRP - (A1*)\n\n"
CONLL_2009 = """\
1 Ann ann ann NNP NNP _ _ 2 2 SBJ SBJ _ _ A0
2 fed feed feed VBD VBN _ _ 0 0 ROOT ROOT Y feed.01 _
3 it it it PRP PRP _ _ 2 2 OBJ OBJ _ _ A2

""".replace(" ", "\t")


@pytest.mark.parametrize(
    ("extension", "layout"),
    [
        ("conllu", "conllu"),
        ("conllup", "conllu"),
        ("conll", "gold_conll"),
        ("conll05", "conll2005"),
        ("conll09.gz", "conll2009"),
        ("conll12", "conll2012"),
        ("props", "props"),
    ],
)
def test_text_is_written_in_the_format_of_its_extension(
    rolecall, toy_file, tmp_path, extension, layout
):
    out = tmp_path / f"out.{extension}"
    record = '{"text": "Ann fed it. Bob chased it."}'
    assert (
        rolecall("label", "--from", "jsonl", "--model", toy_file, "--out", out, stdin=record).code
        == 0
    )
    first, second = read_corpus(out, need_words=False)
    assert (second.source.layout, first.predicates, second.predicates) == (layout, (1,), (1,))
    assert second.words == (("_",) * 4 if layout == "props" else ("Bob", "chased", "it", "."))


def test_a_labelled_conll_2005_file_can_go_to_the_official_scorer(rolecall, toy_file):
    label = ("label", "--from", "conll2005", "--model", toy_file, "--format")
    assert rolecall(*label, "conll", stdin=CONLL_2005).out == CONLL_2005
    assert rolecall(*label, "props", stdin=CONLL_2005).out == "- (A0*)\nfeed (V*)\n- (A1*)\n\n"


def test_conll_2009_is_labelled_and_scored_as_the_task_was(rolecall, toy_file, tmp_path):
    gold, out = tmp_path / "gold.conll09", tmp_path / "out.conll09"
    gold.write_text(CONLL_2009)
    rolecall("label", gold, "--model", toy_file, "--out", out)
    assert out.read_text() == CONLL_2009.replace("feed.01", "fed.01").replace("A2", "A1")
    semantic = json.loads(rolecall("score", gold, out, "--json").out)["semantic"]
    assert (semantic["correct"], semantic["predicted"], semantic["gold"]) == (2, 3, 3)
    assert "CoNLL-2009 semantic" in rolecall("score", gold, out).out


def test_check_refuses_an_unknown_layout_once(rolecall):
    outcome = rolecall(
        "check", "-", "--from", "conll", stdin="1 Ann NNP -\n2 left VBD leave\n\n" * 9
    )
    assert outcome.code == 1 and outcome.err.count("no layout") == 1
