"""What a saved model says of itself: its shape, and how its scores are decoded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    embedding: int = 128
    hidden: int = 96  # each direction of each sentence layer
    layers: int = 3
    tag_layer: int = 1  # tags are guessed after this many layers, and the later ones read them
    pair_hidden: int = 48  # each direction of the layer that runs once for each predicate
    bilinear: int = 24  # the span scorer
    sense: int = 32
    relations: bool = True  # the pair layer is told of agreement, and of what lies between
    forest_features: bool = False  # it reads the chart too, as models of format 1 do
    sparse_rows: int = 1 << 17  # 0: no sparse features
    members: int = 1  # scorers that vote


@dataclass(frozen=True)
class Decoding:
    reach: int = 300  # no argument lies more words than this from its predicate
    sparse: float = 0.25  # the sparse features' share of the vote
    # An argument is worth giving if it is likelier than about half the F1.
    threshold: float = 0.38
