import json
import subprocess
import textwrap

import pytest

from rig import BUILD, PYTHON


@pytest.fixture
def python(rig):
    """Runs a script that can import gpuwatt, and returns what it passed to say()."""
    rig.env["PYTHONPATH"] = str(BUILD / "python")
    preamble = "import gpuwatt, json, os, sys, time\n"
    preamble += "say = lambda *values: print(json.dumps(values), flush=True)\n"

    def run(script, expect=0, under=()):
        (rig.folder / "job.py").write_text(preamble + textwrap.dedent(script))
        command = [*under, PYTHON, "-W", "error", "job.py"]
        done = subprocess.run(command, **rig.options(capture_output=True, text=True, timeout=60))
        assert done.returncode == expect, done.stderr
        run.stderr = done.stderr
        return [value for line in done.stdout.splitlines() for value in json.loads(line)]

    return run
