"""Weights as they are saved: big tables in 8 bits with a scale for each row, the rest in 16.

The file is the same on every processor. Labelling reads the tables where they are mapped, and
rounds each matrix to 8 bits when it is first used.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ccg.base.arrayfile import Arrays, are_finite, is_array, under
from srl.forest.scorers.nn.integers import Matrix, quantise

_TABLES = ("features", "senses", "sparse", "table")
_SCALE = ":scale"


def pack(weights: Arrays, prefix: str) -> Arrays:
    packed: Arrays = {}
    for name, weight in weights.items():
        if name in _TABLES:
            scale = np.abs(weight).max(1, keepdims=True, initial=1e-20) / np.float32(127)
            packed[prefix + name] = np.rint(weight / scale).astype(np.int8)
            packed[prefix + name + _SCALE] = scale
        else:
            packed[prefix + name] = weight.astype(np.float16)
    return packed


def unpack(packed: Arrays, prefix: str) -> Arrays:
    """Every weight in float32, to train on."""
    return dict(SavedWeights(packed, prefix))


class Table:
    """A big table as it is saved: bytes [rows, width] and scales [rows, 1]. Rows come as floats."""

    def __init__(self, whole: np.ndarray, scales: np.ndarray) -> None:
        self.whole, self.scales, self.shape = whole, scales, whole.shape

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self.whole.take(rows, 0) * self.scales.take(rows, 0)

    def is_sound(self, *shape: int | None) -> bool:
        scaled = is_array(self.scales, np.float32, shape[0], 1) and are_finite(self.scales)
        return scaled and is_array(self.whole, np.int8, *shape)


class SavedWeights(Mapping[str, np.ndarray]):
    """The arrays that `pack` named with `prefix`. As a mapping, it gives each in float32."""

    def __init__(self, packed: Arrays, prefix: str) -> None:
        self._packed = {name: array.view() for name, array in under(packed, prefix).items()}
        for array in self._packed.values():
            array.flags.writeable = False  # as a mapped one is, or kernels would compile twice
        self._floats: Arrays = {}
        self._matrices: dict[str, Matrix] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._floats:
            scale = self._packed.get(name + _SCALE, 1)
            self._floats[name] = np.multiply(self._packed[name], scale, dtype=np.float32)
        return self._floats[name]

    def __contains__(self, name: object) -> bool:
        return name in self._packed

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._packed if not name.endswith(_SCALE))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def shape(self, name: str) -> tuple[int, ...]:
        return self._packed[name].shape

    def is_sound(self, name: str, shape: tuple[int | None, ...]) -> bool:
        """Whether a weight is as `pack` leaves one of this shape, in which None is any length."""
        if name in _TABLES:
            return self.table(name).is_sound(*shape)
        weight = self._packed[name]
        # An exponent of all ones is not finite; numpy's own test of float16 is ten times slower.
        return (
            is_array(weight, np.float16, *shape)
            and (weight.view("u2") << 1).max(initial=0) < 0xF800
        )

    def table(self, name: str) -> Table:
        return Table(self._packed[name], self._packed[name + _SCALE])

    def matrix(self, name: str) -> Matrix:
        """A matrix with its bias, ready for integer products."""
        if name not in self._matrices:
            self._matrices[name] = quantise(self._packed[name], self._packed.get(name + ".bias"))
        return self._matrices[name]
