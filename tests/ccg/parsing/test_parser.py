"""The parser's limits, its independence of history and threads, and the chart file."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ccg
from ccg import InputError, Lattices, Parser, Status
from ccg.base.arrayfile import save_arrays
from evaluation.benchmarks.parser import accuracy, read_dependencies, read_whole
from tests.ccg.oracle import random_lattice

PARSER = Parser()
DICTS = [*map(random_lattice, range(40)), []]
WORDS = [[f"wörd {s}.{w}" for w in range(len(x))] for s, x in enumerate(DICTS)]
CORPUS = Lattices.from_dicts(DICTS, WORDS)


def contents(forests):
    """Everything that forests say, with categories in place of their numbers."""
    found = {name: array.tolist() for name, array in forests.arrays.items()}
    found["node_category"] = [(*forests.categories, None)[c] for c in found["node_category"]]
    found["dep_category"] = [forests.lattices.categories[c] for c in found["dep_category"]]
    return found, forests.lattices.to_dicts(), forests.lattices.word_list()


@pytest.mark.parametrize("budget", [60, 10**6])
def test_results_do_not_depend_on_history_batch_or_thread(budget):
    whole, shared = Parser().forests(CORPUS, budget), Parser()
    alone = [Lattices.from_dicts([x], [words]) for x, words in zip(DICTS, WORDS, strict=True)]
    with ThreadPoolExecutor(3) as pool:
        backwards = list(pool.map(lambda one: shared.forests(one, budget), alone[::-1]))
    for s, forest in enumerate(reversed(backwards)):
        assert contents(forest) == contents(whole[s])
    again = shared.forests(CORPUS, budget)
    assert np.array_equal(again.node_category, whole.node_category)


def test_saved_tables_change_no_result():
    first = Parser()
    first.forests(CORPUS[:20])
    tables = first.tables()
    second = Parser(tables=tables)
    second.forests(CORPUS[:20])
    assert len(second.tables()["pairs"]) == len(tables["pairs"]) > 0  # nothing was left to learn
    assert contents(second.forests(CORPUS)) == contents(PARSER.forests(CORPUS))
    other = Parser("neutral", tables)  # another grammar's tables are passed over
    assert contents(other.forests(CORPUS)) == contents(Parser("neutral").forests(CORPUS))


def test_parsers_and_forests_pickle():
    forests = pickle.loads(pickle.dumps(PARSER)).forests(CORPUS)
    assert contents(pickle.loads(pickle.dumps(forests[3:9]))) == contents(
        PARSER.forests(CORPUS[3:9])
    )


def test_over_budget_the_least_likely_supertags_go_first():
    word = {"N/N": 0.6, "N": 0.2, "NP": 0.1, "(NP\\NP)/NP": 0.05, "conj": 0.05}
    supertags = [word] * 30 + ["N"]
    parse = PARSER.parse(["x"] * 31, supertags, budget=1500)
    assert parse.status == Status.NARROWED
    assert parse.fragments == PARSER.parse(["x"] * 31, supertags).fragments


def test_rare_rules_that_do_not_fit_leave_the_plain_fragments():
    tags = ["N/N"] * 20 + ["N", "N"]
    assert PARSER.parse(tags, tags).spanning
    parse = PARSER.parse(tags, tags, budget=500)
    assert (parse.status, len(parse.fragments)) == (Status.FRAGMENTS, 2)


def test_a_very_dense_lattice_is_narrowed_at_once():
    word = {f"A{k}/A{k + 1}": 0.001 for k in range(400)}
    parse = PARSER.parse(["x"] * 3, [word | {"N/N": 0.5}] * 2 + [word | {"N": 0.5}])
    assert parse.status == Status.NARROWED


def test_too_many_head_sets_prune_the_forest_and_keep_the_best_parse():
    lattices = Lattices.from_dicts([["NP", "(NP\\NP)/NP", "NP", "conj"] * 9 + ["NP", "S[dcl]\\NP"]])
    whole, pruned = PARSER.forests(lattices), PARSER.forests(lattices, 9000)
    assert (whole.status[0], pruned.status[0]) == (0, Status.PRUNED)
    assert 1 < pruned.counts()[0] < whole.counts()[0] and len(pruned.edge_parent) <= 9000
    assert pruned.best()[0].fragments == whole.best()[0].fragments


@pytest.mark.parametrize("budget", [1, 5000])
def test_past_every_budget_there_are_fragments(budget):
    words = [str(at) for at in range(1001)]
    parse = PARSER.parse(words, ["NP", "(NP\\NP)/NP"] * 500 + ["NP"], budget=budget)
    assert Status.CUT | Status.FRAGMENTS in parse.status and parse.words == tuple(words)
    assert (len(parse.fragments) == 1001) == (budget == 1)


def test_a_tree_deeper_than_the_python_stack():
    lattices = Lattices.from_dicts([["N/N"] * 1100 + ["N"]])
    forests = PARSER.forests(lattices, 10**7)
    (parse,) = forests.kbest(0, 2)
    assert parse.spanning and len(parse.dependencies) == 1100
    assert ccg.Derivation.from_auto(parse.fragments[0].to_auto()).words == parse.words
    assert PARSER.grammar.analyse(parse.fragments[0]).dependencies == parse.dependencies
    assert max(map(len, ccg.to_text(parse).splitlines()[1:])) < 100


def test_empty_input():
    forests = PARSER.forests(Lattices.from_dicts([[], ["NP"], []]))
    assert forests.marginals().log_z.tolist() == [0, -0.5, 0]
    assert [parse.words for parse in forests.best()] == [(), ("0",), ()]
    assert len(PARSER.forests(Lattices.from_dicts([])).best()) == 0


@pytest.mark.parametrize(
    "arrays",
    [
        ([0, 2], [0, 1], [0], [0]),
        ([0, 2], [0, 0, 1], [0], [0]),
        ([0, 1], [0, 1], [1], [0]),
        ([0, 1], [0, 1], [-1], [0]),
        ([0, 1], [0, 1], [0], [np.nan]),
        ([0, 1], [0, 1], [0], []),
        ([0, 2, 1], [0, 1], [0], [0]),
    ],
)
def test_bad_arrays_never_reach_a_kernel(arrays):
    with pytest.raises(InputError):
        Lattices(["NP"], *arrays)


@pytest.mark.parametrize("bracket", [(41, 0, 1), (-1, 0, 1), (0, 2, 2), (0, 0, 99), (0, 1)])
def test_bad_brackets(bracket):
    with pytest.raises(InputError, match="bracket"):
        PARSER.forests(CORPUS, brackets=[bracket])


def test_two_spellings_are_one_entry_and_zeros_none():
    lattices = Lattices.from_dicts([[{"np": 0.25, "N": 0, "NP": 0.25}]])
    assert lattices.to_dicts() == [[{ccg.Category.parse("NP"): 0.5}]]


def test_lattices_then_forests_meet_in_the_chart_file(tmp_path):
    path = tmp_path / "a.chart"
    ccg.save_chart(path, CORPUS, {"tagger": "mine"})
    chart = ccg.load_chart(path)
    assert chart.forests is None and chart.lattices.to_dicts() == CORPUS.to_dicts()
    assert chart.lattices[2].words == WORDS[2] and chart.lattices.words[-1] == WORDS[-2][-1]
    ccg.add_forests(path, PARSER)
    chart, direct = ccg.load_chart(path), PARSER.forests(CORPUS)
    assert (chart.meta, chart.grammar.text) == ({"tagger": "mine"}, PARSER.grammar.text)
    assert contents(chart.forests) == contents(direct)
    assert contents(chart.forests[7]) == contents(direct[7])
    assert list(chart.forests.best()) == list(direct.best())
    assert [file.name for file in tmp_path.iterdir()] == ["a.chart"]


def test_the_chart_file_is_the_same_however_it_was_batched(tmp_path, monkeypatch):
    ccg.save_chart(tmp_path / "whole", PARSER.forests(CORPUS))
    monkeypatch.setattr("ccg.parsing.parser._BATCH_ENTRIES", 100)
    monkeypatch.setattr("ccg.parsing.parser._BATCH_EDGES", 50)
    for jobs in 1, 2:
        batches = list(PARSER.batches(CORPUS, jobs=jobs))
        ccg.save_chart(tmp_path / "pieces", batches)
        assert len(batches) > 10
        assert (tmp_path / "pieces").read_bytes() == (tmp_path / "whole").read_bytes()


def test_batches_with_their_own_inventories_share_a_chart_file(tmp_path):
    halves = [Lattices.from_dicts(DICTS[x], WORDS[x]) for x in (slice(5), slice(5, None))]
    ccg.save_chart(tmp_path / "a", map(PARSER.forests, halves))
    assert contents(ccg.load_chart(tmp_path / "a").forests) == contents(PARSER.forests(CORPUS))


def test_a_truncated_damaged_or_foreign_chart_file_is_refused(tmp_path):
    path = tmp_path / "a.chart"
    ccg.save_chart(path, PARSER.forests(CORPUS))
    whole = path.read_bytes()
    for data, message in [
        (whole[: len(whole) // 2], "cut short"),
        (whole[:-3000] + b"\x7f" * 3000, "damaged"),
        (b"the|DT|NP/N", "not a rolecall chart"),
    ]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=message):
            ccg.load_chart(path)
    save_arrays(path, "chart", 1, {}, {})
    with pytest.raises(InputError, match="lacks"):
        ccg.load_chart(path)


def test_describe_chart(tmp_path):
    path, out = tmp_path / "a.chart", io.StringIO()
    lattices = Lattices.from_dicts([["NP", {"S[dcl]\\NP": 0.9, "N": 0.1}]], [["Ann", "sleeps"]])
    ccg.save_chart(path, lattices)
    ccg.describe_chart(path, out)
    assert "none yet" in out.getvalue() and "1.50 a word" in out.getvalue()
    ccg.add_forests(path, PARSER)
    ccg.describe_chart(path, out, 1)
    assert "S[dcl]\\NP 0.9  N 0.1" in out.getvalue() and "--<" in out.getvalue()
    with pytest.raises(InputError, match="from 1 to 1"):
        ccg.describe_chart(path, out, 2)


def test_accuracy_on_gold_supertags(data_file):
    wiki = PARSER.forests(read_whole(data_file("ccg/wiki.stagged")))
    held, recall, precision = accuracy(wiki, read_dependencies(data_file("ccg/wiki.deps")))
    assert held >= 97 and recall >= 90 and precision >= 85 and wiki.spanning.mean() >= 0.98
    assert PARSER.forests(read_whole(data_file("ccg/questions.stagged"))).spanning.mean() >= 0.98
