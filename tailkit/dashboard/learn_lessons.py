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

    cases = reproduce.stored("thesis").curves
    legend = {"xref": "container", "x": 0, "yref": "container", "y": 1, "yanchor": "top"}
    for number, (column, case) in enumerate(zip(st.columns(len(cases)), cases, strict=True)):
        with column, st.container(gap="xxsmall"):
            heading = f"**{widgets.literal(case.title)}: {case.verdict}**"
            st.markdown(heading, help=widgets.literal(case.reason))
            figure = panel(case).update_layout(legend=legend, margin={"t": 30, "b": 45})
            widgets.chart(figure, key=f"case_{number}", height="stretch", alt=f"PDFs for {case.title}")
            st.markdown("\n".join(f"- {widgets.literal(remark)}" for remark in case.remarks))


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
        "everything, and B takes the back of the hollow for the heart of the set. In between lies the "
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
        "The extremes here are the outermost points: a boundary in any dimension. As the dimension rises, "
        "distances bunch up and an extreme's δ-ball empties. With few neighbours B is small, and with none "
        "it is 1, so the published rule calls the extremes **interior**.",
        "Step up from 2 with the arrow keys. In how few dimensions does the rule get every extreme wrong?",
        "The radii and δ never change. The flat view keeps each point's true distance from the centre and "
        "from the marked extreme, but not from other points. This failure is why tailkit's verdict does not "
        "rest on B alone.",
        partial(stage, dimensions.hyperballs, scenes.dimensions),
    ),
    "thesis": Lesson(
        "Interior against boundary",
        "Does the place of the extremes decide the tail?",
        "Stamatelopoulos and Sapsis conjecture that a diffusion model can extend a tail when the extremes "
        "are **interior**, and cannot when they lie on the **boundary**. Here are their three cases.",
        "Predict from each verdict where the plain DDPM leaves the reference. Does either model get further "
        "than its training set? Click a name in a legend to hide its curve.",
        "Stored results of `tailkit reproduce thesis`, with 95% bands. Its networks are far smaller than "
        "the authors'. Three cases cannot prove a conjecture: `tailkit reproduce criterion` tries more.",
        _thesis_panels,
        wide=True,
    ),
    "noise": Lesson(
        "Heavy-tailed noise",
        "Stable noise goes where the extremes are",
        "A diffusion model drowns data in noise and learns the way back. Gaussian noise keeps ordinary data "
        "near the centre, so only the rare examples show a network the far range. **Stable noise** with α "
        "below 2 jumps, and takes ordinary examples there too.",
        "Press Play and watch the two histograms. Then go to pure noise, and raise α to 2.",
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
