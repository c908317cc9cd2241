"""Tagged files, tag dictionaries and the maxent tagger."""

import random

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from ccg.errors import InputError
from supertag import MaxentTagger, TagDictionary, TaggedSentence, maxent, read_tagged, read_text


def tagged(*lines):
    return [
        TaggedSentence(*zip(*(t.split("|") for t in line.split()), strict=True)) for line in lines
    ]


def written(tmp_path, text):
    path = tmp_path / "file.txt"
    path.write_bytes(text.encode())
    return path


CATS = tagged("Cats|N sleep|S\\NP", "#|N sleeps|S\\NP")
UD_ROW = "{}\t{}\t_\t{}\t_\t_\t_\t_\t_\t_\n".format


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Cats|N sleep|S\\NP\n#|N sleeps|S\\NP", None),
        ("\ufeff# a header\r\n\r\n Cats|N\tsleep|S\\NP \r\n\r\n#|N  sleeps|S\\NP\r\n", None),
        ("Cats|NNS|N sleep|VBP|S\\NP\n#|#|N sleeps|VBZ|S\\NP\n", None),
        ("Cats|N|x sleep|S\\NP|x\n#|N|x sleeps|S\\NP|x\n", 2),
        ("# id = 1\nCats\tN\nsleep\tS\\NP\n\n\n#\tN\nsleeps\tS\\NP\n", None),
        ("Cats NNS N\nsleep VBP S\\NP\n\n# # N\nsleeps VBZ S\\NP\n", None),
        ("Cats\ta\tN\tb\nsleep\ta\tS\\NP\tb\n\n#\ta\tN\tb\nsleeps\ta\tS\\NP\tb\n", 3),
        (
            UD_ROW("1-2", "Catsleep", "_")
            + UD_ROW(1, "Cats", "N")
            + UD_ROW(2, "sleep", "S\\NP")
            + "\n"
            + UD_ROW(1, "#", "N")
            + UD_ROW(2, "sleeps", "S\\NP"),
            None,
        ),
    ],
)
def test_every_layout_reads_alike(tmp_path, text, column):
    assert read_tagged(written(tmp_path, text), column) == CATS


@pytest.mark.parametrize("seed", range(10))
def test_written_sentences_read_back(tmp_path, seed):
    rng = random.Random(seed)
    words = ["a", "|", "a|b", "#", "é", "1", "/"]
    sentences = [TaggedSentence(("x",), ("N",))] + [
        TaggedSentence(tuple(rng.choices(words, k=n)), tuple(rng.choices(["N", "N/N", "#"], k=n)))
        for n in rng.choices(range(1, 6), k=8)
    ]
    assert read_tagged(written(tmp_path, "\n".join(map(str, sentences)))) == sentences


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a|N\nb|N c\n", r":2: write the token 'c' as word\|tag"),
        ("a|X|N\nb|N\n", r":2: .* word\|POS\|tag"),
        ("a\tN\nb\n", ":2: expected 2 columns"),
        ("some plain text with no tags\n", ":1: .*--column"),
        ("\n", "no tagged sentences"),
    ],
)
def test_bad_tagged_files_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_tagged(written(tmp_path, text))


def test_text_skips_blank_lines(tmp_path):
    assert read_text(written(tmp_path, "a  b\r\n\r\nc\n")) == [("a", "b"), ("c",)]


def test_the_cutoff_keeps_a_tag_at_exactly_its_share():
    corpus = tagged(*["the|D"] * 26, *["the|N"] * 3, "the|X", "a|A a|B a|C")
    assert TagDictionary.from_tagged(corpus).lookup("the") == ("D", "N", "X")
    assert TagDictionary.from_tagged(corpus, 0.1).lookup("The") == ("D", "N")
    assert TagDictionary.from_tagged(corpus, 0.9).lookup("a") == ("A", "B", "C")
    with pytest.raises(InputError, match="10% is 0.1"):
        TagDictionary.from_tagged(corpus, 10)


def test_a_dictionary_survives_its_file(tmp_path):
    dictionary = TagDictionary.from_tagged(CATS)
    dictionary.save(tmp_path / "d")
    assert TagDictionary.load(tmp_path / "d").entries == dictionary.entries
    assert TagDictionary.load(written(tmp_path, "a X\r\n\r\na\tY\n")).entries == {"a": ("X", "Y")}
    with pytest.raises(InputError, match=":2: 'b' has no tag"):
        TagDictionary.load(written(tmp_path, "a X\nb\n"))


FISH = tagged("the|D fish|N swim|V", "they|P fish|V", "the|D men|N fish|V", "we|P like|V fish|N")


def test_maxent_training_reaches_the_optimum_under_its_prior():
    words = [sentence.words for sentence in FISH]
    tagger = MaxentTagger.train(FISH, prior=0.5, passes=3000)
    features = maxent._features(words, None, {"": 0}, grow=True)
    gold = [tagger.tags.index(tag) for sentence in FISH for tag in sentence.tags]
    pairs = sorted({(f, tag) for row, tag in zip(features, gold, strict=True) for f in row})
    design = np.array(
        [[[f in row and t == u for f, t in pairs] for u in range(4)] for row in features]
    )

    def loss(weights):
        logs = log_softmax(design @ weights, axis=1)
        error = np.exp(logs) - np.eye(4)[gold]
        value = weights @ weights / (2 * 0.5) - logs[range(len(gold)), gold].sum()
        return value, weights / 0.5 + np.einsum("it,itw->w", error, design)

    best = minimize(loss, np.zeros(len(pairs)), jac=True).x
    found = [[cell[tag] for tag in tagger.tags] for row in tagger.nbest(words) for cell in row]
    np.testing.assert_allclose(found, np.exp(log_softmax(design @ best, axis=1)), atol=0.01)


def test_nbest_and_beta_cut_the_full_ranking(tmp_path):
    MaxentTagger.train(FISH * 5).save(tmp_path / "tagger")
    tagger = MaxentTagger.load(tmp_path / "tagger")
    assert tagger.tag([sentence.words for sentence in FISH]) == FISH
    text = [("they", "zap", "a", "gnu"), ()]
    (full, empty), (two, _) = tagger.nbest(text), tagger.nbest(text, n=2)
    assert empty == [] and tagger.nbest([]) == []
    for cell, top, near in zip(full, two, tagger.nbest(text, beta=0.2)[0], strict=True):
        ranked = sorted(cell.items(), key=lambda item: -item[1])
        assert sum(cell.values()) == pytest.approx(1)
        assert list(top.items()) == ranked[:2]
        assert list(near.items()) == [item for item in ranked if item[1] >= 0.2 * ranked[0][1]]


def test_pos_tags_inform_the_supertagger():
    corpus = tagged("x|N", "x|S\\NP") * 5
    tagger = MaxentTagger.train(corpus, [["NN"], ["VB"]] * 5)
    assert tagger.tag([["x"], ["x"]], [["NN"], ["VB"]]) == corpus[:2]
    with pytest.raises(InputError, match="needs them"):
        tagger.tag([["x"]])
