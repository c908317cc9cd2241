"""Tokenisers of model format 1, whose rules for sentence ends read lists of words."""

from typing import Any

import numpy as np

from srl.tokenizer import kernels as k
from srl.tokenizer.habits import Habits
from srl.tokenizer.lexicon import add_listed, build, habit_entries, listed_abbreviations, set_field


def lexicon_of_format_1(habits: Habits, state: dict[str, Any]) -> np.ndarray:
    """The lists as a lexicon, with which the prior odds split about as those rules did."""
    entries = habit_entries(habits)
    set_field(entries, state["vocabulary"], k.FREQUENCY, 2, 2)
    set_field(entries, state["starters"], k.CAPITALISED, 3, 1)
    set_field(entries, state["starters"], k.FIRST, 3, 7)
    set_field(entries, filter(str.isalpha, state["continuers"]), k.LAST, 3, 1)
    return build(add_listed(entries, listed_abbreviations(set(state["continuers"]))))
