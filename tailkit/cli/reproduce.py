"""`tailkit reproduce`."""

import inspect
from typing import TYPE_CHECKING, Any

import click

from tailkit.cli.output import force_option, json_option, new_file, print_json, progress_bar
from tailkit.errors import InputError
from tailkit.reproduce import EXPERIMENTS, stored

if TYPE_CHECKING:
    from tailkit.reproduce.results import Result, Table

_LISTING = "\b\n" + "\n".join(f"{name:10} {experiment.summary}" for name, experiment in EXPERIMENTS.items())


@click.command(epilog=_LISTING)
@click.argument("name", metavar="NAME", type=click.Choice(list(EXPERIMENTS), case_sensitive=False))
@click.option(
    "--stored", "use_stored", is_flag=True, help="Print the result that ships with tailkit, at once."
)
@click.option("--seeds", type=click.IntRange(1, 1000), help="Runs of each model.  [default: 1 to 5]")
@click.option("--alpha", "alphas", type=float, multiple=True, help="Only this published α. Repeatable.")
@click.option("--folder", metavar="FOLDER", help="Where MNIST, or the measured series, are.")
@click.option("--model", "models", multiple=True, metavar="NAME", help="Only auto, ddpm or dlpm, for digits.")
@click.option("--steps", type=int, help="Training steps of each model, outside the plane.")
@click.option("--count", type=click.IntRange(1, 10**6), help="Records to generate, for the first two.")
@click.option("--workers", type=click.IntRange(1, 256), help="Models to train at once, for the first two.")
@click.option("--pictures", metavar="FILE.html", help="Draw the samples or the plots in an offline page.")
@force_option
@json_option
def reproduce(
    name: str, use_stored: bool, pictures: str | None, force: bool, as_json: bool, **options: Any
) -> None:
    """Rerun a published experiment, and print our scores beside its own.

    Finished runs are cached, so an experiment that was stopped goes on where it was.
    """
    given = {option: value for option, value in options.items() if value not in (None, ())}
    if use_stored and given:
        raise InputError("The stored result takes no option that would change it. Leave out --stored.")
    page = new_file(pictures, force) if pictures else None
    result = stored(name) if use_stored else _computed(name, given)
    if page:
        from tailkit.figures.reproduce import drawing

        if not (result.pictures or result.curves or result.cases):
            raise InputError(f"The stored result of {name} has no pictures. Leave out --stored.")
        drawing(result).write_html(page, config={"displaylogo": False, "showSendToCloud": False})
    if as_json:
        print_json(result.to_json())
        return
    click.secho(result.title, bold=True)
    click.echo("\n\n".join([click.wrap_text(result.protocol, 100), *map(_text, result.tables)]) + "\n")
    for finding in result.findings:
        click.echo(click.wrap_text(finding, 100, initial_indent="- ", subsequent_indent="  "))


def _computed(name: str, given: dict[str, Any]) -> Result:
    run = EXPERIMENTS[name].run
    for option in reproduce.params:
        if option.name in given and option.name not in inspect.signature(run).parameters:
            raise InputError(f"The experiment {name} takes no {option.opts[0]}.")
    with progress_bar() as progress:
        return run(**given, progress=progress)


def _text(table: Table) -> str:
    """The table, without the columns that it leaves empty."""
    rows = [
        [row.label, str(row.ours), str(row.published or ""), *test, table.ordering(row) or ""]
        for row in table.rows
        for p in [table.p_value(row)]
        for test in [["", ""] if p is None else [row.against or "", f"{p:.2g}"]]
    ]
    header = ["", "Ours", "Published", "Against", "Welch's p", "Published order"]
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["  " + "   ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    return "\n".join([click.style(table.title, bold=True), *lines])
