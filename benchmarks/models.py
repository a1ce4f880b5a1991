"""How far the default model reaches, beside its training set and a public diffusion model.

    python benchmarks/models.py [CASE ...] [--minutes M | --steps N] [--peer] [--files FOLDER]
    python benchmarks/models.py CASE ... --pace

Each finished cell is appended to --results, and the table is printed from that file. --pace times the
generating of both models instead. The peer's --minutes are of CPU time.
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
from tailkit.datasets import Source, open_dataset, split
from tailkit.diffusion.devices import best_device, roominess
from tailkit.records import Records, RecordStream
from tailkit.wording import one_in

type Cell = tuple[Records, Records | RecordStream, tuple[int, ...]]
type Trained = tuple[Callable[[int], np.ndarray], int]
"""A function that generates records, and the steps that were taken."""

SIMULATED = {"hyperball": (5,), "mmt": (5,), "turbulence": (10, 20, 50)}
MEASURED = {"ap": 1, "river": 5, "buoy": 5, "sonic": 5}
CASES = [*(f"{name}-{count}" for count in (100, 1000) for name in SIMULATED), *MEASURED, "noise"]


def measurements(case: str, files: Path) -> Records:
    """The two short records are each joined into one series, so that a fifth holds over 20 blocks."""
    match case:
        case "river":
            return tailkit.load(files / "usgs_plumtree_run_5min.parquet", "USGS:01581752:00060:00000")
        case "buoy":
            half_hours = np.load(files / "waverider_heave_cm_records.npy")
            return tailkit.load(half_hours.ravel(), window=128, burst=half_hours.shape[1])
        case "sonic":
            quarters = [tailkit.load(file, "Uz", 18_000).values for file in sorted(files.glob("TOA5_6843*"))]
            return tailkit.load(np.ravel(quarters), window=64)
    return tailkit.load("geomagnetic")


def cell(case: str, seed: int, files: Path) -> Cell:
    """The training set, the reference and the lags. For measurements the seed is also the fold."""
    if case == "noise":
        rng = np.random.default_rng(seed)
        training, reference = (Records(rng.standard_normal((n, 512), np.float32)) for n in (1000, 20_000))
        return training, reference, (5,)
    if case in MEASURED:
        return *split(measurements(case, files), fold=seed), (MEASURED[case],)
    name, count = case.split("-")
    data = open_dataset(Source(name, count=int(count), seed=seed))
    # One MMT reference serves all seeds: its solutions are independent of every training set's.
    reference = open_dataset(Source(name, count=1, seed=0)).reference if name == "mmt" else data.reference
    return data.training, reference, SIMULATED[name]


def ours(training: Records, tau: int, seed: int, options: argparse.Namespace) -> Trained:
    with tempfile.TemporaryDirectory() as folder:
        run = tailkit.train(
            training, options.model, tau, options.minutes, seed, steps=options.steps, out=folder
        )
        return run.model().sample, run.checkpoint()["tally"]["step"]


def peer(training: Records, tau: int, seed: int, options: argparse.Namespace) -> Trained:
    """lucidrains' 1-D model as its README uses it, narrowed for a CPU, with 25 DDIM steps."""
    from denoising_diffusion_pytorch import GaussianDiffusion1D, Unet1D
    from ema_pytorch import EMA

    torch.manual_seed(seed)
    low, high = training.values.min(), training.values.max()
    data = (
        torch.from_numpy((training.values - low) / (high - low)).float()[:, None].to(device := best_device())
    )
    network = Unet1D(dim=16, dim_mults=(1, 2, 4), channels=1)
    model = GaussianDiffusion1D(
        network, seq_length=training.length, sampling_timesteps=25, objective="pred_v"
    ).to(device)
    optimiser = torch.optim.Adam(model.parameters(), 1e-3, betas=(0.9, 0.99))
    average = EMA(model, beta=0.995, update_after_step=10, update_every=1)
    end, steps = time.process_time() + 60 * options.minutes, 0
    while steps < options.steps if options.steps else time.process_time() < end:
        steps += 1
        model(data[torch.randint(len(data), (max(2, 4096 // training.length),))]).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        average.update()

    def sample(count: int) -> np.ndarray:
        size = max(1, min(count, 2**15 * roominess(device) // training.length))
        batches = [average.ema_model.sample(size)[:, 0] for _ in range(math.ceil(count / size))]
        return torch.cat(batches).cpu().numpy()[:count] * (high - low) + low

    return sample, steps


def measure(case: str, seed: int, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    training, reference, lags = cell(case, seed, options.files)
    sample, steps = (peer if options.peer else ours)(training, lags[0], seed, options)
    generated = sample(options.count)
    for tau in lags:
        result = tailkit.compare(generated, reference, training, tau)
        yield {
            "case": case,
            "model": "peer" if options.peer else options.model,
            "seed": seed,
            "tau": tau,
            "steps": steps,
            "judged": float(result.levels[-1]) if len(result.levels) else 1,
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
          " Failed checks | Steps |\n" + "|---" * 9 + "|")  # fmt: skip
    for (case, tau, model), seeds in sorted(groups.items()):
        seeds.sort(key=lambda row: row["seed"])
        middle = {name: median_low(row[name] for row in seeds) for name in ("reach", "own", "steps")}
        reach, own = (one_in(middle[name]) if middle[name] < 1 else "none" for name in ("reach", "own"))
        gains = ", ".join(f"{math.log10(row['own'] / row['reach']):.2f}" for row in seeds)
        limits = ", ".join(sorted({row["limit"] for row in seeds}))
        failed = sum(any(outcome == "failed" for outcome, _ in row["checks"].values()) for row in seeds)
        cells = [CASES[case], tau, model, reach, own, gains, limits, f"{failed} of {len(seeds)}"]
        print("|", " | ".join(map(str, [*cells, f"{middle['steps']:,}"])), "|")


def print_paces(options: argparse.Namespace) -> None:
    """Records generated in a CPU second, which does not depend on how long a model has trained."""
    print("| Data | auto | Peer | Ratio |\n" + "|---" * 4 + "|")
    for case in options.cases:
        (training, _, lags), rates = cell(case, 0, options.files), []
        for train, values in ((ours, 2**21), (peer, 2**16)):
            sample = train(training, lags[0], 0, argparse.Namespace(model="auto", minutes=1, steps=1))[0]
            count, started = values // training.length, time.process_time()
            sample(count)
            rates.append(count / (time.process_time() - started))
        print(f"| {case} | {rates[0]:,.0f} | {rates[1]:,.1f} | {rates[0] / rates[1]:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", choices=CASES)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, nargs="*", help="by default three seeds, or five folds")
    parser.add_argument("--peer", action="store_true", help="train the peer in place of ours")
    parser.add_argument("--pace", action="store_true", help="time both models side by side")
    parser.add_argument("--files", type=Path, default=Path(), help="the folder with the measurements")
    parser.add_argument("--results", type=Path, default=Path(tempfile.gettempdir()) / "tailkit-models.jsonl")
    options = parser.parse_args()
    if options.pace:
        return print_paces(options)

    def stored() -> list[dict[str, Any]]:
        options.results.touch()
        return [json.loads(line) for line in options.results.read_text().splitlines()]

    model = "peer" if options.peer else options.model
    for case in options.cases or CASES:
        for seed in range(5 if case in MEASURED else 3) if options.seeds is None else options.seeds:
            if not any((row["case"], row["seed"], row["model"]) == (case, seed, model) for row in stored()):
                lines = [json.dumps(row) + "\n" for row in measure(case, seed, options)]
                with options.results.open("a") as file:
                    file.writelines(lines)
    return print_table(stored())


if __name__ == "__main__":
    main()
