"""`make check-hardware` itself, with stand-ins for the GPU, the vendors' tools and the compiler."""

import json
import subprocess

from collectors import Collector, gpus, program
from machines import L40S, amd
from rig import GPUWATT, PROJECT, PYTHON
from workloads import dispatch


def check(rig, expect):
    rig.env["PATH"] = f"{rig.folder}/bin:/usr/bin:/bin"
    command = [PYTHON, PROJECT / "tests/hardware/check.py", GPUWATT, "2"]
    done = subprocess.run(command, **rig.options(capture_output=True, text=True))
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout


def compiler(rig, name):
    program(rig.folder / "load", 'sleep "$1"')
    program(rig.folder / "bin" / name, f'test -f "$(eval echo \\$$#)" && cp {rig.folder}/load .')


def test_without_a_gpu_it_says_that_it_was_skipped(rig):
    assert check(rig, 0).startswith("Skipped")


def test_a_reading_that_differs_and_a_profile_that_fails_are_named(rig):
    rig.nvidia(L40S)
    program(
        rig.folder / "bin/nvidia-smi",
        "echo '00000000:01:00.0, 46068, 20000, 64, 183.00, 300.00, [N/A]'",
    )
    compiler(rig, "nvcc")
    table = check(rig, 1)
    assert "| gpu0 power_w | 183 | 183 | ok |" in table
    assert "| gpu0 memory_used (MiB) | 30000 | 20000 | DIFFERS |" in table
    assert [line[-6:] for line in table.splitlines() if "integral" in line] == ["| ok |"]
    assert "FAILED: gpuwatt: there is no collector" in table


def test_an_amd_gpu_that_agrees(rig):
    amd(rig, files={"gpu_busy_percent": 99})
    gpus(rig, "gfx90a")
    Collector(rig, "rocprof", launches=[dispatch(SQ_INSTS_VALU_FMA_F32=4096 * (1 << 22) // 64)])
    listed = [{"gpu": 0, "bdf": "0000:0C:00.0"}]
    metrics = {
        "gpu_data": [
            {
                "gpu": 0,
                "usage": "N/A",
                "temperature": {"edge": {"value": 56, "unit": "C"}, "hotspot": "N/A"},
            }
        ]
    }
    program(
        rig.folder / "bin/amd-smi",
        f"[ $1 = list ] && echo '{json.dumps(listed)}' || echo '{json.dumps(metrics)}'",
    )
    compiler(rig, "hipcc")
    table = check(rig, 0)
    assert "| gpu0 temperature_c | 56 | 56 | ok |" in table
    assert "| its FLOPs | 3.436e+10 | 3.436e+10 | ok |" in table
