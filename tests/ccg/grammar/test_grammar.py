"""Categories, combinators, co-indexation and grammar files."""

import pickle
import random

import pytest

from ccg import Category, Derivation, Grammar, InputError, Lattices, Parser

ENGLISH, NEUTRAL = Parser("english"), Parser("neutral")
SHORT = {
    "VP": r"(S\NP)",
    "TV": r"(S[dcl]\NP)/NP",
    "IV": r"S[dcl]\NP",
    "TO": r"(S[to]\NP)/(S[b]\NP)",
}


def expand(text):
    for name, category in SHORT.items():
        text = text.replace(name, category)
    return text


def random_category(rng, depth):
    if not depth or rng.random() < 0.35:
        return Category.parse(rng.choice(["S", "S[dcl]", "S[b]", "NP", "NP[nb]", "N", "PP"]))
    parts = random_category(rng, depth - 1), random_category(rng, depth - 1)
    return Category.functor(parts[0], rng.choice("/\\"), parts[rng.random() < 0.7])


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        (r"(s:dcl\np)/np:thr", r"(S[dcl]\NP)/NP[thr]"),
        (r"(s[DCL]\np)/np", r"(S[dcl]\NP)/NP"),
        (r"S\NP/NP", r"(S\NP)/NP"),
        (r"((S[X]\NP))", r"S\NP"),
        (r"S[dcl]\NP[conj]", r"S[dcl]\NP[conj]"),
        (r"(S[dcl]\NP)[conj]", r"S[dcl]\NP[conj]"),
        ("S[dcl][conj]", "S[dcl][conj]"),
        ("NP[nb]/N", "NP[nb]/N"),
        ("CONJ/conj", "conj/conj"),
        ("lrb", "LRB"),
        (":", ":"),
        (r".\.", r".\."),
    ],
)
def test_spellings(text, spelled):
    assert str(Category.parse(text)) == spelled and Category.parse(text) is Category.parse(spelled)


@pytest.mark.parametrize(
    "text",
    ["", "()", "S/", "/S", "(S", "S)", "S NP", "S(NP)", "S[", "S[]", "S//N", "N/" * 300 + "N", 3],
)
def test_malformed_categories(text):
    with pytest.raises(InputError, match="not a category"):
        Category.parse(text)


def test_any_category_round_trips_and_takes_its_arguments():
    rng = random.Random(0)
    for _ in range(150):
        category = random_category(rng, 4)
        assert Category.parse(str(category).lower()) is category
        assert pickle.loads(pickle.dumps(category)) is category
        tree, rest = Derivation.leaf(category, "functor"), category
        while rest.slash:
            children = [tree, Derivation.leaf(rest.argument, "argument")]
            tree, rest = (
                Derivation(rest.result, children[:: 1 if rest.slash == "/" else -1]),
                rest.result,
            )
        assert ENGLISH.grammar.accepts(tree)
        lattices = Lattices.from_dicts([[leaf.category for leaf in tree.leaves()]])
        assert len(ENGLISH.forests(lattices).best()[0].words) == category.arity + 1


@pytest.mark.parametrize(
    "line",
    [
        r"NP[nb]/N N > NP",
        r"NP[thr] IV < S[dcl]",
        r"S/S S[q] > S[q]",
        r"S[b]\NP VP\VP < S[b]\NP",
        r"(S[dcl]\NP)/(S[b]\NP) (S[b]\NP)/NP >B TV",
        r"VP/VP ((S[b]\NP)/PP)/NP >B2 ((S[b]\NP)/PP)/NP",
        r"TV VP\VP <Bx TV",
        r"(TV)/NP VP\VP <Bx2 (TV)/NP",
        r"S/S IV >Bx IV",
        r"S[dcl]\S[dcl] S\S <B S[dcl]\S[dcl]",
        r"conj IV conj IV[conj]",
        r"NP , rp NP",
        r"NP , tc2 S/S",
        r"S[em]/S[dcl] S[b]",
        r"N NP/N",
        r"(S[dcl]/S[b])/NP S[b]/NP",  # that would be substitution
    ],
)
def test_combinators(line):
    left, right, *expected = expand(line).split()
    made = ENGLISH.grammar.combine(Category.parse(left), Category.parse(right))
    made = [[rule.symbol, str(category)] for rule, category in made]
    assert expected in made if expected else not made


def links(parser, text):
    words, tags = zip(*(token.split("|") for token in expand(text).split()), strict=True)
    parse = parser.parse(words, tags)
    assert parse.spanning
    assert parser.grammar.analyse(parse.fragments[0]).dependencies == parse.dependencies
    return {f"{words[x.functor]}{x.slot}{words[x.argument]}" for x in parse.dependencies}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"the|NP[nb]/N steak|N that|(NP\NP)/(S[dcl]/NP) he|NP devoured|TV",
            "the1steak that1steak that2devoured devoured1he devoured2steak",
        ),
        (
            r"Ann|NP tried|(IV)/(S[to]\NP) to|TO go|S[b]\NP",
            "tried1Ann tried2to to2go go1Ann",
        ),
        (
            r"Ann|NP told|((IV)/(S[to]\NP))/NP Bo|NP to|TO go|S[b]\NP",
            "told1Ann told2to told3Bo to2go go1Bo",
        ),
        (
            r"Ann|NP and|conj Bo|NP buy|TV and|conj eat|TV figs|N",
            "buy1Ann buy1Bo eat1Ann eat1Bo buy2figs eat2figs",
        ),
        (
            r"Ann|NP buys|TV and|conj Bo|NP eats|TV figs|N",
            "buys1Ann eats1Bo buys2figs eats2figs",
        ),
        (
            r"I|NP gave|(TV)/NP Ann|NP figs|N and|conj Bo|NP tea|N",
            "gave1I gave3Ann gave3Bo gave2figs gave2tea",
        ),
        (r"figs|N eaten|S[pss]\NP rot|IV", "eaten1figs rot1figs"),
        (r"Did|(S[q]/(S[b]\NP))/NP Ann|NP go|S[b]\NP ?|.", "Did2Ann Did1go go1Ann"),
        (
            r"man|N whose|((NP\NP)/(IV))/N dog|N barks|IV",
            "whose1man whose2barks whose3dog barks1dog",
        ),
        (
            r"Ann|N 's|(NP[nb]/N)\NP very|(N/N)/(N/N) old|N/N cat|N",
            "'s2Ann 's1cat very2old old1cat",
        ),
        (
            r"by|(S/S)/(S[ng]\NP) not|(S/S)\(S/S) going|S[ng]\NP I|NP won|IV",
            "by1won by2going not2by won1I",
        ),
        (r"I|NP eat|TV often|VP\VP figs|N", "eat1I eat2figs often2eat"),
        (r"And|conj ``|LQU I|NP ,|, too|VP/VP ,|, go|IV .|. ''|RQU", "go1I too2go"),
        (r"the|NP/N volcano|N Etna|N smokes|IV", "the1volcano smokes1volcano"),
        (
            r"Tom|np is|(s:dcl\np)/(s:ng\np) going|s:ng\np .|s:dcl\s:dcl",
            "is1Tom is2going going1Tom .1is",
        ),
    ],
)
def test_english_dependencies(text, expected):
    assert links(ENGLISH, text) == set(expected.split())


@pytest.mark.parametrize(
    "text",
    [
        r"s|NP o|NP adv|S/S v|(S\NP)\NP",
        r"v|(S/NP)/NP adv|S\S o|NP s|NP",
        r"o|NP v|(S/NP)\NP adv|S\S s|NP",
        r"adv|S/S s|NP v|(S\NP)/NP o|NP",
    ],
)
def test_the_neutral_grammar_takes_any_word_order(text):
    assert links(NEUTRAL, text) == {"v1s", "v2o", "adv1v"}


def test_punctuation_adds_no_ambiguity():
    plain = r"S/S NP TV NP (NP\NP)/NP NP (NP\NP)/NP NP"
    marked = r"LQU S/S RQU NP TV LRB NP RRB (NP\NP)/NP NP (NP\NP)/NP NP . RQU"
    lattices = Lattices.from_dicts([expand(x).split() for x in (plain, marked)])
    assert ENGLISH.forests(lattices).counts() == [2, 2]


def test_rare_rules_wait_until_nothing_else_spans():
    forests = ENGLISH.forests(Lattices.from_dicts([[{"N": 0.9, "N/N": 0.1}, "N"], ["N", "N"]]))
    assert forests.counts() == [1, 1] and forests.spanning.all()
    assert [str(parse.supertags[0]) for parse in forests.best()] == ["N/N", "N"]


@pytest.mark.parametrize(
    ("category", "head", "content"),
    [
        ("NP[nb]/N", 1, 0),
        (r"VP\VP", 2, 0),
        (r"(NP\NP)/NP", 1, 2),
        (r"(VP\VP)/S[dcl]", 2, 3),
        ("PP/NP", 0, 1),
        ("S[em]/S[dcl]", 0, 1),
        ("TO", 0, 2),
        ("TV", 0, 0),
        (r"(IV)/(S[to]\NP)", 0, 0),
        ("N", 0, 0),
    ],
)
def test_head_and_content_slots(category, head, content):
    grammar, category = ENGLISH.grammar, Category.parse(expand(category))
    assert (grammar.head_slot(category), grammar.content_slot(category)) == (head, content)


def test_a_step_outside_the_grammar_is_a_fault_but_keeps_its_head():
    odd = Derivation("NP", [Derivation.leaf("PP", "x"), Derivation.leaf("NP", "Ann")], head=1)
    tree = Derivation("S[dcl]", [odd, Derivation.leaf("S[dcl]\\NP", "left")])
    assert ENGLISH.grammar.faults(tree) == [odd]
    assert [(x.functor, x.argument) for x in ENGLISH.grammar.analyse(tree).dependencies] == [(2, 1)]


def test_coordination_as_other_parsers_write_it():
    ann, conj, bo, left = map(Derivation.leaf, ["NP", "conj", "NP", "S[dcl]\\NP"], "abcd")
    subject = Derivation("NP", [ann, Derivation("NP\\NP", [conj, bo])])
    parse = ENGLISH.grammar.analyse(Derivation("S[dcl]", [subject, left]))
    assert [x.argument for x in parse.dependencies] == [0, 2]


def test_a_grammar_file_sets_rules_roots_and_penalties(tmp_path):
    path = tmp_path / "my.grammar"
    path.write_bytes(b"\xef\xbb\xbf# mine\r\n\r\nCOMBINE\t<  * * 0.25 # why\r\nroot vp 2\r\n")
    parser = Parser(path)
    assert parser.parse("ab", ["NP", "VP\\NP"]).score == pytest.approx(-2.25)
    assert not Parser(Grammar(parser.grammar.text)).parse("ab", ["VP/NP", "NP"]).spanning


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rule > * * 0", "not a keyword"),
        ("combine >S * * 0", "not a combinator"),
        ("combine > * *", "combine RULE LEFT RIGHT PENALTY"),
        ("root S nan", "root CATEGORY PENALTY"),
        ("change N => (NP 0", "not a category"),
        ("change N => S$ 0", "is a pattern"),
        ("rare root S 0", "can be rare"),
        ("normal-form penalty", "normal-form penalty PENALTY"),
        ("normal-form penalty inf", "normal-form penalty PENALTY"),
    ],
)
def test_a_bad_grammar_line_is_named(line, message):
    with pytest.raises(InputError, match=f"my.grammar:2: .*{message}"):
        Grammar(f"root S 0 # one\u2028comment\r\n{line}", "my.grammar")
