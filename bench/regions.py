"""Prints the microseconds that a region takes, and an empty context manager."""

import statistics
import time
import timeit

CALLS = 20_000


def microseconds(statement: str) -> float:
    time.sleep(0.05)  # so that the recorder keeps up
    setup = "import gpuwatt; from contextlib import nullcontext"
    return 1e6 * timeit.timeit(f"with {statement}: pass", setup, number=CALLS) / CALLS


rounds = [
    (microseconds("gpuwatt.region('step')"), microseconds("nullcontext()")) for _ in range(21)
]
print(*map(statistics.median, zip(*rounds)))
