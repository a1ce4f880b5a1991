"""`tailkit train`."""

import shlex
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

import click

from tailkit.cli.output import json_option, print_json, progress_bar
from tailkit.cli.source_options import (
    Command,
    observable_from,
    observable_options,
    source_from,
    source_options,
)
from tailkit.diffusion.settings import METHODS, PRESETS, Settings
from tailkit.errors import InputError
from tailkit.ranks import rank, world_size
from tailkit.wording import counted

if TYPE_CHECKING:
    from tailkit.datasets import Dataset
    from tailkit.observables import Observable
    from tailkit.runs import Run


def sampler_options(command: Command) -> Command:
    sampler = click.option("--sampler", metavar="NAME", help="Another sampler for the same noise law.")
    steps = click.option("--sampling-steps", type=int, help="Steps of the reverse process.")
    eta = click.option("--eta", type=float, help="The share of fresh noise in DDIM and DLIM.  [default: 0]")
    return sampler(steps(eta(command)))


@click.command()
@click.argument("source")
@click.option("--model", metavar="NAME", help=f"{', '.join(METHODS)}.  [default: auto]")
@click.option("--minutes", type=float, help="The time budget.  [default: 2]")
@click.option("--steps", type=int, help="A budget in steps, which repeats exactly.")
@click.option("--out", metavar="FOLDER", help="A new folder for the run.  [default: under $TAILKIT_HOME]")
@click.option("--name", help="What to call the run.")
@click.option("--background", is_flag=True, help="Queue the run and return at once.")
@click.option("--samples", type=int, help="Records to generate and store after training.")
@click.option("--all", "use_all", is_flag=True, help="Train on all records, holding none out.")
@observable_options
@source_options
@click.option("--data-seed", type=int, help="The seed of the simulation or the split; --seed is the model's.")
@click.option("--preset", metavar="NAME", help=f"{', '.join(PRESETS)}.")
@click.option("--estimate", "estimate_only", is_flag=True, help="Only say how long the preset would take.")
@click.option("--alpha", type=float, help="The stable noise's tail index, in (1, 2].  [default: 1.7]")
@click.option("--isotropic/--per-coordinate", default=True, help="The kind of stable noise.")
@click.option("--nu", type=float, help="Student-t noise's degrees of freedom.  [default: 10]")
@click.option("--schedule", metavar="NAME", help="cosine, linear, exploding or tanhA,B.  [default: cosine]")
@click.option("--levels", type=int, help="Noise levels, T.  [default: 1000]")
@click.option("--clip", type=float, help="Cap the stable noise's random variance.  [default: off]")
@click.option("--network", metavar="NAME", help="small or thesis.  [default: small]")
@click.option("--batch", type=int, help="Examples in each step.")
@click.option("--learning-rate", type=float, help="Adam's largest rate.")
@click.option("--image-width", type=int, help="Treat each record as an image this many pixels wide.")
@sampler_options
@json_option
def train(
    source: str, background: bool, use_all: bool, estimate_only: bool, as_json: bool, **options: Any
) -> None:
    """Train a diffusion model on SOURCE, a built-in name, a file or a folder of images."""
    from tailkit.datasets import open_dataset
    from tailkit.runs import creation
    from tailkit.runs.estimate import estimate

    if options["minutes"] is not None and options["steps"] is not None:
        raise InputError("Give --minutes or --steps, not both.")
    if world_size() > 1 and (background or not options["out"]):
        raise InputError(
            "Under torchrun, give --out with a folder that every process sees, and no --background."
        )
    settings = Settings.of(
        options["preset"], **{field.name: options[field.name] for field in fields(Settings)}
    )
    if estimate_only and settings.network != "thesis":
        raise InputError("--estimate is for a --preset or --network thesis. Other runs keep to --minutes.")
    with progress_bar() as progress:
        chosen = source_from(source, options | {"seed": options["data_seed"]})
        dataset = open_dataset(chosen, progress, keep=True)
    settings = settings.for_data(dataset)
    job = (dataset.records if use_all else dataset, settings, observable_from(dataset.observable, options))
    if settings.network == "thesis" and rank() == 0:
        click.echo("Timing the network on this machine…", err=True)
        cost = estimate(dataset.records, settings)
        click.echo(click.wrap_text(cost.describe(settings, options["samples"])), err=as_json)
        if as_json and estimate_only:
            print_json(cost)
    if estimate_only:
        return
    if not (use_all or chosen.simulated or rank()):
        _warn_if_unjudged(dataset, job[2])
    where = {"name": options["name"], "out": options["out"]}
    if background:
        run = creation.start_training(*job, count=options["samples"], **where)
    else:
        made = creation.create_training(*job, count=options["samples"] or 0, **where) if rank() == 0 else None
        run = _shared(made, options["out"])
        with progress_bar() as progress:
            run.finish(progress)
    report(run, as_json)


def _warn_if_unjudged(dataset: Dataset, observable: Observable) -> None:
    from tailkit.tails.foresight import foresee, remedies

    if (present := foresee(dataset, observable)).rarest is None:
        better = [each.source for each in remedies(dataset, observable)]
        advice = f" A split that can: {shlex.join(better[0].arguments())}" if better else ""
        groups = counted(present.groups, "held-out group")
        click.echo(f"Warning: {groups} cannot judge any level of the tail.{advice}", err=True)


def _shared(run: Run | None, folder: str) -> Run:
    """The first process's run, once it exists."""
    from tailkit.runs import open_run

    if world_size() > 1:
        from tailkit.diffusion.devices import from_all_ranks

        from_all_ranks(0)
    return run or open_run(folder)


def facts(run: Run) -> dict[str, Any]:
    tally, generated = run.checkpoint().get("tally", {}), run.generated()
    return {
        "id": run.folder.name,
        "folder": run.folder,
        "name": run.name,
        "kind": run.kind,
        **asdict(run.status()),
        "steps": tally.get("step", 0),
        "seconds": tally.get("seconds", 0),
        "loss": tally.get("loss"),
        "samples": 0 if generated is None else len(generated),
        "choices": run.choices(),
        "settings": run.settings,
    }


def report(run: Run, as_json: bool) -> None:
    if rank():
        return None
    known = facts(run)
    if as_json:
        return print_json(known)
    if known["state"] != "finished":
        return click.echo(
            f"{run.name} is {known['state']} in {run.folder}\n`tailkit runs` shows its progress."
        )
    click.echo(f"Trained {run.name}: {counted(known['steps'], 'step')} in {known['seconds']:.0f} s.")
    for choice in known["choices"]:
        click.echo(f"  {choice}")
    return click.echo(f"The run is in {run.folder}\nNext: tailkit compare {_handle(run)}")


def _handle(run: Run) -> str:
    """The shortest way to name the run in a command."""
    from tailkit.paths import home

    return run.folder.name if run.folder.parent == home("runs") else shlex.quote(str(run.folder))
