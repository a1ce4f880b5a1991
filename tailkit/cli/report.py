"""`tailkit report`."""

import shlex
from typing import Any

import click

from tailkit.cli.compare import comparison_options, scored
from tailkit.cli.output import force_option, json_option, new_file, print_json, progress_bar, writing
from tailkit.progress import part


@click.command()
@click.option(
    "--out", metavar="FILE.html", default="report.html", show_default=True, help="Where to write it."
)
@force_option
@comparison_options
@json_option
def report(names: tuple[str, ...], out: str, force: bool, as_json: bool, **options: Any) -> None:
    """Write one offline HTML file with a RUN's verdict, figures, settings and command.

    It takes the same runs, files and options as `tailkit compare`.
    """
    from tailkit.figures.report import report as html_report

    path, words = new_file(out, force), ["tailkit", "report", *names]
    for option, given in options.items():
        for value in given if isinstance(given, tuple) else [given]:
            words += [] if value is None else [f"--{option}", str(value)]
    with progress_bar() as progress:
        result = scored(names, options, part(progress, 0, 0.5))
        title = ", ".join(style.name for style in result.scene.generated)
        html = html_report(
            title,
            result.scene,
            result.training,
            result.runs,
            shlex.join(words),
            result.notes,
            part(progress, 0.5, 1),
        )
    with writing(path) as file:
        file.write(html.encode())
    if as_json:
        print_json({"file": path})
    else:
        click.echo(f"Wrote {path}.")
