"""Plays a card's sensor values past the recorder's logic in injected time, and gives the report."""

import csv
import subprocess
from bisect import bisect_right
from itertools import accumulate

from rig import BUILD

NO_COUNTER = -1
FIRST_JOULES = 1e6


def card(rig, architecture, name, has_instant):
    """Has the test NVML describe the card, from which its sensors' models follow."""
    fields = {"instant_mw": 100_000} if has_instant else {}
    rig.nvidia({"name": name, "architecture": architecture, "power_mw": 100_000, **fields})


def play(rig, values, calls, stop_ms, period_ms=100, call_us=10, drain_us=0):
    """`values` holds (ms, watts, instant watts, joules), and `calls` (name, begin ms, end ms)."""
    names = list(dict.fromkeys(name for name, _, _ in calls))
    edges = [(begin, "begin", name) for name, begin, _ in calls]
    edges += [(end, "end", name) for name, _, end in calls]
    edges.sort(key=lambda edge: (edge[0], edge[1] == "begin"))
    lines = ["value " + " ".join(map(str, value)) for value in values]
    lines += [f"{kind} {ms} {names.index(name)}" for ms, kind, name in edges]
    with open(rig.folder / "trace.gwr", "wb") as recording:
        subprocess.run(
            [BUILD / "tests/play_trace", *map(str, (period_ms, call_us, drain_us))],
            input="\n".join([*lines, f"stop {stop_ms}", ""]).encode(),
            stdout=recording,
            env=rig.env,
            check=True,
        )
    report = rig.json("report", "trace.gwr")
    for region in report["regions"]:
        region["name"] = names[int(region["name"])]
    return report


def sense(watts, update_ms, window_ms, instant_ms=None, phase_ms=0, noise=lambda: 0):
    """The values of ideal sensors, with a counter, on a card that draws watts[ms]."""
    totals = [0, *accumulate(watts)]

    def mean(end, length):
        begin = max(end - length, 0)
        return (totals[end] - totals[begin]) / (end - begin) + noise()

    times = [1, *range(phase_ms + 2, len(totals), update_ms)]
    return [
        (t, mean(t, window_ms), mean(t, instant_ms or window_ms), FIRST_JOULES + totals[t] / 1e3)
        for t in times
    ]


def true_joules(watts, calls, name):
    """What the region used, where `watts` has the power of each millisecond."""
    return sum(sum(watts[round(b) : round(e)]) for n, b, e in calls if n == name) / 1e3


class MeteredRun:
    """A real card's log beside an external meter's, in the corpus's layout."""

    def __init__(self, folder):
        architecture, self.name = (folder / "card.txt").read_text().strip().split(" ", 1)
        self.architecture = int(architecture)
        self.rows = self.table(folder / "driver.csv")
        self.watts = [row[1] for row in self.table(folder / "meter.csv")]
        self.loads = self.table(folder / "load.csv")
        self.has_instant = all(row[2] for row in self.rows)

    @staticmethod
    def table(path):
        with open(path) as file:
            return [[float(cell or 0) for cell in row] for row in list(csv.reader(file))[1:]]

    def calls(self):
        """The phases of a wave, or the second on each side of a step's end and its first second."""
        if len(self.loads) > 1:
            rests = [("rest", a[1], b[0]) for a, b in zip(self.loads, self.loads[1:])]
            return [("load", *load) for load in self.loads] + rests
        [(begin, end)] = self.loads
        return [
            ("first", begin, begin + 1000),
            ("load", begin + 1000, end),
            ("after", end, end + 1000),
        ]

    def values(self, has_counter):
        """No counter was logged, so one is simulated from the finest power that was."""
        rows = [(ms, watts, instant or watts) for ms, watts, instant, _ in self.rows]
        gains = (a[2] * (b[0] - a[0]) / 1e3 for a, b in zip(rows, rows[1:]))
        totals = accumulate(gains, initial=FIRST_JOULES)
        return [(*row, joules if has_counter else NO_COUNTER) for row, joules in zip(rows, totals)]

    def play(self, rig, start_ms=0, has_counter=False, **options):
        """The report of a job that starts at `start_ms` of the log, which moves every poll."""
        values = [(ms - start_ms, *rest) for ms, *rest in self.values(has_counter)]
        first = max(bisect_right(values, (0,)) - 1, 0)
        calls = [(name, begin - start_ms, end - start_ms) for name, begin, end in self.calls()]
        card(rig, self.architecture, self.name, self.has_instant)
        return play(rig, values[first:], calls, len(self.watts) - 100 - start_ms, **options)
