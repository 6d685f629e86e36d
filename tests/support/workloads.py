"""Small kernel profiles, with counters that are easy to work out by hand."""

import csv
import io

MI200 = {
    "workload_name": "made-up",
    "gpu_arch": "gfx90a",
    "cu_per_gpu": 100,
    "se_per_gpu": 8,
    "max_waves_per_cu": 32,
    "max_sclk": 1000,
    "max_mclk": 1600,
    "total_l2_chan": 32,
    "sqc_per_gpu": 50,
    "hbm_bw": 1600,
    "num_xcd": 1,
}
MI300 = {**MI200, "gpu_arch": "gfx942", "se_per_gpu": 32, "total_l2_chan": 128, "num_xcd": 8}

OLD_NAMES = {
    "Dispatch_ID": "Index",
    "Kernel_Name": "KernelName",
    "GPU_ID": "gpu-id",
    "Grid_Size": "grd",
    "Workgroup_Size": "wgr",
    "LDS_Per_Workgroup": "lds",
    "Scratch_Per_Workitem": "scr",
    "Arch_VGPR": "vgpr",
    "Start_Timestamp": "BeginNs",
    "End_Timestamp": "EndNs",
}
# Past what a double holds exactly, as on a host that has been up for months.
FIRST_TIME = 13_386_742_234_691_895


def dispatch(name="copy", ns=100_000, **counters):
    """At 1 GHz unless the counters say otherwise, with 1,000 waves."""
    launch = {"Grid_Size": 64_000, "Workgroup_Size": 64, "LDS_Per_Workgroup": 0}
    registers = {"Scratch_Per_Workitem": 0, "Arch_VGPR": 32}
    usual = {"SQ_WAVES": 1000, "GRBM_GUI_ACTIVE": ns}
    return {"Kernel_Name": name, "GPU_ID": 2, "ns": ns, **launch, **registers, **usual, **counters}


def timed(dispatches):
    """Numbers the dispatches, and turns each one's `ns` into timestamps. None leaves a cell out."""
    for index, row in enumerate(dispatches):
        start = FIRST_TIME + index * 1_000_000_001
        times = {"Start_Timestamp": start, "End_Timestamp": start + row["ns"]}
        cells = {"Dispatch_ID": index, **times, **row, "ns": None}
        yield {name: value for name, value in cells.items() if value is not None}


def write_csv(path, rows):
    rows = list(rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="") as file:
        names = list(dict.fromkeys(name for row in rows for name in row))
        writer = csv.DictWriter(file, names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def workload(folder, dispatches, system=MI200, **levels):
    """Omniperf's layout. Each of `levels` is a level counter's own pass."""
    write_csv(folder / "sysinfo.csv", [system])
    for stem, rows in {"pmc_perf": dispatches, **levels}.items():
        write_csv(folder / f"{stem}.csv", timed(rows))
    return folder


def long_rows(dispatches):
    """A row for each dispatch and counter."""
    for row in timed(dispatches):
        counters = [name for name in row if name.startswith(("SQ_", "TCC_", "GRBM_"))]
        rest = {name: value for name, value in row.items() if name not in counters}
        for name in counters:
            yield {**rest, "Counter_Name": name, "Counter_Value": f"{row[name]:f}"}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class Analysis:
    """`analyze --format csv`. analysis["l2.hit_rate", "avg"] takes a name or an id."""

    def __init__(self, rig, *arguments):
        done = rig.call("analyze", *arguments, "--format", "csv")
        self.rows = rows_of(done.stdout)
        self.warnings = done.stderr

    def row(self, metric, column="overall"):
        rows = (row for row in self.rows if metric in (row["id"], row["name"]))
        return next(row for row in rows if row["column"] == column)

    def __getitem__(self, key):
        text = self.row(*key if isinstance(key, tuple) else [key])["value"]
        return float(text) if text else None

    def kernels(self, column="count"):
        rows = [row for row in self.rows if row["id"].startswith("0.1.")]
        return {row["metric"]: row["value"] for row in rows if row["column"] == column}

    def results(self):
        """Everything but the description of the system."""
        return [row for row in self.rows if not row["id"].startswith("1.")]
