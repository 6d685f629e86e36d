"""What `analyze` works out, and how it is chosen and shown."""

import os
import random

import pytest
from pytest import approx

from rig import PROJECT
from workloads import MI200, MI300, Analysis, dispatch, rows_of, workload, write_csv

EXAMPLE = PROJECT / "examples/synthetic-workload"


@pytest.fixture
def analyse(rig):
    def call(dispatches, *flags, system=MI200, **levels):
        return Analysis(rig, workload(rig.folder / "w", dispatches, system, **levels), *flags)

    return call


def hits(hit, miss, name="copy", **rest):
    return dispatch(name, TCC_HIT_sum=hit, TCC_MISS_sum=miss, **rest)


def test_overall_comes_first_and_weighs_by_the_counters(analyse):
    result = analyse([hits(900, 100), hits(1, 9), hits(0, 0)], "-m", "17.3.7")
    assert [row["column"] for row in result.rows] == ["overall", "avg", "min", "max"]
    assert [float(row["value"]) for row in result.rows] == approx([100 * 901 / 1010, 50, 10, 90])


def test_times_are_exact_beyond_a_doubles_digits(analyse):
    result = analyse([dispatch(ns=1001), dispatch(ns=1003), dispatch(ns=1011)])
    assert [result["0.1.0", name] for name in ("sum", "mean", "median")] == [3015, 1005, 1003]


@pytest.mark.parametrize(
    ("norm", "value", "unit"),
    [
        ("per_wave", 5, "requests/wave"),
        ("per_cycle", 0.05, "requests/cycle"),
        ("per_second", 5e7, "requests/s"),
        ("per_kernel", 5000, "requests/dispatch"),
    ],
)
def test_normalisations(analyse, norm, value, unit):
    result = analyse([hits(5000, 1)] * 2, "--norm", norm)
    assert (result["l2.hits"], result.row("l2.hits")["unit"]) == (approx(value), unit)


def test_without_a_count_of_waves_the_grid_gives_it(analyse):
    result = analyse([hits(6000, 1, SQ_WAVES=None, Grid_Size=9600, Workgroup_Size=96)])
    assert result["l2.hits"] == 30
    assert "grid" in result.row("l2.hits")["note"]


def test_a_gemm_counts_every_flop(analyse):
    gemm = dispatch(ns=2_000_000, SQ_INSTS_VALU_MFMA_MOPS_BF16=2 * 8192**3 // 512)
    result = analyse([gemm], "--norm", "per_kernel", system={**MI300, "cu_per_gpu": 304})
    assert result["ops.bf16"] == 2 * 8192**3
    assert result["2.1.2", "peak"] == 2048 * 304


def test_occupancy_takes_its_cycles_from_the_pass_of_its_integral(analyse):
    own_pass = dispatch(GRBM_GUI_ACTIVE=50_000, SQ_ACCUM_PREV_HIRES=80_000_000)
    main = dispatch(SQ_BUSY_CU_CYCLES=10_000_000, SQ_ACCUM_PREV_HIRES=7)
    result = analyse([main], SQ_LEVEL_WAVES=[own_pass])
    assert result["2.1.15", "avg"] == result["7.2.7", "avg"] == 1600
    assert result["2.1.15", "pct_of_peak"] == result["occupancy.achieved"] == 50
    assert result["3.1.0", "value"] == 16


def test_the_charts_instruction_latency_is_from_its_own_integral(analyse):
    own_pass = dispatch(SQ_IFETCH=200, SQ_ACCUM_PREV_HIRES=8000)
    result = analyse([dispatch(SQ_ACCUM_PREV_HIRES=7, SQ_IFETCH=1)], SQ_IFETCH_LEVEL=[own_pass])
    assert result["3.1.39", "value"] == result["2.1.30", "avg"] == 40


def channels(count, misses):
    counters = {f"TCC_HIT[{i}]": 10 for i in range(count)}
    return dispatch(**counters, **{f"TCC_MISS[{i}]": misses.get(i, 0) for i in range(count)})


@pytest.mark.parametrize(("system", "count"), [(MI200, 32), (MI300, 128)])
def test_the_hit_rate_of_channels_covers_every_one(analyse, system, count):
    rows = [channels(count, {29: 10 * count}), channels(count, {count - 1: 30 * count})]
    result = analyse(rows, "-m", "18.1", system=system)
    assert [result["18.1.0", name] for name in ("avg", "min", "max")] == [37.5, 25, 50]
    assert result["18.1.0", "std_dev"] == approx(12.5 * 2**0.5)


def test_quartiles_interpolate(analyse):
    rows = [channels(2, {1: misses}) for misses in (0, 10, 30, 90)]
    result = analyse(rows, "-m", "18.2")
    assert [result["18.2.1", name] for name in ("q1", "median", "q3")] == [21.25, 37.5, 62.5]


def test_an_instruction_fetch_is_64_bytes_on_gfx906_too(analyse):
    system = {**MI200, "gpu_arch": "gfx906"}
    result = analyse([dispatch(SQC_ICACHE_REQ=500_000)], system=system)
    assert [result["2.1.29", name] for name in ("avg", "peak", "pct_of_peak")] == [320, 3200, 10]


def test_an_empty_cell_names_its_counter(analyse):
    row = analyse([dispatch(TCC_HIT_sum=1)]).row("l2.hit_rate")
    assert (row["value"], row["note"]) == ("", "needs TCC_MISS_sum")


def test_ceilings_are_measured_or_labelled_as_theory(rig, analyse):
    write_csv(rig.folder / "w/roofline.csv", [{"device": 0, "HBMBw": 1388.5, "L2Bw": 5018}])
    result = analyse([dispatch()])
    assert (result["ceiling.hbm"], result.row("ceiling.hbm")["note"]) == (1388.5, "")
    assert (result["ceiling.f32"], result.row("ceiling.f32")["note"]) == (12800, "theoretical")


def test_an_mi100_has_theoretical_ceilings_and_a_reason_for_no_point(analyse):
    result = analyse([dispatch()], system={**MI200, "gpu_arch": "gfx908"})
    assert result.row("ceiling.hbm")["note"] == "theoretical"
    assert result.row("ceiling.mfma_f64")["note"] == "not on this chip"
    assert result.row("4.ai.0", "performance")["note"].startswith("needs SQ_INSTS_VALU")


TRAFFIC = dict.fromkeys(["TCC_EA_RDREQ_32B_sum", "TCC_EA_WRREQ_sum", "TCC_EA_WRREQ_64B_sum"], 0)


def test_an_integer_kernel_has_a_roofline_point(analyse):
    work = {"SQ_INSTS_VALU_INT32": 2000, "SQ_INSTS_VALU_INT64": 0, "SQ_INSTS_VALU_MFMA_MOPS_I8": 0}
    result = analyse([dispatch(**work, **TRAFFIC, TCC_EA_RDREQ_sum=1000)])
    assert (result["4.ai.0", "int_rate"], result["4.ai.0", "int_ai_hbm"]) == (1.28, 2)


ABA = [
    dispatch("a(int)", 1000, Dispatch_ID=5),
    dispatch("b<1>", 9000, Dispatch_ID=7, GPU_ID=3),
    dispatch("a(int)", 2000, Dispatch_ID=6),
]


@pytest.mark.parametrize(
    ("flags", "times"),
    [
        (["--kernel", "a", "--ordinal", "2"], {"a(int)": "2000"}),
        (["--kernel", "a(int)"], {"a(int)": "3000"}),
        (["--kernel", "^b", "--kernel", "nothing"], {"b<1>": "9000"}),
        (["--kernel-rank", "1", "--dispatch", "6-7"], {"a(int)": "2000"}),
        (["--kernel", "a", "--dispatch", "6,7"], {"a(int)": "2000"}),
        (["--dispatch", "6-"], {"b<1>": "9000", "a(int)": "2000"}),
        (["--gpu-id", "2"], {"a(int)": "3000"}),
    ],
)
def test_filters(analyse, flags, times):
    assert analyse(ABA, *flags).kernels("sum") == times


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--dispatch", "0"], 1, "none of the 3 dispatches"),
        (["--dispatch", "> 3"], 2, "--dispatch"),
        (["--dispatch", "9-2"], 2, "--dispatch"),
        (["--metrics", "l2.hitrate"], 2, "Did you mean l2.hit_rate?"),
        (["--metrics", "42"], 2, "--list-metrics"),
        (["--set", "num_xdc=8"], 2, "Did you mean num_xcd?"),
        (["--set", "num_xcd=many"], 2, "not a number"),
        (["--node", "n9"], 1, "no subfolder 'n9'"),
    ],
)
def test_wrong_selections(rig, flags, status, words):
    folder = workload(rig.folder / "w", ABA)
    assert words in rig.call("analyze", folder, *flags, expect=status).stderr


def test_every_dispatch_can_be_exported(rig):
    rows = [hits(1, 3, "a"), hits(1, 1, "b"), hits(3, 1, "a")]
    flags = [workload(rig.folder / "w", rows), "-m", "l2.hit_rate", "--format", "csv", "--by"]
    rates = {
        by: [row["l2.hit_rate"] for row in rows_of(rig.call("analyze", *flags, by).stdout)]
        for by in ("dispatch", "kernel")
    }
    assert rates == {"dispatch": ["25", "50", "75"], "kernel": ["50", "50"]}


def test_comparison_pairs_kernels_by_name_and_gives_no_change_from_zero(rig):
    first = workload(rig.folder / "a", [hits(0, 5, "x.kd", ns=9000), hits(0, 5, "y.kd", ns=1000)])
    second = workload(rig.folder / "b", [hits(5, 5, "x", ns=4500), hits(5, 5, "y", ns=8000)])
    rows = [row for row in Analysis(rig, first, second).rows if row["path"] == str(second)]
    sums = {row["metric"]: row["change_pct"] for row in rows if row["column"] == "sum"}
    assert sums == {"x": "-50", "y": "700"}
    assert {row["change_pct"] for row in rows if row["name"] == "l2.hits"} == {""}
    lines = [line.split() for line in rig.call("analyze", first, second).stdout.splitlines()]
    assert ["x", "9.00", "us", "4.50", "us", "-50.0", "%"] in lines


def test_the_first_screen_fits_one(rig):
    done = rig.call("analyze", EXAMPLE)
    lines = done.stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "synthetic" in lines[0] and done.stderr == ""
    assert done.stdout in (PROJECT / "README.md").read_text()


def test_all_prints_every_panel(rig):
    text = rig.call("analyze", EXAMPLE, "--all").stdout
    panels = {line.split(".")[0] for line in text.splitlines() if line[:1].isdigit()}
    assert panels >= {str(panel) for panel in (*range(8), *range(10, 19))}
    assert "+-- vector L1" in text


def test_names_are_demangled_shortened_and_safe(rig):
    names = ["_Z4axpyIfEvPT_.kd", "void ns::(anonymous namespace)::k<3>(int)", "=1+\x1b[2J|x"]
    folder = workload(rig.folder / "w", [dispatch(name) for name in names])
    text = rig.call("analyze", folder).stdout
    assert " axpy<float> " in text and " k<3> " in text and "\x1b" not in text
    assert "void axpy<float>(float*)" in rig.call("analyze", folder, "--full-names").stdout
    assert r"\|x" in rig.call("analyze", folder, "--format", "markdown").stdout
    assert any(name.startswith("'=1+") for name in Analysis(rig, folder).kernels())
    assert len(Analysis(rig, folder, "--kernel", "axpy<float>").kernels()) == 1


def test_names_that_differ_only_at_the_end_stay_apart(rig):
    names = [f"__omp_offloading_32_6b6b{'_' * 60}main_l{line}" for line in (18, 25)]
    folder = workload(rig.folder / "w", [dispatch(name) for name in names])
    text = rig.call("analyze", folder, "--list-kernels").stdout
    assert "main_l18" in text and "main_l25" in text


def test_time_units_and_decimals(rig):
    folder = workload(rig.folder / "w", [dispatch(ns=1_234_567)])
    assert "1234.567 us" in rig.call("analyze", folder, "--time-unit=us", "--decimals=3").stdout


def test_explain_and_the_list_of_metrics(rig):
    folder = workload(rig.folder / "w", [hits(900, 100)])
    words = rig.call("analyze", folder, "--explain", "l2.hit_rate").stdout.split()
    assert "share(l2.hits," in words and words[words.index("Overall") + 1] == "90.00,"
    assert "17.3.7" in rig.call("analyze", "--list-metrics").stdout


def test_json_has_the_verdicts_and_every_cell(rig):
    [result] = rig.json("analyze", EXAMPLE)["workloads"]
    assert len(result["results"]) == len(Analysis(rig, EXAMPLE).rows)
    assert result["kernels"][0]["limits"][0]["limit"] == "memory bandwidth"


def test_results_do_not_depend_on_the_number_of_cores(rig):
    chance = random.Random(1)
    rows = [channels(4, {1: chance.randrange(99)}) for _ in range(1000)]
    call = ["analyze", workload(rig.folder / "w", rows), "--format", "csv"]
    one_core = {min(os.sched_getaffinity(0))}
    alone = rig.call(*call, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert alone.stdout == rig.call(*call).stdout
    rates = [1000 / (10 + row["TCC_MISS[1]"]) for row in rows]
    assert Analysis(rig, rig.folder / "w")["18.2.1", "min"] == approx(min(rates))


@pytest.mark.parametrize(
    ("counters", "words"),
    [
        ({"ns": 0, "TCC_REQ_sum": 5}, "without timestamps"),
        ({"ns": 0, "Start_Timestamp": "1.6E+14", "End_Timestamp": "1.6E+14"}, "spreadsheet"),
        ({"Start_Timestamp": "1.33867422346919E+16"}, "spreadsheet"),
        ({"SQ_WAVES": 0}, "SQ_WAVES is 0"),
        ({"GRBM_GUI_ACTIVE": 900_000}, "a clock of 9.0 GHz"),
        ({"TCC_EA_RDREQ_sum": 5, "TCC_EA_RDREQ_32B_sum": 9}, "negative"),
        ({"TCC_REQ_sum": 9_000_000}, "l2.bandwidth: over peak"),
    ],
)
def test_bad_data_draws_a_warning_with_its_cause(rig, analyse, counters, words):
    result = analyse([dispatch(**counters)])
    first_screen = rig.call("analyze", rig.folder / "w").stderr
    for warnings in (result.warnings, first_screen):
        assert any(line.startswith("warning") and words in line for line in warnings.splitlines())
    assert not any("inf" in row["value"] or "nan" in row["value"] for row in result.rows)


def test_impossible_figures_are_marked_and_get_no_verdict(analyse):
    result = analyse([dispatch(TCC_REQ_sum=9_000_000)])
    assert result.row("l2.bandwidth")["note"] == "over peak"
    assert result.kernels("limit") == {"copy": ""}


def test_too_few_xcds_come_with_the_flags_that_mend_them(analyse):
    wrong = {**MI300, "num_xcd": 1, "total_l2_chan": 16, "max_mclk": 1500}
    rows = [dispatch(GRBM_GUI_ACTIVE=800_000)]
    flags = analyse(rows, system=wrong).warnings.split("with: ")[1].split()
    assert flags == ["--set", "num_xcd=8", "--set", "total_l2_chan=128", "--set", "hbm_bw=6144"]
    assert analyse(rows, *flags, system=wrong).warnings == ""


@pytest.mark.parametrize(
    ("system", "read_bytes"),
    [(MI200, 32 * 100 + 64 * 900), (MI300, 32 * 100 + 64 * 600 + 128 * 300)],
)
def test_reads_from_the_fabric_count_by_their_size(analyse, system, read_bytes):
    reads = {"TCC_EA_RDREQ_sum": 1000, "TCC_EA_RDREQ_32B_sum": 100, "TCC_BUBBLE_sum": 300}
    result = analyse([dispatch(ns=100, **reads)], "-m", "dram.read_bandwidth", system=system)
    assert result["dram.read_bandwidth"] == approx(read_bytes / 100)


def test_a_counter_that_one_kernel_lacks_has_a_note_that_says_so(rig):
    workload(rig.folder / "w", [dispatch("has", SQ_INSTS=8000), dispatch("lacks")])
    rows = Analysis(rig, "w", "-m", "counter.SQ_INSTS").rows
    assert {row["metric"]: (row["value"], row["note"]) for row in rows} == {
        "has": ("8000", ""),
        "lacks": ("", "its divisor is 0, or some dispatches lack its counters"),
    }


@pytest.mark.parametrize(
    ("system", "metric", "counter"),
    [
        (MI200, "fabric.read_latency", "TCC_EA_RDREQ_LEVEL_sum"),
        (MI300, "fabric.read_latency", "TCC_EA0_RDREQ_LEVEL_sum"),
        (MI300, "occupancy.waves", "SQ_LEVEL_WAVES_ACCUM"),
    ],
)
def test_a_note_spells_a_missing_counter_as_collectors_do(rig, system, metric, counter):
    workload(rig.folder / "w", [dispatch(SQ_LEVEL_WAVES=0)], system)
    assert Analysis(rig, "w", "-m", metric).row(metric)["note"] == f"needs {counter}"
