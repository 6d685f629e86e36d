"""`gpuwatt run --attach`, which records this process from beside it."""

from __future__ import annotations

import contextlib
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping
from typing import IO, cast

from ._command import COMMAND, failure
from ._errors import GpuwattWarning
from ._library import lib
from ._options import as_flags
from ._results import Run

_BLOCK_BYTES = 512
_WRONG_CALL = 2
_STRICTLY_REFUSED = 125


def _usage() -> list[int]:
    """Of this process and the children that it has waited for, in the protocol's order."""
    both = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return [
        round(1e9 * sum(each.ru_utime for each in both)),
        round(1e9 * sum(each.ru_stime for each in both)),
        1024 * max(each.ru_maxrss for each in both),
        _BLOCK_BYTES * sum(each.ru_inblock for each in both),
        _BLOCK_BYTES * sum(each.ru_oublock for each in both),
    ]


def _read_variables(pipe: IO[bytes]) -> dict[str, str] | None:
    """None if the command ended instead."""
    said = b""
    while said != b"\0" and not said.endswith(b"\0\0"):
        byte = pipe.read(1)
        if not byte:
            return None
        said += byte
    pairs = (os.fsdecode(entry).partition("=") for entry in said.split(b"\0") if entry)
    return {name: value for name, _, value in pairs}


class Recorder:
    """One run, from now until `finish`."""

    def __init__(self, options: Mapping[str, object]):
        self.pid = os.getpid()
        self._folder = os.getcwd()
        with contextlib.ExitStack() as undo:
            self._summary = undo.enter_context(tempfile.TemporaryFile())
            self._messages = undo.enter_context(tempfile.TemporaryFile())
            self._messages_shown = 0
            self._start(options)
            undo.callback(self._abandon)
            variables = _read_variables(self._output)
            if variables is None:
                self._give_up()
            self._show_messages()
            undo.pop_all()
        self._earlier = {name: os.environ.get(name) for name in variables or {}}
        self._usage = _usage()
        os.environ.update(variables or {})
        lib.gpuwatt_region_reconnect()

    def _start(self, options: Mapping[str, object]) -> None:
        summary_path = f"/proc/{self.pid}/fd/{self._summary.fileno()}"
        flags = as_flags({**options, "attach": True, "summary": summary_path})
        # In a session of its own, it hears of Ctrl-C only from us.
        self._process = subprocess.Popen(
            [COMMAND, "run", *flags, "--", sys.executable or "python", *sys.argv],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._messages,
            bufsize=0,
            start_new_session=True,
        )
        self._input = cast(io.FileIO, self._process.stdin)
        self._output = cast(io.FileIO, self._process.stdout)
        _with_open_pipes.append(self)

    def _abandon(self) -> None:
        self._process.kill()
        self.close_pipes()
        self._process.wait()

    def _take_messages(self) -> bytes:
        """The file's position is the command's too, so it is left alone."""
        file = self._messages.fileno()
        news = os.pread(file, os.fstat(file).st_size, self._messages_shown)
        self._messages_shown += len(news)
        return news

    def _show_messages(self) -> None:
        """Through sys.stderr, which a notebook or the program may have replaced."""
        print(self._take_messages().decode(errors="replace"), end="", file=sys.stderr, flush=True)

    def _give_up(self) -> None:
        status = self._process.wait()
        if status in (_WRONG_CALL, _STRICTLY_REFUSED):
            raise failure(self._take_messages(), status)
        warnings.warn(
            "gpuwatt failed, so the function runs unmeasured", GpuwattWarning, stacklevel=2
        )

    def close_pipes(self) -> None:
        _with_open_pipes.remove(self)
        self._input.close()
        self._output.close()

    def _tell_of_the_end(self, status: int) -> None:
        now = _usage()
        used = [after - before for before, after in zip(self._usage, now)]
        used[2] = now[2]  # a peak has no difference
        with contextlib.suppress(BrokenPipeError):
            self._input.write(" ".join(map(str, [status, *used])).encode() + b"\n")

    def _disconnect(self) -> None:
        self.close_pipes()
        for name, value in self._earlier.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        lib.gpuwatt_region_reconnect()

    def finish(self, status: int) -> Run | None:
        """None in all ranks but the one that prints the summary."""
        with self._summary, self._messages:
            try:
                self._tell_of_the_end(status)
            finally:
                self._disconnect()
            self._process.wait()
            self._show_messages()
            written = self._summary.read()
        if not written:
            return None
        summary = json.loads(written)
        summary["path"] = summary["path"] and os.path.join(self._folder, summary["path"])
        return Run(summary)


_with_open_pipes: list[Recorder] = []


def _let_go_of_pipes() -> None:
    """A child that held them would hide its parent's death."""
    for recorder in list(_with_open_pipes):
        recorder.close_pipes()


os.register_at_fork(after_in_child=_let_go_of_pipes)
