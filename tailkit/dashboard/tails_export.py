"""The Tails page's downloads. Each is made only when its button is pressed."""

import shlex
from functools import partial

import streamlit as st

from tailkit.dashboard import selection, widgets
from tailkit.dashboard.tails_scores import Shown
from tailkit.datasets import Dataset
from tailkit.paths import home

_LARGEST_DOWNLOAD = 2**30


def show(shown: Shown, dataset: Dataset) -> None:
    st.download_button(
        "Report (.html)",
        partial(_report, shown, dataset, selection.label(dataset.source), _command(shown, dataset)),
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
        label, file_name = widgets.literal(f"Samples of {name} (.npy)"), f"samples-{run.folder.name}.npy"
        widgets.npy_download(label, samples, file_name, key=f"npy-{run.folder.name}")


def _report(shown: Shown, dataset: Dataset, title: str, command: str) -> str:
    from tailkit.figures.report import report

    return report(title, shown.scene, dataset.training, shown.runs, command, shown.notes)


def _command(shown: Shown, dataset: Dataset) -> str:
    """The command that makes the same report; there is none for the baselines alone."""
    if not shown.scene.generated:
        return ""
    judge = shown.scene.judge
    folders = [run.folder for run in shown.runs.values()]
    words = [folder.name if folder.parent == home("runs") else str(folder) for folder in folders]
    words += [file.name for file in shown.files.values()]
    if isinstance(dataset, selection.Whole):
        words += [] if shown.runs else ["--reference", dataset.source.name, "--column", "values"]
    elif not any(run.source for run in shown.runs.values()):
        words += ["--training", *dataset.source.arguments()]
    for name in ("unit", "sampling"):
        words += (
            [f"--{name}", text] if (text := selection.recall(name)) and not dataset.source.builtin else []
        )
    words += ["--observable", judge.observable.kind, "--tau", str(judge.observable.tau), "--side", judge.side]
    for option, limit in zip(("--lowest", "--highest"), shown.possible, strict=True):
        words += [] if limit is None else [option, str(limit)]
    return shlex.join(["tailkit", "report", *words])
