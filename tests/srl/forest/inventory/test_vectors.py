"""Vector files are read as their publishers write them; binary and cut ones are refused."""

import gzip

import numpy as np
import pytest

from ccg.errors import InputError
from srl.forest.inventory.vectors import read_vectors

ROWS = b"the 0.5 -1e-3 2.0\n, 1 0 0.25\ncat -0.5 0.5 .5\n"


def read(tmp_path, data, name="v.vec"):
    (tmp_path / name).write_bytes(data)
    return read_vectors(str(tmp_path / name), set())


@pytest.mark.parametrize(
    "data",
    [
        b"3 3\n" + ROWS.replace(b"\n", b" \n"),  # word2vec and fastText
        b"\xef\xbb\xbf3 3\r\n\r\n" + ROWS.replace(b"\n", b"\r\n").replace(b" ", b"\t").strip(),
        ROWS + b". . . 1.5 2.5 3.5\nat name@domain.com 1 2 3\nroute 66 0.1 0.2 0.3\n",  # GloVe
        b"new york 1.5 2.5 3.5\n" + ROWS,
        b"5 3\n" + ROWS + b"  1.5 2.5 3.5\n\xe4\xb8 1.5 2.5 3.5\n",
    ],
)
def test_published_layouts_give_the_same_vectors(tmp_path, data):
    clean = read(tmp_path, gzip.compress(ROWS), "v.gz")
    words, table = read(tmp_path, data)
    assert words == clean.words == ["the", ",", "cat"] and np.array_equal(table, clean.table)


def test_a_word_keeps_other_white_space(tmp_path):
    words = read(tmp_path, ROWS + "a\xa0b 1 2 3\n\x85 3 2 1\n".encode()).words
    assert words[3:] == ["a\xa0b", "\x85"]


@pytest.mark.parametrize(
    "data, message",
    [
        (b"4 3\n" + ROWS, r":4: this file is cut short, at 3 of its 4"),
        (ROWS + b"the 0.5 0.", r":4: expected a word and 3 numbers; is the file cut"),
        (b"3 2\n" + ROWS, r":2: expected a word and 2 numbers"),
        (b"a 1.5\n" + ROWS.replace(b"-1e-3", b"1.0"), r":2: expected a word and 1 numbers"),
        (ROWS.replace(b"0.25", b"nan"), r":2: expected"),
        (ROWS.replace(b"0.25", b"1e30"), r":2: expected"),
        (b"Ann fed the cat.\n", r":1: expected a word and its numbers"),
        (ROWS + "été 1 2 3\nçà 1 2 3\nœuf 1 2 3\n".encode("cp1252"), r":4: this is not UTF-8"),
        (b"1 2\nthe " + np.float32([0.5, -0.3]).tobytes() + b"\n", "word2vec's binary format"),
        (np.int32([793712314, 12]).tobytes(), r"fastText model; use the \.vec"),
        (b"PK\3\4\x14\0\0\0", "zip archive"),
        (b"0 3\n", "no vectors"),
    ],
)
def test_other_files_are_refused_with_the_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)
