"""Choosing models and starting their runs."""

from dataclasses import replace
from typing import Any

import streamlit as st

from tailkit import runs
from tailkit.dashboard import access, held_out, selection, widgets
from tailkit.diffusion.settings import METHODS, MOST_LEVELS, PRESETS, Settings
from tailkit.runs.estimate import estimate
from tailkit.wording import counted, one_in

_COMMON_MODELS = {"auto": "Auto", "ddpm": "DDPM", "dlpm": "DLPM"}


def show() -> None:
    dataset, observable = selection.dataset(), selection.observable()
    training = dataset.training
    with st.container():
        judged = ""
        if rarest := held_out.rarest_level(dataset, observable):
            judged = f" The {len(dataset.reference):,} held out can judge down to {one_in(rarest)}."
        size = counted(len(training), f"training {'image' if dataset.image_width else 'record'}")
        st.markdown(f"**{widgets.literal(selection.label(dataset.source))}**: {size}.{judged}")
    models = st.pills(
        "Models",
        _COMMON_MODELS,
        selection_mode="multi",
        default=["auto"],
        format_func=_COMMON_MODELS.__getitem__,
        key="models",
        persist_state="session",
    )
    for model in models:
        st.caption(f"**{_COMMON_MODELS[model]}**: {METHODS[model].description}.")
    left, right = st.columns(2)
    minutes = left.number_input(
        "Minutes for each run",
        0.01,
        100_000.0,
        2.0,
        step=1.0,
        format="%g",
        key="minutes",
        persist_state="session",
    )
    seeds = right.number_input("Seeds", 1, 10, 1, help="Several runs show how much of a result is luck.")
    with st.expander("Expert settings"):
        more_models, preset, count, expert = _expert_settings()

    jobs = [
        replace(settings, seed=settings.seed + offset)
        for model in ([None] if preset else models + more_models)
        for settings in [Settings.of(preset, model=model, minutes=minutes, **expert).for_data(dataset)]
        for offset in range(seeds)
    ]
    if preset:
        with st.spinner("Timing the thesis's network on this machine"):
            cost = estimate(training, jobs[0])
        st.warning(cost.describe(jobs[0], count), icon=":material/schedule:")
    label = f"Start {len(jobs)} runs" if len(jobs) > 1 else "Start training"
    if st.button(label, type="primary", icon=":material/play_arrow:", disabled=not jobs, width="stretch"):
        # Nothing is drawn in this loop, so a second click cannot break into it.
        data = training if isinstance(dataset, selection.Whole) else dataset
        for settings in jobs:
            runs.start_training(data, settings, observable, count=count, owner=access.visitor())
    st.caption(
        "Runs go on in the background, one at a time, even if you close this tab or stop the dashboard."
    )


def _expert_settings() -> tuple[list[str], str | None, int | None, dict[str, Any]]:
    more_models = st.multiselect(
        "More models",
        [name for name in METHODS if name not in _COMMON_MODELS],
        format_func=lambda name: f"{name}: {METHODS[name].description}",
    )
    preset = st.selectbox(
        "Preset",
        PRESETS,
        index=None,
        placeholder="None",
        help="The thesis's own DDPM, in place of the models above.",
    )
    samplers = dict.fromkeys(sampler for method in METHODS.values() for sampler in method.samplers)
    left, right = st.columns(2)
    automatic: dict[str, Any] = {"value": None, "placeholder": "Auto"}
    count = left.number_input("Records to generate", 1, 10**8, **automatic)
    return (
        more_models,
        preset,
        count,
        {
            "steps": right.number_input("Step budget", 1, 10**9, value=None, help="In place of minutes."),
            "seed": left.number_input("First seed", 0, 2**31, 0),
            "alpha": right.number_input("Tail index α", 1.01, 2.0, Settings.alpha, step=0.1),
            "isotropic": left.selectbox("Stable noise", ["Isotropic", "Per coordinate"]) == "Isotropic",
            "nu": right.number_input("Student-t degrees ν", 2.1, 1000.0, Settings.nu, step=1.0),
            "schedule": left.selectbox(
                "Schedule",
                ["cosine", "linear", "exploding", "tanh6,1", "tanh2,0.33"],
                None,
                placeholder="Auto",
                accept_new_options=True,
            ),
            "levels": right.number_input("Noise levels T", 2, MOST_LEVELS, **automatic),
            "sampler": left.selectbox("Sampler", samplers, None, placeholder="Auto"),
            "sampling_steps": right.number_input("Sampling steps", 1, MOST_LEVELS, **automatic),
            "batch": left.number_input("Batch", 1, 65_536, **automatic),
            "learning_rate": right.number_input("Learning rate", 1e-9, 1e9, format="%g", **automatic),
            "eta": left.number_input("Fresh noise η", 0.0, 1.0, 0.0, step=0.1, help="For DDIM and DLIM."),
            "clip": right.number_input(
                "Cap on stable noise",
                0.01,
                1e9,
                None,
                placeholder="Off",
                help="It shortens the generated tails.",
            ),
        },
    )
