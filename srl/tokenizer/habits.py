"""A corpus's habits of tokenising, as they are stored in a model."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

from ccg.base.arrayfile import are_strings
from ccg.errors import InputError


@dataclass
class Habits:
    """Words here are folded (see `characters.fold`), except where a comment says "as written"."""

    # Symbols that stay inside a word, with the classes on each side: "9,9", "a&a", "^#a", "9%$".
    joined: set[str] = field(default_factory=set)
    bound: set[str] = field(default_factory=set)  # beginnings that keep their hyphen: "non-"
    suffixes: set[str] = field(default_factory=set)  # clitics: "n't"
    prefixes: set[str] = field(default_factory=set)  # "l'"
    units: set[str] = field(default_factory=set)  # split from a number before them: "pm"
    fused: dict[str, list[int]] = field(default_factory=dict)  # where to cut: "cannot": [3]
    whole: set[str] = field(default_factory=set)  # as written; tokens that no rule explains: ":)"
    repeated: set[str] = field(default_factory=set)  # symbols of which each repeat is a token
    unspaced: dict[str, int] = field(default_factory=dict)  # word counts, for Chinese and the like

    abbreviations: set[str] = field(default_factory=set)  # as written, without the last period
    ambiguous: set[str] = field(default_factory=set)  # as written; also plain words: "No"
    initials: bool = True  # whether "J." and "U.K." keep their period
    ordinals: bool = False  # whether "3." does, before a word in lower case
    shared_period: bool = False  # whether an abbreviation's period splits off to end a sentence

    spellings: dict[str, str] = field(default_factory=dict)  # as written; "“": '"'
    quotes: list[str] = field(default_factory=list)  # what stands for an opening and a closing "
    apostrophe: str = ""  # the corpus's own, if it clearly has one
    composed: bool = True  # whether the corpus is in Unicode's NFC

    def state(self) -> dict[str, Any]:
        return {k: sorted(v) if isinstance(v, set) else v for k, v in vars(self).items()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        habits = cls()
        for name in (member.name for member in fields(cls)):
            kind, value = type(getattr(habits, name)), state.get(name)
            if not isinstance(value, list if kind is set else kind) or not _is_sound(name, value):
                raise InputError(f"its tokeniser is damaged at {name!r}; fetch or train it again")
            setattr(habits, name, set(value) if kind is set else value)
        return habits


def _is_sound(name: str, value: Any) -> bool:
    """A cut outside its word would send the kernels past the end of the text."""
    if name == "fused":
        return all(
            isinstance(cuts, list) and all(type(at) is int and 0 < at < len(word) for at in cuts)
            for word, cuts in value.items()
        )
    if name == "unspaced":
        return all(type(count) is int and count > 0 for count in value.values())
    if isinstance(value, dict | list):
        strings = [*value.values()] if isinstance(value, dict) else value
        return are_strings(strings) and all(strings)
    return True
