"""The experiment's corpora, and their gold parses in both grammars."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ccg.base.progress import Progress, silent
from evaluation.data.datasets import MissingCorpus, load, wsj_sample_files
from srl.ltag import extractions
from srl.ltag.candidates import Candidate, Parse
from srl.ltag.model import gold_argument
from srl.propbank import read_propbank
from srl.sentence import Argument, Frame, Sentence
from supertag.ltag import Extraction
from supertag.roles import role_number, role_piece
from supertag.treebank.english import VERBS

SYNT, SEM = GRAMMARS = "SYNT-TAG", "SEM-TAG"

Corpus = tuple[Iterable[Sentence], Iterable[Sentence]]  # train, test


def wsj_sample() -> Corpus:
    trees, pointers = wsj_sample_files()
    train, test = (read_propbank(trees, pointers, sections=[number]) for number in (1, 0))
    return train, test


def ewt() -> Corpus:
    return load("ewt/train.gold_conll.gz"), load("ewt/dev.gold_conll.gz")


def wsj() -> Corpus:
    """The paper's own split."""
    trees, pointers = os.environ.get("ROLECALL_PTB"), os.environ.get("ROLECALL_PROPBANK")
    if not trees or not pointers:
        raise MissingCorpus(
            "these corpora need a licence; set ROLECALL_PTB to the folder of the Penn Treebank's "
            ".mrg files and ROLECALL_PROPBANK to prop.txt"
        )
    train, test = (
        read_propbank(trees, pointers, sections=s) for s in (range(2, 22), range(23, 24))
    )
    return train, test


def partly_annotated(corpus: Corpus, share: float) -> Corpus:
    """Keep the frames of the commonest training verbs alone, which have `share` of its frames."""
    train, test = ([_verbs(sentence) for sentence in part] for part in corpus)

    def lemma(frame: Frame) -> str:
        return (frame.sense or "").rpartition(".")[0]

    counts = Counter(lemma(frame) for sentence in train for frame in sentence.frames)
    kept, wanted = set(), share * counts.total()
    for name, count in counts.most_common():
        if wanted <= 0:
            break
        kept.add(name)
        wanted -= count

    def thinned(sentence: Sentence) -> Sentence:
        frames = tuple(frame for frame in sentence.frames if lemma(frame) in kept)
        return replace(sentence, frames=frames, predicates=tuple(f.predicate for f in frames))

    return map(thinned, train), map(thinned, test)


def is_counted(role: str) -> bool:
    """The paper scores numbered arguments; a C- or R- piece is not one more."""
    return bool(role_number(role)) and not role_piece(role)


class Trial(NamedTuple):
    """A numbered argument that is local to its predicate's elementary tree."""

    sentence: int
    candidate: Candidate
    argument: Argument


class Split:
    """Sentences with the frames of their verbs, and their gold analyses."""

    def __init__(self, corpus: Iterable[Sentence], progress: Progress = silent) -> None:
        self.sentences = [_verbs(sentence) for sentence in corpus]
        self.extracted: list[Extraction] = list(extractions(self.sentences, progress=progress))
        semantic = extractions(self.sentences, semantic=True, progress=progress)
        self.parses = {
            name: [Parse(s.words, e.analysis()) for s, e in zip(self.sentences, found, strict=True)]
            for name, found in ((SYNT, self.extracted), (SEM, semantic))
        }
        self.trials: list[Trial] = []
        self.arguments = 0
        for number, parse in enumerate(self.parses[SYNT]):
            for frame in self.sentences[number].frames:
                local = {gold_argument(parse, c, frame): c for c in parse.local(frame.predicate)}
                counted = [argument for argument in frame.arguments if is_counted(argument.role)]
                self.arguments += len(counted)
                self.trials += [Trial(number, local[a], a) for a in counted if a in local]


def _verbs(sentence: Sentence) -> Sentence:
    pos = sentence.pos or ()
    frames = tuple(frame for frame in sentence.frames if pos[frame.predicate] in VERBS)
    return replace(sentence, frames=frames, predicates=tuple(f.predicate for f in frames))
