"""The speed, memory and calibration of `compare`.

python benchmarks/tails.py                # beside plain NumPy, on a small and a large input
python benchmarks/tails.py --large        # 330,000 × 2,000, streamed and memory-mapped (writes 2.6 GB)
python benchmarks/tails.py --calibration  # how often intervals cover, and checks raise a false alarm
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from tailkit import cache
from tailkit.observables import Observable
from tailkit.records import Records, RecordStream
from tailkit.tails import compare, prepare
from tailkit.tails.reach import score
from tailkit.tails.sets import record_set

TAU, TRIALS = 5, 100
LARGE = (330_000, 2000)


def bursty(count: int, length: int, seed: int) -> np.ndarray:
    """Gaussian noise with a Weibull amplitude for each record, much like the hyperball."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal((count, length), np.float32) * rng.weibull(1.5, (count, 1)).astype(np.float32)


def seconds(work: Callable[[], object]) -> float:
    """Processor time over all threads, which other programs on the machine disturb less than the clock."""
    start = time.process_time()
    work()
    return time.process_time() - start


def reach_with_numpy(generated: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The levels passed in 1,000 resamplings of the records, with everything held in memory."""
    own, truth = (np.abs(x[:, TAU:] - x[:, :-TAU]) for x in (generated, reference))
    thresholds = np.quantile(truth, 1 - 10 ** (-np.arange(4, 4 * np.log10(truth.size)) / 4))
    own, truth = (np.stack([(x > t).sum(axis=1) for t in thresholds], axis=1) for x in (own, truth))
    judged, rng = np.count_nonzero(truth, axis=0) >= 20, np.random.default_rng(0)
    own, truth = (rng.standard_exponential((1000, len(x))) @ x[:, judged] / len(x) for x in (own, truth))
    return np.logical_and.accumulate((own >= truth / 2) & (own <= 2 * truth), axis=1).sum(axis=1)


def reach_with_tailkit(generated: np.ndarray, reference: np.ndarray) -> np.ndarray:
    judge = prepare(reference, None, Observable(tau=TAU))
    return score(judge.measure(record_set(generated)).summary, judge.levels).depths


def speed() -> None:
    compare(*(bursty(50, 16, seed) for seed in range(3)))  # the late imports
    print("| Generated, reference | NumPy, reach | tailkit, reach | With all checks | Next model | Cached |")
    print("|---|---|---|---|---|---|")
    for count, reference_count, length in ((2000, 500, 128), (10_000, 20_000, 300), (10_000, 30_000, 2000)):
        sizes = (count, count, reference_count, 1000)
        generated, another, reference, training = (bursty(n, length, seed) for seed, n in enumerate(sizes))
        times = []
        for work in (reach_with_numpy, reach_with_tailkit, partial(compare, training=training)):
            cache.clear()
            times.append(seconds(partial(work, generated, reference)))
        times += [seconds(partial(compare, another, reference, training)) for _ in range(2)]
        cells = " | ".join(f"{each:.2f} s" for each in times)
        print(f"| {count:,} and {reference_count:,} × {length:,} | {cells} |", flush=True)


def large_batches() -> Iterator[Records]:
    for start in range(0, LARGE[0], 1000):
        yield Records(bursty(1000, LARGE[1], 10 + start), groups=start + np.arange(1000))


def large_row(path: Path | None) -> str:
    reference = (
        RecordStream(LARGE[0], large_batches, ["large"]) if path is None else np.load(path, mmap_mode="r")
    )
    work = partial(compare, bursty(10_000, LARGE[1], 0), reference, bursty(1000, LARGE[1], 1))
    cold, warm = seconds(work), seconds(work)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{cold:.1f} s | {warm:.2f} s | {peak:,.0f} MB"


def large(folder: Path) -> None:
    with (path := folder / "reference.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": LARGE})
        for batch in large_batches():
            file.write(batch.values.data)
    print("| Reference of 330,000 × 2,000 | First time | Cached | Peak memory |\n|---|---|---|---|")
    for name, source in (("Streamed; drawn twice on the way", None), ("Memory-mapped", path)):
        with ProcessPoolExecutor(1) as fresh_process:
            print(f"| {name} | {fresh_process.submit(large_row, source).result()} |", flush=True)


def calibration() -> None:
    from scipy import stats

    amplitudes = np.linspace(1e-3, 12, 4000)
    weights = stats.weibull_min(1.5).pdf(amplitudes)

    def exceedance(thresholds: np.ndarray) -> np.ndarray:
        return stats.norm.sf(thresholds[:, None] / (np.sqrt(2) * amplitudes)) @ weights

    print("| Model | Generated | Reference | Ratio covered | Reach covered | A check fails | Model blamed |")
    print("|---|---|---|---|---|---|---|")
    for scale, count, reference_count in ((1, 3000, 3000), (1, 100, 3000), (1, 3000, 40), (0.85, 3000, 3000)):
        rows = []
        for trial in range(TRIALS):
            sizes = (count, reference_count, 100)
            generated, *others = (bursty(n, 64, 3 * trial + role) for role, n in enumerate(sizes))
            result = compare(scale * generated, *others)
            levels, ratio = result.judge.levels, result.score.ratio
            exact = exceedance(levels.thresholds / scale) / exceedance(levels.thresholds)
            commoner, rarer = (end or 1 for end in result.reach_interval)
            reach_covered = rarer <= (levels.at(np.count_nonzero(exact >= 0.5)) or 1) <= commoner
            covered = (ratio.low <= exact) & (exact <= ratio.high)
            rows.append(
                (covered.sum(), len(levels), reach_covered, bool(result.failures), result.limit == "model")
            )
        covered, judged, *counts = np.sum(rows, axis=0)
        cells = " | ".join(f"{share:.0%}" for share in (covered / judged, *np.divide(counts, TRIALS)))
        model = "Perfect" if scale == 1 else f"Too narrow by {1 - scale:.0%}"
        print(f"| {model} | {count:,} | {reference_count:,} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--calibration", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAILKIT_HOME"] = home
        if arguments.large:
            large(Path(home))
        elif arguments.calibration:
            calibration()
        else:
            speed()
