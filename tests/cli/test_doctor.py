"""gpuwatt doctor"""

import tarfile

import pytest

from machines import GIB, H100, amd, drm_client, host, kfd_node, kfd_process, process, rapl


def test_each_source_has_a_state_a_reason_and_a_remedy(rig):
    rig.nvidia(H100, library={"fail.nvmlInit_v2": 18})
    amd(rig)
    rapl(rig, "intel-rapl:0", "package-0").chmod(0)
    sources = {source["name"]: source for source in rig.json("doctor")["sources"]}
    assert (sources["amdgpu"]["state"], sources["amdgpu"]["devices"]) == ("ok", ["gpu0"])
    assert (sources["amdsmi"]["needed"], sources["powercap"]["state"]) == (False, "denied")
    assert all(source["reason"] for source in sources.values() if source["state"] != "ok")
    text = " ".join(rig.call("doctor").stdout.split())
    for words in (
        "versions differ",
        "reboot, or reload",
        "chmod g+r /sys/class/powercap/*/energy_uj",
    ):
        assert words in text


def test_a_device_in_trouble_is_named(rig):
    rig.nvidia({**H100, "fail.nvmlDeviceGetHandleByIndex_v2": 15}, {**H100, "temperature": 999})
    problems = [(p["device"], p["state"], p["readings"]) for p in rig.json("doctor")["problems"]]
    assert problems == [("gpu0", "lost", "every reading"), ("gpu1", "failed", "temperature_c")]


def test_measuring_finds_steps_costs_and_a_lying_counter(rig):
    slow = {"delay.nvmlDeviceGetFanSpeed": 5000, "fan": 30}
    rig.nvidia(
        {**H100, **slow, "architecture": 6}, {**H100, "counter_mw": 10000, "architecture": 6}
    )
    doctor = rig.json("doctor", "--measure", "--window", "1.5s")
    sensors = {s["metric"]: s for s in doctor["sensors"] if s["device"] == "gpu0"}
    assert sensors["energy_j"]["update_period_s"] == pytest.approx(0.1, abs=0.05)
    assert sensors["power_w"]["update_period_s"] is None
    assert sensors["fan_pct"]["read_s"] >= 0.005
    assert [counter["verdict"] for counter in doctor["counters"]] == ["agrees", "differs"]


@pytest.mark.parametrize("name", ["bug.tar", "bug.tar.gz"])
def test_a_capture_replays_and_keeps_secrets(rig, name):
    host(rig)
    rig.write(
        "proc", {"net/dev": "enx0a1b2c3d4e5f: 5 0 0 0 0 0 0 0 7", "sys/kernel/hostname": "secret"}
    )
    amd(rig, card=3, files={"serial_number": "secret"})
    kfd_node(rig, 2, bus=0x0C, unique_id=0x946D7E1EF9B172DD, hive_id=31337)
    kfd_process(rig, 10, {2: GIB})
    drm_client(rig, 11, "drm-client-name: secret\ndrm-memory-vram: 4 KiB")
    process(rig, 10, "secret", "--token=secret", uid=31337, cgroup="0::/user/secret")
    rapl(rig, "intel-rapl:0", "package-0").chmod(0)
    before = rig.devices()
    rig.call("doctor", "--capture", name)

    with tarfile.open(rig.folder / name, "r:gz" if name.endswith("gz") else "r:") as archive:
        everything = b"".join(archive.extractfile(member).read() for member in archive)
        archive.extractall(rig.folder / "replay")
    for secret in ("secret", "946d7e1e", str(0x946D7E1EF9B172DD), "31337", "0a1b2c3d"):
        assert secret.encode() not in everything

    after = rig.devices("--sysroot", "replay")
    for key in ("metrics", "missing", "name", "pci"):
        assert [device[key] for device in after.values()] == [
            device[key] for device in before.values()
        ]
    assert [(p["pid"], p["memory_bytes"]) for p in after["gpu0"]["processes"]] == [
        (11, 4096),
        (10, GIB),
    ]
