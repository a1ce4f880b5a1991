"""NumPy's .npy and .npz."""

import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from tailkit.datasets.readers.arrays import Arrays, Index, Variable, variables_of
from tailkit.datasets.signal import require_size
from tailkit.datasets.source import Source
from tailkit.errors import InputError

FAULTS = (ValueError, SyntaxError, RuntimeError, tokenize.TokenError, zipfile.BadZipFile, zlib.error)


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Arrays]:
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
        file.seek(0)
        if not zipped:
            yield _arrays(
                {path.stem: _header(file)}, lambda _, index: np.array(np.load(path, mmap_mode="r")[index])
            )
            return
        with zipfile.ZipFile(file) as archive:
            members = {
                name.removesuffix(".npy"): name for name in archive.namelist() if name.endswith(".npy")
            }
            if not members:
                raise InputError(f"{path.name} is a zip archive with no NumPy array in it. Unpack it first.")
            headers = {name: _header(archive.open(member)) for name, member in members.items()}

            def fetch(name: str, index: Index) -> np.ndarray:
                shape, dtype = headers[name]
                require_size(
                    (*shape, -(-dtype.itemsize // 8)), repr(name), "Save it as .npy, and pass --count."
                )
                return npy.read_array(archive.open(members[name]))[index]

            yield _arrays(headers, fetch)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


def _arrays(
    headers: dict[str, tuple[tuple[int, ...], np.dtype]], fetch: Callable[[str, Index], np.ndarray]
) -> Arrays:
    variables = [
        variable
        for name, (shape, dtype) in headers.items()
        if not dtype.hasobject
        for variable in variables_of(Variable(name, shape, partial(fetch, name)), dtype)
    ]
    if not variables and any(dtype.hasobject for _, dtype in headers.values()):
        raise InputError(
            "The array holds pickled objects, and loading them can run any code. Save it as numbers."
        )
    return Arrays(variables)
