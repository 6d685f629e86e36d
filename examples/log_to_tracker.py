"""Logs each GPU's readings, and then the run's totals, to an experiment tracker."""

import json
import time

import gpuwatt


def log(metrics: dict[str, float]) -> None:
    """Put your tracker's call here, such as wandb.log or mlflow.log_metrics."""
    print(json.dumps(metrics))


def log_sample(snapshot: gpuwatt.Snapshot) -> None:
    readings = {
        f"{gpu.id}/{metric}": gpu.metrics[metric]
        for gpu in snapshot.gpus
        for metric in ("power_w", "utilization_pct", "memory_used_bytes")
    }
    log({name: value for name, value in readings.items() if value is not None})


def log_run(run: gpuwatt.Run) -> None:
    if run.energy_j is not None:
        log({"energy_j": run.energy_j, "co2_g": run.co2_g})


@gpuwatt.record(on_finish=log_run, quiet=True)
def main() -> None:
    with gpuwatt.Monitor(log_sample, period=0.2):
        time.sleep(0.5)


if __name__ == "__main__":
    main()
