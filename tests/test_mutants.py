"""Each mutant of a valid file is read and can be used, or is refused with its file and line."""

import io
import json
import os
import struct
import zlib
from pathlib import Path

import pytest

import ccg
from ccg.base.arrayfile import checking, checking_later, conforms, load_arrays, save_arrays, typed
from ccg.errors import InputError
from ccg.formats.readers import read_lexicon
from srl import Labeller
from srl.forest.inventory.vectors import read_vectors
from srl.rolesets import read_examples, read_rolesets
from supertag import (
    MaxentTagger,
    SeedLexicon,
    TagDictionary,
    TaggedSentence,
    read_tagged,
    read_text,
)
from tests.mutants import check_mutants, mutate_arrays, mutate_json, mutate_text

pytestmark = pytest.mark.filterwarnings("error")

COUNT = int(os.environ.get("ROLECALL_MUTANTS", 100))
PARSER = ccg.Parser("english")
LATTICES = ccg.Lattices.from_dicts(
    [
        ["NP", r"(S[dcl]\NP)/NP", "N", {r"(NP\NP)/NP": 0.25, r"((S\NP)\(S\NP))/NP": 0.75}, "N"],
        ["N", "conj", "N", r"S[dcl]\NP", "."],
        ["NP/N", "PP"],
        [],
    ],
    [["Zoë", "saw", "stars", "with", "glasses"], ["cats", "and", "dogs", "nap", "."], "ab", []],
)

STAGGED = "# two\nAnn|NNP|NP naps|VBZ|S[dcl]\\NP .|.|.\n\nthe|DT|NP[nb]/N #|#|N\n"
JSONL = """{"id": "a", "words": ["Ann", "naps"], "supertags": [{"NP": 0.9, "N": 0.1}, "S\\\\NP"]}
{"words": ["up"], "pos": ["RP"], "supertags": [{"PP": 1, "s:dcl/np": 2e-3}]}
"""
AUTO = r"""ID=a.1 PARSER=GOLD NUMPARSE=1
(<T S[dcl] 1 2> (<T NP 0 1> (<L N NNS NNS cats N>) ) (<L S[dcl]\NP VB VB nap S[dcl]\NP_1>) )
ID=a.2 PARSER=GOLD NUMPARSE=1
(<T NP 0 2> (<L NP X X a NP>) (<T NP[conj] 1 2> (<L conj CC CC or conj>) (<L NP X X b NP>) ) )
"""
GRAMMAR = r"""# every kind of line
combine > * * 0
combine < * * 0
rare combine >B S$ * 0.5
change N => NP 0.1
change NP => S/(S\NP) 1
change , NP => S/S 2
coordinate conj * 0
punctuation . ,
root S[dcl,wq] 0
index (NP_1\NP_1)/NP 1
content PP/NP 1
variable S
ignore nb
"""
SEED = r"""# a comment
grammar english
tag NN|NNS N N/N
word is|are * (S[dcl]\NP)/NP
word that IN S[em]/S[dcl]
other N
"""
CONLLU = "# text = Ann naps\n1-2" + "\t_" * 9 + "\n1\tAnn\tAnn\tPROPN" + "\t_" * 6 + "\n"
FRAMES = """<?xml version="1.0" encoding="utf-8"?>
<frameset><predicate lemma="nap"><roleset id="nap.01" name="sleep">
<aliases><alias pos="v">nap</alias></aliases><roles><role n="0" descr="sleeper"/></roles>
<example><text>She napped off</text><rel relloc="1 2">napped off</rel>
<arg type="ARG0" start="0" end="0">She</arg></example>
</roleset></predicate></frameset>
"""


def use_lattices(kind):
    return lambda path: [list(PARSER.forests(x).best()) for x in ccg.read_lattices(path, kind)]


def use_auto(path):
    ccg.parse_file(path, io.StringIO(), input_format="auto", charts=f"{path}.chart")
    use_chart(f"{path}.chart")


def use_lexicon(path):
    entries = list(read_lexicon(path).values())
    PARSER.forests(ccg.Lattices.from_dicts([entries])).best()


def use_seed(path):
    lexicon = SeedLexicon.load(path)
    ccg.Lattices.from_dicts([[*lexicon.categories, lexicon.lookup("is", "VBZ")[0]]])


def use_frames(path):
    read_rolesets(path)
    read_examples(path)


def use_chart(path):
    lattices, forests, _, _ = ccg.load_chart(path)
    lattices.word_list(), list(lattices.pos or ()), list(lattices.ids or ())
    list(PARSER.forests(lattices).best())
    if forests is not None:
        forests.marginals(), forests.counts(), forests.best().phrases()
        for s in range(len(forests)):
            ccg.write_parses(forests.kbest(s, 3) + [forests.best()[s]], io.StringIO(), "html")


def use_tagger(path):
    tagger, words = MaxentTagger.load(path), [["the", "new", "cat", "naps"]]
    assert len(tagger.tag(words, words)[0].tags) == 4


# A sample, what reads and uses it, and the errors that concern no one line.
TEXTS = {
    "a.stagged": (STAGGED, use_lattices("stagged"), True),
    "a.jsonl": (JSONL, use_lattices("jsonl"), True),
    "tags.auto": (AUTO, use_lattices("auto-tags"), True),
    "a.auto": (AUTO, use_auto, True),
    "a.lexicon": ("# x\nfish N 0.7 S[dcl]\\NP .3\n\\# => NP  # mark\n* N\n", use_lexicon, True),
    "seed.lexicon": (SEED, use_seed, "no `other`"),
    "a.grammar": (GRAMMAR, lambda x: list(ccg.Parser(x).forests(LATTICES).best()), "no root"),
    "a.dictionary": ("the\tNP/N\nfish N S\\NP\nfish NP\n", TagDictionary.load, "is empty"),
    "a.txt": ("the cat naps\n\nit purrs .\n", read_text, True),
    "inline.tagged": (STAGGED, read_tagged, "no tagged"),
    "columns.tagged": ("# x\nthe DT NP/N\ncat NN N\n\nit\tPRP\tNP\n", read_tagged, "no tagged"),
    "a.conllu": (CONLLU, read_tagged, "no tagged"),
    "a.vec": ("2 2\nthe 0.5 -1e-3 \ncat 1 2 \n", lambda x: read_vectors(x, set()), "no vec|binary"),
    "glove.txt": ("the 0.5 1\n. . 1 2\nit 3 4\n", lambda x: read_vectors(x, set()), "no vec"),
    "a.xml": (FRAMES, use_frames, "found no"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_mutants_of_text(tmp_path, name):
    (text, read, whole), path = TEXTS[name], tmp_path / name
    path.write_text(text, "utf-8")
    read(path)

    def write(rng):
        path.write_bytes(mutate_text(text.encode(), rng))

    check_mutants(path, write, read, COUNT, whole)


def save_tagger(path):
    sentences = [TaggedSentence(("the", "cat", "naps"), ("D", "N", "V"))] * 21
    MaxentTagger.train([*sentences, TaggedSentence(("it", "ran"), ("N", "V"))]).save(path)


ARRAY_FILES = {
    "chart": (lambda path: ccg.save_chart(path, PARSER.forests(LATTICES)), use_chart),
    "tagger": (save_tagger, use_tagger),
}


@pytest.mark.parametrize("kind", ARRAY_FILES)
def test_mutants_with_sound_checksums(tmp_path, kind):
    (save, use), path = ARRAY_FILES[kind], tmp_path / "mutant"
    save(tmp_path / "sound")
    meta, arrays = load_arrays(tmp_path / "sound", kind, 1)

    def write(rng):
        if rng.random() < 0.2:
            save_arrays(path, kind, 1, mutate_json(meta, rng), arrays)
        else:
            save_arrays(path, kind, 1, meta, mutate_arrays(arrays, rng))

    check_mutants(path, write, use, 3 * COUNT, lines=False)


def with_header(header, body):
    start = struct.pack("<8sQI", b"ROLECALL", len(header), zlib.crc32(header)) + header
    return start + bytes(-len(start) % 64) + body


def test_mutants_of_the_container(tmp_path):
    path = tmp_path / "mutant"
    save_tagger(path)
    data = path.read_bytes()
    end = 20 + int.from_bytes(data[8:16], "little")
    header, body = data[20:end], data[end + -end % 64 :]
    assert with_header(header, body) == data

    def write(rng):
        changed = json.dumps(mutate_json(json.loads(header), rng)).encode()
        path.write_bytes(with_header(rng.choice((changed, mutate_text(header, rng))), body))

    check_mutants(path, write, use_tagger, 2 * COUNT, lines=False)
    for damaged in data[:10], data[:99], data[:-64], data[: -len(body)] + b"\1" + body[1:]:
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="cut short or damaged"):
            use_tagger(path)


@pytest.mark.parametrize(
    "kind, right, wrong",
    [
        (float, [1, 0.5], [None, "1", float("nan")]),
        (str | None, ["", None], [0, []]),
        (dict[str, list[str]], [{}, {"a": ["b"]}], [[], {"a": "b"}, {"a": [1]}]),
    ],
)
def test_json_values_are_held_to_their_types(kind, right, wrong):
    assert [x for x in right + wrong if conforms(x, kind)] == right


def test_a_part_that_is_built_later_names_its_file():
    with checking("a.rolecall", "model"):
        place = checking_later()
    with pytest.raises(InputError, match="^a.rolecall: this model file is"), checking(*place):
        typed(TaggedSentence(1, 2))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a huge weight overflows
@pytest.mark.parametrize("name", ["1/forest", "1/c-dep+", "1/synt-tag", "2/forest"])
def test_mutants_of_models(tmp_path, name):
    model, path = Path(__file__).with_name("released") / f"{name}.rolecall", tmp_path / "mutant"
    version = int(model.parent.name)
    meta, arrays = load_arrays(model, "model", version)

    def write(rng):
        if rng.random() < 0.5:
            save_arrays(path, "model", version, mutate_json(meta, rng), arrays)
        else:
            save_arrays(path, "model", version, meta, mutate_arrays(arrays, rng))

    def use(path):
        labeller = Labeller.load(path)
        labeller.derivations(labeller("Ann fed the cat, and it was chased by a new Zork!"))

    check_mutants(path, write, use, COUNT // 3, lines=False)
