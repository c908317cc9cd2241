"""The corpora of the experiments, each sentence with its gold derivation."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ccg import Category, Derivation
from ccg.base.progress import Progress, silent
from evaluation.data.datasets import MissingCorpus, find, load, wsj_sample_files
from srl.propbank import complements_from_roles, gold_derivations, read_propbank
from srl.sentence import Sentence
from supertag import TaggedSentence, read_tagged

# PropBank I, which the paper uses, does not annotate auxiliaries.
_AUXILIARIES = {"be.03", "do.01", "get.03", "have.01"}
_LICENSED = ("ROLECALL_CCGBANK", "ROLECALL_PTB", "ROLECALL_PROPBANK")
_PMB_SUPERTAGS = 5


class Split(NamedTuple):
    """The sentences that have a gold derivation, with the frames of their verbs."""

    name: str
    sentences: list[Sentence]
    derivations: list[Derivation]
    read: int  # how many there were before conversion
    complements_from_roles: bool

    @classmethod
    def of(cls, name: str, corpus: Iterable[Sentence], progress: Progress = silent) -> Split:
        sentences = list(corpus)
        pairs = zip(sentences, gold_derivations(sentences, progress), strict=True)
        kept = [(_verbs(sentence), tree) for sentence, tree in pairs if tree is not None]
        if not kept:
            raise MissingCorpus(f"{name} has no sentences with a derivation; check the paths")
        from_roles = 2 * sum(map(complements_from_roles, sentences)) > len(sentences)
        return cls(name, [s for s, _ in kept], [t for _, t in kept], len(sentences), from_roles)

    @property
    def supertagged(self) -> list[TaggedSentence]:
        return [
            TaggedSentence(sentence.words, tuple(str(leaf.category) for leaf in tree.leaves()))
            for sentence, tree in zip(self.sentences, self.derivations, strict=True)
        ]


class Corpus(NamedTuple):
    """The splits of a corpus with trees and roles."""

    key: str  # for file names
    train: Split
    tests: list[Split]
    extras: bool = True  # whether to run the ladder of setups and the seed lexicon too


def _verbs(sentence: Sentence) -> Sentence:
    pos = sentence.pos or ()
    frames = tuple(
        frame
        for frame in sentence.frames
        if pos[frame.predicate].startswith("VB") and frame.sense not in _AUXILIARIES
    )
    return replace(sentence, frames=frames, predicates=tuple(f.predicate for f in frames))


def wsj_sample(progress: Progress = silent) -> Corpus:
    trees, pointers = wsj_sample_files()
    train, dev = (
        Split.of(f"section {n:02}", read_propbank(trees, pointers, sections=[n]), progress)
        for n in (1, 0)
    )
    return Corpus("wsj", train, [dev])


def ewt(progress: Progress = silent) -> Corpus:
    train, dev = (Split.of(n, load(f"ewt/{n}.gold_conll.gz"), progress) for n in ("train", "dev"))
    return Corpus("ewt", train, [dev], extras=False)


def ccgbank(progress: Progress = silent) -> Corpus:
    """The paper's own data and split."""
    if not all(os.environ.get(name) for name in _LICENSED):
        raise MissingCorpus(
            "these corpora need a licence; set ROLECALL_CCGBANK to CCGbank's folder, ROLECALL_PTB "
            "to the folder of the Penn Treebank's .mrg files and ROLECALL_PROPBANK to prop.txt"
        )
    bank, trees, pointers = (os.environ[name] for name in _LICENSED)
    sections = {"sections 02-21": range(2, 22), "section 00": range(1), "section 23": range(23, 24)}
    train, *tests = (
        Split.of(name, read_propbank(trees, pointers, sections=numbers, ccgbank=bank), progress)
        for name, numbers in sections.items()
    )
    return Corpus("ccgbank", train, tests)


def meaning_bank(language: str) -> list[TaggedSentence]:
    """The Parallel Meaning Bank's gold supertags, in CCGbank's spelling."""
    return [
        TaggedSentence(words, tuple(str(Category.parse(tag)) for tag in tags))
        for words, tags in read_tagged(find(f"ccg/pmb-{language}.conll.gz"), _PMB_SUPERTAGS)
    ]
