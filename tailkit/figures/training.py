"""How training went."""

import plotly.graph_objects as go

from tailkit.figures import theme


def loss_curve(losses: list[tuple[int, float]]) -> go.Figure:
    figure = theme.frame("Step", "Loss", height=240, xaxis_type="log", xaxis_dtick=1)
    steps, values = zip(*losses, strict=True)
    return figure.add_scatter(x=steps, y=values, mode="lines", line_color=theme.RUN_COLOURS[0], name="Loss")
