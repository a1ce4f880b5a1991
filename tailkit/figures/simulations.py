"""How the built-in simulations behave: MMT in space and time, and the intermittency of turbulence."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from tailkit.datasets.simulators.checks import Curve
from tailkit.datasets.simulators.mmt import MAX_GAP, MIN_GAP, History
from tailkit.figures import theme

_ERRORS = 2
"""Bars and bands reach this many standard errors."""


def space_time(history: History) -> go.Figure:
    figure = theme.frame("Time t", "x (rad)")
    places = history.height.shape[1]
    figure.add_heatmap(
        z=history.height.T,
        x=history.times,
        y0=np.pi / places,
        dy=2 * np.pi / places,
        colorscale="Cividis",
        colorbar={"title": "|u|", "thickness": 12},
        hovertemplate="t = %{x:.1f}, x = %{y:.2f}<br>|u| = %{z:.2f}<extra></extra>",
    )
    figure.add_scatter(
        x=history.snapshots,
        y=np.full(len(history.snapshots), 2 * np.pi),
        name="Taken as records",
        mode="markers",
        marker={"symbol": "triangle-down", "size": 10, "color": theme.ORANGE},
        cliponaxis=False,
        showlegend=True,
        hovertemplate="t = %{x:.1f}<extra></extra>",
    )
    return figure.update_layout(xaxis_range=[0, history.times[-1]], yaxis_range=[0, 2 * np.pi])


def autocorrelation(history: History, between_records: Curve) -> go.Figure:
    """`between_records` has its lags in snapshots."""
    figure = theme.frame("Time apart", "Correlation")
    _add_band(figure, history.wave_correlation, "Wave u", theme.PURPLE)
    _add_band(figure, history.height_correlation, "Height |u|", theme.GREEN)
    _add_points(figure, between_records, (MIN_GAP + MAX_GAP) / 2, "Records", mode="markers")
    return figure.add_vline(MIN_GAP, line={"color": theme.GREY, "dash": "dot"}, annotation_text="least gap")


def flatness(curve: Curve, spacing: float) -> go.Figure:
    """`spacing` is the time between samples, in Kolmogorov times."""
    figure = theme.frame("τ (τη)", "Flatness of Δτ", xaxis={"type": "log", "dtick": 1})
    _add_points(figure, curve, spacing, "Training set", mode="lines+markers")
    return figure.add_hline(3, line={"color": theme.GREY, "dash": "dot"}, annotation_text="Gaussian")


def _add_points(figure: go.Figure, curve: Curve, lag_unit: float, name: str, **style: Any) -> None:
    figure.add_scatter(
        x=curve.lags * lag_unit,
        y=curve.value,
        error_y={"array": _ERRORS * curve.error},
        name=name,
        marker_color=theme.TRAINING,
        hovertemplate="%{y:.3~g} at %{x:.3~g}",
        **style,
    )


def _add_band(figure: go.Figure, curve: Curve, name: str, colour: str) -> None:
    reach = _ERRORS * curve.error
    figure.add_scatter(
        x=np.r_[curve.lags, curve.lags[::-1]],
        y=np.r_[curve.value + reach, (curve.value - reach)[::-1]],
        mode="none",
        fill="toself",
        fillcolor=theme.translucent(colour, 0.2),
        hoverinfo="skip",
        legendgroup=name,
        showlegend=False,
    )
    figure.add_scatter(
        x=curve.lags, y=curve.value, name=name, legendgroup=name, mode="lines", line_color=colour
    )
