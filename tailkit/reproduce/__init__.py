"""Published experiments, rerun. Each is a function of `seeds`, `progress` and its own options."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from tailkit.errors import InputError

if TYPE_CHECKING:
    from tailkit.reproduce.results import Result


@dataclass(frozen=True)
class Experiment:
    """`function` is named, not imported, so that listing the experiments is quick."""

    summary: str
    function: str

    @property
    def run(self) -> Callable[..., Result]:
        module, _, name = self.function.partition(".")
        return getattr(import_module(f"{__name__}.{module}"), name)


EXPERIMENTS = {
    "thesis": Experiment("The thesis's hyperball, MMT and turbulence, beside its figures.", "thesis.thesis"),
    "criterion": Experiment("Whether the verdict foretells a model's success.", "criterion.criterion"),
    "stable": Experiment("MSLE on the α-stable cloud, against α.", "plane.stable"),
    "grid": Experiment("F1 and mode shares on the nine-Gaussian grid, against α.", "plane.grid"),
    "few-steps": Experiment("DLIM, LIM-ODE and DDIM on the grid at 5, 10 and 25 steps.", "plane.few_steps"),
    "mnist": Experiment("Digits from --folder, and a Fréchet distance against the steps.", "digits.mnist"),
}


def stored(name: str) -> Result:
    """The result that ships with tailkit, which is the command's own JSON output."""
    from tailkit.paths import ASSETS
    from tailkit.reproduce.results import Result

    path = ASSETS / "reproduce" / f"{name}.json"
    if not path.exists():
        raise InputError(f"No result of {name} is stored. Leave out --stored to compute it.")
    return Result.from_json(json.loads(path.read_bytes()))
