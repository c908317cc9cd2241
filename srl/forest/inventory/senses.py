"""Which senses a predicate may have, and what the frame files say of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from srl.forest.inventory.lemmas import Lemmatizer
from srl.rolesets import Roleset
from srl.sentence import Sentence
from supertag.roles import role_number

_PARTICLE_REACH = 6
_COMMONEST, _PHRASAL = 0, 1  # rows of the sense table; senses and their numbers follow
_PARTICLE = attrgetter("particle")
_SENSE = re.compile(r"(.+)\.([^.]+)")


class Candidate(NamedTuple):
    sense: str
    particle: str | None  # "up" for give_up.01, which is a candidate only with that word near
    features: tuple[int, int, int, int]  # rows of the sense table


@lru_cache(1 << 14)
def _split(sense: str) -> tuple[str, str]:
    match = _SENSE.fullmatch(sense)
    return (match[1], match[2]) if match else (sense, "")


def _lemma(sentence: Sentence, predicate: int, sense: str) -> str:
    """Without a lemma column, the senses' names are the only lemmas that there are."""
    lemma = sentence.lemmas[predicate] if sentence.lemmas else ""
    return (lemma or _split(sense)[0].split("_")[0]).lower()


def _tokens(sentences: Sequence[Sentence]) -> list[tuple[str, str, str]]:
    """Each predicate's word, lemma and sense."""
    return [
        (s.words[f.predicate].lower(), _lemma(s, f.predicate, f.sense), f.sense)
        for s in sentences
        for f in s.frames
        if f.sense
    ]


class Senses:
    def __init__(
        self,
        by_word: dict[str, list[str]],
        by_lemma: dict[str, list[str]],
        aliases: dict[str, dict[str, str]],
        roles: dict[str, dict[str, str]],
        number: str | None,
        lemmatizer: dict[str, Any],
    ) -> None:
        self.by_word, self.by_lemma = by_word, by_lemma  # from the corpus, commonest first
        self.aliases = aliases  # from frame files: lemma -> sense -> its parts of speech
        self.roles = roles  # from frame files: sense -> role number -> description
        self.number = number  # the ".01" of a new lemma; None if senses are not named by lemma
        self.lemmatizer = Lemmatizer(**lemmatizer)
        self._lemmas = by_lemma.keys() | aliases.keys()
        seen = sorted({sense for senses in by_lemma.values() for sense in senses})
        names = [*seen, *sorted({"." + _split(sense)[1] for sense in seen})]
        self._rows = {name: row for row, name in enumerate(names, 2)}
        self.size = len(names) + 2
        self._describe = lru_cache(1 << 13)(self._summarise)
        self._candidates = lru_cache(1 << 15)(self._look_up)

    @classmethod
    def learn(
        cls, corpus: Sequence[Sentence], rolesets: Sequence[Roleset], examples: Sequence[Sentence]
    ) -> Senses:
        # Examples say nothing of frequency, so each form counts once, and less than a corpus token.
        tokens = 2 * _tokens(corpus) + list(dict.fromkeys(_tokens(examples)))
        pairs = [
            (word.lower(), lemma.lower())
            for s in corpus
            if s.lemmas
            for word, lemma in zip(s.words, s.lemmas, strict=True)
        ]
        lemmatizer = Lemmatizer.learn(pairs or [(word, lemma) for word, lemma, _ in tokens])
        by_word, by_lemma = defaultdict(list), defaultdict(list)
        for (word, sense), _ in Counter((w, s) for w, _, s in tokens).most_common():
            by_word[word].append(sense)
        for (lemma, sense), _ in Counter((lemma, s) for _, lemma, s in tokens).most_common():
            by_lemma[lemma].append(sense)
        numbers = Counter(
            _split(senses[0])[1] if _split(senses[0])[0].lower() == lemma else None
            for lemma, senses in by_lemma.items()
        )
        aliases: dict[str, dict[str, str]] = defaultdict(dict)
        for roleset in rolesets:
            for alias, pos in roleset.aliases:
                senses = aliases[alias.lower().split("_")[0]]
                senses[roleset.id] = "".join(sorted({*senses.get(roleset.id, ""), *pos}))
        roles = {
            roleset.id: {role_number(role) or role: text for role, text in roleset.roles.items()}
            for roleset in rolesets
        }
        # A role that the corpus gives a sense is legal, whatever the frame files say.
        for frame in (f for s in corpus for f in s.frames if f.sense in roles):
            for number in filter(None, (role_number(a.role) for a in frame.arguments)):
                roles[frame.sense or ""].setdefault(number, "")
        return cls(
            dict(by_word),
            dict(by_lemma),
            dict(aliases),
            roles,
            numbers.most_common(1)[0][0] if numbers else None,
            vars(lemmatizer),
        )

    def state(self) -> dict[str, Any]:
        names = ("by_word", "by_lemma", "aliases", "roles", "number")
        return {name: getattr(self, name) for name in names} | {"lemmatizer": vars(self.lemmatizer)}

    def lemma(self, word: str) -> str:
        return self.lemmatizer(word, self._lemmas)

    def word_features(self, word: str) -> list[str]:
        """What the frame files say of a lower-case word. It holds for unseen words as well."""
        if not self.aliases:
            return []
        lemmas = [
            guess for guess in [word, *self.lemmatizer.guesses(word)] if guess in self.aliases
        ]
        return self._describe(tuple(lemmas or [self.lemmatizer.known.get(word, "")]))

    def _summarise(self, lemmas: tuple[str, ...]) -> list[str]:
        found = [self.aliases.get(lemma, {}) for lemma in lemmas]
        plain = {s: pos for senses in found for s, pos in senses.items() if "_" not in s}
        kinds = "".join(sorted(set("".join(plain.values()))))
        first = self.roles[min(plain)] if plain else {}
        return [f"kinds {kinds}", "roles " + "".join([n for n, text in first.items() if text])]

    def candidates(self, sentence: Sentence, predicate: int) -> Sequence[Candidate]:
        word = sentence.words[predicate].lower()
        found = self._candidates(word, sentence.lemmas and sentence.lemmas[predicate].lower())
        if not any(map(_PARTICLE, found)):
            return found
        near = {w.lower() for w in sentence.words[predicate + 1 : predicate + _PARTICLE_REACH]}
        return [c for c in found if c.particle is None or c.particle in near] or found

    def _look_up(self, word: str, lemma: str | None) -> tuple[Candidate, ...]:
        lemma = lemma or self.lemma(word)
        own = self.by_word.get(word, [])
        keys = (lemma, word) if lemma in self.aliases else (word, *self.lemmatizer.guesses(word))
        listed = next((self.aliases[key] for key in keys if key in self.aliases), ())
        found: dict[str, Candidate] = {}
        for sense in dict.fromkeys([*own, *self.by_lemma.get(lemma, ()), *sorted(listed)]):
            name, number = _split(sense)
            stem, _, rest = name.lower().partition("_")
            particle = rest.split("_")[-1] if rest and stem == lemma else None
            rows = (self._rows.get(sense, -1), self._rows.get("." + number, -1))
            flags = (_COMMONEST if own and not found else -1, _PHRASAL if particle else -1)
            found[sense] = Candidate(sense, particle, rows + flags)
        if self.number is not None and all(c.particle for c in found.values()):
            sense = f"{lemma}.{self.number}" if self.number else lemma
            found[sense] = Candidate(sense, None, (-1, -1, -1, -1))
        return tuple(found.values())
