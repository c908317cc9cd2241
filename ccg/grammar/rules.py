"""The names of the rules, and the shape of each combinator."""

from enum import IntEnum
from typing import NamedTuple


class Rule(IntEnum):
    """What built a constituent. Chart files store these numbers, so they never change."""

    LEAF = 0
    ROOT = 1  # a spanning constituent under the goal
    GLUE = 2  # one more fragment under the goal
    FORWARD = 3
    BACKWARD = 4
    FORWARD_COMPOSITION = 5
    BACKWARD_COMPOSITION = 6
    FORWARD_CROSSED = 7
    BACKWARD_CROSSED = 8
    FORWARD_COMPOSITION_2 = 9
    BACKWARD_COMPOSITION_2 = 10
    FORWARD_CROSSED_2 = 11
    BACKWARD_CROSSED_2 = 12
    FORWARD_RAISING = 13
    BACKWARD_RAISING = 14
    UNARY = 15
    CONJUNCTION = 16  # conj X => X[conj]
    COORDINATION = 17  # X X[conj] => X
    LEFT_PUNCTUATION = 18  # the mark is on the left
    RIGHT_PUNCTUATION = 19
    BINARY = 20  # a type change that needs a mark or a conjunction beside it
    OTHER = 21  # a step of a given derivation that is none of these

    @property
    def symbol(self) -> str:
        return _SYMBOLS[self]


_SYMBOLS = (
    *("lex", "root", "glue", ">", "<", ">B", "<B", ">Bx", "<Bx", ">B2", "<B2", ">Bx2", "<Bx2"),
    *(">T", "<T", "tc", "conj", "&", "lp", "rp", "tc2", "?"),
)


class Combinator(NamedTuple):
    """``X|Y  Y|Z1..|Zn  =>  X|Z1..|Zn``, or its mirror image."""

    side: int  # of the primary functor X|Y: 0 is left, so that its slash is /
    degree: int  # n; 0 is application
    inner_slash: str  # the slash of Z1


COMBINATORS = {
    Rule.FORWARD: Combinator(0, 0, ""),
    Rule.BACKWARD: Combinator(1, 0, ""),
    Rule.FORWARD_COMPOSITION: Combinator(0, 1, "/"),
    Rule.BACKWARD_COMPOSITION: Combinator(1, 1, "\\"),
    Rule.FORWARD_CROSSED: Combinator(0, 1, "\\"),
    Rule.BACKWARD_CROSSED: Combinator(1, 1, "/"),
    Rule.FORWARD_COMPOSITION_2: Combinator(0, 2, "/"),
    Rule.BACKWARD_COMPOSITION_2: Combinator(1, 2, "\\"),
    Rule.FORWARD_CROSSED_2: Combinator(0, 2, "\\"),
    Rule.BACKWARD_CROSSED_2: Combinator(1, 2, "/"),
}
