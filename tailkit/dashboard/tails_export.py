"""The Tails page's downloads. Each is made only when its button is pressed."""

import io
import shlex
from functools import partial

import numpy as np
import streamlit as st

from tailkit.dashboard import widgets
from tailkit.dashboard.tails_sets import Shown
from tailkit.datasets import Dataset

_LARGEST_DOWNLOAD = 2**30


def show(shown: Shown, dataset: Dataset) -> None:
    st.download_button(
        "Report (.html)",
        partial(_report, shown, dataset),
        "tailkit-report.html",
        "text/html",
        on_click="ignore",
        type="primary",
    )
    st.caption("One offline file with the verdicts, every figure, the settings and the commands.")
    for name, run in shown.runs.items():
        if (samples := run.generated()) is None:
            continue
        if samples.nbytes > _LARGEST_DOWNLOAD:
            st.caption(widgets.literal(f"{name}: too large for a browser. Copy samples.npy from its folder."))
            continue
        st.download_button(
            widgets.literal(f"Samples of {name} (.npy)"),
            partial(_npy, samples),
            f"samples-{run.folder.name}.npy",
            key=f"npy-{run.folder.name}",
            on_click="ignore",
        )


def _npy(samples: np.ndarray) -> io.BytesIO:
    np.save(file := io.BytesIO(), samples)
    return file


def _report(shown: Shown, dataset: Dataset) -> str:
    from tailkit.figures.report import report

    return report(
        dataset.source.label, shown.scene, dataset.training, shown.runs, _command(shown, dataset), shown.notes
    )


def _command(shown: Shown, dataset: Dataset) -> str:
    """The command that makes the same report; there is none for the baselines alone."""
    if not shown.scene.generated:
        return ""
    judge = shown.scene.judge
    words = [*(run.folder.name for run in shown.runs.values()), *(file.name for file in shown.files.values())]
    words += [] if shown.runs else ["--training", *dataset.source.arguments()]
    words += ["--observable", judge.observable.kind, "--tau", str(judge.observable.tau), "--side", judge.side]
    for option, limit in zip(("--lowest", "--highest"), shown.possible, strict=True):
        words += [] if limit is None else [option, str(limit)]
    return shlex.join(["tailkit", "report", *words])
