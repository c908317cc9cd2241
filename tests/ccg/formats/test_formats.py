"""Reading supertagged files and writing derivations."""

import io
import json
import random
from html.parser import HTMLParser

import pytest

import ccg
from ccg import Derivation, InputError, Lattices, Parser
from tests.ccg.oracle import random_lattice
from tests.docs import run_page

PARSER = Parser()
STAGGED = "Ann|NNP|NP sleeps|VBZ|S[dcl]\\NP .|.|.\n"
JSON = '{"words": ["Ann", "sleeps", "."], "supertags": ["np", {"s:dcl\\\\np": 1}, {".": 1.0}]}\n'
CCGBANK = r"""ID=wsj_9999.1 PARSER=GOLD NUMPARSE=1
(<T S[dcl] 0 2> (<T S[dcl] 1 2> (<L NP NNP NNP Ann NP>) (<L S[dcl]\NP VBZ VBZ sleeps S[dcl]\NP_12:B>) ) (<L . . . . .>) ) 
"""  # noqa: E501, W291
ODD_WORDS = [
    "<b>",
    "a&b",
    ")",
    "(<L",
    ">)",
    "50%",
    "x_1",
    "\\end",
    "[x]",
    "#",
    "猫",
    "a|b",
    "</svg>",
]


def run(tmp_path, name, text, format="deps", **options):
    (tmp_path / name).write_bytes(text.encode())
    out = io.StringIO()
    ccg.parse_file(tmp_path / name, out, format, **options)
    return out.getvalue()


def odd_corpus():
    rng, supertags = random.Random(0), [random_lattice(seed) for seed in range(40)]
    return Lattices.from_dicts(supertags, [rng.choices(ODD_WORDS, k=len(x)) for x in supertags])


def written(parses, format):
    out = io.StringIO()
    ccg.write_parses(parses, out, format)
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.stagged", "# made by a tagger\n" + STAGGED), ("a.JSONL", JSON), ("a.auto", CCGBANK)],
)
def test_every_input_gives_the_same_dependencies(tmp_path, name, text):
    expected = "sleeps_2 S[dcl]\\NP 1 Ann_1\n\n"
    assert run(tmp_path, name, text) == expected
    untidy = "\ufeff\n" + text.replace(" ", " \t").replace("\n", "\r\n\r\n")
    assert run(tmp_path, name, untidy) == expected


def test_a_lexicon_with_sentences(tmp_path):
    lexicon = tmp_path / "lexicon"
    lexicon.write_text("# mine\nthe => NP/N\nfish\tN 0.7  S[dcl]\\NP 0.3  # both\n\\# N\n")
    assert "fish_3 S[dcl]\\NP 1 #_2" in run(tmp_path, "a.txt", "The # fish\n", lexicon=lexicon)
    with pytest.raises(InputError, match="a.txt:2: 'cats' is not in the lexicon"):
        run(tmp_path, "a.txt", "fish\ncats fish\n", lexicon=lexicon)
    lexicon.write_text("* N\nfish S[dcl]\\NP\n")
    assert "fish_2 S[dcl]\\NP 1 cats_1" in run(tmp_path, "a.txt", "cats fish\n", lexicon=lexicon)
    lexicon.write_text("fish N -0.5\n")
    with pytest.raises(InputError, match="lexicon:1: '-0.5' is not a weight"):
        run(tmp_path, "a.txt", "fish\n", lexicon=lexicon)


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("a.stagged", "Ann|NNP", r"not word\|POS\|category"),
        ("a.stagged", "Ann|NNP|(NP", "not a category"),
        ("a.jsonl", "{", "not JSON"),
        ("a.jsonl", "[]", "needs an object"),
        ("a.jsonl", '{"words": "a", "supertags": ["N"]}', "must be a list"),
        ("a.jsonl", '{"words": ["a"], "supertags": []}', '1 "words" but 0'),
        ("a.jsonl", '{"words": [1], "supertags": ["N"]}', "strings"),
        ("a.jsonl", '{"words": ["a"], "supertags": [{}]}', "no supertag"),
        ("a.jsonl", '{"words": ["a"], "supertags": [{"N": -0.1}]}', "not logarithms"),
        ("a.jsonl", '{"words": ["a"], "supertags": [{"N": "high"}]}', "probability"),
        ("a.jsonl", '{"words": ["a"], "supertags": [["N"]]}', "probability"),
        ("a.auto", "(<T NP 0 2> (<L N X X a N>) )", "should have 2 children"),
        ("a.auto", "(<T NP 0 1> (<L N X X a N>)", "lacks a"),
        ("a.auto", "(<L N X X a N>) )", "not an AUTO tree"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(tmp_path, name, line, message):
    good = {"a.stagged": STAGGED, "a.jsonl": JSON, "a.auto": CCGBANK.split("\n")[1] + "\n"}[name]
    (tmp_path / name).write_text(good + line)
    out = io.StringIO()
    with pytest.raises(InputError, match=f"{name}:2: .*{message}"):
        ccg.parse_file(tmp_path / name, out, "html", charts=tmp_path / "chart")
    assert not out.getvalue() and not (tmp_path / "chart").exists()


def test_the_chart_file_may_not_replace_the_input(tmp_path):
    with pytest.raises(InputError, match="an input too"):
        run(tmp_path, "a.stagged", STAGGED, charts=tmp_path / "a.stagged")


def test_readers_give_back_random_lattices(tmp_path):
    corpus = odd_corpus()
    records = [
        {"words": corpus[s].words, "supertags": [{str(c): p for c, p in x.items()} for x in tags]}
        for s, tags in enumerate(corpus.to_dicts())
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (read,) = ccg.read_lattices(tmp_path / "a.jsonl")
    assert read.words == corpus.words
    assert sum(read.to_dicts(), []) == list(map(pytest.approx, sum(corpus.to_dicts(), [])))
    pairs = [list(zip(x["words"], map(min, x["supertags"]), strict=True)) for x in records]
    text = "\n".join(" ".join(f"{word}|X|{tag}" for word, tag in x) for x in pairs)
    (tmp_path / "a.stagged").write_text(text, "utf-8")
    (read,) = ccg.read_lattices(tmp_path / "a.stagged")
    assert read.words == corpus.words
    assert [str(read.categories[t]) for t in read.tags] == [tag for x in pairs for _, tag in x]


def test_auto_round_trips_fragments_failures_and_odd_words(tmp_path):
    parses = [*PARSER.forests(odd_corpus()).best(), None, Derivation.leaf("NP", "last")]
    assert not all(parse.spanning for parse in parses[:40])
    text = written(parses, "auto")
    assert run(tmp_path, "a.auto", text, "auto") == text
    assert run(tmp_path, "a.auto", text, "deps") == written(parses, "deps")


def test_ccgbank_ids_heads_and_tags_are_kept(tmp_path):
    assert run(tmp_path, "a.auto", CCGBANK, "auto").split()[0] == "ID=wsj_9999.1"
    ((name, tree),) = ccg.read_auto(tmp_path / "a.auto")
    assert (name, tree.children[0].head, tree.leaves()[1].pos) == ("wsj_9999.1", 1, "VBZ")


def test_json_from_arrays_equals_json_from_objects():
    out, corpus = io.StringIO(), odd_corpus()
    summary = ccg.parse_file([corpus], out, "jsonl", budget=150)
    assert out.getvalue() == written(PARSER.forests(corpus, 150).best(), "jsonl")
    records = [json.loads(line) for line in out.getvalue().splitlines()]
    narrowed = sum("narrowed" in record.get("status", ()) for record in records)
    assert narrowed and f"{narrowed} narrowed" in str(summary)
    assert summary.spanning == sum(record["spanning"] for record in records)


def test_the_order_of_json_keys_settles_no_tie(tmp_path):
    lines = [
        {"words": ["a"], "supertags": [dict.fromkeys(x, 0.5)]} for x in (["N", "NP"], ["NP", "N"])
    ]
    one, other = run(tmp_path, "a.jsonl", "\n".join(map(json.dumps, lines)), "jsonl").splitlines()
    assert one == other


def test_kbest_lines_are_ranked(tmp_path):
    text = "a|X|NP of|X|(NP\\NP)/NP b|X|NP in|X|(NP\\NP)/NP c|X|NP"
    lines = run(tmp_path, "a.stagged", text, "jsonl", kbest=5).splitlines()
    assert [json.loads(line)["rank"] for line in lines] == [1, 2]


def test_the_terminal_picture_and_its_outline():
    parse = PARSER.parse(["猫\x1b", "sleeps"], ["N", "S[dcl]\\NP"])
    assert str(parse).splitlines() == [
        "猫\ufffd    sleeps",
        "---  ---------",
        " N   S[dcl]\\NP",
        "-tc",
        " NP",
        "-------------<",
        "    S[dcl]",
    ]
    assert ccg.to_text(parse, 10).splitlines()[1:] == [
        "S[dcl]  <",
        "├ NP  tc",
        "│ └ N  猫\ufffd",
        "└ S[dcl]\\NP  sleeps",
    ]


def test_words_stay_text_in_html_and_latex():
    parse = PARSER.parse(ODD_WORDS, ["N/N"] * (len(ODD_WORDS) - 1) + ["N"])
    tags, texts, reader = [], [], HTMLParser()
    reader.handle_starttag, reader.handle_data = lambda tag, _: tags.append(tag), texts.append
    reader.feed(parse._repr_html_())
    assert set(tags) == {"style", "div", "svg", "g", "title", "path", "text"}
    assert tags.count("path") == len(parse.dependencies)
    assert all(texts.count(word) == 2 for word in ODD_WORDS)
    row = ccg.to_latex(parse).splitlines()[1]
    assert r"a\&b & " in row and r"50\% & x\_1 & \textbackslash{}end & {[}x] & \#" in row


@pytest.mark.parametrize("page", ["ccg.md", "ccg-grammar.md", "ccg-formats.md"])
def test_the_examples_in_the_docs(page, tmp_path):
    assert run_page(f"docs/{page}", tmp_path)


def test_every_output_may_be_a_path_but_not_an_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.stagged").write_text("Ann|NNP|NP left|VBD|S[dcl]\\NP\n")
    (tmp_path / "g").write_text(ccg.Grammar.load("english").text, "utf-8")
    ccg.parse_file("a.stagged", "a.auto", "auto", grammar="g", charts="a.chart")
    ((_, tree),) = ccg.read_auto("a.auto")
    ccg.write_parses([tree], "b.auto", "auto")
    ccg.describe_chart("a.chart", "c.auto", 1, "auto")
    assert len({(tmp_path / f"{name}.auto").read_bytes() for name in "abc"}) == 1
    assert tree.words == ("Ann", "left")

    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for out, charts in [("a.stagged", None), ("./g", None), ("x", "x"), ("x", "g")]:
        with pytest.raises(ccg.InputError, match="an input too|two outputs"):
            ccg.parse_file("a.stagged", out, grammar="g", charts=charts)
    with pytest.raises(ccg.InputError, match="an input too"):
        ccg.describe_chart("a.chart", "a.chart")
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_chart_file_is_parsed_with_its_own_grammar(tmp_path):
    path, neutral = tmp_path / "a.chart", ccg.Grammar.load("neutral").text
    ccg.save_chart(path, ccg.Lattices.from_dicts([["N"]]), {"grammar": neutral})
    english = ccg.Grammar.load("english").text
    for given, used in [(None, neutral), ("english", english), (None, english)]:
        ccg.parse_file(path, io.StringIO(), grammar=given, charts=path)
        assert ccg.load_chart(path).grammar.text == used


def test_a_conjunct_in_a_lexicon_is_blamed_on_the_lexicon(tmp_path):
    (tmp_path / "words").write_text("or\n")
    (tmp_path / "lexicon").write_text("* N\nor NP[conj]\n")
    with pytest.raises(InputError, match="lexicon:2: a word cannot have"):
        list(ccg.read_lattices(tmp_path / "words", lexicon=tmp_path / "lexicon"))
