"""How well the English tokeniser finds words and sentences."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import accumulate, batched, groupby, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from ccg.base.files import read_lines
from evaluation.data.datasets import find, load
from evaluation.report import Report
from srl.sentence import Sentence
from srl.tokenizer import Tokenizer

# The files under text/ that are edited prose in whole sentences.
_EDITED = "*18f*", "*biomedical*", "*events*", "*fiction*", "*union*", "*textbooks*", "*wiki*"
_HELD_BACK, _PARAGRAPH = 1000, 5  # lines from the end of each; sentences in a paragraph
_WIDTHS = (30, 40, 60, 80, 120)


def add_tokenizer_table(report: Report) -> None:
    """Learn a tokeniser as the bundled model's is, but for some held-back lines, and score it."""
    files = sorted(find("text").glob("english*"))
    edited = [file for file in files if any(map(file.match, _EDITED))]
    held = [line for file in edited for _, line in list(read_lines(file))[-_HELD_BACK:]]
    with TemporaryDirectory() as folder:
        copies, unseen = [Path(folder, f"{n}.txt") for n in range(len(files))], set(held)
        for file, copy in zip(files, copies, strict=True):
            kept = (f"{line}\n" for _, line in read_lines(file) if line not in unseen)
            copy.write_text("".join(kept), "utf-8")
        tokenizer = Tokenizer.learn(load("ewt/train.gold_conll.gz"), copies)
    rows = scores(tokenizer, load("ewt/dev.conllu.gz"), held)
    note = "A word or sentence is right if both its ends are."
    report.table("The English tokeniser", ["Measure", "%"], rows.items(), note)


def scores(tokenizer: Tokenizer, corpus: Sequence[Sentence], lines: list[str]) -> dict[str, float]:
    """Percentages on a corpus's text run together, and on `lines` joined into paragraphs."""
    texts = [sentence.text or "" for sentence in corpus]
    found = tokenizer.split(" ".join(texts))
    rows = {
        "Token F1, EWT dev run together": _f1(_words(corpus, texts), _offsets(found)),
        "Sentence F1, EWT dev run together": _f1(_spans(texts), _sentences(found)),
    }
    documents = groupby(corpus, lambda sentence: (sentence.id or "").rpartition("-")[0])
    found = tokenizer.split("\f".join(" ".join(s.text or "" for s in d) for _, d in documents))
    rows["Sentence F1, EWT dev, a paragraph for each document"] = _f1(
        _spans(texts), _sentences(found)
    )
    if not lines:
        return rows
    paragraphs = [" ".join(batch) for batch in batched(lines, _PARAGRAPH, strict=False)]
    found = tokenizer.split("\f".join(paragraphs))  # a form feed ends a paragraph
    rows["Sentence F1, edited text in paragraphs"] = _f1(_spans(lines), _sentences(found))
    for width in _WIDTHS:
        wrapped = [textwrap.fill(text, width, break_long_words=False) for text in paragraphs]
        read = {tokenizer.normalise(s.words) for s in tokenizer.split("\n\n".join(wrapped))}
        same = sum(tokenizer.normalise(sentence.words) in read for sentence in found)
        rows[f"Its sentences that wrapping at {width} leaves alone"] = 100 * same / len(found)
    return rows


type _Spans = set[tuple[int, int]]


def _f1(gold: _Spans, found: _Spans) -> float:
    return 200 * len(gold & found) / (len(gold) + len(found))


def _spans(texts: Iterable[str]) -> _Spans:
    """Where the texts lie when one character parts them."""
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    return {(start, after - 1) for start, after in pairwise(starts)}


def _words(corpus: Sequence[Sentence], texts: list[str]) -> _Spans:
    text, spans, end = " ".join(texts), set(), 0
    for word in (word for sentence in corpus for word in sentence.words):
        start = text.index(word, end)
        spans.add((start, end := start + len(word)))
    return spans


def _offsets(sentences: Iterable[Sentence]) -> _Spans:
    return {span for sentence in sentences for span in sentence.offsets or ()}


def _sentences(sentences: Iterable[Sentence]) -> _Spans:
    return {(s.offsets[0][0], s.offsets[-1][1]) for s in sentences if s.offsets}
