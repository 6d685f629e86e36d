"""`run` on a driver that acts as real ones are reported to, and against an external meter."""

import subprocess
import sys

from harness import BUILD, PROJECT, SHARED, show

from peers import peers
from rig import GPUWATT, Rig
from sampling import LONG_JOB, load_of

GPUS = 4
MOST_PERCENT = 1.5


def has_shared_tools() -> bool:
    if not (SHARED / "tools/check-energy").exists():
        print(f"skipped: {SHARED} has no metered traces; set GPUWATT_SHARED")
        return False
    return True


def energy_against_a_meter(rig: Rig) -> bool:
    if not has_shared_tools():
        return True
    print("regions on real cards' logs against an external meter, and reported driver behaviour")
    check = [sys.executable, SHARED / "tools/check-energy", BUILD]
    done = subprocess.run(check, cwd=PROJECT, stdout=subprocess.PIPE, text=True)
    for line in done.stdout.splitlines():
        print(f"    {line}")
    print(f"    target: all hold: {'MISSED' if done.returncode else 'met'}", flush=True)
    return done.returncode == 0


def sampling_a_slow_driver(rig: Rig) -> bool:
    if not has_shared_tools():
        return True
    library = rig.folder / "libnvidia-ml.so.1"
    source = SHARED / "tools/card_nvml.c"
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", "-o", library, source], check=True)
    rig.env.update(GPUWATT_NVML_LIBRARY=str(library), CARD_GPUS=str(GPUS), CARD_SLOW="1")

    def percent_a_gpu(command: list) -> float:
        return load_of(rig, [*command, *LONG_JOB])[0] / GPUS

    ours = percent_a_gpu([GPUWATT, "run"])
    met = show(
        f"sampling {GPUS} GPUs whose driver's calls take milliseconds, for each",
        ours,
        "reading at every period",
        percent_a_gpu([GPUWATT, "run", "--budget", "100%"]),
        f"{MOST_PERCENT} %",
        ours <= MOST_PERCENT,
        "% of a core",
    )
    for name, command in peers("polling", rig):
        theirs = percent_a_gpu(command)
        print(f"    {name}, at 1 Hz: {theirs:.3g} % of a core; ours is {ours / theirs:.2f} times")
    return met


BENCHMARKS = [energy_against_a_meter, sampling_a_slow_driver]
