"""Damage changes a sentence's words, and never who did what."""

import numpy as np

from srl.forest.training.damage import Damage, splice
from srl.sentence import Argument, Frame, Sentence
from tests.srl.forest.test_model import CORPUS


def test_a_splice_moves_every_word_number():
    arguments = Argument("A0", 0, 2, 1), Argument("A1", 4, 6, 5)
    sentence = Sentence(
        tuple("abcdef"), predicates=(2,), frames=(Frame(2, "c.01", arguments, (3,)),)
    )
    longer = splice(sentence, 2, 2, Sentence(("x", "y")))
    assert "".join(longer.words) == "abxycdef" and longer.predicates == (4,)
    assert longer.frames == (
        Frame(4, "c.01", (Argument("A0", 0, 4, 1), Argument("A1", 6, 8, 7)), (5,)),
    )
    assert splice(longer, 2, 4) == sentence
    assert splice(sentence, 4, 6).frames[0].arguments == arguments[:1]


def test_every_kind_of_damage_keeps_the_roles():
    damage, rng, seen = Damage(CORPUS, 1), np.random.default_rng(0), set()
    for old in CORPUS * 12:
        new = damage(old, rng)
        assert len(new.words) == len(new.pos) and all(new.words)
        for before, after in zip(old.frames, new.frames, strict=True):
            assert old.pos[before.predicate] == new.pos[after.predicate]
            kept = [(a.role, new.pos[a.head]) for a in after.arguments if a.start <= a.head < a.end]
            assert kept == [
                (a.role, old.pos[a.head])
                for a in before.arguments
                if old.pos[a.head] != "DT" or len(kept) == len(before.arguments)
            ]
        text = " ".join(new.words)
        kinds = {"upper": text.isupper(), "lower": text.islower(), "title": text.istitle()}
        kinds |= {"unmarked": new.words[-1].isalpha(), "long": len(new.words) > len(old.words)}
        seen |= {kind for kind, found in kinds.items() if found}
    assert len(seen) == 5
