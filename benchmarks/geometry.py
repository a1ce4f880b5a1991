"""The speed of a sweep, beside one Gram matrix and beside scikit-learn.

python benchmarks/geometry.py            # 4,000 × 2,000 and other sizes
python benchmarks/geometry.py --large    # 50,000 × 2,000: time, memory and exactness (many minutes)
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import tailkit
from tailkit import cache
from tailkit.cli.output import progress_bar


def hyperball(count: int, dimension: int) -> np.ndarray:
    random = np.random.default_rng(0)
    x = random.standard_normal((count, dimension))
    x *= (random.weibull(1.5, count) / np.sqrt(np.vecdot(x, x)))[:, None]
    return x


def walks(count: int, dimension: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((count, dimension)).cumsum(axis=1)


def integers(count: int, dimension: int) -> np.ndarray:
    return np.random.default_rng(0).poisson(0.3, (count, dimension)).astype(np.float64)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def with_scikit_learn(x: np.ndarray, delta: float) -> np.ndarray:
    from sklearn.neighbors import NearestNeighbors

    apart, near = NearestNeighbors(radius=delta).fit(x).radius_neighbors(x)
    counts, degrees = np.array([len(row) for row in near]), np.empty(len(x))
    for p, row in enumerate(near):
        attractor = row[np.lexsort((row, apart[p], -counts[row]))[0]]
        w = (x[row] - x[p]) @ (x[attractor] - x[p])
        degrees[p] = (w >= 0).sum() / (w <= 0).sum()
    return degrees


def compare() -> None:
    tailkit.sweep(walks(50, 2))  # compiles the loops
    print(
        "| Data | `x @ x.T` | Sweep of 128 δ | Ratio | scikit-learn, one δ | Times slower | Degrees equal |"
    )
    print("|---|---|---|---|---|---|---|")
    sizes = [
        (hyperball, 4000, 2000),
        (walks, 4000, 2000),
        (integers, 4000, 2000),
        (walks, 500, 128),
        (walks, 8000, 500),
    ]
    for make, count, dimension in sizes:
        x, grams, sweeps = make(count, dimension), [], []
        for _ in range(3):
            cache.clear()
            grams.append(seconds(partial(np.matmul, x, x.T)))
            sweeps.append(seconds(partial(tailkit.sweep, x)))
        gram, ours, swept = min(grams), min(sweeps), tailkit.sweep(x)
        start = time.perf_counter()
        degrees = with_scikit_learn(x, swept.deltas[swept.recommended])
        theirs, equal = time.perf_counter() - start, np.mean(degrees == swept.degrees[swept.recommended])
        print(
            f"| {make.__name__}, {count:,} × {dimension:,} | {gram:.3f} s | {ours:.2f} s | {ours / gram:.1f} "
            f"| {theirs:.2f} s | {theirs / ours:.1f} | {equal:.2%} |",
            flush=True,
        )

    x = walks(4000, 2000)
    cache.clear()
    print(f"\ncheck at 4,000 × 2,000, cold: {seconds(partial(tailkit.check, x)):.2f} s")
    print(f"another τ: {np.median([seconds(partial(tailkit.check, x, tau)) for tau in range(6, 11)]):.2f} s")
    command = partial(
        subprocess.run, [sys.executable, "-m", "tailkit.cli", "check", "geomagnetic"], check=True
    )
    runs = [seconds(partial(command, capture_output=True)) for _ in range(4)]
    print(f"tailkit check geomagnetic: {runs[0]:.2f} s cold, {min(runs[1:]):.2f} s cached")


def large() -> None:
    x, start = hyperball(50_000, 2000), time.perf_counter()
    with progress_bar() as progress:
        swept = tailkit.sweep(x, progress=progress)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"50,000 × 2,000: {time.perf_counter() - start:.0f} s ({time.process_time():.0f} s of CPU)")
    print(f"peak memory, the data's {x.nbytes / 1e9:.1f} GB included: {peak / 1e9:.2f} GB")

    # The definition, for a few records. Only the choice of attractor leans on the sweep's own counts.
    agree = []
    for p in range(0, len(x), 2500):
        offsets = x - x[p]
        apart = np.sqrt(np.vecdot(offsets, offsets))
        for delta, degrees, counts in zip(
            swept.deltas[::8], swept.degrees[::8], swept.counts[::8], strict=True
        ):
            near = np.flatnonzero(apart < delta)
            w = (offsets @ offsets[near[np.lexsort((near, apart[near], -counts[near]))[0]]])[near]
            agree.append(counts[p] == len(near) and degrees[p] == (w >= 0).sum() / (w <= 0).sum())
    print(f"counts and degrees equal to the definition: {sum(agree)} of {len(agree)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--large", action="store_true")
    run = large if parser.parse_args().large else compare
    with tempfile.TemporaryDirectory() as os.environ["TAILKIT_HOME"]:
        run()
