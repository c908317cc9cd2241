"""The method's settings. They are the same for every language, and were chosen on training data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # Sizes.
    embedding: int = 128
    hidden: int = 96  # each direction of each sentence layer
    layers: int = 3
    pair_hidden: int = 64  # each direction of the layer that runs once for each predicate
    bilinear: int = 24  # span and dependency scorers
    sense: int = 32
    sparse_rows: int = 1 << 15
    reach: int = 100  # no argument lies more words than this from its predicate

    members: int = 1  # networks whose scores are averaged

    # The chart.
    beam: float = 0.1  # a category enters the lattice if it is this likely, relative to the best
    wide_beam: float = 0.01  # in training, some sentences explore down to this
    exploration: float = 0.25
    lattice_width: int = 6
    budget: int = 30_000  # edges in a sentence's forest

    # Parts that an ablation can switch off.
    forest: bool = True
    sparse: bool = False

    # Regularisation.
    dropout: float = 0.25
    recurrent_dropout: float = 0.15
    word_dropout: float = 0.2
    sparse_dropout: float = 0.5
    forest_dropout: float = 0.2
    decay: float = 0.05

    # Training.
    passes: int = 20
    batch: int = 700  # words
    rate: float = 0.004
    embedding_rate: float = 10  # these two multiply `rate`
    sparse_rate: float = 6
    tag_weight: float = 0.5
    syntax_weight: float = 0.3
    supertag_weight: float = 0.3

    # An argument is worth giving if it is likelier than about half the F1 (expected-F1 decoding).
    threshold: float = 0.36

    @classmethod
    def for_corpus(cls, words: int) -> "Settings":
        """Size the model to the corpus: a small one gets several small networks."""
        if words > 60_000:
            return cls()
        return cls(
            hidden=64,
            layers=2,
            members=4,
            sparse=True,
            dropout=0.35,
            word_dropout=0.4,
            decay=0.3,
            passes=24,
            batch=max(100, min(words // 40, 500)),
            rate=0.008,
            sparse_rate=15,
        )
