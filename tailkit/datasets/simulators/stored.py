"""The simulations that ship with tailkit, rounded so that they compress."""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from tailkit.cache import Arrays
from tailkit.paths import ASSETS

FOLDER = ASSETS / "data"


def _place(key: list[Any]) -> tuple[Path, str]:
    """The simulator's archive, and the prefix of this result's arrays in it."""
    return FOLDER / f"{key[0].lower()}.npz", xxhash.xxh3_64_hexdigest(json.dumps(key).encode()) + "/"


@lru_cache
def _members(archive: Path) -> list[str]:
    with np.load(archive) as arrays:
        return arrays.files


def contains(key: list[Any]) -> bool:
    archive, prefix = _place(key)
    return archive.exists() and prefix + "values" in _members(archive)


def read(key: list[Any]) -> dict[str, np.ndarray]:
    archive, prefix = _place(key)
    with np.load(archive) as stored:
        arrays = {name.removeprefix(prefix): stored[name] for name in stored if name.startswith(prefix)}
    return {**arrays, "values": unpack(arrays["values"], float(arrays["quantum"]))}


def remove(key: list[Any]) -> None:
    """Delete the archive of the simulator that made this result."""
    _place(key)[0].unlink(missing_ok=True)


def write(results: Iterable[tuple[list[Any], Arrays]], quantum: float) -> Path:
    """Write one simulator's archive. Each result's "values" are rounded to multiples of `quantum`."""
    members: dict[str, Any] = {}
    for key, arrays in results:
        archive, prefix = _place(key)
        packed = {**arrays, "values": pack(arrays["values"], quantum), "quantum": np.array(quantum)}
        members |= {prefix + name: array for name, array in packed.items()}
    np.savez_compressed(archive, allow_pickle=False, **members)
    _members.cache_clear()
    return archive


def pack(values: np.ndarray, quantum: float) -> np.ndarray:
    """Rows of numbers as bytes × columns × rows, an order in which like bytes stand together."""
    steps = np.rint(values.T / quantum).astype(np.int64)
    unsigned = np.where(steps < 0, -2 * steps - 1, 2 * steps)
    width = max(1, -(-int(unsigned.max()).bit_length() // 8))
    return np.array([(unsigned >> 8 * byte) & 255 for byte in range(width)], np.uint8, order="C")


def unpack(planes: np.ndarray, quantum: float) -> np.ndarray:
    unsigned = planes[-1].astype(np.int32)
    for plane in planes[-2::-1]:
        unsigned <<= 8
        unsigned |= plane
    steps = (unsigned >> 1) ^ -(unsigned & 1)
    return np.multiply(steps.T, quantum, dtype=np.float32, order="C")
