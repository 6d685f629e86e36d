"""Our NVML declarations against NVIDIA's nvml.h, wherever that header is installed."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from rig import PROJECT


@pytest.fixture(scope="module")
def header():
    if "GPUWATT_NVML_PREFIX" in os.environ:
        return next(Path(os.environ["GPUWATT_NVML_PREFIX"]).rglob("nvml.h"))
    for prefix in (os.environ.get("CONDA_PREFIX", "/usr"), "/usr/local/cuda"):
        for pattern in ("include/nvml.h", "targets/*/include/nvml.h"):
            for found in Path(prefix).glob(pattern):
                if "nvmlDeviceGetTemperatureV" in found.read_text():
                    return found
    pytest.skip("no recent nvml.h; install cuda-nvml-dev and set GPUWATT_NVML_PREFIX")


def compile_c(header, *arguments, source=None):
    folders = [f"-I{PROJECT}/include", f"-I{PROJECT}/src", f"-isystem{header.parent}"]
    command = [os.environ.get("CC", "cc"), "-std=c11", *folders, *arguments]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_layouts_and_constants(header):
    compile_c(header, "-fsyntax-only", Path(__file__).with_name("nvml_layouts.c"))


def pointer_pattern(parameters):
    """For each parameter, whether it is a pointer. Handles count as values on both sides."""
    return ["*" in parameter for parameter in parameters.split(",") if parameter != "void"]


def test_every_function_exists_with_the_same_parameters(header):
    theirs = compile_c(header, "-E", "-xc", "-", source="#include <nvml.h>")
    ours = (PROJECT / "src/sources/nvml/nvml_api.h").read_text()
    table = (PROJECT / "src/sources/nvml/nvml_api.c").read_text()
    symbols = re.findall(r'\{"(nvml\w+)", SLOT\((\w+)\)\}', table)
    assert len(symbols) > 20
    for symbol, slot in symbols:
        # The header keeps older names for programs that turn its upgrading macros off.
        declared = re.search(rf"\b{symbol}\s*\(([^)]*)\)\s*;", theirs + header.read_text())
        used = re.search(rf"\(\*{slot}\)\(([^)]*)\)", ours)
        assert declared, symbol
        assert pointer_pattern(declared[1]) == pointer_pattern(used[1]), symbol
