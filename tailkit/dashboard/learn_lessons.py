"""The lessons: what each one says, and which picture it shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from tailkit import reproduce
from tailkit.dashboard import selection, widgets
from tailkit.dashboard.learn_stage import stage
from tailkit.figures import lessons as scenes
from tailkit.lessons import admissible, degree, dimensions, noise


@dataclass(frozen=True)
class Lesson:
    """The words must hold at every position of the sliders. A `wide` picture stands below them."""

    title: str
    point: str
    text: str
    exercise: str
    small_print: str
    picture: Callable[[], None]
    wide: bool = False


def _thesis_panels() -> None:
    from tailkit.figures.reproduce import panel

    panels = reproduce.stored("thesis").curves
    for column, each in zip(st.columns(len(panels)), panels, strict=True):
        with column:
            st.markdown(
                f"**{widgets.literal(each.title)}: {each.verdict}**", help=widgets.literal(each.reason)
            )
            figure = panel(each).update_layout(title_text="")
            widgets.chart(figure, alt=f"PDFs of the increment for {each.title}")
            st.markdown("\n".join(f"- {widgets.literal(remark)}" for remark in each.remarks))


LESSONS = {
    "degree": Lesson(
        "Boundary degree",
        "At an edge, the neighbours lie on one side",
        "Take the points closer than δ to a point *p*. The one with the most neighbours of its own is the "
        "**attractor**. Cut the ball through *p*, facing the attractor: the **boundary degree** B is the "
        "count ahead of the cut over the count behind it.",
        "Click any point, or drag *p* from the rim to the middle, and watch B. Then shrink δ until chance "
        "decides.",
        "*p* counts on both sides. If it is its own attractor there is no cut, and B is 1.",
        partial(stage, degree.disc, scenes.degree),
    ),
    "delta": Lesson(
        "Admissible δ",
        "δ sets the size of what B can see",
        "With too small a δ the balls are nearly empty, and B is noise. With too large a δ they hold nearly "
        "everything, and the edge of the hollow looks like the inside. In between lies the "
        "**admissible** range.",
        "Raise δ through the green range and watch the edge of the hollow fade. Admissible does not mean "
        "that every edge is found: a concave one needs a small δ.",
        "The circle is one point's δ-ball. “Right” is the admissible δ at which the hollow's edge stands "
        "out most.",
        partial(stage, admissible.crescent, scenes.admissible),
    ),
    "dimensions": Lesson(
        "High dimensions",
        "With more room, the extremes end up alone",
        "The extremes here are the outermost points: a boundary in any dimension. As it rises, directions "
        "become perpendicular and distances bunch up, until an extreme's δ-ball is empty. A lone point has "
        "B = 1, so the published rule calls it **interior**.",
        "Step up from 2 with the arrow keys. In how few dimensions does the rule get every extreme wrong?",
        "The radii and δ never change. The flat view keeps each point's true distance from the centre and "
        "from the marked extreme, but not from other points. This failure is why tailkit's verdict does not "
        "rest on B alone.",
        partial(stage, dimensions.hyperballs, scenes.dimensions),
    ),
    "thesis": Lesson(
        "Interior against boundary",
        "Does the place of the extremes decide the tail?",
        "Stamatelopoulos and Sapsis conjecture that a diffusion model can extend a tail when the extremes are "
        "**interior**, and cannot when they lie on the **boundary**. Here are their three data sets, each with "
        "tailkit's verdict and two trained models.",
        "Cover the curves and predict from each verdict where the plain DDPM leaves the reference. Then see "
        "whether either model gets further than its training set.",
        "These are stored results of `tailkit reproduce thesis`. Three cases illustrate a conjecture, and "
        "cannot prove it.",
        _thesis_panels,
        wide=True,
    ),
    "noise": Lesson(
        "Heavy-tailed noise",
        "Stable noise goes where the extremes are",
        "A diffusion model drowns data in noise and learns the way back. Gaussian noise keeps ordinary data "
        "near the centre, so only the rare examples show a network the far range. **Stable noise** with α "
        "below 2 jumps, and takes ordinary examples there too.",
        "Press Play, and pause at pure noise to compare the tails. Then raise α to 2.",
        f"Nothing is trained here. The data has {len(noise.VALUES)} values, so the denoiser is exact (it is "
        "even told the size of each step's noise), and both kinds of noise give the data back. Any gain "
        "lies in what a network can learn. Bold paths reach the dashed line, and ranges are 95% intervals.",
        partial(stage, noise.diffusions, scenes.heavy_noise),
    ),
}


def choice() -> Lesson:
    """The row of lessons. The page's address keeps the choice."""
    names, linked = list(LESSONS), selection.recall("lesson")
    st.session_state["lesson"] = name = linked if linked in LESSONS else names[0]
    st.segmented_control(
        "Lesson",
        names,
        format_func=lambda name: f"{names.index(name) + 1} · {LESSONS[name].title}",
        required=True,
        key="lesson",
        on_change=lambda: selection.remember("lesson", st.session_state["lesson"]),
        label_visibility="collapsed",
        width="stretch",
    )
    return LESSONS[name]
