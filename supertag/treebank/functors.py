"""Reshaping an analysed tree so that its heads are CCG's functors.

The shared analysis has content words as heads. In CCG an auxiliary takes its verb phrase, a
determiner its noun and a wh-phrase its clause, and a verb takes a small clause in two parts.
"""

from supertag.treebank.english import LABELS, VERB_FEATURES
from supertag.treebank.heads import analyse
from supertag.treebank.tree import Kind, Tree

NOMINAL = ("NP", "WHNP", "NML", "NX", "NAC", "QP")
NOUN, NUMBER = "N", "NUM"  # the labels of the phrases made here


def subject_of(clause: Tree) -> Tree | None:
    """The last complement before the head, unless it is a wh-phrase or a fronted clause."""
    before = clause.children[: clause.children.index(clause.head)]
    complements = [child for child in before if child.kind is Kind.COMPLEMENT]
    return complements[-1] if complements and "TPC" not in complements[-1].tags else None


def core_of(children: list[Tree], head: Tree) -> tuple[int, int]:
    """The slice of the children from the head to its last conjunct."""
    start = children.index(head)
    conjuncts = [place for place, child in enumerate(children) if child.kind is Kind.CONJUNCT]
    return start, max([start, *conjuncts]) + 1


def _group(node: Tree, start: int, end: int, label: str, kind: Kind) -> Tree:
    group = Tree(label, node.children[start:end])
    group.kind = kind
    node.children[start:end] = [group]
    return group


def _promote(node: Tree, functor: Tree) -> None:
    """Make `functor` the head, and the old head its complement."""
    head = node.head
    start, end = core_of(node.children, head)
    if end - start > 1:
        head = _group(node, start, end, head.label, Kind.HEAD)
    head.kind, functor.kind = Kind.COMPLEMENT, Kind.HEAD


def _is_determiner(node: Tree) -> bool:
    possessive = bool(node.children) and node.anchor.label in ("POS", "WP$")
    return node.label in LABELS["determiner"] or possessive


def _reanalyse(node: Tree, start: int, end: int, label: str) -> Tree:
    """Group some children as a noun phrase of their own, the complement of the head."""
    group = analyse(Tree("NP", node.children[start:end]))
    group.label, group.kind = label, Kind.COMPLEMENT
    node.children[start:end] = [group]
    return group


def _shape_noun_phrase(node: Tree) -> None:
    children, head = node.children, node.head
    place = children.index(head)
    if head.label == "POS" and head.start > node.start:
        _reanalyse(node, 0, place, "NP")
    elif head.label in ("$", "#") and [c.label for c in children[place + 1 :][:1]] == ["CD"]:
        end = place + 1
        while end < len(children) and children[end].label == "CD":
            end += 1
        _reanalyse(node, place + 1, end, NUMBER)
        place = children.index(head)
    if head.label in ("POS", "NP", "WHNP") or node.label == "QP":
        return
    determiners = [child for child in children[:place] if _is_determiner(child)]
    if determiners:
        _group(node, children.index(determiners[-1]) + 1, len(children), NOUN, Kind.COMPLEMENT)
        determiners[-1].kind = Kind.HEAD


def _join_modifiers(node: Tree) -> None:
    """Make one modifier of "oil and gas" in a flat "oil and gas prices"."""
    for place in range(len(node.children) - 2, 0, -1):
        trio = node.children[place - 1 : place + 2]
        free = len(trio) == 3 and all(c.kind is Kind.ADJUNCT and not c.is_empty for c in trio)
        if free and trio[1].label in LABELS["coordinator"]:
            _group(node, place - 1, place + 2, trio[0].label, Kind.ADJUNCT)
            trio[0].kind, trio[1].kind, trio[2].kind = Kind.HEAD, Kind.COORDINATOR, Kind.CONJUNCT


def _is_small_clause(node: Tree) -> bool:
    if node.label != "S" or node.kind is not Kind.COMPLEMENT or node.is_empty:
        return False
    head = node.head
    verbs = [child for child in head.children if child.kind is Kind.AUXILIARY] or [head.anchor]
    finite = VERB_FEATURES.get(verbs[0].label) == "dcl"
    plain = all(child.kind is not Kind.CONJUNCT for child in node.children)
    return plain and not finite and subject_of(node) is not None


def make_functors_heads(node: Tree) -> None:
    """Reshape an analysed tree in place."""
    if not node.children or node.is_empty:
        return
    if node.label in ("VP", "PP", "SBAR") and not node.head.children:
        for clause in filter(_is_small_clause, node.children[node.children.index(node.head) :]):
            clause.head.kind = Kind.COMPLEMENT
            place = node.children.index(clause)
            node.children[place : place + 1] = clause.children
    if node.label in NOMINAL:
        _shape_noun_phrase(node)
    _join_modifiers(node)
    before = node.children[: node.children.index(node.head)]
    auxiliaries = [child for child in before if child.kind is Kind.AUXILIARY]
    fillers = [c for c in before if c.label.startswith("WH") and c.kind is Kind.COMPLEMENT]
    if auxiliaries:
        _promote(node, auxiliaries[0])
    elif fillers and node.label.startswith("SBAR") and not fillers[0].is_empty:
        _promote(node, fillers[0])
    elif node.head.label == "WRB":  # "how big"
        for child in node.children[node.children.index(node.head) + 1 :][:1]:
            if child.kind is Kind.ADJUNCT:
                child.kind = Kind.COMPLEMENT
    for child in node.children:
        make_functors_heads(child)
