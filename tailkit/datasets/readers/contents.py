"""What every opened file can do, and how one of its columns or variables is chosen."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from tailkit.datasets.signal import Question, Signal, listed
from tailkit.datasets.source import Source
from tailkit.progress import Progress


@dataclass(frozen=True)
class Preview:
    """A first look at a file.

    Attributes:
        signals: the columns or variables that can be chosen, each with its number of axes.
        head: a small table to show: the first rows, or the list of variables.
        columns: for a table, all its columns, which may serve as time or group.
    """

    signals: dict[str, int]
    head: dict[str, list[str]] = field(default_factory=dict)
    columns: tuple[str, ...] = ()


class Contents(Protocol):
    def preview(self, source: Source) -> Preview: ...

    def read(self, source: Source, progress: Progress) -> Signal: ...


def position(wanted: str, names: Sequence[str]) -> int | None:
    """Which name is meant: exactly, in any letter case, without its unit or folder, or by number from 1."""
    if wanted in names:
        return names.index(wanted)
    for spelling in (_folded, _without_unit, _last_part):
        found = [index for index, name in enumerate(names) if spelling(name) == _folded(wanted)]
        if len(found) == 1:
            return found[0]
    number = _folded(wanted).removeprefix("column ")
    if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(names):
        return int(number) - 1
    return None


def which(problem: str, option: str, choices: Sequence[str]) -> Question:
    """The question that lists the choices for an option."""
    remedy = f"Choose with --{option}: {listed(choices)}." if choices else ""
    return Question(problem, remedy, {choice: {option: choice} for choice in choices})


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).strip("/")


def _without_unit(name: str) -> str:
    return _folded(name.replace("[", "(").partition("(")[0])


def _last_part(name: str) -> str:
    return _folded(name.rpartition("/")[2])
