"""The three cases of Stamatelopoulos and Sapsis, at the quick sizes and with the small network."""

from functools import partial
from itertools import product

import numpy as np

from tailkit import cache
from tailkit.datasets import Dataset, Source, open_dataset
from tailkit.datasets.catalogue import CATALOGUE
from tailkit.diffusion.settings import Settings
from tailkit.geometry import Check, check
from tailkit.progress import Progress, part, silent
from tailkit.reproduce import published
from tailkit.reproduce.results import Panel, Result, Row, Score, Table
from tailkit.reproduce.trials import MODELS, Trial, side_by_side
from tailkit.tails import compare, curves
from tailkit.tails.measured import Measured
from tailkit.tails.reach import FACTOR
from tailkit.wording import one_in

STEPS = 6000
NAMES = ("hyperball", "mmt", "turbulence")

type Runs = dict[str, list[cache.Arrays]]
"""What was measured of each model, seed by seed."""


def thesis(
    seeds: int = 1, steps: int = STEPS, count: int = 2000, workers: int = 1, progress: Progress = silent
) -> Result:
    jobs = [partial(_measured, *job, steps, count) for job in product(NAMES, MODELS, range(seeds))]
    found = iter(side_by_side(jobs, workers, part(progress, 0, 0.95)))
    runs = {name: {model: [next(found) for _ in range(seeds)] for model in MODELS} for name in NAMES}
    sets = {name: _dataset(name) for name in NAMES}
    checks = {name: check(data.training, data.observable.tau) for name, data in sets.items()}
    parts = [
        _hyperball(runs["hyperball"]),
        _mmt_deltas(checks["mmt"]),
        _mmt_tails(runs["mmt"]),
        _turbulence_shares(sets["turbulence"]),
    ]
    sizes = ", ".join(f"{len(data.training):,}" for data in sets.values())
    protocol = (
        f"Seeds: {seeds}, all on the built-in training sets of {sizes} records. Each model has about 100,000 "
        f"parameters, trains for up to {steps:,} steps and generates {count:,} records. The thesis "
        "trains 60 million parameters on larger sets, and its turbulence has a far higher Reynolds number. "
        "Its figures for the tails are read by eye; ours are where the exceedance leaves a factor of 2."
    )
    tables, findings = zip(*parts, strict=True)
    panels = tuple(_panel(sets[name], checks[name], runs[name]) for name in NAMES)
    return Result("The thesis's three cases", protocol, tables, findings, curves=panels)


def _dataset(name: str) -> Dataset:
    return open_dataset(Source(name))


def _measured(
    name: str, model: str, seed: int, steps: int, count: int, progress: Progress = silent
) -> cache.Arrays:
    data = _dataset(name)
    trial = Trial(data.training, Settings(model, steps=steps, seed=seed), data.observable.tau)

    def measure() -> cache.Arrays:
        result = compare(trial.generate(count, progress), data.reference, data.training, trial.tau)
        judge, passed = result.judge, np.sum(result.levels >= (result.reach or 1))
        assert judge.training
        edges = judge.reference.summary.grid.tail_edges
        return {
            "thresholds": judge.levels.thresholds,
            "ratios": result.ratio,
            "held to": np.append(0, judge.levels.thresholds)[passed],
            "reach": np.array(result.reach or 1),
            "own reach": np.array(result.training_reach or 1),
            "limit": np.array(result.limit),
            "Reference": _density(judge.reference, edges),
            "Training": _density(judge.training, edges),
            "Generated": _density(result.generated, edges),
        }

    return cache.cached(["thesis", *trial.key, count], measure)


def _density(measured: Measured, edges: np.ndarray) -> np.ndarray:
    curve = curves.density(measured.summary, edges)
    return np.array([curve.x, curve.y.value, curve.y.low, curve.y.high])


def _tail_rows(runs: Runs, held_to: float, thresholds: tuple[float, ...]) -> list[Row]:
    rows = []
    for model, label in MODELS.items():
        values = tuple(float(run["held to"]) for run in runs[model])
        rows.append(Row(f"{label}: holds out to |Δτ| =", values, Score(held_to) if model == "ddpm" else None))
        for at in thresholds:
            ratios = (np.interp(at, run["thresholds"], run["ratios"], right=np.nan) for run in runs[model])
            rows.append(Row(f"{label}: exceedance ratio at {at:g}", tuple(map(float, ratios))))
    return rows


def _hyperball(runs: Runs) -> tuple[Table, str]:
    limit = published.HYPERBALL_FAILS_PAST
    table = Table("Hyperball: the tail", tuple(_tail_rows(runs, limit, (limit, 2 * limit))))
    plain, auto = (np.median(row.values) for row in table.rows[::3])
    if plain < limit / 2:
        finding = (
            f"reproduces only in part: the plain DDPM has {np.median(table.rows[1].values):.2g} of the "
            "reference's exceedance there, but unlike the thesis's model it is also too narrow in the bulk"
        )
    else:
        finding = f"{_reproduces(plain < 1.5 * limit)}: the plain DDPM holds out to ±{plain:.2f}"
    return table, (
        f"The hyperball's failure past ±{limit:g} {finding}. The default model holds out to ±{auto:.2f}."
    )


def _mmt_deltas(result: Check) -> tuple[Table, str]:
    ours = (result.delta_min, result.delta_max, *(result.admissible_range or (np.nan, np.nan)))
    labels = ("Smallest distance", "Largest distance", "Lowest admissible δ", "Highest admissible δ")
    rows = (Row(*cells) for cells in zip(labels, zip(ours), map(Score, published.MMT_DELTAS), strict=True))
    low, high = published.MMT_DELTAS[2:]
    agrees = np.allclose(ours[:2], published.MMT_DELTAS[:2], rtol=0.05) and low <= ours[2] <= ours[3] <= high
    return Table("MMT: the range of δ", tuple(rows)), (
        f"MMT's range of δ {_reproduces(agrees)}: the admissible {ours[2]:.1f} to {ours[3]:.1f}, against a "
        f"subset of {low:g} to {high:g}. But our amplitude was fitted to the thesis's distances; its printed "
        "amplitude gives twice those."
    )


def _mmt_tails(runs: Runs) -> tuple[Table, str]:
    knee, end = published.MMT_SHAPE_HOLDS
    table = Table("MMT: the tail", tuple(_tail_rows(runs, end, (knee, end))))
    plain, auto = ([np.median(row.values) for row in table.rows[i : i + 2]] for i in (1, 4))
    in_shape = 0 < max(plain) <= FACTOR * min(plain)
    return table, (
        f"The shape of MMT's tail out to ±{end:g} {_reproduces(in_shape)}: the plain DDPM has {plain[0]:.2g} "
        f"of the reference's exceedance at {knee:g} and {plain[1]:.2g} at {end:g}. The default model has "
        f"{auto[0]:.2g} and {auto[1]:.2g}."
    )


def _turbulence_shares(data: Dataset) -> tuple[Table, str]:
    rows, base_rates = [], []
    for tau, theirs in published.INTERIOR_SHARES.items():
        result = check(data.training, tau)
        admissible = np.array(result.standings) == "admissible"
        least = float(result.shares.interior[admissible].min())
        rows.append(Row(f"τ = {tau // 10} τη", (least,), Score(theirs)))
        base_rates.append(result.shares.base_rate[admissible].min())
    shares = np.array([row.values[0] for row in rows])
    above = bool(np.all(shares >= list(published.INTERIOR_SHARES.values())))
    return Table("Turbulence: the least interior share of the extremes at an admissible δ", tuple(rows)), (
        f"Turbulence's floor on the interior shares {_reproduces(above)}, and their fall with τ "
        f"{_reproduces(bool(np.all(np.diff(shares) < 0)))}. At least {min(base_rates):.0%} of all records "
        "are interior by the same rule."
    )


def _reproduces(agrees: bool | np.bool) -> str:
    return "reproduces" if agrees else "does not reproduce"


def _panel(data: Dataset, result: Check, runs: Runs) -> Panel:
    """Each model is shown by its seed of middling reach."""
    shown = {
        label: sorted(runs[model], key=lambda run: run["reach"])[len(runs[model]) // 2]
        for model, label in MODELS.items()
    }
    any_run = next(iter(shown.values()))
    lines = {name: any_run[name] for name in ("Reference", "Training")}
    lines |= {label: run["Generated"] for label, run in shown.items()}
    remarks = [_remark("Training set", any_run["own reach"].item(), "model")]
    remarks += [_remark(label, run["reach"].item(), run["limit"].item()) for label, run in shown.items()]
    return Panel(
        CATALOGUE[data.source.name].title,
        result.verdict,
        result.reason,
        tuple(remarks),
        f"Δτ at τ = {data.observable.tau}" + (f" ({data.training.unit})" if data.training.unit else ""),
        {name: [[float(f"{x:.4g}") for x in row] for row in line] for name, line in lines.items()},
    )


def _remark(label: str, reach: float, limit: str) -> str:
    if reach == 1:
        return f"{label}: misses the first level."
    stopped = {"reference": ", where the reference runs out", "generated": ", where its samples run out"}
    return f"{label}: within a factor of 2 down to {one_in(reach)}{stopped.get(limit, '')}."
