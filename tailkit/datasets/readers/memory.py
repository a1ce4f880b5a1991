"""Arrays and pandas objects that the caller already holds."""

import sys
from typing import Any

import numpy as np

from tailkit.datasets.readers.arrays import Arrays, Variable, variables_of
from tailkit.datasets.signal import Signal
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.progress import silent


def read(data: Any, source: Source) -> Signal:
    """A copy, so that later changes to the caller's data reach no records."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.Series | pandas.DataFrame):
        return _from_pandas(data.to_frame(data.name or "data") if data.ndim == 1 else data, source)
    try:
        array = np.asanyarray(data)
    except ValueError as error:
        raise InputError("The records must all have the same length.") from error
    if not array.ndim or not (
        variables := list(
            variables_of(Variable("data", array.shape, lambda index: array[index].copy()), array.dtype)
        )
    ):
        raise InputError(
            f"Expected a name, a path or an array of numbers, not {type(data).__name__} of {array.dtype}."
        )
    return Arrays(variables).read(source, silent)


def _from_pandas(frame: Any, source: Source) -> Signal:
    import pyarrow as pa

    from tailkit.datasets.readers.parquet import HEAD_ROWS, typed_table, usable

    try:
        table = pa.Table.from_pandas(
            frame.rename(columns=str), preserve_index=frame.index.dtype.kind in "Mmf" or None
        )
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The table cannot be read: {error}") from error
    return typed_table(table.select(usable(table.schema)).slice(0, HEAD_ROWS), table.select).read(
        source, silent
    )
