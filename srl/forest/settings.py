"""The method's settings, chosen on training data. None depends on a corpus's language."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
    # The network.
    embedding: int = 128
    hidden: int = 96  # each direction of each sentence layer
    layers: int = 3
    pair_hidden: int = 48  # each direction of the layer that runs once for each predicate
    bilinear: int = 24  # span and dependency scorers
    sense: int = 32
    reach: int = 100  # no argument lies more words than this from its predicate
    members: int = 1  # networks that vote
    sparse: float = 0.25  # the sparse features' share of the vote
    sparse_rows: int = 1 << 17

    # The chart.
    forest: bool = True  # False is the ablation: no hidden derivations, and no features of them
    beam: float = 0.2  # a category enters the lattice if it is this likely, relative to the best
    lattice_width: int = 5
    budget: int = 100_000  # edges in a sentence's chart

    # Learning the grammar.
    exploration: float = 0.25  # the share of training sentences that get `wide_beam`
    wide_beam: float = 0.001
    trust: float = 0.4  # the network's say in categories, against the seed's; it rises to 1
    smoothing: float = 0.02  # the seed's share of the supertag target, which keeps rare ones alive

    # Regularisation.
    dropout: float = 0.28
    recurrent_dropout: float = 0.15
    word_dropout: float = 0.25
    column_dropout: float = 0.5  # sentences whose POS and morphology must be guessed
    sparse_dropout: float = 0.2
    forest_dropout: float = 0.2
    swaps: float = 0.4  # the share of content words that are swapped for others of their kind
    decay: float = 0.1

    # Optimisation.
    passes: int = 30
    examples: float = 1.5  # words of examples in the first pass, for each word of the corpus
    batch: int = 700  # words
    rate: float = 0.004
    embedding_rate: float = 10  # these two multiply `rate`
    sparse_rate: float = 40
    tag_weight: float = 0.5  # of the losses on tags, predicates and senses; roles weigh 1
    syntax_weight: float = 0.6  # of the losses on derivations

    # An argument is worth giving if it is likelier than about half the F1.
    threshold: float = 0.38

    @classmethod
    def for_corpus(cls, words: int, spans: bool) -> Settings:
        large = cls(batch=min(max(words // 100, 300), 700))
        if not spans:
            # Heads leave most of a derivation open, and guessing it would crowd out the roles.
            large = replace(large, syntax_weight=0.1, forest_dropout=0.5)
        if words > 100_000:
            # By now the sparse features add nothing to spans but time.
            return replace(large, sparse=0, dropout=0.24, swaps=0.15) if spans else large
        if words > 30_000:
            return replace(large, sparse_rows=1 << 16, threshold=0.35)
        # A small corpus gets two small networks, whose errors partly cancel.
        return cls(
            embedding=64,
            hidden=48,
            pair_hidden=32,
            layers=2,
            members=2,
            sparse=0.35,
            sparse_rows=min(16 * words, 1 << 15),
            dropout=0.3,
            word_dropout=0.4,
            column_dropout=0.2,
            forest_dropout=0.5,
            swaps=0.6,
            decay=0.3,
            passes=64,
            batch=min(max(words // 40, 100), 500),
            rate=0.008,
            threshold=0.31,
        )
