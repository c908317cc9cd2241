"""What the English models learn from, and the checks that are held back from them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from evaluation.data.datasets import find, find_nltk, load, wsj_sample_files
from srl.forest.examples import not_quoting
from srl.forest.training.damage import splice
from srl.rolesets import read_examples
from srl.sentence import Sentence
lazy from srl.propbank import read_propbank

TRAIN, DEV = "ewt/train.gold_conll.gz", "ewt/dev.gold_conll.gz"
_HELD_BACK = 30  # one example in this many, of senses that the corpus lacks


@cache
def examples() -> tuple[list[Sentence], list[Sentence]]:
    """The frame files' examples to learn from, and those of rare predicates that are held back."""
    found = not_quoting(read_examples(find("frames")), load(DEV))  # a few are sentences of dev
    common = {frame.sense for sentence in load(TRAIN) for frame in sentence.frames}
    held = [x for x in found if x.frames[0].sense not in common][::_HELD_BACK]
    # One sentence is often the example of several predicates.
    return not_quoting(found, held), [replace(x, predicates=(x.frames[0].predicate,)) for x in held]


def irregular_verbs() -> Path:
    return find_nltk("wordnet") / "verb.exc"


def newswire() -> list[Sentence]:
    """Section 00 of the WSJ sample, less what the examples quote, often in part."""
    section = read_propbank(*wsj_sample_files(), sections=[0])
    return not_quoting(section, read_examples(find("frames")), share=0.1)


def weblogs(corpus: Sequence[Sentence], inside: bool = True) -> list[Sentence]:
    """EWT's sentences that come from weblogs, or else the others."""
    return [s for s in corpus if (s.id or "").startswith("weblog") == inside]


def lower_case(corpus: Sequence[Sentence]) -> list[Sentence]:
    """The corpus in lower case, and without its final marks."""
    cut = (
        splice(s, len(s.words) - 1, len(s.words))
        if len(s.words) > 1 and not s.words[-1].strip(".?!")
        else s
        for s in corpus
    )
    return [replace(s, words=tuple(map(str.lower, s.words))) for s in cut]


def capitals(corpus: Sequence[Sentence]) -> list[Sentence]:
    return [replace(s, words=tuple(map(str.upper, s.words))) for s in corpus]
