"""Samples that another generator wrote to a file."""

from pathlib import Path

import numpy as np

from tailkit.datasets import Source, readers
from tailkit.errors import InputError
from tailkit.wording import counted

HELD_OUT_NOTE = (
    "The reference is blocks held out from the data. If an outside generator learnt from them too, "
    "its score is flattered."
)


def read_samples(source: Source) -> np.ndarray:
    """The file's numbers as they are. Unlike measurements, they keep their NaNs, which the score reports."""
    path = Path(source.name)
    if path.suffix.lower() != ".npy":
        return readers.read(source).values
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} cannot be read as a NumPy array of numbers: {error}") from error


def arrange(values: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, str]:
    """Samples as records of this shape, if they plainly are, and a sentence on what that took."""
    length = shape[0]
    if values.ndim == 1 and len(shape) == 1 and len(values) >= length:
        count, rest = divmod(len(values), length)
        note = f"The series was cut into {counted(count, 'record')} of {counted(length, 'sample')}"
        return values[: count * length].reshape(count, length), f"{note}, leaving {rest:,} over."
    if values.shape[1:] == shape:
        return values, ""
    if values.shape[1:] in ((1, *shape), (*shape, 1)):
        return values.reshape(len(values), *shape), ""
    if values.shape[1:] == shape[::-1]:
        return values.swapaxes(1, 2), "The array was read as records × channels × samples."
    return values, ""
