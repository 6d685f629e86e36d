"""run.py BUILD [WORD]: times each command in turn with its baseline, and prints their ratio.

With WORD, only the benchmarks that have it in their names run.
"""

import os
import pty
import re
import select
import shutil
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
from server import Server  # noqa: E402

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


def show(
    title: str, ours: float, baseline: str, theirs: float, target: str, met: bool, unit: str = "ms"
) -> bool:
    print(title)
    print(f"    {ours:.2f} {unit}, {ours / theirs:.2f} times {baseline} ({theirs:.2f} {unit})")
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


def status_on_eight_gpus(rig: Rig) -> bool:
    delays = {"delay.nvmlInit_v2": 10_000, "delay.*": 20, "log": None}
    rig.nvidia(*[machines.H100] * 8, library=delays)
    del rig.env["GPUWATT_SYSROOT"]
    ours, bare = medians([[GPUWATT, "status"], [BUILD / "bench/bare_nvml"]], rig.env, 300)
    title = "status on 8 GPUs of a test NVML that takes 10 ms to start and 20 us a call"
    return show(title, ours, "a bare C program", bare, "1.3 times", ours <= 1.3 * bare)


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


def peak_mebibytes(command: list, env: dict) -> float:
    """Measured by a small process, since a child starts with its parent's peak."""
    timed = [BUILD / "bench/peak_memory", *command]
    done = subprocess.run(timed, env=env, check=True, capture_output=True)
    return int(done.stderr.split()[-1]) / 1024


def analysis_of(rig: Rig, dispatches: int) -> tuple:
    """The times of `analyze` and of md5sum on a workload of this length, and the peak memory."""
    folder = rig.folder / str(dispatches)
    source = SHARED / "corpus/workloads/mi200-vcopy"
    inflate = [sys.executable, SHARED / "tools/inflate-workload", source, folder, str(dispatches)]
    subprocess.run(inflate, check=True)
    command = [GPUWATT, "analyze", folder, "--format", "csv", "--log-level", "error"]
    md5sum = [shutil.which("md5sum"), *folder.glob("*.csv")]
    ours, theirs = medians([command, md5sum], rig.env, 5 if dispatches > 10_000 else 31)
    return ours, theirs, peak_mebibytes(command, rig.env)


def analysis_of_every_metric(rig: Rig) -> bool:
    if not (SHARED / "corpus").exists():
        print(f"analyze: skipped, since {SHARED} has no workloads")
        return True
    results = []
    ours, md5sum, _ = analysis_of(rig, 3)
    results.append(show("analyze, 3 dispatches", ours, "md5sum", md5sum, "20 ms", ours < 20))
    shorter, md5sum, memory = analysis_of(rig, 10_000)
    title = f"analyze, 10,000 dispatches, in {memory:.0f} MiB"
    met = shorter <= 2 * md5sum and memory <= 60
    results.append(show(title, shorter, "md5sum", md5sum, "2 times, 60 MiB", met))
    ours, _, memory = analysis_of(rig, 100_000)
    title = f"analyze, 100,000 dispatches, in {memory:.0f} MiB"
    met = ours <= 11 * shorter and memory <= 250
    results.append(show(title, ours, "10,000", shorter, "11 times, 250 MiB", met))
    return all(results)


def region_markers(rig: Rig) -> bool:
    rig.nvidia(machines.H100, library={"log": None})
    results = []
    for title, lead, most in [("not recording", [], 5), ("recording", [GPUWATT, "run", "-q"], 100)]:
        printed = subprocess.check_output([*lead, BUILD / "bench/marks"], **rig.options())
        ours, clock = map(float, printed.split())
        results.append(
            show(
                f"a region marker, {title}",
                ours,
                "clock_gettime",
                clock,
                f"{most} ns",
                ours <= most,
                "ns",
            )
        )
    if rig.json("report")["hosts"][0]["dropped_marks"]:
        sys.exit("marks were dropped, so their cost is not that of recording them")
    return all(results)


def report_of(rig: Rig, hosts: int, seconds: int) -> tuple:
    """The times of `report` and of md5sum on a generated run, and the peak memory."""
    folder = rig.folder / "run"
    generate = [BUILD / "bench/generate_run", folder, str(hosts), str(seconds)]
    subprocess.run(generate, env=rig.env, check=True)
    command = [GPUWATT, "report", folder, "--json"]
    ours, md5sum = medians([command, [shutil.which("md5sum"), *folder.iterdir()]], rig.env, 3)
    memory = peak_mebibytes(command, rig.env)
    shutil.rmtree(folder)
    return ours, md5sum, memory


def a_big_node(rig: Rig) -> None:
    machines.host(rig)
    for socket in range(2):
        machines.rapl(rig, f"intel-rapl:{socket}", f"package-{socket}")
        machines.rapl(rig, f"intel-rapl:{socket}:0", "dram")
    rig.nvidia(*[machines.L40S] * 8, library={"log": None})


def report_on_a_thousand_hosts(rig: Rig) -> bool:
    a_big_node(rig)
    ours, md5sum, memory = report_of(rig, 1000, 600)
    title = f"report, 1,000 hosts of 8 GPUs for 10 minutes, in {memory:.0f} MiB"
    results = [show(title, ours, "md5sum", md5sum, "5 s, 200 MiB", ours < 5000 and memory < 200)]
    tenth, _, least = report_of(rig, 100, 600)
    results.append(show("the same", ours, "100 hosts", tenth, "11 times", ours <= 11 * tenth))
    longer, _, memory = report_of(rig, 100, 6000)
    title = f"report, 100 hosts for 100 minutes, in {memory:.0f} MiB against {least:.0f} MiB"
    met = longer <= 11 * tenth and memory <= 1.1 * least
    results.append(show(title, longer, "10 minutes", tenth, "11 times, the same memory", met))
    return all(results)


def cpu_milliseconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in tasks) / 1e6


def cost_of_a_refresh(rig: Rig, *arguments: str) -> float:
    """CPU time of all threads, on a terminal of 200 by 60 whose output is read and dropped."""
    ours, theirs = pty.openpty()
    env = {
        **rig.env,
        "TERM": "xterm-256color",
        "LC_ALL": "C.UTF-8",
        "LINES": "60",
        "COLUMNS": "200",
    }
    command = [GPUWATT, *arguments, "--interval", "50ms"]
    with subprocess.Popen(command, env=env, stdin=theirs, stdout=theirs) as program:
        spent = []
        for seconds in (4, 5):
            deadline = time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0:
                if select.select([ours], [], [], left)[0]:
                    os.read(ours, 1 << 16)
            spent.append(cpu_milliseconds(program.pid))
        program.terminate()
    return (spent[1] - spent[0]) / 100


def busy_gpus(rig: Rig) -> None:
    machines.host(rig)
    for pid in range(4000, 4008):
        machines.process(rig, pid, "python", "train.py")
    gpus = [{**machines.L40S, "compute": f"{pid} {machines.GIB}"} for pid in range(4000, 4008)]
    rig.nvidia(*gpus, library={"log": None})


def top_on_eight_gpus(rig: Rig) -> bool:
    busy_gpus(rig)
    ours, stream = cost_of_a_refresh(rig, "top"), cost_of_a_refresh(rig, "status", "--json")
    title = "top, CPU a refresh with 8 GPUs and 8 processes"
    return show(title, ours, "a line of `status --json`", stream, "2 ms", ours <= 2)


def resident_mebibytes(pid: int) -> float:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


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


def size_of_pages(rig: Rig) -> bool:
    a_big_node(rig)
    results = []
    for hosts, seconds in [(1, 86_400), (16, 86_400), (1000, 600)]:
        folder = rig.folder / f"{hosts}"
        subprocess.run(
            [BUILD / "bench/generate_run", folder, str(hosts), str(seconds)],
            env=rig.env,
            check=True,
        )
        page = len(rig.call("report", folder, "--format", "html").stdout) / 1e6
        recordings = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        title = f"report --format html, {hosts} hosts of 8 GPUs for {seconds} s"
        results.append(show(title, page, "the recordings", recordings, "5 MB", page < 5, "MB"))
    return all(results)


def regions_in_python(rig: Rig) -> bool:
    rig.nvidia(machines.H100, library={"log": None})
    rig.env["PYTHONPATH"] = str(BUILD / "python")
    command = [GPUWATT, "run", "-q", sys.executable, PROJECT / "bench/regions.py"]
    ours, empty = map(float, subprocess.check_output(command, **rig.options()).split())
    if rig.json("report")["hosts"][0]["dropped_marks"]:
        sys.exit("marks were dropped, so their cost is not that of recording them")
    title = "`with gpuwatt.region(...)`, recording"
    return show(title, ours, "`with nullcontext()`", empty, "2 us", ours <= 2, "us")


BENCHMARKS = [
    status_on_a_radeon,
    status_on_eight_gpus,
    status_among_many_processes,
    analysis_of_every_metric,
    region_markers,
    regions_in_python,
    report_on_a_thousand_hosts,
    top_on_eight_gpus,
    scrapes_of_eight_gpus,
    size_of_pages,
]


def main() -> None:
    results = []
    word = sys.argv[2] if len(sys.argv) > 2 else ""
    for benchmark in [each for each in BENCHMARKS if word in each.__name__]:
        with tempfile.TemporaryDirectory() as folder:
            results.append(benchmark(Rig(Path(folder))))
    sys.exit(not all(results))


main()
