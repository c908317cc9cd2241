"""The grammar as integer tables, which grow as the kernels meet new pairs of states.

The closure of a large category set under composition is too big to work out ahead, and most of
it is never used. So a kernel lists the pairs that it lacks, `RuleTable.learn` asks the grammar,
and the kernel carries on. No result depends on the numbers that states happen to get.
"""

import json
import zlib
from functools import cache

import numpy as np

from ccg.base.arrayfile import Arrays, are_finite, are_indices, is_array, require
from ccg.category import MAX_LENGTH, Category
from ccg.grammar.grammar import Grammar
from ccg.grammar.normal_form import (
    Form,
    State,
    allows,
    binary_states,
    is_phrase,
    leaf_state,
    unary_states,
)
from ccg.grammar.rules import COMBINATORS, Rule
from ccg.grammar.signs import Recipe, Sign
from ccg.grammar.steps import Step, cancelled
from ccg.parsing import kernels

# Two states can combine only if their masks share a bit. Commonly cancelled categories have bits
# of their own; the rest share, which costs only a look-up that finds nothing.
_MARK_RULES = (Rule.RIGHT_PUNCTUATION, Rule.LEFT_PUNCTUATION)
_OWN_BITS = {
    key: bit
    for bit, key in enumerate(
        [f"{rule.symbol} " for rule in (*_MARK_RULES, Rule.CONJUNCTION, Rule.BINARY)]
        + [f"{rule} {y}" for rule in "><&" for y in ("N", "NP", "S", "S\\NP")]
        + [f"{rule} {y}" for rule in (">B", "<Bx") for y in ("S", "S\\NP")]
        + ["> PP", ">B NP", ">B PP", ">B2 S\\NP", "<Bx2 S\\NP", "<B S\\NP", "> S/NP"]
    )
}
_ROOT_COST, _PHRASE_COST, _LAST_RESORT_COST = 4, 5, 7  # any one fragment is cheaper than two
# Raise this when the same grammar file would give other tables; saved ones are then passed over.
_VERSION = 1


@cache
def _bit(rule: Rule, shared: Category | None) -> int:
    key = f"{rule.symbol} {shared or ''}"
    others = 63 - len(_OWN_BITS)
    return 1 << _OWN_BITS.get(key, len(_OWN_BITS) + zlib.crc32(key.encode()) % others)


class _Rows:
    """An array that rows are appended to. They wait in a list until the array is asked for."""

    def __init__(self, shape: tuple[int, ...], dtype: type) -> None:
        self._array: np.ndarray = np.zeros(shape, dtype)
        self._size = 0
        self._waiting: list = []

    def extend(self, rows: list) -> int:
        """Return the number of the first new row."""
        self._waiting += rows
        self._size += len(rows)
        return self._size - len(rows)

    def reset(self, rows: np.ndarray) -> None:
        self._array, self._size, self._waiting = np.array(rows, self._array.dtype), len(rows), []

    def copy(self) -> np.ndarray:
        return self.array[: self._size].copy()

    @property
    def array(self) -> np.ndarray:
        if self._waiting:
            if self._size > len(self._array):
                self._array = np.resize(self._array, (2 * self._size, *self._array.shape[1:]))
            self._array[self._size - len(self._waiting) : self._size] = self._waiting
            self._waiting = []
        return self._array


class RuleTable:
    """One thread's tables. State 0 is the goal, and step 0 glues a fragment to it."""

    def __init__(self, grammar: Grammar, saved: Arrays | None = None) -> None:
        self.grammar = grammar
        self.categories: list[Category] = []
        self._category_ids: dict[Category, int] = {}
        self._states: list[State | None] = [None]
        self._state_ids: dict[State, int] = {}
        self._recipe_ids: dict[Recipe, int] = {}
        self._leaves: dict[Category, tuple[int, int]] = {}
        self._inventory: tuple[object, np.ndarray] = None, np.empty(0)  # the last one asked for
        self._bits = cache(self._find_bits)
        self._state_rows = _Rows((1024, 9), np.int64)
        self._steps = _Rows((1024, 3), np.int32)
        self.rules = _Rows((1024,), np.int8)
        self.penalties = _Rows((1024,), np.float32)
        self._recipes = _Rows((1024,), np.int32)
        self._pairs, self._pair_count = np.zeros((1 << 12, 2), np.int64), 0
        self._state_rows.extend([(0, 0, 0, 0, -1, 0, 0, -1, 0)])
        self._empty = self._recipe(Recipe((), ()))
        self._add_steps([(0, self._empty, False, Rule.GLUE, 0.0)])
        self._stamp = [_VERSION, zlib.crc32(grammar.text.encode())]
        if saved and saved["stamp"].tolist() == self._stamp:
            self._restore(saved)

    def _rows(self) -> dict[str, _Rows]:
        return {
            "state_rows": self._state_rows,
            "steps": self._steps,
            "rules": self.rules,
            "penalties": self.penalties,
            "recipes": self._recipes,
        }

    def save(self) -> Arrays:
        """What has been learned so far, as arrays that a new table can start from."""
        states = [
            (self._category_ids[sign.category], sign.variables, sign.filled, *history)
            for sign, *history in self._state_ids
        ]
        text = json.dumps([list(map(str, self.categories)), states], separators=(",", ":"))
        return {name: rows.copy() for name, rows in self._rows().items()} | {
            "stamp": np.array(self._stamp, np.int64),
            "states": np.frombuffer(text.encode(), np.uint8),
            "pairs": self._known_pairs(),
        }

    def _restore(self, saved: Arrays) -> None:
        names, states = json.loads(saved["states"].tobytes())
        self.categories = categories = list(map(Category.parse, names))
        self._category_ids = {category: i for i, category in enumerate(categories)}
        forms = list(Form)
        for category, variables, filled, form, *rest in states:
            sign = Sign(categories[category], tuple(variables), tuple(filled))
            state = State(sign, forms[form], *rest)
            self._state_ids[state] = len(self._states)
            self._states.append(state)
        require(self._fit(saved), "the parser's tables")
        for name, rows in self._rows().items():
            rows.reset(saved[name])
        self._insert(np.array(saved["pairs"], np.int64))

    def _fit(self, saved: Arrays) -> bool:
        """Whether every number in saved tables is that of a state, step, rule or recipe."""
        states, steps, pairs = saved["state_rows"], saved["steps"], saved["pairs"]
        size = len(steps)
        return (
            is_array(states, np.int64, len(self._states), 9)
            and is_array(steps, np.int32, size, 3)
            and is_array(pairs, np.int64, None, 2)
            and is_array(saved["recipes"], np.int32, None)
            and saved["rules"].shape == saved["penalties"].shape == (size,)
            and are_indices(saved["rules"], len(Rule))
            and are_finite(saved["penalties"])
            and are_indices(saved["recipes"], MAX_LENGTH * 2, -1)
            and are_indices(steps[:, kernels.RESULT], len(states))
            and are_indices(steps[:, kernels.RECIPE], len(saved["recipes"]))
            and are_indices(steps[:, kernels.RARE], 2)
            and are_indices(states[1:, kernels.CATEGORY], len(self.categories))
            and are_indices(states[:, kernels.UNARY_FIRST : kernels.ROOT_STEP], size + 1)
            and are_indices(states[:, kernels.ROOT_STEP], size, -1)
            and are_indices(states[:, kernels.GLUE_COST], _LAST_RESORT_COST + 1)
            and are_indices(pairs[:, 1] >> 32, size + 1)
            and are_indices((pairs[:, 1] >> 32) + (pairs[:, 1] & 0xFFFF), size + 1)
        )

    def arrays(self) -> kernels.Tables:
        return kernels.Tables(
            self._state_rows.array,
            self._steps.array,
            self._recipes.array,
            self._pairs,
            self.grammar.has_rare,
        )

    def leaf_steps(self, categories: tuple[Category, ...]) -> np.ndarray:
        """For each category, its step inside a sentence and as the first word."""
        if categories == self._inventory[0]:
            return self._inventory[1]
        for category in categories:
            if category not in self._leaves:
                slots = self.grammar.lexical(category)[1]
                recipe = self._recipes.extend([len(slots), *slots])
                states = [self._state(leaf_state(self.grammar, category, x)) for x in (False, True)]
                first = self._add_steps(
                    [(state, recipe, False, Rule.LEAF, 0.0) for state in states]
                )
                self._leaves[category] = first, first + 1
        steps = np.array([self._leaves[c] for c in categories], np.int32).reshape(-1, 2)
        self._inventory = categories, steps
        return steps

    def learn(self, keys: np.ndarray) -> None:
        """Enter the pairs that a kernel asked for."""
        new = []
        for key in set(keys.tolist()):
            left, right = self._states[key >> 32], self._states[key & 0xFFFFFFFF]
            assert left is not None and right is not None
            made = binary_states(self.grammar, left, right)
            new.append((key, self._enter(made) << 32 | len(made) if made else 0))
        self._insert(np.array(new, np.int64))

    def _known_pairs(self) -> np.ndarray:
        return self._pairs[self._pairs[:, 0] != 0]

    def _insert(self, pairs: np.ndarray) -> None:
        self._pair_count += len(pairs)
        if 4 * self._pair_count > len(self._pairs):
            pairs = np.vstack([self._known_pairs(), pairs])
            self._pairs = np.zeros((1 << (6 * len(pairs)).bit_length(), 2), np.int64)
        kernels.insert_pairs(self._pairs, pairs)

    def _enter(self, made: list[tuple[Step, State]]) -> int:
        return self._add_steps(
            [
                (self._state(state), self._recipe(s.recipe), s.rare, s.rule, s.penalty)
                for s, state in made
            ]
        )

    def _add_steps(self, steps: list[tuple[int, int, bool, Rule, float]]) -> int:
        """Each step is its resulting state, recipe, rarity, rule and penalty."""
        self.rules.extend([int(step[3]) for step in steps])
        self.penalties.extend([step[4] for step in steps])
        return self._steps.extend([step[:3] for step in steps])

    def _recipe(self, recipe: Recipe) -> int:
        if recipe not in self._recipe_ids:
            code = [len(recipe.values)]
            for sources in recipe.values:
                code += [len(sources), *sources]
            code += [len(recipe.fills), *(source for fill in recipe.fills for source in fill)]
            self._recipe_ids[recipe] = self._recipes.extend(code)
        return self._recipe_ids[recipe]

    def _state(self, state: State) -> int:
        if (number := self._state_ids.get(state)) is not None:
            return number
        category = state.sign.category
        if category not in self._category_ids:
            self._category_ids[category] = len(self.categories)
            self.categories.append(category)
        changes = unary_states(self.grammar, state)
        first = self._enter(changes)
        root, cost = -1, 0
        if is_phrase(state):
            cost = _LAST_RESORT_COST if category.arity > 1 else _PHRASE_COST
            if (penalty := self.grammar.root_penalty(category)) is not None:
                root, cost = (
                    self._add_steps([(0, self._empty, False, Rule.ROOT, penalty)]),
                    _ROOT_COST,
                )
        row = (*self._masks(state, 0), *self._masks(state, 1), self._category_ids[category])
        self._states.append(state)
        number = self._state_rows.extend([(*row, first, first + len(changes), root, cost)])
        self._state_ids[state] = number
        return number

    def _masks(self, state: State, side: int) -> tuple[int, int]:
        """Without and with the rare rules."""
        common = every = 0
        for rule, bit, rare in self._bits(state.sign.category, side):
            if allows(self.grammar, rule, state, side):
                common, every = common if rare else common | bit, every | bit
        return common, every

    def _find_bits(self, category: Category, side: int) -> list[tuple[Rule, int, bool]]:
        bits = [(rule, _bit(rule, None), False) for rule in _MARK_RULES]
        bits.append((Rule.COORDINATION, _bit(Rule.COORDINATION, category.conjunct.bare), False))
        for rule, lines in self.grammar.roles(category, side).items():
            shared = cancelled(rule, category, side) if rule in COMBINATORS else None
            bits.append((rule, _bit(rule, shared and shared.bare), lines[0].rare))
        return bits
