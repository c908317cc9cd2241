"""Penn trees to CCG derivations, after Hockenmaier and Steedman.

Categories are handed down from the root: a complement has the category of its label, an adjunct
maps its sister's category to itself, and the head takes whatever makes the phrase come out right.
"""

from functools import cache

from ccg import Category, Derivation, Grammar
from supertag.treebank.english import COMPLEMENTISERS, LABELS, VERB_FEATURES, VERBS
from supertag.treebank.functors import (
    NOMINAL,
    NOUN,
    NUMBER,
    core_of,
    make_functors_heads,
    subject_of,
)
from supertag.treebank.gaps import Gaps, find_gaps
from supertag.treebank.heads import Roles, analyse, has_function_tags
from supertag.treebank.tree import Kind, Tree

_N, _NP, _PP, _CONJ = map(Category.parse, ("N", "NP", "PP", "conj"))
_ADJECTIVE, _DETERMINER = map(Category.parse, (r"S[adj]\NP", "NP/N"))
_PHRASES = {
    NOUN: _N,
    NUMBER: Category.parse("N[num]"),
    "PP": _PP,
    "SBARQ": Category.parse("S[wq]"),
    **dict.fromkeys(LABELS["adjective"] | LABELS["adverb"] | {"PRT"}, _ADJECTIVE),
}
_MARKS = {",": ",", ".": ".", "-LRB-": "LRB", "-RRB-": "RRB", "``": "LQU", "''": "RQU"}
_CLAUSES = ("S", "SQ", "SINV", "SBAR", "VP", "RRC", "PRN")


@cache
def english_grammar() -> Grammar:
    return Grammar.load("english")


def to_ccg(tree: Tree, roles: Roles | None = None) -> Derivation:
    """Convert a tree to a derivation with one leaf for each word.

    Complements come from the function tags; from `roles` only if the tree has none.
    """
    roles = {} if has_function_tags(tree) else roles or {}
    tree = analyse(tree, roles)
    make_functors_heads(tree)
    converter = _Converter(find_gaps(tree, roles))
    root = converter.category(tree)
    return converter.derive(tree, root if english_grammar().is_root(root) else _NP)


def _forward(result: Category, argument: Category) -> Category:
    return Category.functor(result, "/", argument)


def _backward(result: Category, argument: Category) -> Category:
    return Category.functor(result, "\\", argument)


@cache
def _combines(left: Category, right: Category, result: Category) -> bool:
    return any(made.matches(result) for _, made in english_grammar().combine(left, right))


@cache
def _changes(source: Category, result: Category) -> bool:
    return any(made.matches(result) for _, made in english_grammar().change(source))


def is_modifier(category: Category) -> bool:
    """X|X, unless features show that it is a verb, as in (S[b]\\NP)/(S[b]\\NP)."""
    same = not category.is_atom and category.result is category.argument
    return same and category.target.feature in ("", "adj")


@cache
def _modifier(category: Category, before: bool) -> Category:
    """The simplest modifier of `category`: one that composes past the arguments still to come."""
    bases = [category]
    while bases[0].slash == "/" and not is_modifier(bases[0]):
        bases.insert(0, bases[0].result)
    for base in bases:
        for shape in (base,) if base.target.feature == "adj" else (base.bare, base):
            modifier = (_forward if before else _backward)(shape, shape)
            pair = (modifier, category) if before else (category, modifier)
            if _combines(*pair, category):
                return modifier
    return modifier


def _mark(leaf: Tree) -> Derivation:
    name = ";" if leaf.word == ";" else _MARKS.get(leaf.label, ":")
    return Derivation.leaf(Category.parse(name), leaf.word or "", leaf.label)


def _is_bare_noun(node: Tree) -> bool:
    """Whether a node is an N that needs the unary rule to become an NP."""
    if not node.children:
        return node.label not in LABELS["pronoun"]
    if node.label not in NOMINAL or node.head.label in ("NP", "WHNP", *LABELS["pronoun"]):
        return False
    return node.head.label != "POS" and all(child.label != NOUN for child in node.children)


class _Converter:
    def __init__(self, gaps: Gaps) -> None:
        self.gaps = gaps

    def category(self, node: Tree) -> Category:
        """The category that a node has as a complement."""
        category = self._complete_category(node)
        if node in self.gaps.missing:
            return _forward(category, _PHRASES.get(self.gaps.missing[node], _NP))
        return category

    def _complete_category(self, node: Tree) -> Category:
        if node.label in _PHRASES:
            return _PHRASES[node.label]
        if node.label in VERBS:
            feature = "pss" if node.passive else VERB_FEATURES[node.label]
            return _backward(Category.atom("S", feature), _NP)
        if not node.children or node.label in NOMINAL:
            return Category.atom("NP", "thr") if node.anchor.label == "EX" else _NP
        head = node.head
        if node.label == "SBAR" and head.label.startswith("WH"):
            return _NP if "NOM" in node.tags else Category.atom("S", "qem")
        if node.label == "SBAR" and not head.children:
            feature = COMPLEMENTISERS.get((head.word or "").lower(), "")
            return Category.atom("S", feature) if feature else _PP
        if node.label in ("SQ", "SINV") and head.label in VERBS:
            fronted = head.start > node.start and node.label == "SINV"
            return Category.atom("S", "q" if node.label == "SQ" else "dcl" if fronted else "inv")
        category = self.category(head)
        if node.label == "VP" and category.target.name != "S":
            return _backward(Category.atom("S", "dcl"), _NP)
        if node.label in ("S", "SQ", "SINV") and head.label not in LABELS["clause"]:
            subject = subject_of(node)
            if node.label == "SINV" or (subject is not None and not subject.is_empty):
                return Category.atom("S", category.target.feature or "dcl")
        return category

    def derive(self, node: Tree, category: Category, gapped: bool = False) -> Derivation:
        """Derive `category` for a node. If `gapped`, its last argument is a gap inside."""
        if category is _NP and _is_bare_noun(node):
            return Derivation(category, [self.derive(node, _N)])
        if category is _DETERMINER:
            category = _forward(Category.atom("NP", "nb"), _N)
        if not node.children:
            return Derivation.leaf(category, node.word or "", node.label)
        if node in self.gaps.missing:
            gapped = category is self.category(node)
        return self._phrase(node.children, node.head, category, gapped)

    def _adjunct(self, node: Tree, modifier: Category) -> Derivation:
        """A clause becomes a modifier by a unary rule if there is one; else its head is one."""
        inner = node
        while inner.label in _CLAUSES and inner.children:
            inner = inner.head
        if inner.label in VERBS and inner is not node and _changes(self.category(node), modifier):
            return Derivation(modifier, [self.derive(node, self.category(node))])
        return self.derive(node, modifier)

    def _phrase(
        self, children: list[Tree], head: Tree, category: Category, gapped: bool
    ) -> Derivation:
        """Binarise: the head takes its right sisters, then its left ones, then final marks."""
        children = [child for child in children if not child.is_empty]
        start, end = core_of(children, head)
        stop = len(children)
        while stop > end and children[stop - 1].kind is Kind.PUNCTUATION:
            stop -= 1
        steps = []
        for sister in [*children[stop:][::-1], *children[:start], *children[end:stop][::-1]]:
            before, result = sister.start < head.start, category
            derivation, category, gapped = self._sister(sister, before, category, gapped)
            steps.append((derivation, before, result, sister.label == NOUN))
        built = self._core(children[start:end], category, gapped)
        for derivation, before, result, leads in reversed(steps):
            pair = [derivation, built] if before else [built, derivation]
            built = Derivation(result, pair, head=int(before != leads))
        return built

    def _sister(
        self, sister: Tree, before: bool, result: Category, gapped: bool
    ) -> tuple[Derivation, Category, bool]:
        """Derive one sister; return it with the category of the rest, and whether that is gapped.

        A gap that composition cannot reach becomes an ordinary argument of the head.
        """
        if sister.kind is Kind.PUNCTUATION:
            return _mark(sister), result, gapped
        if sister.kind is not Kind.COMPLEMENT:
            return self._adjunct(sister, _modifier(result, before)), result, gapped
        argument = self.category(sister)
        if gapped and before:
            verb_phrase = _backward(result.result, argument)
            raised = _forward(result.result.bare, verb_phrase.bare)
            rest = _forward(verb_phrase, result.argument)
            if _changes(argument, raised) and _combines(raised, rest, result):
                return Derivation(raised, [self.derive(sister, argument)]), rest, True
        elif gapped and sister in self.gaps.holders:
            rest, open_argument = (
                _forward(result.result, argument),
                _forward(argument, result.argument),
            )
            if _combines(rest, open_argument, result):
                return self.derive(sister, open_argument, True), rest, False
        rest = (_backward if before else _forward)(result, argument)
        return self.derive(sister, argument), rest, False

    def _core(self, children: list[Tree], category: Category, gapped: bool) -> Derivation:
        """Derive the head, or its coordination, which nests to the right."""
        if len(children) == 1:
            return self.derive(children[0], category, gapped)
        cuts = [place for place, child in enumerate(children) if child.kind is Kind.COORDINATOR]
        built = None
        for start, end in reversed(list(zip([-1, *cuts], [*cuts, len(children)], strict=True))):
            group = children[start + 1 : end]
            head = next(child for child in group if child.kind in (Kind.HEAD, Kind.CONJUNCT))
            conjunct = self._phrase(group, head, category, gapped)
            built = conjunct if built is None else Derivation(category, [conjunct, built])
            if start >= 0:
                word = children[start]
                is_mark = word.word in (",", ";")
                link = _mark(word) if is_mark else self.derive(word, _CONJ)
                built = Derivation(category.as_conjunct(), [link, built], head=1)
        assert built is not None
        return built
