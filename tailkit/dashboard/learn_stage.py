"""A lesson's picture. All of it goes to the browser at once, so its sliders never wait for the server."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from tailkit.dashboard import widgets
from tailkit.dashboard.shelf import Shelf
from tailkit.figures.lessons import COLOURS, Scene
from tailkit.paths import ASSETS
from tailkit.progress import Progress

_SCRIPTS = ("panel", "degree", "admissible", "dimensions", "noise", "stage")
_SCENES = Shelf(8)


def stage[T](compute: Callable[[Progress], T], draw: Callable[[T], Scene]) -> None:
    def pack() -> bytes:
        with widgets.progress_bar() as progress:
            scene = draw(compute(progress)) | {"colours": COLOURS}
        return json.dumps(scene, default=lambda array: array.tolist(), separators=(",", ":")).encode()

    # With any progress bar in a container of its own, the picture keeps its place and its sliders stay put.
    with st.container(gap=None):
        with st.container():
            packed = _SCENES.get(draw, pack)
        _component()(data=packed, key=f"stage_{draw.__name__}")


@cache
def _component() -> Any:
    folder = ASSETS / "lessons"
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return st.components.v2.component(
        "tailkit_lesson", js=script, css=(folder / "stage.css").read_text("utf-8")
    )
