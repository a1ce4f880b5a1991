"""How commands print and write."""

import dataclasses
import json
import math
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import click

from tailkit.errors import InputError
from tailkit.progress import Progress, silent

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result's fields as JSON.")
force_option = click.option("--force", is_flag=True, help="Replace the output file if it exists.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal's standard error, if the work is slow."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # its own lock starts a second interpreter to look after it
    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, bar_format=shape, delay=0.3, leave=False, miniters=0) as bar:

        def report(fraction: float, activity: str) -> None:
            bar.set_description_str(activity, refresh=False)
            bar.update(min(fraction, 1.0) - bar.n)

        yield report


def print_json(result: Any) -> None:
    """Print records, arrays and numbers as strict JSON, with null for what is not finite."""
    click.echo(json.dumps(_plain(result), ensure_ascii=False, allow_nan=False))


def new_file(path: str | Path, force: bool) -> Path:
    """`path`, once it is sure that a file can be written there and that none is lost unasked."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file.")
    if path.exists() and not force:
        raise InputError(f"{path} exists. Choose another name, or pass --force to replace it.")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"The folder {path.parent} does not exist or cannot be written to.")
    return path


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    from tailkit.runs.storage import replacing

    try:
        with replacing(path.resolve()) as file:
            yield file
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case Mapping():
            return {str(name): _plain(item) for name, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case float() if not math.isfinite(value):
            return None
        case Path():
            return str(value)
    return value
