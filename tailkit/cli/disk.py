"""The commands that show and free the disk space under $TAILKIT_HOME, apart from runs."""

from pathlib import Path

import click

from tailkit.cli.output import json_option, print_json
from tailkit.errors import InputError


@click.command()
@click.option("--clear", is_flag=True, help="Empty it. Runs are not in it and stay.")
def cache(clear: bool) -> None:
    """Show the size of the cache of simulations, parsed tables, sweeps and tail statistics."""
    from tailkit import cache as store
    from tailkit.paths import home

    if clear:
        store.clear()
    click.echo(
        f"{home('cache')} holds {store.size() / 2**20:,.0f} MiB of at most {store.SIZE_LIMIT // 2**20:,}."
    )


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--unused", is_flag=True, help="Only those that no run under $TAILKIT_HOME was trained on.")
@click.option("--delete", is_flag=True, help="Delete those listed. Runs keep their own records; links break.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
def uploads(ids: tuple[str, ...], unused: bool, delete: bool, yes: bool, as_json: bool) -> None:
    """List the files uploaded to the dashboard, with their sizes and runs, or delete them.

    An ID is the first word of a line of the list. Without any, all are listed.
    """
    from tailkit.datasets import uploads as store
    from tailkit.paths import home

    files, users = store.stored(), _runs_by_upload()
    if unknown := set(ids) - files.keys():
        raise InputError(f"There is no upload {min(unknown)!r}. `tailkit uploads` lists them.")
    chosen = [each for each in files if (each in ids or not ids) and not (unused and each in users)]
    sizes = {each: sum(file.stat().st_size for file in files[each]) for each in chosen}
    if as_json:
        print_json(
            [
                {"id": each, "files": files[each], "bytes": sizes[each], "runs": users.get(each, [])}
                for each in chosen
            ]
        )
    else:
        for each in chosen:
            names, runs = ", ".join(file.name for file in files[each]), ", ".join(users.get(each, []))
            click.echo(f"{each}  {sizes[each] / 2**20:8,.1f} MiB  {names}" + f"  (runs: {runs})" * bool(runs))
        click.echo(
            f"{len(chosen):,} listed, with {sum(sizes.values()) / 2**20:,.1f} MiB in {home('uploads')}."
        )
    question = "Delete these? Links to them will stop working until they are uploaded again."
    if delete and chosen and (yes or click.confirm(question, abort=True, err=True)):
        for each in chosen:
            store.delete(each)
        click.echo(f"Deleted {len(chosen):,}.", err=True)


def _runs_by_upload() -> dict[str, list[str]]:
    from tailkit.runs import list_runs

    users: dict[str, list[str]] = {}
    for run in list_runs():
        if (source := run.source) and source.is_upload:
            users.setdefault(Path(source.name).resolve().parent.name, []).append(run.name)
    return users
