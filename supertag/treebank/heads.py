"""Heads, complements, adjuncts and coordination: what CCG conversion and TAG extraction share."""

from collections.abc import Mapping, Sequence

from supertag.roles import role_number
from supertag.treebank.english import (
    COMPLEMENT_ROLES,
    COMPLEMENTS,
    FUNCTION_TAGS,
    HEADS,
    LABELS,
    PERFECT,
    PUNCTUATION,
    VERBS,
)
from supertag.treebank.tree import Kind, Tree

# For each predicate's word index, its arguments as (role, start, end).
Roles = Mapping[int, Sequence[tuple[str, int, int]]]

_VERBAL = ("VP", "S", "SQ", "SINV")
_FAMILY = {
    label: family
    for family in ("adjective", "adverb", "clause", "noun", "verb")
    for label in LABELS[family]
}


def has_function_tags(tree: Tree) -> bool:
    return any(node.tags for node in tree.nodes())


def role_of(node: Tree, predicate: int, roles: Roles) -> str | None:
    """The predicate's role that an analysed node fills, if any."""
    if node.is_empty:
        return None
    word = node.anchor.start
    for role, start, end in roles.get(predicate, ()):
        # PropBank sometimes marks only the object of a preposition.
        if start <= word < end or (node.label == "PP" and (start, end) == (word + 1, node.end)):
            return role
    return None


def analyse(tree: Tree, roles: Roles | None = None) -> Tree:
    """Return a copy of the tree with each node's `kind`, and each verb's `passive`, set.

    A verb's numbered arguments in `roles` are complements and its ARGMs adjuncts. Function tags
    decide what the roles do not, and labels what the tags do not.
    """
    tree = tree.copy()
    for node in reversed([node for node in tree.nodes() if node.children]):
        _mark_children(node, roles or {})
    _mark_passives(tree, perfect=False, governed=False)
    return tree


def _find_head(node: Tree) -> Tree:
    overt = [child for child in node.children if not child.is_empty] or node.children
    options = [child for child in overt if child.label not in PUNCTUATION] or overt
    if node.label == "S" and all(child.label != "VP" for child in options):
        options = [child for child in options if "PRD" in child.tags] or options
    if node.label.startswith("SBAR") and options[0].label.startswith("WH"):
        options = [child for child in options if child.children]
    from_right = False
    for from_right, labels in HEADS.get(node.label, ()):
        for child in reversed(options) if from_right else options:
            if child.label in labels:
                return child
    options = [child for child in options if child.label not in LABELS["coordinator"]] or options
    return options[-1 if from_right else 0]


def _coordinator(children: list[Tree], in_list: bool) -> Tree | None:
    """What, if anything, joins the first and last of these children.

    A comma does between phrases of one label, or `in_list`, when a conjunction is still to come.
    """
    first, *between, last = children
    by_comma = in_list or (first.label == last.label and bool(first.children))
    words = [child for child in between if child.label in LABELS["coordinator"]]
    commas = [child for child in between if child.label in LABELS["separator"]]
    return words[-1] if words else commas[0] if commas and by_comma else None


def _mark_coordination(node: Tree, head: Tree) -> Tree:
    """Mark the conjuncts that `head` is one of, and return the first."""
    children = [child for child in node.children if not child.is_empty]
    if len(children) < 3:
        return head
    family = _FAMILY.get(head.label, head.label)
    places = [
        place
        for place, child in enumerate(children)
        if _FAMILY.get(child.label, child.label) == family and "SBJ" not in child.tags
    ]
    words = [place for place, c in enumerate(children) if c.label in LABELS["coordinator"]]
    if node.label == "UCP" or (head.children and len(places) < 2):
        # Unlike conjuncts: whatever follows a conjunction that follows the head.
        content = [p for p, child in enumerate(children) if child.label not in PUNCTUATION]
        after = [p for p in content if p - 1 in words and p not in words]
        places = sorted({children.index(head), *(p for p in after if p > children.index(head))})
    if head not in [children[place] for place in places]:
        return head
    links = [
        _coordinator(children[a : b + 1], bool(words) and words[-1] > b)
        for a, b in zip(places, places[1:], strict=False)
    ]
    first = last = places.index(children.index(head))
    while first > 0 and links[first - 1]:
        first -= 1
    while last < len(links) and links[last]:
        last += 1
    for link, place in zip(links[first:last], places[first + 1 :], strict=False):
        assert link is not None
        link.kind, children[place].kind = Kind.COORDINATOR, Kind.CONJUNCT
    return children[places[first]]


def _is_complement(child: Tree, node: Tree, head: Tree, after: bool, roles: Roles) -> bool:
    if child.label.startswith("WH") and node.label.startswith("SBAR"):
        return head.label != node.label
    if node.label in _VERBAL and head.label != node.label or head.label == "VP":
        role = role_of(child, head.anchor.start, roles)
        if role is not None and child.label != "PRT":
            return bool(role_number(role)) or role in COMPLEMENT_ROLES
    if child.tags & FUNCTION_TAGS["complement"]:
        return True
    if child.tags & FUNCTION_TAGS["adjunct"]:
        return False
    if "TPC" in child.tags:
        return True
    if node.label in ("SQ", "SINV") and head.children:
        return child.label == "NP" and head.label == "VP"
    if node.label == "NP" and child.children and child.children[0].label.startswith("WH"):
        return False  # a relative clause, unlike "the fact that ..."
    return after and not head.children and child.label in COMPLEMENTS.get(node.label, ())


def _mark_children(node: Tree, roles: Roles) -> None:
    for child in node.children:
        child.kind = Kind.PUNCTUATION if child.label in PUNCTUATION else Kind.ADJUNCT
    head = _mark_coordination(node, _find_head(node))
    head.kind = Kind.HEAD
    place = node.children.index(head)
    for position, child in enumerate(node.children):
        if child.kind is not Kind.ADJUNCT:
            continue
        if head.label == "VP" and position < place and child.label in VERBS:
            child.kind = Kind.AUXILIARY
        elif _is_complement(child, node, head, position > place, roles):
            child.kind = Kind.COMPLEMENT
    if node.label == "S" and head.label not in LABELS["clause"]:
        _mark_subject(node.children[:place], head, roles)


def _mark_subject(before: list[Tree], head: Tree, roles: Roles) -> None:
    """Where neither tags nor roles show a subject, it is the last NP that is no modifier."""
    if not any(child.kind is Kind.COMPLEMENT and child.label == "NP" for child in before):
        for child in reversed(before):
            role = role_of(child, head.anchor.start, roles)
            if "SBJ" in child.tags:
                return
            if child.label == "NP" and not child.tags and (role is None or role_number(role)):
                child.kind = Kind.COMPLEMENT
                return


def _mark_passives(node: Tree, perfect: bool, governed: bool) -> None:
    """A participle is passive unless it follows "have"; after an auxiliary, so is a VBD."""
    if node.word is not None:
        node.passive = not perfect and (node.label == "VBN" or (node.label == "VBD" and governed))
    for child in node.children:
        if node.label in _VERBAL and child.kind in (Kind.HEAD, Kind.CONJUNCT, Kind.AUXILIARY):
            _mark_passives(child, perfect, governed)
        else:
            _mark_passives(child, perfect=False, governed=False)
        if child.kind is Kind.AUXILIARY:
            perfect, governed = (child.word or "").lower() in PERFECT, True
