"""Words, tags and roles as integers."""

import re
import struct
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby, repeat
from typing import Any, NamedTuple

import numpy as np

from ccg.errors import InputError
from srl.forest.inventory.senses import Senses, word_key
from srl.forest.inventory.shelves import positions
from srl.sentence import Frame, Sentence

PARTICLE = "V"  # the role of a predicate's other words
FEATURES = 18  # embeddings summed for a word; the first two, word and lemma, identify it
_MOST_TAGS = 150  # values of one attribute
_MOST_ATTRIBUTES = 16
_LENGTHS = tuple(f"length {n}" for n in range(13))
_DIGIT = re.compile(r"\d")
_ROW = struct.Struct(f"={FEATURES + 6}i")
PLAIN = str.maketrans("’‘“”", "''\"\"")


class Words(NamedTuple):
    """A batch of sentences, end to end."""

    text: list[str]
    starts: np.ndarray  # sentence s is words starts[s]:starts[s + 1]
    features: np.ndarray  # [words, FEATURES], or -1
    vector: np.ndarray  # the row of the word's vector; the last row is zero
    keys: np.ndarray  # hashes of word, lemma and the last letters of each; 1 for punctuation
    tags: np.ndarray  # [words, attributes]: the number of each given value, or -1

    @property
    def marks(self) -> np.ndarray:
        """Which words are punctuation."""
        return self.keys[:, 4] > 0


class _Kinds(dict[int, str]):
    """A table for `str.translate`: letters and digits become their Unicode category."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character) if character.isalnum() else character
        return self.setdefault(code, kind + "\0")


_KINDS = _Kinds()


@lru_cache(1 << 12)
def _runs(kinds: str) -> str:
    return "".join([kind for kind, _ in groupby(kinds.split("\0"))][:4])


def _shape(word: str) -> str:
    if word.isascii() and word.isalpha() and word[1:].islower():  # most words
        return "shape Ll" if word.islower() else "shape LuLl"
    return "shape " + _runs(word[:20].translate(_KINDS))


def _attributes(pos: str | None, feats: str | None) -> dict[str, str]:
    pairs = (feature.partition("=") for feature in (feats or "").split("|"))
    found = {name: value for name, _, value in pairs if name not in ("", "_")}
    return found if pos in (None, "_") else {**found, "": pos}


def _morphology(sentence: Sentence, from_xpos: bool) -> Sequence[str | None]:
    """The features, or in a corpus that has none the fine POS tags, which then carry them."""
    if from_xpos and sentence.xpos:
        return ["XPOS=" + tag for tag in sentence.xpos]
    return (not from_xpos and sentence.feats) or (None,) * len(sentence.words)


def _word_features(word: str, lemma: str | None, senses: Senses) -> list[str | None]:
    lower = word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower())
    size = len(lower)
    return [
        "word " + lower,
        lemma and "lemma " + _DIGIT.sub("0", lemma),
        lemma and "ending " + lemma[-3:],  # derivation shows valency
        lemma and "ending " + lemma[-5:],
        _shape(word),
        "suffix " + lower[-1:] if size > 1 else None,
        "suffix " + lower[-2:] if size > 2 else None,
        "suffix " + lower[-3:] if size > 3 else None,
        "suffix " + lower[-4:] if size > 4 else None,
        "prefix " + lower[:2] if size >= 2 else None,
        "prefix " + lower[:3] if size >= 3 else None,
        "prefix " + lower[:4] if size >= 4 else None,
        "prefix " + lower[:6] if size >= 6 else None,
        _LENGTHS[min(len(word), len(_LENGTHS) - 1)],
        *senses.word_features(lower),
    ]


def extent(frame: Frame, spans: bool) -> list[tuple[int, int, str]]:
    """A frame's (first word, last word, role) triples: its spans, or else its heads."""
    found: list[Any] = [
        (a.start, (a.end or 0) - 1, a.role) if spans else (a.head, a.head, a.role)
        for a in frame.arguments
    ]
    return found + [(word, word, PARTICLE) for word in frame.particles]


def length_batches(
    sentences: Sequence[Sentence],
    words: int,
    rng: np.random.Generator | None = None,
    blur: float = 0.25,
) -> list[list[int]]:
    """Group sentence numbers into batches of about `words` words and of like lengths."""
    if len(sentences) == 1 and not rng:  # a call for one sentence would feel the sorting
        return [[0]] if sentences[0].words else []
    lengths = np.array([len(sentence.words) for sentence in sentences], np.int64)
    noise = np.exp(rng.normal(0, blur, len(lengths))) if rng else 1
    order = np.argsort(lengths * noise, kind="stable")[(lengths == 0).sum() :]
    cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // words)) + 1
    found = [batch.tolist() for batch in np.split(order, cuts) if len(batch)]
    return [found[k] for k in rng.permutation(len(found))] if rng else found


class Vocabulary:
    """Encodes sentences as `Words`, by the `tables` that `count` made of a corpus."""

    def __init__(self, tables: dict[str, Any], senses: Senses, vectors: list[str]) -> None:
        self.tables, self.senses = tables, senses
        self.roles: list[str] = tables["roles"]
        self.spans: bool = tables["spans"]  # learned from spans, rather than from heads alone
        self.heads: bool = tables["heads"]  # the corpus marks every argument's head
        # Attribute "" is the POS and comes first. A morphological one has "" for "not marked".
        self.attributes: dict[str, list[str]] = tables["attributes"]
        self.pos = self.attributes[""]
        self.bounds = np.cumsum([0, *map(len, self.attributes.values())])
        self.role_ids = {role: i for i, role in enumerate(self.roles)}
        self._features, self._vectors = positions(tables["features"]), positions(vectors)
        self._no_vector = len(vectors)
        self._known_pos = frozenset(self.pos)
        self._word_row = lru_cache(1 << 16)(self._encode_word)
        self._tag_row = lru_cache(1 << 13)(self._encode_tags)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.tables, self.senses, list(self._vectors))

    @staticmethod
    def count(
        corpus: Sequence[Sentence], senses: Senses, examples: Iterable[Sentence], most: int = 40_000
    ) -> dict[str, Any]:
        """The `tables` for a corpus, with at `most` so many features. Examples add only words."""
        arguments = [a for s in corpus for f in s.frames for a in f.arguments]
        spans = all(a.start is not None for a in arguments)
        heads = all(a.head is not None for a in arguments)
        if not arguments:
            raise InputError("the corpus has no arguments to learn from; check its role columns")
        if not (spans or heads):
            raise InputError(
                "some arguments have only a span and others only a head; "
                "train on corpora of one kind"
            )
        lemmas = 2 * sum(s.lemmas is not None for s in corpus) > len(corpus)
        marked = sum(value != "_" for s in corpus for value in s.feats or ())
        from_xpos = 10 * marked < sum(len(s.xpos or ()) for s in corpus)
        tokens: Counter[tuple[str, str | None]] = Counter()
        tagged: Counter[tuple[str | None, str | None]] = Counter()
        for s in corpus:
            nothing = [None] * len(s.words)
            words = (word.translate(PLAIN) for word in s.words)
            tokens.update(zip(words, lemmas and s.lemmas or nothing, strict=True))
            tagged.update(zip(s.pos or nothing, _morphology(s, from_xpos), strict=True))
        features: Counter[str] = Counter()
        more = Counter((word.translate(PLAIN), None) for s in examples for word in s.words)
        for (word, lemma), count in chain(tokens.items(), more.items()):
            for name in filter(None, _word_features(word, lemma and lemma.lower(), senses)):
                features[name] += count
        values: dict[str, Counter[str]] = {"": Counter()}
        for tags, count in tagged.items():
            for name, value in _attributes(*tags).items():
                values.setdefault(name, Counter())[value] += count
        attributes = {"": [tag for tag, _ in values.pop("").most_common(_MOST_TAGS)] or [""]}
        for name in sorted(values, key=lambda name: -values[name].total())[:_MOST_ATTRIBUTES]:
            if values[name].total() * 200 > tokens.total():
                attributes[name] = ["", *(v for v, _ in values[name].most_common(_MOST_TAGS) if v)]
        roles = Counter(role for s in corpus for f in s.frames for *_, role in extent(f, spans))
        return {
            # Every role costs time, and one in 10,000 arguments is too rare to be learned.
            "roles": [role for role, n in roles.most_common() if n * 10_000 >= roles.total()],
            "spans": spans,
            "heads": heads,
            "lemmas": lemmas,
            "from_xpos": from_xpos,
            "attributes": attributes,
            "features": [
                name
                for name, count in features.most_common(most)
                if count > (1 if name.startswith(("word", "lemma")) else 3)
            ],
        }

    def encode(self, sentences: Sequence[Sentence]) -> Words:
        words: list[bytes] = []
        tags: list[bytes] = []
        for s in sentences:
            nothing = (None,) * len(s.words)
            words += map(self._word_row, s.words, self.tables["lemmas"] and s.lemmas or nothing)
            if not (s.pos or s.xpos or s.feats):
                tags.append(self._tag_row(None, None) * len(s.words))
                continue
            # A model of Penn tags finds them in the XPOS column of a UD file.
            fits = s.xpos and self._known(s.xpos) > self._known(s.pos or ())
            pos = (s.xpos if fits else s.pos) or nothing
            tags += map(self._tag_row, pos, _morphology(s, self.tables["from_xpos"]))
        rows = np.frombuffer(b"".join(words), np.int32).reshape(len(words), -1)
        return Words(
            [word for s in sentences for word in s.words],
            np.array([0, *accumulate([len(s.words) for s in sentences])]),
            rows[:, :FEATURES].copy(),
            rows[:, FEATURES],
            rows[:, FEATURES + 1 :],
            np.frombuffer(b"".join(tags), np.int32).reshape(len(words), -1),
        )

    def _known(self, tags: Sequence[str]) -> int:
        return sum(map(self._known_pos.__contains__, tags))

    def _encode_word(self, word: str, lemma: str | None) -> bytes:
        word = word if word.isascii() else word.translate(PLAIN)
        lower = word.lower()
        if self.tables["lemmas"]:
            lemma = lemma.lower() if lemma and lemma != "_" else self.senses.lemma(lower)
        names = _word_features(word, lemma, self.senses)
        names += [None] * (FEATURES - len(names))
        stem = lemma or self.senses.lemmas.known.get(lower, lower)
        key, end = word_key(lower), word_key(lower[-3:])
        return _ROW.pack(
            *map(self._features.get, names, repeat(-1)),
            self._vectors.get(lower, self._no_vector),
            key,
            key if stem == lower else word_key(stem),
            end,
            end if stem == lower else word_key(stem[-3:]),
            not (word.isalnum() or any(map(str.isalnum, word))),
        )

    def _encode_tags(self, pos: str | None, feats: str | None) -> bytes:
        given = _attributes(pos, feats)
        ids = []
        for first, (name, values) in zip(self.bounds, self.attributes.items(), strict=False):
            value = given.get(name, None if feats is None or not name else "")
            ids.append(first + values.index(value) if value in values else -1)
        return np.array(ids, np.int32).tobytes()
