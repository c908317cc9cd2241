"""Lemmas for input that has none: a dictionary, irregular forms, then learned suffix rules."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError
lazy from srl.rolesets import shared_start

_CONTEXT = 2  # letters before the changed ending that a rule may look at
_PRODUCTIVE = 8  # words that a rule must fit before it may coin a lemma


@dataclass
class Lemmatizer:
    known: dict[str, str]
    rules: dict[str, list[str]]  # a word's ending -> the endings that replace it, commonest first
    regular: dict[str, str] = field(default_factory=dict)  # those that most such words follow
    irregular: dict[str, list[str]] = field(default_factory=dict)  # "bit" -> ["bite"]

    @classmethod
    def learn(
        cls, pairs: Iterable[tuple[str, str]], irregular: Mapping[str, list[str]]
    ) -> Lemmatizer:
        """Learn from lower-case (word, lemma) tokens."""
        known: dict[str, str] = {}
        for (word, lemma), _ in Counter(pairs).most_common():
            known.setdefault(word, lemma)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for word, lemma in known.items():
            stem = shared_start(word, lemma)
            for cut in range(max(stem - _CONTEXT, 1), stem + 1):
                counts[word[cut:]][lemma[cut:]] += 1
        rules = {
            ending: kept
            for ending, found in counts.items()
            if (kept := [new for new, count in found.most_common(4) if count > 1])
        }
        endings = Counter(word[cut:] for word in known for cut in range(1, len(word) + 1))
        regular = {
            ending: new[0]
            for ending, new in rules.items()
            if counts[ending][new[0]] >= max(_PRODUCTIVE, endings[ending] / 3)
        }
        return cls(known, rules, regular, dict(irregular))

    def guesses(self, word: str) -> list[str]:
        """What the rules make of a lower-case word, the most specific rule first."""
        cuts, rules = range(max(1, len(word) - 10), len(word) + 1), self.rules
        return [word[:k] + new for k in cuts if word[k:] in rules for new in rules[word[k:]]]

    def __call__(self, word: str, lemmas: Container[str]) -> str:
        """The lemma of a lower-case word, preferring a guess that is one of `lemmas`."""
        if (known := self.known.get(word)) is not None:
            return known
        guesses = [*self.irregular.get(word, ()), *self.guesses(word), word]
        return next((guess for guess in guesses if guess in lemmas), guesses[0])

    def coin(self, word: str) -> str:
        """The lemma of a word that no sense knows. A rare rule makes "outlake" of "outlook"."""
        if listed := self.irregular.get(word):
            return listed[0]
        cut = next((k for k in range(2, len(word)) if word[k:] in self.regular), None)
        return word if cut is None else word[:cut] + self.regular[word[cut:]]


def read_inflections(path: StrPath) -> dict[str, list[str]]:
    """Read lines of a form and its lemmas, as in WordNet's `verb.exc`."""
    forms: dict[str, list[str]] = defaultdict(list)
    for number, line in read_lines(path):
        fields = line.lower().replace(",", " ").replace(";", " ").split()
        if len(fields) == 1:
            raise InputError("expected a form, then its lemma, as in: fought fight", path, number)
        if fields:
            forms[fields[0]] += [lemma for lemma in fields[1:] if lemma not in forms[fields[0]]]
    if not forms:
        raise InputError("the file lists no forms; write lines such as: fought fight", path)
    return dict(forms)
