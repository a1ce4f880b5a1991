"""The pictures of a reproduced experiment."""

import math
from itertools import product

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from tailkit.figures import theme
from tailkit.figures.tails.lines import plot
from tailkit.figures.tails.scene import REFERENCE, TRAINING, Style, model_colour
from tailkit.reproduce.results import PERFECT, Case, Panel, Result
from tailkit.reproduce.trials import MODELS
from tailkit.tails.curves import Curve
from tailkit.tails.resampling import Interval

_DRAWN_POINTS, _IMAGES_IN_A_ROW = 3000, 8
_STYLES = {"Reference": REFERENCE, "Training": TRAINING} | {
    label: Style(label, model_colour(model)) for model, label in MODELS.items()
}
_VERDICT_MARKS = {"interior": "circle", "boundary": "x", "undecided": "square-open"}
_LARGEST_SHAPE_ERROR = 30


def drawing(result: Result) -> go.Figure:
    if result.curves:
        figure = _side_by_side(result.curves)
    else:
        figure = evidence_against_outcomes(result.cases) if result.cases else gallery(result)
    return figure.update_layout(title=result.title, template="plotly_white")


def panel(panel: Panel) -> go.Figure:
    """The PDFs on a logarithmic axis, with their 95 % bands."""
    arrays = {name: np.array(line, float) for name, line in panel.lines.items()}
    lines = [(_STYLES[name], Curve(x, Interval(*y))) for name, (x, *y) in arrays.items()]
    heights = np.concatenate([curve.y.value[curve.y.value > 0] for _, curve in lines])
    return plot(lines, panel.x_title, "Density", log_y=True, y_range=(heights.min() / 3, heights.max() * 3))


def _side_by_side(panels: tuple[Panel, ...]) -> go.Figure:
    figure = make_subplots(1, len(panels), subplot_titles=[f"{p.title}: {p.verdict}" for p in panels])
    for column, each in enumerate(map(panel, panels), 1):
        if column > 1:
            each.update_traces(showlegend=False)
        figure.add_traces(each.data, 1, column)
        figure.update_xaxes(each.layout.xaxis, col=column).update_yaxes(each.layout.yaxis, col=column)
    return figure.update_layout(height=460)


def evidence_against_outcomes(cases: tuple[Case, ...]) -> go.Figure:
    """A row for each outcome and a column for each kind of evidence. A bar spans the seeds."""
    kinds = list(cases[0].evidence)
    outcomes = list(dict.fromkeys(key.rpartition(", ")[0] for case in cases for key in case.outcomes))
    figure = make_subplots(len(outcomes), len(kinds), shared_xaxes=True, shared_yaxes=True)
    figure.update_layout(height=720, legend={"orientation": "h", "y": -0.15})
    for (row, outcome), (column, kind) in product(enumerate(outcomes, 1), enumerate(kinds, 1)):
        for (model, label), (verdict, mark) in product(MODELS.items(), _VERDICT_MARKS.items()):
            key = f"{outcome}, {model}"
            if shown := [case for case in cases if case.verdict == verdict and key in case.outcomes]:
                seeds = [np.minimum(case.outcomes[key], _LARGEST_SHAPE_ERROR) for case in shown]
                low, middle, high = np.transpose([np.quantile(values, [0, 0.5, 1]) for values in seeds])
                bar = {"array": high - middle, "arrayminus": middle - low, "thickness": 0.7, "width": 0}
                trace = go.Scatter(
                    x=[case.evidence[kind] for case in shown],
                    y=middle,
                    error_y=bar,
                    text=[case.name for case in shown],
                    mode="markers",
                    marker={"color": model_colour(model), "symbol": mark, "size": 9},
                    name=f"{label}, {verdict}",
                    legendgroup=f"{label}, {verdict}",
                    showlegend=row == column == 1,
                )
                figure.add_trace(trace, row, column)
        figure.update_xaxes(type="log" if kind.startswith("Kurtosis") else "linear", col=column)
        figure.update_xaxes(title=kind, row=len(outcomes), col=column)
    figure.update_yaxes(title=outcomes[0], row=1, col=1)
    title = f"{outcomes[-1]} (drawn up to {_LARGEST_SHAPE_ERROR})"
    return figure.update_yaxes(title=title, row=2, col=1).update_yaxes(type="log", row=2)


def gallery(result: Result) -> go.Figure:
    """A panel for each row of the tables: points in the plane, or a sheet of images."""
    pictures = result.pictures
    of_images = pictures[PERFECT].ndim == 3
    columns = 4 if of_images else 3
    rows = math.ceil(len(pictures) / columns)
    figure = make_subplots(
        rows, columns, subplot_titles=list(pictures), horizontal_spacing=0.04, vertical_spacing=0.22 / rows
    )
    # All panels share the window that holds the perfect samples, so that an outlier squeezes none of them.
    low, high = np.quantile(pictures[PERFECT], [0.001, 0.999])
    window = low - (high - low) / 4, high + (high - low) / 4
    for place, (label, picture) in enumerate(pictures.items()):
        if of_images:
            trace = _sheet(picture)
        else:
            trace = _points(points := picture[:_DRAWN_POINTS], label)
            if outside := np.count_nonzero(~((points > window[0]) & (points < window[1])).all(axis=1)):
                figure.layout.annotations[place].text += f" ({outside} of {len(points):,} out of view)"
        figure.add_trace(trace, place // columns + 1, place % columns + 1)
        figure.update_yaxes(
            scaleanchor=figure.data[-1].xaxis, row=place // columns + 1, col=place % columns + 1
        )
    axes = {"visible": False} if of_images else {"range": window, "zeroline": False}
    figure.update_xaxes(constrain="domain", **axes).update_yaxes(constrain="domain", **axes)
    height = 140 + rows * (190 if of_images else 300)
    figure.update_annotations(font_size=13)
    return figure.update_layout(height=height, showlegend=False)


def _points(points: np.ndarray, label: str) -> go.Scatter:
    colour = theme.REFERENCE if label == PERFECT else theme.BLUE
    marker = {"size": 2.5, "color": theme.translucent(colour, 0.5)}
    return go.Scatter(x=points[:, 0], y=points[:, 1], mode="markers", marker=marker, name=label)


def _sheet(images: np.ndarray) -> go.Heatmap:
    _, height, width = images.shape
    images = np.pad(images, [(0, -len(images) % _IMAGES_IN_A_ROW), (0, 0), (0, 0)])
    sheet = images.reshape(-1, _IMAGES_IN_A_ROW, height, width).swapaxes(1, 2)
    pixels = sheet.reshape(-1, _IMAGES_IN_A_ROW * width)[::-1]
    return go.Heatmap(z=pixels, zmin=0, zmax=255, colorscale="gray", showscale=False, hoverinfo="skip")
