"""How good the learned grammar is: against gold CCG, the model's own roles, and gold links."""

from collections.abc import Mapping, Sequence

from evaluation.data.datasets import find, load, strip
from evaluation.parses import (
    Analysis,
    constituent_agreement,
    link_agreement,
    read_analyses,
    score_parses,
)
from evaluation.report import Report
from evaluation.scoring import Counts, add_counts
from srl.labeller import Labeller
from srl.sentence import Sentence

_CONTENT = frozenset(("NOUN", "PROPN", "PRON", "VERB", "ADJ", "ADV", "NUM"))
_TAGS = ("pos", "xpos", "lemmas", "feats")
_HEAD_COLUMN = 6


def _analyses(labeller: Labeller, gold: Sequence[Analysis]) -> list[Analysis]:
    parses = labeller.derivations(Sentence(tuple(one.words.values())) for one in gold)
    return list(map(Analysis.of, parses))


def gold_ccg_rows(labeller: Labeller) -> list[list[str | float]]:
    """Measure, whole file, even-numbered sentences and target, from words alone."""
    wiki, questions = (read_analyses(find(f"ccg/{name}.stagged")) for name in ("wiki", "questions"))
    parsed = _analyses(labeller, wiki)
    links = score_parses(read_analyses(find("ccg/wiki.deps")), parsed)
    rows = [
        ("wiki.deps, labelled F1", links.labelled, 80),
        ("wiki.deps, unlabelled F1", links.unlabelled, 89),
        ("wiki.stagged, supertags", score_parses(wiki, parsed).supertags, 90),
        (
            "questions.stagged, supertags",
            score_parses(questions, _analyses(labeller, questions)).supertags,
            85,
        ),
    ]
    return [
        [name, add_counts(counts).f1, add_counts(counts[1::2]).f1, target]
        for name, counts, target in rows
        if counts
    ]


def role_rows(labeller: Labeller, corpus: Sequence[Sentence]) -> list[list[str | float | None]]:
    """How far the derivations explain the frames that the model finds in bare words."""
    bare = strip(corpus, ())
    parses = labeller.derivations(bare)
    pairs = [(s, parse) for s, parse in zip(labeller.label(bare), parses, strict=True) if parse]
    agreeing = add_counts(constituent_agreement(*pair) for pair in pairs).r
    spanning = 100 * sum(parse.spanning for _, parse in pairs) / len(bare)
    return [
        [
            "EWT dev, predicted arguments of two or more words that are constituents",
            agreeing,
            None,
            98,
        ],
        ["EWT dev, sentences that the derivation spans", spanning, None, 97],
    ]


def content_heads(labeller: Labeller) -> Counts:
    """Of the arguments of two or more words with the right span, those with the right head."""
    spans, heads = load("ewt/dev.gold_conll.gz"), load("ewt/dev.conllu.gz")
    right = []
    for found, spanned, headed in zip(labeller.label(strip(spans)), spans, heads, strict=True):
        wanted = {(f.predicate, *a[:3]) for f in spanned.frames for a in f.arguments}
        marked = {(f.predicate, a.role, a.head) for f in headed.frames for a in f.arguments}
        right += [
            (frame.predicate, a.role, a.head) in marked
            for frame in found.frames
            for a in frame.arguments
            if (frame.predicate, *a[:3]) in wanted and (a.end or 0) - (a.start or 0) > 1
        ]
    return Counts(sum(right), len(right), len(right))


def gold_heads(sentence: Sentence) -> list[int]:
    """The HEAD column of a CoNLL-U sentence, from 0. Only this scorer reads it."""
    rows = (line.split("\t") for line in sentence.source.kept.lines)
    return [int(row[_HEAD_COLUMN]) - 1 for row in rows if row[0].isdigit()]


def link_row(labeller: Labeller, corpus: Sequence[Sentence]) -> list[float]:
    """F1 of links between content words, sentences spanned, and those of them rooted in `S`."""
    parses = labeller.derivations(strip(corpus, _TAGS))
    links = add_counts(
        link_agreement(gold_heads(s), [tag in _CONTENT for tag in s.pos or ()], parse)
        for s, parse in zip(corpus, parses, strict=True)
        if parse
    )
    roots = [parse.fragments[0].category for parse in parses if parse and parse.spanning]
    clauses = sum(root.name == "S" for root in roots)
    return [links.f1, 100 * len(roots) / len(corpus), 100 * clauses / max(len(roots), 1)]


def add_grammar_tables(report: Report, english: Labeller, others: Mapping[str, Labeller]) -> None:
    """`others` are models of the `universal` lexicon, by their corpus's folder: "latvian"."""
    with report.section("The learned grammar"):
        dev = load("ewt/dev.gold_conll.gz")
        heads = ["EWT dev, heads of right spans of two or more words", content_heads(english).r]
        report.table(
            "From words alone",
            ["Measure", "Whole file", "Even-numbered sentences", "Target"],
            [*gold_ccg_rows(english), *role_rows(english, dev), [*heads, None, None]],
            "The seed lexicon and the grammar were revised on the odd-numbered sentences.",
        )
    with report.section("The universal lexicon"):
        report.table(
            "Dev splits, with POS and morphology given",
            ["Corpus", "Links between content words, F1", "Spanning %", "Of those, rooted in S %"],
            [[name, *link_row(x, load(f"{name}/dev.conllu.gz"))] for name, x in others.items()],
        )
