from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from numpy.random import default_rng

from benchmarks.verdicts import autoregression, ball, builtin, bursts, by_norm, hyperball
from tailkit import InputError, Records, check
from tailkit.geometry.distances import Cloud
from tailkit.geometry.radial import gaussian_surrogates, radial_share

RAMP = np.linspace(-1, 1, 64)
SIGNALS = {
    "boundary": hyperball(default_rng(0), 600, 64),
    "interior": bursts(default_rng(0), 900, 256),
    "undecided": default_rng(0).standard_normal((600, 3)) @ RAMP ** np.c_[1:4],
}


@pytest.mark.parametrize("verdict", SIGNALS)
def test_units_shifts_offsets_and_order_change_no_verdict(verdict):
    x, random = SIGNALS[verdict], default_rng(1)
    result = check(x)
    assert result.verdict == verdict
    changed = x[random.permutation(len(x))] + random.normal(1000, 50, (len(x), 1))
    for other in (check(changed * 1e-30), check(changed * 1e30)):
        assert (other.verdict, other.reason) == (verdict, result.reason)
        assert other.evidence.radial.share == pytest.approx(result.evidence.radial.share)
        assert other.evidence.gaussian.share == pytest.approx(result.evidence.gaussian.share, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "place", "verdict"),
    [("disc", "rim", "boundary"), ("disc", "middle", "interior"), ("annulus", "inner", "undecided")],
)
def test_plane_sets_whatever_the_zero_of_their_severity(name, place, verdict):
    plane = builtin(name, 0, 900, extremes=place)
    assert check(plane).verdict == verdict
    assert check(plane.values * 3 + 5, severity=plane.severity * 7 - 100).verdict == verdict


def test_the_published_figure_is_kept_where_it_misleads():
    result = check(SIGNALS["boundary"])
    assert (result.verdict, result.interior_share) == ("boundary", 1)
    assert result.isolated_share > 0.9
    assert result.base_rate < result.interior_interval[0] < 1


def test_a_boundary_that_the_norm_hides_is_not_called_interior():
    assert check(SIGNALS["boundary"] + default_rng(1).normal(0, 1, (600, 1)) * RAMP).verdict != "interior"


def test_high_dimensions_do_not_fool_a_verdict_on_the_callers_severity():
    assert check(by_norm(SIGNALS["boundary"])).verdict == "boundary"
    assert check(ball(default_rng(0), 50, lambda inner: -np.log(inner))).verdict != "boundary"


@pytest.mark.parametrize("seed", range(3))
def test_a_gaussian_sea_is_not_boundary_although_its_radial_share_is_high(seed):
    result = check(builtin("sea", seed, 500, length=128))
    assert result.evidence.radial.share > 0.7
    assert result.verdict == "undecided"


def test_too_little_is_undecided():
    x = SIGNALS["boundary"]
    assert check(x[:30]).verdict == "undecided"
    assert "no extremes" in check(x, severity=np.ones(len(x))).reason
    level = x / np.abs(x[:, 5:] - x[:, :-5]).max(axis=1, keepdims=True)  # equal but for rounding
    assert "no extremes" in check(level.astype(np.float32)).reason
    assert "independent" in check(Records(x, groups=np.arange(len(x)) % 3)).reason
    mostly_flat = x * (np.arange(len(x)) < 12)[:, None] / x.std(axis=1, keepdims=True)
    assert check(mostly_flat).verdict == "undecided"


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (np.ones((50, 8)), {}, "identical"),
        (np.sin(RAMP) + np.c_[:50] * 0.1, {}, "only in their level"),
        (SIGNALS["boundary"], {"tau": 64}, "does not fit"),
        (SIGNALS["boundary"], {"severity": [1, 2]}, "severity has the shape"),
        (SIGNALS["boundary"], {"severity": np.full(600, np.nan)}, "finite"),
        (SIGNALS["boundary"], {"extreme_sd": np.nan}, "cut-off"),
        (SIGNALS["boundary"], {"observable": "log-return"}, "positive"),
    ],
)
def test_bad_input_names_its_cause(x, options, message):
    with pytest.raises(InputError, match=message):
        check(x, **options)


def test_log_returns_do_not_see_a_records_scale():
    prices = np.exp(SIGNALS["boundary"]) * default_rng(1).lognormal(0, 3, (600, 1))
    assert check(prices, observable="log-return").reason == check(SIGNALS["boundary"]).reason


def test_another_tau_or_cutoff_measures_no_distance():
    x = SIGNALS["interior"]
    first = check(x)
    with mock.patch.object(Cloud, "of", side_effect=AssertionError):
        assert check(x, tau=40).extreme_cutoff > first.extreme_cutoff
        assert check(x, extreme_sd=1).extremes > first.extremes
        lax = check(x, interior_sd=5)
    assert (lax.base_rate > first.base_rate, lax.reason) == (True, first.reason)


def test_copies_in_one_group_do_not_narrow_the_interval():
    once = Records(SIGNALS["boundary"])
    thrice = once.take(np.arange(1800) % 600)
    assert check(thrice).interior_interval == pytest.approx(check(once).interior_interval)
    assert (
        check(replace(thrice, groups=np.arange(1800))).interior_interval[0] > check(once).interior_interval[0]
    )


def test_the_radial_shares_error_matches_its_spread():
    def draw(seed):
        scale, local = default_rng(seed).normal(0, 0.3, (2, 1500))
        severity = np.exp(scale + local)
        return radial_share(np.exp(scale), severity, severity > 2, np.arange(1500))

    found = [draw(seed) for seed in range(200)]
    # Half of the variance of log m comes from log r, so the true share is a half.
    assert 0.9 < np.mean([radial.interval[0] < 0.5 < radial.interval[1] for radial in found]) < 0.99


def test_surrogates_have_the_records_covariance():
    x = autoregression(default_rng(0), (3000, 40), 5) * np.linspace(1, 2, 40)
    centre = x.mean(axis=0)
    surrogates = gaussian_surrogates(x, centre, np.linalg.norm(x - centre, axis=1))
    assert np.cov(surrogates.T) == pytest.approx(np.cov(x.T), abs=0.25)
