"""A job that moves made-up energy counters itself, so that its true energy is known exactly."""

import ast
import os
import sys
import time

STEPS_A_SECOND = 100

phases, shares, wrap = ast.literal_eval(sys.argv[1])
files = {os.open(path, os.O_RDWR): share for path, share in shares.items()}
firsts = {file: int(os.pread(file, 32, 0)) for file in files}
microjoules = 0
for seconds, watts in phases:
    for _ in range(round(seconds * STEPS_A_SECOND)):
        time.sleep(1 / STEPS_A_SECOND)
        microjoules += watts * 1e6 / STEPS_A_SECOND
        for file, share in files.items():
            os.pwrite(file, b"%020d\n" % ((firsts[file] + round(share * microjoules)) % wrap), 0)
