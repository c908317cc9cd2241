"""Finding what wh-movement has taken out of each clause."""

from typing import NamedTuple

from supertag.roles import role_number
from supertag.treebank.english import VERBS
from supertag.treebank.functors import subject_of
from supertag.treebank.heads import Roles
from supertag.treebank.tree import EMPTY, Kind, Tree

_EXTRACTED = ("NP", "PP", "ADJP")


class Gaps(NamedTuple):
    """Where a tree's clauses lack a constituent."""

    missing: dict[Tree, str]  # for each clause with a gap, the label of what it lacks
    holders: set[Tree]  # the phrases from such a clause down to the gap


def find_gaps(tree: Tree, roles: Roles) -> Gaps:
    """Find the gaps of a tree from its traces or, if it has no empty elements, its roles.

    A missing subject is no gap in its own clause, which is simply a verb phrase. Further down
    ("who he said _ left"), it is a gap of the verb that takes the clause.
    """
    nodes = list(tree.nodes())
    parents = {child: node for node in nodes for child in node.children}
    traced = any(node.label == EMPTY for node in nodes)
    gaps = Gaps({}, set())
    for node in nodes:
        if not node.label.startswith("SBAR") or node.is_empty:
            continue
        clause = next((c for c in node.children[::-1] if c.label in ("S", "SQ", "SINV")), None)
        filler = next((c for c in node.children if c.label.startswith("WH")), None)
        if clause is None or clause.is_empty:
            continue
        if traced:
            sites = _traces(clause, filler, parents)
        else:
            if filler is None and node.head is clause and node.kind is Kind.ADJUNCT:
                filler = parents[node].head  # "the book I read"
            sites = _implied(clause, filler, roles, parents)
        for site, label in sites:
            gaps.missing.setdefault(clause, label)
            while site is not node:
                gaps.holders.add(site)
                site = parents[site]
    return gaps


def _traces(clause: Tree, filler: Tree | None, parents: dict[Tree, Tree]) -> list[tuple[Tree, str]]:
    sites = []
    for leaf in clause.nodes() if filler is not None and filler.index is not None else ():
        if leaf.word != "*T*" or filler is None or leaf.index != filler.index:
            continue
        trace = parents[leaf]
        if trace.label not in _EXTRACTED or trace.kind is not Kind.COMPLEMENT:
            continue
        site = parents[trace]
        if site.label in ("S", "SQ") and subject_of(site) is trace:
            while site is not clause and site.label != "VP":
                site = parents[site]
            if site is clause:
                continue
        sites.append((site, trace.label))
    return sites


def _implied(
    clause: Tree, filler: Tree | None, roles: Roles, parents: dict[Tree, Tree]
) -> list[tuple[Tree, str]]:
    if filler is None or filler.label not in ("WHNP", "NP"):
        return []
    has_subject = subject_of(clause) is not None or clause.label != "S" and not clause.head.children
    if not has_subject and clause.anchor.label != "TO":
        return []
    for node in clause.nodes():
        if node.label == "PP" and [child.label for child in node.children] in (["IN"], ["TO"]):
            return [(node, "NP")]
    for verb in reversed(clause.leaves()):
        for role, start, end in roles.get(verb.start, ()) if verb.label in VERBS else ():
            fills = start <= filler.anchor.start < end and role_number(role)
            if fills and (has_subject or not (role.endswith("0") or verb.passive)):
                return [(parents[verb], "NP")]
    return []
