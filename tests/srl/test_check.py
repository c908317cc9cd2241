import json

import pytest

from ccg.errors import InputError
from srl.check import check_corpus
from srl.corpus import SAMPLE


def line(words, *roles, pos="NN"):
    arguments = [{"role": role, "start": 0, "end": 1} for role in roles]
    frames = [{"predicate": 1, "sense": "go.01", "arguments": arguments}]
    return json.dumps({"words": words.split(), "pos": [pos, "VBD"], "frames": frames}) + "\n"


def test_counts_bad_lines_rare_labels_overlap_and_coverage(tmp_path):
    train, dev = tmp_path / "train.jsonl", tmp_path / "dev.jsonl"
    train.write_text(
        line("Ann went", "ARG0") * 5 + "oops\n" + line("Bob went", "A0", "ARG0", pos="ZZ")
    )
    dev.write_text(line("ann went", "A0") + line("Cy went", "ARG4"))
    report = check_corpus([train], dev=dev)
    assert not report.ok and [bad.split(": ")[0] for bad in report.bad_lines] == [f"{train}:6"]
    counts = [
        report.counts[name] for name in ("sentences", "repeated_sentences", "words", "arguments")
    ]
    assert counts == [6, 4, 12, 7]
    assert report.rare_roles == {"A0": 1} and report.respelled_roles == [["ARG0", "A0"]]
    assert report.oddities["frames whose arguments overlap"] == {"count": 1, "first": f"{train}:7"}
    assert report.lexicon["tags_without_a_line"] == {"ZZ": 1}
    assert report.lexicon["words_covered"] == pytest.approx(100 * 11 / 12)
    assert report.overlap == {
        "sentences": 2,
        "sentences_also_in_train": 1,
        "words_not_in_train": 25.0,
        "senses_not_in_train": 0.0,
        "roles_not_in_train": {"ARG4": 1},
    }
    assert json.loads(json.dumps(report.to_json()))["ok"] is False
    assert ("sentences also in train", "1") in dict(report.sections())["Dev against train"]


def test_the_sample_is_clean():
    report = check_corpus(SAMPLE)
    assert report.ok and not report.oddities
    assert (report.lexicon["name"], report.lexicon["words_covered"]) == ("english", 100)


def test_the_files_that_are_not_read_are_named(tmp_path):
    (tmp_path / "a.jsonl").write_text(line("Ann went", "ARG1-DSP", "ARG1-DSP"))
    (tmp_path / "b.tsv").write_text("1\tAnn\n")
    report = check_corpus(str(tmp_path))
    assert "b.tsv: passed over" in dict(report.sections())["Files passed over"][0][1]
    assert "frames that repeat a core role" in report.oddities


def test_an_empty_file_is_refused(tmp_path):
    (tmp_path / "a.conllu").write_text("# nothing\n")
    with pytest.raises(InputError, match="no sentences"):
        check_corpus(tmp_path / "a.conllu")
