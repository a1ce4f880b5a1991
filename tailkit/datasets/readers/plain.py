"""The quick way through a block of text with no quotes and the same number of cells in every row.

Arrow's CSV reader copies every cell before it converts any. Here NumPy finds the separators, and Arrow
converts the wanted cells where they lie.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

_MOST_COLUMNS = 8
_NEWLINE, _RETURN = b"\n\r"


def plain_table(
    block: bytes, separator: str, width: int, types: Mapping[int, pa.DataType]
) -> pa.Table | None:
    """The wanted columns of numbers and timestamps, or None if the block needs a full CSV reader."""
    if len(types) > _MOST_COLUMNS or pa.string() in types.values() or block[-1] != _NEWLINE or b'"' in block:
        return None
    codes = np.frombuffer(block, np.uint8)
    is_end = codes == _NEWLINE
    rows = np.count_nonzero(is_end)
    is_end |= codes == ord(separator)
    ends = np.flatnonzero(is_end).astype(np.int32)
    if len(ends) != rows * width or (codes.take(ends[width - 1 :: width]) != _NEWLINE).any():
        return None

    columns = {}
    for column, kind in types.items():
        before, stops = ends[(column - 1) % width : -1 : width], ends[column::width]
        starts = np.append(np.int32(0), before + 1) if column == 0 else before + 1
        if column == width - 1 and _RETURN in block:
            stops = stops - (codes.take(stops - 1) == _RETURN)
        empty = stops == starts
        if width == 1 and empty.any():
            return None
        try:
            values = _converted(block, starts, stops, kind)
        except pa.ArrowInvalid:
            return None
        columns[str(column)] = pa.array(values, mask=empty if empty.any() else None).view(kind)
    return pa.table(columns)


def _converted(block: bytes, starts: np.ndarray, stops: np.ndarray, kind: pa.DataType) -> np.ndarray:
    """The bits of each cell's value. Arrow sees alternate strings: a cell, then a null up to the next one."""
    offsets, valid = np.empty(2 * len(starts), np.int32), np.zeros(2 * len(starts) - 1, bool)
    offsets[::2], offsets[1::2], valid[::2] = starts, stops, stops > starts
    buffers = [pa.py_buffer(each) for each in (np.packbits(valid, bitorder="little"), offsets, block)]
    cells = pa.Array.from_buffers(pa.string(), len(valid), buffers).cast(kind)
    return np.frombuffer(cells.buffers()[1], np.int64, len(valid))[::2].copy()
