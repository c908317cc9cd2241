"""AUTO, CCGbank's format: a header line and then a tree on one line, for each sentence."""

import re
from collections.abc import Iterator

from ccg.base.files import StrPath, read_lines
from ccg.category import Category
from ccg.derivation import Derivation, Parse
from ccg.errors import InputError
from ccg.grammar.analysis import FRAGMENTS

_NODE = re.compile(
    r"\s*(?:\(<T\s+(\S+)\s+(\d)\s+(\d)>|\(<L\s+(\S+)\s+(\S+)\s+\S+\s+(\S+)\s+\S+?\s*>\)|(\)))"
)
_ID = re.compile(r"ID=([^\s,]*)")
_NO_POS = "POS"  # what other parsers write too
_TYPOS = {"((S[b]\\NP)/NP)/": "(S[b]\\NP)/NP"}  # in CCGbank itself


def field(text: str | None) -> str:
    """Text as one field of a format that splits on white space."""
    return "_".join((text or "").split()) or "_"


def from_auto(line: str) -> Derivation:
    line, at = line.strip(), 0
    stack: list[tuple[str, int, int, list[Derivation]]] = [("", 0, 1, [])]
    while at < len(line):
        if not (match := _NODE.match(line, at)) or (match[7] and len(stack) == 1):
            raise InputError(
                f"this is not an AUTO tree: cannot read '{line[at : at + 40].strip()}'"
            )
        at = match.end()
        if match[1]:
            stack.append((match[1], int(match[2]), int(match[3]), []))
        elif match[4]:
            category = Category.parse(_TYPOS.get(match[4], match[4]))
            stack[-1][3].append(Derivation.leaf(category, match[6], match[5]))
        else:
            name, head, arity, children = stack.pop()
            if len(children) != arity:
                raise InputError(f"{name} should have {arity} children, but has {len(children)}")
            stack[-1][3].append(
                Derivation(_TYPOS.get(name, name), children, None, head * (arity > 1))
            )
    if len(stack) > 1:
        raise InputError("this AUTO tree lacks a ')'; keep each tree whole and on one line")
    if len(stack[0][3]) != 1:
        raise InputError(f"an AUTO line holds one tree, not {len(stack[0][3])}")
    return stack[0][3][0]


def read_entries(path: StrPath) -> Iterator[tuple[str, Derivation | None]]:
    """Each sentence's id and tree; None where a header has no tree, as for a failed parse."""
    name, count = None, 0
    for number, line in read_lines(path):
        line = line.strip()
        if header := _ID.match(line):
            if name is not None:
                yield name, None
            name, count = header[1], count + 1
        elif line and not line.startswith("#"):
            try:
                derivation = from_auto(line)
            except InputError as error:
                raise InputError(error.message, path, number) from None
            count += name is None
            yield name or str(count), derivation
            name = None
    if name is not None:
        yield name, None


def read_auto(path: StrPath) -> Iterator[tuple[str, Derivation]]:
    """Each tree with its id, which is its number where the file has no headers."""
    return ((name, tree) for name, tree in read_entries(path) if tree is not None)


def to_auto(derivation: Derivation) -> str:
    parts, stack = [], [derivation]  # type: list[str], list[Derivation | None]
    while stack:
        node = stack.pop()
        if node is None:
            parts.append(")")
        elif node.children:
            parts.append(f"(<T {node.category} {node.head} {len(node.children)}>")
            stack += [None, *reversed(node.children)]
        else:
            pos = field(node.pos or _NO_POS)
            parts.append(f"(<L {node.category} {pos} {pos} {field(node.word)} {node.category}>)")
    return " ".join(parts)


def auto_entry(parse: Parse, number: int, parses: int) -> str:
    header = f"ID={field(parse.id or str(number))} PARSER=rolecall NUMPARSE={parses}"
    if parse.status:
        header += f" STATUS={','.join(parse.status.names)}"
    if not parse.fragments:
        return f"{header}\n\n"
    *rest, tree = parse.fragments
    if not parse.spanning and not rest:
        tree = Derivation(FRAGMENTS, [tree])
    for fragment in reversed(rest):
        tree = Derivation(FRAGMENTS, [fragment, tree])
    return f"{header}\n{to_auto(tree)}\n"
