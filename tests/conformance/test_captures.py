"""Real machines' /sys trees, and what the vendors' tools read from them."""

import subprocess

import pytest

from machines import amd, device_files
from rig import GPUWATT, PYTHON, by_id, counted, unpack


def test_status_agrees_with_the_vendors_tools(shared, rig):
    check = [PYTHON, shared / "tools/check-status", GPUWATT]
    done = subprocess.run(check, **rig.options(capture_output=True, text=True, preexec_fn=None))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "readings agree" in done.stdout


def test_rocr_index_0_is_kfds_first_gpu(shared, rig):
    unpack(shared, "sysfs/mi210x8-kfd", rig.root)
    rig.env["ROCR_VISIBLE_DEVICES"] = "0"
    report = rig.measure("true")
    assert [by_id(report)[name]["pci"] for name in counted(report)] == ["0000:63:00.0"]


def test_eight_mi300x_as_63_partitions(shared, rig):
    unpack(shared, "sysfs/mi300x8-cpx-kfd", rig.root)
    devices = rig.devices()
    parents = [device["parent"] for device in devices.values()]
    assert [parents.count(f"gpu{number}") for number in range(8)] == [8] * 7 + [7]
    rig.env["ROCR_VISIBLE_DEVICES"] = "7,8,62"
    assert counted(rig.measure("true")) == ["gpu0", "gpu1", "gpu7"]

    device_files(rig, 147, 185)
    rig.env["ROCR_VISIBLE_DEVICES"] = "1"
    report = rig.measure("true")
    assert [by_id(report)[name]["pci"] for name in counted(report)] == ["0000:e5:00.0"]


@pytest.mark.parametrize(("capture", "joules"), [("b580-6.16", 29523), ("arc-b580-xe", 11031)])
def test_a_b580_has_the_cards_counter_unless_that_is_0(shared, rig, capture, joules):
    unpack(shared, f"sysfs/{capture}", rig.root)
    assert int(rig.devices()["gpu0"]["metrics"]["energy_j"]) == joules


def test_a_powercap_zone_with_a_hexadecimal_number(shared, rig):
    unpack(shared, "energy/powercap-procfs", rig.root)
    assert list(rig.devices()) == ["cpu0", "cpu0.cores", "cpu10"]


@pytest.mark.parametrize(
    ("blob", "has_power"), [("dgpu-v1.3", True), ("apu-v2.2", True), ("invalid", False)]
)
def test_real_tables(shared, rig, blob, has_power):
    unpack(shared, "sysfs/gpu-metrics-blobs", rig.folder)
    [table] = rig.folder.rglob(f"{blob}.bin")
    amd(rig, hwmon={"power1_average": None}, files={"gpu_metrics": table.read_bytes()})
    watts = rig.devices()["gpu0"]["metrics"]["power_w"]
    assert 1 < watts < 400 if has_power else watts is None
