"""A model's big tables of words, saved so that a few entries can be read without the rest.

Making Python objects of them all would be a quarter of the time to label one sentence. So each
is kept as its JSON text, with an index of where each entry lies.
"""

import json
import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, reduce
from operator import getitem
from typing import Any

import numpy as np

from ccg.base.arrayfile import (
    Arrays,
    are_indices,
    are_offsets,
    checking,
    checking_later,
    is_array,
    require,
)

SHELF = "shelf/"  # begins the names of their arrays
_PLACES = (
    "vectors",
    "tables/features",
    *(f"senses/{name}" for name in ("by_word", "by_lemma", "aliases", "roles", "rows")),
    "senses/lemmatizer/known",
)
_SMALLEST = 2000  # entries worth a shelf
_SINGLY = 1500  # look-ups, after which it is quicker to read the whole table
_ABSENT: Any = object()


def _hash(key: str) -> int:
    return zlib.crc32(key.encode("utf-8", "surrogatepass"))


class Shelf(Mapping[str, Any]):
    """A saved dict; or a saved list of names, as a mapping from each to its position."""

    def __init__(self, text: np.ndarray, starts: np.ndarray, index: np.ndarray) -> None:
        """Entry k lies between the marks at `starts` k and k + 1: brackets or commas.

        `index` [2, entries] has the keys' hashes in order, and their entries.
        """
        size = len(starts) - 1
        require(is_array(text, np.uint8, None) and are_offsets(starts, size, len(text) - 1), SHELF)
        require(is_array(index, np.uint32, 2, size) and are_indices(index[1], size), SHELF)
        self._text, self._starts, self._hashes, self._entries = (
            array.data for array in (text, starts, *index)
        )
        self._brackets, self._asked = (bytes(text[:1]), bytes(text[-1:])), 0
        self._file = checking_later()

    def __len__(self) -> int:
        return len(self._hashes)

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole)

    def __contains__(self, key: Any) -> bool:
        return self.get(key, _ABSENT) is not _ABSENT

    def __getitem__(self, key: str) -> Any:
        if (value := self.get(key, _ABSENT)) is _ABSENT:
            raise KeyError(key)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._whole,)

    def get(self, key: Any, default: Any = None, /) -> Any:
        self._asked += 1
        if self._asked > _SINGLY:
            return self._whole.get(key, default)
        wanted = _hash(key or "")
        at = bisect_left(self._hashes, wanted)
        while at < len(self) and self._hashes[at] == wanted:
            k, (before, after) = self._entries[at], self._brackets
            text = self._text[self._starts[k] + 1 : self._starts[k + 1]]
            entry = self._parse(before + text + after, 1)
            if key in entry:
                return entry[key] if isinstance(entry, dict) else k
            at += 1
        return default

    def plain(self) -> Any:
        """The dict or list that was saved."""
        return self._parse(bytes(self._text), len(self))

    def _parse(self, text: bytes, entries: int) -> Any:
        with checking(*self._file):
            found = json.loads(text.decode())
            require(len(found) == entries, SHELF)  # positions are rows of a table that kernels read
        return found

    @cached_property
    def _whole(self) -> dict[str, Any]:
        whole = self.plain()
        whole = whole if isinstance(whole, dict) else dict(positions(whole))
        self.get = whole.get  # type: ignore[method-assign]  # no more Python on the way
        return whole


def positions(names: Collection[str]) -> Mapping[Any, int]:
    """Each name's position in a list, which may be on a shelf."""
    return names if isinstance(names, Shelf) else dict(zip(names, range(len(names)), strict=True))


def shelve(meta: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """A forest model's saved form, with its big tables moved from `meta` into `arrays`."""
    for place in _PLACES:
        table = reduce(getitem, place.split("/"), meta)
        if table is None or len(table) < _SMALLEST:
            continue
        is_dict = isinstance(table, dict)
        items = ({key: table[key]} if is_dict else [key] for key in table)
        entries = [json.dumps(item, separators=(",", ":"))[1:-1] for item in items]
        text = ("{%s}" if is_dict else "[%s]") % ",".join(entries)
        hashes = np.array(list(map(_hash, table)), np.uint32)
        order = hashes.argsort(kind="stable").astype(np.uint32)
        meta = _replaced(meta, place, None)
        arrays = arrays | {
            f"{SHELF}{place}/text": np.frombuffer(text.encode(), np.uint8),
            f"{SHELF}{place}/starts": np.cumsum([0, *(len(e) + 1 for e in entries)], dtype="i4"),
            f"{SHELF}{place}/index": np.stack([hashes[order], order]),
        }
    return meta, arrays


def with_shelves(meta: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    """`meta` with a `Shelf` for each table that was moved."""
    for place, shelf in _shelves(arrays):
        meta = _replaced(meta, place, shelf)
    return meta


def unshelve(meta: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """The inverse of `shelve`, for training, which adds to the tables."""
    for place, shelf in _shelves(arrays):
        meta = _replaced(meta, place, shelf.plain())
    return meta, {name: array for name, array in arrays.items() if not name.startswith(SHELF)}


def _shelves(arrays: Arrays) -> Iterator[tuple[str, Shelf]]:
    for place in _PLACES:
        if f"{SHELF}{place}/text" in arrays:
            yield (
                place,
                Shelf(*(arrays[f"{SHELF}{place}/{x}"] for x in ("text", "starts", "index"))),
            )


def _replaced(meta: dict[str, Any], place: str, value: Any) -> dict[str, Any]:
    name, _, rest = place.partition("/")
    return meta | {name: _replaced(meta[name], rest, value) if rest else value}
