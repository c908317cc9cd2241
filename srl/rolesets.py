"""PropBank frame files: which senses a lemma has, and what each sense's numbered roles mean."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ccg.errors import InputError
from ccg.files import StrPath

# Examples are most of a file, and in PropBank's own release some are not well-formed.
_EXAMPLE = re.compile(rb"<example(?:\s[^>]*)?(?<!/)>.*?</example>", re.DOTALL)


class Roleset(NamedTuple):
    id: str  # "give.01"
    name: str  # "transfer"
    aliases: tuple[tuple[str, str], ...]  # (lemma, "v" | "n" | "j" | ... | "" if not given)
    roles: dict[str, str]  # {"ARG0": "giver"}; the numbered roles and ARGA


def read_rolesets(folder: StrPath) -> dict[str, Roleset]:
    """Read every `.xml` file in or below `folder`, and return the rolesets by id."""
    rolesets: dict[str, Roleset] = {}
    for path in sorted(Path(folder).rglob("[!.]*.[xX][mM][lL]")):
        for roleset in _read_file(path):
            rolesets.setdefault(roleset.id, roleset)
    if not rolesets:
        raise InputError("found no rolesets; name a folder of PropBank .xml frame files", folder)
    return rolesets


def _read_file(path: Path) -> Iterator[Roleset]:
    try:
        xml = _EXAMPLE.sub(lambda match: b"\n" * match[0].count(b"\n"), path.read_bytes())
        frameset = ElementTree.fromstring(xml)
    except ElementTree.ParseError as error:
        cause = str(error).partition(":")[0]
        message = f"this is not well-formed XML ({cause}); mend or remove the file"
        raise InputError(message, path, error.position[0]) from None
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}; check the path", path) from None
    for predicate in frameset.iter("predicate"):
        for roleset in predicate.iter("roleset"):
            name = roleset.get("id", "").strip()
            if not name:
                raise InputError("a <roleset> has no id; give it one, such as give.01", path)
            # Releases before 3.0 have no aliases, only the predicate's own lemma.
            aliases = [(a.text or "", a.get("pos", "")) for a in roleset.iterfind("aliases/alias")]
            aliases = aliases or [(predicate.get("lemma", ""), "")]
            yield Roleset(
                name,
                roleset.get("name", "").strip(),
                tuple(dict.fromkeys(("_".join(a.split()), pos) for a, pos in aliases if a.strip())),
                {
                    f"ARG{number}": " ".join(role.get("descr", "").split())
                    for role in roleset.iterfind("roles/role")
                    if (number := role.get("n", "").strip().upper()).isdigit() or number == "A"
                },
            )
