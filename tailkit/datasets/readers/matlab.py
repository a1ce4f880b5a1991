"""MATLAB files of versions 5 to 7. Version 7.3 is HDF5."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy.io.matlab import MatlabOpaque, MatReadError, MatReadWarning, loadmat

from tailkit.datasets.readers.arrays import Arrays, Variable, variables_of
from tailkit.datasets.signal import MAX_VALUES, require_bytes
from tailkit.datasets.source import Source

FAULTS = (
    ValueError,
    TypeError,
    IndexError,
    ArithmeticError,
    UnboundLocalError,
    MatReadError,
    struct.error,
    zlib.error,
)
_COMPRESSED = 15


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Arrays]:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=MatReadWarning):
        require_bytes(
            sum(_unpacked_sizes(file)), 8 * MAX_VALUES, path, "Save it with -v7.3, and pass --count."
        )
        file.seek(0)
        stored = loadmat(file, spmatrix=False)
    yield Arrays(
        [each for name, item in stored.items() if name[:2] != "__" for each in _variables(name, item)]
    )


def _unpacked_sizes(file: IO[bytes]) -> Iterator[int]:
    """The bytes that each variable declares. SciPy's `whosmat` fails on files that hold a datetime."""
    tag = struct.Struct("<II" if file.read(128)[126:] == b"IM" else ">II")
    while header := file.read(tag.size):
        kind, size = tag.unpack(header)
        end = file.tell() + size
        if kind == _COMPRESSED:
            _, size = tag.unpack(zlib.decompressobj().decompress(file.read(1024), tag.size))
        yield size
        file.seek(end)


def _variables(name: str, item: Any) -> Iterator[Variable]:
    if not isinstance(item, np.ndarray) or isinstance(item, MatlabOpaque):
        return
    if not item.dtype.hasobject:
        yield from variables_of(Variable(name, item.shape, item.__getitem__, by_column=True), item.dtype)
        return
    for number, element in enumerate(item.ravel(order="F"), 1):
        place = name if item.size == 1 else f"{name}/{number}"
        for field in item.dtype.names or ():
            yield from _variables(f"{place}/{field}", element[field])
        if not item.dtype.names:
            yield from _variables(place, element)
