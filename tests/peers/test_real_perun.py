"""The real perun reads the HDF5 that we write, and exports it in each of its own formats."""

import csv
import json
import subprocess

import pytest
from pytest import approx

from machines import L40S, host, rapl
from rig import BUILD, PROJECT, act
from runs import call, steady, store

pytestmark = pytest.mark.peers


@pytest.fixture(scope="module")
def perun():
    install = [PROJECT / "scripts/python-tool", BUILD, "perun==0.9.1"]
    return subprocess.check_output(install, text=True).strip() + "/perun"


def through_perun(rig, perun, form):
    """It writes beside its input, under a name of its own choosing."""
    folder = rig.folder / form
    folder.mkdir()
    rig.call("report", "--format", "perun-hdf5", "-o", folder / "run.hdf5")
    subprocess.run([perun, "export", folder / "run.hdf5", form], **rig.options(check=True))
    [path] = [path for path in folder.iterdir() if path.name != "run.hdf5"]
    return path.read_text()


def test_it_reads_a_real_recording(rig, perun):
    host(rig)
    rig.nvidia(L40S)
    counter = rapl(rig, "intel-rapl:0", "package-0")
    job = act(f"counter {counter} repeat 3 begin train draw 100 100 end train done")
    report = rig.measure(*job, flags=["--rounds", "2", "--name", "demo", "--run-id", "r1"])

    bench = {each["name"]: each["value"] for each in json.loads(through_perun(rig, perun, "bench"))}
    assert bench["demo_r1 - ENERGY"] == approx(report["energy_j"] / 2000)
    assert bench["demo_r1 - RUNTIME"] == approx(report["duration_s"] / 2)
    assert bench["train_r1 - RUNTIME"] == approx(report["regions"][0]["duration_s"] / 6)

    def readings(text):
        return sorted(
            (r["run id"], r["sensor"], float(r["value"])) for r in csv.DictReader(text.splitlines())
        )

    theirs = readings(through_perun(rig, perun, "csv"))
    ours = readings(rig.call("report", "--format", "perun-csv").stdout)
    assert [row[:2] for row in theirs] == [row[:2] for row in ours]
    assert [row[2] for row in theirs] == approx([row[2] for row in ours])
    assert json.loads(through_perun(rig, perun, "json"))["metrics"]["energy"]["sum"] == approx(
        report["energy_j"]
    )


def test_its_text_report_has_our_figures_whatever_the_names(rig, perun):
    marks = [
        mark
        for i, name in enumerate(["a/b", "a_b", ".", "", "größe"])
        for mark in call(name, i, i + 1)
    ]
    store(rig.results, steady(1000, 1800, name="../x", marks=marks), steady(1000, 1800, "n02"))
    text = through_perun(rig, perun, "text")
    assert "used 1.000 kWh, released a total of 0.475 kgCO2e" in text
    assert "paid 0.30 EUR" in text
    assert text.count("1.00 ± 0.00 s") == 5
    assert "größe" in text
