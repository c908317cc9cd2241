"""The chart file: a corpus's words and lattices and, once parsed, its forests and grammar."""

import codecs
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ccg.base.arrayfile import (
    are_indices,
    are_offsets,
    are_strings,
    checking,
    is_array,
    load_arrays,
    require,
    save_arrays,
)
from ccg.base.files import StrPath, cannot_write
from ccg.base.progress import Progress, silent
from ccg.category import Category
from ccg.errors import InputError
from ccg.forests.forest import Forests
from ccg.forests.packed import DTYPES
from ccg.forests.wellformed import well_formed
from ccg.grammar.grammar import Grammar
from ccg.parsing.lattices import Lattices, offsets_of
from ccg.parsing.parser import DEFAULT_BUDGET, Parser

KIND, VERSION = "chart", 1
_LATTICE = frozendict(
    sentence_offsets=np.int64, word_offsets=np.int64, tags=np.int32, scores=np.float64
)
_STRINGS = ("words", "pos", "ids")
_BLOCK = 1 << 20


class Chart(NamedTuple):
    """An open chart file. The arrays are memory-mapped: ``forests[i]`` copies nothing."""

    lattices: Lattices
    forests: Forests | None
    grammar: Grammar | None
    meta: Any


class _Strings(Sequence[str]):
    """Strings that are decoded as they are asked for."""

    def __init__(self, data: np.ndarray, offsets: np.ndarray) -> None:
        self.data, self.offsets = data, offsets

    @staticmethod
    def checked(data: np.ndarray, offsets: np.ndarray) -> _Strings:
        sound = is_array(data, np.uint8, None) and are_offsets(offsets, len(offsets) - 1, len(data))
        require(sound, "strings")
        decode = codecs.getincrementaldecoder("utf-8")("surrogatepass").decode
        for start in range(0, len(data), _BLOCK):
            decode(data[start : start + _BLOCK].tobytes(), start + _BLOCK >= len(data))
        require((data[offsets[offsets < len(data)]] >> 6 != 2).all(), "strings")  # mid-letter
        return _Strings(data, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, key: Any) -> Any:
        picked = range(len(self))[key]
        if isinstance(picked, int):
            return next(iter(self[picked : picked + 1]))
        if picked.step != 1:
            return list(self)[key]
        return _Strings(self.data, self.offsets[picked.start : picked.start + len(picked) + 1])

    def __iter__(self) -> Iterator[str]:
        data = self.data.data
        return (
            str(data[a:b], "utf-8", "surrogatepass") for a, b in pairwise(self.offsets.tolist())
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


class _Spool:
    """Columns that grow on disk, so that a corpus's forests need not fit in memory."""

    def __init__(self, path: StrPath, files: ExitStack) -> None:
        self.path, self.files = path, files
        self.columns: dict[str, tuple[IO[bytes], np.dtype]] = {}
        self.ends: dict[str, int] = {}
        self.tags: dict[Category, int] = {}
        self.categories: dict[Category, int] = {}

    def append(self, name: str, array: np.ndarray) -> None:
        if name.endswith("_offsets"):  # carry on from the batch before
            array = array[1:] + self.ends[name] if name in self.ends else array
            self.ends[name] = int(array[-1]) if len(array) else self.ends[name]
        if name not in self.columns:
            try:
                file = tempfile.TemporaryFile(dir=Path(self.path).parent)  # noqa: SIM115
            except OSError as error:
                raise cannot_write(error, self.path) from None
            self.columns[name] = self.files.enter_context(file), array.dtype
        self.columns[name][0].write(np.ascontiguousarray(array).data)

    def add(self, batch: Lattices | Forests) -> None:
        lattices = batch if isinstance(batch, Lattices) else batch.lattices
        arrays = {name: getattr(lattices, name) for name in _LATTICE}
        tags = _numbers(self.tags, lattices.categories)
        arrays["tags"] = tags[lattices.tags]
        for name in _STRINGS:
            size = len(lattices) if name == "ids" else len(lattices.word_offsets) - 1
            texts = [x.encode("utf-8", "surrogatepass") for x in getattr(lattices, name) or ()]
            arrays[name] = np.frombuffer(b"".join(texts), np.uint8)
            arrays[f"{name}_text_offsets"] = offsets_of(list(map(len, texts)) or [0] * size)
        if isinstance(batch, Forests):
            arrays |= batch.arrays
            arrays["dep_category"] = tags[batch.dep_category]
            categories = _numbers(self.categories, batch.categories)
            arrays["node_category"] = categories[batch.node_category]
        for name, array in arrays.items():
            self.append(name, array)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {}
        for name, (file, dtype) in self.columns.items():
            file.flush()
            arrays[name] = np.memmap(file, dtype, "r+") if file.tell() else np.empty(0, dtype)
        if self.categories:  # sorted, so that the file does not show where the batches ended
            nodes = arrays["node_category"]
            numbers = _numbers(
                {c: k for k, c in enumerate(sorted(self.categories))}, self.categories
            )
            for start in range(0, len(nodes), _BLOCK):
                nodes[start : start + _BLOCK] = numbers[nodes[start : start + _BLOCK]]
        for name in _STRINGS:
            if not len(arrays[name]):
                del arrays[name], arrays[f"{name}_text_offsets"]
        return arrays


def _numbers(known: dict[Category, int], categories: Iterable[Category]) -> np.ndarray:
    """The categories' numbers among `known`, which gains the new ones; -1 stays -1."""
    return np.array([*(known.setdefault(c, len(known)) for c in categories), -1], np.int32)


def save_chart(
    path: StrPath, batches: Lattices | Forests | Iterable[Lattices | Forests], meta: Any = None
) -> None:
    """Write lattices, or forests with their lattices, atomically. `meta` is any JSON."""
    with ExitStack() as files:
        spool, grammars = _Spool(path, files), set()
        for batch in [batches] if isinstance(batches, Lattices | Forests) else batches:
            grammars.add(batch.grammar.text if isinstance(batch, Forests) else None)
            if len(grammars) > 1:
                raise InputError(
                    "a chart holds only lattices, or only forests of one grammar", path
                )
            spool.add(batch)
        if not grammars:
            spool.add(Lattices.from_dicts([]))
        header = {
            "tags": list(map(str, spool.tags)),
            "categories": list(map(str, sorted(spool.categories))),
            "grammar": next(iter(grammars), None),
            "meta": meta,
        }
        save_arrays(path, KIND, VERSION, header, spool.arrays())


def load_chart(path: StrPath) -> Chart:
    """Open a chart file, after checking that it is whole."""
    header, arrays = load_arrays(path, KIND, VERSION)
    with checking(path, KIND):
        require(are_strings(header["tags"]) and are_strings(header["categories"]), "categories")
        require(all(is_array(arrays[x], dtype, None) for x, dtype in _LATTICE.items()), "lattices")
        parts: dict[str, Any] = {name: arrays[name] for name in _LATTICE}
        for name in _STRINGS:
            if name in arrays:
                parts[name] = _Strings.checked(arrays[name], arrays[f"{name}_text_offsets"])
        lattices = Lattices(header["tags"], **parts)
        # A difference of two offsets that is taken for a size may have overflowed.
        require(are_indices(lattices.word_offsets, len(lattices.tags) + 1), "word_offsets")
        require(are_indices(lattices.sentence_offsets, len(lattices.word_offsets)), "sentences")
        if header["grammar"] is None:
            return Chart(lattices, None, None, header["meta"])
        require(all(is_array(arrays[x], dtype, None) for x, dtype in DTYPES.items()), "forests")
        grammar, categories = Grammar(header["grammar"]), map(Category.parse, header["categories"])
        forests = Forests(grammar, lattices, categories, arrays)
        require(well_formed(forests), "forests")
        return Chart(lattices, forests, grammar, header["meta"])


def add_forests(
    path: StrPath,
    parser: Parser,
    out: StrPath | None = None,
    budget: int = DEFAULT_BUDGET,
    jobs: int = 1,
    progress: Progress = silent,
) -> None:
    """Parse a chart file's lattices, and write them with their forests to `out`, or in place."""
    chart = load_chart(path)

    def batches() -> Iterator[Forests]:
        done = 0
        yield parser.forests(chart.lattices[:0])  # an empty corpus records its grammar too
        for forests in parser.batches(chart.lattices, budget, jobs):
            done += len(forests)
            progress("Parsing", done, len(chart.lattices))
            yield forests

    save_chart(path if out is None else out, batches(), chart.meta)
