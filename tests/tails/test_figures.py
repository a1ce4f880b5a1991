import json
import re
from html import escape

import numpy as np
import pytest
from scipy.stats import betabinom, norm

from tailkit import Records, load
from tailkit.export import csv_text
from tailkit.figures import theme
from tailkit.figures.report import report
from tailkit.figures.tails import VIEWS, Scene, preview, styles, tables
from tailkit.observables import Observable
from tailkit.tails import assess, baselines, prepare

pytestmark = [pytest.mark.usefixtures("uncached", "small_surrogate"), pytest.mark.filterwarnings("error")]
MARKUP = '=cmd|</script><a href="x">%{y}$a$'


@pytest.fixture
def small_surrogate(monkeypatch):
    monkeypatch.setattr(baselines, "SAMPLE_RECORDS", 200)


def scene_of(generated, reference, training, observable, name="model", side="both"):
    judge = prepare(reference, training, observable, side)
    return Scene(judge, {styles([(name, "auto")])[0]: assess(generated, judge)})


def wild(x):
    return np.concatenate([x, x[:1] * 1e300, x[:1] * np.nan, np.full_like(x[:1], 1.7e308) * np.sign(x[:1])])


AWKWARD = {
    "one record": (lambda g, r, t: (g[:1], r[:1], t[:1]), "increment"),
    "one sample": (lambda g, r, t: (g[:, :1], r[:, :1], t[:, :1]), "value"),
    "constant": (lambda g, r, t: (0 * g + 7, 0 * r + 7, 0 * t + 7), "increment"),
    "nothing finite": (lambda g, r, t: (g * np.nan, r, None), "increment"),
    "wild": (lambda g, r, t: (wild(g), r, t), "increment"),
    "tiny": (lambda *sets: [(1e-30 * x).astype(np.float32) for x in sets], "value"),
    "huge channels": (
        lambda *sets: [(1e30 * x).astype(np.float32).reshape(-1, 8, 2) for x in sets],
        "increment",
    ),
    "waves, and none generated": (lambda g, r, t: (0 * g, r, t), "wave_height"),
    "prices": (lambda g, r, t: (g + 3, np.exp(r), np.exp(t)), "log_return"),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_every_view_copes_with_awkward_data(rng, case):
    change, kind = AWKWARD[case]
    generated, reference, training = change(*rng.standard_normal((3, 100, 16)))
    scene = scene_of(generated, reference, training, Observable(kind, 2))
    panels = [panel for view in VIEWS.values() for panel in view(scene)]
    assert len(panels) >= 9
    for panel in panels:
        assert np.isfinite(panel.figure.layout.yaxis.range or 0).all(), panel.title
        assert len({len(column) for column in panel.table().values()}) == 1
    assert tables.scores(scene)["Set"][0] == "model"
    assert "nan" not in json.dumps([tables.checks(scene), tables.ratios(scene)])
    assert preview(generated, reference, Observable(kind, 2)).data


def test_the_pdfs_are_in_the_data_s_units_with_nothing_clipped(rng):
    generated, reference, training = rng.normal(-50, 10, (3, 500, 20))
    generated[0, 0] = 1e9
    scene = scene_of(generated, reference, Records(training, unit="m/s"), Observable("value"))
    linear, logarithmic = VIEWS["PDF"](scene)
    assert [style.name for style, _ in linear.lines] == ["Reference", "Training", "model"]
    assert (linear.figure.layout.yaxis.type, logarithmic.figure.layout.yaxis.type) == ("linear", "log")
    assert linear.figure.layout.xaxis.title.text == "x (m/s)"
    assert np.interp(-50, linear.lines[2][1].x, linear.lines[2][1].y.value) == pytest.approx(0.04, rel=0.15)
    assert logarithmic.caption.endswith("still in the normalisation: model 1.")
    assert -150 < logarithmic.figure.layout.xaxis.range[0] < logarithmic.figure.layout.xaxis.range[1] < 50
    tint = logarithmic.figure.layout.shapes[0]
    assert (tint.x0, tint.x1) == pytest.approx((training.min(), training.max()))


def test_a_set_keeps_its_colour_and_seeds_differ_by_dash(bursty):
    first, second, other, clash = styles([("a", "auto"), ("a", "auto"), ("b", "ddpm"), ("Training", None)])
    assert (first.colour, first.dash) == (second.colour, "solid") != (other.colour, "solid")
    assert (second.name, second.dash, clash.name) == ("a (2)", "dash", "Training (2)")
    assert styles([("b", "ddpm")]) == [other]
    scene = scene_of(bursty(100), bursty(100), bursty(100), Observable())
    traces = [trace for view in VIEWS.values() for panel in view(scene) for trace in panel.figure.data]
    for name, colour in (
        ("model", first.colour),
        ("Training", theme.TRAINING),
        ("Reference", theme.REFERENCE),
    ):
        assert {trace.line.color for trace in traces if trace.name == name} - {None} == {colour}


def test_names_stay_text_in_figures_tables_and_the_report(bursty):
    training = Records(bursty(100), unit=MARKUP, spacing_unit=MARKUP, notes=(MARKUP,), origin=MARKUP)
    scene = scene_of(bursty(100), bursty(100), training, Observable(), name=MARKUP)
    for panel in (panel for view in VIEWS.values() for panel in view(scene)):
        shown = [panel.figure.layout.xaxis.title.text, panel.figure.layout.yaxis.title.text]
        assert not re.search(r"[<$]|%\{", " ".join(filter(None, shown + [t.name for t in panel.figure.data])))
        assert "\n\"'=cmd" in csv_text(panel.table())
    html = report(MARKUP, scene, training, {}, MARKUP, [MARKUP])
    outside_scripts = re.sub(r"<script.*?</script>", "", html, flags=re.DOTALL)
    assert escape(MARKUP) in outside_scripts
    assert not re.search(r"<a |<img|<link|</script|src=", outside_scripts)
    assert "<script src" not in html


@pytest.mark.parametrize(("side", "sign"), [("upper", 1), ("lower", -1)])
def test_return_levels_are_gauge_readings_at_calendar_periods(rng, side, sign):
    sets = 1000 + rng.standard_normal((3, 3000, 12))
    training = Records(sets[2], unit="hPa", spacing=30, spacing_unit="min")
    scene = scene_of(sets[0, :200], sets[1], training, Observable("value"), side=side)
    table = tables.return_levels(scene)
    assert table["Once in"] == ["6 h", "1 day", "7 days", "30 days", "1 year"]
    assert table["model: x (hPa)"][-1] == "–"
    for cell, days in zip(table["Training: x (hPa)"][1:4], (1, 7, 30), strict=True):
        value, low, high = map(float, re.findall(r"[\d.]+", cell))
        # Independent values pass the level once in the period's 48 values a day.
        assert value == pytest.approx(1000 + sign * norm.ppf(np.exp(-1 / (48 * days))), abs=0.15)
        assert low < value < high
    assert "30 days" in VIEWS["Return levels"](scene)[0].figure.layout.xaxis.ticktext


@pytest.mark.parametrize(("length", "warned"), [(100, True), (1000, False)])
def test_records_of_few_waves_come_with_a_warning(rng, length, warned):
    judge = prepare(rng.standard_normal((5, length)), None, Observable("wave_height"))
    assert any("H/Hs reads low" in note for note in judge.notes) == warned


def test_overlapping_windows_show_no_period_longer_than_their_series(rng):
    windows = load(rng.standard_normal(4000), window=64, stride=8)
    scene = scene_of(rng.standard_normal((500, 64)), windows, None, Observable("value"))
    (_, measured), (_, generated) = scene.return_levels()
    assert 3900 < measured.x[-1] <= 4000
    assert generated.x[-1] == pytest.approx(500 * 64)


def test_negative_values_are_pointed_out_only_if_the_data_has_none(rng):
    generated, reference = rng.exponential(size=(2, 50, 16))
    generated[0, :3] = -1
    assert "model gives 3 negative values" in scene_of(generated, reference, None, Observable()).notes[-1]
    assert "negative" not in " ".join(scene_of(generated, reference - 1, None, Observable()).notes)


def test_too_many_records_beyond_all_measured_ones_are_pointed_out():
    reference = np.linspace(0, 1, 50)[:, None] * [0, 1]
    # The count of a faithful model's records beyond 50 measured ones is beta-binomial.
    most = int(betabinom(200, 1, 50).isf(0.01))
    for count in (most, most + 1):
        generated = np.where(np.arange(200) < count, 2, 0.5)[:, None] * [0, 1]
        notes = scene_of(generated, reference, None, Observable(tau=1)).notes
        assert (f"in {count} of its 200 records" in notes[-1]) == (count > most)
