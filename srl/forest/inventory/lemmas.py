"""Lemmas for input that has none: a dictionary, then suffix rules learned from it."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from srl.rolesets import shared_start

_CONTEXT = 2  # letters before the changed ending that a rule may look at


class Lemmatizer:
    def __init__(self, known: dict[str, str], rules: dict[str, list[str]]) -> None:
        self.known = known
        self.rules = rules  # a word's ending -> the endings that replace it, commonest first

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> Lemmatizer:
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
        return cls(known, rules)

    def guesses(self, word: str) -> list[str]:
        """What the rules make of a lower-case word, the most specific rule first."""
        cuts = range(max(1, len(word) - 10), len(word) + 1)
        return [word[:cut] + new for cut in cuts for new in self.rules.get(word[cut:], ())]

    def __call__(self, word: str, lemmas: Container[str]) -> str:
        """The lemma of a lower-case word, preferring a guess that is one of `lemmas`."""
        if word in self.known:
            return self.known[word]
        guesses = [*self.guesses(word), word]
        return next((guess for guess in guesses if guess in lemmas), guesses[0])
