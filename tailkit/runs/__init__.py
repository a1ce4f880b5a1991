"""Run folders, and the processes that work on them. Only a working process loads torch."""

from tailkit.runs.creation import start_simulation, start_training, train
from tailkit.runs.run import Run, list_runs, open_run
from tailkit.runs.status import Status

__all__ = ["Run", "Status", "list_runs", "open_run", "start_simulation", "start_training", "train"]
