"""A first look at a set of records."""

import numpy as np
import plotly.graph_objects as go

from tailkit.datasets.summary import Summary
from tailkit.figures import theme
from tailkit.figures.geometry import chosen_records
from tailkit.figures.tails.lines import Panel, off_axis_note, plot
from tailkit.figures.tails.scene import Style
from tailkit.observables import Observable
from tailkit.progress import Progress, silent
from tailkit.records import Records
from tailkit.tails import curves
from tailkit.tails.grid import survey
from tailkit.tails.sets import record_set
from tailkit.tails.summary import summarise

_DRAWN_POINTS = 5_000


def examples(records: Records, observable: Observable, summary: Summary) -> tuple[go.Figure, go.Figure]:
    """Typical records and the most extreme ones, on one scale."""
    shown = records.values[np.concatenate([summary.typical, summary.most_extreme])]
    low, high = float(shown.min()), float(shown.max())
    limits = (low - (high - low) / 20, high + (high - low) / 20)
    typical, extreme = (
        chosen_records(records, observable, chosen).update_yaxes(range=limits)
        for chosen in (summary.typical, summary.most_extreme)
    )
    return typical, extreme


def plane(records: Records, summary: Summary) -> go.Figure:
    """Records of two values as points. Each kind is thinned to a number that a browser can draw."""
    figure = theme.frame(theme.axis_title("x", records.unit), theme.axis_title("y", records.unit), height=400)
    for name, chosen, colour in (
        ("Others", ~summary.is_extreme, theme.TRAINING),
        ("Extremes", summary.is_extreme, theme.EXTREME),
    ):
        x, y = records.points[np.flatnonzero(chosen)[:_DRAWN_POINTS]].T
        name += f" (the first {_DRAWN_POINTS:,})" if chosen.sum() > _DRAWN_POINTS else ""
        figure.add_scatter(x=x, y=y, name=name, mode="markers", marker={"color": colour, "size": 4})
    return figure.update_yaxes(scaleanchor="x")


def density(records: Records, observable: Observable, summary: Summary, progress: Progress = silent) -> Panel:
    """The observable's PDF on a logarithmic axis, beside the Gaussian of the same mean and variance."""
    whole = record_set(records)
    grid = survey(whole, observable, progress)
    curve = curves.density(summarise(whole, observable, grid, 0, progress), grid.tail_edges)
    lines, unit = [(Style("All records", theme.TRAINING), curve)], observable.unit(records.unit)
    figure = plot(
        lines,
        theme.axis_title(observable.symbol, unit),
        theme.axis_title("Density", unit and f"per {unit}"),
        log_y=True,
    )
    moments = summary.observed
    if moments.std > 0 and observable.kind != "wave_height":
        scores = np.linspace(-6, 6, 121)
        figure.add_scatter(
            x=moments.mean + moments.std * scores,
            y=np.exp(-(scores**2) / 2) / (moments.std * np.sqrt(2 * np.pi)),
            name="Gaussian of the same variance",
            line={"color": theme.GREY, "dash": "dot", "width": 1.5},
            hoverinfo="skip",
        )
    if len(filled := curve.x[curve.y.value > 0]) > 1:
        figure.update_xaxes(range=filled[[0, -1]] + np.ptp(filled) * np.array([-0.05, 0.05]))
    caption = "The band is a 95 % interval from resampling whole groups." + off_axis_note(lines)
    return Panel(f"PDF of {observable.symbol}", figure, caption, lines)
