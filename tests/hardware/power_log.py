"""nvidia-smi's log of power, and what follows from it. Times are seconds since 1970."""

import bisect
import contextlib
import csv
import itertools
import subprocess
import time
from collections import namedtuple
from datetime import datetime
from pathlib import Path

# Instant power is left out, since reading it may drain the counter that gpuwatt is using.
QUERY = ["--query-gpu=timestamp,pci.bus_id,power.draw", "--format=csv,noheader,nounits"]
# After the job, the log goes on until a mean over a second has caught up with its regions.
CATCH_UP_S = 0.8
HALF_UPDATE_S = 0.05
WINDOWS_S = [0.005 * 1.05**step for step in range(120)]
LAGS_S = [0.01 * step for step in range(21)]
# A misfit is the share of the readings' variance that a window leaves unexplained.
WORST_MISFIT = 0.2

Window = namedtuple("Window", "seconds lag_s shortest_s longest_s")


@contextlib.contextmanager
def logging(path):
    with open(path, "w") as log:
        process = subprocess.Popen(["nvidia-smi", *QUERY, "-lms", "10"], stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 10
        while process.poll() is None and not Path(path).read_text() and time.monotonic() < deadline:
            time.sleep(0.01)
        yield
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(CATCH_UP_S)
    finally:
        process.terminate()
        process.wait()


def read_log(path, pci):
    """The GPU's (time, watts). Messages, [N/A] and a last line that was cut short are left out."""
    readings = []
    for row in csv.reader(Path(path).read_text().split("\n")[:-1], skipinitialspace=True):
        with contextlib.suppress(ValueError):
            stamp, address, watts = row
            moment = datetime.strptime(stamp, "%Y/%m/%d %H:%M:%S.%f").timestamp()
            if address[-12:].lower() == pci:
                readings.append((moment, float(watts)))
    return readings


def joules_in(readings, begin, end):
    """With each reading held until the next. None unless the log covers the time."""
    if not readings or begin < readings[0][0] or end > readings[-1][0]:
        return None
    return sum(
        watts * max(min(until, end) - max(since, begin), 0)
        for (since, watts), (until, _) in zip(readings, readings[1:])
    )


def region_joules(readings, calls, window):
    """A region's energy, and how much of its neighbours' the window can have mixed in."""
    delay = window.lag_s + window.seconds / 2 + HALF_UPDATE_S
    parts = [joules_in(readings, begin + delay, end + delay) for begin, end in calls]
    if None in parts:
        return None, None
    swing = max(watts for _, watts in readings) - min(watts for _, watts in readings)
    return sum(parts), len(calls) * swing * window.seconds / 4


def misfit(xs, ys):
    """Of the best rising straight line."""
    mean_x, mean_y = sum(xs) / len(xs), sum(ys) / len(ys)
    xx = sum((x - mean_x) ** 2 for x in xs)
    yy = sum((y - mean_y) ** 2 for y in ys)
    xy = sum((x - mean_x) * (y - mean_y) for x, y in zip(xs, ys))
    return 1 - xy * xy / (xx * yy) if xy > 0 else 1


def fit_window(readings, busy):
    """
    The window over which the share of busy time best explains the readings, with the range of those
    that do nearly as well. It includes the time that the card takes to follow its load. None if the
    readings do not follow the load, or very different windows fit.
    """
    changes = [now for before, now in zip(readings, readings[1:]) if now[1] != before[1]]
    changes = [(moment, watts) for moment, watts in changes if moment > busy[0][0]]
    if len(changes) < 10:
        return None
    begins = [begin for begin, _ in busy]
    totals = [0, *itertools.accumulate(end - begin for begin, end in busy)]

    def busy_until(moment):
        count = bisect.bisect(begins, moment)
        return totals[count] - max(busy[count - 1][1] - moment, 0) if count else 0

    def try_window(seconds, lag):
        shares = [busy_until(at - lag) - busy_until(at - lag - seconds) for at, _ in changes]
        return misfit(shares, [watts for _, watts in changes]), seconds, lag

    fits = [min(try_window(seconds, lag) for lag in LAGS_S) for seconds in WINDOWS_S]
    least, seconds, lag = min(fits)
    plausible = [each for value, each, _ in fits if value <= 1.5 * least + 0.002]
    if least > WORST_MISFIT or plausible[-1] == WINDOWS_S[-1]:
        return None
    return Window(seconds, lag, plausible[0], plausible[-1])
