"""Which senses a predicate may have, and what the frame files say of each."""

import math
import re
import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from srl.forest.inventory.lemmas import Lemmatizer
from srl.forest.inventory.shelves import positions
from srl.sentence import Sentence
from supertag.roles import role_number
lazy from srl.rolesets import Roleset

PARTICLE_REACH = 6
PRIORS = slice(4, None)  # the features of a candidate that tell only how common it is
SENSE_FEATURES = 7
_ROW = struct.Struct(f"={SENSE_FEATURES + 2}i")
_BITS: Mapping[str | None, int] = frozendict({n: 1 << k for k, n in enumerate("0123456789A")})
_SENSE = re.compile(r"(.+)\.([^.]+)")
_GIST = re.compile(r"\w{1,5}")
_ROUTES = ("lemma", "irregular", "itself", "rule")  # from a word to the lemma of a sense
_RAREST = 7  # a sense is at most 2 ** this times rarer than its commonest rival


class Candidate(NamedTuple):
    sense: str
    particle: str | None  # "up" for give_up.01, which is a candidate only with that word near
    lemma: str
    verb_lemma: str  # "build" for "building", whose lemma as a noun is itself
    row: (
        bytes  # `SENSE_FEATURES` rows of the sense table or -1, its legal roles, its particle's key
    )


def word_key(lower: str) -> int:
    """A hash by which kernels compare words."""
    return zlib.crc32(lower.encode("utf-8", "replace")) >> 1


def number_bit(number: str | None) -> int:
    """A role number as one bit, of those that a sense allows; 0 for any other role."""
    return _BITS.get(number, 0)


@lru_cache(1 << 14)
def _split(sense: str) -> tuple[str, str]:
    match = _SENSE.fullmatch(sense)
    return (match[1], match[2]) if match else (sense, "")


def _gist(number: str, description: str | None) -> str | None:
    """Verbs whose ARG2 is an "instrument" treat "with" alike, however rare each of them is."""
    start = description and _GIST.match(description.lower())
    return f"role {number} {start[0]}" if start else None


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


@dataclass
class _Either:
    """The keys of two tables."""

    first: Mapping[str, Any]
    second: Mapping[str, Any]

    def __contains__(self, key: Any) -> bool:
        return self.first.get(key) is not None or self.second.get(key) is not None


@dataclass
class Senses:
    """Its fields are JSON values, and are its saved form. A loaded model's may be on a `Shelf`."""

    by_word: dict[str, list[str]]  # from the corpus, commonest first
    by_lemma: dict[str, list[str]]
    aliases: dict[str, dict[str, str]]  # from frame files: lemma -> sense -> its parts of speech
    roles: dict[str, dict[str, str]]  # from frame files: sense -> role number -> description
    number: str | None  # the ".01" of a new lemma; None if senses are not named by lemma
    lemmatizer: dict[str, Any]
    rows: list[str]  # the names of the sense table's rows
    counts: dict[str, int] = field(default_factory=dict)  # by sense, in the corpus
    particles: dict[str, str] = field(default_factory=dict)  # "spring come_to_mind.09" -> "mind"
    auxiliaries: list[str] = field(default_factory=list)  # senses that never have an argument

    def __post_init__(self) -> None:
        self.lemmas = Lemmatizer(**self.lemmatizer)
        self._known = _Either(self.aliases, self.by_lemma)
        self._rows = positions(self.rows)
        self._listed = len(self.aliases)
        self._describe = lru_cache(1 << 14)(self._summarise)
        self._candidates = lru_cache(1 << 15)(self._look_up)

    def __reduce__(self) -> tuple[Any, ...]:
        return Senses, tuple(self.state().values())

    def state(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @property
    def size(self) -> int:
        return len(self.rows)

    @classmethod
    def learn(
        cls,
        corpus: Sequence[Sentence],
        rolesets: Sequence[Roleset],
        examples: Sequence[Sentence],
        irregular: Mapping[str, list[str]] = frozendict(),
    ) -> Senses:
        # Examples say nothing of frequency, so each form counts once, and less than a corpus token.
        tokens = 2 * _tokens(corpus) + list(dict.fromkeys(_tokens(examples)))
        pairs = [
            (word.lower(), lemma.lower())
            for s in corpus
            if s.lemmas
            for word, lemma in zip(s.words, s.lemmas, strict=True)
        ]
        lemmatizer = Lemmatizer.learn(pairs or [token[:2] for token in tokens], irregular)
        by_word, by_lemma = defaultdict(list), defaultdict(list)
        for (word, sense), _ in Counter((w, s) for w, _, s in tokens).most_common():
            by_word[word].append(sense)
        for (lemma, sense), _ in Counter((lemma, s) for _, lemma, s in tokens).most_common():
            by_lemma[lemma].append(sense)
        numbers = Counter(
            _split(senses[0])[1] if _split(senses[0])[0].lower() == lemma else None
            for lemma, senses in by_lemma.items()
        )
        aliases, particles = _aliases(rolesets)
        roles = {
            roleset.id: {role_number(role) or role: text for role, text in roleset.roles.items()}
            for roleset in rolesets
        }
        frames = [frame for sentence in corpus for frame in sentence.frames if frame.sense]
        # A role that the corpus gives a sense is legal, whatever the frame files say.
        for frame in (frame for frame in frames if frame.sense in roles):
            for number in filter(None, (role_number(a.role) for a in frame.arguments)):
                roles[frame.sense or ""].setdefault(number, "")
        counts = Counter(frame.sense or "" for frame in frames)
        served = {frame.sense for frame in frames if frame.arguments}
        senses = sorted({*(sense for *_, sense in tokens), *roles})
        kinds = {"", *(pos for own in aliases.values() for pos in own.values())}
        rows = [
            *["commonest", "phrasal", *(f"rarer {k}" for k in range(_RAREST + 1))],
            *[f"{route} {pos}" for route in _ROUTES for pos in sorted(kinds)],
            *[*senses, *sorted({"." + _split(sense)[1] for sense in senses})],
        ]
        return cls(
            dict(by_word),
            dict(by_lemma),
            aliases,
            roles,
            numbers.most_common(1)[0][0] if numbers else None,
            vars(lemmatizer),
            rows,
            dict(counts),
            particles,
            [sense for sense, count in counts.items() if count >= 10 and sense not in served],
        )

    def join(self, new: Senses) -> Senses:
        """These senses and the new ones. The rows of the sense table keep their places."""

        def both(old: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
            return old | {k: list(dict.fromkeys([*old.get(k, ()), *v])) for k, v in more.items()}

        def merged(old: dict[str, dict], more: dict[str, dict]) -> dict[str, dict]:
            return old | {key: own | old.get(key, {}) for key, own in more.items()}

        lemmas = {k: vars(new.lemmas)[k] | old for k, old in vars(self.lemmas).items()}
        return Senses(
            both(self.by_word, new.by_word),
            both(self.by_lemma, new.by_lemma),
            merged(self.aliases, new.aliases),
            merged(self.roles, new.roles),
            self.number,
            lemmas | {"rules": self.lemmas.rules},
            list(dict.fromkeys(self.rows + new.rows)),
            new.counts | self.counts,
            new.particles | self.particles,
            [s for s in self.auxiliaries if s in new.auxiliaries or s not in new.counts],
        )

    def lemma(self, word: str) -> str:
        return self.lemmas(word, self._known)

    def word_features(self, word: str) -> list[str | None]:
        """What the frame files say of a lower-case word. It holds for unseen words as well."""
        if not self._listed:
            return []
        guesses = [word, *self.lemmas.irregular.get(word, ()), *self.lemmas.guesses(word)]
        lemmas = list(filter(self.aliases.get, guesses))
        return self._describe(tuple(lemmas or [self.lemmas.known.get(word, "")]))

    def _summarise(self, lemmas: tuple[str, ...]) -> list[str | None]:
        found = [self.aliases.get(lemma, {}) for lemma in lemmas]
        plain = {s: pos for senses in found for s, pos in senses.items() if "_" not in s}
        first = self.roles.get(min(plain), {}) if plain else {}
        return [
            "kinds " + "".join(sorted(set("".join(plain.values())))),
            "roles " + "".join([n for n, text in first.items() if text]),
            _gist("2", first.get("2")),
            _gist("3", first.get("3")),
        ]

    def candidates(self, sentence: Sentence, predicate: int) -> Sequence[Candidate]:
        word, lemma = (
            sentence.words[predicate].lower(),
            sentence.lemmas and sentence.lemmas[predicate],
        )
        found, phrasal = self._candidates(word, lemma.lower() if lemma and lemma != "_" else None)
        if not phrasal:
            return found
        near = {None, *map(str.lower, sentence.words[predicate + 1 : predicate + PARTICLE_REACH])}
        return [c for c in found if c.particle in near] or found

    def _analyses(self, word: str, given: str | None) -> dict[str, str]:
        """The lemmas with senses that a word may be a form of, each with its route."""
        lemmas, known = self.lemmas, self._known
        routes = [(given or lemmas.known.get(word), "lemma"), (word, "itself")]
        if not (given and given in known):
            routes += [(lemma, "irregular") for lemma in lemmas.irregular.get(word, ())]
        if not given:
            guesses = (guess for guess in lemmas.guesses(word) if guess != word and guess in known)
            routes.append((next(guesses, None), "rule"))
        return {lemma: route for lemma, route in reversed(routes) if lemma and lemma in known}

    def _look_up(self, word: str, given: str | None) -> tuple[tuple[Candidate, ...], bool]:
        """A word's candidates, and whether any needs a particle."""
        own, analyses = self.by_word.get(word, []), self._analyses(word, given)
        # By sense: the lemmas that lead to it, with the parts of speech that the frame files give.
        sources: dict[str, dict[str, str]] = {sense: {} for sense in own}
        for lemma in reversed(analyses):
            aliases = self.aliases.get(lemma, {})
            for sense in [*self.by_lemma.get(lemma, ()), *sorted(aliases)]:
                sources.setdefault(sense, {})[lemma] = aliases.get(sense, "")
        # One use less, or a sense would be common in just the sentences that it is learned from.
        uses = {sense: max(self.counts.get(sense, 0) - 1, 0) + 0.5 for sense in sources}
        most, found = max(uses.values(), default=1), []
        for sense, kinds in sources.items():
            name, number = _split(sense)
            listed = [lemma for lemma in kinds if kinds[lemma]] or [*kinds] or [given or word]
            verb = ([lemma for lemma in kinds if "v" in kinds[lemma]] or listed)[0]
            lemma = word if word in listed else listed[0]
            particle = self.particles.get(f"{lemma} {sense}")
            if "_" in name and not (self.particles and kinds.get(lemma)):
                stem, *_, last = name.lower().split("_")
                whole = last in word[len(stem) :] or word.startswith(last)  # "buildup", "output"
                particle = last if not whole and (stem == verb or kinds.get(verb) == "m") else None
            names = (
                sense,
                "phrasal" if particle else "",
                analyses.get(lemma, "lemma") + " " + kinds.get(lemma, ""),
                analyses.get(verb, "lemma") + " " + kinds.get(verb, ""),
                "." + number,
                "commonest" if own[:1] == [sense] else "",
                f"rarer {min(round(math.log2(most / uses[sense])), _RAREST)}",
            )
            rows = map(self._rows.get, names, repeat(-1))
            found.append(self._candidate(sense, particle, lemma, verb, rows))
        phrasal = sum(candidate.particle is not None for candidate in found)
        if self.number is not None and phrasal == len(found):
            lemma = given or (found[0].verb_lemma if found else self.lemmas.coin(word))
            sense = f"{lemma}.{self.number}" if self.number else lemma
            found.append(self._candidate(sense, None, lemma, lemma, [-1] * SENSE_FEATURES))
        return tuple(found), phrasal > 0

    def _candidate(
        self, sense: str, particle: str | None, lemma: str, verb: str, rows: Iterable[int]
    ) -> Candidate:
        listed = self.roles.get(sense)
        legal = sum(map(_BITS.get, listed, repeat(0))) if listed else -1
        row = _ROW.pack(*rows, legal, word_key(particle) if particle else -1)
        return Candidate(sense, particle, lemma, verb, row)


def _aliases(rolesets: Sequence[Roleset]) -> tuple[dict[str, dict[str, str]], dict[str, str]]:
    """`Senses.aliases`, by their first words, and the last word of those that need another."""
    aliases: dict[str, dict[str, str]] = defaultdict(dict)
    particles: dict[str, str] = {}
    for roleset in rolesets:
        for alias, pos in sorted(roleset.aliases, key=lambda pair: "_" not in pair[0]):
            first, *rest = alias.lower().split("_")
            senses, key = aliases[first], f"{first} {roleset.id}"
            senses[roleset.id] = "".join(sorted({*senses.get(roleset.id, ""), *pos}))
            if rest:
                particles[key] = rest[-1]
            else:
                particles.pop(key, None)
    return dict(aliases), particles
