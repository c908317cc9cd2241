import random
from dataclasses import replace

from srl.sentence import Argument, Frame, Sentence, join_parts, span_text


def test_parts_and_their_joining_are_inverses():
    rng = random.Random(0)
    for _ in range(50):
        parts, text = [], " " * rng.randrange(3)
        for number in range(1, rng.randint(3, 5)):
            words, offsets = tuple(rng.choices(["a", "aa", "b"], k=rng.randint(1, 5))), []
            for word in words:
                offsets.append((len(text), len(text) + len(word)))
                text += word + " " * rng.randint(1, 2)
            last = len(words) - 1
            arguments = (Argument("A0", 0, last + 1, last, 0.5, "x"), Argument("A1", head=0))
            frames = (Frame(last, "a.01", arguments, (0,), "a", "verb", 0.9),) * rng.randrange(2)
            part = Sentence(
                words,
                f"d:{number}",
                lemmas=words,
                predicates=(last,) * len(frames),
                frames=frames,
                text=text[offsets[0][0] : offsets[-1][1]],
                offsets=tuple(offsets),
                error=rng.choice([None, "too long; split it"]),
            )
            parts.append(part)
        whole = join_parts(Sentence((), "d", text=text), parts)
        assert whole.parts() == parts
        assert [whole.words[f.predicate] for f in whole.frames] == [
            part.words[-1] for part in parts if part.frames
        ]
        assert {part.error for part in replace(whole, error="bad").parts()} == {"bad"}


def test_offsets_that_do_not_fit_the_text_are_not_trusted():
    sentence = Sentence(("a", "b"), text="x  y", offsets=((0, 1), (3, 4)))
    assert span_text(sentence, 0, 2) == "a b"
