"""Measuring and printing. Import this first: it finds the build folder, and the tests' helpers."""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

_parser = argparse.ArgumentParser(
    description="Prints each figure beside its baseline from the same run."
)
_parser.add_argument("build", type=Path)
_parser.add_argument(
    "word", nargs="?", default="", help="only the benchmarks with this in their names"
)
_parser.add_argument(
    "--peer",
    action="append",
    default=[],
    metavar="KIND=COMMAND",
    help="a further peer of status, top or run; that of run gets the job after it",
)
ARGUMENTS = _parser.parse_args()

os.environ["GPUWATT_BUILD"] = str(ARGUMENTS.build.resolve())
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/support"))

from rig import BUILD, PROJECT  # noqa: E402

SHARED = Path(os.environ.get("GPUWATT_SHARED", PROJECT.parent / "shared")).resolve()
EMPTY = [BUILD / "bench/empty"]
DISCARD_OUTPUT = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]


def milliseconds(command: list, env: dict) -> float:
    start = time.perf_counter()
    pid = os.posix_spawn(command[0], command, env, file_actions=DISCARD_OUTPUT)
    if os.waitpid(pid, 0)[1] != 0:
        raise ChildProcessError(f"{shlex.join(map(str, command))} failed")
    return 1000 * (time.perf_counter() - start)


def medians(commands: list, env: dict, rounds: int) -> list:
    """The commands take turns, so that a busy moment slows them all alike."""
    times = [[milliseconds(command, env) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def show(
    title: str, ours: float, baseline: str, theirs: float, target: str, met: bool, unit: str = "ms"
) -> bool:
    print(title)
    print(f"    {ours:.5g} {unit}, {ours / theirs:.2f} times {baseline} ({theirs:.5g} {unit})")
    print(f"    target: {target}: {'met' if met else 'MISSED'}", flush=True)
    return met


def peak_mebibytes(command: list, env: dict) -> float:
    """Measured by a small process, since a child starts with its parent's peak."""
    timed = [BUILD / "bench/peak_memory", *command]
    done = subprocess.run(timed, env=env, check=True, capture_output=True)
    return int(done.stderr.split()[-1]) / 1024


def resident_mebibytes(pid: int) -> float:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def family_of(pid: int) -> list:
    """The process and all below it."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in path.read_text().split()]
    return [pid, *[each for child in children for each in family_of(child)]]


def cpu_milliseconds(pid: int) -> float:
    """Of all threads of the process and those below it."""
    tasks = [
        path for each in family_of(pid) for path in Path(f"/proc/{each}/task").glob("*/schedstat")
    ]
    return sum(int(path.read_text().split()[0]) for path in tasks) / 1e6
