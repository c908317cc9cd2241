"""Role corpora on disk. docs/formats.md describes each format.

`read_corpus` streams sentences from any of `FORMATS`; `write_corpus`, `format_corpus` and
`format_sentence` write any of `OUTPUT_FORMATS`. `from_record` and `to_record` convert one JSON
Lines object. A format's code is imported when it is first used.
"""

from pathlib import Path

from srl.corpus.names import FORMATS, OUTPUT_FORMATS, corpus_format
lazy from srl.corpus.jsonl import from_record, to_record
lazy from srl.corpus.reading import companions, read_corpus
lazy from srl.corpus.roles import canonical_role
lazy from srl.corpus.writing import format_corpus, format_sentence, write_corpus

# 150 English sentences, written and labelled by a language model, for demos and tests.
SAMPLE = Path(__file__).parent.parent / "data" / "sample.jsonl"

__all__ = [
    "FORMATS",
    "OUTPUT_FORMATS",
    "SAMPLE",
    "canonical_role",
    "companions",
    "corpus_format",
    "format_corpus",
    "format_sentence",
    "from_record",
    "read_corpus",
    "to_record",
    "write_corpus",
]
