import random

import pytest

from srl.tokenizer import kernels as k
from srl.tokenizer.habits import Habits
from srl.tokenizer.lexicon import build, describe, habit_entries
from srl.tokenizer.reading import Reader

BITS = [*'.,!?:;()"“”-', "can", "not", "non", "vous", "Yahoo", "www", "é", "A", "12", "pm"]
CONTEXTS = ["a-a", "9-a", "a.a", "9,9", "a:a", 'a"a', "a!$", "9)$", "^(a", "^-a", "a-$", "a”$"]


@pytest.mark.parametrize("seed", range(12))
def test_the_kernel_cuts_chunks_as_the_cutter_does(seed):
    rng = random.Random(seed)
    habits = Habits(
        joined=set(rng.sample(CONTEXTS, seed // 2)),
        bound={"non-"},
        suffixes={"-vous"},
        units={"pm"},
        fused={"cannot": [3]},
        whole={"Yahoo!", ":)", "(12)", rng.choice([").", '."', "A-A"])},
    )
    reader = Reader(habits, build(habit_entries(habits)))
    chunks = ["".join(rng.choices(BITS, k=rng.randint(1, 4))) for _ in range(1500)]
    text = " ".join(chunks)
    found = [text[start:end] for start, end in reader.read(text)[:, [k.START, k.END]]]
    assert found == [word for chunk in chunks for word in reader.cutter.cut(chunk)]


@pytest.mark.parametrize("size", [0, 1, 40, 3000])
def test_the_lexicon_finds_each_word_whatever_its_case(size):
    rng = random.Random(size)
    words = sorted({"".join(rng.choices("abcdeäö", k=9)) for _ in range(size)})
    entries = [rng.randrange(1, 1 << 16) for _ in words]
    table = build(dict(zip(describe(words)[:, k.HASH].tolist(), entries, strict=True)))
    asked = [*map(str.upper, words), "absent"]
    assert describe(asked, table)[:, k.ENTRY].tolist() == [*entries, 0]
