"""Brutus: its features against enumeration, and what its training may depend on."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest

from ccg import Grammar, Lattices, Parser, Rule, add_forests, load_chart
from ccg.errors import InputError
from evaluation.data.datasets import strip
from evaluation.scoring import score_head_in_span, score_heads
from srl.brutus import BrutusModel, write_lattices
from srl.brutus.charts import stored_charts
from srl.brutus.edges import Joined, count_edges
from srl.brutus.features import candidates, dependency_name
from srl.brutus.projection import Constituents
from srl.corpus import SAMPLE, read_corpus
from srl.model import TrainOptions
from srl.sentence import Argument, Frame, Sentence
from tests.ccg.oracle import SENTENCES

PARSER = Parser("english")
TRANSITIVE, ADVERB = "(S[dcl]\\NP)/NP", "(S\\NP)\\(S\\NP)"
CATEGORIES = ["NP", "NP", "S[dcl]\\NP", TRANSITIVE, ADVERB, "(NP\\NP)/NP", f"({ADVERB})/NP", "conj"]


def found_in_chart(forests, words, predicate, joined=None):
    names, shares = {}, forests.marginals(penalty=0.0)
    weights, unlinked = shares.dependencies, None
    if joined is not None:
        weights, unlinked = count_edges(forests, np.array([predicate]), joined)
    found = candidates(
        forests,
        shares.entries,
        weights,
        [words],
        np.array([predicate]),
        ["lemma"],
        lambda value: names.setdefault(value, len(names)),
        floor=1e-9,
        unlinked=unlinked,
    )
    values = list(names)
    return [
        (w, [values[f] for f in row], x)
        for w, row, x in zip(found.word, found.features, found.weight, strict=True)
    ]


def test_an_ambiguous_attachment_splits_the_weight():
    words = ["Jon", "will", "visit", "tomorrow"]
    tags = ["NP", "(S[dcl]\\NP)/(S[b]\\NP)", "S[b]\\NP", ADVERB]
    found = found_in_chart(PARSER.forests(Lattices.from_dicts([tags])), words, 2)
    local = ["left visit", "word tomorrow", "right ", "predicate lemma", "side after"]
    local += ["category S[b]\\NP", "detail b"]
    assert [(row, weight) for word, row, weight in found if word == 3] == [
        ([*local, f"dependency {ADVERB} 2 <-"], pytest.approx(0.5)),
        ([*local, "dependency none"], pytest.approx(0.5)),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_chart_features_equal_those_of_the_enumerated_parses(seed):
    rng = random.Random(seed)
    size = rng.randint(3, 7)
    predicate = rng.randrange(size)
    lattice = [dict.fromkeys(rng.sample(CATEGORIES, 3), 1.0) for _ in range(size)]
    lattice[predicate] = {rng.choice(CATEGORIES[2:4]): 1.0}
    forests = PARSER.forests(Lattices.from_dicts([lattice]))
    parses = forests.kbest(0, forests.counts()[0])
    expected = Counter()
    for parse in parses:
        for word in set(range(size)) - {predicate}:
            names = [
                dependency_name(d.category, d.slot, d.functor == predicate)
                for d in parse.dependencies
                if {d.functor, d.argument} == {word, predicate}
            ]
            for name in names or ["dependency none"]:
                expected[word, name] += 1 / len(parses)
    found = found_in_chart(forests, list("abcdefg"[:size]), predicate)
    assert {(word, row[-1]): weight for word, row, weight in found} == pytest.approx(expected)


@pytest.mark.parametrize("joined", Joined)
def test_counts_of_edges_equal_an_instance_listed_for_each(joined):
    grammar = Grammar(PARSER.grammar.text + "normal-form penalty 1")
    parser, rng, heaviest = Parser(grammar, dead_ends=True), random.Random(0), 0
    for _ in range(20):
        tags = rng.choice(SENTENCES).split()[rng.randrange(2) :]
        predicate, expected = rng.randrange(len(tags)), Counter()
        forest = parser.forests(Lattices.from_dicts([["NP", "S\\NP"], tags]))[1]
        for edge in np.flatnonzero(forest.edge_right >= 0):
            if forest.edge_rule[edge] == Rule.GLUE:
                continue
            made = forest.dependencies_at(forest.link_dep[forest.link_edge == edge])
            children = forest.edge_left[edge], forest.edge_right[edge]
            for word in set(range(len(tags))) - {predicate}:
                names = [
                    dependency_name(d.category, d.slot, d.functor == predicate)
                    for d in made
                    if {d.functor, d.argument} == {word, predicate}
                ]
                joins = any(
                    forest.node_start[a] <= predicate < forest.node_end[a]
                    and forest.node_start[b] <= word < forest.node_end[b]
                    and (joined == Joined.WORDS or forest.node_head[b] == word)
                    and (joined != Joined.HEADS or forest.node_head[a] == predicate)
                    for a, b in permutations(children)
                )
                expected.update((word, name) for name in names or ["dependency none"] * joins)
        found = found_in_chart(forest, tags, predicate, joined)
        assert {(w, row[-1]): x for w, row, x in found} == pytest.approx(dict(expected))
        heaviest = max(heaviest, *expected.values(), 0)
    assert heaviest > 3


def test_counting_edges_needs_one_supertag_a_word():
    forests = PARSER.forests(Lattices.from_dicts([[{"N": 0.5, "NP": 0.5}]]))
    with pytest.raises(InputError, match="one supertag a word"):
        count_edges(forests, np.array([0]), Joined.WORDS)


def test_roles_rise_from_heads_to_phrases():
    # Ann and Bo ate the steak in town
    tags = ["NP", "conj", "NP", TRANSITIVE, "NP/N", "N", f"({ADVERB})/NP", "NP"]
    forests = PARSER.forests(Lattices.from_dicts([tags]))
    phrases = Constituents(forests.best(), forests.lattices.sentence_offsets)
    roles = {0: ("A0", 0.9), 2: ("A0", 0.8), 5: ("A1", 0.7), 6: ("LOC", 0.6)}
    assert phrases.arguments(0, 3, roles, content=True) == (
        Argument("A0", 0, 3, 0, 0.9),
        Argument("A1", 4, 6, 5, 0.7),
        Argument("LOC", 6, 8, 7, 0.6),
    )
    assert phrases.place(0, 3, Argument("LOC", 6, 8))[2] == 6
    assert phrases.place(0, 3, Argument("LOC", head=7))[2] == 6
    assert [phrases.marks_content(0, 3, head) for head in (5, 6, 7)] == [0, -1, 1]


@pytest.fixture(scope="module")
def corpus():
    return list(read_corpus(SAMPLE))[:60]


@pytest.fixture(scope="module")
def model(corpus):
    return train(corpus)


def train(corpus, method="c-dep+", **options):
    return BrutusModel.train(corpus, TrainOptions(method=method, jobs=1, **options))


def contents(model):
    meta, arrays = model.state()
    return json.dumps(meta), {name: array.tobytes() for name, array in arrays.items()}


def with_arguments(corpus, **blank):
    return [
        replace(
            sentence,
            frames=tuple(
                frame._replace(arguments=tuple(a._replace(**blank) for a in frame.arguments))
                for frame in sentence.frames
            ),
        )
        for sentence in corpus
    ]


@pytest.mark.parametrize("method", ["chart", "c-dep", "c-dep+"])
def test_each_method_learns_its_corpus_from_words_alone(corpus, method):
    trained = train(corpus, method)
    meta, arrays = trained.state()
    loaded = BrutusModel.from_state(json.loads(json.dumps(meta)), arrays)
    labelled = loaded.label(strip(corpus))
    assert labelled == trained.label(strip(corpus))
    assert score_head_in_span(corpus, labelled).f1 > 55
    for sentence, gold in zip(labelled, corpus, strict=True):
        assert tuple(frame.predicate for frame in sentence.frames) == gold.predicates
        for frame in sentence.frames:
            assert all(a.start <= a.head < a.end and 0 < a.score <= 1 for a in frame.arguments)
            spans = sorted(
                [(frame.predicate, frame.predicate + 1), *(a[1:3] for a in frame.arguments)]
            )
            assert all(left[1] <= right[0] for left, right in pairwise(spans))


def test_a_saved_model_has_its_rule_tables_and_they_change_no_result(corpus, model):
    meta, arrays = model.state()
    bare = {name: array for name, array in arrays.items() if not name.startswith("rules/")}
    kept, made = (BrutusModel.from_state(meta, own) for own in (arrays, bare))
    assert len(kept.parser.tables()["pairs"]) > len(made.parser.tables()["pairs"])
    assert kept.label(strip(corpus)) == made.label(strip(corpus))
    assert all((array == arrays[name]).all() for name, array in kept.state()[1].items())


def test_a_sentence_is_labelled_alike_in_any_batch(corpus, model):
    bare = strip(corpus[:10], keep=())
    together = model.label(bare)
    assert together == [model.label([sentence])[0] for sentence in bare]
    assert [s.predicates for s in together] == [s.predicates for s in corpus[:10]]
    assert model.label([replace(corpus[0], predicates=())])[0].frames == ()
    assert [parse.words for parse in model.derivations(bare)] == [s.words for s in bare]


def test_a_chart_file_gives_the_same_model(corpus, model, tmp_path, monkeypatch):
    path = tmp_path / "charts"
    write_lattices(corpus, path)
    assert load_chart(path).forests is None
    assert contents(train(corpus, charts=path)) == contents(model)
    add_forests(path, PARSER)
    monkeypatch.setattr("srl.brutus.charts._BATCH", 7)
    assert contents(train(corpus, charts=path)) == contents(model)
    with pytest.raises(InputError, match="charts: it has 60 sentences and the corpus 59"):
        train(corpus[1:], charts=path)
    with pytest.raises(InputError, match="charts: its sentence 1 is not the corpus's"):
        train(corpus[::-1], charts=path)


def test_a_file_of_lattices_is_parsed_with_its_lexicons_grammar(corpus, tmp_path):
    write_lattices(corpus[:5], tmp_path / "charts", "universal")
    grammar = stored_charts(corpus[:5], tmp_path / "charts").grammar
    assert grammar.text == Grammar.load("neutral").text


def test_trees_and_heads_do_not_change_the_model(corpus, model):
    trees = [replace(s, tree=f"(S {' '.join(f'(X {word})' for word in s.words)})") for s in corpus]
    assert contents(train(trees)) == contents(model)
    assert contents(train(with_arguments(corpus, head=None))) == contents(model)


def test_the_columns_of_a_treebank_do_not_change_the_model(corpus, tmp_path):
    def from_conllu(syntax):
        blocks = []
        for sentence in corpus[:25]:
            senses = {frame.predicate: frame.sense for frame in sentence.frames}
            roles = [{a.head: a.role for a in frame.arguments} for frame in sentence.frames]
            for i, (word, tag) in enumerate(zip(sentence.words, sentence.pos, strict=True)):
                row = [i + 1, word, "_", tag, tag, "_", *syntax(i), "_", senses.get(i, "_")]
                row += [column.get(i, "_") for column in roles]
                blocks.append("\t".join(map(str, row)) + "\n")
            blocks.append("\n")
        (tmp_path / "roles.conllu").write_text("".join(blocks))
        return contents(train(list(read_corpus(tmp_path / "roles.conllu"))))

    assert from_conllu(lambda i: (i, "obj", f"{i}:obj")) == from_conllu(lambda i: "___")


def test_heads_alone_train(corpus):
    heads = with_arguments(corpus, start=None, end=None)
    assert score_heads(heads, train(heads).label(strip(corpus))).f1 > 55


def test_a_corpus_without_pos_trains_on_the_universal_lexicon(corpus):
    short = [replace(s, pos=None, xpos=None) for s in corpus if len(s.words) < 10]
    trained = BrutusModel.from_state(*train(short, "chart").state())
    assert trained.pos_tagger is None and trained.parser.grammar.text != PARSER.grammar.text
    assert score_head_in_span(short, trained.label(strip(short))).total.correct > 0


def test_the_gold_method_learns_from_trees():
    tree = "(S (NP-SBJ (NNS {})) (VP (VBP chase) (NP (NNS {}))))"
    frames = (Frame(1, "chase.01", (Argument("ARG0", 0, 1), Argument("ARG1", 2, 3))),)
    corpus = [
        Sentence((a, "chase", b), pos=("NNS", "VBP", "NNS"), frames=frames, tree=tree.format(a, b))
        for a, b in [("cats", "rats"), ("dogs", "cats"), ("rats", "dogs")]
    ]
    (labelled,) = train(corpus, "gold").label([Sentence(("bats", "chase", "gnats"))])
    assert score_head_in_span([replace(corpus[0], words=labelled.words)], [labelled]).f1 == 100
    with pytest.raises(InputError):
        train([replace(sentence, tree=None) for sentence in corpus], "gold")


def test_a_corpus_without_roles_is_refused(corpus):
    with pytest.raises(InputError, match="no arguments"):
        train([replace(sentence, frames=()) for sentence in corpus[:3]])
