"""Whatever the text, the answer is records or a message."""

from contextlib import suppress
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailkit import InputError, load
from tailkit.datasets import Source, readers
from tailkit.datasets.readers import dates
from tailkit.datasets.readers.cells import numbers
from tailkit.datasets.readers.plain import plain_table

pytestmark = pytest.mark.filterwarnings("error")

ROWS = [
    ("time,x", "2024-01-{day:02} 10:00,{x}"),
    ("Date;Time;x;id", "{day}.02.2024;9:30 PM;{x};a"),
    ("#YY MM DD x", "2024  01 {day}  {x}"),
    ("x", "{x}"),
    ("t (ms)\tx", "{day}\t{x}"),
    (",".join(map(str, range(18))), ",".join(["{x}"] * 18)),
]
PIECES = st.sampled_from(
    [
        *',;\t| "\n\r#-.:/%(',
        "\r\n",
        "",
        "NaN",
        "1e999",
        "-1e308",
        "9" * 30,
        "2024-13-45",
        "25:61",
        "Total",
        "é",
        "٣",
        "²",
        "\0",
    ]
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "data.csv"


def survives(path, text, **options):
    path.write_bytes(text.encode())
    with suppress(InputError):
        readers.preview(Source(str(path)))
        assert np.isfinite(load(path, window=2, **options).values).all()


@settings(max_examples=200)
@given(
    form=st.sampled_from(ROWS),
    rows=st.sampled_from([1, 2, 3, 7, 25]),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), PIECES), max_size=6),
    options=st.sampled_from(
        [{}, {"column": 2}, {"time": 1}, {"group": 1}, {"decimal": "comma"}, {"column": "all columns"}]
    ),
)
def test_damaged_tables(path, form, rows, edits, options):
    text = "\n".join([form[0], *(form[1].format(day=n + 1, x=n * n % 11 - 2.5) for n in range(rows))])
    for place, removed, piece in edits:
        at = int(place * len(text))
        text = text[:at] + piece + text[at + removed :]
    survives(path, text, **options)


@settings(max_examples=100)
@given(st.lists(PIECES | st.sampled_from(["1", "2.5", "\n", "\n"]), max_size=40))
def test_noise(path, pieces):
    survives(path, "".join(pieces))


@given(
    values=st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8),
    marks=st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("'", "."), ("\u202f", ",")]),
    negative=st.sampled_from(["-{}", "−{}", "({})", "{}-"]),
)
def test_numbers_in_any_locale_keep_their_value(values, marks, negative):
    spelt = [f"{abs(value) / 100:,.2f}".translate(dict(zip(b",.", marks, strict=True))) for value in values]
    cells = [negative.format(text) if value < 0 else text for value, text in zip(values, spelt, strict=True)]
    read = numbers([pa.chunked_array([cells])], "x", Source("a.csv"), False, [])
    assert read.tolist() == [value / 100 for value in values]


@given(
    times=st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), min_size=1, max_size=6),
    day=st.sampled_from(["{0:%d.%m.%Y}", "{0.day}/{0.month}/{0.year}", "{0.day} {0:%B %Y}", "{0:%d-%b-%Y}"]),
    clock=st.sampled_from([" {0:%H:%M:%S}", "  {0:%H:%M:%S}", " {0.hour}:{0:%M:%S}", " {0:%I:%M:%S %p}"]),
)
def test_dates_of_equal_or_unequal_length_keep_their_time(times, day, clock):
    cells = [(day + clock).format(time) for time in times]
    column = pa.chunked_array([cells[:2], cells[2:]], pa.string())
    read = dates.seconds(column, cells, Source("a.csv", dates="day-first"), [])
    assert read.tolist() == np.array(times, "datetime64[s]").astype(np.int64).tolist()


@given(
    rows=st.integers(2, 4).flatmap(
        lambda width: st.lists(
            st.tuples(*[st.none() | st.floats(allow_nan=False)] * width), min_size=1, max_size=9
        )
    ),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_the_quick_path_gives_back_every_float(rows, line_end):
    block = "".join(",".join("" if x is None else repr(x) for x in row) + line_end for row in rows).encode()
    width = len(rows[0])
    types = dict.fromkeys(range(width), pa.float64())
    table = plain_table(block, ",", width, types)
    assert list(zip(*table.to_pydict().values(), strict=True)) == rows
    assert plain_table(b"1\n" + block + b"1," * (2 * width - 2) + b"1\n", ",", width, types) is None
