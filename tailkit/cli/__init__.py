"""The `tailkit` command. Its files import the package inside each command, so that --help is quick."""

from typing import Any

import click

from tailkit.cli import runs, sample, train
from tailkit.errors import InputError, TrainingError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, TrainingError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=_Commands, invoke_without_command=True)
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.")
@click.version_option(package_name="tailkit")
@click.pass_context
def main(context: click.Context, port: int | None) -> None:
    """Will a generative model get my extreme events right?

    With no command, opens the dashboard.
    """
    if context.invoked_subcommand is None:
        from streamlit.web import cli

        from tailkit.paths import APP_FOLDER

        cli.main(["run", str(APP_FOLDER / "app.py"), *([f"--server.port={port}"] if port else [])])


for command in (
    train.train,
    sample.sample,
    runs.runs,
    runs.resume,
    runs.cancel,
    runs.rename,
    runs.delete,
    runs.cache,
):
    main.add_command(command)
