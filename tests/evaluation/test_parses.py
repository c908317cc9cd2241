"""Scoring supertags and dependencies."""

import io

import pytest

import ccg
from ccg.errors import InputError
from evaluation.parses import constituent_agreement, link_agreement, score_parse_files
from srl.sentence import Argument, Frame, Sentence

GOLD = r"""Ann|N|NP saw|V|(S[dcl]\NP)/NP the|D|NP[nb]/N #|N|N with|P|(NP\NP)/NP Bo|N|NP
Yes|U|NP
Bo|N|NP left|V|S[dcl]\NP
"""
WRONG = GOLD.replace(r"(NP\NP)/NP", r"((S\NP)\(S\NP))/NP").replace("[nb]", "")


def written(folder, name, stagged, kbest=1):
    (source := folder / f"{name}.stagged").write_text(stagged)
    if (format := name.rpartition(".")[2]) == "stagged":
        return source
    out = io.StringIO()
    ccg.parse_file(source, out, format, kbest=kbest)
    (folder / name).write_text(out.getvalue())
    return folder / name


@pytest.mark.parametrize("kbest", [1, 3])
@pytest.mark.parametrize("format", ["jsonl", "auto", "deps"])
def test_every_format_gives_the_same_counts(tmp_path, format, kbest):
    gold = written(tmp_path, "gold.auto", GOLD)
    totals = score_parse_files(gold, written(tmp_path, f"p.{format}", WRONG, kbest)).totals
    assert (totals["labelled"], totals["unlabelled"]) == ((4, 6, 6), (5, 6, 6))
    assert totals.get("supertags") == (None if format == "deps" else (8, 9, 9))


def test_the_c_and_c_parsers_files_are_read_as_people_save_them(tmp_path):
    gold = written(tmp_path, "gold.deps", GOLD)
    text = gold.read_text().replace("NP[nb]/N 1 #_4", "(NP[nb]{Y}/N{Y}<1>){_}\t1\t#_4 0")
    saved = "\ufeff# made by\n# a parser\n\n" + text + "\n\n"
    (tmp_path / "theirs.deps").write_bytes(saved.replace("\n", "\r\n").encode())
    assert score_parse_files(gold, tmp_path / "theirs.deps").totals["labelled"] == (6, 6, 6)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.jsonl", GOLD.replace("left", "went"), "word 2 of sentence 3 is 'left'"),
        ("p.jsonl", GOLD + GOLD, "3 gold sentences but 6 predicted"),
        ("p.deps", GOLD, "one file has only supertags"),
    ],
)
def test_files_that_do_not_match_are_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        score_parse_files(written(tmp_path, "gold.stagged", GOLD), written(tmp_path, name, text))


def test_agreement_with_role_spans_and_with_links():
    words = ["Ann", "saw", "cats", "with", "Bo", "."]
    tags = ["NP", r"(S[dcl]\NP)/NP", "NP", r"((S\NP)\(S\NP))/NP", "NP", "."]
    parse = ccg.Parser().parse(words, tags)
    arguments = Argument("A0", 0, 1), Argument("A1", 2, 5), Argument("AM", 3, 6)
    sentence = Sentence(tuple(words), frames=(Frame(1, None, arguments),))
    assert constituent_agreement(sentence, parse) == (1, 2, 2)
    content = [True, True, True, False, True, False]
    assert link_agreement([1, -1, 1, 4, 2, 1], content, parse) == (2, 3, 3)
    assert link_agreement([1, -1, 1, 4, 1, 1], content, parse) == (3, 3, 3)
