"""Categories: atoms such as ``S[dcl]`` and functors such as ``(S[dcl]\\NP)/NP``."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NoReturn

from ccg.errors import InputError

MAX_LENGTH = 400  # characters; CCGbank's longest category has under a hundred

_MARK = r"\u0300-\u036f"  # changing a letter's case may split its accent off, as with İ
_SYMBOL = rf"[^\w\s()\[\]/\\|<>{{}}\x00-\x1f\x7f-\x9f\ud800-\udfff{_MARK}]"
_NAME = rf"[^\W_][\w{_MARK}$-]*?\$?|[,.;:*]|{_SYMBOL}+"
_ATOM = rf"({_NAME})(?:\[([\w{_MARK},=+-]+)\]|:([^\W_]+))?"
_TOKEN = re.compile(rf"([()/\\])|{_ATOM}(?=[()/\\]|$)")
_INTERNED: dict[str, Category] = {}


class Category:
    """An immutable category. Equal categories are one object, so ``==`` and hashing are fast.

    An atom has a `name` and a `feature`; a functor has a `result`, a `slash` and an `argument`.
    `conj` marks a half-built coordination, CCGbank's ``X[conj]``, and `conjunct` is its ``X``.
    `size` counts atoms and slashes, and `bare` is the category without features.
    """

    __slots__ = (
        *("name", "feature", "result", "slash", "argument", "conj", "conjunct"),
        *("size", "arguments", "target", "bare", "atoms", "_text"),
    )
    name: str
    feature: str
    result: Category
    slash: str
    argument: Category
    conj: bool
    conjunct: Category
    size: int
    arguments: tuple[Category, ...]  # slot 1, the innermost, first
    target: Category  # the atom that is left once every argument is found
    bare: Category
    atoms: tuple[tuple[int, Category], ...]  # each with its position in prefix order
    _text: str

    @staticmethod
    def _intern(text: str, **fields: Any) -> Category:
        self = object.__new__(Category)
        defaults = dict.fromkeys(("target", "bare", "conjunct"), self)
        atom = {"name": "", "feature": "", "slash": "", "conj": False, "size": 1, "arguments": ()}
        for key, value in {**defaults, **atom, "atoms": ((0, self),), **fields}.items():
            object.__setattr__(self, key, value)
        object.__setattr__(self, "_text", text)
        return _INTERNED.setdefault(text, self)  # of two racing threads, the first wins

    @staticmethod
    def atom(name: str, feature: str = "") -> Category:
        text = f"{name}[{feature}]" if feature else name
        if text in _INTERNED:
            return _INTERNED[text]
        fields = {"bare": Category.atom(name)} if feature else {}
        return Category._intern(text, name=name, feature=feature, **fields)

    @staticmethod
    def functor(result: Category, slash: str, argument: Category) -> Category:
        left = f"({result._text})" if result.slash else result._text
        text = left + slash + (f"({argument._text})" if argument.slash else argument._text)
        if text in _INTERNED:
            return _INTERNED[text]
        if slash not in ("/", "\\") or result.conj or argument.conj:
            raise InputError(f"{text} is not a category: join two whole categories by / or \\")
        plain = result.bare is result and argument.bare is argument
        return Category._intern(
            text,
            result=result,
            slash=slash,
            argument=argument,
            size=1 + result.size + argument.size,
            arguments=(*result.arguments, argument),
            target=result.target,
            atoms=(
                *[(1 + at, atom) for at, atom in result.atoms],
                *[(1 + result.size + at, atom) for at, atom in argument.atoms],
            ),
            **({} if plain else {"bare": Category.functor(result.bare, slash, argument.bare)}),
        )

    def as_conjunct(self) -> Category:
        """``X[conj]``: this category with a conjunction before it."""
        text = f"{self.conjunct._text}[conj]"
        if text in _INTERNED:
            return _INTERNED[text]
        fields = {} if self.bare is self else {"bare": self.bare.as_conjunct()}
        return Category._intern(
            text, conj=True, conjunct=self, size=self.size, atoms=self.atoms, **fields
        )

    @staticmethod
    def parse(text: str | Category) -> Category:
        """Read CCGbank's spelling, its lower-case form or the Parallel Meaning Bank's."""
        if isinstance(text, Category):
            return text
        if not isinstance(text, str):
            raise InputError(f"{text!r} is not a category: write it as a string, such as 'NP/N'")
        return _parse(text)

    @property
    def is_atom(self) -> bool:
        return bool(self.name)

    @property
    def arity(self) -> int:
        return len(self.arguments)

    def matches(self, other: Category) -> bool:
        """Whether the two are equal but for features that one of them leaves open."""
        return self is other or (
            self.bare is other.bare
            and all(
                a is b or not a.feature or not b.feature
                for (_, a), (_, b) in zip(self.atoms, other.atoms, strict=True)
            )
        )

    def with_atoms(self, atoms: Iterator[Category]) -> Category:
        """The category of this shape that has `atoms`, from left to right."""
        if self.conj:
            return self.conjunct.with_atoms(atoms).as_conjunct()
        if not self.slash:
            return next(atoms)
        result = self.result.with_atoms(atoms)
        return Category.functor(result, self.slash, self.argument.with_atoms(atoms))

    def fits(self, pattern: Category) -> bool:
        """Whether a grammar file's `pattern` covers this category.

        ``*`` covers everything; ``S$`` is ``S`` with any arguments or none; an atom covers itself
        with any feature, and ``S[ng,pss]`` covers those two features only.
        """
        if self.conj:
            return False
        if pattern.slash:
            return (
                self.slash == pattern.slash
                and self.result.fits(pattern.result)
                and self.argument.fits(pattern.argument)
            )
        atom = self.target if pattern.name.endswith("$") else self
        return pattern.name == "*" or (
            atom.name == pattern.name.removesuffix("$")
            and (not pattern.feature or atom.feature in pattern.feature.split(","))
        )

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Category.parse({self._text!r})"

    def __lt__(self, other: Category) -> bool:
        return self._text < other._text

    def __reduce__(self) -> tuple[Any, ...]:
        return Category.parse, (self._text,)

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("categories are immutable")


@lru_cache(maxsize=1 << 14)
def _parse(text: str) -> Category:
    def fail(why: str) -> NoReturn:
        raise InputError(f"'{text[:80]}' is not a category: {why}")

    body = text.strip()
    if len(body) > MAX_LENGTH:
        fail(f"it is longer than {MAX_LENGTH} characters")
    conj = body.lower().endswith("[conj]")
    body = body[:-6] if conj else body
    # Slashes group to the left. Each open bracket has what it holds so far and a waiting slash.
    stack: list[tuple[Category | None, str]] = [(None, "")]
    at = 0
    while at < len(body):
        token = _TOKEN.match(body, at) or fail(f"cannot read '{body[at : at + 20]}'")
        at, (mark, name, feature, pmb_feature) = token.end(), token.groups()
        if mark == "(":
            stack.append((None, ""))
            continue
        held, slash = stack.pop()
        if mark and (held is None or slash):
            fail(f"a category is missing before '{mark}'")
        if mark in ("/", "\\"):
            stack.append((held, mark))
            continue
        if mark:
            operand = held
            held, slash = stack.pop() if stack else fail("a '(' is missing")
        else:
            name = "conj" if name.lower() == "conj" else name.upper()
            feature = (feature or pmb_feature or "").lower()
            # C&C writes an open feature as [X].
            operand = Category.atom(name, "" if feature == "x" else feature)
        if held is not None and not slash:
            fail("a slash is missing")
        assert operand is not None
        stack.append((operand if held is None else Category.functor(held, slash, operand), ""))
    category, slash = stack.pop()
    if stack:
        fail("a ')' is missing")
    if category is None or slash:
        fail("it ends too early")
    return category.as_conjunct() if conj else category
