"""The commands that look after runs."""

import click

from tailkit.cli.output import json_option, print_json, progress_bar
from tailkit.cli.train import facts, report
from tailkit.errors import InputError

run_argument = click.argument("run_name", metavar="RUN")


@click.command()
@json_option
def runs(as_json: bool) -> None:
    """List the runs under $TAILKIT_HOME."""
    from tailkit.runs import list_runs

    rows = []
    for run in sorted(list_runs() + list_runs(damaged=True), key=lambda run: run.folder):
        try:
            rows.append(facts(run))
        except InputError as error:
            rows.append({"id": run.folder.name, "name": "", "state": "damaged", "activity": str(error)})
    if as_json:
        return print_json(rows)
    for row in rows:
        state = f"running {row['fraction']:.0%}" if row["state"] == "running" else row["state"]
        click.echo(f"{row['id']}  {state:<12}  " + ": ".join(filter(None, [row["name"], row["activity"]])))
    return None if rows else click.echo("No runs yet. Start one with: tailkit train geomagnetic")


@click.command()
@run_argument
@click.option("--minutes", type=float, help="Train for this much longer.")
@click.option("--steps", type=int, help="Train for this many more steps.")
@click.option("--samples", type=int, help="Store this many more generated records.")
@click.option("--background", is_flag=True, help="Queue the run and return at once.")
@json_option
def resume(
    run_name: str,
    minutes: float | None,
    steps: int | None,
    samples: int | None,
    background: bool,
    as_json: bool,
) -> None:
    """Go on with RUN from its last checkpoint, or train or sample it further."""
    from tailkit.runs import open_run

    run = open_run(run_name)
    if (minutes, steps, samples) != (None, None, None):
        run.extend(minutes=minutes, steps=steps, count=samples)
    if background:
        run.resume()
    else:
        with progress_bar() as progress:
            run.finish(progress)
    report(run, as_json)


@click.command()
@run_argument
def cancel(run_name: str) -> None:
    """Stop RUN. It can be resumed."""
    from tailkit.runs import open_run

    open_run(run_name).cancel()


@click.command()
@run_argument
@click.argument("name")
def rename(run_name: str, name: str) -> None:
    """Give RUN another NAME."""
    from tailkit.runs import open_run

    open_run(run_name).rename(name)


@click.command()
@run_argument
@click.option("--yes", is_flag=True, help="Do not ask.")
def delete(run_name: str, yes: bool) -> None:
    """Delete RUN, with its model and samples."""
    from tailkit.runs import list_runs, open_run

    damaged = {run.folder.name: run for run in list_runs(damaged=True)}
    run = damaged.get(run_name) or open_run(run_name)
    if yes or click.confirm(f"Delete the run in {run.folder}?", abort=True):
        run.delete()
