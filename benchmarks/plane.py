"""DLPM on the nine-Gaussian grid: tailkit against a plain PyTorch implementation of the paper's recipe.

    python benchmarks/plane.py [--seeds 3] [speed] [memory] [compile]

Times are CPU seconds on one thread. Scoring is not timed.
"""

import argparse
import math
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

import tailkit
from tailkit.diffusion.model import Model
from tailkit.diffusion.settings import Settings
from tailkit.diffusion.training import Trainer
from tailkit.records import Records
from tailkit.reproduce.scores import f1

ALPHA, LEVELS, BATCH, TARGET, POINTS = 1.7, 100, 1024, 0.93, 6000
CHECKPOINTS = [round(40 * 1.5**power) for power in range(1, 11)]


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Linear(64, 64), nn.LayerNorm(64), nn.SiLU())
        self.time = nn.Sequential(nn.Linear(32, 64), nn.SiLU())
        self.second = nn.Sequential(nn.Linear(64, 64), nn.LayerNorm(64))

    def forward(self, h: Tensor, code: Tensor) -> Tensor:
        return nn.functional.silu(h + self.second(self.first(h) + self.time(code)))


class Plain(nn.Module):
    """The paper's network, loss and sampler, with AdamW at 0.005, no weight average, and its ±6 clip."""

    def __init__(self, records: Records, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.time = nn.Sequential(nn.Linear(1, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU())
        self.entry = nn.Sequential(nn.Linear(2, 64), nn.LayerNorm(64), nn.SiLU())
        self.blocks, self.exit = nn.ModuleList(Block() for _ in range(5)), nn.Linear(64, 2)
        self.optimiser = torch.optim.AdamW(self.parameters(), lr=0.005, weight_decay=0.01)
        self.data, self.size = torch.tensor(records.values).float(), size_of(self)
        curve = np.cos(np.pi / 2 * (np.arange(LEVELS) / LEVELS + 0.008) / 1.008) ** 2
        kept = torch.tensor(curve / curve[0])
        self.signal, self.spread = (kept ** (1 / ALPHA)).float(), ((1 - kept) ** (1 / ALPHA)).float()
        self.beta = (1 - kept / kept.roll(1)).float()

    def forward(self, x: Tensor, t: Tensor) -> Tensor:
        h, code = self.entry(x), self.time(t / LEVELS)
        for block in self.blocks:
            h = block(h, code)
        return self.exit(h)

    def step(self) -> None:
        clean, t = self.data[torch.randint(len(self.data), (BATCH,))], torch.randint(1, LEVELS, (BATCH, 1))
        noise = variances(BATCH).sqrt() * torch.randn(BATCH, 2)
        error = self(self.signal[t] * clean + self.spread[t] * noise, t) - noise
        self.optimiser.zero_grad()
        (error.square().mean(dim=1) + 1e-12).sqrt().mean().backward()
        self.optimiser.step()

    @torch.no_grad()
    def sample(self) -> np.ndarray:
        gamma, added, total = (1 - self.beta) ** (1 / ALPHA), [torch.zeros(1)], [torch.zeros(1)]
        for t in range(1, LEVELS):
            added.append(self.beta[t] ** (2 / ALPHA) * variances(POINTS))
            total.append(gamma[t] ** 2 * total[-1] + added[-1])
        x = self.spread[-1] * variances(POINTS).sqrt() * torch.randn(POINTS, 2)
        for t in range(LEVELS - 1, 0, -1):
            share, estimate = added[t] / total[t], self(x, torch.full((POINTS, 1), t))
            x = (x - share * self.spread[t] * estimate) / gamma[t]
            x += (share * total[t - 1]).sqrt() * torch.randn(POINTS, 2)
        return x.clamp(-6, 6).numpy()


def variances(count: int) -> Tensor:
    uniform, wait = 1 - torch.rand(2, count, 1, dtype=torch.float64)
    a, angle = ALPHA / 2, math.pi * uniform
    scale = 2 * (a * angle).sin() / angle.sin() ** (1 / a)
    return (scale * (((1 - a) * angle).sin() / -wait.log()) ** ((1 - a) / a)).float()


class Ours:
    """tailkit's DLPM, with its own network for the plane or with that network grown to the paper's size."""

    def __init__(self, records: Records, seed: int, grown: bool = False) -> None:
        self.model = Model.untrained(records.values, Settings("dlpm", seed=seed, alpha=ALPHA, levels=LEVELS))
        if grown:
            network = replace(self.model.architecture, widths=(64,), blocks=4, embedding=36)
            self.model = replace(self.model, architecture=network)
        self.trainer, self.size = Trainer(self.model, records, tau=1), size_of(self.model.denoiser)
        self.step = self.trainer.step

    def sample(self, sampler: str = "dlpm", steps: int = LEVELS, count: int = POINTS) -> np.ndarray:
        return self.model.sample(count, settings=self.model.settings.for_sampling(sampler, steps))


def size_of(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def timed[Value](work: Callable[..., Value], *arguments: object) -> tuple[Value, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def take_steps(contender: Plain | Ours, count: int) -> float:
    return sum(timed(contender.step)[1] for _ in range(count))


def race(contender: Plain | Ours, real: np.ndarray) -> tuple[int, float, float, float]:
    """The steps and seconds to the first checkpoint at the target, its F1, and its sampling's seconds."""
    done, seconds = 0, 0.0
    for checkpoint in CHECKPOINTS:
        done, seconds = checkpoint, seconds + take_steps(contender, checkpoint - done)
        points, sampling = timed(contender.sample)
        if (score := f1(points, real)) >= TARGET:
            break
    return done, seconds, score, sampling


def fewest_steps(ours: Ours, real: np.ndarray, wanted: float) -> tuple[str, float, float]:
    for sampler, steps in [("dlim", 10), ("dlim", 25), ("dlpm", 25), ("dlpm", 50), ("dlpm", LEVELS)]:
        points, seconds = timed(ours.sample, sampler, steps)
        if (score := f1(points, real)) >= wanted:
            break
    return f"{sampler.upper()} {steps}", seconds, score


def speed(seeds: int) -> None:
    print(f"Training to F1 {TARGET}, then {POINTS:,} samples at the plain model's F1, after its steps")
    print(f"A contender that misses the target stops at {CHECKPOINTS[-1]:,} steps.")
    print("seed  contender  parameters  steps  seconds     F1  ratio | sampler   seconds     F1  ratio")
    for seed in range(seeds):
        records = tailkit.load("grid", count=32_000, seed=seed)
        real, plain = records.values[:POINTS], Plain(records, seed)
        most, slow, wanted, slow_sampling = race(plain, real)
        row = "{:4}  {:9}  {:10,}  {:5}  {:7.2f}  {:.3f}  {:4.1f}× | {:8}  {:7.2f}  {:.3f}  {:4.1f}×".format
        print(row(seed, "plain", plain.size, most, slow, wanted, 1, "DLPM 100", slow_sampling, wanted, 1))
        for grown in (True, False):
            steps, seconds, score, _ = race(ours := Ours(records, seed, grown), real)
            take_steps(ours, most - steps)
            sampler, sampling, reached = fewest_steps(ours, real, wanted)
            training = (seed, "tailkit", ours.size, steps, seconds, score, slow / seconds)
            print(row(*training, sampler, sampling, reached, slow_sampling / sampling), flush=True)


def growth(count: int, steps: int) -> float:
    """Megabytes by which generating raises a fresh process's peak memory (on Linux)."""
    torch.set_num_threads(1)
    model = Ours(tailkit.load("grid", count=100), 0).model
    model.settings = replace(model.settings, levels=1000, sampling_steps=1)
    model.sample(1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for _ in model.batches(0, count, 0, model.settings.for_sampling(steps=steps)):
        pass
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def memory() -> None:
    print("\nPeak memory of DLPM's sampler, above that of one batch at one step\n  records  steps  MB")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for count, steps in [(20_000, 2), (2_000_000, 2), (8_000, 100), (8_000, 1000)]:
            print(f"{count:9,}  {steps:5}  {pool.submit(growth, count, steps).result():.0f}", flush=True)


def compiled() -> None:
    eager, fused = (Ours(tailkit.load("grid", count=32_000), 0, grown=True) for _ in range(2))
    fused.trainer.live.compile()
    started = time.perf_counter()
    fused.step()
    print(f"\ntorch.compile takes {time.perf_counter() - started:.0f} s on the clock")
    eager.step()
    print(f"A step takes {take_steps(fused, 100) * 10:.1f} ms, against {take_steps(eager, 100) * 10:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=["speed", "memory", "compile"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for name, part in {"speed": lambda: speed(options.seeds), "memory": memory, "compile": compiled}.items():
        if name in (options.parts or [name]):
            part()
