"""A sentence's frames as AllenNLP lists them: verbs, auxiliaries and modals, in OntoNotes' labels.

Later PropBank releases, which the bundled model learns from, have no frames for modals, and give
a light verb's arguments to its noun: "made" has only the ARGM-PRR "decision".
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ccg.base.files import read_lines
from srl.corpus.roles import canonical_role, position, respell, spelling_of
from srl.sentence import Argument, Frame, Sentence, span_of
from supertag.roles import role_number, role_piece

WORDS = Path(__file__).parent.parent / "data" / "english.verbs"
_NOUN, _LIGHT_VERB, _MODAL = "ARGM-PRR", "ARGM-LVB", "ARGM-MOD"
type _Spans = dict[tuple[int, int], str]  # the role of each of the noun's arguments
type _Roles = list[tuple[str, int, int]]


@cache
def _words(name: str) -> frozenset[str]:
    rows = (line.split() for _, line in read_lines(WORDS))
    return frozenset(word for row in rows if row[:1] == [name] for word in row[1:])


def verb_frames(sentence: Sentence, all_predicates: bool = False) -> list[Frame]:
    """The frames to list, in order. `all_predicates` keeps those of nouns and adjectives too."""
    words = [word.lower().replace("’", "'") for word in sentence.words]
    by_word = {frame.predicate: frame for frame in sentence.frames}
    listed = {word: Frame(word) for word in _modals(words, sentence.frames)}
    for word, frame in by_word.items():
        if pointer := _with_role(frame, _NOUN):
            listed[word] = _light_verb(frame, pointer, by_word, words)
        elif all_predicates or frame.kind not in ("noun", "adjective"):
            listed[word] = frame
    return [listed[word] for word in sorted(listed)]


def _with_role(frame: Frame, role: str) -> Argument | None:
    return next((a for a in frame.arguments if canonical_role(a.role) == role), None)


def _modals(words: Sequence[str], frames: Sequence[Frame]) -> list[int]:
    sure, maybe, pronouns = _words("modal"), _words("maybe"), _words("pronoun")
    if sure.isdisjoint(words) and maybe.isdisjoint(words):
        return []
    marked = {
        word
        for frame in frames
        for argument in frame.arguments
        if canonical_role(argument.role) == _MODAL
        for word in range(*span_of(argument))
    }

    def is_modal(i: int) -> bool:
        before, after = words[i - 1] if i else "", "".join(words[i + 1 : i + 2])
        asks = after in pronouns and not before.isalpha()
        return i in marked or before in pronouns or after in _words("negator") or asks

    return [i for i, word in enumerate(words) if word in sure or (word in maybe and is_modal(i))]


def _light_verb(
    verb: Frame, pointer: Argument, frames: dict[int, Frame], words: Sequence[str]
) -> Frame:
    """The noun's phrase is the verb's ARG1, and the noun's arguments outside it are the verb's."""
    start, end = span_of(pointer)
    noun = next((frames[word] for word in range(end - 1, start - 1, -1) if word in frames), None)
    others = {
        span_of(argument): argument.role
        for argument in (noun.arguments if noun else ())
        if canonical_role(argument.role) != _LIGHT_VERB
    }
    others = {
        span: role for span, role in others.items() if not span[0] <= verb.predicate < span[1]
    }
    gives = (verb.sense or "").partition(".")[0] in _words("recipient")
    place = _after_verb if verb.predicate < start else _before_verb
    roles = place(verb, start, end, others, words, gives)
    # What is left of the noun's numbered roles means nothing to the verb.
    roles += [(role, *span) for span, role in others.items() if not role_number(role)]
    spelling = spelling_of(pointer.role) or "ARG"
    arguments = [a for a in verb.arguments if _NOUN not in canonical_role(a.role)]
    for role, first, last in roles:
        repeats = role_number(role) and any(canonical_role(a.role) == role for a in arguments)
        if not repeats and all(last <= a or b <= first for a, b in map(span_of, arguments)):
            arguments.append(Argument(respell(role, spelling), first, last))
    return verb._replace(arguments=tuple(sorted(arguments, key=position)))


def _after_verb(
    verb: Frame, start: int, end: int, others: _Spans, words: Sequence[str], gives: bool
) -> _Roles:
    """The usual order, as in "She gave me a call"."""
    first = verb.predicate + 1
    while first in verb.particles or (first < start and words[first] in _words("negator")):
        first += 1
    roles, determiners = _subject(others, 0, verb.predicate), _words("determiner")
    for (a, b), role in sorted(others.items()):
        if a == first and b <= start and words[a] not in determiners:
            # It stands between the two, and is outside the phrase if that begins after it.
            if words[b] in determiners or (gives and role_number(role)):
                roles += [("ARG2", a, b)] * bool(role_number(role))
                first = b
        elif a == end and _modifies_noun(role):
            if gives and words[a] in _words("to"):
                roles.append(("ARG2", a, b))
            else:
                end = b
    return [("ARG1", min(first, start), end), *roles]


def _before_verb(
    verb: Frame, start: int, end: int, others: _Spans, words: Sequence[str], gives: bool
) -> _Roles:
    """A passive or a relative clause: "A decision was made", "the decision that she made"."""
    for a, b in sorted(others, reverse=True):
        if b == start and _modifies_noun(others[a, b], before=True):
            start = a
    while start and words[start - 1] in _words("determiner"):
        start -= 1
    roles = [("R-ARG1", end, end + 1)] * (end < verb.predicate and words[end] in _words("relative"))
    for (a, b), role in sorted(others.items()):
        if a > verb.predicate and role_number(role):
            roles += [("ARG0", a, b)] * (words[a] in _words("agent"))
            roles += [("ARG2", a, b)] * (gives and words[a] in _words("to"))
    between = [s for s in others if end <= s[0] < verb.predicate and role_number(others[s])]
    # The last of these is the subject, unless the noun itself is, of a passive.
    if between and _words("passive").isdisjoint(words[max(between)[1] : verb.predicate]):
        roles += _subject(others, max(between)[0], verb.predicate)
        between.remove(max(between))
    for a, b in sorted(between):
        end = b if a == end else end
    return [("ARG1", start, end), *roles]


def _modifies_noun(role: str, before: bool = False) -> bool:
    names = ("ARGM-ADJ", "ARGM-MNR", "ARGM-EXT") if before else ("ARGM-ADJ",)
    return canonical_role(role) in names or bool(role_number(role) and not role_piece(role))


def _subject(others: _Spans, start: int, end: int) -> _Roles:
    """The noun's numbered role between two words, whatever its number, with its pronoun.

    They come best first: an ARG0, then the nearest.
    """
    found = sorted(
        (role_number(role) != "0", -a, a, b, role_piece(role) == "R")
        for (a, b), role in others.items()
        if start <= a and b <= end and role_number(role) and role_piece(role) != "C"
    )
    return [("R-ARG0" if refers else "ARG0", a, b) for *_, a, b, refers in found]
