"""The files of a run folder. A kill at any moment leaves each one whole, and none holds a pickle."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy
from numpy.lib import format as npy

from tailkit.errors import InputError
from tailkit.records import Records

type Arrays = dict[str, np.ndarray]

_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    KeyError,
    TypeError,
    zipfile.BadZipFile,
    safetensors.SafetensorError,
)


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Report whatever goes wrong in the block as damage to this file."""
    try:
        yield path
    except _DAMAGE as error:
        raise InputError(f"{path} is missing or damaged: {error}") from error


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. `durable` also outlasts a power cut."""
    draft = path.with_name(f"{path.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, content: dict[str, Any], durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(json.dumps(content, indent=1).encode())


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return dict(json.loads(path.read_bytes()))


def write_records(path: Path, records: Records) -> None:
    parts = {field.name: getattr(records, field.name) for field in fields(records)}
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **{name: part for name, part in parts.items() if part is not None})


def read_records(path: Path) -> Records:
    with reading(path), np.load(path, allow_pickle=False) as stored:
        parts: dict[str, Any] = {name: part if part.ndim else part.item() for name, part in stored.items()}
        parts["notes"] = tuple(parts["notes"].tolist())
        return Records(**parts)


def write_checkpoint(path: Path, description: dict[str, Any], arrays: Arrays) -> None:
    in_order = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with replacing(path) as file:
        file.write(safetensors.numpy.save(in_order, {"description": json.dumps(description)}))


def read_checkpoint(path: Path, with_arrays: bool = True) -> tuple[dict[str, Any], Arrays]:
    with reading(path), safetensors.safe_open(path, "numpy") as stored:
        names = stored.keys() if with_arrays else []
        return json.loads(stored.metadata()["description"]), {name: stored.get_tensor(name) for name in names}


def read_rows(path: Path) -> np.ndarray | None:
    """A .npy file mapped into memory, or None if there is none."""
    if not path.exists():
        return None
    with reading(path):
        return np.load(path, mmap_mode="r", allow_pickle=False)


def append_rows(path: Path, rows: np.ndarray) -> None:
    """Grow a .npy file. Its header, which NumPy pads for this, counts the rows only once they are in."""
    if (stored := read_rows(path)) is None:
        with replacing(path) as file:
            np.save(file, np.ascontiguousarray(rows))
        return
    assert isinstance(stored, np.memmap)
    header = npy.header_data_from_array_1_0(stored) | {"shape": (len(stored) + len(rows), *rows.shape[1:])}
    with path.open("r+b") as file:
        file.seek(stored.offset + stored.nbytes)
        file.write(rows.astype(stored.dtype).tobytes())
        file.seek(0)
        npy.write_array_header_1_0(file, header)
