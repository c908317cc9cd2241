"""What the column writers give other tools, and the layouts that a reader must not mistake."""

import io
import subprocess
import sys
from dataclasses import replace

import pytest

from ccg.errors import InputError
from srl.corpus import SAMPLE, format_corpus, format_sentence, read_corpus, to_record, write_corpus
from srl.corpus.roles import respell
from srl.sentence import Argument, Frame, Sentence, join_parts
from tests.docs import ROOT

SINGS = Frame(1, "sing.01", (Argument("ARG0", 0, 1, 0), Argument("ARGM-TMP", 2, 3, 2)))
SENTENCE = Sentence(("Ann", "sings", "now"), frames=(SINGS,))
ODD = Sentence(
    ("#", "New\nYork", "a|b", "cafe\u0301", "up", "_"),
    "a\tb",
    pos=("NN",) * 6,
    text="# New\nYork  a|b cafe\u0301 up _",
    frames=(
        Frame(1, "a=b|c, d:%20.01", (Argument("R-A:1,x", 2, 4, 3, 0.0001),), (4,), "_", "noun", 1),
        Frame(2, None, (Argument("ARG0", head=0), Argument("ARG1", 3, 6))),
        Frame(5),
    ),
)
CONLL_2008 = """\
1\tAnn\tann\tNNP\tNN\tAnn\tann\tNNP\t4\tSBJ\t_\tA0\t_
2\tre-sings\tre-sing\tVBZ\tVBZ\tre\tre\tAFX\t4\tHMOD\t_\t_\t_
3\t_\t_\t_\t_\t-\t-\tHYPH\t2\tHYPH\t_\t_\t_
4\t_\t_\t_\t_\tsings\tsing\tVBZ\t0\tROOT\tsing.01\t_\t_
5\tsongs\tsong\tNNS\tNNS\tsongs\tsong\tNNS\t4\tOBJ\tsong.01\tA1\t_
"""
CONLL_2009 = """\
1 Ann ann anne NNP NN Case=Nom _ 2 2 SBJ SBJ _ _ {0}
2 sings sing sing VBZ NNS _ _ 0 0 ROOT ROOT Y sing.01 _
3 now now now RB RB _ _ 2 2 TMP TMP _ _ {1}
"""


@pytest.fixture
def plain():
    sample = list(read_corpus(SAMPLE))[:6]
    odd = [ODD, Sentence(()), Sentence(("a",), error="too\nlong")]
    return "".join(format_corpus([*sample[3:], join_parts(sample[0], sample[:3]), *odd], "conllu"))


def test_plain_conllu_reads_back_whole(read, plain):
    sentences = read("a.conllu", plain)
    assert {line.count("\t") for line in plain.split("\n") if line[:1].isdigit()} == {9}
    assert len(sentences) == 9 and sentences[6].frames == ODD.frames
    assert "".join(format_corpus(sentences[:7], "conllu")) in plain


def test_the_conllu_library_keeps_the_roles(plain):
    sentences = pytest.importorskip("conllu").parse(plain)
    assert sentences[3][1]["misc"]["SrlSense"] == "feed.01"
    assert "".join(sentence.serialize() for sentence in sentences) == plain


def test_spacy_converts_it(plain):
    converters = pytest.importorskip("spacy.training.converters")
    docs = list(converters.conllu_to_docs(plain, n_sents=1, no_print=True))
    assert len(docs) == 9 and docs[3].text.startswith("Ann fed")


def test_the_ud_validator_accepts_it(plain):
    validator = pytest.importorskip("udtools").Validator(lang="ud", level=1, output=None)
    assert validator.validate_file_handle(io.StringIO(plain)).passed()
    assert not validator.validate_file_handle(io.StringIO(plain.replace("_\n", "_\t_\n"))).passed()


@pytest.mark.parametrize("roles", ["_\t_\t_\t{}", "Y\tgo.01\t{}", "_\t_\tY\tgo.01\t{}"])
def test_role_columns_are_kept_even_where_a_sentence_had_none(read, roles):
    row = "1\tgo\t_\t_\t_\t_\t0\troot\t{}\n\n".format
    roles = roles.replace("_\t_\t_\t", "_\t_\tgo.01\t").format("A1")
    bare, full = read("a.conllu", row("_\t_") + row(roles))
    assert full.frames == (Frame(0, "go.01", (Argument("A1", head=0),)),)
    labelled = replace(bare, frames=(Frame(0, "go.02", (Argument("ARG0", 0, 1, 0),)),))
    assert format_sentence(labelled, "conllu") == row("_\t_\tgo.02\tV|A0")


@pytest.mark.parametrize(
    ("extension", "second_line"),
    [
        ("conll", "- 0 1 sings - - sing sing.01 (V*)"),
        ("gold_conll", "- 0 1 sings - - sing sing.01 (V*)"),
        ("conll12", "- 0 1 sings - - sing 01 - - * (V*) -"),
        ("v4_gold_conll", "- 0 1 sings - - sing 01 - - * (V*) -"),
        ("conll05", "sings - 01 sing (V*)"),
        ("props", "sing (V*)"),
        ("conll08", "2 sings _ _ _ sings _ _ _ _ sing.01 _"),
        ("conll09", "2 sings _ _ _ _ _ _ _ _ _ _ Y sing.01 _"),
        ("conllu", "2 sings _ _ _ _ _ _ _ SrlSense=sing.01|SrlArgs=ARG0:1-1:1,ARGM-TMP:3-3:3"),
        ("conllup", "2 sings _ _ _ _ _ _ _ _ sing.01 A0:1|AM-TMP:3 A0:1-1|AM-TMP:3-3"),
    ],
)
def test_each_extension_writes_its_own_format(tmp_path, extension, second_line):
    path = tmp_path / f"a.{extension}"
    write_corpus([SENTENCE], str(path))
    assert [x for x in path.read_text().split("\n") if x[:1] != "#"][
        1
    ].split() == second_line.split()
    assert next(read_corpus(path, need_words=False)).predicates == (1,)


def test_a_file_without_a_known_extension_is_not_written(tmp_path):
    with pytest.raises(InputError, match="cannot tell its format"):
        write_corpus([SENTENCE], tmp_path / "a.dat")


@pytest.mark.parametrize(
    "roles", [("A0", "AM-TMP"), ("ARG0", "ARGM-TMP"), ("Arg0", "ArgM-TMP"), ("arg0", "argM-tmp")]
)
def test_a_file_keeps_its_own_spelling_of_roles(read, roles):
    texts = {
        "a.conll09": CONLL_2009.replace(" ", "\t"),
        "a.conll05": "Ann NNP - ({0}*)\nsings VBZ sing (V*)\nnow RB - ({1}*)\n",
    }
    for name, text in texts.items():
        blank = text.replace("({0}*)", "*").replace("({1}*)", "*").format("_", "_")
        for sentence in read(name, f"{blank}\n{text.format(*roles)}"):
            labelled = replace(sentence, frames=(SINGS,))
            assert format_sentence(labelled, "conll") == text.format(*roles) + "\n"
            assert tuple(a["role"] for a in to_record(labelled)["frames"][0]["arguments"]) == roles


def test_only_propbank_roles_are_respelled():
    roles = ["R-ARG0", "C-ARGM-LOC", "ARGA", "ARGM", "ACT", "AMOUNT", "Agent"]
    short = ["R-A0", "C-AM-LOC", "AA", "AM", "ACT", "AMOUNT", "Agent"]
    assert [respell(role, "A") for role in roles] == short
    assert [respell(role, "ARG") for role in short] == roles


def test_the_official_scorers_get_no_comment_and_a_sense_for_each_column():
    refused = replace(SENTENCE, frames=(), error="too long")
    assert "#" not in format_sentence(refused, "props") + format_sentence(refused, "conll2009")
    unsensed = replace(SENTENCE, frames=(SINGS._replace(sense=None),))
    assert "Y\tsings.XX\t_" in format_sentence(unsensed, "conll2009")


def test_conll_2009_gives_its_predicted_columns(read):
    (sentence,) = read("a.conll", CONLL_2009.format("A0", "_"))
    assert (sentence.lemmas[0], sentence.pos, sentence.feats) == ("anne", ("NN", "NNS", "RB"), None)
    (dashed,) = read("a.conll", CONLL_2009.format("A0", "_").replace("_", "-"))  # as in Chinese
    assert dashed == sentence


def test_conll_2008_has_its_roles_on_the_split_forms(read):
    (sentence,) = read("a.conll", CONLL_2008)
    assert sentence.words == ("Ann", "re", "-", "sings", "songs")
    assert [a.head for a in sentence.frames[0].arguments] == [0, 4]
    assert format_sentence(sentence, "conll") == CONLL_2008 + "\n"


UNKNOWN = "1 Ann NNP - (A0*)\n2 sings VBZ sing (V*)\n3 now RB - *\n"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.conll", UNKNOWN, "no layout"),
        ("a.conll05", UNKNOWN, "no layout"),
        ("a.conll", "1 Yes UH -\n\n" + UNKNOWN, "no layout"),
        ("a.conll", "d 0 Ann -\nd 1 sings sing\nd 2 now -\n", "no layout"),
        ("a.conll", "Ann NNP B-ARG0\nsings VBZ B-V\n", "no layout"),
        ("a.conll", CONLL_2009.format("A0", "_").replace("Y", "yes"), "no layout"),
        ("a.conllu", "".join(f"{i} a a X _ _ 0 root _ _ O\n" for i in (1, 2, 3)), "no layout"),
        ("a.conllu", format_sentence(SENTENCE, "conllup"), "--from conllup"),
        ("a.conll09", CONLL_2008, "--from conll2008"),
        ("a.conllu", CONLL_2008, "--from conll2008"),
        ("a.conllu", CONLL_2009.format("A0", "_"), "--from conll2009"),
        ("a.conll05", format_sentence(SENTENCE, "gold_conll"), "--from gold_conll"),
    ],
    ids=lambda value: value[:12],
)
def test_a_wrong_layout_is_one_error_and_never_a_guess(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(name, f"{text}\n{text}", on_error=lambda error: None)


def test_json_lines_need_none_of_the_other_formats():
    script = (
        "import sys; from srl.corpus import SAMPLE, format_corpus, read_corpus\n"
        "list(format_corpus(read_corpus(SAMPLE), 'jsonl')); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
    loaded = set(done.stdout.decode().split())
    assert "srl.corpus.jsonl" in loaded
    assert not loaded & {"srl.corpus.blocks", "srl.corpus.columns", "srl.propbank", "numpy"}
