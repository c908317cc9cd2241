"""Tag sets that the seed lexicon does not know."""

from dataclasses import replace

from srl.corpus import SAMPLE, read_corpus
from srl.forest.syntax.tagsets import fit_tags
from supertag.lexicon import SeedLexicon


def test_verbs_nouns_and_marks_are_told_from_the_roles():
    corpus = [replace(s, pos=tuple("t" + tag for tag in s.pos)) for s in read_corpus(SAMPLE)]
    tags = sorted({tag for sentence in corpus for tag in sentence.pos})
    fitted, note = fit_tags(SeedLexicon.load("universal"), tags, corpus)
    found = dict(zip(tags, fitted, strict=True))
    wanted = {
        "t.": "PUNCT",
        "t,": "PUNCT",
        "tVBD": "VERB",
        "tNN": "NOUN",
        "tPRP": "NOUN",
        "tDT": "",
    }
    assert {tag: found[tag] for tag in wanted} == wanted
    assert "verb: " in note and "--lexicon" in note


def test_a_mapping_or_another_letter_case_needs_no_guess():
    lexicon = SeedLexicon.from_text("base universal\nsame Nc|Np NOUN\n")
    assert fit_tags(lexicon, ["Nc", "verb"], []) == (["Nc", "VERB"], "")
    assert lexicon.weights("x", "Np") == lexicon.weights("x", "NOUN")
    assert SeedLexicon.from_text(lexicon.text).tags == lexicon.tags and "base " not in lexicon.text
