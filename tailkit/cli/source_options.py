"""The options that say which records a command works on, and what it measures on them."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import reduce
from typing import TYPE_CHECKING, Any

import click

from tailkit.errors import InputError

if TYPE_CHECKING:
    from tailkit.datasets import Source
    from tailkit.observables import Observable

type Command = Callable[..., Any]


def _choice(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


_SOURCE_OPTIONS: dict[str, dict[str, Any]] = {
    "column": {"metavar": "NAME", "help": "The file's column or variable, by name or by number from 1."},
    "window": {"type": int, "help": "Samples in each record cut from a series.  [default: 128]"},
    "stride": {"type": int, "help": "Samples from one window's start to the next.  [default: the window]"},
    "missing": {"metavar": "VALUE", "multiple": True, "help": "A marker of missing values. Repeatable."},
    "real": {"metavar": "VALUE", "multiple": True, "help": "A value that only looks like such a marker."},
    "orientation": {"type": _choice("rows", "columns"), "help": "Where a matrix has its records."},
    "component": {"type": int, "help": "The one channel to keep of a 3-D array, from 1."},
    "time": {"metavar": "NAME", "help": "The time column, or 'none' for evenly spaced rows."},
    "group": {"metavar": "NAME", "help": "The column that names each row's series, or 'none'."},
    "burst": {"type": int, "help": "Samples in each burst of a joined series, or 0 for none."},
    "decimal": {"type": _choice("point", "comma"), "help": "The decimal mark, if it is ambiguous."},
    "dates": {"type": _choice("day-first", "month-first"), "help": "The order of ambiguous dates."},
    "fold": {"type": int, "help": "Which part of a measured set is held out, from 0."},
    "folds": {"type": int, "help": "Into how many parts it is split.  [default: 5]"},
    "count": {"type": int, "help": "How many records to simulate, or to take from a file's start."},
    "seed": {"type": int, "help": "The random seed.  [default: 0]"},
    "size": {"type": _choice("quick", "thesis"), "help": "The size of a built-in set.  [default: quick]"},
    "parameter": {"metavar": "NAME=VALUE", "multiple": True, "help": "A built-in set's setting. Repeatable."},
}


def source_options(command: Command) -> Command:
    """Add an option for each field of `Source`. The command takes them as `**options`."""
    options = [click.option(f"--{name}", **settings) for name, settings in _SOURCE_OPTIONS.items()]
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


def source_from(name: str, options: Mapping[str, Any]) -> Source:
    """The source that a command's options describe. Other options are passed over."""
    from tailkit.datasets import Source

    given = {field.name: options.get(field.name) for field in fields(Source)}
    parameters = [_parameter(text) for text in options.get("parameter", ())]
    return Source.from_json(given | {"name": name, "parameters": parameters})


def observable_options(command: Command) -> Command:
    """Add --observable and --tau, which are None when the dataset's suggestion is to stand."""
    kind = click.option("--observable", metavar="NAME", help="increment, value, log-return or wave-height.")
    tau = click.option("--tau", type=int, help="The lag τ in samples.  [default: 5, or the set's own]")
    return kind(tau(command))


def observable_from(suggested: Observable, options: Mapping[str, Any]) -> Observable:
    """The observable that a command's options describe, completed from the dataset's suggestion."""
    from tailkit.observables import Observable

    tau = options.get("tau")
    return Observable(options.get("observable") or suggested.kind, suggested.tau if tau is None else tau)


def _parameter(text: str) -> tuple[str, float | str]:
    name, equals, value = (word.strip() for word in text.partition("="))
    if not equals:
        raise InputError(f"Write a parameter as NAME=VALUE, not {text!r}.")
    try:
        return name, int(value) if value.isdecimal() else float(value)
    except ValueError:
        return name, value
