"""The part of a corpus that a scorer does not learn from, and its score there."""

from collections.abc import Sequence

from srl.forest.decoding.calibration import HeldOut
from srl.forest.decoding.labelling import BatchLabeller
from srl.forest.inventory.vocabulary import PARTICLE, extent, length_batches
from srl.sentence import Sentence

_FOLDS = 25  # a scorer holds out one part in this many


def split(corpus: Sequence[Sentence], member: int) -> tuple[list[Sentence], list[Sentence]]:
    """(kept, held). Each member holds out another part, so together they see everything."""
    # Runs of sentences, because neighbours share their words and flatter the score.
    run = max(1, min(len(corpus) // (4 * _FOLDS), 40))
    parts: tuple[list[Sentence], list[Sentence]] = [], []
    for i, sentence in enumerate(corpus):
        parts[i // run % _FOLDS == _FOLDS - 1 - member].append(sentence)
    return parts


def judge(label: BatchLabeller, held: Sequence[Sentence]) -> HeldOut:
    spans = label.vocabulary.spans
    scores, right, predicates, total = [], [], [], 0
    for batch in length_batches(held, 1000):
        sentences = [held[i] for i in batch]
        words = label.vocabulary.encode(sentences)
        chances = label.predicate_chances([scorer.read(words) for scorer in label.scorers])
        for start, sentence, frames in zip(words.starts, sentences, label(sentences), strict=False):
            predicates += [float(chances[start + f.predicate]) for f in sentence.frames]
            gold = {(f.predicate, *a) for f in sentence.frames for a in extent(f, spans)}
            total += sum(item[-1] != PARTICLE for item in gold)
            for frame in frames:
                for argument, item in zip(frame.arguments, extent(frame, spans), strict=False):
                    scores.append(argument.score or 0)
                    right.append((frame.predicate, *item) in gold)
    return HeldOut(scores, right, predicates, total)
