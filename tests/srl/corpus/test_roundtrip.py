"""Seeded random corpora, spelled in each layout by code that shares nothing with the readers."""

import gzip
import json
import os
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from ccg.errors import InputError
from srl.corpus import (
    OUTPUT_FORMATS,
    corpus_format,
    format_corpus,
    format_sentence,
    from_record,
    read_corpus,
    write_corpus,
)
from srl.sentence import Argument, Frame, Sentence, join_parts
from tests.srl.corpus.test_corpus import UD, UP2
from tests.srl.test_propbank import POINTERS, TREES

WORDS = ["cat", "Ann", "#", "#tag", "0", "1", "-", "_", "*", "(", ":)", "Y", "V", "näki", "猫", "é"]
ROLES = ["A0", "A1", "A2", "AM-TMP", "AM-LOC"]


def random_corpus(seed):
    rng = random.Random(seed)
    corpus = []
    for number in range(6):
        n = rng.randint(1, 9)
        frames = []
        for predicate in sorted(rng.sample(range(n), rng.randint(number == 3, min(n, 3)))):
            arguments, start = [], 0
            while start < n:
                end = rng.randint(start + 1, min(n, start + 3))
                if rng.random() < 0.6 and not start <= predicate < end:
                    head = rng.randrange(start, end)
                    arguments.append(Argument(rng.choice(ROLES), start, end, head))
                start = end
            frames.append(Frame(predicate, f"{rng.choice(['go', 'set_up'])}.01", tuple(arguments)))
        corpus.append(
            Sentence(
                tuple(rng.choices(WORDS, k=n)),
                f"s{number}",
                tuple(rng.choices(["NOUN", "VERB"], k=n)),
                predicates=tuple(frame.predicate for frame in frames),
                frames=tuple(frames),
            )
        )
    return corpus


def bracket(frame, i):
    for role, start, end, *_ in [*frame.arguments, ("V", frame.predicate, frame.predicate + 1)]:
        if start <= i < end:
            return f"({role}" * (i == start) + "*" + ")" * (i == end - 1)
    return "*"


def label(frame, i, v="_"):
    return next(
        (a.role for a in frame.arguments if a.head == i), v if i == frame.predicate else "_"
    )


def cells(layout, s, i):
    frame = next((f for f in s.frames if f.predicate == i), None)
    lemma, number = frame.sense.split(".") if frame else "--"
    sense, flag = (frame.sense, "Y") if frame else "__"
    brackets = [bracket(f, i) for f in s.frames]
    heads = [label(f, i) for f in s.frames]
    word, tag = s.words[i], s.pos[i]
    parse = "(TOP(S" * (i == 0) + "*" + "))" * (i == len(s.words) - 1)
    ud = [i + 1, word, "x", tag, "_", "_", 0, "dep"]
    arguments = frame.arguments if frame else ()
    finnish = [
        f"{f.predicate + 1}:PBArg" + (f"M_{r[3:].lower()}" if "M" in r else f"_{r[1]}")
        for f in s.frames
        if (r := label(f, i)) != "_"
    ]
    return {
        "gold_conll": ["doc", 0, i, word, tag, parse, lemma, sense if frame else "-", *brackets],
        "v4_gold_conll": [
            "doc",
            0,
            i,
            word,
            tag,
            parse,
            lemma,
            number,
            2,
            "Al",
            "*",
            *brackets,
            "(7)",
        ],
        "conll05": [word, tag, parse, "*", number, lemma, *brackets],
        "conll09": [i + 1, word, "x", "y", "Z", tag, "_", "_", 0, 0, "R", "R", flag, sense, *heads],
        "conll08": [i + 1, word, "x", "Z", "Z", word, "y", tag, 0, "R", sense, *heads],
        "flagged.conllu": [*ud, "0:dep", "k=v", flag, sense, *heads],
        "conllu": [*ud, "0:dep", "k=v", sense, *(label(f, i, "V") for f in s.frames)],
        "up1.conllu": [*ud, flag, sense, *heads],
        "finnish.conllu": [*ud, "|".join([*finnish, "1:x"]), f"PBSENSE={sense}" if frame else "_"],
        "conllup": [
            *ud,
            sense,
            "|".join(f"{a.role}:{a.head + 1}" for a in arguments) or "_",
            "|".join(f"{a.role}:{a.start + 1}-{a.end}" for a in arguments) or "_",
        ],
    }[layout]


def spell(layout, corpus):
    lines = []
    if layout == "conllup":
        names = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL UP:PRED UP:ARGHEADS UP:ARGSPANS"
        lines.append(f"# global.columns = {names}")
    for s in corpus:
        if "conllu" in layout:
            lines += [f"# sent_id = {s.id}", "1-2\tab" + "\t_" * 8]
        lines += ["\t".join(map(str, cells(layout, s, i))) for i in range(len(s.words))] + [""]
    if layout == "v4_gold_conll":
        lines = ["#begin document (doc); part 000", *lines, "#end document"]
    return "\n".join(lines) + "\n"


SPANS, HEADS = ("start", "end"), ("head",)
LAYOUTS = {
    "gold_conll": SPANS,
    "v4_gold_conll": SPANS,
    "conll05": SPANS,
    "conll09": HEADS,
    "conll08": HEADS,
    "conllu": HEADS,
    "flagged.conllu": HEADS,
    "up1.conllu": HEADS,
    "finnish.conllu": HEADS,
    "conllup": SPANS + HEADS,
}
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "spaces": lambda text: text.replace("\t", "   "),
    "padded": lambda text: text.replace("\n", "\t\t \n"),
    "blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n\n\n"),
    "no last line end": str.rstrip,
}


def essence(corpus, fields=SPANS + HEADS):
    blank = dict.fromkeys({*SPANS, *HEADS} - set(fields))
    return [
        (
            s.words,
            s.pos,
            s.predicates,
            [f._replace(arguments=[a._replace(**blank) for a in f.arguments]) for f in s.frames],
        )
        for s in corpus
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_however_it_is_saved(layout, tmp_path):
    path = tmp_path / f"corpus.{layout}"
    for seed in range(20):
        corpus = random_corpus(seed)
        for name, save in {"clean": str, **SAVINGS}.items():
            path.write_bytes(save(spell(layout, corpus)).encode())
            assert essence(read_corpus(path)) == essence(corpus, LAYOUTS[layout]), (seed, name)


@pytest.mark.parametrize("layout", ["gold_conll", "v4_gold_conll", "conll05", "conll08", "conll09"])
def test_a_conll_file_shows_its_own_layout(layout, tmp_path):
    path = tmp_path / "corpus.CONLL.gz"
    for seed in range(40):
        corpus = random_corpus(seed)
        path.write_bytes(gzip.compress(spell(layout, corpus).encode()))
        assert essence(read_corpus(path)) == essence(corpus, LAYOUTS[layout]), seed


WRITTEN = {
    **dict.fromkeys(["jsonl", "conllu", "conllup"], SPANS + HEADS),
    **dict.fromkeys(["conll", "gold_conll", "v4_gold_conll", "conll12", "conll05"], SPANS),
    **dict.fromkeys(["conll08", "conll09"], HEADS),
}


@pytest.mark.parametrize("format", WRITTEN)
def test_what_is_written_reads_back(format, tmp_path):
    fields = WRITTEN[format]
    for seed in range(30):
        corpus = random_corpus(seed)
        if seed % 2 and fields != HEADS:  # a model need not know senses
            corpus = [
                replace(s, frames=tuple(f._replace(sense=None) for f in s.frames)) for s in corpus
            ]
        write_corpus(corpus, tmp_path / f"out.{format}")
        assert essence(read_corpus(tmp_path / f"out.{format}")) == essence(corpus, fields), seed


@pytest.mark.parametrize(
    "layout", ["gold_conll", "v4_gold_conll", "conll05", "conll08", "conll09", "conllu"]
)
def test_relabelling_changes_the_roles_and_nothing_else(layout, tmp_path):
    path, out = tmp_path / f"in.{layout}", tmp_path / f"out.{layout}"
    for seed in range(30):
        corpus = random_corpus(seed)
        bare = [replace(s, frames=()) for s in corpus]
        path.write_text(spell(layout, bare), "utf-8")
        read = zip(read_corpus(path), corpus, strict=True)
        write_corpus([replace(old, frames=new.frames) for old, new in read], out)
        # A multiword token gains empty role cells, and a closing comment joins the last sentence.
        lines = [
            ["1-2" if line.startswith("1-2\t") else line for line in text.split("\n") if line]
            for text in (out.read_text("utf-8"), spell(layout, corpus))
        ]
        assert lines[0] == lines[1], seed


MUTANTS = int(os.environ.get("ROLECALL_MUTANTS", 100))  # for each format
NOISE = [
    *("", "\t", "\n", "\n\n", "*", "(", ")", "9", "|", "V", "#", "null", "-", "_", "Y", ":", ","),
    *("0", "=", "%", ".", "[", "{", '"', "\0", "²", "٣", "\u2028", "\xa0", "1e999", "9" * 5000),
]


def mutate(text, rng):
    """Damage a few characters, or a line, or the end."""
    at, lines = rng.randrange(len(text)), text.splitlines(keepends=True)
    if rng.random() < 0.8:
        return text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 1, 1, 4]) :] or "\n"
    at = rng.randrange(len(lines))
    lines[at : at + 1] = rng.choice([["\n"], [lines[at]] * 2, [rng.choice(lines)]])
    return "".join(lines[: rng.choice([None, None, at + 1])])


def with_everything(sentence):
    frames = tuple(f._replace(lemma="go", kind="verb", score=0.5) for f in sentence.frames)
    offsets = tuple((i, i + 1) for i in range(len(sentence.words)))
    return replace(sentence, frames=frames, offsets=offsets)


@pytest.mark.parametrize("layout", [*LAYOUTS, "conll", "jsonl", "misc.conllu", "props"])
def test_damage_gives_sentences_or_an_error_with_its_place(layout, tmp_path):
    path, rng = tmp_path / f"corpus.{layout}", random.Random(0)
    outcomes = set()
    for seed in range(MUTANTS):
        corpus = random_corpus(seed)[2:5]
        if layout in (*LAYOUTS, "conll"):
            text = spell(rng.choice(list(LAYOUTS)) if layout == "conll" else layout, corpus)
        else:
            first, *others = map(with_everything, corpus)
            text = "".join(format_corpus([first, join_parts(first, others)], corpus_format(path)))
        for _ in range(rng.randint(1, 2)):
            text = mutate(text, rng)
        path.write_text(text, "utf-8")
        try:
            sentences = list(read_corpus(path, need_words=False))
        except InputError as error:
            assert error.path == path and "\n" not in str(error)
            assert "\0" in text or 1 <= error.line <= text.count("\n") + 1
            outcomes.add("refused")
            continue
        outcomes.add("read")
        with suppress(InputError):  # a format may be unable to hold these roles
            list(format_corpus(sentences, rng.choice(OUTPUT_FORMATS)))
        records = map(json.loads, format_corpus(sentences, "jsonl"))
        for sentence, record in zip(sentences, records, strict=True):
            assert all(0 <= f["predicate"] < len(sentence.words) for f in record["frames"])
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    "files",
    [{"wsj_0201.mrg": TREES, "prop.txt": POINTERS}, {"up.conllup": UP2, "up.conllu": UD}],
    ids=["mrg", "conllup"],
)
def test_damage_to_either_file_of_a_pair(files, tmp_path):
    rng, outcomes = random.Random(0), set()
    for _ in range(MUTANTS):
        damaged = rng.choice(list(files))
        texts = files | {damaged: mutate(files[damaged], rng)}
        for name, text in texts.items():
            (tmp_path / name).write_text(text, "utf-8")
        try:
            sentences = list(read_corpus(str(tmp_path / next(iter(files)))))
        except InputError as error:
            assert os.path.basename(error.path) in files
            assert error.line or "\0" in texts[damaged], error
            outcomes.add("refused")
            continue
        outcomes.add("read")
        for sentence in sentences:  # JSON Lines checks that every place lies in the sentence
            again = from_record(json.loads(format_sentence(sentence, "jsonl")))
            assert again.predicates == sentence.predicates
    assert outcomes == {"read", "refused"}
