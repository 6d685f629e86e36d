"""The load of load.cu, with the same input and output, as matrix products in PyTorch."""

import sys
import time

import torch

matrix = torch.randn(4096, 4096, device="cuda")


def stay_busy(seconds):
    end = time.monotonic() + seconds
    while True:
        torch.mm(matrix, matrix)
        torch.cuda.synchronize()
        if time.monotonic() >= end:
            return


if len(sys.argv) > 1:
    stay_busy(0)
else:
    for line in sys.stdin:
        stay_busy(float(line))
        print("done", flush=True)
