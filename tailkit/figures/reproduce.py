"""What the models of a reproduced experiment generated."""

import math

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from tailkit.figures import theme
from tailkit.reproduce.results import PERFECT, Result

_DRAWN_POINTS, _IMAGES_IN_A_ROW = 3000, 8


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
    return figure.update_layout(title=result.title, height=height, showlegend=False, template="plotly_white")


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
