from __future__ import annotations

import time

from ._library import lib
from ._machine import get_machine
from ._snapshot import Snapshot, take_snapshot


def query(*, processes: bool = True, window: float | None = None, **options: object) -> Snapshot:
    """
    Reads every device.

    Rates cover the time since the last call, and so are "pending" in the first, unless `window`
    gives seconds to wait for them. `options` are the library's, such as `gpu=[0, 1]`.
    """
    machine = get_machine(options)
    with machine.sample_lock:
        sample = machine.sample.pointer
        lib.gpuwatt_sample_list_processes(sample, processes)
        if window is not None:
            lib.gpuwatt_sample_update(sample)
            time.sleep(window)
        lib.gpuwatt_sample_update(sample)
        return take_snapshot(machine, sample)
