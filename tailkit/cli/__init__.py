"""The `tailkit` command. Its files import the package inside each command, so that --help is quick."""

import os
from typing import Any

import click

from tailkit.cli import check, compare, data, disk, report, reproduce, runs, sample, train
from tailkit.errors import InputError, TrainingError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, TrainingError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=_Commands, invoke_without_command=True)
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501]")
@click.option("--address", default="127.0.0.1", show_default=True, help="The address that it listens on.")
@click.option("--host", "hosts", metavar="NAME", multiple=True, help="A host name that visitors will type.")
@click.option("--shared", is_flag=True, help="Treat every visitor as a guest, even on this machine.")
@click.version_option(package_name="tailkit")
@click.pass_context
def main(
    context: click.Context, port: int | None, address: str, hosts: tuple[str, ...], shared: bool
) -> None:
    """Will a generative model get my extreme events right?

    With no command, opens the dashboard.
    """
    if context.invoked_subcommand is not None:
        return
    from streamlit.web import cli

    from tailkit.paths import APP_FOLDER

    if shared:
        os.environ["TAILKIT_SHARED"] = "1"
    flags = [f"--server.allowedHosts={host}" for host in ("localhost", "127.0.0.1", *hosts)]
    flags += [f"--server.address={address}", "--browser.gatherUsageStats=false"]
    flags += [f"--browser.serverAddress={host}" for host in hosts[:1]]
    cli.main(["run", str(APP_FOLDER / "app.py"), *flags, *([f"--server.port={port}"] if port else [])])


for command in (
    data.data,
    check.check,
    train.train,
    sample.sample,
    compare.compare,
    report.report,
    reproduce.reproduce,
    runs.runs,
    runs.resume,
    runs.cancel,
    runs.rename,
    runs.delete,
    disk.cache,
    disk.uploads,
):
    main.add_command(command)
