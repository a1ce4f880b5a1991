"""`tailkit check`: are the extremes interior?"""

from typing import TYPE_CHECKING, Any

import click

from tailkit.cli.output import json_option, print_json, progress_bar
from tailkit.cli.source_options import observable_from, observable_options, source_from, source_options

if TYPE_CHECKING:
    from tailkit.geometry import Check


@click.command()
@click.argument("source")
@observable_options
@click.option("--extreme-sd", default=2.0, show_default=True, help="Extreme above mean + this many sd.")
@click.option(
    "--interior-sd", default=1.0, show_default=True, help="Interior below mean + this many sd of B."
)
@source_options
@json_option
def check(source: str, extreme_sd: float, interior_sd: float, as_json: bool, **options: Any) -> None:
    """Say whether the extremes of SOURCE lie in its interior or on its boundary.

    SOURCE is a file or a built-in name. Under torchrun, the processes share the distances.
    """
    from tailkit import geometry
    from tailkit.datasets import open_dataset
    from tailkit.geometry.team import launched_team

    with launched_team() as team, progress_bar() as progress:
        dataset = open_dataset(source_from(source, options), progress, keep=True)
        records, observable = dataset.records, observable_from(dataset.observable, options)
        cutoffs = {"extreme_sd": extreme_sd, "interior_sd": interior_sd}
        result = geometry.check(
            records, observable.tau, observable.kind, **cutoffs, progress=progress, team=team
        )
    if team.rank:
        return
    for note in records.notes:
        click.echo(f"Note: {note}", err=True)
    if as_json:
        print_json(result)
        return
    measured = observable.magnitude_symbol + (f" at τ = {observable.tau}" if observable.lagged else "")
    severity = f"max {measured}" if records.severity is None else "the set's own severity"
    click.echo(
        f"{dataset.source.label}: {len(records):,} records of {records.length:,} samples, by {severity}\n"
    )
    _describe(result)


def _describe(result: Check) -> None:
    from tailkit.geometry.summary import caveat, evidence_rows
    from tailkit.reproduce.track_record import track_record

    admissible = "{:.4g} to {:.4g}".format(*result.admissible_range) if result.admissible_range else "none"
    rows = [("Range of δ", f"{result.delta_min:.4g} to {result.delta_max:.4g}; admissible: {admissible}")]
    if result.extremes:
        interior = "{:.0%} of the extremes ({:z.0%} to {:.0%})".format(
            result.interior_share, *result.interior_interval
        )
        others = f"base rate {result.base_rate:.0%}; {result.isolated_share:.0%} isolated"
        rows.append(("Interior, as published", f"{interior} at δ = {result.delta:.4g}; {others}"))
    click.secho(f"Verdict: {result.verdict}", bold=True)
    click.echo(click.wrap_text(f"{result.reason} {caveat(result)}") + "\n")
    table = click.HelpFormatter(max_width=110)
    table.write_dl([*evidence_rows(result), *rows])
    click.echo(table.getvalue())
    advice = "Test it with `tailkit train`, then `tailkit compare`."
    click.echo(click.wrap_text(f"{track_record(result.verdict)} {advice}"))
