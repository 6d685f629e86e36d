"""Stands in for tests/hardware/load.cu. It notes in $BUSY_LOG when the test NVML's GPU is busy."""

import os
import sys
import time

for line in sys.stdin if len(sys.argv) == 1 else []:
    begin_ms = time.monotonic() * 1000
    with open(os.environ["BUSY_LOG"], "a") as log:
        print(round(begin_ms), round(begin_ms + float(line) * 1000), file=log)
    time.sleep(float(line))
    print("done", flush=True)
