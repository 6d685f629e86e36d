"""region(), record(), load(), analyze(), and the examples."""

import json
import signal
import subprocess

import pytest
from pytest import approx

from machines import L40S
from rig import GPUWATT, PROJECT, PYTHON, regions, wait_for
from runs import call, steady, store
from workloads import dispatch, workload

pytestmark = pytest.mark.python
RUN = [GPUWATT, "run", "-q", "--"]


@pytest.fixture(autouse=True)
def machine(rig):
    rig.nvidia(L40S)


def calls(rig):
    found = regions(rig.json("report"))
    assert [name for name, each in found.items() if each["unended"] or each["unbegun"]] == []
    return {name: each["calls"] for name, each in found.items()}


def test_regions_across_exceptions_threads_recursion_and_fork(rig, python):
    python(
        """
        import contextlib, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        @gpuwatt.region("deep")
        def deep(depth):
            return deep(depth - 1) if depth else 1 / 0
        def fail():
            with contextlib.suppress(ZeroDivisionError):
                deep(2)
        threads = [threading.Thread(target=fail) for _ in range(4)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        with gpuwatt.region("forked"):
            child = os.fork()
            with gpuwatt.region("forked"), gpuwatt.region("caf\\u00e9 \\udcff"):
                pass
        child and os.wait()
    """,
        under=RUN,
    )
    assert calls(rig) == {"deep": 12, "forked": 3, "caf\u00e9 ?": 2}


def test_a_generator_is_in_its_region_only_while_it_works(rig, python):
    assert python(
        """
        import inspect
        @gpuwatt.region("make")
        def numbers():
            try:
                sent = yield 1
                try:
                    yield sent
                except KeyError:
                    yield "caught"
                yield "never"
            finally:
                say("closed")
        say(inspect.isgeneratorfunction(numbers), numbers.__name__)
        made = numbers()
        say(next(made), made.send(5))
        with gpuwatt.region("use"):
            time.sleep(0.5)
        say(made.throw(KeyError()))
        made.close()
    """,
        under=RUN,
    ) == [True, "numbers", 1, 5, "caught", "closed"]
    assert calls(rig) == {"make": 4, "use": 1}
    report = rig.json("report")
    assert (
        regions(report)["make"]["duration_s"] + regions(report)["use"]["duration_s"]
        < report["duration_s"]
    )


def test_coroutines_and_async_generators(rig, python):
    assert python(
        """
        import asyncio
        @gpuwatt.region("wait")
        async def wait(seconds):
            await asyncio.sleep(seconds)
            return seconds
        @gpuwatt.region("stream")
        async def stream():
            yield await wait(0)
            yield 2
        async def main():
            cancelled = asyncio.create_task(wait(600))
            say(await asyncio.gather(wait(0.2), wait(0.2)), [item async for item in stream()])
            cancelled.cancel()
        asyncio.run(main())
    """,
        under=RUN,
    ) == [[0.2, 0.2], [0, 2]]
    assert calls(rig) == {"wait": 4, "stream": 3}
    assert regions(rig.json("report"))["wait"]["call_time_s"] >= 0.6


def test_sync_is_called_at_both_edges_and_only_in_a_run(rig, python):
    script = """
        with gpuwatt.region("step", sync=lambda: (say("sync"), time.sleep(0.1))):
            say("work")
    """
    assert python(script) == ["work"]
    assert python(script, under=RUN) == ["sync", "work", "sync"]
    assert regions(rig.json("report"))["step"]["duration_s"] >= 0.1
    python("gpuwatt.region(print)", expect=1)
    assert "a region needs a name" in python.stderr


def test_record_makes_a_run_of_each_call(rig, python):
    said = python("""
        import subprocess
        def finished(run):
            say(run.name, run.exit_status, [region["name"] for region in run.regions])
            say(len(run.samples()) > 9)
            say(run.mean_power_w, run.summary["hosts"][0]["job"]["cpu_user_s"])
        @gpuwatt.record(name="mine", period=0.02, on_finish=finished)
        def main(name):
            with gpuwatt.region(name):
                until = os.times().user + 1
                while os.times().user < until:
                    sum(range(100_000))
            script = "import gpuwatt\\nwith gpuwatt.region('child'): pass"
            subprocess.run([sys.executable, "-c", script])
            return name
        with gpuwatt.region("before"):
            say(main("a"), main("b"), "GPUWATT_MARKS" in os.environ)
    """)
    figures = [approx(183, rel=0.15), approx(1.1, abs=0.3)]
    assert said == [
        "mine",
        0,
        ["a", "child"],
        True,
        *figures,
        "mine",
        0,
        ["b", "child"],
        True,
        *figures,
        "a",
        "b",
        False,
    ]
    assert python.stderr.count("Recorded in") == 2
    assert (calls(rig), rig.json("report")["command"][1]) == ({"b": 1, "child": 1}, "job.py")


@pytest.mark.parametrize(
    ("ending", "status", "recorded"),
    [
        ("1 / 0", 1, 1),
        ("sys.exit(3)", 3, 3),
        ("os.killpg(0, 2); time.sleep(9)", -signal.SIGINT, 130),
    ],
)
def test_a_function_that_fails_is_recorded_too(rig, python, ending, status, recorded):
    script = f"""
        os.setsid()
        @gpuwatt.record(on_finish=lambda run: say(run.exit_status, run.complete))
        def main():
            {ending}
        main()
    """
    assert python(script, expect=status) == [recorded, True]


def test_a_process_that_dies_leaves_a_recording_without_an_end(rig, python):
    rig.env["TMPDIR"] = str(rig.write("tmp", {"kept": ""}))
    python("gpuwatt.record()(lambda: (time.sleep(1.2), os._exit(0)))()")
    report = rig.json("report")
    assert (report["complete"], report["exit_status"], report["energy_j"] > 0) == (
        False,
        None,
        True,
    )
    wait_for(lambda: [path.name for path in (rig.root / "tmp").iterdir()] == ["kept"], 2)


def test_record_within_a_run_with_a_wrong_flag_and_without_a_folder(rig, python):
    script = "say(gpuwatt.record(on_finish=lambda run: say(run.path), %s)(lambda: 5)())"
    assert python(script % "", under=RUN) == [5]
    assert len(list(rig.results.iterdir())) == 1
    assert python(script % "rounds=3", expect=1) == []
    assert "need the command line" in python.stderr
    assert python(script % "results='/proc/none'") == [None, 5]


@pytest.mark.parametrize(
    "together",
    [
        "list(ThreadPoolExecutor(2).map(lambda name: asyncio.run(trial(name)), 'ab'))",
        "asyncio.run(both())",
    ],
)
def test_calls_that_overlap_make_one_run_that_ends_with_the_last(rig, python, together):
    assert python(f"""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor
        begun = []
        @gpuwatt.record(on_finish=lambda run: say(run.duration_s > 0.5, run.complete))
        async def trial(name):
            begun.append(name)
            while len(begun) < 2:
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.5 * begun.index(name))
            with gpuwatt.region(name):
                pass
        async def both():
            await asyncio.gather(trial("a"), trial("b"))
        {together}
        say("GPUWATT_MARKS" in os.environ)
    """) == [True, True, False]
    assert (len(list(rig.results.iterdir())), calls(rig)) == (1, {"a": 1, "b": 1})


def test_a_child_that_outlives_a_run_can_record_its_own(python):
    assert python("""
        import warnings; warnings.simplefilter("ignore", DeprecationWarning)
        go, went = os.pipe()
        def start_child():
            if os.fork() == 0:
                os.read(go, 1)
                gpuwatt.record(name="later", on_finish=lambda run: say(run.name))(lambda: 0)()
                os._exit(0)
        gpuwatt.record(start_child)()
        os.write(went, b"!")
        os.wait()
    """) == ["later"]


def test_ctrl_c_while_a_driver_starts_leaves_no_recorder(rig, python):
    rig.nvidia(L40S, library={"delay.nvmlInit_v2": 5_000_000})
    assert python("""
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            gpuwatt.record(lambda: say("ran"))()
        except KeyboardInterrupt:
            with open(f"/proc/self/task/{os.getpid()}/children") as children:
                say(children.read())
    """) == [""]


def test_the_recorder_speaks_through_python(python):
    assert python("""
        import contextlib, io
        with contextlib.redirect_stderr(io.StringIO()) as captured:
            gpuwatt.record(lambda: 0)()
        say(captured.getvalue().count("Recorded in"))
        try:
            gpuwatt.record(nme="x")(lambda: 0)()
        except gpuwatt.GpuwattError as error:
            say("--nme" in str(error))
    """) == [1, True]
    assert python.stderr == ""


def test_a_run_gives_chosen_samples_and_regions_by_device(rig, python):
    store(rig.folder / "run", steady(marks=call("step", 2, 5)))
    assert python("""
        run = gpuwatt.load("run")
        say(len(run.samples(metrics="energy_j")), len(run.samples(devices=["gpu1"])))
        say([(row["region"], row["id"], row["energy_j"]) for row in run.region_devices])
    """) == [11, 0, [["step", "gpu0", 300]]]


def test_load_gives_flat_rows_and_passes_warnings_on(rig, python):
    store(rig.folder / "-run", steady(marks=call("step", 2, 5)))
    store(rig.folder / "cut", steady()[:-20])
    assert python("""
        run = gpuwatt.load("-run", pue=2)
        os.chdir("/")
        say(run.energy_j, run.facility_energy_j)
        say(run.devices[0]["hostname"], run.regions[0]["energy_j"])
        say([(row["time_s"], row["rate"]) for row in run.samples()[:2]])
        for path in (os.environ["HOME"] + "/cut", "missing"):
            try:
                gpuwatt.load(path)
            except (gpuwatt.GpuwattWarning, gpuwatt.GpuwattError) as trouble:
                say(type(trouble).__name__)
    """) == [1000, 2000, "n01", 300, [[0, None], [1, 100]], "GpuwattWarning", "GpuwattError"]


def test_analyze_takes_the_commands_flags(rig, python):
    hits = [
        dispatch(name, TCC_HIT_sum=count, TCC_MISS_sum=10)
        for name, count in [("a,b", 30), ("c", 10), ("d", 0)]
    ]
    workload(rig.folder / "w", hits)
    assert python("""
        found = gpuwatt.analyze("w", kernel=["a,b", "c"], metrics=["l2.*"], set={"num_xcd": 1})
        say(found.dispatches, found.value("l2.hit_rate", "avg"))
        say({row["kernel"]: row["l2.hit_rate"] for row in found.by("kernel")})
    """) == [2, 62.5, {"a,b": 75, "c": 50}]


def example(rig, name):
    return subprocess.check_output([PYTHON, PROJECT / "examples" / name], **rig.options(text=True))


def test_the_examples(rig, python):
    assert example(rig, "train_with_regions.py").endswith(" J a step\n")
    assert calls(rig) == {"epoch": 2, "load": 12, "step": 10}
    first, *_, last = map(json.loads, example(rig, "log_to_tracker.py").splitlines())
    assert (first["gpu0/power_w"], last["energy_j"]) == (183, rig.json("report")["energy_j"])
