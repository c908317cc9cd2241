"""AUTO, CCGbank's format: a header line and then a tree on one line, for each sentence."""

import re
from collections.abc import Iterator

from ccg.base.files import StrPath, read_lines
from ccg.derivation import Derivation, Parse
from ccg.errors import InputError
from ccg.formats.layout import field
from ccg.grammar.analysis import FRAGMENTS

_ID = re.compile(r"ID=([^\s,]*)")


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
                derivation = Derivation.from_auto(line)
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
    return f"{header}\n{tree.to_auto()}\n"
