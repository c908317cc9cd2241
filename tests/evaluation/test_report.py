"""What the experiments share: the bootstrap, corpus look-up and reports."""

import json
import zipfile
from itertools import product

import numpy as np
import pytest

from ccg.errors import InputError
from evaluation.data.datasets import MissingCorpus, find, find_nltk, load, strip
from evaluation.report import Report
from evaluation.significance import Comparison, Interval, interval, paired_bootstrap
from srl.corpus import SAMPLE, read_corpus
from srl.sentence import Sentence


def f1(rows):
    correct, predicted, gold = np.sum(rows, axis=0)
    return 200 * correct / (predicted + gold)


def test_the_p_value_matches_enumeration_of_all_resamples():
    a = np.array([(2, 2, 3), (1, 3, 2), (4, 4, 4), (0, 1, 1), (0, 1, 1)])
    b = np.array([(1, 2, 3), (2, 2, 2), (2, 4, 4), (0, 2, 1), (0, 2, 1)])
    exact = np.mean([f1(a[list(i)]) <= f1(b[list(i)]) for i in product(range(5), repeat=5)])
    found = paired_bootstrap(a, b, samples=20_000)
    assert found.difference == pytest.approx(f1(a) - f1(b))
    assert found.p_value == pytest.approx(exact, abs=0.01)


def test_pairing_finds_a_small_steady_lead_and_no_lead_over_oneself():
    b = [(i % 9, 10, 10) for i in range(300)]
    a = [(right + (i % 10 == 0), 10, 10) for i, (right, _, _) in enumerate(b)]
    assert paired_bootstrap(a, b).holds and interval(a).low < interval(b).value
    assert not paired_bootstrap(b, a).holds
    assert paired_bootstrap(a, a) == (0, 0, 0, 1)
    with pytest.raises(InputError, match="same sentences"):
        paired_bootstrap(a, b[1:])


def test_an_interval_matches_the_binomial():
    rows = [(1, 1, 2)] * 500 + [(0, 1, 2)] * 500
    assert interval(rows, metric="p") == pytest.approx((50, 46.9, 53.1), abs=0.2)
    assert interval(rows, metric="r").value == 25


def test_a_missing_corpus_names_the_command_that_supplies_it(tmp_path, monkeypatch):
    for name in ("ROLECALL_DATA", "NLTK_DATA", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(MissingCorpus, match="run `make data`"):
        find("ewt/dev.conllu.gz")
    with pytest.raises(MissingCorpus, match="nltk.downloader treebank propbank"):
        find_nltk("propbank")
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora/propbank.zip", "w") as archive:
        archive.writestr("propbank/prop.txt", "pointers")
    assert (find_nltk("propbank") / "prop.txt").read_text() == "pointers"


def test_strip_leaves_only_what_is_named():
    first = next(read_corpus(SAMPLE))
    assert strip([first]) == [Sentence(first.words, first.id, predicates=(1,))]
    (tagged,) = strip([first], ["pos"])
    assert tagged == Sentence(first.words, first.id, first.pos) and tagged.source is None
    with pytest.raises(InputError):
        strip([first], ["frames"])


def test_a_report_is_written_twice_and_outlives_a_missing_corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLECALL_DATA", str(tmp_path))
    report = Report("demo", "Demo")
    with report.section("EWT"):
        load("ewt/dev.gold_conll.gz")
    report.table("F1", "abcd", [["x|y", np.float32(71.25), float("nan"), Interval(2, 1, 3)]])
    report.claim("it helps", Comparison(0.5, -0.2, 1.1, 0.08))
    page = report.write(tmp_path / "results").read_text("utf-8")
    assert "Not run:" in page and "| x\\|y | 71.2 | – | 2.0 [1.0, 3.0] |" in page
    assert "| it helps | does not hold | +0.5 [-0.2, +1.1], p = 0.080 |" in page
    *_, table, claims = json.loads((tmp_path / "results/demo.json").read_text())["blocks"]
    assert table["rows"] == [["x|y", 71.25, None, {"value": 2, "low": 1, "high": 3}]]
    assert claims["claims"][0]["test"]["holds"] is False
