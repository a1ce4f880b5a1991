"""Figures of the observable, pooled over all records."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from tailkit.figures import theme
from tailkit.figures.tails.lines import Lines, Panel, off_axis_note, plot, shade
from tailkit.figures.tails.scene import (
    HALF,
    PARETO,
    REFERENCE,
    SURROGATE,
    TRAINING,
    Scene,
    Style,
    model_colour,
)
from tailkit.figures.tails.tables import scored
from tailkit.observables import Observable
from tailkit.tails import curves, prepare
from tailkit.tails.curves import Curve
from tailkit.tails.pareto import pareto_density
from tailkit.tails.reach import FACTOR
from tailkit.tails.sets import SetLike, record_set


def densities(scene: Scene) -> list[Panel]:
    """On linear and on logarithmic axes. With nothing generated, the baselines take its place."""
    judge = scene.judge
    grid, known = judge.reference.summary.grid, judge.training
    summaries = {style: measured.summary for style, measured in scene.sets.items()}
    if not scene.generated:
        summaries[SURROGATE] = judge.baselines.surrogate.summary
    x_title = theme.axis_title(judge.observable.symbol, scene.unit)
    y_title = theme.axis_title("Density", scene.unit and f"per {scene.unit}")
    bulk = [(style, curves.density(summary, grid.bulk_edges)) for style, summary in summaries.items()]
    tail = [(style, curves.density(summary, grid.tail_edges)) for style, summary in summaries.items()]
    heights = np.concatenate([curve.y.value[curve.y.value > 0] for _, curve in tail])
    if not scene.generated:
        tail.append((PARETO, pareto_density((known or judge.reference).summary, grid.tail_edges)))
    linear = plot(bulk, x_title, y_title)
    logarithmic = plot(tail, x_title, y_title, log_y=True, y_range=(heights.min() / 3, heights.max() * 3))
    for figure, edges in ((linear, grid.bulk_edges), (logarithmic, grid.tail_edges)):
        figure.update_xaxes(range=grid.centre + edges[[0, -1]])
    shading = ""
    if known is not None and known.summary.totals.any():
        ends = grid.centre + np.array([np.nanmin(known.summary.lows), np.nanmax(known.summary.highs)])
        shade(logarithmic, "x", ends[0], ends[1], theme.TRAINING)
        shading = f" The tint is the training range, {ends[0]:.4g} to {ends[1]:.4g}."
    return [
        Panel("PDF, linear axes", linear, "The bulk, with 95 % bands." + off_axis_note(bulk), bulk),
        Panel("PDF, logarithmic axis", logarithmic, "The tails." + shading + off_axis_note(tail), tail),
    ]


def exceedances(scene: Scene) -> list[Panel]:
    judge, baselines = scene.judge, scene.judge.baselines
    known = judge.training.summary if judge.training else None
    thresholds = curves.tail_thresholds(judge.reference.summary, judge.side, known)
    summaries = {style: measured.summary for style, measured in scene.sets.items()}
    summaries |= {SURROGATE: baselines.surrogate.summary, HALF: baselines.half}
    lines = [(style, curves.exceedance(s, judge.side, thresholds)) for style, s in summaries.items()]
    rarest = 1 / max(summary.totals.sum() for summary in summaries.values())
    if baselines.pareto is not None:
        fitted = thresholds[thresholds >= baselines.pareto.threshold]
        lines.append((PARETO, Curve(fitted, baselines.pareto.exceedance(fitted).interval())))

    ratios = [
        (style, Curve(1 / levels.probabilities, score.ratio)) for style, _, levels, score in scored(scene)
    ]
    ratio_figure = plot(
        ratios,
        "Rarity: 1 in …",
        "Ratio of exceedances",
        log_x=True,
        log_y=True,
        y_range=(0.05, 20),
        pin=True,
    ).update_yaxes(tickvals=[0.1, 0.2, 0.5, 1, 2, 5, 10])
    shade(ratio_figure, "y", 1 / FACTOR, FACTOR, theme.GREEN)
    return [
        Panel(
            "Exceedance",
            _exceedance_figure(scene, lines, thresholds, rarest),
            "The Pareto law and the Gaussian surrogate are fitted to the training set: they need no model.",
            lines,
        ),
        Panel(
            "Ratio to the reference",
            ratio_figure,
            "A set's reach ends where its line first leaves the tint, a factor of 2. Triangles are off "
            "the scale. Half the reference is scored against the other half, and shows what chance does.",
            ratios,
        ),
    ]


def quantiles(scene: Scene) -> list[Panel]:
    judge = scene.judge
    levels = judge.reference.summary.grid.levels
    truth = judge.reference.summary.grid.thresholds(judge.side)
    lines: Lines = []
    for style, measured in scene.sets.items():
        held = levels * measured.summary.totals.sum() >= 1
        own = curves.quantiles(measured.summary, judge.side, levels[held]).interval()
        lines.append(
            (style, Curve(truth[held], replace(own, value=truth[held]) if style == REFERENCE else own))
        )
    x_title, y_title = (
        theme.axis_title(f"{whose} of {scene.magnitude}", scene.unit)
        for whose in ("Reference's quantile", "Quantile")
    )
    top = 2 * truth.max() if truth.max() > 0 else 1.0
    figure = plot(lines, x_title, y_title, y_range=(0, top), pin=True)
    caption = "From 1 in 10 outwards. Above the reference's line, a tail is too heavy."
    return [Panel("Quantile against quantile", figure, caption, lines)]


def lags(scene: Scene) -> list[Panel]:
    judge = scene.judge
    length, observable = judge.shape[0], judge.observable
    if length == 1:
        return []
    usual = [
        min(times * (observable.tau if observable.lagged else 1), length // 2) for times in (1, 2, 5, 100)
    ]
    chosen = sorted(set(scene.lags or usual))
    stacked: Lines = []
    labels = []
    for step, tau in enumerate(chosen):
        lagged = Observable(observable.kind if observable.lagged else "increment", tau)
        for style, measured in scene.sets.items():
            summary = measured.sampled(lagged)
            curve, scale = curves.density(summary, summary.grid.tail_edges), summary.grid.scale
            stacked.append(
                (style, Curve(curve.x / scale, curve.y.scaled(scale * 1e-3**step), curve.off_axis))
            )
            if style == REFERENCE:
                peak = np.log10(stacked[-1][1].y.value.max())
                labels.append({"x": 0, "y": peak, "text": f"τ = {tau}", "showarrow": False, "yshift": 9})
    figure = plot(stacked, "Increment over the reference's 99 % magnitude", "Density, shifted", log_y=True)
    flatness = [(style, curves.flatness(measured)) for style, measured in scene.sets.items()]
    flat_figure = plot(flatness, "Lag τ (samples)", "Flatness ⟨Δτ⁴⟩ / ⟨Δτ²⟩²", log_x=True, log_y=True)
    return [
        Panel(
            "PDFs at several lags",
            figure.update_layout(annotations=labels),
            "On a sample of the records. Each lag is drawn 1,000 times lower than the last."
            + off_axis_note(stacked),
            stacked,
        ),
        Panel(
            "Flatness", flat_figure, "On a sample of the records. Gaussian data has 3 at every lag.", flatness
        ),
    ]


def preview(
    generated: ArrayLike, training: SetLike, observable: Observable, model: str = "auto"
) -> go.Figure:
    """The exceedance of a few fresh samples beside the training set's. Only the latter is cached."""
    judge = prepare(None, training, observable)
    thresholds = curves.tail_thresholds(judge.reference.summary, judge.side)
    own = judge.measure(record_set(generated, stored=False)).summary
    unscored = f" ({own.unscored:,} unusable records)" if own.unscored else ""
    summaries = {TRAINING: judge.reference.summary, Style(f"Generated{unscored}", model_colour(model)): own}
    lines = [(style, curves.exceedance(s, judge.side, thresholds)) for style, s in summaries.items()]
    rarest = 1 / max(summary.totals.sum() for summary in summaries.values())
    figure = _exceedance_figure(Scene(judge, {}), lines, thresholds, rarest)
    above = {"yref": "paper", "y": 1}
    return figure.update_layout(height=240, legend=above, yaxis_title="Exceedance")


def _exceedance_figure(scene: Scene, lines: Lines, thresholds: np.ndarray, rarest: float) -> go.Figure:
    return plot(
        lines,
        theme.axis_title(scene.magnitude, scene.unit),
        "Probability of exceeding",
        log_x=len(thresholds) > 0 and thresholds[-1] > 200 * thresholds[0],
        log_y=True,
        y_range=(rarest / 2, 1),
    )
