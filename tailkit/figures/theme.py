"""The colours and the frame that all figures share."""

from html import escape
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's palette, which colour-blind readers can tell apart on light and dark pages.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY = "#8A8F98"

REFERENCE, TRAINING, EXTREME = GREY, BLUE, VERMILION
RUN_COLOURS = (ORANGE, GREEN, PURPLE, SKY, VERMILION)

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["zoom", "pan", "select", "lasso", "zoomIn", "zoomOut", "autoScale"],
}
"""Dragging zooms, and a full toolbar would cover the legend."""


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: str) -> str:
    """Users' text as Plotly must get it: it renders HTML tags, and fills in %{...} in hover text."""
    return escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis_title(quantity: str, unit: str = "") -> str:
    return plain(f"{quantity} ({unit})" if unit else quantity)


def frame(x_title: str, y_title: str, *, height: int = 340, **layout: Any) -> go.Figure:
    """An empty figure. It sets no background or font, so it follows the page's theme."""
    usual = {
        "height": height,
        "margin": {"l": 60, "r": 15, "t": 30, "b": 50},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": x_title, "exponentformat": "power", "zeroline": False},
        "yaxis": {"title": y_title, "exponentformat": "power", "zeroline": False},
    }
    # Merged here, since `update_layout` takes several times as long as making the figure.
    merged: dict[str, Any] = {name: usual[name] | layout[name] for name in usual.keys() & layout.keys()}
    return go.Figure(layout=usual | layout | merged)
