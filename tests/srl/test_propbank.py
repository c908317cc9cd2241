from dataclasses import replace

import pytest

from ccg import InputError, Lattices, Parser
from evaluation.data.datasets import MissingCorpus, find_nltk
from srl.corpus import read_corpus
from srl.propbank import complements_from_roles, gold_derivation, gold_derivations, read_propbank
from tests.trees import corpus

TREES = """
( (S (NP-SBJ (NP (DT The) (NN cat)) (SBAR (WHNP-1 (WDT that)) (S (NP-SBJ (-NONE- *T*-1))
    (VP (VBD woke) (PRT (RP up)))))) (VP (VBD ate)) (. .)) )
( (S (`` ``) (S-TPC-1 (NP-SBJ (PRP We)) (PRN (, ,) ('' '') (S (NP-SBJ (NNP Ann))
    (VP (VBD said) (S (-NONE- *T*-1)))) (, ,) (`` ``)) (VP (VBD won))) (. .)) )
( (NP (NN Hello)) )
"""
POINTERS = """\
wsj/02/wsj_0201.mrg 0 4 gold wake.01 vp--a 0:1*2:1*3:1-ARG1 4:0,5:1-rel
wsj/02/wsj_0201.mrg 0 6 gold eat.01 vp--a 0:2-ARG0-by 6:0-rel
wsj/02/wsj_0201.mrg 1 5 gold say.01 vp--a 4:1-ARG0 5:0-rel 1:2*6:1-ARG1
"""
AUTO = (
    "ID=wsj_0201.2 PARSER=GOLD NUMPARSE=1\n"
    "(<T S[dcl] 0 2> (<T S[dcl] 1 2> (<L NP PRP PRP We NP>) (<T S[dcl]\\NP 1 2> (<T X 0 2> "
    "(<T X 1 2> (<L , , , , ,>) (<T X 1 2> (<L NP NNP NNP Ann NP>) (<L X\\NP VBD VBD said X\\NP>) "
    ") ) (<L , , , , ,>) ) (<L S[dcl]\\NP VBD VBD won S[dcl]\\NP>) ) ) (<L . . . . .>) )\n"
).replace("X", "((S\\NP)/(S\\NP))")


@pytest.fixture
def bank(tmp_path):
    for name, text in {
        "wsj/02/wsj_0201.mrg": TREES,
        "wsj/23/WSJ_2300.MRG": "( (NP (NN Bye)) )",
        "propbank/prop.txt": POINTERS,
        "ccgbank/AUTO/02/wsj_0201.auto": AUTO,
    }.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def spans(frame):
    return [argument[:3] for argument in frame.arguments]


def test_chains_and_split_arguments_become_pieces(bank):
    relative, quote, hello, bye = read_propbank(bank / "wsj")
    assert (relative.id, relative.predicates, bye.id) == ("wsj_0201.1", (3, 5), "wsj_2300.1")
    assert spans(relative.frames[0]) == [("ARG1", 0, 2), ("R-ARG1", 2, 3)]
    assert relative.frames[0].particles == (4,)
    assert spans(relative.frames[1]) == [("ARG0", 0, 5)]
    assert spans(quote.frames[0]) == [("ARG1", 1, 2), ("ARG0", 4, 5), ("C-ARG1", 8, 9)]
    assert hello.predicates == ()
    assert not complements_from_roles(relative) and complements_from_roles(corpus()[0])


def test_sections_and_the_corpus_reader(bank):
    assert [s.words for s in read_propbank(bank / "wsj", sections=[23])] == [("Bye",)]
    assert list(read_corpus(bank / "wsj/02/wsj_0201.mrg")) == list(read_propbank(bank / "wsj/02"))
    with pytest.raises(InputError, match="no .mrg files of sections 5"):
        list(read_propbank(bank / "wsj", sections=[5]))


def test_roles_move_to_ccgbanks_words(bank):
    (quote,) = read_propbank(bank / "wsj", sections=[2], ccgbank=bank / "ccgbank")
    assert quote.words == ("We", ",", "Ann", "said", ",", "won", ".")
    assert quote.predicates == (3,)
    assert spans(quote.frames[0]) == [("ARG1", 0, 1), ("ARG0", 2, 3), ("C-ARG1", 5, 6)]
    assert str(gold_derivation(quote).leaves()[3].category) == r"((S\NP)/(S\NP))\NP"
    assert gold_derivation(replace(quote, source=None)).words == quote.words


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("wsj_0201.mrg 0 6 gold", "expected PropBank I's columns"),
        ("wsj_0201.mrg 0 6 gold eat.01 vp--a ARG0", "'ARG0' is not a pointer"),
        ("wsj_0201.mrg 0 6 gold eat.01 vp--a 0:9-ARG0", "this points outside"),
        ("wsj_0201.mrg 7 6 gold eat.01 vp--a 6:0-rel", "this points outside"),
    ],
)
def test_bad_pointers_name_their_line(bank, line, message):
    (bank / "bad.txt").write_text(f"{POINTERS}{line}\n")
    with pytest.raises(InputError, match=f"bad.txt:4: {message}"):
        list(read_propbank(bank / "wsj", bank / "bad.txt"))


def test_pointers_for_other_documents_are_refused(bank):
    (bank / "other.txt").write_text(POINTERS.replace("0201", "0999"))
    with pytest.raises(InputError, match="annotates none"):
        list(read_propbank(bank / "wsj", bank / "other.txt"))


def test_a_derivation_needs_a_tree_of_the_same_words():
    with pytest.raises(InputError, match="has no tree"):
        gold_derivation(replace(corpus()[0], tree=None))
    with pytest.raises(InputError, match="tree has 7 words, but the sentence 1"):
        gold_derivation(replace(corpus()[0], words=("a",)))


def test_the_parser_spans_the_converted_wsj_sample():
    try:
        sentences = list(read_propbank(find_nltk("treebank/combined"), sections=[0]))[::4]
    except MissingCorpus as error:
        pytest.skip(str(error))
    derivations = [found for found in gold_derivations(sentences) if found]
    lattices = Lattices.from_dicts([[leaf.category for leaf in d.leaves()] for d in derivations])
    assert Parser().forests(lattices).spanning.sum() >= 0.97 * len(sentences)
