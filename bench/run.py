"""run.py BUILD: times each command in turn with its baseline, and prints their ratio."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["GPUWATT_BUILD"] = str(Path(sys.argv[1]).resolve())
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))

import machines  # noqa: E402
from rig import BUILD, GPUWATT, PROJECT, Rig  # noqa: E402

SHARED = Path(os.environ.get("GPUWATT_SHARED", PROJECT.parent / "shared"))
EMPTY = [BUILD / "bench/empty"]
DISCARD_OUTPUT = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]


def milliseconds(command: list, env: dict) -> float:
    start = time.perf_counter()
    pid = os.posix_spawn(command[0], command, env, file_actions=DISCARD_OUTPUT)
    if os.waitpid(pid, 0)[1] != 0:
        sys.exit(f"{command} failed")
    return 1000 * (time.perf_counter() - start)


def medians(commands: list, env: dict, rounds: int) -> list:
    """The commands take turns, so that a busy moment slows them all alike."""
    times = [[milliseconds(command, env) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def show(title: str, ours: float, baseline: str, theirs: float, target: str, met: bool) -> bool:
    print(title)
    print(f"    {ours:.2f} ms, {ours / theirs:.2f} times {baseline} ({theirs:.2f} ms)")
    print(f"    target: {target}: {'met' if met else 'MISSED'}")
    return met


def status_on_a_radeon(rig: Rig) -> bool:
    capture = SHARED / "corpus/sysfs/rx6900xt.tar.gz"
    if capture.exists():
        subprocess.run(["tar", "xzf", capture, "-C", rig.root], check=True)
    else:
        machines.amd(rig)
    title = f"status on {'the rx6900xt capture' if capture.exists() else 'a made-up Radeon'}"
    ours, empty = medians([[GPUWATT, "status"], EMPTY], rig.env, 1000)
    return show(title, ours, "an empty process", empty, "4 times", ours <= 4 * empty)


def main() -> None:
    results = []
    for benchmark in [status_on_a_radeon]:
        with tempfile.TemporaryDirectory() as folder:
            results.append(benchmark(Rig(Path(folder))))
    sys.exit(not all(results))


main()
