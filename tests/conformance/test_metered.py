"""Regions on real cards' logs, against the external meter that ran beside them."""

import pytest
from pytest import approx

from rig import regions, said
from traces import MeteredRun, true_joules

# In steady state the cards' own sensors differ from the meter by up to this share, or these watts.
SENSOR_SHARE, SENSOR_WATTS = 0.08, 20
# Each start moves the recorder's ticks and polls against the sensor's updates.
STARTS = pytest.mark.parametrize("start_ms", [0, 23, 46, 69, 92])


def regions_against_the_meter(shared, rig, trace, **options):
    """Checks that each bound is honest. Returns the report, and each region's true joules."""
    run = MeteredRun(shared / "corpus/energy/metered" / trace)
    report = run.play(rig, **options)
    truths = {name: true_joules(run.watts, run.calls(), name) for name, _, _ in run.calls()}
    assert set(regions(report)) == set(truths)
    for name, region in regions(report).items():
        calibration = max(SENSOR_SHARE * truths[name], SENSOR_WATTS * region["duration_s"])
        assert abs(region["energy_j"] - truths[name]) <= region["energy_error_j"] + calibration
        assert region["energy_error_j"] <= region["energy_j"]
    return report, truths


def joules_of(report):
    return {name: region["energy_j"] for name, region in regions(report).items()}


@STARTS
@pytest.mark.parametrize("has_counter", [False, True])
@pytest.mark.parametrize("trace", ["a100-step", "rtx3090-step", "rtx4090-step"])
def test_regions_around_a_step(shared, rig, trace, has_counter, start_ms):
    options = {"start_ms": start_ms, "has_counter": has_counter, "drain_us": 10_500}
    report, truths = regions_against_the_meter(shared, rig, trace, **options)
    assert joules_of(report) == approx(truths, rel=0.12)
    assert report["warnings"] == []
    assert not any(region["has_estimate"] for region in report["regions"])


@STARTS
def test_a_wave_that_is_longer_than_the_window_is_estimated(shared, rig, start_ms):
    report, truths = regions_against_the_meter(shared, rig, "a100-square-wave", start_ms=start_ms)
    assert joules_of(report) == approx(truths, rel=0.20)
    assert all(region["has_estimate"] for region in report["regions"])
    assert said(report, "is an estimate", "notes")


@STARTS
def test_a_wave_that_the_window_hides_is_given_as_a_sum(shared, rig, start_ms):
    report, truths = regions_against_the_meter(
        shared, rig, "rtx3090-square-wave", start_ms=start_ms
    )
    assert not any(region["resolved"] or region["has_estimate"] for region in report["regions"])
    assert said(report, "too slow to tell", "notes")
    assert said(report, "Together", "notes")
    assert sum(joules_of(report).values()) == approx(sum(truths.values()), rel=SENSOR_SHARE)


@pytest.mark.parametrize(
    "trace",
    ["a100-step", "a100-square-wave", "rtx3090-step", "rtx3090-square-wave", "rtx4090-step"],
)
@pytest.mark.parametrize("options", [{"call_us": 4900}, {"period_ms": 1000}, {"period_ms": 1}])
def test_bounds_stay_honest_on_a_slow_driver_and_at_any_period(shared, rig, trace, options):
    regions_against_the_meter(shared, rig, trace, **options)
