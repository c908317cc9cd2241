"""Characters that are no part of the prose: Markdown's marks, and hyphenation at a line's end."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from srl.tokenizer.layout import PARAGRAPH_END

# Each pattern begins with a literal, which `re` finds quickly, and is compiled only when a text
# has that literal. Marks may nest, so only the opening one is consumed.
_GOES_ON = f"(?!{PARAGRAPH_END})"
_ADDRESS = r'\((?:[^()\s]|\([^()\s]*+\))++(?: "[^"\n]*+")?\)'
_LINK = rf"\[(?=(?:{_GOES_ON}[^\[\]]){{1,1000}}+(?P<close>\]{_ADDRESS}))"


def _emphasis(mark: str, least: int = 1) -> str:
    """The mark, up to three times, before a word; and as often again after one."""
    m = re.escape(mark)
    opening = rf"(?P<open>{m}(?<![^\W_]{m})(?<![/\\{m}]{m}){m}{{{least - 1},2}}+)(?=\S)"
    closing = rf"(?<=[^\s{m}])(?P<close>(?P=open))(?![^\W_]|{m})"
    return rf"(?s){opening}(?=(?:{_GOES_ON}.){{1,500}}?{closing})"


_PAIRS = frozendict({"](": _LINK, "~~": _emphasis("~", 2)} | {m: _emphasis(m) for m in "*_`"})
_BROKEN = r"(?<=\w.)[ \t]*+(?>\r\n|[\n\r])[ \t]*+(?=(\w{1,40}))"


def markdown(text: str) -> Iterator[tuple[int, int]]:
    """The marks around emphasis, code and links, with the links' addresses."""
    for mark, pattern in _PAIRS.items():
        if mark[0] in text and mark in text:  # one character is found much faster
            for match in re.finditer(pattern, text):
                start, end = match.span()
                yield start - (text[start - 1 : end] == "!["), end
                yield match.span("close")


def hyphenation(text: str, is_one_word: Callable[[str, str], bool]) -> Iterator[tuple[int, int]]:
    """Each line break after a hyphen, with the hyphen unless the word has it anyway."""
    for hyphen in "-‐\xad":
        if hyphen in text:
            for match in re.finditer(hyphen + _BROKEN, text):
                start, end = match.span()
                left = re.split(r"\W", text[max(0, start - 40) : start])[-1]
                yield start + (hyphen != "\xad" and not is_one_word(left, match[1])), end


def without(text: str, spans: list[tuple[int, int]]) -> tuple[str, np.ndarray]:
    """The text outside `spans`, and where each of its characters was."""
    kept, pieces, done = np.ones(len(text), np.bool_), [], 0
    for start, end in sorted(spans):
        kept[start:end] = False
        pieces.append(text[done:start])
        done = max(done, end)
    return "".join([*pieces, text[done:]]), kept.nonzero()[0]
