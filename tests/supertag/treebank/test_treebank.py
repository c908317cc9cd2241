import random

import pytest

from ccg import InputError
from supertag.treebank import (
    Kind,
    align,
    analyse,
    english_grammar,
    parse_tree,
    read_trees,
    to_ccg,
)
from supertag.treebank.deep import deep_frame
from tests.trees import random_tree

STEAK = (
    "(NP (NP (DT the) (NN steak)) (SBAR (WHNP{0} (WDT that)) "
    "(S (NP{1} (PRP he)) (VP (VBD devoured) {2}))))"
)


def categories(text, roles=None):
    derivation = to_ccg(parse_tree(text), roles)
    assert english_grammar().accepts(derivation)
    return " ".join(str(leaf.category) for leaf in derivation.leaves())


def test_labels_are_split_and_empty_elements_are_not_words():
    tree = parse_tree("( (S (NP-SBJ-1 (-LRB- -LRB-) (NN it)) (VP=2 (VBD fell) (NP (-NONE- *-1)))))")
    subject, verb_phrase = tree.children
    assert (subject.label, subject.tags, subject.index) == ("NP", {"SBJ"}, 1)
    assert (verb_phrase.label, verb_phrase.start, verb_phrase.end) == ("VP", 2, 3)
    assert [leaf.word for leaf in tree.leaves()] == ["-LRB-", "it", "fell"]


def test_trees_survive_writing_and_any_layout(tmp_path):
    chance = random.Random(0)
    trees = [random_tree(chance)[0].brackets() for _ in range(50)]
    text = "".join(
        chance.choice([" ", "\t", "\r\n\r\n"]) if c == " " else c for c in " ".join(trees)
    )
    (tmp_path / "a.mrg").write_bytes(f"\ufeff{text}".encode())
    assert [tree.brackets() for tree in read_trees(tmp_path / "a.mrg")] == trees


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (NN a)", "2: this tree never closes"),
        ("(S (NN a)))", "2: ')' stands outside"),
        ("(S (NN a b))", "2: the bracket (NN"),
        ("(S (-NONE- *))", "2: this tree has no words"),
        ("(S " * 200, "2: this tree is over 150 levels"),
    ],
)
def test_bad_trees_name_their_line(tmp_path, text, message):
    (tmp_path / "a.mrg").write_text(f"(S (NN fine))\n{text}\n")
    with pytest.raises(InputError) as error:
        list(read_trees(tmp_path / "a.mrg"))
    assert f"a.mrg:{message}" in str(error.value)


def test_roles_decide_between_complement_and_adjunct():
    tree = parse_tree("(VP (VB sit) (PP (IN on) (NP (NN it))) (NP (NN today)))")
    kinds = [child.kind for child in analyse(tree).children]
    assert kinds == [Kind.HEAD, Kind.ADJUNCT, Kind.COMPLEMENT]
    marked = analyse(tree, {0: [("ARG2", 1, 3), ("ARGM-TMP", 3, 4)]})
    assert [child.kind for child in marked.children] == [Kind.HEAD, Kind.COMPLEMENT, Kind.ADJUNCT]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(S (NP-SBJ-1 (NNS cats)) (VP (VBP have) (RB not) (VP (VBN been) (VP (VBN fed) "
            "(NP (-NONE- *-1))))) (. .))",
            r"N (S[dcl]\NP)/(S[pt]\NP) (S\NP)\(S\NP) (S[pt]\NP)/(S[pss]\NP) S[pss]\NP .",
        ),
        (
            "(NP (NP (NNP Ann) (POS 's)) (NN oil) (CC and) (NN gas) (NNS shares))",
            r"N (NP[nb]/N)\NP N/N conj N/N N",
        ),
        (
            "(S (NP-SBJ (PRP I)) (VP (VBP want) (S (NP-SBJ (PRP it)) (VP (TO to) (VP (VB go))))))",
            r"NP ((S[dcl]\NP)/(S[to]\NP))/NP NP (S[to]\NP)/(S[b]\NP) S[b]\NP",
        ),
        (
            "(SBARQ (WHNP-1 (WP what)) (SQ (VBD did) (NP-SBJ (PRP she)) (VP (VB rely) "
            "(PP-CLR (IN on) (NP (-NONE- *T*-1))))))",
            r"S[wq]/(S[q]/NP) (S[q]/(S[b]\NP))/NP NP (S[b]\NP)/PP PP/NP",
        ),
        (
            "(S (S-TPC-1 (NP-SBJ (PRP it)) (VP (VBD fell))) (, ,) (NP-SBJ (PRP he)) "
            "(VP (VBD said) (SBAR (-NONE- 0) (S (-NONE- *T*-1)))))",
            r"NP S[dcl]\NP , NP (S[dcl]\S[dcl])\NP",
        ),
        (
            "(NP (NP (NNS men)) (SBAR (WHNP-1 (WP who)) (S (NP-SBJ (PRP he)) (VP (VBD said) (SBAR "
            "(-NONE- 0) (S (NP-SBJ (-NONE- *T*-1)) (VP (VBD left))))))))",
            r"N (NP\NP)/(S[dcl]/NP) NP ((S[dcl]\NP)/NP)/(S[dcl]\NP) S[dcl]\NP",
        ),
    ],
)
def test_categories_are_ccgbanks(tree, expected):
    assert categories(tree) == expected


@pytest.mark.parametrize(
    ("tree", "roles"),
    [
        (STEAK.format("-1", "-SBJ", "(NP (-NONE- *T*-1))"), None),
        (STEAK.format("", "", ""), {4: [("ARG1", 0, 2), ("R-ARG1", 2, 3), ("ARG0", 3, 4)]}),
    ],
)
def test_an_extracted_object_depends_on_its_verb(tree, roles):
    parse = english_grammar().analyse(to_ccg(parse_tree(tree), roles))
    assert {(d.slot, d.argument) for d in parse.dependencies if d.functor == 4} == {(1, 3), (2, 1)}


def test_function_tags_outrank_roles():
    tree = "(S (NP{} (PRP I)) (VP (VBD sat) (PP (IN on) (NP (PRP it)))))"
    roles = {1: [("ARG2", 2, 4)]}
    assert categories(tree.format(""), roles) == r"NP (S[dcl]\NP)/PP PP/NP NP"
    assert categories(tree.format("-SBJ"), roles) == r"NP S[dcl]\NP ((S\NP)\(S\NP))/NP NP"


def test_any_tree_converts_with_its_words():
    chance = random.Random(1)
    for _ in range(600):
        tree, roles = random_tree(chance)
        assert to_ccg(tree, roles).words == tuple(leaf.word for leaf in tree.leaves())


def test_alignment_skips_marks_but_never_words():
    assert align(["``", "a", "-LRB-", "1\\/2", "''", "."], ["a", "(", "1/2", "."]) == [1, 2, 3, 5]
    assert align(["a", "b", "c"], ["a", "c"]) is None
    assert align(["a"], ["a", "b"]) is None


@pytest.mark.parametrize(
    ("category", "roles", "subcat"),
    [
        (r"(S[dcl]\NP)/NP", "0 1", "NP0 NP1"),
        (r"S[pss]\NP", "1", "NP0 NP1"),
        (r"((S[b]\NP)/NP)/NP", "0 1 2", "NP0 NP1 PP2"),
        (r"(S[dcl]\S[dcl])/NP", "1 0", "NP0 S1"),
        (r"((S\NP)\(S\NP))/NP", "- mod 1", "S* NP1"),
    ],
)
def test_deep_roles_of_categories(category, roles, subcat):
    assert deep_frame(category) == (tuple(roles.split()), subcat)
