import random
from dataclasses import replace
from itertools import permutations

import pytest

from ccg.errors import InputError
from evaluation import score, score_files, score_head_in_span, score_heads, score_spans
from srl.corpus import SAMPLE, read_corpus, write_corpus
from srl.sentence import Argument, Frame, Sentence, join_parts


def corpus(*arguments, predicate=9, sense=None):
    frame = Frame(predicate, sense, tuple(Argument(*argument) for argument in arguments))
    return [Sentence(tuple("abcdefghij"), frames=(frame,))]


@pytest.mark.parametrize(
    ("predicted", "counts"),
    [
        ([("ARG1", 0, 2), ("C-ARG1", 4, 6)], (1, 1, 1)),
        ([("C-A1", 4, 6), ("A1", 0, 2), ("V", 9, 10)], (1, 1, 1)),
        ([("C-A1", 0, 2), ("C-A1", 4, 6)], (1, 1, 1)),  # a piece without a base starts one
        ([("A1", 0, 2)], (0, 1, 1)),
        ([("A1", 0, 2), ("A1", 4, 6)], (0, 2, 1)),
        ([("A1", 0, 2), ("A1", 3, 4), ("C-A1", 4, 6)], (0, 2, 1)),  # it continues the nearest
        ([("A1", 0, 2), ("R-A1", 2, 3), ("C-A1", 4, 6)], (1, 2, 1)),
    ],
)
def test_spans_are_counted_as_srl_eval_counts_them(predicted, counts):
    assert score_spans(corpus(("A1", 0, 2), ("C-A1", 4, 6)), corpus(*predicted)).total == counts


def test_totals_roles_and_the_predicate():
    gold = corpus(("A0", 0, 2, 1), ("AM-TMP", 3, 5, 4))
    found = corpus(("ARG0", 0, 2, 0), ("ARGM-TMP", 3, 6, 4), ("ARG1", 7, 8, 7))
    spans = score_spans(gold, found)
    assert (spans.p, spans.r, spans.f1) == pytest.approx((100 / 3, 50, 40))
    assert spans.by_role == {"ARG0": (1, 1, 1), "ARG1": (0, 1, 0), "ARGM-TMP": (0, 1, 1)}
    assert score_heads(gold * 2, found + gold).sentences == [(1, 3, 2), (2, 2, 2)]
    assert score_head_in_span(gold, found).total == (2, 3, 2)
    assert score_head_in_span(gold, found, count_predicate=True).total == (3, 4, 3)
    assert score_spans(gold, found, roles=lambda role: "ARGM" in role).total == (0, 1, 1)


def test_roles_of_a_wrong_predicate_are_wrong():
    scores = score(corpus(("A0", 0, 1, 0)), corpus(("A0", 0, 1, 0), predicate=8))
    assert scores.span.total == scores.head.total == scores.predicate == (0, 1, 1)


def test_senses_are_scored_where_both_sides_have_them():
    gold = corpus(sense="go.01") * 2
    assert score(gold, corpus(sense="go.01") + corpus(sense="go.02")).sense.r == 50
    assert score(gold, corpus() * 2).sense is None


@pytest.mark.parametrize(
    ("gold", "found", "same"),
    [
        ("go.01", "went.1", True),
        ("go.01", "go.02", False),
        ("go.LV", "do.LV", True),
        ("v-w1f2", "v-w1f2", True),
        ("v-w1f2", "v-w2f2", False),
        ("a.b.01", "c.d.01", False),
        ("go.00", None, False),
    ],
)
def test_the_semantic_score_counts_as_eval09_does(gold, found, same):
    heads = [("A0", None, None, 1), ("A1", None, None, 3)]
    more = [("ARG0", None, None, 1), ("ARG0", None, None, 1), ("A2", None, None, 3)]
    scores = score(corpus(*heads, sense=gold), corpus(*more, sense=found))
    assert scores.semantic == (1 + same, 3, 3)  # a role given twice is one item
    assert list(scores.tables())[-1][2][-1][::4] == ("CoNLL-2009 semantic", 1 + same)
    assert score(corpus(("A0", 0, 1), sense=gold), corpus(*more, sense=found)).semantic is None


def test_a_text_of_several_sentences_lines_up_whole_or_in_parts():
    parts = list(read_corpus(SAMPLE))[:4]
    text = [join_parts(parts[0], parts[:3]), parts[3]]
    uncut = [replace(text[0], sentences=None), parts[3]]
    for gold, found, pairs in [
        (parts, text, 4),
        (text, parts, 4),
        (text, text, 4),
        (uncut, text, 2),
    ]:
        result = score_spans(gold, found)
        assert (result.f1, len(result.sentences)) == (100, pairs)


def test_head_in_span_pairs_as_many_as_enumeration():
    rng = random.Random(0)
    for _ in range(400):
        spans = [(rng.choice("XY"), *sorted(rng.sample(range(7), 2))) for _ in range(4)]
        heads = [(rng.choice("XY"), None, None, rng.randrange(6)) for _ in range(4)]
        most = max(
            sum(s[0] == h[0] and s[1] <= h[3] < s[2] for s, h in zip(spans, order, strict=True))
            for order in permutations(heads)
        )
        assert score_head_in_span(corpus(*spans), corpus(*heads)).total == (most, 4, 4)


def test_any_two_formats_give_the_metrics_that_they_can(tmp_path):
    has = {"jsonl": {"span", "head"}, "conll": {"span"}, "conll09": {"head"}}
    for format in has:
        write_corpus(read_corpus(SAMPLE), tmp_path / f"a.{format}")
    for gold, found in [(gold, found) for gold in has for found in has]:
        scores = score_files(tmp_path / f"a.{gold}", tmp_path / f"a.{found}").to_json()
        expected = has[gold] & has[found]
        if ("span" in has[gold]) == ("head" in has[found]):
            expected.add("head_in_span")
        f1 = {name: scores[name]["f1"] for name in ("span", "head", "head_in_span") if scores[name]}
        assert f1 == dict.fromkeys(expected, 100), (gold, found)


def test_files_that_do_not_line_up_are_refused(tmp_path):
    sample, path = list(read_corpus(SAMPLE)), tmp_path / "a.jsonl"
    renamed = replace(sample[1], words=("A", *sample[1].words[1:]))
    for sentences, message in [
        (sample[:-1], "sample.jsonl:150: sentence 150 has no partner"),
        (sample + sample[:1], "a.jsonl:151: sentence 151 has no partner"),
        (sample[1:], "a.jsonl:1: sentence 1 has 9 words, but 5"),
        ([sample[0], renamed], "a.jsonl:2: sentence 2 has the word 'A' where"),
    ]:
        write_corpus(sentences, path)
        with pytest.raises(InputError, match=message):
            score_files(SAMPLE, path)


def test_a_format_s_own_spelling_of_a_word_lines_up():
    gold, found = Sentence(("-LRB-", "New_York")), Sentence(("(", "New York"))
    assert score_spans([gold], [found]).sentences == [(0, 0, 0)]
