"""The commands and programs that the README and docs show, the man pages, and completion."""

import re
import shutil
import subprocess

import pytest

from collectors import Collector, gpus, program
from machines import H100, host
from rig import BUILD, PROJECT, PYTHON, wait_for
from runs import steady, store

pytestmark = pytest.mark.peers
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
# test_installation.py runs the like of these, and they run this test.
BUILDING = ("make", "pip install", "cmake ", "git clone", "sudo apt")
LAUNCHER = (
    'while [ "${1#-}" != "$1" ]; do case $1 in *=*) shift ;; *) shift 2 ;; esac; done; exec %s "$@"'
)


@pytest.fixture
def desk(rig):
    """A reader's folder: gpuwatt is installed, and there are GPUs, a job, runs and a profile."""
    host(rig)
    rig.nvidia(*[H100] * 3, library={"log": None})
    gpus(rig, "gfx90a")
    Collector(rig, "rocprof")
    prefix = rig.folder / "prefix"
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True
    )
    [found] = prefix.glob("lib*/**/pkgconfig")
    rig.env.update(
        PATH=f"{prefix}/bin:{rig.env['PATH']}",
        PYTHONPATH=f"{BUILD}/python",
        PKG_CONFIG_PATH=str(found),
        LD_LIBRARY_PATH=str(found.parent),
        GPUWATT_LISTEN="0",
        TERM="xterm",
    )
    for name, script in [
        ("mpirun", LAUNCHER % ""),
        ("srun", LAUNCHER % ""),
        ("torchrun", LAUNCHER % "python"),
        ("python", f'exec {PYTHON} "$@"'),
    ]:
        program(rig.folder / "bin" / name, script)
    for name in ("app", "fetch.sh"):
        program(rig.folder / name, "sleep 0.05")
    (rig.folder / "train.py").write_text("")
    shutil.copytree(PROJECT / "examples", rig.folder / "examples")
    shutil.copytree(PROJECT / "examples/synthetic-workload", rig.folder / "workloads/app")
    rig.call("run", "--name", "train", "--run-id", "20261225-100000", "sleep", "0.2")
    rig.call("doctor", "--capture", "bug.tar.gz")
    for node in ("n01", "n02"):
        store(rig.folder / node / "gpuwatt-results/job", steady(hostname=node))
    return rig


def run_line(desk, line):
    if " prof" in line and "gpuwatt profile" not in line and not (desk.folder / "prof").exists():
        shutil.copytree(desk.folder / "workloads/app", desk.folder / "prof")
    if re.search(r"gpuwatt serve|--gui", line):
        with subprocess.Popen(
            ["bash", "-c", f"exec {line}"], **desk.options(stderr=-1, text=True)
        ) as server:
            said = server.stderr.readline()
            server.terminate()
        assert "serving on" in said, line
    elif "gpuwatt top" in line:
        subprocess.run(
            ["script", "-qec", line, "/dev/null"],
            **desk.options(stdin=None),
            input=b"q",
            check=True,
            capture_output=True,
            timeout=30,
        )
    else:
        done = subprocess.run(
            ["bash", "-ec", line], **desk.options(capture_output=True, text=True, timeout=60)
        )
        assert done.returncode == 0 or ("--fail-over" in line and "FAILED" in done.stdout), (
            line,
            done.stderr,
        )


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return lines + [
        line for block in blocks(page, "console") for line in re.findall(r"^\$ (.*)", block, re.M)
    ]


@pytest.mark.parametrize("page", filter(commands, PAGES), ids=lambda page: page.stem)
def test_its_commands_run(desk, page):
    for line in commands(page):
        if not line.startswith(BUILDING):
            run_line(desk, line)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem
)
def test_its_python_runs(desk, page):
    shutil.copytree(desk.folder / "workloads/app", desk.folder / "prof")
    given = "import time, unittest.mock\ntorch = unittest.mock.Mock()\n"
    given += "train = lambda: time.sleep(0.2)\n"
    (desk.folder / "shown.py").write_text(given + "\n".join(blocks(page, "python")))
    run_line(desk, "python shown.py")


def flags_of(rig, command):
    return set(re.findall(r"--[a-z][a-z0-9-]*", rig.call(command, "--help").stdout))


def command_names(rig):
    return re.findall(r"^([a-z]+)  ", rig.call("--help").stdout, re.M)


def test_commands_within_sentences_and_tables_have_only_real_flags(rig):
    flags = {name: flags_of(rig, name) for name in command_names(rig)}
    for page in PAGES:
        for name, rest in re.findall(r"`gpuwatt ([a-z]+)([^`]*)`", page.read_text()):
            assert set(re.findall(r"--[a-z][a-z0-9-]*", rest.split(" -- ")[0])) <= flags[name], (
                page.name,
                name,
                rest,
            )


def test_links_lead_somewhere():
    for page in [*PAGES, PROJECT / "CONTRIBUTING.md"]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles
            ], (page.name, anchor)


def test_man_pages_are_sound_and_have_every_flag(rig):
    for name in command_names(rig):
        page = BUILD / f"share/man/man1/gpuwatt-{name}.1"
        text = subprocess.check_output(
            ["mandoc", "-Tascii", "-Owidth=200", "-Werror", page], text=True
        )
        assert flags_of(rig, name) <= set(re.findall(r"--[a-z][a-z0-9-]*", re.sub(".\b", "", text)))


@pytest.mark.parametrize("shell", ["bash --norc", "zsh -f"])
def test_completion(rig, shell):
    setup = {
        "bash": f". {BUILD}/share/bash-completion/completions/gpuwatt",
        "zsh": f"fpath+=({BUILD}/share/zsh/site-functions); autoload compinit; compinit -u -D",
    }[shell.split()[0]]
    (rig.folder / "unusual-file").touch()

    def tmux(*arguments):
        return subprocess.check_output(
            ["tmux", "-S", "tmux", "-f", "/dev/null", *arguments], **rig.options(text=True)
        )

    tmux("new", "-d", "-x", "200", shell)
    try:
        tmux("send-keys", setup, "Enter")
        for typed, whole in [
            ("ana\t--nor\tper_c\tunu\t", "analyze --norm per_cycle unusual-file"),
            ("report --format perun-h\t", "report --format perun-hdf5"),
            ("db im\t", "db import"),
            ("--simu\t", "--simulate"),
        ]:
            tmux("send-keys", "C-u", "C-l", f"gpuwatt {typed}")
            wait_for(
                lambda whole=whole: f"gpuwatt {whole}"
                in tmux("capture-pane", "-p").replace("=", " ")
            )
    finally:
        tmux("kill-server")
