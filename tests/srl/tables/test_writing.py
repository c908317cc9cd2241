import csv
import io

import pytest

from ccg.errors import InputError
from srl import Argument, Frame, Sentence, render


def cells(pieces, delimiter=","):
    text = "".join(pieces)
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline=""), delimiter=delimiter))


def test_a_row_has_the_frame_and_its_place_in_the_document(toy):
    texts = ["Hello.", "Oh no.  Ann fed\nthe cat."]
    assert toy.table(texts, ids=["a", 7]) == [
        {
            **{"id": 7, "sentence": 2, "predicate": "fed", "lemma": "fed", "sense": "fed.01"},
            **{"kind": None, "negated": False, "score": None, "start": 12, "end": 15},
            **{"ARG0": "Ann", "ARG1": "the cat", "text": "Ann fed\nthe cat."},
        }
    ]
    assert toy.table(texts)[0]["id"] == 1
    for ids in (["a"], ["a", "b", "c"]):
        with pytest.raises(InputError, match="one id"):
            toy.table(texts, ids)


def test_pieces_join_their_base_and_negation_is_marked():
    roles = ["AM-TMP", "A1", "R-A0", "AM-NEG", None, "C-A1", "AM-TMP"]
    arguments = tuple(Argument(role, head=i) for i, role in enumerate(roles) if role)
    sentence = Sentence(tuple("abcdefg"), "s", frames=(Frame(4, "e.01", arguments),))
    [row] = cells(render([sentence], "csv"))
    assert list(row.items())[6:] == [
        *[("negated", "true"), ("score", ""), ("start", ""), ("end", "")],
        *[("A1", "b f"), ("AM-NEG", "d"), ("AM-TMP", "a; g"), ("R-A0", "c")],
        ("text", "a b c d e f g"),
    ]


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
@pytest.mark.parametrize("start", ["=", "+", "-", "@", "＝"])
def test_a_formula_stays_text(toy, format, delimiter, start):
    text = f'{start}SUM(1,"2")\tfed\rit'
    inputs = [Sentence((), name, text=text) for name in (f" {start}A1", "-5")]
    rows = cells(render(toy.label(inputs), format, roles=toy.roles), delimiter)
    assert [(row["id"], row["text"]) for row in rows] == [
        (f"' {start}A1", f"'{text}"),
        ("-5", f"'{text}"),
    ]
    assert toy.table(inputs)[0]["text"] == text


def test_sentences_cut_from_one_text_are_one_document(toy, tmp_path):
    def places(results):
        return [(r["id"], r["sentence"], r["start"]) for r in cells(render(results, "csv"))]

    text = " Ann fed it. Bob fed it."
    assert places(toy(text) + toy(text)) == [
        (i, *p) for i in "12" for p in [("1", "5"), ("2", "17")]
    ]
    (tmp_path / "a.txt").write_text(text)
    assert places(toy.label(toy.read(tmp_path))) == [("a.txt", "1", "5"), ("a.txt", "2", "17")]
