"""`tailkit sample`."""

from numbers import Integral

import click

from tailkit.cli.output import force_option, json_option, new_file, print_json, progress_bar, writing
from tailkit.cli.train import sampler_options
from tailkit.diffusion.settings import checked
from tailkit.ranks import rank


@click.command()
@click.argument("run_name", metavar="RUN")
@click.option("--count", type=int, default=1000, show_default=True, help="Records to generate.")
@click.option("--seed", type=int, default=0, show_default=True, help="The random seed.")
@click.option("--out", metavar="FILE.npy", required=True, help="Where to write them.")
@sampler_options
@force_option
@json_option
def sample(
    run_name: str,
    count: int,
    seed: int,
    out: str,
    sampler: str | None,
    sampling_steps: int | None,
    eta: float | None,
    force: bool,
    as_json: bool,
) -> None:
    """Generate records from a trained RUN, in the data's units."""
    import numpy as np
    from numpy.lib import format as npy

    from tailkit.runs import open_run

    run, path = open_run(run_name), new_file(out, force or rank() > 0)
    settings = run.settings.for_sampling(sampler, sampling_steps, eta)
    count, seed = run.checked_count(count), checked("seed", seed, Integral, 0, 2**63 - 1)
    model, done, not_finite = run.model(), 0, 0
    batches = model.batches(0, count, seed, settings)
    if rank():
        for _ in batches:
            pass
        return
    shape = (count, *model.shape)
    with progress_bar() as progress, writing(path) as file:
        npy.write_array_header_1_0(
            file, {"descr": np.dtype(model.dtype).str, "fortran_order": False, "shape": shape}
        )
        for batch in batches:
            file.write(batch.tobytes())
            done, not_finite = done + len(batch), not_finite + int(np.sum(~np.isfinite(batch)))
            progress(done / count, "Generating records")
    if as_json:
        print_json({"file": path, "shape": shape, "not_finite": not_finite})
    else:
        warning = f" {not_finite:,} values are not finite." if not_finite else ""
        click.echo(f"Wrote {count:,} records of {model.shape[0]:,} samples to {path}.{warning}")
