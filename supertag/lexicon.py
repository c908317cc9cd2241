"""Seed lexicons: the categories that each POS tag, and each of a few words, may take.

A lexicon is a text file. Fields are separated by white space, `#` starts a comment line, and
categories come most likely first::

    grammar  english                              the ccg grammar to parse with
    tag      NN                N  N/N             one line for each POS tag
    word     that      IN      S[em]/S[dcl]       a word, with the tags that the line is for
    word     is|are    *       (S[dcl]\\NP)/NP     `|` joins words or tags; `*` is any tag
    other    N  N/N                               words with no known tag
    base     universal                            start from a bundled lexicon's lines
    same     Nc|Np  NOUN                          these tags take that tag's lines

A number among the categories is the weight of those that follow it: `N  0.1 N/N  NP\\NP`.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from ccg import Category
from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError

BUNDLED = ("english", "universal")
_ANY_TAG = "*"
_SHAPES = frozendict(
    grammar="grammar NAME",
    base="base LEXICON",
    same="same TAGS TAG",
    tag="tag TAG CATEGORY...",
    word="word WORD TAGS CATEGORY...",
    other="other CATEGORY...",
)
_RANK_DECAY = 0.7  # in a line without weights, the n-th category has 1 / n ** this
_COMMON = 0.05  # `lookup` leaves out a category below this share of its line's best

Weights = Mapping[str, float]


def spelling(word: str) -> str:
    """A word as a lexicon lists it."""
    return word.casefold().replace("’", "'").replace("‘", "'")


def _alternatives(field: str) -> list[str]:
    return [part for part in field.split("|") if part] or [field]


class SeedLexicon:
    """An immutable seed lexicon. Make one with `load` or `from_text`."""

    def __init__(self, text: str, path: StrPath | None = None) -> None:
        self.grammar = "neutral"
        self._by_tag: dict[str, Weights] = {}
        self._by_word: dict[str, dict[str, Weights]] = {}
        self._other: Weights = {}
        self._categories: dict[str, None] = {}
        kept = []
        for number, given in enumerate(
            text.removeprefix("\ufeff").removesuffix("\n").split("\n"), 1
        ):
            try:
                for line in _expanded(given):
                    kept.append(line + "\n")
                    if (fields := line.split()) and not fields[0].startswith("#"):
                        self._add(fields[0].lower(), fields[1:])
            except InputError as error:
                raise InputError(error.message, path, number) from None
        self.text = "".join(kept)  # with its base written out, so that a saved model keeps it
        if path is not None and (beside := Path(path).parent / self.grammar).is_file():
            self.grammar = str(beside)
        if not self._other:
            raise InputError(
                "the lexicon has no `other` line; add one, such as `other N N/N`, "
                "for words with no known tag",
                path,
            )
        self.categories: tuple[str, ...] = tuple(self._categories)
        self.tags: tuple[str, ...] = tuple(self._by_tag)
        self.words: tuple[str, ...] = tuple(self._by_word)

    @classmethod
    def from_text(cls, text: str) -> SeedLexicon:
        """Read a lexicon from the `text` of another."""
        return cls(text)

    @classmethod
    def load(cls, source: StrPath) -> SeedLexicon:
        """Read "english", "universal" or a lexicon file."""
        return _bundled(str(source)) if source in BUNDLED else _read(source)

    def lookup(self, word: str, pos: str | None = None) -> tuple[str, ...]:
        """Return the word's common categories, most likely first. The result is never empty."""
        weights = self.weights(word, pos)
        floor = _COMMON * max(weights.values())
        return tuple(category for category, weight in weights.items() if weight >= floor)

    def weights(self, word: str, pos: str | None = None) -> Weights:
        """Return all the word's categories, in the lexicon's order, with their weights."""
        lines = self._by_word.get(spelling(word), {})
        if pos is not None and (found := lines.get(pos)):
            return found
        if pos is not None and pos in self._by_tag:
            return lines.get(_ANY_TAG) or self._by_tag[pos]
        # With no tag to go by, any of the word's lines may be the right one.
        joined: dict[str, float] = {}
        for line in lines.values():
            joined |= {c: max(weight, joined.get(c, 0)) for c, weight in line.items()}
        return joined or self._other

    def _add(self, kind: str, fields: list[str]) -> None:
        if kind not in _SHAPES:
            raise InputError(f"a line cannot start with {kind!r}; use {', '.join(_SHAPES)} or #")
        keys = len(_SHAPES[kind].split()) - 2
        if len(fields) <= keys or (len(fields) > keys + 1 and "..." not in _SHAPES[kind]):
            raise InputError(f"write this line as `{_SHAPES[kind]}`")
        if kind == "grammar":
            self.grammar = fields[0]
        elif kind == "same":
            self._add_alias(*fields)
        else:
            self._add_categories(kind, fields[:keys], _weighted(fields[keys:]))

    def _add_alias(self, tags: str, known: str) -> None:
        if known not in self._by_tag:
            raise InputError(f"tag {known} has no line above; use one of {' '.join(self._by_tag)}")
        for table in (self._by_tag, *self._by_word.values()):
            if known in table:
                table.update(dict.fromkeys(_alternatives(tags), table[known]))

    def _add_categories(self, kind: str, keys: list[str], categories: Weights) -> None:
        self._categories.update(dict.fromkeys(categories))
        if kind == "other":
            if self._other:
                raise InputError("this is a second `other` line; join the two")
            self._other = categories
        elif kind == "tag":
            _enter(self._by_tag, keys[0], categories, "tag")
        else:
            for word in dict.fromkeys(map(spelling, _alternatives(keys[0]))):
                _enter(self._by_word.setdefault(word, {}), keys[1], categories, f"{word!r} with")


def _expanded(line: str) -> list[str]:
    """The line itself, or the lines of the lexicon that it names as its base."""
    match line.lower().split():
        case "base", name:
            if name not in BUNDLED:
                raise InputError(f"the base must be {' or '.join(BUNDLED)}, not {name!r}")
            return _bundled(name).text.splitlines()
    return [line]


def _weighted(fields: list[str]) -> Weights:
    weights: dict[str, float] = {}
    weight, ranked = 1.0, True
    for field in fields:
        if not field.lstrip("-.")[:1].isdigit():
            if (category := Category.parse(field)).conj:
                raise InputError(f"a word cannot have {category}; use the category 'conj'")
            weights.setdefault(str(category), weight)
            continue
        try:
            weight, ranked = float(field), False
        except ValueError:
            weight = 0
        if not 0 < weight < math.inf:
            raise InputError(f"{field!r} is not a weight; write a positive number such as 0.25")
    if not weights or fields[-1].lstrip("-.")[:1].isdigit():
        raise InputError("a weight comes before the categories that it is for")
    return {c: rank**-_RANK_DECAY for rank, c in enumerate(weights, 1)} if ranked else weights


def _enter(table: dict[str, Weights], tags: str, categories: Weights, name: str) -> None:
    for tag in _alternatives(tags):
        if tag in table:
            raise InputError(f"{name} {tag} already has a line; join the two")
        table[tag] = categories


def _read(path: StrPath) -> SeedLexicon:
    return SeedLexicon("".join(line + "\n" for _, line in read_lines(path)), path)


@cache
def _bundled(name: str) -> SeedLexicon:
    return _read(Path(__file__).parent / "data" / f"{name}.lexicon")


def default_lexicon(tags: Iterable[str]) -> str:
    """Name the bundled lexicon for a corpus's tags: "english" if most are Penn tags."""
    penn = set(SeedLexicon.load("english").tags)
    known = [tag in penn for tag in tags]
    return "english" if 2 * sum(known) > len(known) else "universal"
