"""`status`, `top` and `serve`."""

import os
import pty
import re
import select
import subprocess
import sys
import time
from collections.abc import Sequence

from harness import EMPTY, SHARED, cpu_milliseconds, medians, resident_mebibytes, show

import machines
from peers import peers
from rig import BUILD, GPUWATT, Rig
from server import Server


def show_peers(kind: str, rig: Rig, job: Sequence = ()) -> None:
    """Each one's time, less that of entering its namespaces."""
    for name, command in peers(kind, rig):
        lead = command[: command.index("sh", 5) + 1]
        try:
            whole, entering = medians([[*command, *job], [*lead, *EMPTY]], rig.env, 3)
            print(f"    {name}: {whole - entering:.0f} ms")
        except ChildProcessError:
            print(f"    {name}: it failed")


def status_on_a_radeon(rig: Rig) -> bool:
    capture = SHARED / "corpus/sysfs/rx6900xt.tar.gz"
    if capture.exists():
        subprocess.run(["tar", "xzf", capture, "-C", rig.root], check=True)
    else:
        machines.amd(rig)
    title = f"status on {'the rx6900xt capture' if capture.exists() else 'a made-up Radeon'}"
    ours, empty = medians([[GPUWATT, "status"], EMPTY], rig.env, 1000)
    met = show(title, ours, "an empty process", empty, "4 times", ours <= 4 * empty)
    machines.ready_for_rocm_smi(rig, rig.devices()["gpu0"]["pci"])
    show_peers("radeon", rig)
    return met


def status_on_eight_gpus(rig: Rig) -> bool:
    delays = {"delay.nvmlInit_v2": 10_000, "delay.*": 20, "log": None}
    rig.nvidia(*[machines.H100] * 8, library=delays)
    del rig.env["GPUWATT_SYSROOT"]
    ours, bare = medians([[GPUWATT, "status"], [BUILD / "bench/bare_nvml"]], rig.env, 300)
    title = "status on 8 GPUs of a test NVML that takes 10 ms to start and 20 us a call"
    met = show(title, ours, "a bare C program", bare, "1.3 times", ours <= 1.3 * bare)
    show_peers("status", rig)
    return met


def status_among_many_processes(rig: Rig) -> bool:
    """The host's real /proc, with a made-up Radeon so that every process has to be looked at."""
    machines.amd(rig)
    (rig.root / "proc").symlink_to("/proc")
    descriptors = [os.open(os.devnull, os.O_RDONLY) for _ in range(2)]
    sleepers = []
    try:
        for _ in range(5000):
            sleepers.append(subprocess.Popen(["sleep", "600"], pass_fds=descriptors))
        ours, walk = medians(
            [[GPUWATT, "status"], ["/bin/sh", "-c", "ls /proc/[0-9]*/fd 2>&1; true"]], rig.env, 15
        )
    finally:
        for sleeper in sleepers:
            sleeper.kill()
            sleeper.wait()
    title = "status with 5,000 more processes of this user, each with 5 descriptors"
    return show(title, ours, "`ls /proc/*/fd`", walk, "100 ms", ours < 100)


def cost_of_a_refresh(rig: Rig, command: list, interval_s: float) -> float:
    """CPU time of all threads, on a terminal of 200 by 60 whose output is read and dropped."""
    ours, theirs = pty.openpty()
    env = {
        **rig.env,
        "TERM": "xterm-256color",
        "LC_ALL": "C.UTF-8",
        "LINES": "60",
        "COLUMNS": "200",
    }
    with subprocess.Popen(command, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as program:
        spent = []
        for seconds in (4, 5):
            deadline = time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0:
                if select.select([ours], [], [], left)[0]:
                    os.read(ours, 1 << 16)
            spent.append(cpu_milliseconds(program.pid))
        program.kill()
    return (spent[1] - spent[0]) * interval_s / 5


def busy_gpus(rig: Rig) -> None:
    machines.host(rig)
    for pid in range(4000, 4008):
        machines.process(rig, pid, "python", "train.py")
    gpus = [{**machines.L40S, "compute": f"{pid} {machines.GIB}"} for pid in range(4000, 4008)]
    rig.nvidia(*gpus, library={"log": None})


def top_on_eight_gpus(rig: Rig) -> bool:
    busy_gpus(rig)
    commands = [[GPUWATT, *words, "-i", "50ms"] for words in (["top"], ["status", "--json"])]
    ours, stream = (cost_of_a_refresh(rig, command, 0.05) for command in commands)
    title = "top, CPU a refresh with 8 GPUs and 8 processes"
    met = show(title, ours, "a line of `status --json`", stream, "2 ms", ours <= 2)
    for name, command in peers("top", rig):
        print(f"    {name}: {cost_of_a_refresh(rig, command, 0.25):.0f} ms")
    return met


def requests_a_second(url: str, seconds: int) -> float:
    printed = subprocess.check_output(["wrk", "-t1", "-c16", f"-d{seconds}s", url], text=True)
    if "Non-2xx" in printed or "Socket errors" in printed:
        sys.exit(printed)
    return float(re.search(r"Requests/sec:\s+([\d.]+)", printed)[1])


def scrapes_of_eight_gpus(rig: Rig) -> bool:
    busy_gpus(rig)
    with Server(rig) as server:
        size = len(server.get("metrics")) / 1024
        least = requests_a_second(server.url + "healthz", 5)
        requests_a_second(server.url + "metrics", 5)
        before = resident_mebibytes(server.process.pid)
        ours = requests_a_second(server.url + "metrics", 30)
        after = resident_mebibytes(server.process.pid)
    title = (
        f"serve, scrapes of {size:.0f} KiB by wrk, in {before:.2f} and 30 s later {after:.2f} MiB"
    )
    met = ours >= 5000 and after < 10 and after - before < 0.1
    return show(title, ours, "/healthz", least, "5,000, under 10 MiB, no growth", met, "a second")


BENCHMARKS = [
    status_on_a_radeon,
    status_on_eight_gpus,
    status_among_many_processes,
    top_on_eight_gpus,
    scrapes_of_eight_gpus,
]
