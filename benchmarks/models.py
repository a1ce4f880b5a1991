"""How far the default model reaches, beside its training set and a public diffusion model.

    python benchmarks/models.py [CASE ...] [--minutes M | --steps N] [--peer] [--files FOLDER]

Each finished cell is appended to --results, and the table is printed from that file.
The peer needs `pip install denoising-diffusion-pytorch`.
"""

import argparse
import json
import math
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
import torch

import tailkit
from tailkit.datasets import Source, open_dataset
from tailkit.records import Records, RecordStream
from tailkit.tails.wording import one_in

type Cell = tuple[Records, Records | RecordStream, tuple[int, ...]]

SIMULATED = {"hyperball": (5,), "mmt": (5,), "turbulence": (10, 20, 50)}
MEASURED = {
    "ap": ("geomagnetic", {}, 1),
    "river": ("usgs_plumtree_run_5min.parquet", {"column": "USGS:01581752:00060:00000"}, 5),
    "buoy": ("waverider_heave_cm_records.npy", {"window": 128}, 5),
    "sonic": ("TOA5_6843.ts_Above_2012_06_07_1245.dat", {"column": "Uz"}, 5),
}
CASES = [*(f"{name}-{count}" for count in (100, 1000) for name in SIMULATED), *MEASURED, "noise"]


def cell(case: str, seed: int, files: Path) -> Cell:
    """The training set, the reference and the lags. For measurements the seed is also the fold."""
    if case == "noise":
        rng = np.random.default_rng(seed)
        training, reference = (Records(rng.standard_normal((n, 512), np.float32)) for n in (1000, 20_000))
        return training, reference, (5,)
    if case in MEASURED:
        name, options, tau = MEASURED[case]
        data = open_dataset(Source(name if case == "ap" else str(files / name), fold=seed, **options))
        return data.training, data.reference, (tau,)
    name, count = case.split("-")
    data = open_dataset(Source(name, count=int(count), seed=seed))
    # One MMT reference serves all seeds: its solutions are independent of every training set's.
    reference = open_dataset(Source(name, count=1, seed=0)).reference if name == "mmt" else data.reference
    return data.training, reference, SIMULATED[name]


def ours(training: Records, tau: int, seed: int, options: argparse.Namespace) -> Callable[[int], np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        run = tailkit.train(
            training, options.model, tau, options.minutes, seed, steps=options.steps, out=folder
        )
        return run.model().sample


def peer(training: Records, seconds: float, seed: int) -> Callable[[int], np.ndarray]:
    """lucidrains' 1-D model as its README uses it, narrowed for a CPU, with 25 DDIM steps."""
    from denoising_diffusion_pytorch import GaussianDiffusion1D, Unet1D
    from ema_pytorch import EMA

    torch.manual_seed(seed)
    low, high = training.values.min(), training.values.max()
    data = torch.from_numpy((training.values - low) / (high - low)).float()[:, None]
    network = Unet1D(dim=16, dim_mults=(1, 2, 4), channels=1)
    model = GaussianDiffusion1D(
        network, seq_length=training.length, sampling_timesteps=25, objective="pred_v"
    )
    optimiser = torch.optim.Adam(model.parameters(), 1e-3, betas=(0.9, 0.99))
    average = EMA(model, beta=0.995, update_after_step=10, update_every=1)
    end = time.process_time() + seconds
    while time.process_time() < end:
        model(data[torch.randint(len(data), (max(2, 4096 // training.length),))]).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        average.update()

    def sample(count: int) -> np.ndarray:
        size = max(1, 16_384 // training.length)
        batches = [average.ema_model.sample(size)[:, 0] for _ in range(math.ceil(count / size))]
        return torch.cat(batches).numpy()[:count] * (high - low) + low

    return sample


def measure(
    case: str, seed: int, options: argparse.Namespace, done: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    training, reference, lags = cell(case, seed, options.files)
    started = time.process_time()
    if options.peer:
        spent = next(row["training"] for row in done if (row["case"], row["seed"]) == (case, seed))
        sample = peer(training, spent, seed)
    else:
        sample = ours(training, lags[0], seed, options)
    trained = time.process_time()
    generated = sample(options.count)
    rate = options.count / (time.process_time() - trained)
    for tau in lags:
        result = tailkit.compare(generated, reference, training, tau)
        yield {
            "case": case,
            "model": "peer" if options.peer else options.model,
            "seed": seed,
            "tau": tau,
            "training": trained - started,
            "rate": rate,
            "reach": result.reach or 1,
            "own": result.training_reach or 1,
            "limit": result.limit,
            "ratios": result.ratio.round(2).tolist(),
            "checks": {check.name: [check.outcome, check.ratio] for check in result.checks},
        }


def print_table(rows: list[dict[str, Any]]) -> None:
    groups = defaultdict(list)
    for row in rows:
        groups[CASES.index(row["case"]), row["tau"], row["model"]].append(row)
    print("| Data | τ | Model | Median reach | Training set's | Decades gained, each seed | Stopped by |"
          " Failed checks | Training CPU s | Records a CPU s |\n" + "|---" * 10 + "|")  # fmt: skip
    for (case, tau, model), seeds in sorted(groups.items()):
        middle = {
            name: median_low(row[name] for row in seeds) for name in ("reach", "own", "training", "rate")
        }
        reach, own = (one_in(middle[name]) if middle[name] < 1 else "none" for name in ("reach", "own"))
        gains = ", ".join(f"{math.log10(row['own'] / row['reach']):.2f}" for row in seeds)
        limits = ", ".join(sorted({row["limit"] for row in seeds}))
        failed = sum(any(outcome == "failed" for outcome, _ in row["checks"].values()) for row in seeds)
        cells = [CASES[case], tau, model, reach, own, gains, limits, f"{failed} of {len(seeds)}"]
        print("|", " | ".join(map(str, [*cells, round(middle["training"]), f"{middle['rate']:,.1f}"])), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", choices=CASES)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, nargs="*", help="by default three seeds, or five folds")
    parser.add_argument("--peer", action="store_true", help="train the peer for the CPU time that ours took")
    parser.add_argument("--files", type=Path, default=Path(), help="the folder with the measurements")
    parser.add_argument("--results", type=Path, default=Path(tempfile.gettempdir()) / "tailkit-models.jsonl")
    options = parser.parse_args()

    def stored() -> list[dict[str, Any]]:
        options.results.touch()
        return [json.loads(line) for line in options.results.read_text().splitlines()]

    model = "peer" if options.peer else options.model
    for case in options.cases or CASES:
        for seed in range(5 if case in MEASURED else 3) if options.seeds is None else options.seeds:
            if not any((row["case"], row["seed"], row["model"]) == (case, seed, model) for row in stored()):
                lines = [json.dumps(row) + "\n" for row in measure(case, seed, options, stored())]
                with options.results.open("a") as file:
                    file.writelines(lines)
    print_table(stored())


if __name__ == "__main__":
    main()
