"""A bounded sample of sentences from files of running text, or of a sentence a line."""

import random
from collections.abc import Callable, Sequence

from ccg.base.files import StrPath, read_lines
from srl.sentence import Sentence
from srl.tokenizer.characters import TERMINALS

_SAMPLE = 24_000_000  # characters in all
_LEAST = 100_000  # characters from one file, so that a folder of many is not read in slivers
_PROBE = 500  # lines that show a file's layout


def sample_sentences(
    paths: Sequence[StrPath], split: Callable[[str], list[Sentence]]
) -> tuple[list[str], list[str]]:
    """Sentences that were lines, and sentences that `split` found in running text."""
    lines: list[str] = []
    guessed: list[str] = []
    left = _SAMPLE
    paths = random.Random(0).sample(list(paths), len(paths))
    for done, path in enumerate(paths):
        if left <= 0:
            break
        text = _head(path, max(_LEAST, left // (len(paths) - done)))
        left -= len(text)
        own = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        if _is_a_sentence_a_line(own[:: len(own) // _PROBE + 1], split):
            lines += filter(_is_stopped, own)
        else:
            guessed += [" ".join((sentence.text or "").split()) for sentence in split(text)]
    return lines, guessed


def _head(path: StrPath, size: int) -> str:
    found, left = [], size
    for _, line in read_lines(path, keep_ends=True):
        found.append(line[:left])
        if (left := left - len(line)) <= 0:
            break
    return "".join(found)


def _is_stopped(line: str) -> bool:
    return line.rstrip("\"'”’»“)]」』 ")[-1:] in TERMINALS


def _is_a_sentence_a_line(lines: list[str], split: Callable[[str], list[Sentence]]) -> bool:
    """Wrapped lines seldom end in a terminal, and paragraphs on a line have several."""
    inner = sum(_is_stopped(s.text or "") for line in lines for s in split(line)[:-1])
    return 3 * sum(map(_is_stopped, lines)) > 2 * len(lines) and 8 * inner < len(lines)
