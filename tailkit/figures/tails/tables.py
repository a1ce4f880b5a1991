"""Scores and checks as tables of text, for the page, the report and the terminal."""

import math
from collections.abc import Iterator

import numpy as np

from tailkit.figures.tails.scene import HALF, PARETO, SURROGATE, TRAINING, Scene, Style
from tailkit.tails import Check
from tailkit.tails.curves import return_periods
from tailkit.tails.reach import Levels, Score
from tailkit.tails.resampling import Interval
from tailkit.tails.scores import Scalar, msle, shape
from tailkit.tails.summary import Summary
from tailkit.units import round_spans, spoken
from tailkit.wording import one_in, span

type Table = dict[str, list[str]]

SCORES_CAPTION = (
    "MSLE is the mean squared logarithmic error of the top 5 % of quantiles; half the reference against the "
    "other half shows its floor. Shape is the factor within which the tail beyond 1 in 100 matches once its "
    "weight is put right: 1 is perfect, and ∞ is a tail that ends early. Brackets are 95 % intervals."
)
CHECKS_CAPTION = (
    "Each ratio is the generated set's over the reference's. A check fails only if its whole 99 % interval "
    "is outside what is allowed. It is undecided if the data is too scarce to be sure."
)
RATIOS_CAPTION = "Each set's exceedance over the reference's, at every level that the reference can judge."
RETURN_LEVELS_CAPTION = (
    "Each level is read from the set itself, so a period longer than the set has none. Brackets are 95 % "
    "intervals. For a generated set they show chance alone, not the model's error: see its reach."
)
LIMITS = {"model": "its own error", "reference": "the reference's size", "generated": "its own size"}


def scored(scene: Scene) -> Iterator[tuple[Style, Summary | None, Levels, Score]]:
    """The generated sets, then the baselines. A fitted law has no summary."""
    judge, baselines = scene.judge, scene.judge.baselines
    for style, comparison in scene.generated.items():
        yield style, comparison.generated.summary, judge.levels, comparison.score
    if judge.training is not None and judge.training_score is not None:
        yield TRAINING, judge.training.summary, judge.levels, judge.training_score
    if baselines.pareto_score is not None:
        yield PARETO, None, judge.levels, baselines.pareto_score
    yield SURROGATE, baselines.surrogate.summary, judge.levels, baselines.surrogate_score
    yield HALF, baselines.half, baselines.other_half, baselines.half_score


def scores(scene: Scene) -> Table:
    rows = []
    for style, summary, levels, score in scored(scene):
        form = shape(summary, levels) if summary else None
        beyond = scene.generated[style].beyond_training if style in scene.generated else None
        rows.append(
            [
                style.name,
                "–" if summary is None else f"{len(summary.groups):,}",
                one_in(score.reach) if len(levels) else "undecided",
                span(score.interval) if len(levels) else "–",
                LIMITS[score.limit],
                _with_interval(msle(summary, levels) if summary else None),
                f"{_with_interval(form.factor)} to {one_in(form.down_to)}" if form else "–",
                _largest(scene, summary),
                "–" if beyond is None else f"{beyond[0]:,} (reference's rate: {beyond[1]:,.1f})",
            ]
        )
    heads = [
        "Set",
        "Records",
        "Reach",
        "95 % interval",
        "Stopped by",
        "MSLE",
        "Shape",
        "Most extreme",
        "Beyond the training maximum",
    ]
    return _columns(heads, rows)


def ratios(scene: Scene) -> Table:
    levels, own = scene.judge.levels, scene.judge.training_score
    table = {
        "Level": [one_in(level) for level in levels.probabilities],
        f"{scene.magnitude} above" + (scene.unit and f" ({scene.unit})"): [
            f"{value:.4g}" for value in levels.thresholds
        ],
        "Reference groups": [f"{count:,}" for count in levels.groups],
    }
    found = {style: comparison.score for style, comparison in scene.generated.items()}
    for style, score in (found | ({TRAINING: own} if own else {})).items():
        table[f"Ratio: {style.name}"] = _with_intervals(score.ratio)
    return table


def return_levels(scene: Scene) -> Table:
    units = scene.judge.units
    spans = [return_periods(measured, units) for measured in scene.sets.values()]
    periods = round_spans(spans[0][0], max(longest for _, longest in spans), units.spacing_unit)
    table = {"Once in": [spoken(period, units.spacing_unit) for period in periods]}
    quantity = scene.level[0] + (scene.unit and f" ({scene.unit})")
    for style, curve in scene.return_levels(np.array(periods)) if periods else []:
        table[f"{style.name}: {quantity}"] = _with_intervals(curve.y)
    return table


def checks(scene: Scene) -> Table:
    rows = [
        [
            style.name,
            check.name,
            check.outcome,
            _with_interval(Scalar(check.ratio, *check.interval)),
            _allowed(check),
        ]
        for style, comparison in scene.generated.items()
        for check in comparison.checks
    ]
    return _columns(["Set", "Check", "Outcome", "Ratio", "Allowed"], rows)


def _largest(scene: Scene, summary: Summary | None) -> str:
    if summary is None or len(summary.groups) == 0:
        return "–"
    _, factor, offset = scene.level
    return scene.amount(offset + factor * float(summary.maxima(scene.judge.side).max()))


def _allowed(check: Check) -> str:
    low, high = check.allowed
    return f"at least {low:g}" if math.isinf(high) else f"{low:g} to {high:g}"


def _with_intervals(estimates: Interval) -> list[str]:
    rows = zip(estimates.value, estimates.low, estimates.high, strict=True)
    return [_with_interval(Scalar(*row)) for row in rows]


def _with_interval(scalar: Scalar | None) -> str:
    if scalar is None or math.isnan(scalar.value):
        return "–"
    # A level of 1013 hPa needs more digits than a ratio does, or its interval would vanish.
    digits = 3
    while digits < 8 and scalar.low < scalar.high < scalar.low + abs(scalar.value) * 10 ** (2 - digits) / 2:
        digits += 1
    value, low, high = (f"{float(f'{x:.{digits}g}'):.8g}" for x in (scalar.value, scalar.low, scalar.high))
    return f"{value} [{low}, {high}]".replace("inf", "∞")


def _columns(heads: list[str], rows: list[list[str]]) -> Table:
    return {head: [row[index] for row in rows] for index, head in enumerate(heads)}
