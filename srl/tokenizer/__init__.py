"""Sentence splitting and tokenising as a training corpus did them, with character offsets.

`learning` reads a corpus's `habits` off its tokens; `words` applies them to the text between two
spaces, and `sentences` to running text.
"""

from srl.tokenizer.sentences import Tokenizer

__all__ = ["Tokenizer"]
