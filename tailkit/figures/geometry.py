"""Figures of where the extremes lie in their set."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from tailkit.figures.theme import (
    EXTREME,
    GREEN,
    GREY,
    RUN_COLOURS,
    TRAINING,
    axis_title,
    frame,
    plain,
    translucent,
)
from tailkit.geometry import Dimension, Standing
from tailkit.geometry.views import SweepView
from tailkit.observables import Observable
from tailkit.records import Records

_DASHED = {"color": GREY, "dash": "dash", "width": 1.5}
_SVG_POINTS = 5000


def severity_title(view: SweepView) -> str:
    return axis_title(view.symbol, view.severity_unit)


def spans_decades(values: np.ndarray) -> bool:
    """Whether a linear axis would squeeze most of these values into a corner, and a log axis would not."""
    middle = np.median(values)
    return bool(values.max() > 20 * middle and values.min() > max(1e-4 * middle, 0))


def interior_share(view: SweepView, step: int) -> go.Figure:
    """The extremes' interior share against δ, with its interval, the base rate and the isolated share."""
    deltas, shares = view.sweep.deltas, view.shares
    # At the first and last δ every B is 1, and nothing lies below its own mean.
    x = deltas[1:-1]
    bounds = np.concatenate([deltas[:1], (deltas[1:] + deltas[:-1]) / 2, deltas[-1:]])
    changes = np.flatnonzero(np.diff(view.sweep.admissible, prepend=False, append=False))
    shapes = [_band(bounds[start], bounds[stop], "admissible") for start, stop in changes.reshape(-1, 2)]
    for shape in shapes[1:]:
        shape["showlegend"] = False
    figure = frame(
        axis_title("δ", view.delta_unit),
        "Share",
        shapes=[*shapes, _upright(deltas[step])],
        xaxis_type="log" if spans_decades(deltas) else "linear",
        yaxis={"tickformat": ".0%", "range": [-0.03, 1.03]},
        hovermode="x unified",
    )
    interval = {"fill": "toself", "fillcolor": translucent(EXTREME, 0.2), "mode": "none", "hoverinfo": "skip"}
    outline = np.concatenate([shares.low[1:-1], shares.high[-2:0:-1]])
    figure.add_scatter(x=np.concatenate([x, x[::-1]]), y=outline, showlegend=False, **interval)
    for name, curve, line in (
        ("Extremes interior", shares.interior, {"color": EXTREME}),
        ("Base rate", shares.base_rate, {"color": TRAINING}),
        ("Extremes isolated", shares.isolated, {"color": GREY, "dash": "dot"}),
    ):
        figure.add_scatter(x=x, y=curve[1:-1], name=name, mode="lines", line=line)
    return figure


def degree_histogram(view: SweepView, step: int) -> go.Figure:
    """How B is distributed at one δ, among all records and among the extremes."""
    degrees = view.sweep.degrees[step]
    edges = np.geomspace(degrees.min() / 1.05, degrees.max() * 1.05, 41)
    figure = frame(
        "Boundary degree B",
        "Share of each kind",
        shapes=[_upright(view.shares.cutoffs[step]) | {"name": "Interior cut-off", "showlegend": True}],
        xaxis={"type": "log", "dtick": "D2"},
        yaxis_tickformat=".0%",
    )
    for name, chosen, colour in (
        ("All records", degrees, TRAINING),
        ("Extremes", degrees[view.extreme], EXTREME),
    ):
        heights = np.histogram(chosen, edges)[0] / max(len(chosen), 1)
        figure.add_scatter(
            x=np.repeat(edges, 2),
            y=np.pad(np.repeat(heights, 2), 1),
            name=name,
            mode="lines",
            line={"color": colour, "width": 1.5},
            fill="tozeroy",
            fillcolor=translucent(colour, 0.25),
        )
    return figure


def degrees_at(view: SweepView, step: int) -> go.Figure:
    """B against severity at one δ, with both cut-offs. The thesis sets several of these side by side."""
    cutoff, standing = view.shares.cutoffs[step], Standing(view.sweep.standings[step])
    level = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": cutoff, "y1": cutoff, "line": _DASHED}
    share = f"{view.shares.interior[step]:.0%} of extremes interior" if view.extreme.any() else "no extremes"
    title = f"δ = {view.sweep.deltas[step]:.4g}, {standing.label}<br>{share}"
    figure = _against_severity(view, view.sweep.degrees[step], "B", level)
    return figure.update_layout(
        title={"text": title, "font": {"size": 13, "weight": "normal"}},
        margin_t=50,
        showlegend=False,
        yaxis={"type": "log", "dtick": "D2"},
    )


def distance_from_centre(view: SweepView, radii: np.ndarray, unit: str) -> go.Figure:
    figure = _against_severity(view, radii, axis_title("Distance from the centre", unit))
    return figure.update_layout(yaxis_type="log" if spans_decades(radii) else "linear")


def correlation_integral(dimension: Dimension, unit: str) -> go.Figure:
    figure = _against_log_delta(dimension, dimension.integral, "C(δ), the share of pairs closer than δ", unit)
    return figure.update_layout(yaxis_type="log")


def local_slopes(dimension: Dimension, unit: str) -> go.Figure:
    figure = _against_log_delta(dimension, dimension.slopes, "Local slope of log C", unit)
    return figure.update_layout(yaxis_rangemode="tozero")


def chosen_records(records: Records, observable: Observable, chosen: np.ndarray) -> go.Figure:
    """Some records, each with its largest event marked, in the channel where that happens."""
    figure = frame(
        axis_title("Position", records.spacing_unit), axis_title(records.name, records.unit), height=300
    )
    positions, centre = np.arange(records.length) * records.spacing, observable.centre(records.values)
    for record, colour in zip(chosen, (TRAINING, *RUN_COLOURS), strict=False):
        values = records.values[record].reshape(records.length, -1)
        channel, event = 0, []
        if records.severity is None:
            size = np.nan_to_num(np.abs(observable.of(values[None])[0] - centre))
            at, channel = divmod(int(size.argmax()), size.shape[1])
            event = [at, at + observable.tau] if observable.lagged else [at]
        name = f"Record {record}" + (f", channel {channel + 1}" if values.shape[1] > 1 else "")
        shared = {"name": name, "legendgroup": name}
        figure.add_scatter(
            x=positions, y=values[:, channel], mode="lines", line={"color": colour, "width": 1.2}, **shared
        )
        figure.add_scatter(
            x=positions[event],
            y=values[event, channel],
            mode="lines+markers",
            line={"color": colour, "width": 4},
            marker={"size": 9, "color": EXTREME, "symbol": "diamond"},
            showlegend=False,
            hovertemplate=plain(f"Largest {observable.magnitude_symbol}") + ": at %{x}, %{y}",
            **shared,
        )
    return figure.update_layout(showlegend=True)


def points_in_plane(view: SweepView, step: int, chosen: np.ndarray) -> go.Figure:
    """A two-dimensional set itself, coloured by B, with the chosen points ringed."""
    x, y = view.records.points.T
    figure = frame("First coordinate", "Second coordinate", height=400, yaxis_scaleanchor="x")
    colour = {
        "color": np.log10(view.sweep.degrees[step]),
        "colorscale": "Viridis",
        "colorbar_title": "log₁₀ B",
    }
    figure.add_trace(_markers(x, y, "Points", size=4, **colour))
    figure.add_trace(_markers(x[chosen], y[chosen], "Chosen", size=11, color=EXTREME, symbol="circle-open"))
    return figure


def _against_severity(view: SweepView, y: np.ndarray, y_title: str, *shapes: dict[str, Any]) -> go.Figure:
    figure = frame(
        severity_title(view),
        y_title,
        shapes=[_upright(view.extreme_cutoff), *shapes],
        xaxis_type="log" if spans_decades(view.severity) else "linear",
    )
    for name, kind, colour in (
        ("Record", ~view.extreme, translucent(TRAINING, 0.5)),
        ("Extreme", view.extreme, EXTREME),
    ):
        figure.add_trace(_markers(view.severity[kind], y[kind], name, size=4, color=colour))
    return figure


def _against_log_delta(dimension: Dimension, y: np.ndarray, y_title: str, unit: str) -> go.Figure:
    shapes = [_band(*dimension.scaling_range, "scaling range")] if dimension.scaling_range else []
    figure = frame(axis_title("δ", unit), y_title, shapes=shapes, xaxis_type="log")
    style = {"mode": "lines+markers", "marker": {"size": 4, "color": TRAINING}, "showlegend": False}
    return figure.add_scatter(x=dimension.deltas, y=y, name="", **style)


def _markers(x: np.ndarray, y: np.ndarray, name: str, **marker: Any) -> go.Scatter | go.Scattergl:
    kind = go.Scatter if len(x) <= _SVG_POINTS else go.Scattergl
    return kind(x=x, y=y, name=name, mode="markers", marker=marker)


def _upright(x: float) -> dict[str, Any]:
    return {"type": "line", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": _DASHED}


def _band(start: float, stop: float, name: str) -> dict[str, Any]:
    look = {"fillcolor": translucent(GREEN, 0.15), "line": {"width": 0}, "layer": "below", "showlegend": True}
    return _upright(start) | look | {"type": "rect", "x1": stop, "name": name.capitalize()}
