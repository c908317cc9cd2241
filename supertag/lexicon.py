"""Seed lexicons: the categories that each POS tag, and each of a few words, may take.

A lexicon is a text file. Fields are separated by white space, `#` starts a comment line, and
categories come most likely first::

    grammar  english                              the ccg grammar to parse with
    tag      NN                N  N/N             one line for each POS tag
    word     that      IN      S[em]/S[dcl]       a word, with the tags that the line is for
    word     is|are    *       (S[dcl]\\NP)/NP     `|` joins words or tags; `*` is any tag
    other    N  N/N                               words with no known tag
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ccg import Category
from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError

BUNDLED = ("english", "universal")
_ANY_TAG = "*"
_SHAPES = {
    "grammar": "grammar NAME",
    "tag": "tag TAG CATEGORY...",
    "word": "word WORD TAGS CATEGORY...",
    "other": "other CATEGORY...",
}


def _spelling(word: str) -> str:
    return word.casefold().replace("’", "'")


def _alternatives(field: str) -> list[str]:
    return [part for part in field.split("|") if part] or [field]


class SeedLexicon:
    """An immutable seed lexicon. Make one with `load` or `from_text`."""

    def __init__(self, text: str, path: StrPath | None = None) -> None:
        self.text = text
        self.grammar = "neutral"
        self._by_tag: dict[str, tuple[str, ...]] = {}
        self._by_word: dict[str, dict[str, tuple[str, ...]]] = {}
        self._other: tuple[str, ...] = ()
        self._categories: dict[str, None] = {}
        for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
            fields = line.split()
            if fields and not fields[0].startswith("#"):
                try:
                    self._add(fields[0].lower(), fields[1:])
                except InputError as error:
                    raise InputError(error.message, path, number) from None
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
        """Return the word's categories, most likely first. The result is never empty."""
        lines = self._by_word.get(_spelling(word), {})
        if pos is not None and (found := lines.get(pos)):
            return found
        if pos in self._by_tag:
            return lines.get(_ANY_TAG) or self._by_tag[pos]
        # With no tag to go by, any of the word's lines may be the right one.
        return tuple(dict.fromkeys(c for line in lines.values() for c in line)) or self._other

    def _add(self, kind: str, fields: list[str]) -> None:
        if kind not in _SHAPES:
            raise InputError(f"a line cannot start with {kind!r}; use {', '.join(_SHAPES)} or #")
        keys = len(_SHAPES[kind].split()) - 2
        if len(fields) <= keys or (kind == "grammar" and len(fields) > 1):
            raise InputError(f"write this line as `{_SHAPES[kind]}`")
        if kind == "grammar":
            self.grammar = fields[0]
            return
        categories = tuple(dict.fromkeys(str(Category.parse(c)) for c in fields[keys:]))
        self._categories.update(dict.fromkeys(categories))
        if kind == "other":
            if self._other:
                raise InputError("this is a second `other` line; join the two")
            self._other = categories
        elif kind == "tag":
            _enter(self._by_tag, fields[0], categories, "tag")
        else:
            for word in dict.fromkeys(map(_spelling, _alternatives(fields[0]))):
                _enter(self._by_word.setdefault(word, {}), fields[1], categories, f"{word!r} with")


def _enter(
    table: dict[str, tuple[str, ...]], tags: str, categories: tuple[str, ...], name: str
) -> None:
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
