"""Runs its arguments within one window of Zeus's monitor."""

import subprocess
import sys

from zeus.monitor import ZeusMonitor

if __name__ == "__main__":
    monitor = ZeusMonitor(cpu_indices=[], sync_execution_with="torch")
    monitor.begin_window("job", sync_execution=False)
    subprocess.run(sys.argv[1:], check=True)
    print(monitor.end_window("job", sync_execution=False).total_energy)
