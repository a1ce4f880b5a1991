"""The DLPM paper's experiments in the plane: the α-stable cloud, the nine-Gaussian grid, and few steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache as remembered
from functools import partial
from itertools import product

import numpy as np

from tailkit import cache
from tailkit.datasets import load
from tailkit.datasets.simulators.plane import GRID_CENTRES, GRID_WEIGHTS
from tailkit.diffusion.settings import METHODS, Settings
from tailkit.errors import InputError
from tailkit.progress import Progress, silent
from tailkit.records import Records
from tailkit.reproduce import published, scores
from tailkit.reproduce.results import PERFECT, Result, Row, Table
from tailkit.reproduce.trials import Trial, in_turn

TRAINING_POINTS = {"stable": 20_000, "grid": 32_000}
SCORED_POINTS, STEPS, LEVELS = 15_000, 640, 100
FEW_STEPS = (5, 10, 25)
CENTRES = np.column_stack([GRID_CENTRES.real, GRID_CENTRES.imag])

_HEADLINE_ALPHA = 1.7
_FRESH_SEEDS = 2**20

type Samples = dict[str, list[np.ndarray]]
"""The generated points of each row, seed by seed."""


@dataclass(frozen=True)
class Entrant:
    """A row of a table: a model, how to sample it if not as usual, and how many times as long to train."""

    model: str
    alpha: float = 2.0
    sampler: str | None = None
    steps: int | None = None
    longer: int = 1

    @property
    def label(self) -> str:
        name = {"auto": "Auto", "dlpm5": "DLPM₅"}.get(self.model, (self.sampler or self.model).upper())
        if self.longer > 1:
            return f"{name}, trained {self.longer}× as long"
        if self.steps:
            return f"{name}, {self.steps} steps"
        return f"{name}, α = {self.alpha:.1f}" if METHODS[self.model].noise == "stable" else name

    def rival(self, usual_alpha: float) -> Entrant:
        """DLPM, as in the paper's tests: at the same α if there is one, and DLIM at the same few steps."""
        alpha = self.alpha if METHODS[self.model].noise == "stable" else usual_alpha
        return Entrant("dlpm", alpha, "dlim" if self.steps else None, self.steps)

    def samples(self, name: str, seed: int, progress: Progress) -> np.ndarray:
        settings = Settings(self.model, steps=STEPS * self.longer, seed=seed, alpha=self.alpha, levels=LEVELS)
        trial = Trial(_points(name, seed, TRAINING_POINTS[name]), settings)
        return trial.samples(SCORED_POINTS, self.sampler, self.steps, progress)


@dataclass(frozen=True, eq=False)
class _Contest:
    """Every entrant's samples of one set, and perfect ones, to be scored against the training points."""

    name: str
    entrants: list[Entrant]
    samples: Samples

    @classmethod
    def held(cls, name: str, entrants: list[Entrant], seeds: int, progress: Progress) -> _Contest:
        samples: Samples = {entrant.label: [] for entrant in entrants}
        for (entrant, seed), share in in_turn(list(product(entrants, range(seeds))), progress):
            samples[entrant.label].append(entrant.samples(name, seed, share))
        samples[PERFECT] = [_points(name, _FRESH_SEEDS + seed, SCORED_POINTS).values for seed in range(seeds)]
        return cls(name, entrants, samples)

    def table(
        self,
        title: str,
        score: Callable[[np.ndarray, np.ndarray], float],
        theirs: published.Published | None = None,
    ) -> Table:
        def values(label: str) -> tuple[float, ...]:
            return tuple(score(points, self._real(seed)) for seed, points in enumerate(self.samples[label]))

        usual = min((e.alpha for e in self.entrants), key=lambda alpha: abs(alpha - _HEADLINE_ALPHA))
        rows = [
            Row(
                entrant.label,
                values(entrant.label),
                theirs.get((entrant.model, entrant.alpha)) if theirs and entrant.longer == 1 else None,
                None if entrant.rival(usual) == entrant else entrant.rival(usual).label,
            )
            for entrant in self.entrants
        ]
        return Table(title, (*rows, Row(PERFECT, values(PERFECT))))

    def result(self, title: str, remark: str, tables: Sequence[Table], findings: Sequence[str]) -> Result:
        protocol = (
            f"Seeds: {len(self.samples[PERFECT])}. Each draws {TRAINING_POINTS[self.name]:,} training points "
            f"and trains for {STEPS} steps of batch 1,024 at T = {LEVELS}. {SCORED_POINTS:,} generated "
            f"points are scored against as many training points. No noise or sample is clipped. {remark}"
        )
        pictures = {label: sets[0] for label, sets in self.samples.items()}
        return Result(title, protocol, tuple(tables), tuple(findings), pictures)

    def _real(self, seed: int) -> np.ndarray:
        return _points(self.name, seed, TRAINING_POINTS[self.name]).values[:SCORED_POINTS]


def stable(seeds: int = 5, alphas: Sequence[float] = published.ALPHAS, progress: Progress = silent) -> Result:
    contest = _Contest.held("stable", _entrants(published.MSLE, alphas), seeds, progress)
    estimators = {"five quantiles": scores.FIVE_QUANTILES, "100 midpoints": scores.MIDPOINTS}
    tables, findings = [], []
    for name, levels in estimators.items():
        score = partial(scores.msle, levels=levels)
        tables.append(table := contest.table(f"MSLE at {name} (lower is better)", score, published.MSLE))
        best = min(table.rows[:-1], key=lambda row: row.ours.mean)
        ratio = best.ours.mean / table[PERFECT].ours.mean
        findings += [
            f"At {name} our best is {best.label}, at {ratio:.2g} times the score of perfect samples."
        ]
        findings += _orderings(table, f"At {name}")
    remark = (
        "The data has α = 1.7, and the α in a row is that of the model's noise. The paper does not say which "
        "estimator made its table, so its figures stand beside both."
    )
    return contest.result("The α-stable cloud", remark, tables, findings)


def grid(seeds: int = 5, alphas: Sequence[float] = published.ALPHAS, progress: Progress = silent) -> Result:
    entrants = [*_entrants(published.F1, alphas), Entrant("ddpm", longer=12)]
    contest = _Contest.held("grid", entrants, seeds, progress)
    f1, modes = _grid_tables(contest, published.F1)
    best = max(f1.rows[:-1], key=lambda row: row.ours.mean)
    truest = min(modes.rows[:-1], key=lambda row: row.ours.mean)
    shares = np.array([scores.mode_shares(points, CENTRES) for points in contest.samples[truest.label]])
    rows = [
        Row(f"({x:g}, {y:g}), weight {weight:g}", tuple(ratios))
        for (x, y), weight, ratios in zip(CENTRES, GRID_WEIGHTS, (shares / GRID_WEIGHTS).T, strict=True)
    ]
    findings = [
        f"Our best F1 is {best.ours}, by {best.label}.",
        f"The truest mode shares are by {truest.label}, at an F1 of {f1[truest.label].ours}. Averaged over "
        f"the seeds, its worst mode is off by {max(abs(row.ours.mean - 1) for row in rows):.0%}; in single "
        f"runs, by {min(truest.values):.0%} to {max(truest.values):.0%}.",
        *_orderings(f1, "In F1"),
    ]
    remark = "DLPM₅ takes 40 points a step, each noised 25 times, which is the same work as the others do."
    tables = [f1, modes, Table(f"Each mode's share over its weight, for {truest.label}", tuple(rows))]
    return contest.result("The nine-Gaussian grid", remark, tables, findings)


def few_steps(seeds: int = 5, progress: Progress = silent) -> Result:
    samplers = [("dlpm", _HEADLINE_ALPHA, "dlim"), ("lim", _HEADLINE_ALPHA, "lim-ode"), ("ddpm", 2.0, "ddim")]
    entrants = [Entrant(*sampler, steps) for sampler in samplers for steps in FEW_STEPS]
    contest = _Contest.held("grid", entrants, seeds, progress)
    tables = _grid_tables(contest)
    findings = [
        f"At {steps} steps the order by F1 is "
        + ", ".join(row.label.partition(",")[0] for row in sorted(rows, key=lambda row: -row.ours.mean))
        + "."
        for steps in FEW_STEPS
        for rows in [[tables[0][entrant.label] for entrant in entrants if entrant.steps == steps]]
    ]
    remark = "These are the grid's models, with α = 1.7 for DLIM and LIM-ODE. The paper shows pictures only."
    return contest.result("The nine-Gaussian grid in few steps", remark, tables, findings)


def _entrants(theirs: published.Published, alphas: Sequence[float]) -> list[Entrant]:
    if not alphas or set(alphas) - set(published.ALPHAS):
        raise InputError(f"Choose α from the published {', '.join(map(str, published.ALPHAS))}.")
    cells = [Entrant(model, alpha) for model, alpha in theirs if alpha in alphas or model == "ddpm"]
    return [*cells, Entrant("auto")]


def _grid_tables(contest: _Contest, theirs: published.Published | None = None) -> tuple[Table, Table]:
    def f1(generated: np.ndarray, real: np.ndarray) -> float:
        key = ["F1", 1, cache.fingerprint(generated), cache.fingerprint(real)]
        return cache.cached(key, lambda: {"F1": np.array(scores.f1(generated, real))})["F1"].item()

    def worst_mode(generated: np.ndarray, real: np.ndarray) -> float:
        return float(np.abs(scores.mode_shares(generated, CENTRES) / GRID_WEIGHTS - 1).max())

    return (
        contest.table("F1 (higher is better)", f1, theirs),
        contest.table("Largest relative error in a mode's share (lower is better)", worst_mode),
    )


def _orderings(table: Table, where: str) -> list[str]:
    """A sentence for the published orderings that are reversed, and one for those left undecided."""
    wording: Mapping[str, str] = {"reversed": "is reversed", "undecided": "cannot be confirmed or refuted"}
    return [
        f"{where}, the published order against DLPM {words} for {'; '.join(labels)}."
        for ordering, words in wording.items()
        if (labels := [row.label for row in table.rows if table.ordering(row) == ordering])
    ]


@remembered
def _points(name: str, seed: int, count: int) -> Records:
    return load(name, count=count, seed=seed)
