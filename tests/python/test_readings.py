"""query(), Meter, Monitor and gpustat."""

import json
import re

import pytest
from pytest import approx

from machines import GIB, H100, L40S, amd, host, mig_card, process, rapl
from rig import PROJECT

pytestmark = pytest.mark.python


@pytest.fixture
def machine(rig):
    host(rig)
    amd(rig)
    process(rig, 77, "train", "--lr", "3")
    rig.nvidia(
        {**L40S, "compute": f"77 {GIB}"},
        mig_card("a"),
        {**H100, "fail.nvmlDeviceGetHandleByIndex_v2": 15},
    )


def test_query_gives_what_status_does(rig, python, machine):
    [devices] = python(
        "import dataclasses; say([dataclasses.asdict(each) for each in gpuwatt.query().devices])"
    )
    expected = rig.json("status")["devices"]
    for ours, theirs in zip(devices, expected):
        for each in (ours, theirs):
            each["metrics"].pop("energy_j", None)
        for key in set(theirs) & set(ours) - {"processes", "metrics"}:
            assert ours[key] == theirs[key], key
        assert ours["metrics"] == approx(theirs["metrics"])
    assert len(devices) == len(expected) == 7
    assert devices[0]["processes"] == expected[0]["processes"]
    assert (devices[0]["metrics"]["fan_pct"], devices[0]["missing"]["fan_pct"]) == (
        None,
        "unsupported",
    )


def test_options_rates_and_errors(rig, python, machine):
    rapl(rig, "intel-rapl:0", "package-0")
    assert python("""
        say([gpu.id for gpu in gpuwatt.query(gpu=[0, 3]).gpus])
        say(gpuwatt.query(simulate=True).simulated)
        say(gpuwatt.query()["cpu0"].missing["power_w"])
        say(gpuwatt.query(window=0.02)["cpu0"].metrics["power_w"])
        for options in ({"gpu": 9}, {"colour": 1}):
            try:
                gpuwatt.query(**options)
            except gpuwatt.GpuwattError as error:
                say("9" in str(error) or str(error))
    """) == [["gpu0", "gpu3"], True, "pending", 0, True, "there is no option 'colour'"]


def test_the_child_of_a_fork_opens_its_own_machine(python, machine):
    assert python("""
        import warnings; warnings.simplefilter("ignore", DeprecationWarning)
        with gpuwatt.Meter() as meter, gpuwatt.Monitor(lambda snapshot: None):
            child = os.fork()
        if child == 0:
            say(gpuwatt.query()["gpu0"].metrics["power_w"])
            try:
                meter.energy_j
            except gpuwatt.GpuwattError:
                sys.exit(3)
        say(os.waitstatus_to_exitcode(os.wait()[1]))
    """) == [183, 3]


def test_meters_give_joules_by_device(rig, python):
    counter = rapl(rig, "intel-rapl:0", "package-0", energy=0)
    assert python(f"""
        def draw(joules):
            time.sleep(0.05)
            with open("{counter}", "r+") as file:
                file.write("%020d" % (joules * 10**6))
        syncs = []
        with gpuwatt.Meter(sync=lambda: syncs.append(1)) as outer:
            draw(2)
            say(outer.energy_j)
            with gpuwatt.Meter() as inner:
                draw(5)
        draw(9)
        say(outer.energy_j, inner.by_device, inner.read().devices["cpu0"].method, len(syncs))
    """) == [2, 5, {"cpu0": 3}, "counter", 2]


def test_short_meters_add_up_without_bias_or_drain(rig, python):
    rig.nvidia({**H100, "power_mw": 400_000, "counter_mw": 400_000, "drain_us": 10_500})
    joules, seconds, wall_s = python("""
        joules, seconds, began = 0, 0, time.monotonic()
        for _ in range(150):
            with gpuwatt.Meter() as meter:
                time.sleep(0.02)
            joules, seconds = joules + meter.energy_j, seconds + meter.read().duration_s
        say(joules, seconds, time.monotonic() - began)
    """)
    assert joules / seconds == approx(400, rel=0.015)
    assert len(rig.calls("nvmlDeviceGetTotalEnergyConsumption")) <= 11 + wall_s


def test_a_meter_of_two_updates_has_the_counter_however_many_came_before(rig, python):
    rig.nvidia({**H100, "instant_mw": 69_850})
    methods = python("""
        for seconds in [0.001] * 20 + [0.25] * 4:
            with gpuwatt.Meter() as meter:
                time.sleep(seconds)
            say(meter.read().devices["gpu0"].method)
    """)
    assert methods[-3:] == ["counter"] * 3


def test_a_meter_without_a_sensor_has_no_figure_and_a_reason(rig, python):
    rapl(rig, "intel-rapl:0", "package-0").chmod(0)
    assert python("""
        with gpuwatt.Meter() as meter:
            pass
        say(meter.energy_j, meter.read().mean_power_w, meter.read().state)
    """) == [None, None, "denied"]


def test_a_monitor_goes_on_after_its_callback_raises(python, machine):
    count, errors, samples, statistics = python("""
        import dataclasses
        seen = []
        def callback(snapshot):
            seen.append(snapshot["gpu0"].metrics["power_w"])
            raise ValueError("oops")
        with gpuwatt.Monitor(callback, period=0.02, warmup=1) as monitor:
            while len(seen) < 5:
                time.sleep(0.01)
        say(len(seen), monitor.errors, monitor.samples)
        say(dataclasses.astuple(monitor.statistics("gpu0", "power_w")))
    """)
    assert count == errors == samples >= 5
    assert statistics == [count, 183, 0, 183, 183]
    assert python.stderr.count("ValueError: oops") == 1


@pytest.mark.parametrize(
    "callback", ["None", "lambda snapshot: None", "lambda snapshot: time.sleep(600)"]
)
def test_a_monitor_never_keeps_the_interpreter_alive(python, machine, callback):
    python(
        f"gpuwatt.Monitor({callback}, period=0.001).start(); time.sleep(0.1); sys.exit(7)", expect=7
    )
    assert python.stderr == ""


def test_a_callback_may_stop_its_monitor_and_that_may_start_again(python, machine):
    assert python("""
        import threading
        stopped = threading.Semaphore(0)
        monitor = gpuwatt.Monitor(lambda snapshot: (monitor.stop(), stopped.release()), period=60)
        for _ in range(2):
            monitor.start()
            stopped.acquire()
            say(monitor.samples, monitor.errors)
    """) == [1, 0, 1, 0]


def test_a_monitor_that_times_out_drops_what_waits(python, machine):
    assert python("""
        import threading
        may_return, seen = threading.Event(), []
        monitor = gpuwatt.Monitor(lambda each: (seen.append(1), may_return.wait()), period=0.01)
        monitor.start()
        while monitor.samples < 5:
            time.sleep(0.01)
        monitor.stop(timeout=0.05)
        may_return.set()
        while monitor.dropped + len(seen) < monitor.samples:
            time.sleep(0.01)
        say(len(seen))
    """) == [1]


def test_a_signal_handler_may_stop_a_meter_that_is_being_read(python, machine):
    assert python("""
        import signal
        meter, stops = gpuwatt.Meter().start(), []
        signal.signal(signal.SIGALRM, lambda *_: stops.append(meter.stop()))
        for count in range(1, 21):
            signal.setitimer(signal.ITIMER_REAL, 0.005)
            while len(stops) < count:
                meter.energy_j
        say(repr(meter).endswith(" J>"), meter.mean_power_w == stops[-1].mean_power_w)
    """) == [True, True]


def test_gpustat_and_windows_leave_the_rates_of_query_alone(rig, python, machine):
    rapl(rig, "intel-rapl:0", "package-0")
    assert python("""
        gpuwatt.gpustat.new_query(), gpuwatt.query(window=0.02), time.sleep(0.02)
        first = gpuwatt.query()
        say(first["cpu0"].missing["power_w"], "cpu0" in first, list(first) == first.devices)
    """) == ["pending", True, True]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("gpuwatt.query(gpu=[])", "GpuwattError: gpu is empty"),
        ("gpuwatt.query(gpu=iter([9]))", "'9'"),
        ("gpuwatt.query()['gpu9']", "is not among gpu0"),
        ("gpuwatt.Monitor().statistics('gpu0', 'power')", "power_w"),
        ("gpuwatt.Monitor(0.5)", "period=0.5"),
        ("gpuwatt.Monitor(period='1s')", "number of seconds"),
        ("gpuwatt.region('a')(dict)", "decorates a function"),
        ("gpuwatt.record(staticmethod(print))", "below @staticmethod"),
        ("gpuwatt.record(summary='a.json')", "on_finish gets the summary"),
    ],
)
def test_a_wrong_call_says_what_is_right(python, machine, call, words):
    python(call, expect=1)
    assert words in python.stderr.splitlines()[-1]


def test_gpustats_json_is_that_of_the_command(rig, python, machine):
    [printed] = python("""
        import io
        from gpuwatt import gpustat
        gpustat.new_query()
        time.sleep(0.1)
        gpustat.new_query().print_json(text := io.StringIO())
        say(text.getvalue())
    """)
    ours, theirs = json.loads(printed), rig.json("gpustat")
    assert re.fullmatch(r"[\d-]{10}T[\d:.]+", ours["query_time"])
    assert {**ours, "query_time": 0} == {**theirs, "query_time": 0}


def test_gpustat_as_clearml_calls_it(python, machine):
    assert python("""
        from gpuwatt.gpustat import GPUStatCollection, new_query
        stats = new_query(shutdown=True, per_process_stats=False, get_driver_info=True)
        say(len(stats), stats.hostname, stats.driver_version, stats.driver_cuda_version)
        say(stats[0].memory_free, stats[0]["power.draw"], stats[0].processes, stats[0].mig_index)
        say([(gpu.index, gpu.mig_index, gpu.mig_uuid) for gpu in stats][2], stats[3].memory_free)
        say([gpu.index for gpu in GPUStatCollection.new_query(id="3,0")])
    """) == [
        5,
        "n01",
        "590.48.01",
        "13.1",
        16068,
        183,
        None,
        None,
        [1, 3, "MIG-a3-uuid"],
        None,
        [3, 0],
    ]


def test_each_declaration_has_the_arguments_of_the_header(python):
    header = (PROJECT / "include/gpuwatt.h").read_text()
    [counts] = python(
        "say({name: len(types) - 1 for name, types in gpuwatt._library._SIGNATURES.items()})"
    )
    for name, count in counts.items():
        [arguments] = re.findall(rf"gpuwatt_{name}\(([^()]+)\);", header)
        assert count == (0 if arguments == "void" else arguments.count(",") + 1), name
