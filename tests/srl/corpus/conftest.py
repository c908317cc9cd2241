import pytest

from srl.corpus import read_corpus


@pytest.fixture
def read(tmp_path):
    """Save a text under a name, and read it as a corpus."""

    def read(name, text, **options):
        (tmp_path / name).write_text(text, "utf-8")
        return list(read_corpus(tmp_path / name, **options))

    return read
