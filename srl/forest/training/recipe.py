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
    damage: float = 0  # the share of sentences whose case, marks or spelling are changed
    encoder_dropout: bool = True  # as its own configuration has it
    decay: float = 0.1

    # Learning from a teacher.
    softness: float = 1  # the share of a target that is its probability, and not its best label
    gold: float = 0.12  # words of the corpus for each word of its text

    # Optimisation.
    passes: int = 30
    examples: float = 1.5  # words of examples in the first pass, for each word of the corpus
    batch: int = 700  # words
    blur: float = 0.25  # how far the lengths of its sentences differ
    shards: int = 2  # parts of a batch that threads share; `jobs` must not change the model
    rate: float = 0.004
    embedding_rate: float = 10  # these three multiply `rate`
    sparse_rate: float = 40
    encoder_rate: float = 0.03
    warm_up: int = 50  # steps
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


def for_encoder(words: int, width: int) -> Settings:
    """For a pretrained encoder, which leaves the sentence layers little to do."""
    small = words < 30_000
    return DEFAULTS.change(
        embedding=384,
        hidden=192,
        layers=1,
        tag_layer=0,
        pair_hidden=128,
        bilinear=32,
        sense=64,
        relations=False,
        sparse_rows=0,
        sparse=0,
        dropout=0.2 if small else 0.1,
        recurrent_dropout=0,
        column_dropout=0.8,
        swaps=0,
        damage=0.1,
        passes=12 if small else 10,
        examples=1,
        batch=min(max(words // 100, 200), 1600),
        blur=0.08,  # an encoder pays for padding
        shards=1,
        rate=0.002,
        encoder_rate=0.04 if width <= 768 else 0.02,  # large encoders diverge sooner
        warm_up=200,
    )


def for_student(words: int, on_device: bool) -> Settings:
    """For a small network that learns from so many words of a teacher's text."""
    large = words > 3_000_000
    return DEFAULTS.change(
        embedding=192 if large else 128,
        hidden=160 if words > 8_000_000 else 128,
        layers=4 if large else 3,
        tag_layer=3 if large else 2,
        pair_hidden=96 if large else 64,
        bilinear=32,
        sense=64,
        relations=False,
        sparse_rows=0,
        sparse=0,
        dropout=0.05 if large else 0.15,
        recurrent_dropout=0,
        word_dropout=0.1 if large else 0.2,
        column_dropout=0.9,
        swaps=0.15,
        damage=0.25,
        passes=min(max(16_000_000 // words, 4), 20),
        examples=3,
        batch=min(max(words // 400, 300), 8000 if on_device else 2000),
        rate=0.003,
        decay=0.03 if large else 0.1,
        warm_up=200,
    )


def for_start(afresh: Settings, meta: dict[str, Any], words: int, taught: bool) -> Settings:
    """For going on from a saved model, gently enough to keep what it knows."""
    shape = replace(Architecture(**meta["architecture"]), forest_features=False)
    settings = Settings(shape, Decoding(**meta["decoding"]), afresh.recipe)
    if taught:
        return settings.change(rate=afresh.recipe.rate / 3)
    return settings.change(
        dropout=0.28,
        recurrent_dropout=0.15,
        word_dropout=0.25,
        column_dropout=0.5,
        swaps=0.15,
        decay=0,
        passes=12,
        batch=min(max(words // 40, 100), 700),
        shards=1,
        rate=0.0003,
        embedding_rate=40,
        warm_up=50,
    )
