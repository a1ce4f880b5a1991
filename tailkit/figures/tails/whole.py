"""Figures of whole records: their maxima, their spectrum, their novelty and their looks."""

import numpy as np
import plotly.graph_objects as go

from tailkit.figures import theme
from tailkit.figures.tails.lines import Lines, Panel, frame, off_axis_note, plot
from tailkit.figures.tails.scene import TRAINING, Scene
from tailkit.observables import ROGUE
from tailkit.tails import curves
from tailkit.tails.curves import Curve
from tailkit.tails.resampling import Interval
from tailkit.units import SECONDS, round_spans, spoken


def maxima(scene: Scene) -> list[Panel]:
    judge = scene.judge
    edges, log = curves.maximum_edges(judge.reference, [*scene.sets.values()])
    densities = [(style, curves.maximum_density(measured, edges)) for style, measured in scene.sets.items()]
    figure = plot(
        densities, theme.axis_title(f"max {scene.magnitude}", scene.unit), "Density", log_x=log, log_y=True
    )
    caption = "With 95 % bands." + off_axis_note(densities)
    return [_return_levels(scene), Panel("PDF of each record's maximum", figure, caption, densities)]


def _return_levels(scene: Scene) -> Panel:
    judge, (symbol, factor, _) = scene.judge, scene.level
    lines, unit = scene.return_levels(), judge.units.spacing_unit
    # The axis fits the measured curves, which a wild generator would flatten.
    measured = np.concatenate([curve.y.value for style, curve in lines if style not in scene.generated])
    low, high = measured.min(), measured.max()
    log, room = bool(0 < 50 * low < high), (high - low) * np.array([0.1, 1.5])[:: int(factor)]
    y_range = (low / 1.5, high * 4) if log else (low - room[0], high + room[1])
    figure = plot(
        lines,
        theme.axis_title("Return period", "" if unit in SECONDS else unit),
        theme.axis_title(symbol, scene.unit),
        log_x=True,
        log_y=log,
        y_range=y_range if low < high else None,
        pin=True,
    )
    ticks = round_spans(lines[0][1].x[0], max(curve.x[-1] for _, curve in lines), unit)
    if unit in SECONDS and len(ticks) > 1:
        figure.update_xaxes(tickmode="array", tickvals=ticks, ticktext=[spoken(tick, unit) for tick in ticks])
        for trace in figure.select_traces(lambda trace: "lines" in trace.mode):
            trace.text = [spoken(period, unit) for period in trace.x]
            trace.hovertemplate = trace.hovertemplate.replace("%{x:.4g}", "%{text}")
    elif unit in SECONDS:
        figure.update_xaxes(title=theme.axis_title("Return period", unit))
    if judge.observable.kind == "wave_height":
        figure.add_hline(ROGUE, line={"color": theme.GREY, "dash": "dot"}, annotation_text="rogue")
    caption = "The level passed once in each period. A record counts as one event, however often it passes."
    if judge.observable.kind == "value" and judge.side == "both":
        caption += " For levels of x itself, choose the upper or the lower tail."
    return Panel("Return levels", figure, caption, lines)


def spectra(scene: Scene) -> list[Panel]:
    units = scene.judge.units
    if scene.judge.shape[0] == 1:
        return []
    lines = [(style, curves.spectral_density(measured, units)) for style, measured in scene.sets.items()]
    per = "sample" if units.spacing_unit == "samples" else units.spacing_unit
    x_title = theme.axis_title("Frequency", f"1 / {per}")
    y_title = theme.axis_title("Spectral density", units.value and f"({units.value})² · {per}")
    figure = plot(lines, x_title, y_title, log_x=True, log_y=True)
    return [Panel("Spectrum", figure, "In bands of half an octave, on a sample of the records.", lines)]


def copying(scene: Scene) -> list[Panel]:
    if scene.judge.training is None:
        return []
    lines = [
        (style, curves.nearness(measured)) for style, measured in scene.sets.items() if style != TRAINING
    ]
    top = 2 * lines[0][1].y.value.max()
    y_title = theme.axis_title("Distance, rms", scene.judge.units.value)
    figure = plot(
        lines,
        "Share of records that lie closer",
        y_title,
        y_range=(-top / 50, top) if top else None,
        pin=True,
    )
    caption = "Copies lie closer to the training set than the reference's records do, which it never held."
    return [Panel("Distance to the nearest training record", figure, caption, lines)]


def examples(scene: Scene) -> list[Panel]:
    units = scene.judge.units
    records = {style: curves.examples(measured) for style, measured in scene.sets.items()}
    panels, unit = [], units.value and f", in {units.value}"
    for row, title in enumerate(["A typical record", "A severe record"]):
        lines: Lines = [
            (style, Curve(np.arange(found.shape[1]) * units.spacing, Interval(*[found[row]] * 3)))
            for style, found in records.items()
            if len(found)
        ]
        figure = _rows(lines, theme.axis_title("Position", units.spacing_unit))
        caption = (
            f"The {'most severe' if row else 'median'} of a sample of each set; its first channel{unit}."
        )
        panels.append(Panel(title, figure, caption, lines))
    return panels


def _rows(lines: Lines, x_title: str) -> go.Figure:
    """Each line on its own y axis, one above another, all to one scale."""
    axes, traces = {}, []
    for row, (style, curve) in enumerate(reversed(lines), 1):
        domain = ((row - 1) / len(lines), (row - 0.15) / len(lines))
        axes[f"yaxis{row}"] = {
            "domain": domain,
            "nticks": 3,
            "zeroline": False,
            "exponentformat": "power",
            "matches": "y" if row > 1 else None,
        }
        line = {"color": style.colour, "width": 1}
        traces.append(
            go.Scatter(x=curve.x, y=curve.y.value, yaxis=f"y{row}", name=theme.plain(style.name), line=line)
        )
    return frame(x_title, "", **axes).add_traces(traces[::-1])
