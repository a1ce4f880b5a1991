"""Delimited text as people and instruments save it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tailkit import InputError, load
from tailkit.datasets import Source, readers
from tailkit.datasets.readers import splitter

HOURS = pd.date_range("2024-01-25", periods=320, freq="h")


def rows(walk, time="%Y-%m-%d %H:%M", value="{}", separator=","):
    return [f"{t.strftime(time)}{separator}{value.format(x)}" for t, x in zip(HOURS, walk, strict=True)]


def european(line):
    return line.replace(",", "_").replace(".", ",").replace("_", ".")


SPELLINGS = {
    "clean": lambda x: ["time,level", *rows(x)],
    "semicolons": lambda x: ["time;level", *rows(x, separator=";")],
    "tabs": lambda x: ["time\tlevel", *rows(x, separator="\t")],
    "bars": lambda x: ["time|level", *rows(x, separator="|")],
    "aligned": lambda x: [
        "  time   level",
        *(f"  {row} " for row in rows(x, value="{:9.2f}", separator=" ")),
    ],
    "space after comma": lambda x: ["time, level", *rows(x, separator=", ")],
    "quoted": lambda x: ['"time","level"', *rows(x, '"%Y-%m-%d %H:%M"', '"{}"')],
    "byte-order mark": lambda x: ["\ufefftime,level", *rows(x)],
    "unpadded days": lambda x: ["time,level", *(row.lstrip("0") for row in rows(x, "%d.%m.%Y %H:%M"))],
    "capitals": lambda x: ["TIME , LEVEL ", *rows(x)],
    "windows": lambda x: "\r\n".join(["time,level", *rows(x)]),
    "old mac": lambda x: "\r".join(["time,level", *rows(x)]),
    "double spaced": lambda x: "\r\r\n".join(["time,level", *rows(x)]),
    "latin-1": lambda x: "\n".join(["time,level,Höhe", *rows(x, value="{},à")]).encode("latin-1"),
    "title": lambda x: ["Gauge 7, spring 2024", "Latitude,52.5", "", "time,level", *rows(x)],
    "units": lambda x: ["time,level", "UTC,[m]", *rows(x)],
    "comments": lambda x: ["# a, b, c", "# time,level", *rows(x)[:9], "# paused", *rows(x)[9:]],
    "empty rows": lambda x: ["time,level", *rows(x)[:5], "", ",", "  ", *rows(x)[5:], ",", ""],
    "header again": lambda x: ["time,level", *rows(x)[:99], "time,level", *rows(x)[99:]],
    "total": lambda x: ["time,level", *rows(x), f"Total,{x.sum()}", "Source: gauge 7"],
    "trailing separator": lambda x: ["time,level,", *rows(x, value="{},")],
    "unnamed flags": lambda x: ["time,level", *rows(x, value="{},OK")],
    "note over two lines": lambda x: [
        "time,level,note",
        *rows(x)[:1],
        *rows(x, value='{},"a\nb"')[1:2],
        *rows(x, value="{},")[2:],
    ],
    "decimal comma": lambda x: ["time;level", *map(european, rows(x, separator=";"))],
    "thousands": lambda x: ["time,level", *rows(x, value='"{:,.2f}"')],
    "thousands and decimal comma": lambda x: [
        "time;level",
        *map(european, rows(x, value="{:,.2f}", separator=";")),
    ],
    "currency": lambda x: ["time,level", *rows(x, value="${}")],
    "exponent": lambda x: ["time,level", *rows(x, value="{:.6E}")],
    "newest first": lambda x: ["time,level", *rows(x)[::-1]],
    "shuffled": lambda x: ["time,level", *np.random.default_rng(0).permutation(rows(x))],
    "day first": lambda x: ["time,level", *rows(x, "%d/%m/%Y %H:%M")],
    "month first": lambda x: ["time,level", *rows(x, "%m/%d/%y %I:%M %p")],
    "dotted": lambda x: ["time,level", *rows(x, "%d.%m.%Y %H:%M:%S")],
    "month's name": lambda x: ["time,level", *rows(x, "%d %b %Y %H:%M")],
    "month's name first": lambda x: ["time,level", *rows(x, '"%B %d, %Y %H:%M"')],
    "zone": lambda x: ["time,level", *rows(x, "%Y-%m-%dT%H:%M:%S+01:00")],
    "named zone": lambda x: ["time,level", *rows(x, "%Y-%m-%d %H:%M:%S UTC")],
    "no time at midnight": lambda x: [
        "time,level",
        *(row.replace(" 00:00", "") for row in rows(x, "%d/%m/%Y %H:%M")),
    ],
    "date and time apart": lambda x: ["date,time,level", *rows(x, "%d-%b-%Y,%H:%M")],
    "time of day alone": lambda x: ["time,level", *rows(x, "%H:%M:%S")],
    "weekday": lambda x: ["time,level", *rows(x, '"%A, %B %d, %Y %H:%M"')[::-1]],
    "date and hour": lambda x: ["date,hour,level", *rows(x, "%Y-%m-%d,%H")],
    "date and hhmm": lambda x: ["date,time,level", *rows(x, "%Y-%m-%d,%H%M")],
    "packed date and clock": lambda x: ["date,clock,level", *rows(x, "%Y%m%d,%H:%M")],
    "day of the year": lambda x: ["year,doy,hour,level", *rows(x, "%Y,%j,%H")],
    "date of issue": lambda x: ["issued,valid,level", *rows(x, "2023-12-31,%Y-%m-%d %H:%M")],
    "packed": lambda x: ["stamp_date,level", *rows(x, "%Y%m%d%H%M")],
    "five columns": lambda x: [
        "#YY MM DD hh mm level",
        "#yr mo dy hr mn m",
        *rows(x, "%Y %m %d %H %M", separator=" "),
    ],
    "epoch": lambda x: [
        "timestamp,level",
        *(f"{1_706_140_800_000 + 3_600_000 * n},{v}" for n, v in enumerate(x)),
    ],
    "serial dates": lambda x: ["date,level", *(f"{45_316 + n / 24:.8f},{v}" for n, v in enumerate(x))],
    "logger": lambda x: [
        '"TOA5","7","CR1000"',
        '"TIMESTAMP","RECORD","level"',
        '"TS","RN","m"',
        '"","","Smp"',
        *(row.replace("#", str(n)) for n, row in enumerate(rows(x, '"%Y-%m-%d %H:%M:%S",#'))),
    ],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_records(spelling, walk, write):
    path = write(SPELLINGS[spelling](walk))
    for column in (None, "level"):
        records = load(path, column, window=32)
        assert_array_equal(records.values.ravel(), walk)
        assert (records.spacing, records.spacing_unit) == (1, "h")


UNTIMED = {
    "bare": lambda x: [f"{v}" for v in x],
    "byte-order mark": lambda x: "\ufeff" + "".join(f"{v}\n" for v in x),
    "byte-order mark and padding": lambda x: "\ufeff" + "".join(f"{n:5} {v:9}\n" for n, v in enumerate(x)),
    "title and name": lambda x: ["Gauge 7", "level", *(f"{v}" for v in x)],
    "decimal comma": lambda x: ["level", *(f"{v:g}".replace(".", ",") for v in x)],
    "bare decimal comma": lambda x: [f"{v:.2f}".replace(".", ",") for v in x],
    "pandas index": lambda x: [",0", *(f"{n},{v}" for n, v in enumerate(x))],
    "R row names": lambda x: ['"level"', *(f'"{n}" {v}' for n, v in enumerate(x, 1))],
    "unnamed time": lambda x: [f"{n / 20:.2f} {v}" for n, v in enumerate(x)],
    "unnamed date parts": lambda x: rows(x, "%Y %m %d %H", separator=" "),
    "unnamed day of the year": lambda x: rows(x, "%Y %j %H", separator=" "),
    "one row": lambda x: [",".join(map(str, x))],
    "sum below": lambda x: ["level", *(f"{v}" for v in x), f"{x.sum():.2f}"],
    "fortran": lambda x: [f"{v:.6E}".replace("E", "D") for v in x],
}


@pytest.mark.parametrize("spelling", UNTIMED)
def test_one_series_needs_no_choice(spelling, walk, write):
    assert_array_equal(load(write(UNTIMED[spelling](walk)), window=32).values.ravel(), walk)


@pytest.mark.parametrize("options", [{"header": False, "index": False}, {}, {"index": False}])
def test_many_unnamed_columns_are_records(options, write):
    matrix = np.random.default_rng(0).normal(size=(30, 120))
    assert_array_equal(load(write(pd.DataFrame(matrix).to_csv(**options))).values, matrix)


def test_several_columns_are_listed_without_times_and_counters(walk, write):
    path = write(
        pd.DataFrame({"time": HOURS, "record": range(320), "u (m/s)": walk, "T": -walk}).to_csv(index=False)
    )
    with pytest.raises(InputError, match=r"--column: 'u \(m/s\)', 'T', 'all columns'\.$"):
        load(path)
    for spelling in ("u", "U (M/S)", "3", 3):
        records = load(path, spelling, window=32)
        assert (records.name, records.unit, records.values[0, 0]) == ("u", "m/s", walk[0])
    assert_array_equal(load(path, "all columns").values, [walk, -walk])


def test_times_that_cannot_be_read_are_not_ignored(walk, write):
    path = write(["when,level", *rows(walk, "%a %b %d %H:%M:%S %Y")])
    with pytest.raises(InputError, match="no readable time in 'when', such as 'Thu Jan 25"):
        load(path)
    assert len(load(path, window=32, time="none")) == 10


def test_a_warming_temperature_is_no_clock(walk, write):
    warming = np.cumsum(np.random.default_rng(0).exponential(size=320) ** 2)
    with pytest.raises(InputError, match="'T', 'u'"):
        load(write(pd.DataFrame({"T": warming, "u": walk}).to_csv(index=False)))


@pytest.mark.parametrize(
    ("lines", "message", "answer", "first"),
    [
        ([f"{100 + n * 7 % 90},{125 + n}" for n in range(40)], "two columns", {"decimal": "comma"}, 100.125),
        (["x;y", *(f"a;5.{125 + n * n % 77}" for n in range(40))], "thousands", {"decimal": "comma"}, 5125),
        (["x,y", *(f'a,"5,{125 + n * n % 77}"' for n in range(40))], "thousands", {"decimal": "point"}, 5125),
        (
            ["d,y", *(f"01/0{n}/2024,{n * n % 7}" for n in range(1, 9))],
            "day or the month",
            {"dates": "day-first"},
            1,
        ),
        (
            ["y", "1.5", "2.5", "3.1", "2.2", ">400", "7"],
            r"row 5 of 'y' holds '>400'",
            {"missing": ">400"},
            1.5,
        ),
    ],
)
def test_what_is_ambiguous_is_asked(lines, message, answer, first, write):
    with pytest.raises(InputError, match=message):
        load(write(lines), window=4)
    assert load(write(lines), window=4, **answer).values[0, 0] == first


@pytest.mark.parametrize("cell", ["", "NaN", "inf", "MM", "n/a", "#DIV/0!", "-", "Ice"])
def test_a_missing_cell_is_reported_with_its_row(cell, walk, write):
    lines = [*map(str, walk[:40]), cell, *map(str, walk[41:])]
    records = load(write(["level", *lines]), window=32)
    assert_array_equal(records.starts, [0, *range(41, 289, 32)])
    assert "1 value, at data row 41" in " ".join(records.notes)


def test_a_cut_off_last_line_gives_no_half_number(walk, write):
    lines = ["level,other,flag", *(f"{x},{x},ok" for x in walk), "1000.5,10"]
    values = readers.read(Source(str(write("\n".join(lines))), "other")).values
    assert_array_equal(values, [*walk, np.nan])


def test_blank_cells_between_spaces_shift_nothing(walk, write):
    lines = ["a b c", *(f"{x} {-x} {2 * x}" if n != 50 else f"{x}    {2 * x}" for n, x in enumerate(walk))]
    values = readers.read(Source(str(write(lines)), "b")).values
    assert_array_equal(values, np.where(np.arange(320) == 50, np.nan, -walk))


def test_an_unquoted_separator_is_refused(walk, write):
    lines = ["time,level", *rows(walk)]
    lines[60] = "2024-01-27 11:00,1,002.5"
    with pytest.raises(InputError, match=r"1,002\.5' has 3 cells"):
        load(write(lines))


@pytest.mark.parametrize(
    "spelling",
    ["clean", "quoted", "windows", "old mac", "aligned", "day first", "unpadded days", "empty rows"],
)
def test_blocks_may_end_anywhere(spelling, walk, write, monkeypatch):
    path = write(SPELLINGS[spelling](walk))
    for size in (97, 530):
        monkeypatch.setattr(splitter, "_BLOCK_BYTES", size)
        assert_array_equal(load(path, window=32).values.ravel(), walk)


def test_a_byte_that_is_not_utf8_harms_only_its_own_cell(walk, write):
    lines = [f"{'Zürich' if n < 160 else 'Bern'},{'ø' if n == 200 else x}" for n, x in enumerate(walk)]
    signal = readers.read(Source(str(write("\n".join(["station,level", *lines]).encode("latin-1")))))
    assert_array_equal(signal.values, np.where(np.arange(320) == 200, np.nan, walk))
    assert_array_equal(signal.labels, np.arange(320) >= 160)


def test_a_surprise_far_down_the_file_is_met(write):
    values = np.random.default_rng(0).normal(size=20_000).round(3)
    lines = list(map(str, values))
    lines[10_000] = '"1,234.5"'
    assert readers.read(Source(str(write(lines)))).values[10_000] == 1234.5
    lines[10_000] = "1.2.3"
    with pytest.raises(InputError, match="row 10,001"):
        load(write(lines))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "no rows of numbers"),
        ("time,level\n", "no rows of numbers"),
        ("apple,pear\n" * 50, "no rows of numbers"),
        ("7\n" * 500, "constant: every value is 7"),
        ("x\n" + "NaN\n" * 50, "no column of plain numbers"),
        ("1\n2\n4\n", "longest unbroken stretch has 3"),
        ("1.5\n2.5\n".encode("utf-16"), "Save it as UTF-8"),
        (b"\x1f\x8b\x08\x00", "Unpack it"),
    ],
)
def test_unusable_text_is_named(content, message, write):
    with pytest.raises(InputError, match=message):
        load(write(content))


def test_a_changed_file_is_read_again(walk, write):
    load(write(list(map(str, walk))))
    assert load(write(list(map(str, walk[::-1])))).values[0, 0] == walk[-1]
