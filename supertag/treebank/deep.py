"""Chen and Rambow's deep roles and subcategorisation, for a CCG category."""

from functools import cache
from typing import NamedTuple

from ccg import Category
from supertag.treebank.convert import is_modifier


class DeepFrame(NamedTuple):
    """A category's arguments, with its transformations undone."""

    roles: tuple[str, ...]  # of each slot, slot 1 (the innermost) first
    subcat: str  # such as "NP0 NP1 PP2"


def _name(argument: Category) -> str:
    """A predicate such as S[to]\\NP is a clause, as it is in the treebank."""
    target = argument.target
    return "ADJP" if target.feature == "adj" else target.name


@cache
def deep_frame(category: Category | str) -> DeepFrame:
    """Undo the passive, inversion, fronting and dative shift.

    Role "0" is the logical subject, "1" the direct object, and obliques count from "2". In a
    modifier, "mod" is the modified phrase and "-" an argument that it passes on.
    """
    category = Category.parse(category)
    arguments, slashes, roles = category.arguments, {}, {}
    while not category.is_atom and not is_modifier(category):
        slashes[category.arity - 1] = category.slash  # outermost first: the order of the words
        category = category.result
    frame = []
    if not category.is_atom:
        roles = dict.fromkeys(range(category.arity), "-") | {category.arity - 1: "mod"}
        frame = [f"{_name(category.argument)}*"]
    nouns = [slot for slot in slashes if arguments[slot].is_atom and _name(arguments[slot]) == "NP"]
    objects = sorted(slashes, key=lambda slot: slashes[slot] == "\\")
    if category.is_atom and category.name == "S":
        subjects = [slot for slot in reversed(nouns) if slashes[slot] == "\\"] or nouns
        frame = ["NP0"]
        if subjects:
            objects.remove(subjects[0])
            if category.feature == "pss":
                objects.insert(0, subjects[0])
            else:
                roles[subjects[0]] = "0"
    dative = len(objects) > 1 and objects[0] in nouns and objects[1] in nouns
    if dative:
        objects[:2] = objects[1], objects[0]
    number = 0
    for place, slot in enumerate(objects):
        name = "PP" if dative and place == 1 else _name(arguments[slot])
        number = max(number + 1, 2 if name == "PP" else 1)
        roles[slot] = str(number)
        frame.append(f"{name}{number}")
    return DeepFrame(tuple(roles[slot] for slot in range(len(arguments))), " ".join(frame))
