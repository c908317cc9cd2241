"""Supertagging with little or no supervision. It works for any tag set, POS included."""

from supertag.dictionary import TagDictionary
from supertag.induction import induce
from supertag.lattices import seed_lattices, widening
from supertag.lexicon import SeedLexicon, default_lexicon
from supertag.maxent import MaxentTagger
from supertag.tagged import TaggedSentence, read_tagged, read_text

__all__ = [
    "MaxentTagger",
    "SeedLexicon",
    "TagDictionary",
    "TaggedSentence",
    "default_lexicon",
    "induce",
    "read_tagged",
    "read_text",
    "seed_lattices",
    "widening",
]
