"""The ROCm SMI source with the system's real library, on real captures mounted over /sys."""

import ctypes.util
import json
import subprocess

import pytest

from machines import ready_for_rocm_smi
from rig import GPUWATT, by_id, unpack

pytestmark = pytest.mark.peers
MOUNT_AND_RUN = 'mount --bind "$0/sys" /sys && mount -t tmpfs none /dev/shm && exec "$@"'
COMPARED = [
    "power_w",
    "power_limit_w",
    "utilization_pct",
    "memory_used_bytes",
    "memory_total_bytes",
]
COMPARED += ["temperature_c", "temperature_hotspot_c", "fan_pct", "fan_rpm"]


@pytest.fixture
def in_namespace(rig):
    if not ctypes.util.find_library("rocm_smi64"):
        pytest.skip("librocm_smi64 is not installed")
    (rig.root / "sys").mkdir()
    start = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", MOUNT_AND_RUN, rig.root]
    trial = subprocess.run([*start, "true"], capture_output=True, text=True)
    if trial.returncode != 0:
        pytest.skip(f"no mount namespace here: {trial.stderr.strip()}")
    return start


# This release of the library needs a card0.
@pytest.mark.parametrize("capture", ["rx580", "vega56", "rx6900xt"])
def test_it_agrees_with_our_own_reading_of_the_files(shared, rig, in_namespace, capture):
    unpack(shared, f"sysfs/{capture}", rig.root)
    ours = rig.devices()["gpu0"]
    ready_for_rocm_smi(rig, ours["pci"])
    del rig.env["GPUWATT_SYSROOT"]

    command = [*in_namespace, GPUWATT, "status", "--json", "--sources", "rocmsmi"]
    [theirs] = by_id(json.loads(subprocess.check_output(command, **rig.options()))).values()
    assert (theirs["source"], theirs["pci"], theirs["uuid"]) == (
        "rocmsmi",
        ours["pci"],
        ours["uuid"],
    )
    assert theirs["name"]
    assert theirs["driver_version"]
    assert {key: theirs["metrics"][key] for key in COMPARED} == {
        key: ours["metrics"][key] for key in COMPARED
    }
