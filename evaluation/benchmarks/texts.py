"""Raw English to time on: no sentence repeats, so no cache is flattered."""

from collections.abc import Iterable
from itertools import batched, zip_longest

from ccg.base.files import read_lines
from evaluation.data.datasets import data_root, load

_PARAGRAPH = 10  # sentences


def sample(words: int) -> tuple[list[str], str]:
    """Sentences with at least so many words between spaces, and where they are from."""
    files = sorted((data_root() / "text").glob("english*"))
    if not files:
        corpus = [s for split in ("train", "dev") for s in load(f"ewt/{split}.conllu.gz")]
        return _take([s.text or " ".join(s.words) for s in corpus], words), "EWT's `# text` lines"
    share = words // len(files) + 1
    kinds = [_take((line for _, line in read_lines(file)), share) for file in files]
    mixed = [line for lines in zip_longest(*kinds) for line in lines if line]
    return list(dict.fromkeys(mixed)), f"equal shares of the {len(files)} English files in `text/`"


def _take(lines: Iterable[str], words: int) -> list[str]:
    taken: dict[str, None] = {}
    for line in map(str.strip, lines):
        if line and line not in taken:
            taken[line] = None
            if (words := words - len(line.split())) <= 0:
                break
    return list(taken)


def running_text(sentences: Iterable[str]) -> str:
    """Paragraphs, with a blank line after each."""
    return "".join(" ".join(own) + "\n\n" for own in batched(sentences, _PARAGRAPH, strict=False))
