"""Parquet, and other tables whose columns already have types."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tailkit.datasets.readers.sheets import Sheets
from tailkit.datasets.readers.table import Table
from tailkit.datasets.signal import require_size
from tailkit.datasets.source import Source

FAULTS = (pa.ArrowException, UnicodeError)
HEAD_ROWS = 200


@contextmanager
def opened(path: Path, source: Source) -> Iterator[Sheets]:
    with path.open("rb") as stream, pq.ParquetFile(stream) as file:
        rows = file.metadata.num_rows
        require_size((rows,), "Each column", "Save a part of the table.")
        names = usable(file.schema_arrow)

        def fetch(wanted: list[str]) -> pa.Table:
            require_size((rows, len(wanted)), "The columns", "Save a part of the table.")
            return file.read(wanted)

        head = next(file.iter_batches(HEAD_ROWS, columns=names), None) or file.schema_arrow.empty_table()
        yield typed_table(head.select(names), fetch)


def usable(schema: pa.Schema) -> list[str]:
    return [
        field.name
        for field in schema
        if not (field.type.num_fields or "binary" in str(field.type) or "extension" in str(field.type))
    ]


def typed_table(head: pa.Table | pa.RecordBatch, fetch: Callable[[list[str]], pa.Table]) -> Sheets:
    names = head.schema.names

    def columns(wanted: Sequence[int], *_: object) -> list[pa.ChunkedArray]:
        table = fetch([names[index] for index in wanted])
        return [_plain(table[names[index]]) for index in wanted]

    rows = [list(row) for row in zip(*map(_as_text, head.columns), strict=True)]
    # A numeric column may be empty in the first rows.
    typical = [
        "0" if pa.types.is_floating(kind) or pa.types.is_integer(kind) else "" for kind in head.schema.types
    ]
    headers = ["index" if name.startswith("__index_level_") else name for name in names]
    return Sheets({"": Table(headers, [""] * len(names), rows, columns, [typical])})


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    if pa.types.is_duration(column.type):
        return column.cast(pa.int64()).cast(pa.timestamp(column.type.unit))
    return column


def _as_text(column: pa.Array | pa.ChunkedArray) -> list[str]:
    plain = _plain(column)
    if pa.types.is_timestamp(plain.type):
        plain = plain.cast(pa.timestamp(plain.type.unit))
    return plain.cast(pa.string()).fill_null("").to_pylist()
