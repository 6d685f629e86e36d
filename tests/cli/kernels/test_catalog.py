"""Users' own metrics, tables, advice and chips."""

import csv
import gzip
import os
import re
import subprocess

import pytest

from rig import GPUWATT, PROJECT
from workloads import MI300, Analysis, dispatch, workload

ROWS = [dispatch(TCC_HIT_sum=3000, TCC_MISS_sum=1000, SQ_INSTS=8000)]


@pytest.fixture
def flags(rig):
    def write(text, encoding="utf-8"):
        (rig.folder / "my.gw").write_text(text, encoding=encoding)
        return [workload(rig.folder / "w", ROWS), "--catalog", "my.gw"]

    return write


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2 + 3 * 4 - 6 / 2 / 3", 13),
        ("-(1 - 3) * 1e3", 2000),
        ("l2.hits / l2.misses", 3),
        ("1 / 0", None),
        ("1 / (SQ_WAVES - 1000) or 7", 7),
        ("either(NO_SUCH_COUNTER, cu_per_gpu)", 100),
        ("min(SQ_WAVES, 5) + max(1, 2) + mod(7, 4)", 10),
        ("round(2.5) + round(3.5) + floor(-0.5)", 5),
        ("(1 < 2) + (1 > 2)", 1),
        ("peak(l2.hit_rate) + of_peak(l2.hit_rate)", 175),
        ("none", None),
    ],
)
def test_formulas(rig, flags, formula, value):
    assert Analysis(rig, *flags(f'let mine [x] "Mine" = {formula}'))["mine"] == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_replaced_term_changes_all_that_is_built_on_it(rig, flags, encoding):
    result = Analysis(rig, *flags("# mine\r\nl2.misses = 3 * TCC_HIT_sum\r\n", encoding))
    assert result["l2.hit_rate"] == 25


@pytest.mark.parametrize(
    "line",
    [
        'cat my.gw | "$0" analyze w w --catalog -',
        '"$0" analyze w w --catalog <(gzip < my.gw)',
        'gzip -k my.gw && "$0" analyze w w --catalog my.gw.gz',
    ],
)
def test_a_pipe_or_gzip_holds_for_every_workload(rig, flags, line):
    flags("l2.misses = 3 * TCC_HIT_sum", "utf-16")
    command = ["bash", "-c", line + " -m l2.hit_rate --format csv", GPUWATT]
    done = subprocess.run(command, **rig.options(capture_output=True, text=True, timeout=60))
    rows = csv.DictReader(done.stdout.splitlines())
    assert {row["value"] for row in rows if row["column"] == "avg"} == {"25"}, done.stderr


def test_standard_input_cannot_be_workload_and_catalogue(rig):
    assert "but not both" in rig.call("analyze", "-", "--catalog", "-", expect=2).stderr


def test_a_cut_or_endless_catalogue_is_refused(rig, flags):
    arguments = flags("")
    (rig.folder / "my.gw").write_bytes(gzip.compress(b"l2.misses = 3")[:-4])
    assert "my.gw is cut short" in rig.call("analyze", *arguments, expect=1).stderr
    message = rig.call("analyze", "w", "--catalog", "/dev/zero", expect=1).stderr
    assert "/dev/zero: it is larger than 1024 KiB" in message


@pytest.mark.parametrize(
    "arguments", ["serve w --catalog -", "analyze --gui w --catalog fifo", "analyze --gui fifo"]
)
def test_the_server_refuses_what_only_one_page_could_read(rig, flags, arguments):
    flags("")
    os.mkfifo(rig.folder / "fifo")
    message = rig.call(*arguments.split(), "--listen", "127.0.0.1:0", expect=2).stderr
    assert "can be read only once" in message


def test_the_example_in_the_manual(rig, flags):
    [example] = re.findall(r"```gw\n(.*?)```", (PROJECT / "docs/catalog.md").read_text(), re.S)
    result = Analysis(rig, *flags(example))
    assert (result["20.1.0"], result["20.1.1"]) == (4, 2)
    assert result.kernels("limit") == {"copy": "too little work for each lookup"}


def test_a_newer_chip_gets_peaks_from_a_catalogue(rig, flags):
    folder = workload(rig.folder / "new", ROWS, {**MI300, "gpu_arch": "gfx960"})
    result = Analysis(rig, folder)
    assert result["l2.hit_rate"] == 75 and result["2.1.3", "peak"] is None
    assert "no catalogue for gfx960" in result.warnings
    flags("chip gfx960 like gfx950 mfma.f16_width = 10000 table 2.1 adds l2.hits")
    result = Analysis(rig, folder, "--catalog", "my.gw")
    assert result["2.1.3", "peak"] == 10**6 and result.row("2.1.33")["name"] == "l2.hits"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('\nlet a [x] "A" = l2.hitz', "line 2 column 17: there is no term 'l2.hitz'. Did you"),
        ('let a [x] "A" = (1 + 2', "line 1 column 23: expected"),
        ('let a "A" = 1', "line 1 column 7: expected a unit"),
        ('let a [x] "A = 1', "line 1 column 11"),
        ('let a [x] "A" = sqrt(2)', "column 17: there is no function 'sqrt'"),
        ('let A [x] "A" = 1', "column 5: a term's name starts in lower case"),
        ("mine = 1", "line 1 column 1: there is no term 'mine' to change"),
        ('let a [x] "A" = b\nlet b [x] "B" = a', "line 2 column 17: 'a' is defined through itself"),
        ('let a [x] "A" = peak(l2.hits)', "a term that has a peak"),
        ('table 20.1 "T" ranges nothing', "column 23: there is no term 'nothing'"),
        ('let a [x] "A" = ' + "(" * 100_000, "at most 64 levels deep"),
        ('let a [x] "A" = ' + "1 + " * 100_000 + "1", "at most 64 levels deep"),
        ("#" * (2 << 20), "larger than"),
    ],
    ids=lambda value: value[:40],
)
def test_mistakes_come_with_their_place(rig, flags, text, words):
    message = rig.call("analyze", *flags(text), expect=1).stderr
    assert "my.gw" in message and words in message
