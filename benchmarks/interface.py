"""Time every command and public function, cold and cached: python benchmarks/interface.py [WORD ...]

With words, only the rows that hold one of them. Each row is a new process. A command's time includes starting
Python; a function's is the call alone, with the imports that it makes. "Cold" empties tailkit's cache, and
keeps the compiled loops. Linux and macOS only.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tailkit
from tailkit.cli import main as cli

INPUTS = """
import numpy as np, pyarrow as pa, pyarrow.csv
random = np.random.default_rng(0)
np.save("small.npy", random.standard_t(5, (60, 37)).cumsum(axis=1))
np.save("large.npy", random.standard_t(5, (6000, 700, 3)).astype(np.float32).cumsum(axis=1))
times = np.datetime64("2020-01-01T00:00:00") + np.arange(3_000_000)
series = np.convolve(random.standard_t(5, len(times)), 0.9 ** np.arange(50), "same").round(4)
pyarrow.csv.write_csv(pa.table({"time": times, "level": series}), "series.csv")
"""
TIMED_CALL = """
import json, time, numpy as np, tailkit
x, folder = np.load("{size}.npy"), "run-{size}"
{prepare}
seconds = []
for _ in range({calls}):
    wall, cpu = time.perf_counter(), time.process_time()
    {call}
    seconds.append((time.perf_counter() - wall, time.process_time() - cpu))
print(json.dumps(seconds))
"""
SIZES = {"small": "60 × 37", "large": "6,000 × 700 × 3"}
TARGETS = {"--help": 0.3, "check": 1.5}
"""Seconds, for the cached call."""


class Job(NamedTuple):
    """`call` is a command, or Python if it starts with "tailkit.". One that `repeats` runs twice."""

    call: str
    size: str = ""
    repeats: bool = True
    prepare: str = ""

    @property
    def name(self) -> str:
        return self.call.removeprefix("tailkit.").replace("(", " ").split()[0]


def jobs() -> Iterator[Job]:
    yield from map(Job, ["--help", "data", "check geomagnetic", "reproduce stable --stored"])
    yield from map(Job, ["data series.csv", "check series.csv --window 1500", "tailkit.load('series.csv')"])
    for size in SIZES:
        yield Job(f"data {size}.npy", size)
        yield Job(f"check {size}.npy", size)
        yield Job(f"train {size}.npy --steps 20 --out run-{size} --name {size}", size, repeats=False)
        yield Job(f"resume run-{size} --samples 300", size, repeats=False)
        yield Job(f"sample run-{size} --count 300 --out {size}-samples.npy", size, repeats=False)
        yield Job(f"compare run-{size}", size)
        yield Job(f"report run-{size} --out {size}.html --force", size)
        yield Job("tailkit.Records(x)", size)
        yield Job("tailkit.load(x)", size)
        yield Job("tailkit.check(x)", size)
        yield Job("tailkit.sweep(x)", size)
        yield Job("tailkit.boundary_degrees(x, delta)", size, False, "delta = np.linalg.norm(x[0] - x[1])")
        yield Job("tailkit.compare(x[::3], x[1::3], x[2::3])", size)
        yield Job("tailkit.train(x, 'ddpm', steps=20)", size, repeats=False)
        yield Job("tailkit.open_run(folder).training()", size)
        yield Job(
            "tailkit.Run(folder).sample(100)", size, False, "import pathlib; folder = pathlib.Path(folder)"
        )
    yield from map(Job, ["runs", "cache", "uploads", "rename run-large other", "cancel run-large"])
    yield Job("delete run-large --yes", "large", repeats=False)


def run(*arguments: str) -> tuple[str, tuple[float, float], float]:
    """A new interpreter's output, its wall and CPU seconds, and its peak memory in MB."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        output.seek(0)
        if status:
            sys.exit(f"{arguments} failed:\n{output.read()}")
        return output.read(), seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(job: Job) -> tuple[list[tuple[float, float]], float]:
    shutil.rmtree("home/cache", ignore_errors=True)
    calls = 1 + job.repeats
    if job.call.startswith("tailkit."):
        script = TIMED_CALL.format(size=job.size or "small", prepare=job.prepare, calls=calls, call=job.call)
        output, _, peak = run("-c", script)
        return json.loads(output.splitlines()[-1]), peak
    _, seconds, peaks = zip(*(run("-m", "tailkit.cli", *job.call.split()) for _ in range(calls)), strict=True)
    return list(seconds), max(peaks)


def main(words: list[str]) -> None:
    started = time.perf_counter()
    # A child's peak memory starts from its parent's, so this process never holds the data.
    run("-c", INPUTS)
    print("| Call | Records | Cold (s) | CPU | Cached (s) | CPU | Peak (MB) | Target |\n" + "|---" * 8 + "|")
    for job in jobs():
        if words and not any(word in job.call for word in words):
            continue
        seconds, peak = measure(job)
        cells = [f"{each:.2f}" for pair in seconds for each in pair] + ["", ""] * (not job.repeats)
        target = TARGETS.get(job.name)
        verdict = f"{target} s: {'met' if seconds[-1][0] <= target else 'MISSED'}" if target else ""
        print(
            "|",
            " | ".join([f"`{job.call}`", SIZES.get(job.size, ""), *cells, f"{peak:,.0f}", verdict]),
            "|",
            flush=True,
        )
    untimed = {*cli.commands, *tailkit.__all__} - {"InputError", *(job.name for job in jobs())}
    print(
        f"\nTook {time.perf_counter() - started:.0f} s. Not timed: {', '.join(sorted(untimed)) or 'nothing'}."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TAILKIT_HOME=f"{folder}/home", PYTHONPATH=str(Path(tailkit.__file__).parents[1]))
        os.chdir(folder)
        main(sys.argv[1:])
