"""The words that might fill a predicate's roles in a TAG dependency parse, and their features.

The paper labels only local arguments: those with a node in the predicate's own elementary tree.
So that the method labels whole frames, the predicate's modifiers, its governor and that
governor's arguments ("she tried to leave") are candidates too.
"""

from collections.abc import Sequence
from typing import NamedTuple

from supertag.ltag import Analysis, Syntax, syntax, tree_frame
from supertag.treebank.english import PUNCTUATION, VERBS

_CLOSERS = {"-RRB-": "-LRB-", "''": "``"}
_FUNCTIONAL = ("PP", "SBAR", "WHPP")
_LEVELS = 4  # how far up a missing subject is sought


class Candidate(NamedTuple):
    """A word and its phrase, which might fill one of a predicate's roles."""

    predicate: int
    word: int  # its head in the TAG: a preposition heads its phrase
    start: int
    end: int
    node: int = -1  # a local argument's place in the predicate's `Syntax`
    relation: str = ""  # how any other is linked to the predicate


class Parse:
    """A sentence's `Analysis`, with the phrases that it implies."""

    def __init__(self, words: Sequence[str], analysis: Analysis) -> None:
        self.words = [word.lower() for word in words]
        self.analysis, self.heads = analysis, analysis.heads
        self.frames = [tree_frame(frame) for frame in analysis.frames]
        self.dependents: list[list[int]] = [[] for _ in words]
        self._first, self._last = list(range(len(words))), list(range(len(words)))
        self._syntax: dict[int, Syntax] = {}
        order = []
        for word, head in enumerate(self.heads):
            if head < 0:
                order.append(word)
            elif self.frames[word].pos not in PUNCTUATION or self.frames[word].slots:
                self.dependents[head].append(word)
        for word in order:
            order += self.dependents[word]
        for word in reversed(order):
            if (head := self.heads[word]) >= 0:
                self._first[head] = min(self._first[head], self._first[word])
                self._last[head] = max(self._last[head], self._last[word])

    def fillers(self, word: int) -> dict[int, int]:
        """The word in each filled slot of a word's tree."""
        slots = self.analysis.slots
        return {slots[other]: other for other in self.dependents[word] if slots[other] >= 0}

    def syntax(self, word: int) -> Syntax:
        if word not in self._syntax:
            fillers, frame = self.fillers(word), self.frames[word]
            words = [
                self.words[fillers[n]] if n in fillers else "" for n in range(len(frame.slots))
            ]
            self._syntax[word] = syntax(frame.text, words)
        return self._syntax[word]

    def content_word(self, word: int) -> int:
        """The word itself, or what it introduces if it is a preposition or complementiser."""
        while self.frames[word].projections[-2:][0] in _FUNCTIONAL and self.fillers(word):
            word = max(self.fillers(word).values())
        return word

    def _span(self, word: int, without: int | None = None) -> tuple[int, int]:
        """A word's phrase, cut short of its descendant `without`, with its closing bracket."""
        start, end = self._first[word], self._last[word] + 1
        if without is not None and without > word:
            end = max(word + 1, self._first[without])
            while end - 1 > word and self.frames[end - 1].pos in PUNCTUATION:
                end -= 1
        elif without is not None:
            start = min(word, self._last[without] + 1)
        if end < len(self.frames) and (closer := self.frames[end].pos) in _CLOSERS:
            inside = [frame.pos for frame in self.frames[start:end]]
            end += inside.count(_CLOSERS[closer]) > inside.count(closer)
        return start, end

    def local(self, predicate: int) -> list[Candidate]:
        """The fillers of the argument nodes of the predicate's tree."""
        found = [
            Candidate(predicate, word, *self._span(word), slot)
            for slot, word in self.fillers(predicate).items()
        ]
        host, foot = self.heads[predicate], len(self.frames[predicate].slots)
        if host >= 0 and len(self.syntax(predicate).nodes) > foot:
            found.append(Candidate(predicate, host, *self._span(host, predicate), foot))
        return found

    def distant(self, predicate: int) -> list[Candidate]:
        """The candidates outside the predicate's tree."""
        frame, host = self.frames[predicate], self.heads[predicate]
        found = [
            Candidate(predicate, word, *self._span(word), relation="modifier")
            for word in self.dependents[predicate]
            if self.analysis.slots[word] < 0 and not self.frames[word].features.coordination
        ]
        if host < 0 or frame.features.relative or (frame.subject and not frame.subject.trace):
            return found
        if self.frames[host].pos in VERBS:
            found.append(Candidate(predicate, host, host, host + 1, relation="governor"))
        elif frame.foot is not None:
            span = self._span(host, predicate)
            found.append(Candidate(predicate, host, *span, relation="host"))
        below, path = predicate, ""
        for _ in range(_LEVELS):
            path += f"{self.frames[host].pos[:2]} "
            shared = [c for c in self.local(host) if c.word < predicate and c.word != below]
            for count, other in enumerate(sorted(shared, key=lambda c: -c.word)):
                relation = f"{path}{self.syntax(host).surface_roles[other.node]} {count}"
                found.append(other._replace(predicate=predicate, node=-1, relation=relation))
            if any(other.word < host for other in shared) or self.heads[host] < 0:
                break
            below, host = host, self.heads[host]
        return found

    def deep_features(self, candidate: Candidate, lemma: str) -> tuple[str, ...]:
        """The paper's DEEP set, for a local candidate."""
        found = self.syntax(candidate.predicate)
        return lemma, self.words[candidate.word], found.deep_frame, found.deep_roles[candidate.node]

    def distant_features(self, candidate: Candidate, lemma: str) -> tuple[str, ...]:
        predicate, word = candidate.predicate, candidate.word
        governor, frame = self.frames[predicate], self.frames[word]
        content = self.content_word(word)
        return (
            candidate.relation,
            "before" if word < predicate else "after",
            lemma,
            governor.pos[0],
            f"{governor.passive}",
            self.syntax(predicate).deep_frame,
            self.words[word],
            frame.pos,
            frame.projections[0],
            frame.tree.label,
            self.words[content],
            self.frames[content].pos,
        )
