"""PropBank frame files: a lemma's senses, what their numbered roles mean, and their examples."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ccg.base.files import StrPath, files_below, open_bytes
from ccg.errors import InputError
from srl.corpus.roles import make_frame
from srl.sentence import Argument, Sentence
from supertag.roles import role_number

# Examples are most of a file, and in PropBank's own release some are not well-formed.
_EXAMPLE = re.compile(rb"<example(?:\s[^>]*)?(?<!/)>.*?</example>", re.DOTALL)
_NO_ID = re.compile(rb"""<roleset\b(?![^>]*\sid\s*=\s*["']\s*[^\s"'])""")


class Roleset(NamedTuple):
    id: str  # "give.01"
    name: str  # "transfer"
    aliases: tuple[tuple[str, str], ...]  # (lemma, "v" | "n" | "j" | ... | "" if not given)
    roles: dict[str, str]  # {"ARG0": "giver"}; the numbered roles and ARGA


def read_rolesets(folder: StrPath) -> dict[str, Roleset]:
    """Read the `.xml` files in or below `folder`, or its `frames/`; return the rolesets by id."""
    rolesets: dict[str, Roleset] = {}
    for roleset, _ in _read_folder(folder, lambda example: False):
        rolesets.setdefault(roleset.id, roleset)
    if not rolesets:
        raise InputError("found no rolesets; name a folder of PropBank .xml frame files", folder)
    return rolesets


def read_examples(folder: StrPath) -> list[Sentence]:
    """The frame files' examples whose word numbers fit their text. Each has one frame.

    Their other predicates are unmarked, so `predicates` is None.
    """
    found = [
        sentence
        for roleset, element in _read_folder(folder, _well_formed)
        for example in element.iter("example")
        if (sentence := _example(example, roleset.id))
    ]
    if not found:
        message = "found no examples with word numbers; name a folder of PropBank 3.4's frame files"
        raise InputError(message, folder)
    return found


def shared_start(word: str, other: str) -> int:
    """How many letters two words begin with in common."""
    return sum(takewhile(bool, map(eq, word, other)))


def _well_formed(xml: bytes) -> bool:
    try:
        ElementTree.fromstring(xml)
    except ElementTree.ParseError:
        return False
    return True


def _example(example: Element, sense: str) -> Sentence | None:
    words, args = example.findtext("text", "").split(), list(example.iter("arg"))
    try:
        (rel,) = example.iter("rel")
        marked = sorted(map(int, rel.attrib["relloc"].split()))
        spans = [range(int(a.attrib["start"]), int(a.attrib["end"]) + 1) for a in args]
        roles = [a.attrib["type"] for a in args]
    except KeyError, ValueError:
        return None
    for places, element in [(marked, rel), *zip(spans, args, strict=True)]:
        inside = places and places[0] >= 0 and places[-1] < len(words)
        if not inside or sorted(words[i] for i in places) != sorted((element.text or "").split()):
            return None
    labels = [Argument(role, s.start, s.stop) for role, s in zip(roles, spans, strict=True)]
    predicate = max(marked, key=lambda i: shared_start(words[i].lower(), sense))
    frame = make_frame(predicate, sense, [*labels, *(Argument("V", i) for i in marked)])
    return Sentence(tuple(words), frames=(frame,))


def _read_folder(
    folder: StrPath, keep: Callable[[bytes], bool]
) -> Iterator[tuple[Roleset, Element]]:
    """Each roleset with its element, which holds the examples that `keep` accepts."""
    # A clone of propbank-frames has drafts and templates beside its frames.
    for path in _xml_files(Path(folder, "frames"), True) or _xml_files(Path(folder)):
        yield from _read_file(path, keep)


def _xml_files(place: Path, optional: bool = False) -> list[Path]:
    if optional and not place.is_dir():
        return []
    files = [place] if place.is_file() else files_below(place)
    return [path for path in files if path.suffix.lower() == ".xml"]


def _read_file(path: Path, keep: Callable[[bytes], bool]) -> Iterator[tuple[Roleset, Element]]:
    def kept(match: re.Match[bytes]) -> bytes:
        unclosed = b"<roleset" in match[0]  # dropping it would drop the rolesets that it runs over
        return match[0] if unclosed or keep(match[0]) else b"\n" * match[0].count(b"\n")

    with open_bytes(path) as file:
        xml = _EXAMPLE.sub(kept, file.read())
    try:
        frameset = ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        cause = str(error).partition(":")[0]
        message = f"this is not well-formed XML ({cause}); mend or remove the file"
        raise InputError(message, path, error.position[0]) from None
    except LookupError, ValueError:
        raise InputError("its encoding is not supported; save it as UTF-8", path, 1) from None
    for predicate in frameset.iter("predicate"):
        for roleset in predicate.iter("roleset"):
            name = roleset.get("id", "").strip()
            if not name:
                message = "a <roleset> has no id; give it one, such as give.01"
                bare = _NO_ID.search(xml)
                raise InputError(message, path, bare and 1 + xml.count(b"\n", 0, bare.start()))
            # Releases before 3.0 have no aliases, only the predicate's own lemma.
            aliases = [(a.text or "", a.get("pos", "")) for a in roleset.iterfind("aliases/alias")]
            aliases = aliases or [(predicate.get("lemma", ""), "")]
            found = Roleset(
                name,
                roleset.get("name", "").strip(),
                tuple(dict.fromkeys(("_".join(a.split()), pos) for a, pos in aliases if a.strip())),
                {
                    f"ARG{number}": " ".join(role.get("descr", "").split())
                    for role in roleset.iterfind("roles/role")
                    if (number := role_number(f"ARG{role.get('n', '').strip()}"))
                },
            )
            yield found, roleset
