"""The quick turbulence set: its time, Reynolds number and flatness, and what a finer grid changes."""

import os
import tempfile
import time

import click

from tailkit.datasets import catalogue
from tailkit.datasets.simulators import checks
from tailkit.progress import silent

LAGS = (10, 20, 50, 1000)


@click.command()
@click.option("--seeds", default=4, show_default=True)
@click.option("--refine", is_flag=True, help="Use 64³ points at the same viscosity: three times the work.")
def main(seeds: int, refine: bool) -> None:
    """Simulate seeds 1, 2, … from a cold cache. Errors are across tracers."""
    parameters = {"grid": 64, "resolution": 0.8 * 21 / 15} if refine else {}
    print(
        "| Seed | Seconds | Reλ | ε | kη |", " | ".join(f"Flatness at {lag / 10:g} τη" for lag in LAGS), "|"
    )
    print("|---" * (5 + len(LAGS)) + "|")
    for seed in range(1, seeds + 1):
        plan = catalogue.plan("turbulence", "reference", seed=seed, parameters=parameters)
        began = time.perf_counter()
        records = plan.records(silent)
        seconds = time.perf_counter() - began
        flow, curve = plan.simulator.summary(plan.chunks), checks.flatness(records, LAGS)
        cells = (f"{value:.2f} ± {error:.2f}" for value, error in zip(curve.value, curve.error, strict=True))
        facts = f"{seconds:.0f} | {flow.reynolds:.0f} | {flow.dissipation:.2f} | {flow.resolution:.2f}"
        print(f"| {seed} | {facts} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAILKIT_HOME"] = home
        main()
