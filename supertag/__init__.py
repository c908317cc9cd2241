"""Supertagging with little or no supervision. It works for any tag set, POS included."""

lazy from supertag.dictionary import TagDictionary
lazy from supertag.induction import induce
lazy from supertag.lattices import seed_lattices, widening
lazy from supertag.lexicon import SeedLexicon, default_lexicon
lazy from supertag.maxent import MaxentTagger
lazy from supertag.tagged import TaggedSentence, read_tagged, read_text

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
