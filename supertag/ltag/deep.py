"""Surface and deep syntactic roles and subcategorisation, read off a tree frame."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from supertag.ltag.frames import FOOT, SUBSTITUTION, Node, TreeFrame, tree_frame
from supertag.treebank.english import DATIVE, PASSIVE_AGENT

NO_ROLE = "none"  # the deep role of an adverbial wh-phrase


class Syntax(NamedTuple):
    """The roles are those of `nodes`: a frame's slots, then its foot if that is an argument."""

    nodes: list[Node]
    surface_roles: list[str]
    deep_roles: list[str]
    surface_frame: str  # Ssubcat: "NP1 NP2(by)"
    deep_frame: str  # Dsubcat: "NP0 NP1"
    semantic_frame: str  # Semsubcat, in the order of the deep roles: "ARG0 ARG1"


class _Place(NamedTuple):
    """A position in the clause, with the nodes that stand in it or have moved out of it."""

    label: str
    nodes: tuple[Node, ...] = ()
    preposition: str = ""
    trace: str = ""

    def name(self, number: int) -> str:
        return f"NP{number}({self.preposition})" if self.preposition else f"{self.label}{number}"


def _numbered(objects: list[_Place]) -> list[tuple[int, _Place]]:
    """Objects count from 1, but an oblique is never the direct object."""
    numbered, number = [], 0
    for place in objects:
        number = max(number + 1, 2 if place.label == "PP" or place.preposition else 1)
        numbered.append((number, place))
    return numbered


def _undo_fronting(frame: TreeFrame, subject: _Place, objects: list[_Place]) -> _Place:
    """Return wh-phrases, topics and antecedents to their traces, or to the likeliest gap."""
    if not frame.fronted:
        return subject
    moved = tuple(frame.fronted)
    label = moved[-1].label.removeprefix("WH")
    traces = [number for number, place in enumerate(objects) if place.trace == "*T*"]
    if label == "ADVP":
        return subject
    if subject.trace == "*T*" or (not traces and not subject.nodes and label == "NP"):
        return subject._replace(nodes=moved)
    if traces:
        objects[traces[0]] = objects[traces[0]]._replace(nodes=moved)
    else:
        nouns = sum(place.label == "NP" for place in objects)
        objects.insert(nouns if label == "NP" else len(objects), _Place(label, moved))
    return subject


def _undo_passive(subject: _Place, objects: list[_Place]) -> _Place:
    trace = next(number for number, place in enumerate(objects) if place.trace == "*")
    objects[trace] = subject
    for place in objects:
        if any(node.is_agent for node in place.nodes):
            objects.remove(place)
            return _Place("NP", place.nodes)
    return _Place("NP")


@lru_cache(maxsize=1 << 16)
def _syntax(text: str, words: tuple[str, ...]) -> Syntax:
    frame = tree_frame(text)
    word_of = dict(zip(frame.sites, words, strict=False))

    def place(node: Node) -> _Place:
        if node.trace:
            return _Place(node.label, trace=node.trace)
        word = PASSIVE_AGENT if node.is_agent else word_of.get(node.site, "")
        return _Place(node.label, (node,), word)

    subject = place(frame.subject) if frame.subject else _Place("NP")
    objects = [place(node) for node in frame.objects]
    if frame.passive and all(place.trace != "*" for place in objects):
        objects.insert(0, _Place("NP", trace="*"))
    surface = dict.fromkeys(subject.nodes, "0") | dict.fromkeys(frame.fronted, "fronted")
    # As in XTAG, a passive's subject is named after the object that it was.
    names = {node: subject.name(int(frame.passive)) for node in subject.nodes}
    for number, position in _numbered(objects):
        for node in position.nodes:
            surface[node], names[node] = str(number), position.name(number)
    surface_frame = [names.get(node, node.label) for node in frame.nodes if node in surface]

    subject = _undo_fronting(frame, subject, objects)
    if frame.passive:
        subject = _undo_passive(subject, objects)
    if [position.label for position in objects[:2]] == ["NP", "NP"]:
        objects[:2] = objects[1], objects[0]._replace(preposition=DATIVE)
    positions = [(0, subject), *_numbered(objects)]
    deep = {node: str(number) for number, position in positions for node in position.nodes}
    roles = [next((n.role for n in position.nodes if n.role), "-") for _, position in positions]

    nodes = [node for sign in (SUBSTITUTION, FOOT) for node in frame.nodes if node.sign == sign]
    return Syntax(
        nodes,
        [surface[node] for node in nodes],
        [deep.get(node, NO_ROLE) for node in nodes],
        " ".join(surface_frame),
        " ".join(position.name(number) for number, position in positions),
        " ".join(roles),
    )


def syntax(frame: str, fillers: Sequence[str] = ()) -> Syntax:
    """Describe a frame's arguments. `fillers`, the head words of its slots, give the prepositions.

    Deep roles undo wh-movement, relativisation, topicalisation, inversion, the passive and
    dative shift: 0 is the logical subject, 1 the direct object, and the rest follow.
    """
    slots = zip(tree_frame(frame).slots, fillers, strict=False)
    return _syntax(frame, tuple(word.lower() if s.label == "PP" else "" for s, word in slots))
