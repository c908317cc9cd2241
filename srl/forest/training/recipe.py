"""The settings of training, chosen on training data. None depends on a corpus's language."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from srl.forest.settings import Architecture, Decoding


@dataclass(frozen=True)
class Recipe:
    """What only training reads. A saved model holds none of it."""

    # Regularisation.
    dropout: float = 0.28
    recurrent_dropout: float = 0.15
    word_dropout: float = 0.25
    column_dropout: float = 0.5  # sentences whose POS and morphology must be guessed
    swaps: float = 0.4  # the share of content words that are swapped for others of their kind
    decay: float = 0.1

    # Optimisation.
    passes: int = 30
    examples: float = 1.5  # words of examples in the first pass, for each word of the corpus
    batch: int = 700  # words
    shards: int = 2  # parts of a batch that threads share; `jobs` must not change the model
    rate: float = 0.004
    embedding_rate: float = 10  # these two multiply `rate`
    sparse_rate: float = 40
    tag_weight: float = 0.5  # of the losses on tags, predicates and senses; roles weigh 1


class Settings(NamedTuple):
    architecture: Architecture
    decoding: Decoding
    recipe: Recipe

    def change(self, **changes: Any) -> Settings:
        """Set fields of any of the three parts."""
        parts = [replace(p, **{k: changes.pop(k) for k in vars(p) if k in changes}) for p in self]
        if changes:
            raise TypeError(f"there is no setting {min(changes)!r}")
        return Settings(*parts)  # type: ignore[arg-type]


DEFAULTS = Settings(Architecture(), Decoding(), Recipe())


def for_corpus(words: int, spans: bool) -> Settings:
    """For a small network that learns from a corpus alone."""
    large = DEFAULTS.change(batch=min(max(words // 100, 300), 700))
    if words > 100_000:
        # By now the sparse features add nothing to spans but time.
        return large.change(sparse_rows=0, sparse=0, dropout=0.24, swaps=0.15) if spans else large
    if words > 30_000:
        return large.change(sparse_rows=1 << 16, threshold=0.35)
    # A small corpus gets two small networks, whose errors partly cancel.
    return DEFAULTS.change(
        embedding=64,
        hidden=48,
        pair_hidden=32,
        layers=2,
        members=2,
        shards=1,
        sparse=0.35,
        sparse_rows=min(16 * words, 1 << 15),
        dropout=0.3,
        word_dropout=0.4,
        column_dropout=0.2,
        swaps=0.6,
        decay=0.3,
        passes=64,
        batch=min(max(words // 40, 100), 500),
        rate=0.008,
        threshold=0.31,
    )
