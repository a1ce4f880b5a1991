"""Curves with their bands, on a pair of axes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tailkit.figures import theme
from tailkit.figures.tails.scene import Style
from tailkit.tails.curves import Curve

type Lines = list[tuple[Style, Curve]]

HEIGHT = 370


@dataclass(frozen=True, eq=False)
class Panel:
    """A figure and the numbers behind it. The caption is plain text, and may hold the user's."""

    title: str
    figure: go.Figure
    caption: str
    lines: Lines

    def table(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {name: [] for name in ("set", "x", "y", "y_low_95", "y_high_95")}
        for style, curve in self.lines:
            cells = (np.full(len(curve.x), style.name), curve.x, curve.y.value, curve.y.low, curve.y.high)
            for column, more in zip(columns.values(), cells, strict=True):
                column += more.tolist()
        return columns


def plot(
    lines: Lines,
    x_title: str,
    y_title: str,
    *,
    log_x: bool = False,
    log_y: bool = False,
    y_range: tuple[float, float] | None = None,
    pin: bool = False,
) -> go.Figure:
    """The y axis fits the lines, and a band may run off it. With `pin`, triangles mark points off it."""
    bottom, top = y_range or _fitted_range((curve.y.value for _, curve in lines), log_y)
    bands, traces, named = [], [], set()
    for style, curve in lines:
        y = curve.y
        shown = np.isfinite(y.value) & np.isfinite(curve.x) & ((y.value > 0) | (not log_y))
        shared = {"type": "scatter", "legendgroup": theme.plain(style.name), "showlegend": False}
        # Plotly cannot draw an infinite corner, so the band is cut well outside the frame.
        outside = (bottom / 1e3, top * 1e3) if log_y else (11 * bottom - 10 * top, 11 * top - 10 * bottom)
        # A band bridges empty bins, but not a stretch where the curve is undefined.
        breaks = np.flatnonzero(np.diff(np.isnan(y.value).cumsum()[shown])) + 1
        for stretch in np.split(np.flatnonzero(shown), breaks):
            outline = {
                "x": np.concatenate([curve.x[stretch], curve.x[stretch][::-1]]),
                "y": np.concatenate([y.low[stretch], y.high[stretch][::-1]]).clip(*outside),
            }
            tint = {"fill": "toself", "fillcolor": theme.translucent(style.colour, 0.17)}
            bands.append(shared | outline | tint | {"mode": "none", "hoverinfo": "skip"})
        alone = shown & ~np.pad(shown, 1)[:-2] & ~np.pad(shown, 1)[2:]
        traces.append(
            shared
            | {
                "name": theme.plain(style.name),
                "showlegend": style not in named,
                "x": curve.x,
                "y": np.where(shown, y.value, np.nan),
                "customdata": np.column_stack([y.low, y.high]),
                "hovertemplate": "%{x:.4g}: %{y:.3g} (%{customdata[0]:.3g} to %{customdata[1]:.3g})",
                "mode": "lines+markers" if alone.any() else "lines",
                "marker": {"size": 4 * alone, "opacity": 1, "line": {"width": 0}},
                "line": {"color": style.colour, "dash": style.dash, "width": 2},
            }
        )
        named.add(style)
        for off, edge, symbol in ((y.value < bottom, bottom, "down"), (y.value > top, top, "up")):
            if pin and off.any():
                marks = {"x": curve.x[off], "y": np.full(off.sum(), edge), "customdata": y.value[off]}
                marker = {"color": style.colour, "symbol": f"triangle-{symbol}", "size": 8}
                hover = {"name": theme.plain(style.name), "hovertemplate": "%{customdata:.3g}"}
                traces.append(
                    shared | marks | hover | {"mode": "markers", "marker": marker, "cliponaxis": False}
                )
    x_range = _fitted_range((curve.x for _, curve in lines), log_x)
    y_axis = {"range": np.log10([bottom, top]) if log_y else (bottom, top)} | _scale(log_y, bottom, top)
    return frame(x_title, y_title, xaxis=_scale(log_x, *x_range), yaxis=y_axis).add_traces(bands + traces)


def frame(x_title: str, y_title: str, **layout: Any) -> go.Figure:
    """With the legend below, where a long one does not push the curves off the screen."""
    legend = {"yref": "container", "y": 0, "tracegroupgap": 0, "font": {"size": 11}}
    return theme.frame(x_title, y_title, height=HEIGHT, margin={"t": 24}, legend=legend, **layout)


def shade(figure: go.Figure, axis: str, start: float, stop: float, colour: str) -> None:
    """Tint a stretch of the "x" or the "y" axis."""
    other = "y" if axis == "x" else "x"
    extent = {f"{axis}0": start, f"{axis}1": stop, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    figure.add_shape(
        type="rect", fillcolor=theme.translucent(colour, 0.08), line_width=0, layer="below", **extent
    )


def off_axis_note(lines: Lines) -> str:
    totals: Counter[str] = Counter()
    for style, curve in lines:
        totals[style.name] += curve.off_axis
    counts = [f"{name} {total:,}" for name, total in totals.items() if total]
    return f" Off the axis, and still in the normalisation: {'; '.join(counts)}." if counts else ""


def _fitted_range(values: Iterable[np.ndarray], log: bool) -> tuple[float, float]:
    pooled = np.concatenate([np.empty(0), *values])
    pooled = pooled[(np.abs(pooled) < 1e290) & ((pooled > 1e-290) | (not log))]
    if len(pooled) == 0:
        return (0.1, 10) if log else (0, 1)
    low, high = (np.log10(x) if log else x for x in (pooled.min(), pooled.max()))
    margin = (high - low) / 15 or (0.5 if log else abs(high) or 1)
    return (
        (10 ** (low - margin), 10 ** (high + margin)) if log else (low - margin * (low != 0), high + margin)
    )


def _scale(log: bool, low: float, high: float) -> dict[str, Any]:
    """Over a few decades Plotly would label the ticks between the powers of ten, in crowded small print."""
    if not log:
        return {"type": "linear"}
    decades = np.log10(high) - np.log10(low)
    if decades > 1.8:
        return {"type": "log", "dtick": 1 if decades < 7 else None}
    in_full = {"minorloglabels": "complete", "exponentformat": "none" if 1e-4 < low < 1e4 else "power"}
    return {"type": "log", "dtick": "D2" if decades > 0.9 else None} | in_full
