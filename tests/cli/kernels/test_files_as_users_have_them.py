"""Pipes, gzip, appended files, stray rows and files, files of other kinds, and similar names."""

import gzip
import io
import os
import subprocess
import tarfile

import pytest

from ncu import details_page, launch, raw_page
from rig import GPUWATT
from workloads import MI200, Analysis, dispatch, long_rows, timed, workload, write_csv

ROWS = [dispatch("a", TCC_HIT_sum=3, TCC_MISS_sum=1), dispatch("b", TCC_HIT_sum=1, TCC_MISS_sum=3)]
WRITERS = {
    "wide": lambda path: write_csv(path, timed(ROWS)),
    "long": lambda path: write_csv(path, long_rows(ROWS)),
    "raw": lambda path: raw_page(path, launch("a"), launch("b")),
    "details": lambda path: details_page(path, ("Duration", "us", 5)),
}


@pytest.fixture(params=WRITERS)
def profile(request, rig):
    WRITERS[request.param](rig.folder / "plain.csv")
    return rig.folder / "plain.csv"


@pytest.mark.parametrize(
    "line",
    [
        "cat plain.csv | $0 analyze -",
        "$0 analyze - < plain.csv",
        "gzip < plain.csv | $0 analyze /dev/stdin",
        "$0 analyze <(cat plain.csv)",
        "mkfifo f; cat plain.csv > f & $0 analyze f",
        "gzip < plain.csv > any.name; $0 analyze any.name",
    ],
)
def test_pipes_and_gzip_give_the_same_as_the_file(rig, profile, line):
    flags = " --format csv --kernel-rank 0"
    command = ["bash", "-c", line + flags, GPUWATT]
    done = subprocess.run(command, **rig.options(capture_output=True, text=True, timeout=60))
    assert done.stdout == rig.call("analyze", profile, *flags.split()).stdout, done.stderr


def test_every_file_of_a_folder_may_be_gzipped(rig):
    folder = workload(
        rig.folder / "w", ROWS, SQ_LEVEL_WAVES=[row | {"SQ_ACCUM_PREV_HIRES": 9} for row in ROWS]
    )
    plain = Analysis(rig, folder).rows
    subprocess.run(["gzip", *folder.iterdir()], check=True)
    assert Analysis(rig, folder).rows == plain


def test_gzip_that_is_cut_or_damaged_is_refused(rig, profile):
    packed = gzip.compress(profile.read_bytes())
    for damaged, words in [(packed[:-9], "cut short"), (packed[:-8] + b"x" * 8, "damaged")]:
        profile.write_bytes(damaged)
        assert words in rig.call("analyze", profile, expect=1).stderr


def test_appended_files_are_all_read(rig, profile):
    once = Analysis(rig, profile).kernels()
    profile.write_text(profile.read_text() * 3)
    assert Analysis(rig, profile).kernels() == {name: str(3 * int(n)) for name, n in once.items()}


def test_appended_exports_keep_their_own_columns_units_and_notation(rig):
    parts = [
        raw_page(rig.folder / "1.csv", launch("a", **{"gpu__time_duration.sum": ("1.5", "ms")})),
        raw_page(rig.folder / "2.csv", {"x__y.sum": 1, **launch("b", "2,5")}),
        details_page(rig.folder / "3.csv", ("Duration", "us", 5)),
    ]
    (rig.folder / "all.csv").write_text(
        "==PROF== next\nloss, 0.5\n".join(p.read_text() for p in parts)
    )
    assert Analysis(rig, "all.csv").kernels("sum") == {
        "a": "1500000",
        "b": "2.5",
        "k(int, float)": "5000",
    }


@pytest.mark.parametrize("leading", [{}, {"Index": 0}])
def test_appended_passes_are_merged(rig, leading):
    write_csv(rig.folder / "0.csv", timed([dispatch(TCC_HIT_sum=3)]))
    write_csv(rig.folder / "1.csv", [leading | row for row in timed([dispatch(TCC_MISS_sum=1)])])
    (rig.folder / "all.csv").write_text(
        "".join((rig.folder / f"{n}.csv").read_text() for n in "01")
    )
    result = Analysis(rig, "all.csv")
    assert result.kernels() == {"copy": "1"} and result["l2.hit_rate"] == 75


@pytest.mark.parametrize("name", ["Total", ""])
@pytest.mark.parametrize("vendor", ["amd", "nvidia"])
def test_a_total_or_a_nameless_row_is_no_kernel(rig, vendor, name):
    if vendor == "amd":
        path = workload(rig.folder / "w", [dispatch("a"), dispatch(name)])
    else:
        path = raw_page(rig.folder / "ncu.csv", launch("a"), launch(name))
    result = Analysis(rig, path)
    assert result.kernels() == {"a": "1"}
    assert ("without a kernel's name" in result.warnings) == (name == "")


def test_files_that_are_passed_over_are_named(rig):
    folder = workload(rig.folder / "w/n1", ROWS)
    write_csv(folder / "timestamps.csv", timed(ROWS))
    assert Analysis(rig, "w").warnings == ""
    raw_page(rig.folder / "w/n2/ncu.csv", launch())
    (folder / "old.csv").write_text("junk")
    (rig.folder / "w/a/b/c/d/e").mkdir(parents=True)
    assert "passed over in w: n1/old.csv, n2/ncu.csv, a/b/c/d/e/." in Analysis(rig, "w").warnings


@pytest.mark.parametrize("name", ["7_counter_collection.csv", "7_counter_collection.csv.gz"])
def test_the_trace_of_another_run_is_named(rig, name):
    write_csv(rig.folder / "rows", long_rows(ROWS))
    for run in (7, 8):
        write_csv(rig.folder / f"w/{run}_kernel_trace.csv", timed(ROWS))
    content = (rig.folder / "rows").read_bytes()
    (rig.folder / "w" / name).write_bytes(gzip.compress(content) if "gz" in name else content)
    assert "passed over in w: 8_kernel_trace.csv. Name" in Analysis(rig, "w").warnings


def tar_archive():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("pmc_perf.csv"))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (tar_archive(), "a tar archive. Unpack it with `tar xf 'my file'`"),
        (b"PK\x03\x04....xl/workbook.xml", "an Excel workbook"),
        (b"\x28\xb5\x2f\xfd....", "`zstd -dc 'my file' | gpuwatt analyze -`"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (
            b"  k() (1, 1, 1)\n    Section: GPU Speed Of Light\n",
            "ncu --import REPORT.ncu-rep --csv",
        ),
        (b"==WARNING== No kernels were profiled.\n", "ncu saw no kernel"),
        (b'"Name","Calls","TotalDurationNs"\n"k",1,5\n', "rocprof's statistics"),
        (b"Kernel_Name,Count,Sum(ns)\nk,1,5\n", "list of top kernels"),
        (b'{"a": 1}', "JSON, but not a profiler's"),
        (b"\0\1\2", "a binary file"),
        (b"", "is empty"),
    ],
)
def test_a_refusal_says_what_the_file_is_and_what_to_do(rig, content, words):
    (rig.folder / "my file").write_bytes(content)
    assert words in rig.call("analyze", "my file", expect=1).stderr


def test_an_endless_input_is_refused(rig):
    assert "a binary file" in rig.call("analyze", "/dev/zero", expect=1).stderr


def test_a_fifo_in_a_folder_is_not_waited_for(rig):
    os.mkfifo(raw_page(rig.folder / "w/ncu.csv", launch()).with_name("fifo.csv"))
    assert "passed over in w: fifo.csv" in Analysis(rig, "w").warnings


SIMILAR = [
    *[
        f"void at::native::elementwise<4, at::native::Functor<{kind}, {'x' * 40}>>(int)"
        for kind in "AB"
    ],
    *[f"Cijk_Ailk_Bljk_{'BBS_' * 20}MT{size}_{'WG32_' * 20}" for size in (128, 256)],
    *["one::k(int)", "two::k(int)", "two::k(float)", "two::k(float).kd"],
]


@pytest.mark.parametrize("flags", [["--list-kernels"], ["--by", "kernel"], ["w", "--top", "9"]])
@pytest.mark.parametrize("columns", ["60", "80", "200"])
def test_two_kernels_never_print_the_same(rig, flags, columns):
    names = SIMILAR[:-1] if "w" in flags else SIMILAR
    workload(rig.folder / "w", [dispatch(name) for name in names])
    text = rig.call("analyze", "w", *flags, env=rig.env | {"COLUMNS": columns}).stdout
    rows = [
        line.split(" ", 1)[1] if "--list-kernels" in flags else line
        for line in text.splitlines()
        if " us" in line
    ]
    assert len(set(rows)) == len(rows) == len(names)


def test_a_short_name_has_the_word_that_differs(rig):
    folder = workload(rig.folder / "w", [dispatch(name) for name in SIMILAR[:2]])
    kernels = rig.json("analyze", folder)["workloads"][0]["kernels"]
    assert [each["short_name"] for each in kernels] == [
        "elementwise<..> [A]",
        "elementwise<..> [B]",
    ]


def test_overloads_are_told_apart_by_a_word_that_they_do_not_share(rig):
    lists = ["float const*, float*, int", "float*, int", "float*, long"]
    folder = workload(rig.folder / "w", [dispatch(f"void add<float>({each})") for each in lists])
    kernels = rig.json("analyze", folder)["workloads"][0]["kernels"]
    words = ["const", "int", "long"]
    assert [each["short_name"] for each in kernels] == [f"add<float> [{word}]" for word in words]


def test_set_can_be_given_for_one_workload_of_a_comparison(rig):
    folder = workload(rig.folder / "w", ROWS, MI200)
    rows = Analysis(rig, folder, folder, "--set", "B:cu_per_gpu=7", "--metrics", "cu.count").rows
    assert [row["value"] for row in rows if row["column"] == "overall"] == ["100", "7"]
    assert "are A to A" in rig.call("analyze", folder, "--set", "B:num_xcd=1", expect=2).stderr
