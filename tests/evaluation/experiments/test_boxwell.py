"""The experiments of Boxwell et al., on a toy treebank."""

import itertools
import json

import pytest

from evaluation.experiments import boxwell
from evaluation.experiments.boxwell import corpora, published, seeded, setups, supertags
from srl import Labeller
from srl.sentence import Argument, Frame, Sentence
from supertag import TaggedSentence
from tests.srl.test_propbank import AUTO, POINTERS, TREES

NOUNS = ["cats", "rats", "dogs", "fish"]


def toy_sentences():
    for subject, thing in itertools.permutations(NOUNS, 2):
        arguments = [Argument("ARG0", 0, 1), Argument("ARG1", 3, 5), Argument("ARGM-TMP", 5, 6)]
        yield Sentence(
            (subject, "have", "chased", "the", thing, "often"),
            pos=("NNS", "VBP", "VBN", "DT", "NNS", "RB"),
            frames=(Frame(1, "have.01"), Frame(2, "chase.01", tuple(arguments))),
            tree=f"(S (NP-SBJ (NNS {subject})) (VP (VBP have) (VP (VBN chased) "
            f"(NP (DT the) (NNS {thing})) (ADVP-TMP (RB often)))))",
        )


def test_the_report_has_every_table_and_reuses_what_it_made(tmp_path, monkeypatch):
    split = corpora.Split.of("toy", toy_sentences())
    assert {sentence.predicates for sentence in split.sentences} == {(2,)}
    monkeypatch.setattr(corpora, "wsj_sample", lambda _: corpora.Corpus("toy", split, [split]))
    monkeypatch.setattr(seeded, "run_seeded", lambda *_: [{}])
    monkeypatch.setenv("ROLECALL_DATA", str(tmp_path))
    monkeypatch.delenv("ROLECALL_CCGBANK", raising=False)

    page = boxwell.run(tmp_path).read_text()
    blocks = json.loads((tmp_path / "boxwell.json").read_text())["blocks"]
    table = next(block for block in blocks if block.get("title", "").startswith("Roles"))
    rows = {tuple(row[:3]): row[3:] for row in table["rows"]}
    assert set(published.ROLES) == {key[:2] for key, row in rows.items() if row[0]}
    assert {key[2] for key, row in rows.items() if row[0]} == {None, "every edge"}
    assert rows["gold parses", "GOLD", None] == ["88.4 / 85.7 / 87.0", *[100.0] * 4]
    for setup in setups.SETUPS:
        # C-DEP gives the auxiliary a role, and C-DEP+ does not.
        assert rows["gold parses", "C-DEP", setup][1:4] == [80, 100, pytest.approx(800 / 9)]
        assert rows["gold parses", "C-DEP+", setup][1:] == [100] * 4
    ladder = next(block for block in blocks if block.get("title", "").startswith("From every"))
    assert ladder["rows"][-1][5] == rows["gold supertags", "CHART", "default"][3]
    assert "| C-DEP+ beats C-DEP: F1 | holds |" in page
    assert "| The cutoff helps: F1 of C-DEP+ on induced supertags | does not hold |" in page
    assert page.count("Not run") == 4 and "make data" in page and "ROLECALL_CCGBANK" in page

    def made():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "boxwell").iterdir()}

    before = made()
    assert boxwell.run(tmp_path).read_text() == page
    assert made() == before and len(before) == 10


def test_stored_tags_are_not_reused_for_other_data(tmp_path):
    for tag in "NP", "N":
        gold = [TaggedSentence(("cats",), (tag,))]
        found = supertags.induction("toy", gold, 0, "uniform", tmp_path, boxwell.silent)
        assert found.final == [[tag]]


def test_the_ladder_ends_at_the_default_and_no_step_stands_still():
    reached = [setups.PAPERS, *(both for _, both in setups.ladder().values())]
    assert reached[-1] == setups.OURS and len(set(reached)) == len(reached)


def test_the_seeded_rows_use_the_reproductions_own_seed(tmp_path):
    split = corpora.Split.of("toy", toy_sentences())
    (outputs,) = seeded.run_seeded(corpora.Corpus("toy", split, [split]), tmp_path, boxwell.silent)
    assert [tally.arguments.r > 60 for tally in outputs.values()] == [True] * 2
    model = Labeller.load(tmp_path / "toy-seeded.rolecall").model
    assert model.parser.grammar.text == setups.GRAMMAR.text


def test_a_licence_holder_gets_the_papers_split(tmp_path, monkeypatch):
    sections = ["00", "02", "21", "22", "23"]
    for section in sections:
        for name, text in (("ptb/{0}/wsj_{0}01.mrg", TREES), ("ccg/{0}/wsj_{0}01.auto", AUTO)):
            path = tmp_path / name.format(section)
            path.parent.mkdir(parents=True)
            path.write_text(text.replace("0201", f"{section}01"))
    pointers = (POINTERS.replace("0201", f"{section}01") for section in sections)
    (tmp_path / "prop.txt").write_text("".join(pointers))
    for name, path in (("CCGBANK", "ccg"), ("PTB", "ptb"), ("PROPBANK", "prop.txt")):
        monkeypatch.setenv(f"ROLECALL_{name}", str(tmp_path / path))
    monkeypatch.setattr(corpora, "wsj_sample", lambda _: corpora.find("absent"))
    monkeypatch.setattr(seeded, "run_seeded", lambda *_: [{}, {}])
    monkeypatch.setenv("ROLECALL_DATA", str(tmp_path))
    page = boxwell.run(tmp_path).read_text()
    assert "| sections 02-21 | 2 | 2 | 2 | function tags |" in page
    assert "Roles on section 00" in page and "Roles on section 23" in page
