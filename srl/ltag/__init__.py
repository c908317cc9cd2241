"""Role labelling from an extracted tree-adjoining grammar (Chen and Rambow 2003).

`TagModel` is the methods `synt-tag` and `sem-tag`. `extract_grammar` and `draw_sentence` show the
grammar that they learn.
"""

from srl.ltag.model import TagModel
from srl.ltag.treebank import draw_sentence, extract_grammar, extractions

__all__ = ["TagModel", "draw_sentence", "extract_grammar", "extractions"]
