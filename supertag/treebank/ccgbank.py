"""CCGbank's files, and the alignment of its words with the Penn Treebank's."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ccg import Derivation, read_auto
from ccg.base.files import StrPath, files_below
from ccg.errors import InputError
from supertag.treebank.tree import Tree

_DOCUMENT = re.compile(r"wsj_(\d\d)\d\d", re.IGNORECASE)
_BRACKETS = {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-"}


def section_files(path: StrPath, suffix: str, sections: Collection[int] | None) -> list[Path]:
    """The files with `suffix` at or under `path`, by name; wsj_0142 is in section 1."""
    if not Path(path).is_dir():
        return [Path(path)]
    files = [f for f in files_below(path) if f.name.lower().removesuffix(".gz").endswith(suffix)]
    if sections is not None:
        files = [f for f in files if (m := _DOCUMENT.match(f.name)) and int(m[1]) in sections]
    if not files:
        wanted = "" if sections is None else f" of sections {', '.join(map(str, sections))}"
        raise InputError(f"this folder has no {suffix} files{wanted}; check the path", path)
    return sorted(files, key=lambda file: (file.name.lower(), file))


def read_ccgbank(
    path: StrPath, sections: Collection[int] | None = None
) -> Iterator[tuple[str, Derivation]]:
    """Yield (id, derivation) from CCGbank's AUTO files; "wsj_0001.2" is a second sentence."""
    for file in section_files(path, ".auto", sections):
        yield from read_auto(file)


def _spelling(word: str) -> str:
    return _BRACKETS.get(word, word).replace("\\", "")


def align(treebank: Sequence[str], ccgbank: Sequence[str]) -> list[int] | None:
    """For each CCGbank word, its index among the treebank's; None if they are different text.

    CCGbank drops quotation marks and a few other marks, but never a word.
    """
    kept: list[int] = []
    for place, word in enumerate(treebank):
        if len(kept) < len(ccgbank) and _spelling(word) == _spelling(ccgbank[len(kept)]):
            kept.append(place)
        elif any(letter.isalnum() for letter in word) and word not in _BRACKETS.values():
            return None
    return kept if len(kept) == len(ccgbank) else None


def keep_words(tree: Tree, kept: Collection[int]) -> Tree:
    """A copy of the tree with only these words, and all its empty elements."""
    tree = tree.copy()
    dropped = {leaf for leaf in tree.leaves() if leaf.start not in kept}
    for node in reversed(list(tree.nodes())):
        node.children = [child for child in node.children if child not in dropped]
        if node.word is None and not node.children:
            dropped.add(node)
    tree.renumber()
    return tree
