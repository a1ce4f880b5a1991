"""What the Data page adds for a set that comes from solving an equation."""

import numpy as np
import streamlit as st

from tailkit.dashboard import selection, widgets
from tailkit.datasets import Source, catalogue
from tailkit.datasets.simulators import checks, mmt, turbulence
from tailkit.datasets.simulators.solved import is_ready
from tailkit.figures import simulations

_UNASKED_SECONDS = 15
_FLATNESS_LAGS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_CHECKED_SOLUTIONS = 80


def show(source: Source) -> None:
    """Draw the chosen source's own checks. Most sources have none."""
    if not source.simulated:
        return
    plan = catalogue.plan(source.name, **source.simulation)
    match plan.simulator:
        case mmt.MMT() as simulator:
            _show_mmt(simulator, source.seed)
        case turbulence.Turbulence() as simulator:
            _show_turbulence(simulator, plan)


def _show_mmt(simulator: mmt.MMT, seed: int) -> None:
    st.subheader("The solutions behind the records")
    seconds = 0 if is_ready(simulator.history_key(seed)) else simulator.chunk_seconds
    if seconds > _UNASKED_SECONDS and not st.button(f"Follow them in time (about {seconds:,.0f} s)"):
        return
    with widgets.progress_bar() as progress:
        history = simulator.history(seed, progress)
    records = selection.dataset().training.take(slice(_CHECKED_SOLUTIONS * mmt.SNAPSHOTS))
    between = checks.correlation_within_groups(records, mmt.SNAPSHOTS)

    picture, check = st.columns(2)
    with picture:
        widgets.chart(simulations.space_time(history), alt="The first solution's height in space and time")
        st.caption("The first solution. Each bright spot is a collapse, which the damping then removes.")
    with check:
        widgets.chart(simulations.autocorrelation(history, between), alt="Correlation against time apart")
        caption = f"Lines: {mmt.SOLUTIONS} solutions from t = 100. Bands and bars: two standard errors."
        if len(between.lags):
            largest = np.abs(between.value).max()
            caption += f" Records of one solution are correlated by at most {largest:.3f} on average."
        st.caption(caption)


def _show_turbulence(simulator: turbulence.Turbulence, plan: catalogue.Plan) -> None:
    st.subheader("The flow behind the records")
    records = selection.dataset().training
    with widgets.progress_bar() as progress:
        flow = simulator.summary(plan.chunks, progress)
    with st.spinner("Measuring the flatness"):
        curve = checks.flatness(records, _FLATNESS_LAGS)

    figure, facts = st.columns([3, 1])
    with figure:
        widgets.chart(simulations.flatness(curve, records.spacing), alt="Flatness of increments against lag")
        st.caption(
            "Above 3, increments have heavier tails than a Gaussian. Bars: two standard errors by tracer."
        )
    with facts:
        st.metric(
            "Reynolds number Reλ",
            f"{flow.reynolds:.0f}",
            help="On the Taylor scale. Published databases reach several hundred, and have heavier tails.",
        )
        st.metric(
            "Resolution kη", f"{flow.resolution:.2f}", help="The highest wavenumber on an axis, times η."
        )
        st.metric(
            "Measured spacing",
            f"{flow.spacing:.3f} τη",
            help="The axes use the dissipation that the force is set for. This uses the one it gave.",
        )
