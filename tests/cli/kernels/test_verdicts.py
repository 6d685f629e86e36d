"""What limits a kernel: each rule, and what must not be concluded."""

import pytest

from ncu import ELAPSED, details_page, launch, raw_page
from workloads import MI200, MI300, Analysis, dispatch, workload

ACTIVE = ".avg.pct_of_peak_sustained_active"
NO_TRAFFIC = dict.fromkeys(
    ["TCC_EA_RDREQ_sum", "TCC_EA_RDREQ_32B_sum", "TCC_EA_WRREQ_sum", "TCC_EA_WRREQ_64B_sum"], 0
)
AMD_IDLE = {
    **NO_TRAFFIC,
    "TCC_REQ_sum": 1000,
    "TCP_TOTAL_CACHE_ACCESSES_sum": 0,
    "SQ_LDS_IDX_ACTIVE": 0,
    "SQ_ACTIVE_INST_VALU": 0,
    "SQ_VALU_MFMA_BUSY_CYCLES": 0,
}
NO_OTHER_CAUSE = {"TCC_ATOMIC_sum": 0, "Arch_VGPR": 16, "LDS_Per_Workgroup": 0}
STREAMING = {**NO_TRAFFIC, "TCC_EA_RDREQ_sum": 2_000_000}
WAITING = {"SQ_WAIT_ANY": 9, "SQ_WAVE_CYCLES": 10}
SPILLING = {
    "Scratch_Per_Workitem": 256,
    "TA_TOTAL_WAVEFRONTS_sum": 1000,
    "TA_BUFFER_WAVEFRONTS_sum": 900,
    "TA_BUFFER_WRITE_WAVEFRONTS_sum": 400,
    "TA_TA_BUSY_sum": 5_000_000,
}
NVIDIA_IDLE = {
    f"{unit}throughput{ELAPSED}": 20 for unit in ("sm__", "gpu__compute_memory_", "gpu__dram_")
}
STALLED = {
    "smsp__average_warp_latency_per_inst_issued.ratio": 10,
    "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio": 7,
}


def limits_of(rig, path, *flags):
    [kernel] = rig.json("analyze", path, *flags)["workloads"][0]["kernels"]
    return [each["limit"] for each in kernel["limits"]]


def on_amd(rig, *dispatches, system=MI200, **levels):
    return limits_of(rig, workload(rig.folder / "w", dispatches, system, **levels))


def on_nvidia(rig, metrics):
    return limits_of(rig, raw_page(rig.folder / "ncu.csv", launch(**metrics)))


@pytest.mark.parametrize(
    ("limit", "counters"),
    [
        ("memory bandwidth", STREAMING),
        ("L2 bandwidth", {"TCC_REQ_sum": 2_500_000}),
        ("the vector L1", {"TCP_TOTAL_CACHE_ACCESSES_sum": 8_000_000}),
        (
            "uncoalesced accesses",
            {"TCP_TOTAL_CACHE_ACCESSES_sum": 8_000_000, "TA_TOTAL_WAVEFRONTS_sum": 125_000},
        ),
        ("LDS bank conflicts", {"SQ_LDS_IDX_ACTIVE": 6_000_000, "SQ_LDS_BANK_CONFLICT": 4_000_000}),
        ("LDS bandwidth", {"SQ_LDS_IDX_ACTIVE": 8_000_000, "SQ_LDS_BANK_CONFLICT": 0}),
        ("the matrix units", {"SQ_VALU_MFMA_BUSY_CYCLES": 30_000_000}),
        ("the vector units", {"SQ_ACTIVE_INST_VALU": 9_000_000}),
        ("scratch spills", SPILLING),
        ("too small a grid", {"Grid_Size": 640}),
        ("atomics", {"TCC_ATOMIC_sum": 900}),
        ("launch overhead", {"ns": 3000}),
        ("memory latency", WAITING | NO_OTHER_CAUSE),
    ],
)
def test_each_limit_on_amd(rig, limit, counters):
    assert on_amd(rig, dispatch(**AMD_IDLE | counters))[0] == limit


@pytest.mark.parametrize(("registers", "limit"), [(256, "occupancy"), (16, "memory latency")])
def test_occupancy_is_blamed_only_if_something_keeps_waves_out(rig, registers, limit):
    waiting = dispatch(**AMD_IDLE | WAITING | NO_OTHER_CAUSE | {"Arch_VGPR": registers})
    levels = [dispatch(SQ_ACCUM_PREV_HIRES=40_000_000)]
    assert on_amd(rig, waiting, SQ_LEVEL_WAVES=levels)[0] == limit


@pytest.mark.parametrize("change", [{"Arch_VGPR": 256}, {"TCC_ATOMIC_sum": None}])
def test_latency_is_not_blamed_while_another_cause_of_waiting_is_unmeasured(rig, change):
    assert on_amd(rig, dispatch(**AMD_IDLE | WAITING | NO_OTHER_CAUSE | change)) == []
    assert on_nvidia(rig, NVIDIA_IDLE | STALLED) == []


@pytest.mark.parametrize("missing", AMD_IDLE)
def test_nothing_is_concluded_by_elimination_while_a_load_is_unmeasured(rig, missing):
    folder = workload(rig.folder / "w", [dispatch(ns=3000, **AMD_IDLE | WAITING | {missing: None})])
    [result] = rig.json("analyze", folder)["workloads"]
    assert result["kernels"][0]["limits"] == []
    assert {"memory latency", "launch overhead"} <= set(result["unchecked"]["limits"])
    assert missing in result["unchecked"]["counters"]
    assert missing in rig.call("analyze", folder).stdout


def test_a_unit_at_two_thirds_is_named_only_if_the_others_were_measured(rig):
    busy = {"SQ_ACTIVE_INST_VALU": 6_600_000}
    assert on_amd(rig, dispatch(**busy)) == []
    assert on_amd(rig, dispatch(**AMD_IDLE | busy)) == ["the vector units"]
    assert on_amd(rig, dispatch(SQ_ACTIVE_INST_VALU=9_000_000)) == ["the vector units"]


def test_cycles_that_the_profiler_adds_do_not_hide_a_busy_unit(rig):
    """70,000 of each CU's cycles, of the 100,000 that fit into the kernel and 140,000 counted."""
    busy = {"SQ_ACTIVE_INST_VALU": 7_000_000, "GRBM_GUI_ACTIVE": 140_000}
    folder = workload(rig.folder / "w", [dispatch(**AMD_IDLE | WAITING | NO_OTHER_CAUSE | busy)])
    [kernel] = rig.json("analyze", folder)["workloads"][0]["kernels"]
    assert [(each["limit"], each["score"]) for each in kernel["limits"]] == [
        ("the vector units", pytest.approx(70))
    ]


@pytest.mark.parametrize(
    ("cu_cycles", "limits"), [(9_000_000, ["memory latency"]), (6_000_000, [])]
)
@pytest.mark.parametrize(
    "unit",
    [
        {"TA_TA_BUSY_sum": 5_000_000},
        {"SQ_ACTIVE_INST_VALU": 5_000_000},
        {"SQ_VALU_MFMA_BUSY_CYCLES": 4 * 5_000_000},
    ],
    ids=["address", "vector", "matrix"],
)
def test_latency_is_not_blamed_if_a_unit_is_busy_whenever_its_cu_is(rig, unit, cu_cycles, limits):
    loads = {**unit, "SQ_BUSY_CU_CYCLES": cu_cycles}
    assert on_amd(rig, dispatch(**AMD_IDLE | WAITING | NO_OTHER_CAUSE | loads)) == limits


@pytest.mark.parametrize("size", [2**32, 2**32 + 640, 3 * 2**32])
def test_a_grid_that_overflowed_32_bits_is_not_too_small(rig, size):
    launch = dispatch(Grid_Size=size % 2**32, SQ_WAVES=size // 64, **AMD_IDLE)
    folder = workload(rig.folder / "w", [launch])
    [result] = rig.json("analyze", folder)["workloads"]
    assert result["kernels"][0]["limits"] == []
    sizes = {each["value"] for each in result["results"] if each["name"] == "launch.grid_size"}
    assert sizes == {size}


def test_a_grid_that_overflowed_in_one_dispatch_of_two_has_their_mean_size(rig):
    launches = [dispatch(Grid_Size=n % 2**32, SQ_WAVES=n // 64) for n in (2**31, 2**32)]
    result = Analysis(rig, workload(rig.folder / "w", launches))
    assert result["launch.grid_size", "overall"] == 3 * 2**30


def test_waves_of_32_lanes_do_not_make_a_grid_larger(rig):
    launch = dispatch(Grid_Size=3 * 2**30, SQ_WAVES=3 * 2**25)
    result = Analysis(rig, workload(rig.folder / "w", [launch], MI200 | {"gpu_arch": "gfx1100"}))
    assert result["launch.grid_size"] == 3 * 2**30


def test_very_many_added_cycles_do_not_make_a_unit_busy(rig):
    short = {"ns": 20_000, "GRBM_GUI_ACTIVE": 200_000, "SQ_ACTIVE_INST_VALU": 4_000_000}
    assert on_amd(rig, dispatch(**AMD_IDLE | short)) == []


def test_limits_that_no_counter_of_the_chip_can_check_are_explained(rig):
    counters = AMD_IDLE | WAITING | NO_OTHER_CAUSE | SPILLING | {"SQ_VALU_MFMA_BUSY_CYCLES": None}
    launch = dispatch(SQ_LDS_BANK_CONFLICT=0, **counters)
    levels = [dispatch(SQ_ACCUM_PREV_HIRES=1)]
    system = MI200 | {"gpu_arch": "gfx908"}
    folder = workload(rig.folder / "w", [launch], system, SQ_LEVEL_WAVES=levels)
    unchecked = rig.json("analyze", folder)["workloads"][0]["unchecked"]
    assert "the matrix units" in unchecked["limits"]
    assert unchecked["advice"] == "They need counters that are not known on this chip."


def test_a_grid_of_no_size_is_not_too_small(rig):
    assert on_amd(rig, dispatch(Grid_Size=0, SQ_WAVES=None, **AMD_IDLE)) == []


@pytest.mark.parametrize("key", ["gpu_chip_id", "chip_id"])
def test_a_memory_clock_that_the_card_cannot_reach_is_ignored(rig, key):
    """3.2 TB/s is 60 % of an MI300A's bandwidth, and 37 % of what 2,100 MHz would give."""
    system = MI300 | {key: 0x74A0, "max_mclk": 2100, "num_hbm_channels": 128, "hbm_bw": ""}
    copy = AMD_IDLE | {"TCC_EA_RDREQ_sum": 5_000_000, "TCC_BUBBLE_sum": 0}
    folder = workload(rig.folder / "w", [dispatch(**copy)], system)
    assert limits_of(rig, folder) == ["memory bandwidth"]
    assert "max_mclk=2100, which no MI300A_A1 reaches" in Analysis(rig, folder).warnings
    [corrected] = rig.json("analyze", folder, "--set", "max_mclk=2100")["workloads"]
    assert corrected["kernels"][0]["limits"] == []
    assert not any("max_mclk" in warning for warning in corrected["warnings"])


@pytest.mark.parametrize(
    "change",
    [
        {"TA_BUFFER_WAVEFRONTS_sum": 20, "TA_BUFFER_WRITE_WAVEFRONTS_sum": 10},
        {"TA_BUFFER_WRITE_WAVEFRONTS_sum": 10},
        {"TA_TA_BUSY_sum": 500_000},
        {"Scratch_Per_Workitem": 0},
    ],
)
def test_scratch_is_blamed_only_where_its_traffic_matters(rig, change):
    assert on_amd(rig, dispatch(**AMD_IDLE | SPILLING | change)) == []


@pytest.mark.parametrize(
    "odd",
    [
        {"ns": 100_000_000},
        {"ns": 100_000_000, "SQ_ACTIVE_INST_VALU": 9 * 10**9},
        {"ns": 100_000_000, "SQ_ACTIVE_INST_VALU": 9 * 10**9, "Grid_Size": 640},
        {"TCC_REQ_sum": 10**12},
        {"TCC_EA_RDREQ_sum": None},
    ],
)
def test_one_odd_dispatch_does_not_decide(rig, odd):
    usual = AMD_IDLE | STREAMING
    assert on_amd(rig, dispatch(**usual | odd), *[dispatch(**usual)] * 10) == ["memory bandwidth"]


def test_an_odd_dispatch_with_most_of_the_time_is_named(rig):
    usual = AMD_IDLE | STREAMING
    launches = [dispatch(**usual)] * 10 + [dispatch(ns=99_000_000, **usual)]
    assert "add --dispatch 10." in Analysis(rig, workload(rig.folder / "w", launches)).warnings


def test_the_large_first_step_of_a_reduction_is_not_odd(rig):
    steps = [dispatch(ns=2000, Grid_Size=size, **AMD_IDLE) for size in (6400, 640, *[64] * 10)]
    first = dispatch(Grid_Size=640_000, **AMD_IDLE | STREAMING)
    assert on_amd(rig, first, *steps) == ["memory bandwidth"]


def test_a_sysinfo_that_is_known_to_be_wrong_gives_no_verdict(rig):
    folder = workload(rig.folder / "w", [dispatch(ns=20_000, Grid_Size=64)], MI300 | {"num_xcd": 1})
    assert "too few XCDs" in Analysis(rig, folder).warnings
    assert limits_of(rig, folder) == []
    assert limits_of(rig, folder, "--set", "num_xcd=8") == ["too small a grid"]


def occupancy(limiter):
    limits = {
        f"launch__occupancy_limit_{kind}": 2 if kind == limiter else 8
        for kind in ("registers", "shared_mem", "warps", "blocks")
    }
    return {**limits, "sm__maximum_warps_per_active_cycle_pct": 25, "launch__sm_count": 10}


def accesses(loads, stores):
    """1,000 requests of each kind, which touch so many sectors each."""
    return {
        f"gpu__compute_memory_throughput{ELAPSED}": 70,
        "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": 1000,
        "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum": 1000,
        "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": 1000 * loads,
        "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum": 1000 * stores,
    }


@pytest.mark.parametrize(
    ("limit", "metrics"),
    [
        ("memory bandwidth", {f"gpu__dram_throughput{ELAPSED}": 85}),
        (
            "the tensor cores",
            {f"sm__pipe_tensor_cycles_active{ELAPSED}": 85, f"sm__throughput{ELAPSED}": 85},
        ),
        ("the tensor cores", {f"sm__pipe_tensor_cycles_active_v2{ELAPSED}": 85}),
        ("the CUDA cores", {f"sm__issue_active{ELAPSED}": 85, f"sm__throughput{ELAPSED}": 85}),
        ("the SMs", {f"sm__throughput{ELAPSED}": 85}),
        ("uncoalesced loads", accesses(32, 4)),
        ("uncoalesced stores", accesses(4, 32)),
        ("too small a grid", {"launch__sm_count": 800}),
        ("occupancy, by registers", occupancy("registers")),
        ("occupancy, by shared memory", occupancy("shared_mem")),
        ("memory latency", STALLED | {"sm__maximum_warps_per_active_cycle_pct": 100}),
    ],
)
def test_each_limit_on_nvidia(rig, limit, metrics):
    assert on_nvidia(rig, NVIDIA_IDLE | metrics) == [limit]


@pytest.mark.parametrize(("lost", "limits"), [(400_000, ["bank conflicts"]), (40_000, [])])
def test_bank_conflicts_are_found_from_the_source_counters_alone(rig, lost, limits):
    """The kernel has a million cycles on its ten SMs together."""
    metrics = {
        "gpc__cycles_elapsed.avg.per_second": 1e9,
        "device__attribute_multiprocessor_count": 10,
        "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum.pct_of_peak_sustained_elapsed": 45,
        "derived__memory_l1_wavefronts_shared_excessive": lost,
    }
    assert on_nvidia(rig, NVIDIA_IDLE | metrics) == limits


@pytest.mark.parametrize(("blocks", "limit"), [(96, "too small a grid"), (108, None)])
def test_fewer_blocks_than_sms_are_too_few_even_if_only_one_fits(rig, blocks, limit):
    fits = {
        f"launch__occupancy_limit_{x}": 1 for x in ("registers", "shared_mem", "warps", "blocks")
    }
    grid = {"Grid Size": f"({blocks}, 1, 1)", "device__attribute_multiprocessor_count": 108}
    assert on_nvidia(rig, NVIDIA_IDLE | fits | grid) == ([limit] if limit else [])


def test_excessive_accesses_add_up_over_launches_of_any_length(rig):
    def lasting(ns):
        metrics = {
            "gpc__cycles_elapsed.avg.per_second": 1e9,
            "device__attribute_multiprocessor_count": 10,
            "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum.pct_of_peak_sustained_elapsed": 45,
            "derived__memory_l1_wavefronts_shared_excessive": ns,
        }
        return launch(ns=ns, **metrics)

    path = raw_page(rig.folder / "ncu.csv", *map(lasting, [4_000_000, 100_000, 100_000]))
    result = Analysis(rig, path, "--metrics", "lds.conflict_load")
    assert result["lds.conflict_load", "overall"] == pytest.approx(10)


def test_the_memorys_load_is_that_of_reads_plus_writes(rig):
    loads = {
        f"dram__bytes_{way}.sum.pct_of_peak_sustained_elapsed": 45 for way in ("read", "write")
    }
    assert on_nvidia(rig, loads | STALLED) == ["memory bandwidth"]


def test_appended_exports_are_each_judged_on_their_own_metrics(rig):
    halves = {
        f"dram__bytes_{way}.sum.pct_of_peak_sustained_elapsed": 45 for way in ("read", "write")
    }
    parts = [
        raw_page(rig.folder / "1.csv", launch("a", **{f"gpu__dram_throughput{ELAPSED}": 90})),
        raw_page(rig.folder / "2.csv", launch("b", **halves, CC="7.5")),
    ]
    (rig.folder / "all.csv").write_text("".join(part.read_text() for part in parts))
    [result] = rig.json("analyze", "all.csv")["workloads"]
    assert [each["limits"][0]["limit"] for each in result["kernels"]] == ["memory bandwidth"] * 2
    assert "and sm_75" in result["warnings"][0]


def test_stalls_alone_name_the_section_to_collect(rig):
    assert on_nvidia(rig, STALLED) == []
    assert "--section SpeedOfLight" in " ".join(rig.call("analyze", "ncu.csv").stdout.split())


@pytest.mark.parametrize(("active", "limits"), [(1000, ["L1 and shared memory"]), (300, [])])
def test_a_load_over_active_cycles_is_made_one_over_elapsed_cycles(rig, active, limits):
    cycles = {"sm__cycles_active.avg": active, "gpc__cycles_elapsed.max": 1000}
    assert on_nvidia(rig, {f"l1tex__throughput{ACTIVE}": 95, **cycles}) == limits


def test_ncus_own_messages_are_shown(rig):
    page = details_page(rig.folder / "ncu.csv", ("Duration", "us", 5))
    [kernel] = rig.json("analyze", page)["workloads"][0]["kernels"]
    assert kernel["messages"] == [
        {"rule": "SOL", "text": 'It is "slow",\nvery.', "speedup_pct": None}
    ]
    assert "ncu's SOL: It is" in rig.call("analyze", page).stdout
    assert "SOL: It is" in rig.call("analyze", page, "--metrics", "0.3").stdout
