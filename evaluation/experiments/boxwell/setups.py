"""The ways to get instances from a chart: the paper's, our default, and the steps between them."""

import gc
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ccg import Grammar, Parser
from srl.brutus.edges import Joined
from srl.brutus.roles import BY_SHARE, Instances

# The reproduction has its own seed lexicon and grammar, which do not follow the bundled ones.
LEXICON = Path(__file__).parent / "data" / "seed.lexicon"
GRAMMAR = Grammar.load(LEXICON.with_suffix(".grammar"))


@cache
def _parser(penalty: bool, dead_ends: bool) -> Parser:
    text = GRAMMAR.text + "normal-form penalty 1\n" * penalty
    return Parser(Grammar(text), dead_ends=dead_ends)


def forget_parsers() -> None:
    """Free their tables, which wide lattices without normal form grow to a gigabyte."""
    _parser.cache_clear()
    gc.collect()  # a grammar and its caches refer to each other


class Setup(NamedTuple):
    """Which charts a model learns from, and how it reads them."""

    penalty: bool  # whether normal form is a penalty, in training and in testing
    dead_ends: bool
    instances: Instances

    def parser(self, *, training: bool = False) -> Parser:
        return _parser(self.penalty, self.dead_ends and training)

    def weighing(self, **changes: Joined | bool | None) -> Setup:
        return self._replace(instances=self.instances._replace(**changes))  # type: ignore[arg-type]


EVERY_EDGE, DEFAULT = "every edge", "default"
PAPERS = Setup(True, True, Instances(Joined.WORDS, heads_alone=True))
OURS = Setup(False, False, BY_SHARE)
SETUPS = frozendict({EVERY_EDGE: PAPERS, DEFAULT: OURS})

_CHANGES = frozendict(
    {
        "normal form is a constraint": lambda setup: setup._replace(penalty=False),
        "no edges outside whole parses": lambda setup: setup._replace(dead_ends=False),
        "each predicate and word weigh 1 in all": lambda setup: setup.weighing(per_pair=True),
        "weights are shares of the derivations": lambda setup: setup._replace(
            dead_ends=False  # which no derivation has
        ).weighing(every_edge=None, per_pair=False),
        "linked words of a span bear its role": lambda setup: setup.weighing(heads_alone=False),
    }
)


def ladder() -> dict[str, tuple[Setup, Setup]]:
    """For each change, the paper's setup with it alone, and with it and all before it."""
    steps, reached = {}, PAPERS
    for name, change in _CHANGES.items():
        reached = change(reached)
        steps[name] = change(PAPERS), reached
    return steps


# The paper does not say which words an edge gives instances for.
READINGS = frozendict(
    {
        "if the word heads its child": PAPERS.weighing(every_edge=Joined.HEAD),
        "if both head their children": PAPERS.weighing(every_edge=Joined.HEADS),
    }
)


def variants() -> dict[str, Setup]:
    """Every setup that is tried on gold supertags alone, by a name for its rows."""
    found = [*(setup for pair in ladder().values() for setup in pair), *READINGS.values()]
    return {name_of(setup): setup for setup in found if setup not in SETUPS.values()}


def name_of(setup: Setup) -> str:
    return next((name for name, known in SETUPS.items() if known == setup), repr(setup))
