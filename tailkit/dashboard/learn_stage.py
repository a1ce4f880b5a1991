"""A lesson's picture. All of it goes to the browser at once, so its sliders never wait for the server."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from tailkit.dashboard import widgets
from tailkit.figures.lessons import COLOURS, Scene
from tailkit.paths import ASSETS
from tailkit.progress import Progress

_SCRIPTS = ("panel", "degree", "admissible", "dimensions", "noise", "stage")
_packed: dict[str, bytes] = {}
"""A lesson is the same for everyone. Streamlit's own caches would replay the progress bar."""


def stage[T](compute: Callable[[Progress], T], draw: Callable[[T], Scene]) -> None:
    name = draw.__name__
    with widgets.progress_bar() as progress:
        if name not in _packed:
            scene = draw(compute(progress)) | {"colours": COLOURS}
            text = json.dumps(
                scene, default=lambda array: array.tolist(), separators=(",", ":"), allow_nan=False
            )
            _packed[name] = text.encode()
    _component()(data=_packed[name], key=f"stage_{name}")


@cache
def _component() -> Any:
    folder = ASSETS / "lessons"
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return st.components.v2.component(
        "tailkit_lesson", js=script, css=(folder / "stage.css").read_text("utf-8")
    )
