"""Time `tailkit.load` against `pandas.read_csv` alone: python benchmarks/reading.py [ROWS]

pandas only splits the text. tailkit also parses the times, looks for gaps and markers, and cuts windows.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.signal import lfilter

import tailkit


def tables(rows: int) -> dict[str, tuple[Callable[[], dict[str, Any]], dict[str, str]]]:
    """Each kind of file: its columns, and what pandas has to be told about it."""
    exact = lfilter([1], [1, -0.9], np.random.default_rng(0).standard_t(5, rows))
    x = exact.round(4)
    times = pa.array(np.datetime64("2000-01-31T00:00:00") + np.arange(rows))

    def with_commas() -> pa.Array:
        return pc.replace_substring(pa.array(x).cast(pa.string()), ".", ",")

    return {
        "one column, 4 decimals": (lambda: {"x": x}, {}),
        "one column, 17 digits": (lambda: {"x": exact}, {}),
        "ISO timestamps": (lambda: {"time": times, "x": x}, {}),
        "seconds, 1 of 3 signals": (lambda: {"t": np.arange(rows) / 20, "x": x, "y": x, "z": x}, {}),
        "empty cells": (lambda: {"time": times, "x": pa.array(x, mask=np.arange(rows) % 9973 == 0)}, {}),
        "spaces": (lambda: {"t": np.arange(rows), "x": x}, {"sep": " "}),
        "31.01.2000, decimal comma": (
            lambda: {"time": pc.strftime(times, "%d.%m.%Y %H:%M:%S"), "x": with_commas()},
            {"sep": ";", "decimal": ","},
        ),
    }


def best_seconds(*jobs: Callable[[], object], repeats: int = 3) -> np.ndarray:
    """Each job's least wall and CPU time. The jobs take turns, so that a busy moment hits them alike."""

    def once(job: Callable[[], object]) -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        return time.perf_counter() - wall, time.process_time() - cpu

    return np.min([[once(job) for job in jobs] for _ in range(repeats)], axis=0)


def main(rows: int = 10_000_000) -> None:
    print(f"| {rows:,} rows | pandas (s) | tailkit (s) | Ratio | Ratio of CPU time |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for kind, (columns, dialect) in tables(rows).items():
            style = pyarrow.csv.WriteOptions(delimiter=dialect.get("sep", ","), quoting_style="none")
            pyarrow.csv.write_csv(pa.table(columns()), path, style)
            theirs, ours = best_seconds(
                partial(pd.read_csv, path, **dialect), partial(tailkit.load, path, "x")
            )
            wall, cpu = ours / theirs
            print(f"| {kind} | {theirs[0]:.2f} | {ours[0]:.2f} | {wall:.2f} | {cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
