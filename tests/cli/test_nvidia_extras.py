"""MIG, GPM, link counters, errors and unified memory, against the test NVML."""

import pytest

from machines import GIB, H100, L40S, MIB, host, mig_card
from rig import by_id, counted, said

GPM = "0 0 81 42 0 17 0 0 0 0 55"


def test_mig_slots_0_and_3_on_two_gpus(rig):
    rig.nvidia(mig_card("a"), mig_card("b"))
    devices = rig.devices()
    partitions = {name: d for name, d in devices.items() if d["kind"] == "partition"}
    assert {name: (d["parent"], d["uuid"]) for name, d in partitions.items()} == {
        "gpu0.0": ("gpu0", "MIG-a0-uuid"),
        "gpu0.3": ("gpu0", "MIG-a3-uuid"),
        "gpu1.0": ("gpu1", "MIG-b0-uuid"),
        "gpu1.3": ("gpu1", "MIG-b3-uuid"),
    }
    small = partitions["gpu1.3"]
    assert small["name"].endswith("MIG 1g.10gb")
    assert small["metrics"]["memory_total_bytes"] == 9984 * MIB
    assert small["missing"]["power_w"] == "shared"
    assert [process["pid"] for process in small["processes"]] == [77]
    assert devices["gpu1"]["covers"] == ["gpu1.0", "gpu1.3"]

    report = rig.measure("true")
    assert counted(report) == ["gpu0", "gpu1"]
    assert report["energy_j"] == pytest.approx(
        sum(by_id(report)[n]["energy_j"] for n in counted(report))
    )


@pytest.mark.parametrize(
    "mask",
    ["MIG-b3-uuid", "MIG-b0-uuid,MIG-b3-uuid", "MIG-GPU-10000000-aaaa-bbbb-cccc-dddddddddddd/10/0"],
)
def test_a_job_on_instances_is_charged_their_card_once(rig, mask):
    rig.nvidia(mig_card("a"), mig_card("b"))
    rig.env["CUDA_VISIBLE_DEVICES"] = mask
    report = rig.measure("true")
    assert counted(report) == ["gpu1"]
    assert said(report, "all of gpu1 was counted", "notes")


def test_selecting_an_instance_keeps_its_card(rig):
    rig.nvidia(mig_card("a"), mig_card("b"))
    assert list(rig.devices("--gpu", "1.3")) == ["gpu1", "gpu1.3"]


def test_gpm_is_pending_until_there_is_a_window(rig):
    rig.nvidia({**H100, "gpm": GPM}, L40S, mig_card("a"))
    devices = rig.devices()
    assert devices["gpu0"]["missing"]["sm_active_pct"] == "pending"
    assert devices["gpu1"]["missing"]["sm_active_pct"] == "unsupported"

    devices = rig.devices("--window", "110ms")
    keys = ["sm_active_pct", "sm_occupancy_pct", "tensor_active_pct", "dram_active_pct"]
    assert [devices["gpu0"]["metrics"][key] for key in keys] == [81, 42, 17, 55]
    assert devices["gpu2.3"]["metrics"]["sm_active_pct"] == 66
    assert len(rig.calls("nvmlGpmSampleAlloc")) == len(rig.calls("nvmlGpmSampleFree"))


def test_link_rates_come_from_counters(rig):
    rig.nvidia(
        {**H100, "field.197": "0 1000000", "field.198": 5, "field.138": 7, "field.139": "0 1000"}
    )
    assert rig.devices()["gpu0"]["missing"]["pcie_sent_bytes_per_s"] == "pending"
    metrics = rig.devices("--window", "50ms")["gpu0"]["metrics"]
    assert (metrics["pcie_received_bytes"], metrics["nvlink_sent_bytes"]) == (5, 7 * 1024)
    assert metrics["pcie_received_bytes_per_s"] == metrics["nvlink_sent_bytes_per_s"] == 0
    ratio = metrics["nvlink_received_bytes_per_s"] / metrics["pcie_sent_bytes_per_s"]
    assert ratio == pytest.approx(1.024, rel=0.1)


def test_errors_and_time_throttled(rig):
    fields = {"field.3": 12, "field.4": 2, "field.74": 1_500_000_000, "field.270": 250_000_000}
    rig.nvidia(H100, {**H100, **fields, "xid": [13, 79]})
    assert rig.devices()["gpu1"]["missing"]["xid_errors"] == "pending"
    devices = rig.devices("--window", "1ms")
    keys = ["ecc_corrected_errors", "ecc_uncorrected_errors", "xid_errors", "xid_last_code"]
    keys += ["throttled_power_s", "throttled_hardware_thermal_s"]
    assert [devices["gpu1"]["metrics"][key] for key in keys] == [12, 2, 2, 79, 1.5, 0.25]
    assert devices["gpu0"]["metrics"]["xid_errors"] == 0
    assert "gpu1 has had uncorrectable errors: 2" in rig.call().stdout


def test_a_gpu_without_memory_of_its_own(rig):
    host(rig)
    rig.nvidia({**H100, "name": "NVIDIA GB10", "memory_mib": None, "compute": [f"5 {GIB}", "6 -1"]})
    gpu = rig.devices()["gpu0"]
    assert gpu["metrics"]["memory_total_bytes"] is None
    assert gpu["metrics"]["shared_memory_total_bytes"] == 8 * GIB
    assert gpu["process_memory_bytes"] == GIB
    text = " ".join(rig.call().stdout.split())
    assert "shares the system's memory, which has 2.0/8.0 GiB in use" in text
    assert "Its processes hold 1.0 GiB" in text
