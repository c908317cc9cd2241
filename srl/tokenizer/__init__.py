"""Sentence splitting and tokenising as a training corpus did them, with character offsets.

`sentences` leads text through the rest: `layout` and `markup` find its lines and what is not prose,
`reading` and `words` cut it into words, and `splitter` says where sentences end. `spelling` gives
the words as a model reads them.

`learning` reads `habits` off a corpus's tokens. `training` adds the `lexicon`, with its counts of
`usage`, and the splitter's networks, from the corpus and from `raw_text`.
"""

from srl.tokenizer.sentences import Tokenizer

__all__ = ["Tokenizer"]
