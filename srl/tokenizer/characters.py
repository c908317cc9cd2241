"""What Unicode says of characters. All that depends on the language is learned instead."""

import re
import unicodedata

import numpy as np

APOSTROPHES = "'’ʼ`´‘′＇‛\x92"  # the last is Windows-1252's, read as Latin-1
TERMINALS = ".!?…‼⁇⁈⁉։؟۔।॥።፧။។\u037e。！？｡"
BULLETS = "•◦▪‣●■○➢"
LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"

# The kinds of character, and of word by its first character. Those up to DIGIT begin a word proper.
LOWER, UPPER, UNCASED, UNSPACED, DIGIT = range(1, 6)
STOP, DOTS, MARK, COMMA, COLON = range(6, 11)
OPENER, CLOSER, QUOTE, LEFT_QUOTE, RIGHT_QUOTE, BULLET, EMOJI, SYMBOL, SPACE = range(11, 20)

# Control characters, the zero-width space, the BOM and direction marks separate as spaces do.
_SPACE = re.compile(
    r"[\s\x00-\x1f\x7f-\x91\x93-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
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


_KINDS = frozendict(
    {".": STOP, "…": DOTS, ":": COLON, "¿": OPENER, "¡": OPENER, "`": LEFT_QUOTE}
    | dict.fromkeys(",;，、；،؛", COMMA)
    | dict.fromkeys("\"'", QUOTE)
    | dict.fromkeys(BULLETS + "-–—*", BULLET)
)
_BRACKETS = frozendict(Ps=OPENER, Pe=CLOSER, Pi=LEFT_QUOTE, Pf=RIGHT_QUOTE)
_CODES = np.zeros(0x110000, np.int32)  # filled as characters turn up


def _code(character: str) -> int:
    form, folded = shape(character), fold(character)[0]
    if _SPACE.match(character):
        kind = SPACE
    elif form in "amz":
        kind = LOWER if character.islower() else UPPER if character.istitle() else UNCASED
    elif form == "h":
        kind = UNSPACED
    elif form == "9":
        kind, folded = DIGIT, "9"
    else:
        other = EMOJI if form in "er" else _BRACKETS.get(unicodedata.category(character), SYMBOL)
        kind = _KINDS.get(character, MARK if character in TERMINALS else other)
    return ord('"' if character in "“”" else folded) << 8 | kind


def encode(text: str) -> np.ndarray:
    """The text as kernels read it: each character's folded code point << 8, plus its kind."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    codes = _CODES.take(points)
    if not codes.all():
        for point in set(points[codes == 0].tolist()):
            _CODES[point] = _code(chr(point))
        codes = _CODES.take(points)
    return codes
