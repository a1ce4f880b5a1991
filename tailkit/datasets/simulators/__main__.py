"""Rebuilds the files in assets/data: `python -m tailkit.datasets.simulators --help`."""

from pathlib import Path

import click
import numpy as np

from tailkit.cli.output import progress_bar
from tailkit.datasets import catalogue
from tailkit.datasets.simulators import stored
from tailkit.datasets.simulators.solved import Solved
from tailkit.progress import silent

_LEVELS = [0.5, *(1 - np.logspace(-1, -6, 6)), 1]


@click.group()
def rebuild() -> None:
    """Rebuild a file in assets/data."""


@rebuild.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def geomagnetic(table: Path) -> None:
    """Take the observed ap values from TABLE, CelesTrak's SW-All.txt."""
    observed = table.read_text("ascii").partition("BEGIN OBSERVED")[2].partition("END OBSERVED")[0]
    ap = np.loadtxt(observed.splitlines(), np.int16, usecols=range(14, 22)).ravel()
    np.savez_compressed(stored.FOLDER / "geomagnetic.npz", ap=ap)


@rebuild.command()
@click.argument("name", type=click.Choice(["mmt", "turbulence"]))
def sample(name: str) -> None:
    """Simulate and store NAME's quick training set of seed 0, and its reference."""
    training, reference = catalogue.plan(name), catalogue.plan(name, "reference")
    simulator = training.simulator
    assert isinstance(simulator, Solved)
    stored.remove(simulator.key(training.chunks[0]))
    with progress_bar() as progress:
        results = [
            *simulator.to_store(training.chunks, progress),
            *simulator.to_store(reference.chunks, progress),
        ]
    exact = reference.records(silent).values
    archive = stored.write(results, simulator.quantum)
    rounded = reference.records(silent).values

    increments = training.builtin.observable
    before, after = (np.quantile(np.abs(increments.of(x)), _LEVELS) for x in (exact, rounded))
    click.echo(
        f"{archive}: {archive.stat().st_size / 1e6:.1f} MB. Rounding moves a value by "
        f"{np.std(rounded - exact):.2g} (rms), and the quantiles of |Δτ| from the median to the "
        f"maximum by at most {np.abs(after / before - 1).max():.2%}."
    )


if __name__ == "__main__":
    rebuild()
