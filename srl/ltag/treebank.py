"""Extracting a TAG from sentences with trees and roles."""

from collections.abc import Iterator, Sequence

from ccg.base.progress import Progress, silent
from srl.propbank import gold_tree
from srl.sentence import Sentence
from supertag.ltag import Extraction, Grammar, draw, extract


def extractions(
    sentences: Sequence[Sentence], *, semantic: bool = False, progress: Progress = silent
) -> Iterator[Extraction]:
    """Yield each sentence's elementary trees: SEM-TAG's if `semantic`, else SYNT-TAG's."""
    for done, sentence in enumerate(sentences, 1):
        yield extract(*gold_tree(sentence), semantic=semantic)
        progress("Extracting elementary trees", done, len(sentences))


def extract_grammar(
    sentences: Sequence[Sentence], *, semantic: bool = False, progress: Progress = silent
) -> Grammar:
    grammar = Grammar()
    extracted = extractions(sentences, semantic=semantic, progress=progress)
    for sentence, extraction in zip(sentences, extracted, strict=True):
        grammar.add(sentence.words, [tree.frame for tree in extraction.trees])
    return grammar


def draw_sentence(sentence: Sentence, *, semantic: bool = False) -> str:
    """A plain-text picture of a sentence's elementary trees."""
    (extraction,) = extractions([sentence], semantic=semantic)
    return draw(sentence.words, [tree.frame for tree in extraction.trees])
