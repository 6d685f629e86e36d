"""Recording a function: `gpuwatt run --attach` does it, beside this process."""

from __future__ import annotations

import contextlib
import functools
import inspect
import io
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from typing import IO, Any, Callable, cast

from ._command import COMMAND
from ._errors import GpuwattError, GpuwattWarning
from ._library import lib
from ._options import as_flags
from ._region import Function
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


def _status_for(error: BaseException) -> int:
    """What the interpreter would exit with."""
    if isinstance(error, SystemExit):
        return error.code & 0xFF if isinstance(error.code, int) else int(error.code is not None)
    return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1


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


class _Recorder:
    def __init__(self, options: Mapping[str, object], summary_file: IO[bytes]):
        self._pid = os.getpid()
        self._summary_file = summary_file
        self._folder = os.getcwd()
        summary_path = f"/proc/{self._pid}/fd/{summary_file.fileno()}"
        flags = as_flags({**options, "attach": True, "summary": summary_path})
        # In a session of its own, it hears of Ctrl-C only from us.
        self._process = subprocess.Popen(
            [COMMAND, "run", *flags, "--", sys.executable or "python", *sys.argv],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self._input, self._output = (
            cast(io.FileIO, self._process.stdin),
            cast(io.FileIO, self._process.stdout),
        )
        _recorders.append(self)
        variables = _read_variables(self._output)
        self._variables = variables or {}
        self._earlier = {name: os.environ.get(name) for name in self._variables}
        self._usage = _usage()
        if variables is None:
            self._give_up()
        os.environ.update(self._variables)
        lib.gpuwatt_region_reconnect()

    def _give_up(self) -> None:
        if self._process.wait() in (_WRONG_CALL, _STRICTLY_REFUSED):
            self.close_pipes()
            raise GpuwattError("gpuwatt refused to record; its reason is on standard error")
        warnings.warn(
            "gpuwatt failed, so the function runs unmeasured", GpuwattWarning, stacklevel=2
        )

    def close_pipes(self) -> None:
        _recorders.remove(self)
        self._input.close()
        self._output.close()

    def finish(self, status: int) -> Run | None:
        """None in a forked child, and in all ranks but the one that prints the summary."""
        if self._pid != os.getpid():
            return None
        now = _usage()
        used = [after - before for before, after in zip(self._usage, now)]
        used[2] = now[2]  # a peak has no difference
        with contextlib.suppress(BrokenPipeError):
            self._input.write(" ".join(map(str, [status, *used])).encode() + b"\n")
        self.close_pipes()
        for name, value in self._earlier.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        lib.gpuwatt_region_reconnect()
        self._process.wait()
        written = self._summary_file.read()
        if not written:
            return None
        summary = json.loads(written)
        summary["path"] = summary["path"] and os.path.join(self._folder, summary["path"])
        return Run(summary)


_recorders: list[_Recorder] = []


def _let_go_of_pipes() -> None:
    """A child that held them would hide its parent's death."""
    for recorder in list(_recorders):
        recorder.close_pipes()


os.register_at_fork(after_in_child=_let_go_of_pipes)


@contextlib.contextmanager
def _recording(
    on_finish: Callable[[Run], object] | None, options: Mapping[str, object]
) -> Iterator[None]:
    if lib.gpuwatt_region_is_recording():
        yield
        return
    with tempfile.TemporaryFile() as summary_file:
        recorder, status = _Recorder(options, summary_file), 0
        try:
            yield
        except BaseException as error:
            status = _status_for(error)
            raise
        finally:
            run = recorder.finish(status)
            if run is not None and on_finish is not None:
                on_finish(run)


def record(
    *, on_finish: Callable[[Run], object] | None = None, **options: object
) -> Callable[[Function], Function]:
    """
    A decorator that records each call of a function as a run, and prints its summary.

    `on_finish` gets the Run, even if the function raised. `options` are the flags of
    `gpuwatt run`, such as `name="train"` or `period=0.05`. Within another run, the function is just
    a part of that.
    """

    def decorate(function: Function) -> Function:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("record() takes a function that returns, and not a generator")

        def call(*arguments: Any, **keywords: Any) -> Any:
            with _recording(on_finish, options):
                return function(*arguments, **keywords)

        async def call_and_wait(*arguments: Any, **keywords: Any) -> Any:
            with _recording(on_finish, options):
                return await function(*arguments, **keywords)

        wrapper = call_and_wait if inspect.iscoroutinefunction(function) else call
        return cast(Function, functools.wraps(function)(wrapper))

    return decorate
