"""
nvidia_smi.py IDLE_WATTS BUSY_WATTS WINDOW_MS: stands in for nvidia-smi's power log, of a GPU that
is busy as $BUSY_LOG says and whose reading updates every 100 ms. It runs until it is ended.
"""

import os
import sys
import time
from datetime import datetime
from pathlib import Path

idle_w, busy_w, window_ms = map(float, sys.argv[1:])
while True:
    now_ms = time.monotonic() * 1000 // 100 * 100
    spans = [
        map(int, line.split()) for line in Path(os.environ["BUSY_LOG"]).read_text().splitlines()
    ]
    busy_ms = sum(max(min(end, now_ms) - max(begin, now_ms - window_ms), 0) for begin, end in spans)
    # The last digit changes at each update, as a real reading's does.
    watts = idle_w + (busy_w - idle_w) * busy_ms / window_ms + now_ms % 200 / 1e4
    stamp = datetime.now().strftime("%Y/%m/%d %H:%M:%S.%f")[:-3]
    print(f"{stamp}, 00000000:01:00.0, {watts:.2f}", flush=True)
    print(f"{stamp}, 00000000:02:00.0, [N/A]", flush=True)
    time.sleep(0.01)
