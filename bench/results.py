"""`analyze`, region markers and `report`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Optional

from harness import SHARED, medians, peak_mebibytes, show

import machines
from peers import peers
from rig import BUILD, GPUWATT, PROJECT, Rig
from runs import steady, store
from sampling import a_big_node

FIRST_RELEASE = "79fb549"  # the commit of version 0.1


def commands_on_workload(rig: Rig, dispatches: int) -> list:
    """`analyze` and md5sum, on a workload of this length."""
    folder = rig.folder / str(dispatches)
    source = SHARED / "corpus/workloads/mi200-vcopy"
    inflate = [sys.executable, SHARED / "tools/inflate-workload", source, folder, str(dispatches)]
    subprocess.run(inflate, check=True)
    return [
        [GPUWATT, "analyze", folder, "--format", "csv", "--log-level", "error"],
        [shutil.which("md5sum"), *folder.glob("*.csv")],
    ]


def analysis_of_every_metric(rig: Rig) -> bool:
    if not (SHARED / "corpus").exists():
        print(f"analyze: skipped, since {SHARED} has no workloads")
        return True
    results = []
    ours, md5sum = medians(commands_on_workload(rig, 3), rig.env, 31)
    results.append(
        show("analyze, 3 dispatches", ours, "md5sum", md5sum, "4 times", ours <= 4 * md5sum)
    )
    commands = commands_on_workload(rig, 10_000)
    ours, md5sum = medians(commands, rig.env, 31)
    memory = peak_mebibytes(commands[0], rig.env)
    title = f"analyze, 10,000 dispatches, in {memory:.0f} MiB"
    met = ours <= 1.2 * md5sum and memory <= 60
    results.append(show(title, ours, "md5sum", md5sum, "1.2 times, 60 MiB", met))
    longer, _ = commands_on_workload(rig, 100_000)
    ours, shorter = medians([longer, commands[0]], rig.env, 7)
    memory = peak_mebibytes(longer, rig.env)
    title = f"analyze, 100,000 dispatches, in {memory:.0f} MiB"
    met = ours <= 11 * shorter and memory <= 250
    results.append(show(title, ours, "10,000", shorter, "11 times, 250 MiB", met))
    return all(results)


def build_first_release(folder: Path) -> Optional[Path]:
    """The command of version 0.1, or None if this copy of the project lacks its history."""
    archive = subprocess.run(["git", "-C", PROJECT, "archive", FIRST_RELEASE], capture_output=True)
    if archive.returncode != 0:
        return None
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    for step in (
        ["-S", ".", "-B", "build"],
        ["--build", "build", "-j2", "--target", "gpuwatt-cli"],
    ):
        subprocess.run(["cmake", *step], cwd=folder, check=True, capture_output=True)
    return folder / "build/bin/gpuwatt"


def analysis_against_the_first_release(rig: Rig) -> bool:
    first = (SHARED / "corpus").exists() and build_first_release(rig.folder)
    if not first:
        print(f"analyze against 0.1: skipped; it needs git's history and the workloads in {SHARED}")
        return True
    command, _ = commands_on_workload(rig, 10_000)
    ours, theirs = medians([command, [first, *command[1:]]], rig.env, 31)
    title = "analyze, 10,000 dispatches"
    return show(title, ours, "version 0.1", theirs, "a third less", ours <= theirs * 2 / 3)


def analysis_of_an_ncu_export(rig: Rig) -> bool:
    source = SHARED / "corpus/ncu/a40-raw.csv"
    if not source.exists():
        print(f"analyze: skipped, since there is no {source}")
        return True
    header, units, *launches = source.read_text().splitlines(keepends=True)
    path = rig.folder / "raw.csv"
    with open(path, "w") as file:
        file.write(header + units)
        for number in range(5000):
            file.write(f'"{number}",' + launches[number % len(launches)].split(",", 1)[1])
    command = [GPUWATT, "analyze", path, "--format", "csv"]
    ours, md5sum = medians([command, [shutil.which("md5sum"), path]], rig.env, 11)
    title = f"analyze, 5,000 launches of ncu, in {peak_mebibytes(command, rig.env):.0f} MiB"
    return show(title, ours, "md5sum", md5sum, "3 times", ours <= 3 * md5sum)


def inflated_trace(rig: Rig, copies: int) -> Path:
    path = rig.folder / f"{copies}/trace.json"
    path.parent.mkdir()
    source = SHARED / "corpus/traces/pytorch/mi300x-qwen.json.gz"
    subprocess.run(
        [sys.executable, SHARED / "tools/inflate-trace", source, path, str(copies)], check=True
    )
    return path


def analysis_of_a_trace(rig: Rig) -> bool:
    if not (SHARED / "corpus").exists():
        print(f"analyze: skipped, since {SHARED} has no traces")
        return True
    small, large = inflated_trace(rig, 20), inflated_trace(rig, 200)
    command = [GPUWATT, "analyze", small]
    ours, md5sum, longer = medians(
        [command, [shutil.which("md5sum"), small], [GPUWATT, "analyze", large]], rig.env, 7
    )
    memory = peak_mebibytes(command, rig.env)
    title = f"analyze, a trace of {small.stat().st_size / 1e6:.0f} MB, in {memory:.0f} MiB"
    met = ours <= 1.5 * md5sum and memory <= 60
    results = [show(title, ours, "md5sum", md5sum, "1.5 times, 60 MiB", met)]
    for name, peer in peers("trace", rig):
        [theirs] = medians([[*peer, small.parent]], rig.env, 1)
        memory = peak_mebibytes([*peer, small.parent], rig.env)
        print(f"    {name}: {theirs:.5g} ms in {memory:.0f} MiB")
    memory = peak_mebibytes([GPUWATT, "analyze", large], rig.env)
    title = f"analyze, ten times that, in {memory:.0f} MiB"
    results.append(show(title, longer, "the shorter", ours, "11 times", longer <= 11 * ours))
    return all(results)


def refuse_dropped_marks(rig: Rig) -> None:
    if rig.json("report")["hosts"][0]["dropped_marks"]:
        sys.exit("marks were dropped, so their cost is not that of recording them")


def region_markers(rig: Rig) -> bool:
    rig.nvidia(machines.H100, library={"log": None})
    results = []
    for title, lead, most in [("not recording", [], 5), ("recording", [GPUWATT, "run", "-q"], 100)]:
        printed = subprocess.check_output([*lead, BUILD / "bench/marks"], **rig.options())
        *costs, clock = map(float, printed.split())
        results += [
            show(f"{what}, {title}", ours, "clock_gettime", clock, f"{most} ns", ours <= most, "ns")
            for what, ours in zip(("a region marker", "a count"), costs)
        ]
    refuse_dropped_marks(rig)
    return all(results)


def regions_in_python(rig: Rig) -> bool:
    rig.nvidia(machines.H100, library={"log": None})
    rig.env["PYTHONPATH"] = str(BUILD / "python")
    command = [GPUWATT, "run", "-q", sys.executable, PROJECT / "bench/regions.py"]
    ours, empty = map(float, subprocess.check_output(command, **rig.options()).split())
    refuse_dropped_marks(rig)
    title = "`with gpuwatt.region(...)`, recording"
    return show(title, ours, "`with nullcontext()`", empty, "2 us", ours <= 2, "us")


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


def report_behind_junk(rig: Rig) -> bool:
    [path] = store(rig.folder / "run", steady()).iterdir()
    clean = peak_mebibytes([GPUWATT, "report", path], rig.env)
    os.truncate(path, 5 * 10**9)
    memory = peak_mebibytes([GPUWATT, "report", path], rig.env)
    title = "report on a recording with 5 GB of zeros behind it"
    return show(title, memory, "without them", clean, "5 MiB more", memory <= clean + 5, "MiB")


def report_on_open_regions(rig: Rig) -> bool:
    """Each of many processes leaves 64 regions open."""
    commands = []
    for processes in (1024, 10_240):
        marks = [(1, "begin", f"r{n}", pid + 1) for pid in range(processes) for n in range(64)]
        commands.append(
            [GPUWATT, "report", store(rig.folder / f"{processes}", steady(marks=marks))]
        )
    few, many = medians(commands, rig.env, 11)
    memory = peak_mebibytes(commands[1], rig.env)
    title = f"report with 655,360 regions left open, in {memory:.0f} MiB"
    return show(title, many, "65,536", few, "15 times", many <= 15 * few)


BENCHMARKS = [
    analysis_of_every_metric,
    analysis_against_the_first_release,
    analysis_of_an_ncu_export,
    analysis_of_a_trace,
    region_markers,
    regions_in_python,
    report_on_a_thousand_hosts,
    report_behind_junk,
    report_on_open_regions,
    size_of_pages,
]
