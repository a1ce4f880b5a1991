"""The MMT solver: `speed` beside plain NumPy, the `quick` set, and the `convergence` of the tail of Δτ|u|."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click
import numpy as np
from sklearn.metrics import euclidean_distances

from tailkit.datasets.catalogue import CATALOGUE, training
from tailkit.datasets.simulators import checks, etdrk4, mmt
from tailkit.datasets.simulators.base import Chunk
from tailkit.progress import silent

DEFAULT = mmt.MMT(**CATALOGUE["mmt"].settings())
PRINTED_STEP = 0.001
TAU = 5
THRESHOLDS = (0.3, 0.6, 1.0, 1.5)


@click.group()
def main() -> None:
    """Measure the MMT solver."""


def plain_numpy(modes: np.ndarray, steps: int) -> np.ndarray:
    """ETDRK4 as the thesis prints it: one solution, 8,192 points, double precision, a fixed step."""
    equation = etdrk4.Equation(DEFAULT.nonlinearity, DEFAULT.cutoff, mmt.POINTS)
    e, e2, q, f1, twice_f2, f3, *_ = equation.weights(PRINTED_STEP)

    def cubic(modes: np.ndarray) -> np.ndarray:
        u = np.fft.ifft(modes, norm="forward")
        return np.fft.fft(np.abs(u) ** 2 * u, norm="forward")

    for _ in range(steps):
        at_start = cubic(modes)
        a = e2 * modes + q * at_start
        at_a = cubic(a)
        at_b = cubic(e2 * modes + q * at_a)
        at_end = cubic(e2 * a + q * (2 * at_b - at_start))
        modes = e * modes + f1 * at_start + twice_f2 * (at_a + at_b) + f3 * at_end
    return modes


@main.command()
def speed() -> None:
    """CPU seconds for one solution to t = 200. The plain solver is timed to t = 1 and scaled."""
    modes, _ = DEFAULT.start(Chunk("training", 7, 0))
    early = DEFAULT.solve(modes, np.full((len(modes), 1), round(1 / DEFAULT.step)))
    wide = np.zeros(mmt.POINTS, complex)
    wide[mmt.WAVES] = modes[0, mmt.WAVES]

    began = time.process_time()
    plain = plain_numpy(wide, round(1 / PRINTED_STEP))
    plain_seconds = (time.process_time() - began) * mmt.LAST_TIME
    began = time.process_time()
    for index in range(2):
        mmt.field(DEFAULT.simulate(Chunk("training", 7, index), silent)["values"].view(np.complex64))
    seconds = (time.process_time() - began) / (2 * mmt.SOLUTIONS)

    gap = np.linalg.norm(mmt.field(early[0, 0]) - mmt.field(plain)) / np.linalg.norm(mmt.field(plain))
    print("| Solver | CPU s per solution |\n|---|---|")
    print(f"| Plain NumPy, 8,192 points, h = 0.001 | {plain_seconds:.0f} |\n| tailkit | {seconds:.2f} |")
    print(f"\n{plain_seconds / seconds:.0f} times faster; the solutions differ by {gap:.0e} at t = 1.")


@main.command()
def quick() -> None:
    """Simulate the quick set of seed 1 on all cores, from a cold cache."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAILKIT_HOME"] = home
        began = time.perf_counter()
        records = training("mmt", seed=1)
        seconds = time.perf_counter() - began
    distances = euclidean_distances(records.values)[np.triu_indices(len(records), 1)]
    correlation = np.abs(checks.correlation_within_groups(records, mmt.SNAPSHOTS).value).max()
    print("| Seconds | Pair distances | Largest mean correlation within a solution |\n|---|---|---|")
    print(f"| {seconds:.0f} | {distances.min():.1f}–{distances.max():.1f} | {correlation:.3f} |")


def exceedances(solve: Callable[..., np.ndarray], step: float, grid: int, chunks: int) -> np.ndarray:
    """P(|Δτ|u|| > threshold) as solutions × thresholds, over a snapshot every 0.2 from t = 100 to 200."""
    stops = np.rint(np.arange(mmt.FIRST_TIME, mmt.LAST_TIME, 0.2) / step).astype(int)
    shares = []
    for index in range(chunks):
        modes = np.zeros((mmt.SOLUTIONS, grid), np.complex64)
        modes[:, mmt.WAVES] = DEFAULT.start(Chunk("training", 11, index))[0][:, mmt.WAVES]
        for solution in solve(modes, np.tile(stops, (mmt.SOLUTIONS, 1))):
            heights = np.abs(mmt.field(solution))
            increments = np.abs(heights[:, TAU:] - heights[:, :-TAU])
            shares.append([np.mean(increments > threshold) for threshold in THRESHOLDS])
    return np.array(shares)


@main.command()
@click.option("--solutions", default=48, type=click.IntRange(mmt.SOLUTIONS), show_default=True)
def convergence(solutions: int) -> None:
    """The tail at several steps, with standard errors across solutions. It takes about ten minutes."""
    equation = etdrk4.Equation(DEFAULT.nonlinearity, DEFAULT.cutoff, DEFAULT.grid)
    variants = [replace(DEFAULT, step=step) for step in (0.1, 0.05, 0.025, 0.0125)]
    trials = [
        *((f"{each.step}", each.solve, each.step, each.grid) for each in variants),
        (f"{DEFAULT.step}, twice the grid", DEFAULT.solve, DEFAULT.step, 2 * DEFAULT.grid),
        ("0.02, never halved, no frame", partial(etdrk4.solve, equation, step=0.02), 0.02, DEFAULT.grid),
    ]
    print("| Step | CPU s per solution |", " | ".join(f"P(> {x})" for x in THRESHOLDS), "|")
    print("|---" * (2 + len(THRESHOLDS)) + "|")
    for label, solve, step, grid in trials:
        began = time.process_time()
        shares = exceedances(solve, step, grid, solutions // mmt.SOLUTIONS)
        seconds = (time.process_time() - began) / len(shares)
        errors = shares.std(axis=0, ddof=1) / np.sqrt(len(shares)) / shares.mean(axis=0)
        cells = (f"{mean:.2e} ± {error:.0%}" for mean, error in zip(shares.mean(axis=0), errors, strict=True))
        print(f"| {label} | {seconds:.2f} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
