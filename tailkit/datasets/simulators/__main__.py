"""Rebuilds the files in assets/data: `python -m tailkit.datasets.simulators --help`."""

from pathlib import Path

import click
import numpy as np

from tailkit.paths import ASSETS


@click.group()
def rebuild() -> None:
    """Rebuild a file in assets/data."""


@rebuild.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def geomagnetic(table: Path) -> None:
    """Take the observed ap values from TABLE, CelesTrak's SW-All.txt."""
    observed = table.read_text("ascii").partition("BEGIN OBSERVED")[2].partition("END OBSERVED")[0]
    ap = np.loadtxt(observed.splitlines(), np.int16, usecols=range(14, 22)).ravel()
    np.savez_compressed(ASSETS / "data" / "geomagnetic.npz", ap=ap)


if __name__ == "__main__":
    rebuild()
