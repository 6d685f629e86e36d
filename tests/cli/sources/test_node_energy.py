"""Energy without root, and for whole nodes."""

import pytest
from pytest import approx

import gwr
from machines import H100, burn, host, rapl
from rig import by_id, counted, said


def perf(rig):
    """The kernel's own cpu-clock event, which counts nanoseconds, stands in for 100 W."""
    files = {
        "type": 1,
        "cpumask": 0,
        "events/energy-pkg": "event=0x00",
        "events/energy-pkg.scale": "1e-7",
    }
    rig.write("sys/bus/event_source/devices/power", files)
    return {source["name"]: source for source in rig.json("doctor")["sources"]}["perf"]


def test_perf_serves_where_powercap_is_denied(rig):
    rapl(rig, "intel-rapl:0", "package-0").chmod(0)
    source = perf(rig)
    if source["state"] != "ok":
        assert rig.devices()["cpu0"]["missing"]["energy_j"] == "denied"
        assert source["state"] != "denied" or "perf_event_paranoid" in source["remedy"]
        pytest.skip(f"this user may not count system-wide events: {source['reason']}")
    report = rig.measure("sleep", "0.1")
    assert (counted(report), by_id(report)["cpu0"]["source"]) == (["cpu0"], "perf")
    assert report["energy_j"] >= 9.9
    assert not report["warnings"]


def test_the_same_registers_are_never_read_twice(rig):
    files = {"name": "amd_energy", "energy1_label": "Ecore000", "energy1_input": 1}
    files |= {"energy2_label": "Esocket1", "energy2_input": 7_000_000}
    rig.write("sys/class/hwmon/hwmon3", files)
    assert {name: d["metrics"]["energy_j"] for name, d in rig.devices().items()} == {"cpu1": 7}
    rapl(rig, "intel-rapl:0", "package-1")
    assert [device["source"] for device in rig.devices().values()] == ["powercap"]


def meter(rig, number, watts, info="", place="/device"):
    files = {"name": "power_meter", "power1_average": watts * 1_000_000, "power1_oem_info": info}
    rig.write(f"sys/class/hwmon/hwmon{number}{place}", {**files, "power1_average_interval": 1})


@pytest.mark.parametrize("place", ["", "/device"])
def test_a_node_meter_covers_everything(rig, place):
    rig.nvidia({**H100, "counter_mw": None})
    meter(rig, 4, 900, place=place)
    report = rig.measure("sleep", "0.05")
    devices = by_id(report)
    assert counted(report) == ["node0"]
    assert (report["energy_j"], devices["gpu0"]["inside"]) == (
        devices["node0"]["energy_j"],
        "node0",
    )
    assert devices["node0"]["mean_power_w"] == approx(900)


def test_a_node_meter_is_not_charged_to_a_job_with_some_of_the_gpus(rig):
    rig.nvidia(H100, H100)
    meter(rig, 4, 900)
    rig.env["CUDA_VISIBLE_DEVICES"] = "1"
    assert counted(rig.measure("sleep", "0.05")) == ["gpu1"]


def test_a_node_meter_below_its_parts_is_disbelieved(rig):
    meter(rig, 4, 1)
    report = rig.measure(*burn((0.2, 500), counters={rapl(rig, "intel-rapl:0", "package-0"): 1}))
    assert (counted(report), report["energy_j"]) == (["cpu0"], approx(100))
    assert said(report, "node0 reads less")


def test_a_grace_module_is_not_added_to_its_gpu_or_cpu(rig):
    rig.nvidia({**H100, "counter_mw": None})
    for number, (part, watts) in enumerate(
        [("CPU", 40), ("Module", 700), ("SysIO", 2), ("Grace", 80)]
    ):
        meter(rig, number, watts, f"{part} Power Socket 0")
    watts = {name: device["metrics"]["power_w"] for name, device in rig.devices().items()}
    assert watts == {"gpu0": 69.85, "module0": 700, "cpu0": 80, "cpu0.cores": 40, "cpu0.soc": 2}
    assert counted(rig.measure("sleep", "0.05")) == ["module0"]
    assert counted(rig.measure("sleep", "0.05", flags=["--gpu", "none"])) == ["cpu0"]


def test_cray_counters(rig):
    parts = {"": 1000, "cpu_": 300, "cpu0_": 100, "cpu1_": 200, "memory_": 50, "accel0_": 400}
    files = {f"{part}energy": f"{joules} J 1700000000000000 us" for part, joules in parts.items()}
    folder = rig.write("sys/cray/pm_counters", {**files, "power": "garbled", "cpu0_power": "90 W"})
    devices = rig.devices()
    energies = {name: device["metrics"]["energy_j"] for name, device in devices.items()}
    assert energies == {"cpu0": 100, "cpu1": 200, "dram0": 50, "node0": 1000, "node0.accel0": 400}
    assert (devices["cpu0"]["metrics"]["power_w"], devices["node0"]["missing"]["power_w"]) == (
        90,
        "failed",
    )

    report = rig.measure("sh", "-c", f"echo '1060 J 1700000001000000 us' 1<> {folder}/energy")
    assert (counted(report), by_id(report)["node0"]["counter_j"]) == (["node0"], 60)
    # Readings that lie over 5 ms outside the job, as on a busy machine, are trimmed to its time.
    (first_s, _), *_, (last_s, _) = gwr.decode(rig.recording().read_bytes())["node0.energy_j"]
    span_s, duration_s = last_s - first_s, report["duration_s"]
    share = duration_s / span_s if span_s - duration_s > 0.005 else 1
    assert report["energy_j"] == approx(60 * share)


def test_an_estimate_follows_load_and_is_labelled_everywhere(rig):
    host(rig)
    rig.env["GPUWATT_CPU_WATTS"] = "0:200"
    job = ["sh", "-c", f"printf 'cpu  950' 1<> {rig.root}/proc/stat"]
    assert "estimate" in rig.call("run", *job).stderr
    report = rig.json("report")
    assert (report["energy_j"], report["has_estimate"]) == (
        50,
        True,
    )  # half a second of one core of two
    assert by_id(report)["cpu0"]["method"] == "estimate"
    assert rig.devices()["cpu0"]["estimated"] == ["energy_j", "power_w"]
    for command in ("status", "sensors"):
        for name in ("text", "csv"):
            assert "estimate" in rig.call(command, "--format", name).stdout


def test_an_estimate_never_replaces_a_sensor(rig):
    host(rig)
    counter = rapl(rig, "intel-rapl:0", "package-0")
    assert rig.devices("--cpu-watts", "10:90")["cpu0"]["source"] == "powercap"
    counter.chmod(0)
    assert rig.devices("--cpu-watts", "10:90")["cpu0"]["source"] == "estimate"
