"""Role corpora on disk. docs/formats.md describes each format.

`read_corpus` streams sentences from any of `FORMATS`; `write_corpus` and `format_sentence` write
any of `OUTPUT_FORMATS`. `from_record` and `to_record` convert one JSON Lines object.
"""

from pathlib import Path

from srl.corpus.jsonl import from_record, to_record
from srl.corpus.reading import FORMATS, corpus_format, read_corpus
from srl.corpus.roles import canonical_role
from srl.corpus.writing import OUTPUT_FORMATS, format_sentence, write_corpus

# 150 English sentences, written and labelled by a language model, for demos and tests.
SAMPLE = Path(__file__).parent.parent / "data" / "sample.jsonl"

__all__ = [
    "FORMATS",
    "OUTPUT_FORMATS",
    "SAMPLE",
    "canonical_role",
    "corpus_format",
    "format_sentence",
    "from_record",
    "read_corpus",
    "to_record",
    "write_corpus",
]
