"""Examples: sentences from outside the corpus, in which only some predicates have frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ccg.errors import InputError
from srl.corpus.roles import canonical_role
from srl.sentence import Frame, Sentence

_LONGEST = 40  # words; a longer example costs much and still teaches one frame
_RUN = 5  # words in a row, by which a quotation is recognised


def _runs(sentence: Sentence) -> set[tuple[str, ...]]:
    words = tuple(word.lower() for word in sentence.words if word.isalnum())
    return {words[i : i + _RUN] for i in range(max(len(words) - _RUN, 0) + 1)}


def not_quoting(
    examples: Iterable[Sentence], corpus: Iterable[Sentence], share: float = 0.5
) -> list[Sentence]:
    """Leave out the examples that have this `share` of their five-word runs in `corpus`."""
    known = {run for sentence in corpus for run in _runs(sentence)}
    return [x for x in examples if len((runs := _runs(x)) & known) < share * len(runs)]


def usable(examples: Sequence[Sentence], corpus: Sequence[Sentence]) -> list[Sentence]:
    """The examples worth training on, with their roles spelled as the corpus spells them."""
    if not examples:
        return []
    # The corpus comes last, so that its spellings win.
    arguments = [a for s in (*examples, *corpus) for frame in s.frames for a in frame.arguments]
    if any(argument.start is None for argument in arguments):
        raise InputError("some arguments have a head and no span; leave out --examples")
    examples = respelled(examples, [argument.role for argument in arguments])
    return [
        replace(example, predicates=None, tree=None)
        for example in not_quoting(examples, corpus)  # or they would flatter the held-out score
        if len(example.words) <= _LONGEST
    ]


def respelled(corpus: Sequence[Sentence], roles: Sequence[str]) -> list[Sentence]:
    """The corpus, with its roles spelled as in `roles` where they are among those."""
    spelling = {canonical_role(role): role for role in roles}

    def frame(f: Frame) -> Frame:
        own = (a._replace(role=spelling.get(canonical_role(a.role), a.role)) for a in f.arguments)
        return f._replace(arguments=tuple(own))

    return [replace(sentence, frames=tuple(map(frame, sentence.frames))) for sentence in corpus]
