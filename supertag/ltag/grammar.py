"""An extracted grammar as a table, and elementary trees as pictures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from supertag.ltag.deep import syntax
from supertag.ltag.frames import ANCHOR, Features, tree_frame
from supertag.treebank.tree import EMPTY, Tree

_ANCHORS_SHOWN = 10
_SPACE = 3  # columns between two trees


class Grammar:
    """The tree frames of a corpus, each with the words that anchor it."""

    def __init__(self) -> None:
        self.anchors: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, words: Sequence[str], frames: Sequence[str]) -> None:
        for word, frame in zip(words, frames, strict=True):
            self.anchors[frame][word] += 1

    def summary(self) -> dict[str, int]:
        counts = [words.total() for words in self.anchors.values()]
        return {
            "Words": sum(counts),
            "Elementary trees": sum(map(len, self.anchors.values())),
            "Tree frames": len(counts),
            "Frames seen once": counts.count(1),
        }

    def lines(self) -> Iterator[str]:
        """Tab-separated values under a header, the commonest frame first."""
        subcats = "surface_frame", "deep_frame"
        yield "\t".join(["count", "frame", *Features._fields, *subcats, "anchors"])
        for frame, words in sorted(self.anchors.items(), key=lambda x: (-x[1].total(), x[0])):
            features = [int(v) if isinstance(v, bool) else v for v in tree_frame(frame).features]
            roles = [getattr(syntax(frame), name) for name in subcats]
            anchors = " ".join(word for word, _ in words.most_common(_ANCHORS_SHOWN))
            yield "\t".join(map(str, [words.total(), frame, *features, *roles, anchors]))


def _beside(blocks: Sequence[list[str]], space: int) -> list[str]:
    height = max(map(len, blocks))
    padded = [block + [" " * len(block[0])] * (height - len(block)) for block in blocks]
    return [(" " * space).join(row) for row in zip(*padded, strict=True)]


def _picture(node: Tree, word: str) -> list[str]:
    """Lines of one width, with the node's label in the middle of the first."""
    if node.word is None:
        below = [_picture(child, word) for child in node.children]
        rows, middles, column = _beside(below, 1), [], 0
        for block in below:
            middles.append(column + (len(block[0]) - 1) // 2)
            column += len(block[0]) + 1
        branches = [" "] * len(rows[0])
        branches[middles[0] : middles[-1]] = "─" * (middles[-1] - middles[0])
        for middle in middles:
            branches[middle] = "┬" if len(middles) > 1 else "│"
        if len(middles) > 1:
            branches[middles[0]], branches[middles[-1]] = "┌", "┐"
        rows = [node.label, "".join(branches), *rows]
    elif node.label == EMPTY:
        rows = [node.word]
    elif node.word.startswith(ANCHOR):
        rows = [node.label + node.word, "│", word]
    else:
        rows = [node.label + node.word]
    width = max(map(len, rows))
    return [(" " * ((width - 1) // 2 - (len(row) - 1) // 2) + row).ljust(width) for row in rows]


def draw(words: Sequence[str], frames: Sequence[str], width: int = 100) -> str:
    """Draw each word's elementary tree, side by side, in rows of at most `width` columns."""
    rows: list[list[list[str]]] = []
    room = 0
    for word, frame in zip(words, frames, strict=True):
        block = _picture(tree_frame(frame).tree, word)
        if len(block[0]) > room:
            rows.append([])
            room = width
        rows[-1].append(block)
        room -= len(block[0]) + _SPACE
    return "\n\n".join("\n".join(map(str.rstrip, _beside(row, _SPACE))) for row in rows)
