"""`gpuwatt gpustat` beside the real gpustat, both reading the test NVML."""

import json
import re
import subprocess

import pytest

from machines import GIB, H100, L40S, RTX_4080
from rig import BUILD, PROJECT, SEES_HOST_PIDS

pytestmark = pytest.mark.peers
CLOCK = r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d"


@pytest.fixture(scope="module")
def gpustat():
    install = [PROJECT / "scripts/python-tool", BUILD, "gpustat==1.1.1"]
    return subprocess.check_output(install, text=True).strip() + "/gpustat"


@pytest.fixture
def both(rig, gpustat):
    """Runs the two with the same flags."""
    if not SEES_HOST_PIDS:
        pytest.skip("in a container, gpuwatt names no process that has no GPU open")
    with subprocess.Popen(["sh", "-c", "echo; read line", "a b"], stdin=-1, stdout=-1) as job:
        job.stdout.readline()
        busy = {**L40S, "compute": f"{job.pid} {3 * GIB}", "graphics": f"{job.pid} {3 * GIB}"}
        rig.nvidia(H100, busy, RTX_4080, {**H100, "fail.nvmlDeviceGetHandleByIndex_v2": 15})
        del rig.env["GPUWATT_SYSROOT"], rig.env["GPUWATT_NVML_LIBRARY"]
        rig.env.update(
            LD_LIBRARY_PATH=str(BUILD / "fakes/nvml"), LC_ALL="C.UTF-8", GPUWATT_SOURCES="nvml"
        )

        def run(*flags):
            theirs = subprocess.check_output([gpustat, *flags], **rig.options(text=True))
            return rig.call("gpustat", *flags).stdout, theirs

        yield run


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-a",
        "-cpf",
        "-uF --no-header",
        "-e enc -P draw",
        "--show-codec dec --show-power=limit --show-fan",
        "-P -e --no-processes",
        "--gpuname-width 8",
        "--gpuname-width 0",
        "--gpuname-width 40 --no-color",
        "--id 2,0",
    ],
)
def test_the_text_is_the_same(both, flags):
    ours, theirs = both(*flags.split())
    assert re.sub(CLOCK, "", ours) == re.sub(CLOCK, "", theirs)


def test_the_json_is_the_same(both):
    ours, theirs = map(json.loads, both("--json"))
    assert len(ours.pop("query_time")) >= len(theirs.pop("query_time"))
    assert ours == theirs
    assert list(ours["gpus"][1]) == list(theirs["gpus"][1])
    assert ours["gpus"][1]["processes"][0]["gpu_memory_usage"] == 3072
