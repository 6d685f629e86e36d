"""
Each folder here is of a release: what it offered, and what it stored. None is ever changed.

For a new release, write its list with GPUWATT_RELEASE=VERSION set, and add a run and a database.
Then append their lines to SHA256SUMS.
"""

import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest import approx

import interfaces

HERE = Path(__file__).parent
RELEASES = pytest.mark.parametrize(
    "release", sorted(HERE.glob("[0-9]*")), ids=lambda path: path.name
)


def test_no_file_of_a_release_has_changed():
    """A rename across the project would otherwise rewrite the promise along with the code."""
    files = [path for path in HERE.glob("[0-9]*/**/*") if path.is_file()]
    sums = {
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(HERE)}"
        for path in files
    }
    assert sums == set((HERE / "SHA256SUMS").read_text().splitlines())


@pytest.mark.python
def test_all_that_a_release_offered_is_still_there(rig):
    interfaces.add_devices(rig)
    parts = [
        interfaces.of_the_package,
        interfaces.of_the_flags,
        interfaces.of_the_outputs,
        interfaces.of_the_fleet,
        interfaces.of_the_server,
    ]
    offered = {*interfaces.of_the_library(), *(line for part in parts for line in part(rig))}
    if "GPUWATT_RELEASE" in os.environ:
        with open(HERE / os.environ["GPUWATT_RELEASE"] / "interfaces.txt", "x") as file:
            file.writelines(f"{line}\n" for line in sorted(offered))
    promised = {
        line for path in HERE.glob("*/interfaces.txt") for line in path.read_text().splitlines()
    }
    assert len(promised) > 1000
    assert promised - offered == set()


def test_the_library_exports_what_its_header_declares_and_no_more():
    lines = list(interfaces.of_the_library())
    exported = {line.split()[1].split("@")[0] for line in lines if line.startswith("symbol")}
    declared = [line for line in lines if line.startswith("declaration") and "typedef" not in line]
    assert exported == {line.split("(")[0].replace("*", " ").split()[-1] for line in declared}


def assert_holds(now, then, path=""):
    """Keys may have been added. Sentences are no promise."""
    if isinstance(then, dict):
        for key in set(then) - {"warnings", "findings", "notes", "sources", "path"}:
            assert_holds(now[key], then[key], f"{path}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for ours, theirs in zip(now, then):
            assert_holds(ours, theirs, path)
    else:
        assert now == approx(then), path


@RELEASES
def test_its_recordings_give_the_same_report(rig, release):
    assert_holds(
        rig.json("report", release / "run"), json.loads((release / "report.json").read_text())
    )


@RELEASES
def test_its_database_opens_whole_and_takes_more(rig, release):
    shutil.copy(release / "gpuwatt.db", rig.folder)

    def rows(path, columns_of):
        with (
            closing(sqlite3.connect(f"file:{columns_of}?mode=ro", uri=True)) as old,
            closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as new,
        ):
            for (table,) in old.execute(
                "SELECT name FROM sqlite_master WHERE name != 'gpuwatt_schema' AND type = 'table'"
            ):
                columns = ", ".join(row[1] for row in old.execute(f"PRAGMA table_info({table})"))
                yield from new.execute(f"SELECT {columns} FROM {table}")

    shown = rig.json("db", "show", "train")
    assert shown["energy_j"] == approx(
        json.loads((release / "report.json").read_text())["energy_j"]
    )
    assert rig.json("db", "show", "tiny")["kernels"][0]["limited_by"] == "memory bandwidth"
    rig.call("db", "import", release / "run", "--team", "later")
    stored = release / "gpuwatt.db"
    assert set(rows(stored, stored)) < set(rows(rig.folder / "gpuwatt.db", stored))
