"""PropBank I's pointers into Penn trees, and the word spans that they stand for."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from ccg.base.files import StrPath, read_lines
from ccg.errors import InputError
from supertag.roles import role_piece
from supertag.treebank.tree import EMPTY, Tree

_NUMBER = r"\d{1,9}"
_NODE = rf"{_NUMBER}:{_NUMBER}"
_LABEL = re.compile(rf"({_NODE}(?:[*,;]{_NODE})*)-(rel|ARG[0-9A]|ARGM(?:-[A-Z]{{3}}$)?)", re.I)

Span = tuple[int, int]


class Instance(NamedTuple):
    """A line of `prop.txt`. Terminals are numbered with the empty elements."""

    sentence: int
    terminal: int
    sense: str
    labels: str  # such as "0:2*17:0-ARG1 16:0-rel"
    path: StrPath
    line: int


class Proposition(NamedTuple):
    """An instance in words, as CoNLL-2005 has it: (role, start, end), with C- and R- pieces."""

    predicate: int
    sense: str
    arguments: tuple[tuple[str, int, int], ...]
    particles: tuple[int, ...]


def read_pointers(path: StrPath) -> dict[str, list[Instance]]:
    """Read `prop.txt`, and return its instances by document, such as "wsj_0001"."""
    by_file = defaultdict(list)
    for number, line in read_lines(path):
        fields = line.split(None, 6)
        if not fields:
            continue
        if len(fields) < 7 or not all(re.fullmatch(_NUMBER, field) for field in fields[1:3]):
            columns = "file, sentence, terminal, tagger, sense, inflection and labels"
            raise InputError(f"expected PropBank I's columns: {columns}", path, number)
        name, sentence, terminal, _, sense, _, labels = fields
        by_file[name].append(Instance(int(sentence), int(terminal), sense, labels, path, number))
    documents: dict[str, list[Instance]] = defaultdict(list)
    for name, instances in by_file.items():
        documents[document_name(name)] += instances
    return dict(documents)


def document_name(path: str) -> str:
    return PurePosixPath(path).name.split(".")[0].lower()


def _runs(words: set[int]) -> list[Span]:
    starts = sorted(word for word in words if word - 1 not in words)
    ends = sorted(word + 1 for word in words if word + 1 not in words)
    return list(zip(starts, ends, strict=True))


class PointedTree:
    """A tree, ready to have pointers resolved in it."""

    def __init__(self, tree: Tree) -> None:
        nodes = list(tree.nodes())
        self._terminals = [node for node in nodes if node.word is not None]
        self._parents = {child: node for node in nodes for child in node.children}
        self._antecedents = {n.index: n for n in nodes if n.index is not None and n.children}

    def _node(self, pointer: str) -> Tree:
        terminal, height = map(int, pointer.split(":"))
        node = self._terminals[terminal]
        for _ in range(height):
            node = self._parents[node]
        return node

    def _antecedent(self, node: Tree) -> Tree:
        """Follow a trace's index, through other traces, to words where there are any."""
        for _ in self._antecedents:  # bounded, as indices may loop
            indices = [n.index for n in node.nodes() if n.label == EMPTY and n.index is not None]
            if not node.is_empty or not indices or indices[0] not in self._antecedents:
                break
            node = self._antecedents[indices[0]]
        return node

    def _words(self, node: Tree, verb: Tree) -> set[int]:
        """A node's words, less the parenthetical or clause that holds the verb itself."""
        words = set(range(node.start, node.end))
        if verb.start in words:
            path = [verb]
            while path[-1] is not node and path[-1] in self._parents:
                path.append(self._parents[path[-1]])
            inner = next((n for n in path[:-1] if n.label == "PRN"), path[max(len(path) - 2, 0)])
            words -= set(range(inner.start, inner.end))
        return words

    def _pieces(self, pointer: str, role: str, verb: Tree) -> list[tuple[str, set[int]]]:
        """Split a chain into the argument proper and the pronouns that refer to it."""
        nodes = [self._node(part) for part in re.split("[*,;]", pointer)]
        nodes = [n for n in nodes if not n.is_empty] or [self._antecedent(n) for n in nodes]
        pronouns = [node for node in nodes if node.label.startswith(("WH", "WDT", "WP"))]
        if len(pronouns) == len(nodes):
            pronouns = []
        referring = {word for node in pronouns for word in self._words(node, verb)}
        proper = {word for node in nodes for word in self._words(node, verb)} - referring
        return [(role, proper), (f"R-{role}", referring)]

    def resolve(self, instance: Instance) -> Proposition | None:
        """The instance in words, or None if its pointers do not fit this tree."""
        labels = []
        for text in instance.labels.split():
            match = _LABEL.match(text)
            if match is None:
                message = f"{text!r} is not a pointer with a label, such as 0:2*17:0-ARG1"
                raise InputError(message, instance.path, instance.line)
            labels.append((match[1], match[2].upper()))
        try:
            verb = self._terminals[instance.terminal]
            pieces = [p for pointer, role in labels for p in self._pieces(pointer, role, verb)]
        except IndexError, KeyError:
            return None
        if verb.is_empty:
            return None
        particles = {word for role, words in pieces if role == "REL" for word in words}
        taken, arguments = {verb.start} | particles, []
        for role, words in pieces:
            for number, (start, end) in enumerate(_runs(words - taken)):
                continues = number > 0 and not role_piece(role)
                arguments.append((f"C-{role}" if continues else role, start, end))
            taken |= words
        arguments.sort(key=lambda argument: argument[1])
        return Proposition(verb.start, instance.sense, tuple(arguments), tuple(sorted(particles)))
