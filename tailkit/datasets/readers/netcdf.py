"""NetCDF, classic and version 4. The library masks fill values and applies scale factors."""

import mmap
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import netCDF4
import numpy as np

from tailkit.datasets.readers.arrays import Arrays, Variable, variables_of
from tailkit.datasets.source import Source

FAULTS = (ValueError, KeyError, IndexError, TypeError, AttributeError, RuntimeError)
# The C library is not thread-safe, and each browser tab is a thread.
_LOCK = threading.Lock()


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Arrays]:
    with path.open("rb") as file:
        image = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if not (classic := image[:3] == b"CDF"):
        from tailkit.datasets.readers.hdf5 import self_contained

        with self_contained(path):
            pass
    # From a path, the library reads zeros past the end of a truncated classic file. From memory it fails.
    with _LOCK, netCDF4.Dataset("file.nc", memory=image) if classic else netCDF4.Dataset(path) as root:
        yield Arrays(list(_variables(root)))


def _variables(group: netCDF4.Dataset) -> Iterator[Variable]:
    folder = f"{group.path}/".lstrip("/")
    helpers = {
        name
        for stored in group.variables.values()
        for attribute in ("ancillary_variables", "bounds", "coordinates")
        for name in str(getattr(stored, attribute, "")).split()
    }
    times = {
        stored.dimensions[0]: name
        for name, stored in sorted(group.variables.items(), key=lambda item: item[0] in group.dimensions)
        if stored.ndim == 1 and _is_numeric(stored) and _is_time(name, stored)
    }
    for name, stored in group.variables.items():
        if not _is_numeric(stored):
            continue
        along = [(folder + times[each], axis) for axis, each in enumerate(stored.dimensions) if each in times]
        auxiliary = (
            name in helpers or name in group.dimensions or name.startswith("qc_") or _is_time(name, stored)
        )
        variable = Variable(
            folder + name, stored.shape, stored.__getitem__, _unit(stored), next(iter(along), None), auxiliary
        )
        yield from variables_of(variable, stored.dtype)
    for child in group.groups.values():
        yield from _variables(child)


def _is_numeric(stored: netCDF4.Variable) -> bool:
    return isinstance(stored.datatype, np.dtype) and stored.dtype.kind in "fiu"


def _is_time(name: str, stored: netCDF4.Variable) -> bool:
    return name.lower() == "time" or bool(re.match(r"\w+ since ", _unit(stored)))


def _unit(stored: netCDF4.Variable) -> str:
    return str(getattr(stored, "units", ""))
