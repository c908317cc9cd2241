"""Set cover: choose the fewest variables so that each constraint has a chosen one.

Both of the minimisation programs come down to this.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

lazy import pulp

Constraint = frozenset[int]


class Cover(NamedTuple):
    """Variables that meet every constraint."""

    chosen: set[int]
    bound: int  # no cover is smaller than this


def solve_cover(constraints: Iterable[Constraint], time_limit: float) -> Cover:
    """Find a cover greedily, then let HiGHS improve on it for `time_limit` seconds, if any."""
    forced, rest = _shrink(constraints)
    cover = Cover(_greedy(rest), _disjoint(rest))
    if time_limit > 0 and len(cover.chosen) > cover.bound:
        cover = _integer_program(rest, cover, time_limit)
    return Cover(forced | cover.chosen, len(forced) + cover.bound)


def _shrink(constraints: Iterable[Constraint]) -> tuple[set[int], list[Constraint]]:
    """Take out the forced variables, with the constraints that they or another constraint meet."""
    distinct = dict.fromkeys(constraints)
    if frozenset() in distinct:
        raise ValueError("a constraint with no variables cannot be met")
    forced = {min(constraint) for constraint in distinct if len(constraint) == 1}
    kept: list[Constraint] = []
    by_largest: dict[int, list[Constraint]] = defaultdict(list)
    for constraint in sorted(filter(forced.isdisjoint, distinct), key=len):
        if not any(other <= constraint for v in constraint for other in by_largest.get(v, ())):
            kept.append(constraint)
            by_largest[max(constraint)].append(constraint)
    return forced, kept


def _disjoint(constraints: list[Constraint]) -> int:
    """Count constraints that share no variable: each needs one of its own."""
    used: set[int] = set()
    count = 0
    for constraint in constraints:
        if used.isdisjoint(constraint):
            used |= constraint
            count += 1
    return count


def _greedy(constraints: list[Constraint]) -> set[int]:
    """Keep taking the variable that meets the most constraints, then drop those not needed."""
    meets: dict[int, list[int]] = defaultdict(list)
    for row, constraint in enumerate(constraints):
        for variable in constraint:
            meets[variable].append(row)
    met = [0] * len(constraints)
    taken = []
    queue = sorted((-len(rows), variable) for variable, rows in meets.items())
    while queue:
        expected, variable = heapq.heappop(queue)
        gain = sum(not met[row] for row in meets[variable])
        if gain == -expected:
            taken.append(variable)
            for row in meets[variable]:
                met[row] += 1
        elif gain:
            heapq.heappush(queue, (-gain, variable))
    chosen = set(taken)
    for variable in reversed(taken):
        if all(met[row] > 1 for row in meets[variable]):
            chosen.remove(variable)
            for row in meets[variable]:
                met[row] -= 1
    return chosen


def _integer_program(constraints: list[Constraint], start: Cover, time_limit: float) -> Cover:
    problem = pulp.LpProblem("cover", pulp.LpMinimize)
    variables = {
        number: problem.add_variable(f"g{number}", cat="Binary")
        for number in sorted(frozenset().union(*constraints))
    }
    problem += pulp.lpSum(variables.values())
    for constraint in constraints:
        problem += pulp.lpSum(variables[number] for number in sorted(constraint)) >= 1
    columns = [int(variable.name[1:]) for variable in problem.variables()]
    for number, variable in variables.items():
        variable.setInitialValue(int(number in start.chosen))
    problem.solve(pulp.HiGHS(msg=False, timeLimit=time_limit, gapRel=0, warmStart=True))
    # HiGHS's bound tells how near a time-out came.
    highs: Any = problem.solverModel
    values = highs.getSolution().col_value
    found = {number for number, value in zip(columns, values, strict=True) if value > 0.5}
    if len(found) >= len(start.chosen) or any(map(found.isdisjoint, constraints)):
        found = start.chosen
    return Cover(found, math.ceil(max(highs.getInfo().mip_dual_bound - 1e-6, start.bound)))
