"""The bundled command."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from typing import Union

from ._errors import GpuwattError
from ._library import FOLDER
from ._options import as_flags

COMMAND = str(FOLDER / "gpuwatt")
PathName = Union[str, "os.PathLike[str]"]


def run_command(command: str, options: Mapping[str, object], paths: Sequence[PathName]) -> str:
    """What it prints. Its message becomes the exception's."""
    words = [COMMAND, command, *as_flags(options), "--", *paths]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode != 0:
        lines = done.stderr.decode(errors="replace").splitlines()
        message = "\n".join(line.removeprefix("gpuwatt: ") for line in lines)
        raise GpuwattError(message or f"gpuwatt {command} ended with status {done.returncode}")
    return done.stdout.decode(errors="replace")
