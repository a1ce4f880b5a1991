"""HDF5, with MATLAB v7.3 and the TURB-Lagr database as two of its layouts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from tailkit.datasets.readers.arrays import Arrays, Index, Variable, variables_of
from tailkit.datasets.signal import require_size
from tailkit.datasets.source import Source
from tailkit.errors import InputError

FAULTS = (ValueError, KeyError, TypeError, RuntimeError)
_MATLAB_NUMBERS = ("double", "single", "int", "uint")


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Arrays]:
    with self_contained(path) as stored:
        variables = {name: _variable(name, dataset) for name, dataset in stored.items() if _is_data(dataset)}
        if {"train", "min", "max"} <= variables.keys():
            variables = _turb_lagr(variables)
        yield Arrays(
            [part for name, each in variables.items() for part in variables_of(each, stored[name].dtype)]
        )


@contextmanager
def self_contained(path: Path) -> Iterator[dict[str, h5py.Dataset]]:
    """A file's datasets, once it is sure that reading them opens nothing else."""
    with h5py.File(path, "r", locking=False) as file:
        names: list[bytes] = []
        # This walk names every link and follows only hard ones. Nothing is opened until all are known.
        file.id.links.visit(names.append)
        kinds = {name: file.id.links.get_info(name).type for name in names}
        if outside := [name for name in names if kinds[name] not in (h5py.h5l.TYPE_HARD, h5py.h5l.TYPE_SOFT)]:
            raise _not_self_contained(outside[0].decode(errors="replace"), "a link to another file")
        found = {
            name.decode(errors="replace"): file[name] for name in names if kinds[name] == h5py.h5l.TYPE_HARD
        }
        datasets = {name: item for name, item in found.items() if isinstance(item, h5py.Dataset)}
        for name, dataset in datasets.items():
            if dataset.is_virtual or dataset.external:
                raise _not_self_contained(
                    name, "a virtual dataset" if dataset.is_virtual else "stored externally"
                )
            require_size(dataset.chunks or (), f"One chunk of {name!r}", "Save it in smaller chunks.")
        yield datasets


def _not_self_contained(name: str, kind: str) -> InputError:
    return InputError(
        f"{name!r} is {kind}, and tailkit opens no file but the one given. Save a copy with the data in it."
    )


def _text(dataset: h5py.Dataset, attribute: str) -> str:
    value = dataset.attrs.get(attribute, "")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, str) else ""


def _is_data(dataset: h5py.Dataset) -> bool:
    if dataset.shape is None or str(dataset.name).startswith("/#") or "MATLAB_sparse" in dataset.parent.attrs:
        return False
    return (_text(dataset, "MATLAB_class") or "double").startswith(_MATLAB_NUMBERS)


def _variable(name: str, dataset: h5py.Dataset) -> Variable:
    unit = _text(dataset, "units") or _text(dataset, "unit")
    if "MATLAB_class" in dataset.attrs:
        # MATLAB stores the transpose of what its user sees.
        return Variable(name, dataset.shape[::-1], lambda index: dataset[index[::-1]].T, unit, by_column=True)
    return Variable(name, dataset.shape, partial(_unpacked, dataset), unit, auxiliary=dataset.is_scale)


def _unpacked(dataset: h5py.Dataset, index: Index) -> np.ndarray:
    """A part with its fill values masked and its scale applied, as the CF conventions have it."""
    values, attributes = np.asarray(dataset[index]), dataset.attrs
    if values.dtype.kind not in "fiu":
        return values
    fills = [np.ravel(attributes[name]) for name in ("_FillValue", "missing_value") if name in attributes]
    if (
        dataset.id.get_create_plist().fill_value_defined() == h5py.h5d.FILL_VALUE_USER_DEFINED
        and dataset.fillvalue
    ):
        fills.append(np.ravel(dataset.fillvalue))
    if fills:
        markers = np.concatenate(fills).astype(values.dtype if values.dtype.kind == "f" else np.float64)
        values = np.ma.masked_array(values, np.isin(values, markers))
    if "scale_factor" in attributes or "add_offset" in attributes:
        scale, offset = attributes.get("scale_factor", 1.0), attributes.get("add_offset", 0.0)
        values = values * np.asarray(scale, np.float64).squeeze() + np.asarray(offset, np.float64).squeeze()
    return values


def _turb_lagr(variables: dict[str, Variable]) -> dict[str, Variable]:
    """Trajectories are stored in [−1, 1], beside the least and greatest velocity of each component."""
    low, high = (variables[name].read().squeeze().astype(np.float64) for name in ("min", "max"))
    stored = variables["train"]

    def velocities(index: Index) -> np.ndarray:
        scaled = stored.read(index)
        least, greatest = (bound[index[-1]] if bound.ndim else bound for bound in (low, high))
        scaled += 1
        scaled *= (greatest - least) / 2
        scaled += least
        return scaled

    note = "Read as TURB-Lagr: 'train' was scaled back from [−1, 1] to velocities with 'min' and 'max'."
    return variables | {"train": replace(stored, fetch=velocities, notes=(note,))}
