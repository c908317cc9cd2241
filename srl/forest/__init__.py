"""The `forest` method: supertags and derivations are hidden variables, learned from the roles.

A batch flows through these modules:

    vocabulary -> network (encoder) -> lattice -> chart -> features
               -> pairs -> network (roles) -> spans -> constraints -> projection

`labelling` runs that flow; `objective` runs it with the losses, `agreement` among them.
"""

from srl.forest.model import ForestModel

__all__ = ["ForestModel"]
