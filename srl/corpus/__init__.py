"""Role corpora on disk. docs/formats.md describes each format."""

from srl.corpus.jsonl import from_record, to_record
from srl.corpus.reading import FORMATS, corpus_format, read_corpus
from srl.corpus.roles import canonical_role

__all__ = ["FORMATS", "canonical_role", "corpus_format", "from_record", "read_corpus", "to_record"]
