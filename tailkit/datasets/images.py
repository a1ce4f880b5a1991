"""Folders of images: MNIST's IDX files, and CIFAR-10's binary files. Each image is a record, row by row."""

import gzip
import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.records import Records

LONG_TAILED_COUNTS = (5000, 2997, 1796, 1077, 645, 387, 232, 139, 83, 50)
"""CIFAR10-LT keeps the first so many training images of each class."""
MOST_PIXELS = 2**30

_IDX_IMAGES, _IDX_LABELS = "*train-images?idx3-ubyte*", "*train-labels?idx1-ubyte*"
_CIFAR_FILES, _CIFAR_SIDE = "data_batch_?.bin", 32
_OPTIONS = {"name", "count", "seed", "fold", "folds"}


def is_folder(source: Source) -> bool:
    return not source.builtin and Path(source.name).is_dir()


def read(source: Source) -> tuple[Records, int]:
    """The folder's training images, with pixels from 0 to 255, and their width."""
    folder, notes = Path(source.name), []
    if batches := _files(folder, _CIFAR_FILES):
        images, stored = _long_tailed(batches)
        notes.append(
            f"Kept {len(images):,} of {stored:,} images: the long-tailed class counts of CIFAR10-LT."
        )
    elif files := _files(folder, _IDX_IMAGES):
        images = _idx(files[0], dimensions=3)
        notes += [f"Read {files[0].name}, the first of {len(files)} such files."] * (len(files) > 1)
    else:
        raise InputError(
            f"{folder} is a folder with no images. Name a file, or a folder that holds MNIST's "
            "train-images-idx3-ubyte (.gz or not) or the data_batch_1.bin of CIFAR-10's binary version."
        )
    if unfit := source.to_json().keys() - _OPTIONS:
        raise InputError(f"A folder of images takes no {' or '.join(sorted(unfit))}.")
    images = images[: source.count]
    values = images.reshape(len(images), -1, *images.shape[3:]).astype(np.float32)
    records = Records(values, "Brightness", spacing_unit="pixels", origin=folder.name, notes=tuple(notes))
    return records, images.shape[2]


def labels(folder: Path) -> np.ndarray:
    """The class of each training image in a folder of MNIST's format."""
    if not (files := _files(folder, _IDX_LABELS)):
        raise InputError(f"{folder} has no train-labels-idx1-ubyte file. Put it beside the images.")
    return _idx(files[0], dimensions=1)


def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.is_file())


def _idx(path: Path, dimensions: int) -> np.ndarray:
    """The format is two zero bytes, 8 for unsigned bytes, the rank, each size in big-endian, the values."""
    with _reading(path, "an IDX file"), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        magic, *shape = struct.unpack(f">{dimensions + 1}I", file.read(4 * dimensions + 4))
        if magic != 0x800 + dimensions:
            raise ValueError(f"it does not hold {dimensions}-dimensional bytes")
        if not 0 < math.prod(shape) <= MOST_PIXELS:
            raise ValueError(f"its header counts {math.prod(shape):,} values, not 1 to {MOST_PIXELS:,}")
        # One byte more shows a file that is too long, and makes gzip check its sum.
        return np.frombuffer(file.read(math.prod(shape) + 1), np.uint8).reshape(shape)


def _long_tailed(batches: list[Path]) -> tuple[np.ndarray, int]:
    """The images that are kept, as images × rows × columns × colours, and how many are stored."""
    parts = []
    for path in batches:
        with _reading(path, "a CIFAR-10 batch"):
            parts.append(rows := np.fromfile(path, np.uint8).reshape(-1, 1 + 3 * _CIFAR_SIDE**2))
            if not len(rows) or rows[:, 0].max() >= len(LONG_TAILED_COUNTS):
                raise ValueError("it is empty, or has a class above 9")
    rows = np.concatenate(parts)
    firsts = [np.flatnonzero(rows[:, 0] == label)[:count] for label, count in enumerate(LONG_TAILED_COUNTS)]
    planes = rows[np.sort(np.concatenate(firsts)), 1:].reshape(-1, 3, _CIFAR_SIDE, _CIFAR_SIDE)
    return planes.transpose(0, 2, 3, 1), len(rows)


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, struct.error, zlib.error) as error:
        raise InputError(f"{path.name} cannot be read as {kind} ({error}). Download it again.") from error
