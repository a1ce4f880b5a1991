"""`tailkit data`: what did I load?"""

from typing import TYPE_CHECKING, Any

import click

from tailkit.cli.output import force_option, json_option, new_file, print_json, progress_bar, writing
from tailkit.cli.source_options import observable_from, observable_options, source_from, source_options

if TYPE_CHECKING:
    from tailkit.datasets.summary import Moments


@click.command()
@click.argument("name", metavar="[SOURCE]", required=False)
@source_options
@observable_options
@click.option("--out", metavar="FILE.npy", help="Save the records as an array of records × samples.")
@force_option
@json_option
def data(name: str | None, out: str | None, force: bool, as_json: bool, **options: Any) -> None:
    """Load or simulate records, and say what was dropped and why.

    SOURCE is a file or a built-in set. Without it, lists the built-in sets.
    """
    if name is None:
        return _list_builtins(as_json)
    import numpy as np

    from tailkit.datasets import open_dataset
    from tailkit.datasets.summary import summarise

    source = source_from(name, options)
    path = new_file(out, force) if out else None
    with progress_bar() as progress:
        dataset = open_dataset(source, progress, keep=True)
    records, observable = dataset.records, observable_from(dataset.observable, options)
    summary, groups = summarise(records, observable), len(set(records.groups.tolist()))
    if path:
        with writing(path) as file:
            np.save(file, records.values)
    if as_json:
        described = {
            name: getattr(records, name)
            for name in ("name", "unit", "spacing", "spacing_unit", "origin", "notes")
        }
        counts = {"shape": records.values.shape, "groups": groups, "extremes": summary.is_extreme.sum()}
        moments = {"values": summary.values, "observable": observable, "observed": summary.observed}
        return print_json({"source": source.to_json(), **described, **counts, **moments, "out": path})

    spacing = (
        ""
        if records.spacing_unit == "samples"
        else f", one sample every {records.spacing:g} {records.spacing_unit}"
    )
    lines = [
        records.name + (f" ({records.unit})" if records.unit else ""),
        f"Records     {' × '.join(f'{size:,}' for size in records.values.shape)}{spacing}",
        f"Groups      {groups:,}",
        f"Values      {_described(summary.values)}",
        f"{observable.symbol:<12}{_described(summary.observed)}"
        + f" (τ = {observable.tau})" * observable.lagged,
        f"Extremes    {summary.is_extreme.sum():,} above mean + 2 sd",
        *(f"- {note}" for note in records.notes),
        *([f"Saved to {path}"] if path else []),
    ]
    # A column's name could hold a terminal's escape codes.
    return click.echo("\n".join("".join(filter(str.isprintable, line)) for line in lines))


def _described(moments: Moments) -> str:
    return (
        f"mean {moments.mean:.6g}, sd {moments.std:.6g}, kurtosis {moments.kurtosis:.3g}, "
        f"from {moments.minimum:.6g} to {moments.maximum:.6g}"
    )


def _list_builtins(as_json: bool) -> None:
    from tailkit.datasets.catalogue import CATALOGUE

    if as_json:
        shown = ("title", "description", "unit", "parameters", "sizes")
        return print_json(
            {name: {field: getattr(entry, field) for field in shown} for name, entry in CATALOGUE.items()}
        )
    for name, entry in CATALOGUE.items():
        click.echo(f"{name:<13}{entry.description}")
        if entry.parameters:
            click.echo(" " * 13 + " ".join(f"{each.name}={each.default}" for each in entry.parameters))
    return None
