"""check.py GPUWATT [SECONDS]: holds gpuwatt against a real GPU, and prints a table of checks."""

import csv
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GPUWATT = str(Path(sys.argv[1]).resolve())
KERNEL = str(Path(__file__).resolve().with_name("load.cu"))
SECONDS = sys.argv[2] if len(sys.argv) > 2 else "10"
MIB = 1 << 20
# A metric, its name in nvidia-smi, its place in amd-smi, their unit, and how far a moment moves it.
READINGS = [
    ("memory_total_bytes", "memory.total", ("mem_usage", "total_vram"), MIB, 2 * MIB),
    ("memory_used_bytes", "memory.used", ("mem_usage", "used_vram"), MIB, 64 * MIB),
    ("temperature_c", "temperature.gpu", ("temperature", "edge"), 1, 3),
    ("temperature_hotspot_c", None, ("temperature", "hotspot"), 1, 3),
    ("power_w", "power.draw", ("power", "socket_power"), 1, 15),
    ("power_limit_w", "enforced.power.limit", None, 1, 1),
    ("utilization_pct", "utilization.gpu", ("usage", "gfx_activity"), 1, 10),
]
FLOPS_OF_A_LAUNCH = 2 * 4096 * (1 << 22)
TORCH_LOAD = """
import sys, time, torch
matrix, end = torch.randn(4096, 4096, device="cuda"), time.time() + int(sys.argv[1])
while (matrix @ matrix).sum().item() is not None and time.time() < end: pass
"""


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def gpuwatt(*arguments):
    return json.loads(output(GPUWATT, *arguments, "--json"))


def number(value):
    try:
        return float(value["value"] if isinstance(value, dict) else value)
    except (TypeError, ValueError):
        return None


def ask_nvidia_smi():
    """Each GPU's readings, by the end of its PCI address."""
    fields = {metric: name for metric, name, *_ in READINGS if name}
    text = output(
        "nvidia-smi",
        f"--query-gpu=pci.bus_id,{','.join(fields.values())}",
        "--format=csv,noheader,nounits",
    )
    return {
        pci[-12:].lower(): dict(zip(fields, map(number, rest)))
        for pci, *rest in csv.reader(text.splitlines())
    }


def ask_amd_smi():
    def entries(command):
        answer = json.loads(output("amd-smi", command, "--json"))
        return answer["gpu_data"] if isinstance(answer, dict) else answer

    def find(gpu, group, key):
        return number(gpu[group].get(key)) if isinstance(gpu.get(group), dict) else None

    addresses = {gpu["gpu"]: gpu["bdf"].lower() for gpu in entries("list")}
    places = {metric: place for metric, _, place, *_ in READINGS if place}
    return {
        addresses[gpu["gpu"]]: {metric: find(gpu, *place) for metric, place in places.items()}
        for gpu in entries("metric")
    }


def verdict(agrees):
    return "ok" if agrees else "DIFFERS"


def gpus_among(devices):
    return [device for device in devices if device["kind"] == "gpu"]


def compare_gpu(first, last, theirs):
    """Ours were read before and after the tool's, which may lie anywhere between."""
    for metric, _, _, unit, leeway in READINGS:
        other = theirs.get(metric)
        if other is None:
            continue
        title = f"{first['id']} {metric.replace('_bytes', ' (MiB)')}"
        ours = [each["metrics"].get(metric) for each in (first, last)]
        if None in ours:
            yield title, first["missing"].get(metric, "absent"), f"{other:g}", verdict(False)
        else:
            agrees = min(ours) - leeway <= other * unit <= max(ours) + leeway
            yield title, f"{ours[0] / unit:g}", f"{other:g}", verdict(agrees)


def compare_readings(vendor, tool, ask):
    if not shutil.which(tool):
        yield f"{vendor} readings", "", "", f"skipped: no {tool}"
        return
    before, theirs, after = gpuwatt("status"), ask(), gpuwatt("status")
    for first, last in zip(gpus_among(before["devices"]), gpus_among(after["devices"])):
        if first["pci"] in theirs:
            yield from compare_gpu(first, last, theirs[first["pci"]])
        elif first["vendor"] == vendor:
            yield first["id"], first["pci"], f"not in {tool}", verdict(False)


def has_torch():
    test = [sys.executable, "-c", "import torch; assert torch.cuda.is_available()"]
    return subprocess.run(test, capture_output=True).returncode == 0


def find_load(vendors):
    """Its command, and whether it is our own kernel."""
    for vendor, compiler in [("nvidia", ["nvcc", "-arch=native"]), ("amd", ["hipcc"])]:
        if vendor in vendors and shutil.which(compiler[0]):
            output(*compiler, "-O2", "-o", "load", KERNEL)
            return ["./load"], True
    return [sys.executable, "-c", TORCH_LOAD] if has_torch() else None, False


def load_of(gpu):
    return gpu.get("mean_utilization_pct") or 0


def measure_load(load):
    output(GPUWATT, "run", "-o", "runs", "--", *load, SECONDS)
    gpu = max(gpus_among(gpuwatt("report", "runs")["hosts"][0]["devices"]), key=load_of)
    name, counter, integral = gpu["id"], gpu.get("counter_j"), gpu.get("integral_j")
    yield f"{name} under load (%)", f"{load_of(gpu):.0f}", "over 50", verdict(load_of(gpu) > 50)
    if counter is None or integral is None:
        yield f"{name} energy (J)", str(gpu["energy_j"]), "", "skipped: no counter, or no power"
    else:
        result = verdict(abs(counter - integral) <= 0.1 * integral)
        yield f"{name} counter against integral (J)", f"{counter:.0f}", f"{integral:.0f}", result


def profile_kernel(load, is_ours):
    output(GPUWATT, "profile", "-o", "profile", "--no-ceilings", "--", *load, "0")
    [found] = gpuwatt("analyze", "profile", "--norm", "per_kernel")["workloads"]
    limits = found["kernels"][0]["limits"]
    yield "a profile", f"{found['arch']}: {limits[0]['limit'] if limits else 'no limit'}", "", "ok"
    results = {(each["name"], each["column"]): each["value"] for each in found["results"]}
    flops = results.get(("ops.float", "overall"))
    if is_ours and flops is not None:
        result = verdict(abs(flops / FLOPS_OF_A_LAUNCH - 1) < 0.02)
        yield "its FLOPs", f"{flops:.4g}", f"{FLOPS_OF_A_LAUNCH:.4g}", result


def guarded(title, rows):
    try:
        yield from rows
    except subprocess.CalledProcessError as error:
        lines = error.stderr.strip().splitlines() or ["no message"]
        yield title, "", "", "FAILED: " + lines[-1].replace("|", "/")


def with_a_load(vendors):
    load, is_ours = find_load(vendors)
    if load:
        yield from guarded("a load", measure_load(load))
        yield from guarded("a profile", profile_kernel(load, is_ours))
    else:
        yield "a load and a profile", "", "", "skipped: no nvcc, hipcc or PyTorch"


def checks(vendors):
    if "nvidia" in vendors:
        yield from guarded("nvidia-smi", compare_readings("nvidia", "nvidia-smi", ask_nvidia_smi))
    if "amd" in vendors:
        yield from guarded("amd-smi", compare_readings("amd", "amd-smi", ask_amd_smi))
    yield from guarded("compiling", with_a_load(vendors))


def main():
    status = gpuwatt("status")
    gpus = gpus_among(status["devices"])
    if not gpus or status.get("simulated"):
        print("Skipped: there is no GPU here. `gpuwatt doctor` says why.")
        return 0
    rows = list(checks({gpu["vendor"] for gpu in gpus}))
    version = output(GPUWATT, "--version").strip()
    print(f"{version} on Linux {platform.release()}, {platform.machine()}\n")
    for gpu in gpus:
        print(f"- {gpu['id']}: {gpu['name']}, driver {gpu.get('driver_version')}")
    print("\n| Check | gpuwatt | Reference | Result |\n|---|--:|--:|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    return int(any(row[3].startswith(("DIFFERS", "FAILED")) for row in rows))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    sys.exit(main())
