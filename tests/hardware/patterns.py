"""Switches a load on and off. As a program, it is the job that `gpuwatt run` measures:

patterns.py GPUWATT SCALE LOAD...   prints when the GPU was busy and each region open, as JSON
"""

import contextlib
import itertools
import json
import subprocess
import sys
import threading
import time

# A pattern is a list of (seconds busy, seconds at rest). No length is a multiple of 100 ms, so that
# the edges fall at every point between two of a sensor's updates.
STEADY = [(0.5, 0)]
STEPS_AND_WAVE = [(1.53, 1.47), *[(0.23, 0.23)] * 4]
STEP_S = 3.03
WAVE_S = 0.137
WAVE_PERIODS = 15


class Load:
    """A running load.cu or torch_load.py. Entering waits until it has used the GPU once."""

    def __init__(self, command):
        self.command = command
        self.busy = []

    def __enter__(self):
        self.errors = open("load.errors", "w+")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.errors}
        self.process = subprocess.Popen(self.command, bufsize=0, **pipes)
        self.work(0)
        return self

    def __exit__(self, *_):
        self.process.communicate()
        self.errors.close()

    def work(self, seconds):
        began = time.time()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{seconds}\n".encode())
        if not self.process.stdout.readline():
            status = self.process.wait()
            self.errors.seek(0)
            raise subprocess.CalledProcessError(status, self.command, stderr=self.errors.read())
        self.busy.append((began, time.time()))


@contextlib.contextmanager
def playing(load, pattern):
    """Repeats the pattern in the background. If the load fails, leaving raises its error."""
    stop, errors = threading.Event(), []

    def play():
        try:
            for busy_s, rest_s in itertools.cycle(pattern):
                load.work(busy_s)
                if stop.wait(rest_s):
                    return
        except subprocess.CalledProcessError as error:
            errors.append(error)

    thread = threading.Thread(target=play)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    if errors:
        raise errors[0]


def play_with_regions(gpuwatt, scale, command):
    regions = {}

    @contextlib.contextmanager
    def region(name):
        subprocess.run([gpuwatt, "mark", "begin", name], check=True)
        began = time.time()
        yield
        regions.setdefault(name, []).append((began, time.time()))
        subprocess.run([gpuwatt, "mark", "end", name], check=True)

    with Load(command) as load:
        time.sleep(scale)
        with region("all"):
            for _ in range(2):
                with region("load"):
                    load.work(STEP_S * scale)
                with region("rest"):
                    time.sleep(STEP_S * scale)
            with region("wave"):
                for _ in range(max(round(WAVE_PERIODS * scale), 1)):
                    load.work(WAVE_S)
                    time.sleep(WAVE_S)
        time.sleep(scale)
    return {"busy": load.busy, "regions": regions}


if __name__ == "__main__":
    try:
        print(json.dumps(play_with_regions(sys.argv[1], float(sys.argv[2]), sys.argv[3:])))
    except subprocess.CalledProcessError as error:
        print(json.dumps({"error": error.stderr or str(error)}))
