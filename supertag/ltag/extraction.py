"""Cutting a Penn tree into elementary trees, and putting them together again.

Each word anchors the spine of the phrases that it heads. Their complements become substitution
nodes and their empty elements stay in place. An adjunct, auxiliary or punctuation mark anchors
a modifier tree, and a coordinator one that also takes the next conjunct. A level that only
repeats its head's label, such as NP -> NP PP, is made by adjunction and is in no spine.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from supertag.ltag.frames import AGENT, ANCHOR, ANY, FOOT, PASSIVE, SUBSTITUTION, tree_frame
from supertag.roles import role_number
from supertag.treebank.english import LABELS, PASSIVE_AGENT, VERBS
from supertag.treebank.heads import Roles, analyse, role_of
from supertag.treebank.tree import EMPTY, Kind, Tree

Address = tuple[int, ...]


class Elementary(NamedTuple):
    """A word's tree frame, and where it goes in the tree of the word `head`."""

    frame: str
    head: int = -1  # -1 at the root
    site: Address = ()  # the path of child numbers to a node of the head's frame
    layer: int = 0  # an adjunction makes or joins this copy of the site; 0 is the site itself
    gap: int | None = None  # how many of that node's own children precede it; None: substitution


class Analysis(NamedTuple):
    """A dependency parse annotated with tree frames, gold or predicted, whole or partial."""

    frames: Sequence[str]
    heads: Sequence[int]  # -1 for a word that hangs from nothing
    slots: Sequence[int]  # which of its head's `TreeFrame.slots` a word fills; -1 if none


class Extraction(NamedTuple):
    """A sentence's tree, cut into elementary trees."""

    trees: list[Elementary]  # one for each word
    tree: Tree  # the analysed source tree

    def analysis(self) -> Analysis:
        frames = [tree.frame for tree in self.trees]
        slots = [
            tree_frame(frames[tree.head]).sites.index(tree.site)
            if tree.gap is None and tree.head >= 0
            else -1
            for tree in self.trees
        ]
        return Analysis(frames, [tree.head for tree in self.trees], slots)


def extract(tree: Tree, roles: Roles | None = None, *, semantic: bool = False) -> Extraction:
    """Extract SYNT-TAG's trees or, if `semantic`, SEM-TAG's, whose argument nodes carry roles."""
    tree = analyse(tree, roles)
    cutter = _Cutter(tree, roles or {}, semantic)
    cutter.cut(tree, Elementary(""))
    return Extraction(cutter.trees, tree)


def _stays(child: Tree) -> bool:
    return child.is_empty or child.kind in (Kind.HEAD, Kind.COMPLEMENT)


def _is_recursive(node: Tree) -> bool:
    head = node.head
    repeats = bool(head.children) and head.label == node.label and len(node.children) > 1
    return repeats and sum(map(_stays, node.children)) == 1


def _lacks_complementiser(node: Tree) -> bool:
    others = [child.label for child in node.children if child.kind is not Kind.HEAD]
    return node.label == "SBAR" and node.head.label == "S" and set(others) <= {EMPTY}


class _Cutter:
    def __init__(self, tree: Tree, roles: Roles, semantic: bool) -> None:
        self.roles = roles if semantic else {}
        self.trees = [Elementary("")] * tree.end

    def cut(self, top: Tree, place: Elementary, host: Tree | None = None, label: str = "") -> None:
        """Cut out the tree of `top`'s head word. It modifies `host`, if there is one."""
        anchor = top.anchor
        if host is None:
            frame = self._spine(top, anchor, (), label or top.label)
        else:
            before = top.start < host.head.start
            parts = [self._spine(top, anchor, (int(not before),), top.label)]
            modifies_noun = host.label == "NP" and anchor.label in VERBS
            role = self._role(host.head, anchor) if modifies_noun else ""
            is_free = top.label in LABELS["free_punctuation"]
            root = ANY if is_free else host.label
            parts.insert(int(before), f"({root} {FOOT}{role})")
            if top.kind is Kind.COORDINATOR:
                later = host.children[host.children.index(top) :]
                conjunct = next(child for child in later if child.kind is Kind.CONJUNCT)
                parts.append(self._substitution(conjunct, anchor, (2,)))
            frame = f"({root} {' '.join(parts)})"
        self.trees[anchor.start] = place._replace(frame=frame)

    def _role(self, node: Tree, anchor: Tree) -> str:
        role = role_of(node, anchor.start, self.roles)
        return role if role is not None and role_number(role) else ""

    def _spine(self, node: Tree, anchor: Tree, site: Address, label: str) -> str:
        if node is anchor:
            return f"({node.label} {ANCHOR}{PASSIVE * node.passive})"
        levels = [node]
        while _is_recursive(levels[0]):
            levels.insert(0, levels[0].head)
        parts = []
        for layer, level in enumerate(levels):
            gap = 0
            for child in level.children:
                if _stays(child):
                    if layer == 0:
                        parts.append(self._part(child, anchor, (*site, gap)))
                    gap += 1
                elif child.kind is not Kind.CONJUNCT:
                    self.cut(child, Elementary("", anchor.start, site, layer, gap), level)
        return f"({label} {' '.join(parts)})"

    def _part(self, child: Tree, anchor: Tree, site: Address) -> str:
        if child.is_empty:
            return child.brackets(bare=True)
        if child.kind is Kind.HEAD:
            return self._spine(child, anchor, site, child.label)
        if not _lacks_complementiser(child):
            return self._substitution(child, anchor, site)
        # The governor shows that "that" is missing, so the clause is the same as any other.
        parts = [
            part.brackets(bare=True)
            if part.is_empty
            else self._substitution(part, anchor, (*site, number))
            for number, part in enumerate(child.children)
        ]
        return f"({child.label} {' '.join(parts)})"

    def _substitution(self, node: Tree, anchor: Tree, site: Address) -> str:
        by = node.label == "PP" and (node.anchor.word or "").lower() == PASSIVE_AGENT
        label = AGENT if by and anchor.passive else node.label
        self.cut(node, Elementary("", anchor.start, site), label=label)
        return f"({label} {SUBSTITUTION}{self._role(node, anchor)})"


def recombine(words: Sequence[str], trees: Sequence[Elementary]) -> Tree:
    """Substitute and adjoin the elementary trees into one tree."""
    attached: dict[tuple[int, Address], list[int]] = defaultdict(list)
    for word, tree in enumerate(trees):
        attached[tree.head, tree.site].append(word)

    def build(word: int, node: Tree, site: Address) -> Tree:
        guests = attached[word, site]
        if node.word is not None and node.word.startswith(SUBSTITUTION):
            return build(guests[0], tree_frame(trees[guests[0]].frame).tree, ())
        if node.word is not None:
            leaf = Tree(node.label, word=words[word] if node.word[0] == ANCHOR else node.word)
            leaf.start = word
            return leaf
        built = [build(word, child, (*site, n)) for n, child in enumerate(node.children)]
        for layer in range(max((trees[guest].layer for guest in guests), default=0) + 1):
            gaps: list[list[Tree]] = [[] for _ in range(len(built) + 1)]
            for guest in (guest for guest in guests if trees[guest].layer == layer):
                frame = tree_frame(trees[guest].frame)
                gaps[trees[guest].gap or 0] += [
                    build(guest, child, (number,))
                    for number, child in enumerate(frame.tree.children)
                    if child is not frame.foot
                ]
            children = []
            for number, gap in enumerate(gaps):
                children += sorted(gap, key=lambda part: part.start) + built[number : number + 1]
            built = [Tree(node.label, children)]
        return built[0]

    (root,) = attached[-1, ()]
    whole = build(root, tree_frame(trees[root].frame).tree, ())
    whole.renumber()
    return whole
