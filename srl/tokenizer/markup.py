"""Characters that are no part of the prose: Markdown's marks, and hyphenation at a line's end."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from srl.tokenizer.layout import PARAGRAPH_END

# Each pattern begins with a literal, which `re` finds quickly. Marks may nest, so only the opening
# one is consumed.
_INSIDE = rf"(?:(?!{PARAGRAPH_END.pattern})[^%s]){{1,1000}}+"
_LINK = re.compile(
    rf"\[(?={_INSIDE % r'\[\]'}(?P<close>\]\((?:[^()\s]|\([^()\s]*+\))++(?: \"[^\"\n]*+\")?\)))"
)
_PAIRS = frozendict(
    {"[": _LINK}
    | {
        mark: re.compile(
            rf"(?P<open>{m}(?<![^\W_]{m})(?<![/\\{m}]{m}){m}{{{mark == '~':d},2}}+)(?=\S)"
            rf"(?=(?:(?!{PARAGRAPH_END.pattern}).){{1,1000}}?(?<=[^\s{m}])"
            rf"(?P<close>(?P=open))(?![^\W_]|{m}))",
            re.DOTALL,
        )
        for mark in "*_`~"
        for m in [re.escape(mark)]
    }
)
_BREAK = r"[ \t]*+(?>\r\n|[\n\r])[ \t]*+"
LINE_BREAK = re.compile(_BREAK)
_HYPHENS = "-‐\xad"
_BROKEN = frozendict(
    {hyphen: re.compile(rf"{hyphen}(?<=\w.){_BREAK}(?=(\w{{1,40}}))") for hyphen in _HYPHENS}
)
_LAST_PART = re.compile(r"\w*")

Spans = list[tuple[int, int]]


def markdown(text: str) -> Iterator[tuple[int, int]]:
    """The marks around emphasis, code and links, with the links' addresses."""
    for mark, pattern in _PAIRS.items():
        if mark in text:
            for match in pattern.finditer(text):
                start, end = match.span()
                yield start - (text[start - 1 : end] == "!["), end
                yield match.span("close")


def hyphenation(text: str, is_one_word: Callable[[str, str], bool]) -> Iterator[tuple[int, int]]:
    """Each line break after a hyphen, with the hyphen unless the word has it anyway."""
    for hyphen, pattern in _BROKEN.items():
        if hyphen in text:
            for match in pattern.finditer(text):
                start, end = match.span()
                left = re.findall(_LAST_PART, text[max(0, start - 40) : start][::-1])[0][::-1]
                yield start + (hyphen != "\xad" and not is_one_word(left, match[1])), end


def without(text: str, spans: Spans) -> tuple[str, np.ndarray]:
    """The text outside `spans`, and where each of its characters was."""
    kept, pieces, done = np.ones(len(text), np.bool_), [], 0
    for start, end in sorted(spans):
        kept[start:end] = False
        pieces.append(text[done:start])
        done = max(done, end)
    return "".join([*pieces, text[done:]]), kept.nonzero()[0]
