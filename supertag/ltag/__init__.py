"""Lexicalised tree-adjoining grammars, as in Chen and Rambow 2003.

`extract` cuts a Penn tree into elementary trees, and `recombine` joins them again. A supertag is
a tree frame, written as a string: `tree_frame` parses it and has its feature vector, and `syntax`
gives its surface and deep roles. `TrigramTagger` tags words with frames, and `DependencyAnalyzer`
links them. `Grammar` lists a corpus's frames, and `draw` pictures a sentence's.
"""

from supertag.ltag.deep import Syntax, syntax
from supertag.ltag.extraction import Analysis, Elementary, Extraction, extract, recombine
from supertag.ltag.frames import Features, TreeFrame, tree_frame
from supertag.ltag.grammar import Grammar, draw
from supertag.ltag.lda import DependencyAnalyzer
from supertag.ltag.trigram import TrigramTagger

__all__ = [
    "Analysis",
    "DependencyAnalyzer",
    "Elementary",
    "Extraction",
    "Features",
    "Grammar",
    "Syntax",
    "TreeFrame",
    "TrigramTagger",
    "draw",
    "extract",
    "recombine",
    "syntax",
    "tree_frame",
]
