"""`tailkit compare`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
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
from tailkit.errors import InputError
from tailkit.progress import Progress, part

if TYPE_CHECKING:
    import numpy as np

    from tailkit.datasets import Dataset
    from tailkit.figures.tails import Scene
    from tailkit.observables import Observable
    from tailkit.records import Records, RecordStream
    from tailkit.runs import Run
    from tailkit.tails import Comparison


@dataclass(frozen=True)
class Scored:
    """`runs` go by their names in the scene."""

    scene: Scene
    training: Records | None
    runs: dict[str, Run]
    notes: list[str]


def comparison_options(command: Command) -> Command:
    """The arguments of `scored`."""
    decorators: list[Callable[[Command], Command]] = [
        click.argument("names", metavar="RUN|FILE...", nargs=-1, required=True),
        click.option("--reference", metavar="SOURCE", help="Records that the model never saw."),
        click.option(
            "--training", metavar="SOURCE", help="Records that it learnt from. Alone, they are split."
        ),
        observable_options,
        click.option(
            "--side", type=click.Choice(["both", "upper", "lower"]), default="both", help="Which tail."
        ),
        click.option("--lowest", type=float, help="Count generated values below this as impossible."),
        click.option("--highest", type=float, help="Count generated values above this as impossible."),
        click.option("--unit", metavar="TEXT", help="The unit of the values, if the file gives none."),
        click.option("--sampling", metavar="TEXT", help="A rate such as 20Hz, or a step such as 5min."),
        source_options,
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


@click.command()
@comparison_options
@json_option
def compare(names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Score how far into the tail a RUN, or a FILE of any generator's samples, can be trusted.

    A run brings its own training and reference sets. For a file, name either or both: the options from
    --column on describe them. With --json, each set is one line.
    """
    from tailkit.figures.tails import tables

    with progress_bar() as progress:
        result = scored(names, options, progress)
    scene, notes = result.scene, [*result.scene.notes, *result.notes]
    if as_json:
        for style, comparison in scene.generated.items():
            print_json({"name": style.name, **_fields(comparison), "notes": notes})
        return
    for style, comparison in scene.generated.items():
        click.echo(f"{click.style(style.name, bold=True)}: {comparison.summary}")
    click.echo("\n".join(["", *notes]))
    for table in (tables.ratios(scene), tables.checks(scene), tables.scores(scene)):
        widths = [max(map(len, [head, *cells])) for head, cells in table.items()]
        rows = [table, *zip(*table.values(), strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
        if len(lines) > 1:
            click.echo("\n".join(["", click.style(lines[0], bold=True), *lines[1:]]))


def scored(names: tuple[str, ...], options: Mapping[str, Any], progress: Progress) -> Scored:
    from tailkit.datasets import Source
    from tailkit.figures.tails import Scene, styles
    from tailkit.records import Records
    from tailkit.runs import open_run
    from tailkit.tails import assess, prepare
    from tailkit.tails.outside import arrange, read_samples
    from tailkit.units import with_units

    runs = {name: open_run(name) for name in names if not (Path(name).is_file() or name.endswith(".npy"))}
    if any(run.kind != "training" for run in runs.values()):
        raise InputError("A simulation has no samples to score. Name a training run.")
    if len({run.description()["data"]["fingerprint"] for run in runs.values()}) > 1:
        raise InputError("These runs were trained on different data. Compare them one at a time.")
    samples = {
        name: runs[name].ensure_samples(progress)
        if name in runs
        else read_samples(Source(str(Path(name).absolute())))
        for name in names
    }
    notes: list[str] = []
    first_run = next(iter(runs.values()), None)
    reference, training, suggested = _data(
        first_run, samples[names[0]], options, notes, part(progress, 0, 0.3)
    )
    if options["unit"] or options["sampling"]:
        if training is not None:
            training = with_units(training, options["unit"], options["sampling"])
        elif isinstance(reference, Records):
            reference = with_units(reference, options["unit"], options["sampling"])
    observable = observable_from(suggested, options)
    judge = prepare(reference, training, observable, options["side"], part(progress, 0.3, 0.8))

    labels = [
        (runs[name].name, runs[name].settings.model) if name in runs else (Path(name).name, None)
        for name in samples
    ]
    generated, named_runs = {}, {}
    for style, (name, values) in zip(styles(labels), samples.items(), strict=True):
        arranged, note = arrange(values, judge.shape)
        notes += [f"{style.name}: {note}"] if note else []
        generated[style] = assess(
            arranged, judge, (options["lowest"], options["highest"]), part(progress, 0.8, 1)
        )
        if name in runs:
            named_runs[style.name] = runs[name]
    return Scored(Scene(judge, generated), training, named_runs, notes)


def _data(
    run: Run | None, samples: np.ndarray, options: Mapping[str, Any], notes: list[str], progress: Progress
) -> tuple[Records | RecordStream | None, Records | None, Observable]:
    """The reference, the training set, and the observable that they suggest."""
    from tailkit.tails.outside import HELD_OUT_NOTE

    known, truth = (
        _dataset(options[role], samples, options, progress) if options[role] else None
        for role in ("training", "reference")
    )
    apart = None
    if truth is not None:
        apart = truth.load_reference(progress) if truth.source.simulated else truth.records
    if run is not None and known is None:
        own = truth is None or truth.source == run.source
        return run.reference(progress) if own else apart, run.training(), run.observable
    if known is None:
        if truth is None:
            raise InputError("Say what to compare the samples with: pass --reference, --training or both.")
        return apart, None, truth.observable
    suggested = run.observable if run else known.observable
    if truth is not None and truth.source != known.source:
        return apart, known.records, suggested
    if not known.source.simulated:
        notes.append(HELD_OUT_NOTE)
    return known.load_reference(progress), known.training, suggested


def _dataset(name: str, samples: np.ndarray, options: Mapping[str, Any], progress: Progress) -> Dataset:
    """Unless a window is given, a long series is cut into records as long as the samples."""
    from tailkit.datasets import open_dataset

    dataset = open_dataset(source := source_from(name, options), progress, keep=True)
    length = max(samples.shape[1:], default=dataset.records.length)
    if dataset.records.starts is not None and source.window is None and length != dataset.records.length:
        return open_dataset(replace(source, window=length), progress)
    return dataset


def _fields(comparison: Comparison) -> dict[str, Any]:
    from tailkit.tails.scores import msle, shape

    names = [
        "summary",
        "reach",
        "reach_interval",
        "limit",
        "training_reach",
        "gain",
        "extends",
        "levels",
        "ratio",
    ]
    names += ["checks", "failures", "non_finite", "impossible", "beyond_training"]
    judge, summary = comparison.judge, comparison.generated.summary
    return {name: getattr(comparison, name) for name in names} | {
        "ratio_low": comparison.score.ratio.low,
        "ratio_high": comparison.score.ratio.high,
        "thresholds": judge.levels.thresholds,
        "msle": msle(summary, judge.levels),
        "shape": shape(summary, judge.levels),
        "observable": judge.observable,
        "side": judge.side,
    }
