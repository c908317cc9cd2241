"""Files of word vectors in text, as word2vec, fastText and GloVe publish them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

import numpy as np

from ccg.base.files import StrPath, decoded, open_bytes
from ccg.base.nontext import check_text
from ccg.errors import InputError

_HEADER = re.compile(r"[ \t]*([0-9]{1,12})[ \t]+([0-9]{1,6})\s*")  # rows, width; GloVe has none
# Not `split`: a word may hold other white space, such as a no-break space.
_FIELD = re.compile(r"[^ \t\r\n]+")
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ESCAPED = re.compile("[\udc80-\udcff]")
_LARGEST = 1e12  # squares must fit in 32 bits

_BINARY = frozendict(
    {
        rb"[0-9]+ [0-9]+\n\S+ [ -~]*[^\t\r\n -~]": "word2vec's binary format; save it as text, "
        "such as with gensim's save_word2vec_format(path, binary=False)",
        rb"\xba\x16\x4f\x2f": "a binary fastText model; use the .vec file published with it",
    }
)


def vector_rows(path: StrPath) -> Iterator[tuple[str, Callable[[], np.ndarray | None]]]:
    """Each word, with a function that reads its numbers: most of a big file's are not needed.

    The function gives None if the row's word goes on after a space, as a few of GloVe's do.
    Words that word2vec has cut in the middle of a letter are passed over.
    """
    declared = width = count = foreign = 0
    undecoded: list[int] = []
    row = None
    with open_bytes(path) as file:
        head = file.peek(1)
        for signature, kind in _BINARY.items():
            if re.match(signature, head):
                raise InputError(f"this is {kind}", path)
        check_text(head, path)
        with decoded(file) as lines:
            for number, line in enumerate(lines, 1):
                if not (first := _FIELD.search(line)):
                    continue
                if not width and (header := _HEADER.fullmatch(line)):
                    declared, width = map(int, header.groups())
                    continue
                width = width or _trailing_numbers(_FIELD.findall(line)[1:])
                row, count = partial(_numbers, line, width, path, number), count + 1
                if count == 1:
                    row()
                if _ESCAPED.search(first[0]):
                    undecoded.append(number)
                else:
                    foreign += not first[0].isascii()
                    yield first[0], row
    if len(undecoded) > foreign + 2:  # not a few cut words, but another encoding
        raise InputError("this is not UTF-8 text; save the file as UTF-8", path, undecoded[0])
    if count < declared:
        raise InputError(
            f"this file is cut short, at {count:,} of its {declared:,} vectors; fetch it again, "
            "or mend the count on its first line if you shortened it",
            path,
            number,
        )
    if row is not None:
        row()  # a file with no header shows a cut only here


def _trailing_numbers(fields: list[str]) -> int:
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields)))


def _numbers(line: str, width: int, path: StrPath, number: int) -> np.ndarray | None:
    fields = list(filter(None, line.rstrip("\r\n").replace("\t", " ").split(" ")))
    for extra in fields[1:-width]:  # a word such as "route 66", or else a row that is too long
        if not _NUMBER.fullmatch(extra) or (extra.isdigit() and "." in fields[-1]):
            return None
    if len(fields) == width and line[0] in " \t":  # the word is white space
        return None
    try:
        row = np.array(fields[1:], np.float64)
        if len(row) == width > 0 and (np.abs(row) < _LARGEST).all():
            return row.astype(np.float32)
    except ValueError:
        pass
    remedy = (
        "use word2vec's text format" if line.endswith(("\n", "\r")) else "is the file cut short?"
    )
    raise InputError(f"expected a word and {width or 'its'} numbers; {remedy}", path, number)
