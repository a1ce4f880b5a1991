"""The δ explorer, whose points move during the drag. `st.slider` reports only on release.

The whole sweep goes to the browser once, and assets/explorer.js does the rest.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import streamlit as st
from plotly.offline import get_plotlyjs

from tailkit.cache import fingerprint
from tailkit.dashboard import selection
from tailkit.figures import theme
from tailkit.figures.geometry import severity_title, spans_decades
from tailkit.geometry import Standing, Sweep
from tailkit.geometry.admissibility import FEW_NEIGHBOURS
from tailkit.geometry.views import SweepView
from tailkit.paths import ASSETS

_KEY = "explorer"


def explorer(view: SweepView, on_pick: Callable[[], None]) -> tuple[int, np.ndarray]:
    """Show the explorer, after `load_plotly`. Returns the index of its δ, and the picked records."""
    sweep, points = view.sweep, view.records.fingerprint
    step, picked = _remembered_step(sweep), st.session_state.get("picked", {}).get(points, [])

    # The data changes only with the view, so that a release of the slider does not send it all again.
    identity = repr(
        (points, fingerprint(sweep.deltas), fingerprint(view.severity), view.cutoffs, view.delta_unit)
    )
    sent = st.session_state.get("explorer_data", ("", b""))
    if sent[0] != identity or _KEY not in st.session_state:
        start = {"id": identity, "points": points, "start": step, "picked": picked}
        sent = st.session_state["explorer_data"] = identity, _pack(view, start)

    def remember_step() -> None:
        for chosen in _indices([st.session_state[_KEY].get("step")], len(sweep.deltas)):
            selection.remember("delta", f"{sweep.deltas[chosen]:.9g}")

    def remember_picked() -> None:
        st.session_state["picked"] = {
            points: _indices(st.session_state[_KEY].get("picked"), len(view.records))
        }
        on_pick()

    _component()(
        data=sent[1],
        key=_KEY,
        on_step_change=remember_step,
        on_picked_change=remember_picked,
        on_loaded_change=lambda: st.session_state.update(has_plotly=True),
    )
    return step, np.array(picked, np.int64)


def load_plotly() -> None:
    """Send the explorer's copy of plotly.js. Call it before slow work, which the browser's then overlaps.

    Every rerun would pack and unpack its 5 MB, so it is sent only until the browser says that it has it.
    """
    if st.session_state.get("has_plotly"):
        st.empty()  # so that what follows keeps its place
    else:
        _plotly_loader()(key="plotly_loader")


@cache
def _plotly_loader() -> Any:
    # The script comes from Plotly's wheel, so the page makes no outside request.
    script = f"""{get_plotlyjs()};
        window.tailkitPlotly = window.Plotly;
        window.dispatchEvent(new Event("tailkit-plotly"));
        export default function () {{}}"""
    hidden = ".st-key-plotly_loader {\n display: none }"
    return st.components.v2.component("tailkit_plotly", js=script, css=hidden, isolate_styles=False)


@cache
def _component() -> Any:
    script, style = ((ASSETS / f"explorer.{kind}").read_text("utf-8") for kind in ("js", "css"))
    return st.components.v2.component("tailkit_explorer", js=script, css=style, isolate_styles=False)


def _remembered_step(sweep: Sweep) -> int:
    try:
        delta = float(selection.recall("delta") or "nan")
    except ValueError:
        return sweep.recommended
    return sweep.nearest(delta) if np.isfinite(delta) else sweep.recommended


def _indices(sent: Any, count: int) -> list[int]:
    """The browser may still be showing the last dataset."""
    return [index for index in sent or [] if isinstance(index, int) and 0 <= index < count]


def _pack(view: SweepView, start: dict[str, Any]) -> bytes:
    sweep, x_log = view.sweep, spans_decades(view.severity)
    logs = np.log10(sweep.degrees, dtype=np.float32)
    low, high = float(logs.min()), float(logs.max())
    log_step = (high - low) / 65535 or 1.0
    extremes, spreads = np.count_nonzero(view.extreme), np.ptp(sweep.degrees, axis=1)
    header = start | {
        "count": len(view.severity),
        "steps": [_step(view, step, extremes, spread == 0) for step, spread in enumerate(spreads)],
        "recommended": sweep.recommended,
        "deltaMin": sweep.delta_min,
        "deltaMax": sweep.delta_max,
        "unit": view.delta_unit,
        "symbol": view.symbol,
        "extremeCutoff": view.extreme_cutoff,
        "logLow": low,
        "logStep": log_step,
        "xLog": x_log,
        "xTitle": severity_title(view),
        "xRange": _axis_range(np.append(view.severity, view.extreme_cutoff), x_log),
        "yRange": _axis_range(np.append(view.shares.cutoffs, [10**low, 10**high]), True),
        "colours": {
            "ordinary": theme.TRAINING,
            "extreme": theme.EXTREME,
            "picked": theme.GREEN,
            "line": theme.GREY,
        },
    }
    text = json.dumps(header, allow_nan=False).encode()
    joined, table = sweep.isolated.sum(axis=0), np.rint((logs - low) / log_step)
    arrays = view.severity.astype("<f8"), joined.astype("<u2"), table.astype("<u2")
    return b"".join([len(text).to_bytes(4, "little"), text, *(array.tobytes() for array in arrays)])


def _step(view: SweepView, step: int, extremes: np.intp, flat: bool) -> dict[str, Any]:
    shares, standing = view.shares, Standing(view.sweep.standings[step])

    def percent(share: float) -> str:
        return "–" if np.isnan(share) else f"{share:.0%}"

    interval = f"of {extremes:,}; 95% interval {shares.low[step] * 100:z.0f}–{shares.high[step]:.0%}"
    return {
        "delta": view.sweep.deltas[step],
        "cutoff": shares.cutoffs[step],
        "label": standing.label,
        "reason": standing.reason + (", and no B is below the cut-off, since all are 1" if flat else ""),
        "figures": [
            (
                "Extremes interior",
                percent(shares.interior[step]),
                interval if extremes else "no record is extreme",
            ),
            (
                "Base rate",
                percent(shares.base_rate[step]),
                f"of all {len(view.severity):,} records are interior",
            ),
            (
                "Extremes isolated",
                percent(shares.isolated[step]),
                f"have under {FEW_NEIGHBOURS} neighbours, so their B means little",
            ),
        ],
    }


def _axis_range(values: np.ndarray, logarithmic: bool) -> list[float]:
    low, high = np.log10([values.min(), values.max()]) if logarithmic else (values.min(), values.max())
    margin = 0.04 * (high - low or abs(high) or 1)
    return [float(low - margin), float(high + margin)]
