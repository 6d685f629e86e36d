"""What `gpuwatt db` must do on every engine. A subclass gives the fixture `sql`."""

from pytest import approx

import gwr
from pages import HOSTILE
from runs import call, steady, store
from workloads import dispatch, workload

TABLES = [
    "entries",
    "runs",
    "devices",
    "regions",
    "workloads",
    "kernels",
    "metrics",
    "warnings",
    "counts",
]
SINCE_VERSION_2 = {
    "runs": "own_energy_j own_co2_g own_cost",
    "devices": "own_j others_j unused_j share_basis",
    "regions": "own_energy_j energy_per_call_j",
}


def a_run(rig, folder="run", watts=100, **run):
    return store(rig.folder / folder, steady(watts, marks=call("step", 2, 5), **run))


def a_workload(rig, name="copy(int)"):
    launches = [
        dispatch(name, 3000, TCC_HIT_sum=30, TCC_MISS_sum=10),
        dispatch("small", 1000, TCC_HIT_sum=0, TCC_MISS_sum=60),
    ]
    return workload(rig.folder / "w", launches)


def names(rig, *flags):
    return [
        (each["team"], each["name"], each["run_id"])
        for each in rig.json("db", "list", *flags)["entries"]
    ]


class OnEveryEngine:
    def test_a_run_has_its_totals_devices_and_regions(self, rig, sql):
        rig.call(
            "db", "import", a_run(rig, started_ns=1_700_000_000_123_000_000), "--price", "3600"
        )
        assert sql(
            "SELECT energy_j, duration_s, cost FROM runs WHERE complete AND NOT simulated"
        ) == [(1000, 10, 1)]
        assert sql(
            "SELECT e.name, r.name, calls, energy_j FROM regions r JOIN entries e USING (entry_id)"
        ) == [("job", "step", 1, 300)]
        shown = rig.json("db", "show", "job")
        assert (shown["started_at"], shown["complete"]) == ("2023-11-14T22:13:20.123Z", True)
        assert [
            (each["device"], each["energy_j"], each["peak_memory_bytes"])
            for each in shown["devices"]
        ] == [("gpu0", 1000, None)]
        assert "1.00 kJ" in rig.call("db", "show", "job").stdout

    def test_a_run_has_its_shares_and_counts(self, rig, sql):
        uses = [gwr.use(second, "time", 0.2, 0.8) for second in range(1, 11)]
        rig.call("db", "import", a_run(rig, more=[gwr.counts((3, "tokens", 50, 1)), *uses]))
        assert sql("SELECT own_energy_j FROM runs") == [(250,)]
        assert sql("SELECT own_j, others_j, share_basis FROM devices") == [
            (250, 750, "process time")
        ]
        assert sql("SELECT own_energy_j, energy_per_call_j FROM regions") == [(75, 300)]
        rows = sql("SELECT region, name, total, energy_per_unit_j FROM counts")
        assert set(rows) == {(None, "tokens", 50, 20), ("step", "tokens", 50, 6)}

    def test_the_first_schema_is_read_as_it_is_and_migrated_by_an_import(self, rig, sql):
        rig.call("db", "import", a_run(rig))
        sql("DROP TABLE counts")
        for table, columns in SINCE_VERSION_2.items():
            for column in columns.split():
                sql(f"ALTER TABLE {table} DROP COLUMN {column}")
        sql("UPDATE gpuwatt_schema SET version = 1")
        shown = rig.json("db", "show", "job")
        assert (shown["energy_j"], shown["own_energy_j"], shown["counts"]) == (1000, None, [])
        assert sql("SELECT version FROM gpuwatt_schema") == [(1,)]
        rig.call("db", "import", a_run(rig, "later", name="later"))
        assert sql("SELECT version FROM gpuwatt_schema") == [(2,)]
        assert rig.json("db", "show", "job") == shown

    def test_a_workload_has_metrics_in_all_and_for_each_kernel(self, rig, sql):
        rig.call("db", "import", a_workload(rig))
        assert sql("SELECT kernel_rank, short_name, total_ns FROM kernels ORDER BY 1") == [
            (0, "copy", 3000),
            (1, "small", 1000),
        ]
        hits = "SELECT COALESCE(kernel_rank, -1), value FROM metrics WHERE name = 'l2.hit_rate'"
        assert sorted(sql(hits)) == [(-1, approx(30)), (0, 75), (1, 0)]
        [(note,)] = sql("SELECT note FROM metrics WHERE name = 'lds.latency' AND value IS NULL")
        assert note == "needs SQ_INST_LEVEL_LDS_ACCUM"

    def test_an_import_can_be_repeated(self, rig, sql):
        counts = []
        for _ in range(2):
            rig.call("db", "import", a_run(rig), a_workload(rig))
            counts.append([sql(f"SELECT COUNT(*), MAX(entry_id) FROM {table}") for table in TABLES])
        assert counts[0] == counts[1]

    def test_a_failed_import_leaves_nothing_and_replaces_no_other_run(self, rig, sql):
        rig.call("db", "import", a_run(rig, started_ns=1))
        other = a_run(rig, "other", 200, started_ns=2)
        assert (
            "another entry 'job'"
            in rig.call("db", "import", a_workload(rig), other, expect=1).stderr
        )
        assert "cannot read" in rig.call("db", "import", "w", "missing", expect=1).stderr
        assert sql("SELECT (SELECT COUNT(*) FROM metrics), energy_j FROM runs") == [(0, 1000)]
        rig.call("db", "import", other, "--run-id", "2")
        assert rig.json("db", "show", "job")["energy_j"] == 2000

    def test_a_part_of_a_run_does_not_replace_the_whole(self, rig, sql):
        whole = store(rig.folder / "run", *[steady(hostname=name) for name in "ab"])
        shorter = store(rig.folder / "cut", *[steady(seconds=5, hostname=name) for name in "ab"])
        rig.call("db", "import", shorter, whole)
        for part in (whole / "0.gwr", shorter):
            assert "holds more" in rig.call("db", "import", part, expect=1).stderr
        rig.call("db", "remove", "job", "-o", "no/such/folder", expect=1)
        assert sql("SELECT energy_j FROM runs") == [(2000,)]

    def test_parallel_imports_into_a_new_database(self, rig, sql):
        folder = a_workload(rig)
        imports = [rig.start("db", "import", folder, "--name", f"n{i % 6}") for i in range(12)]
        assert [(each.communicate()[1], each.returncode) for each in imports] == [("", 0)] * 12
        assert sql("SELECT COUNT(*), COUNT(DISTINCT entry_id) FROM kernels") == [(12, 6)]

    def test_teams_are_kept_apart_and_remove_takes_only_what_is_named(self, rig, sql):
        for run_id in "12":
            a_run(rig, f"results/{run_id}", run_id=run_id)
        for team in "ab":
            rig.call("db", "import", "results", "--team", team)
        assert "no entry 'job'" in rig.call("db", "remove", "job", expect=1).stderr
        assert "2 entries" in rig.call("db", "remove", "job", "--team", "a", expect=2).stderr
        rig.call("db", "remove", "job", "--team", "a", "--run-id", "1")
        assert names(rig) == [("a", "job", "2"), ("b", "job", "1"), ("b", "job", "2")]
        rig.call("db", "remove", "job", "--team", "b", "--all")
        assert names(rig, "--team", "b") == []
        assert sql("SELECT COUNT(*) FROM regions") == [(1,)]

    def test_names_stay_text(self, rig, sql):
        text = HOSTILE + "'); DROP TABLE runs; -- $1 %s \\"
        run = store(rig.folder / "run", steady(hostname=text, marks=call(text, 1, 2), name=text))
        rig.call("db", "import", run, "--team", text)
        rig.call("db", "import", a_workload(rig, text), "--name", "bad \udcff byte")
        for column in [
            "name FROM regions",
            "hostname FROM devices",
            "name FROM kernels",
            "team FROM entries",
        ]:
            assert (text,) in sql(f"SELECT {column}")
        assert rig.json("db", "show", "bad \udcff byte")["name"] == "bad \ufffd byte"
        rig.call("db", "remove", text, "--team", text)
        assert sql("SELECT COUNT(*) FROM runs") == [(0,)]

    def test_a_later_schema_is_read_and_not_written(self, rig, sql):
        rig.call("db", "import", a_run(rig))
        sql("UPDATE gpuwatt_schema SET version = 3")
        sql("ALTER TABLE runs ADD COLUMN novelty TEXT")
        assert rig.json("db", "show", "job")["energy_j"] == 1000
        assert "version 3" in rig.call("db", "import", "run", expect=1).stderr

    def test_tables_of_somebody_elses_are_left_alone(self, rig, sql):
        sql("CREATE TABLE kernels (theirs TEXT)")
        assert "already exists" in rig.call("db", "import", a_run(rig), expect=1).stderr
        assert "nothing has been imported" in rig.call("db", "list", expect=1).stderr
