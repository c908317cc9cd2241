"""The `forest` method: scorers learn the roles, and a CCG grammar is then learned from those.

    inventory/   words -> integers; the senses that each may have
    scorers/     integers -> score arrays: the small network, or a pretrained encoder
    decoding/    score arrays -> frames
    syntax/      score arrays -> lattices -> forests -> derivations, heads and spans
    training/    sentences with frames -> gradients of the score arrays

`decoding/scores.py` is the seam between them.
"""

lazy from srl.forest.model import ForestModel

__all__ = ["ForestModel"]
