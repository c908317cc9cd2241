"""What Unicode says of characters. All that depends on the language is learned instead."""

import re
import unicodedata

APOSTROPHES = "'’ʼ`´‘"
# Sentence terminals of the scripts that put a space after them, and of those that do not.
_SPACED_TERMINALS = ".!?…‼⁇⁈⁉։؟۔।॥።፧။។\u037e"
_WIDE_TERMINALS = "。！？｡"
TERMINALS = _SPACED_TERMINALS + _WIDE_TERMINALS

# Control characters, the zero-width space, the BOM and direction marks separate as spaces do.
_SPACE = r"\s\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff"
_WIDE_END = f"[{_WIDE_TERMINALS}]++[」』）】》”’]*+"
# A chunk is what stands between spaces: a word, with any clitics and punctuation.
CHUNK = re.compile(f"[^{_SPACE}{_WIDE_TERMINALS}]++(?:{_WIDE_END})?|{_WIDE_END}")

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA")
_UNSPACED_ALPHABETS = ("THAI", "LAO", "KHMER", "MYANMAR")


class _Shapes(dict[int, str]):
    """A `str.translate` table from each character to its class, filled as characters turn up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if character in APOSTROPHES:
            kind = "'"
        elif character in "‐‑":
            kind = "-"
        elif character == "\u200d":
            kind = "z"
        elif category[0] == "M" or category == "Cf" or name.startswith("EMOJI MODIFIER"):
            kind = "m"
        elif category[0] == "L":
            kind = "h" if name.startswith(_UNSPACED + _UNSPACED_ALPHABETS) else "a"
        elif category[0] == "N":
            kind = "9"
        elif name.startswith("REGIONAL INDICATOR"):
            kind = "r"
        else:
            kind = "e" if category in ("So", "Cn") else character
        self[code] = kind
        return kind


_SHAPES = _Shapes()


def shape(text: str) -> str:
    """A class for each character; punctuation stands for itself.

    `a` is a letter, `h` a letter of a script without spaces, `9` a digit, `m` a mark, `z` the
    zero-width joiner, `e` an emoji or like symbol, and `r` half a flag.
    """
    return text.translate(_SHAPES)


_FOLD = str.maketrans(dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys("‐‑", "-"))


def fold(text: str) -> str:
    """Lower case, with one apostrophe and one hyphen."""
    return text.lower().translate(_FOLD)


def is_closer(character: str) -> bool:
    """Whether a character can stand between a sentence's terminal and the next space."""
    return character in "\"'*_" or unicodedata.category(character) in ("Pe", "Pf", "Pi")


def is_opener(character: str) -> bool:
    return character in "\"'`¿¡*•" or unicodedata.category(character) in ("Ps", "Pi", "Pd", "Sc")


def case(chunk: str) -> str:
    """How a chunk's first letter or digit looks: "lower", "digit" or "other"."""
    for character in chunk[:8]:
        if character.isalnum():
            return "lower" if character.islower() else "digit" if character.isdigit() else "other"
    return "other"


def ending(words: list[str] | tuple[str, ...]) -> str | None:
    """The terminal that `words` end in: "stop", "dots" or "mark", with "+" if closers follow."""
    for back, word in enumerate(reversed(words[-5:])):
        if not word.strip(TERMINALS):
            kind = "stop" if word == "." else "mark" if word.strip(".…") else "dots"
            return kind + "+" * (back > 0)
        if not all(map(is_closer, word)):
            break
    return None
