"""The best set of arguments for one predicate, under the constraints of Punyakanok et al. 2008."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from srl.sentence import Frame
from supertag.roles import role_number, role_piece

_TOLERANCE = 0.01  # a corpus obeys a constraint if slips this rare are all that break it


class Option(NamedTuple):
    """A possible argument: words `first` to `last`, and what choosing it gains or loses."""

    first: int
    last: int
    role: str
    gain: float
    head: int = -1
    score: float = 0.0


def _is_core(role: str) -> bool:
    return bool(role_number(role) and not role_piece(role))


class Constraints(NamedTuple):
    """The optional constraints. Arguments never overlap."""

    unique: bool  # no core role twice
    continuation: bool  # C-X needs an earlier X
    reference: bool  # R-X needs an X

    @classmethod
    def learn(cls, frames: Iterable[Frame]) -> Constraints:
        """Keep the constraints that these frames obey."""
        cases: Counter[str] = Counter()
        slips: Counter[str] = Counter()
        for frame in frames:
            roles = [argument.role for argument in frame.arguments]
            for i, role in enumerate(roles):
                if role.startswith("C-"):
                    name, slip = "continuation", role[2:] not in roles[:i]
                elif role.startswith("R-"):
                    name, slip = "reference", role[2:] not in roles
                elif _is_core(role):
                    name, slip = "unique", role in roles[:i]
                else:
                    continue
                cases[name] += 1
                slips[name] += slip
        return cls(*(slips[name] <= _TOLERANCE * cases[name] for name in cls._fields))

    def needs(self, role: str) -> str | None:
        """The base that a piece with this role needs."""
        bound = {"C-": self.continuation, "R-": self.reference}.get(role[:2])
        return role[2:] if bound else None

    def once(self, role: str) -> bool:
        return self.unique and _is_core(role)


class Decoder:
    """An exact dynamic program over options from left to right."""

    def __init__(self, constraints: Constraints, roles: Iterable[str]) -> None:
        bits: dict[str | None, int] = {None: 0}
        self._rules = {}
        for role in roles:
            base = constraints.needs(role)
            own, needed = (bits.setdefault(name, 1 << len(bits)) for name in (role, base))
            once = own if constraints.once(role) else 0
            earlier = needed if role.startswith("C-") else 0
            self._rules[role] = own, once, earlier, needed

    def __call__(self, options: Sequence[Option]) -> Sequence[Option]:
        """Choose among `options`, which are in order of `first`, for the greatest total gain."""
        rules, useful = self._rules, [option for option in options if option.gain > 0]
        # An option that loses is worth having only as the base of a piece that gains.
        bases = watched = 0
        for option in useful:
            bases |= rules[option.role][3]
            watched |= rules[option.role][1] | bases
        if bases:
            useful = [o for o in options if o.gain > 0 or rules[o.role][0] & bases]
        # A state is (the last word taken, the roles seen, the bases needed).
        best: dict[tuple[int, int, int], tuple[float, tuple[Option, ...]]] = {(-1, 0, 0): (0, ())}
        for option in useful:
            own, once, earlier, needed = rules[option.role]
            for (last, seen, owed), (total, chosen) in list(best.items()):
                if last < option.first and not seen & once and seen & earlier == earlier:
                    state = option.last, seen | own & watched, owed | needed
                    if state not in best or best[state][0] < total + option.gain:
                        best[state] = total + option.gain, (*chosen, option)
        return max(found for (_, seen, owed), found in best.items() if not owed & ~seen)[1]
