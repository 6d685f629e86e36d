"""A training loop with regions. It records itself, so `python train_with_regions.py` is enough."""

import time
from collections.abc import Iterator

import gpuwatt


# With PyTorch, add sync=torch.cuda.synchronize to each region.
@gpuwatt.region("load")
def batches(count: int) -> Iterator[int]:
    for batch in range(count):
        time.sleep(0.01)
        yield batch


def print_cost_of_a_step(run: gpuwatt.Run) -> None:
    for region in run.regions:
        if region["name"] == "step" and region["energy_j"] is not None:
            print(f"{region['energy_j'] / region['calls']:.1f} J a step")


@gpuwatt.record(name="train", on_finish=print_cost_of_a_step)
def main() -> None:
    for _epoch in range(2):
        with gpuwatt.region("epoch"):
            for _batch in batches(5):
                with gpuwatt.region("step"):
                    time.sleep(0.05)


if __name__ == "__main__":
    main()
