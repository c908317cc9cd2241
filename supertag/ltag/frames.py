"""Tree frames (supertags): their notation, their argument nodes and their feature vectors.

A frame is written in Penn brackets, with a sign in place of each word:
`(S (NP ↓) (VP (VBG ◇)))` and `(VP (VBP ◇) (VP *))`. In SEM-TAG a role follows the sign.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

from ccg.errors import InputError
from supertag.treebank.english import VERB_FEATURES, VERBS
from supertag.treebank.tree import EMPTY, Tree, parse_tree

ANCHOR, SUBSTITUTION, FOOT = "◇", "↓", "*"
ANY = "ANY"  # the root and foot of a mark that adjoins anywhere
PASSIVE = "passive"  # follows the anchor's sign, as not every treebank has the trace
AGENT = "PP-LGS"  # the label of a passive's by-phrase

_MOVABLE = ("NP", "S", "SBAR", "SBARQ", "SQ", "SINV", "PP", "ADJP")


class Node(NamedTuple):
    """A place for an argument: a substitution node, a trace, or the foot of a relative clause."""

    sign: str  # SUBSTITUTION or FOOT; "" for a trace
    label: str
    parent: str  # the label of the spine node that it hangs from
    before: bool  # does it precede the anchor?
    path: str  # the supertag path, such as "VBG↑VP↑S↓NP"
    site: tuple[int, ...] = ()
    filler: str = ""  # the root label of the trees that substitute here
    role: str = ""  # in SEM-TAG
    is_agent: bool = False
    trace: str = ""  # "*" or "*T*"


class Features(NamedTuple):
    """A frame's feature vector."""

    pos: str
    subcategorisation: str
    maximal_projection: str
    modified: str
    direction: str  # of the modified phrase: "left", "right" or ""
    coordination: bool
    declarative: bool
    empty_subject: bool
    complementiser: bool
    passive: bool
    by_passive: bool
    topicalisation: bool
    wh_movement: bool
    inversion: bool
    relative: bool
    dative_shift: bool


def _sign(node: Tree) -> str:
    return "" if node.label == EMPTY else (node.word or " ")[0]


def _find(node: Tree, sign: str) -> list[Tree]:
    """The nodes from this one down to the first leaf with a sign."""
    if _sign(node) == sign:
        return [node]
    return next(([node, *path] for child in node.children if (path := _find(child, sign))), [])


class TreeFrame:
    """A parsed frame. Get one from `tree_frame`."""

    def __init__(self, text: str) -> None:
        self.text, self.tree = text, parse_tree(text)
        self._spine = _find(self.tree, ANCHOR)
        if not self._spine:
            raise InputError(f"the tree frame {text} has no anchor, {ANCHOR}")
        self.pos = self._spine[-1].label
        self.passive = self._spine[-1].word == ANCHOR + PASSIVE
        self.foot = next((child for child in self.tree.children if _sign(child) == FOOT), None)
        self.foot_before = self.foot is not None and self.foot is self.tree.children[0]
        # The labels at which other trees can adjoin; a modifier's root belongs to its host.
        self.projections = [node.label for node in self._spine[self.foot is not None :]]
        self.nodes = self._nodes(0, ())
        self.slots = [node for node in self.nodes if node.sign == SUBSTITUTION]
        self.sites = [slot.site for slot in self.slots]

    def _nodes(self, depth: int, site: tuple[int, ...]) -> list[Node]:
        """The argument places under a spine node, from left to right."""
        parent, nodes, before = self._spine[depth], [], True
        up = "↑".join(node.label for node in reversed(self._spine[depth:]))
        for number, child in enumerate(parent.children):
            place = Node("", child.label, parent.label, before, f"{up}↓{child.label}")
            if child is self._spine[depth + 1]:
                nodes += self._nodes(depth + 1, (*site, number))
                before = False
            elif down := _find(child, SUBSTITUTION):
                steps = (a.children.index(b) for a, b in zip(down, down[1:], strict=False))
                nodes.append(
                    place._replace(
                        sign=SUBSTITUTION,
                        site=(*site, number, *steps),
                        label="PP" if child.label == AGENT else child.label,
                        filler="PP" if child.label == AGENT else down[-1].label,
                        role=(down[-1].word or "")[1:],
                        is_agent=child.label == AGENT,
                    )
                )
            elif child is self.foot:
                if child.label == "NP" and self.pos in VERBS:
                    nodes.append(place._replace(sign=FOOT, role=(child.word or "")[1:]))
            elif child.label in _MOVABLE:
                *_, trace = child.nodes()
                if trace.word in ("*", "*T*"):
                    nodes.append(place._replace(trace=trace.word))
        return nodes

    @cached_property
    def subject(self) -> Node | None:
        """The last argument before a clause's verb phrase; in an inversion, the NP after it."""
        inverted = [n for n in self.nodes if n.parent in ("SQ", "SINV") and n.label == "NP"]
        if inverted:
            return next((node for node in inverted if not node.before), inverted[-1])
        plain = [n for n in self.nodes if n.parent == "S" and n.before and n.sign != FOOT]
        return plain[-1] if plain else None

    @cached_property
    def objects(self) -> list[Node]:
        """The arguments after the anchor, traces included."""
        later = [node for node in self.nodes if not node.before and node.sign != FOOT]
        return [node for node in later if node is not self.subject]

    @cached_property
    def fronted(self) -> list[Node]:
        """Wh-phrases, topics, and the noun phrase that a relative clause modifies."""
        early = [node for node in self.nodes if node.before or node.sign == FOOT]
        return [node for node in early if node is not self.subject and not node.trace]

    @cached_property
    def features(self) -> Features:
        moved = [node.label for node in self.fronted if node.sign == SUBSTITUTION]
        wh = any(label.startswith("WH") for label in moved)
        inversion = any(label in ("SQ", "SINV") for label in self.projections)
        verbal = self.pos in VERBS and "VP" in self.projections
        nouns = [node for node in self.objects if node.label == "NP" and not node.trace]
        return Features(
            pos=self.pos,
            subcategorisation=" ".join(slot.label for slot in self.slots),
            maximal_projection=self.projections[0],
            modified=self.foot.label if self.foot else "",
            direction="" if self.foot is None else "left" if self.foot_before else "right",
            coordination=self.foot is not None and len(self.tree.children) == 3,
            declarative="S" in self.projections and not wh and self.pos in VERB_FEATURES,
            empty_subject=verbal and (self.subject is None or bool(self.subject.trace)),
            complementiser=self.projections[-2:-1] == ["SBAR"],
            passive=self.passive,
            by_passive=any(slot.is_agent for slot in self.slots),
            topicalisation=verbal and bool(moved) and not wh,
            wh_movement=wh,
            inversion=inversion,
            relative=any(node.sign == FOOT for node in self.nodes),
            dative_shift=verbal and len(nouns) + self.passive == 2,
        )


@lru_cache(maxsize=1 << 15)
def tree_frame(text: str) -> TreeFrame:
    return TreeFrame(text)
