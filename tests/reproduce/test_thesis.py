import numpy as np

from tailkit.datasets import Source, open_dataset
from tailkit.figures.reproduce import drawing
from tailkit.reproduce import stored, thesis
from tailkit.reproduce.trials import Trial, side_by_side


def test_a_clipped_tail_is_found_where_it_was_clipped(monkeypatch, empty_home):
    small = {"parameters": (("dimension", 200),), "count": 300}
    true = open_dataset(Source("hyperball", seed=1, **small | {"count": 10_000})).training.values
    monkeypatch.setattr(thesis, "_dataset", lambda name: open_dataset(Source(name, **small)))
    monkeypatch.setattr(
        Trial,
        "generate",
        lambda trial, *_: true if trial.settings.model == "auto" else true.clip(-0.14, 0.14),
    )
    runs = {model: [thesis._measured("hyperball", model, 0, 1, 10_000)] for model in ("ddpm", "auto")}
    table, finding = thesis._hyperball(runs)
    assert 0.15 < table["Plain DDPM: holds out to |Δτ| ="].ours.mean <= 0.28
    assert table["Plain DDPM: exceedance ratio at 0.4"].values == (0,)
    assert np.isclose(table["Default model: exceedance ratio at 0.4"].ours.mean, 1, atol=0.2)
    assert "±0.2 reproduces" in finding
    assert "does not reproduce" in thesis._hyperball({"ddpm": runs["auto"], "auto": runs["auto"]})[1]
    narrow = [runs["ddpm"][0] | {"held to": np.array(0.0)}]
    assert "only in part" in thesis._hyperball(runs | {"ddpm": narrow})[1]


def test_the_stored_cases_are_drawn_with_four_sets_each():
    result = stored("thesis")
    assert [panel.verdict for panel in result.curves] == ["boundary", "interior", "interior"]
    assert len([trace for trace in drawing(result).data if trace.name]) == 3 * 4


def test_workers_keep_the_order_of_the_jobs():
    jobs = [lambda progress, n=n: n * n for n in range(5)]
    assert side_by_side(jobs, 2) == side_by_side(jobs, 1) == [0, 1, 4, 9, 16]
