import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.usefixtures("few_plugins")

BOOKING = """
    import threading

    class Calendar:
        def __init__(self):
            self.lock = threading.Lock()

        def book(self, is_free):
            self.lock.acquire()
            if not is_free:
                return False
            self.lock.release()
            return True
"""


@pytest.fixture
def probe(waitfloor):
    def run(*pytest_arguments, short="0.5", long="2", options=()):
        words = "probe", "--short", short, "--long", long, "--format", "json", *options, "--", *pytest_arguments
        status, out, _ = waitfloor(*words)
        return status, {test["test"].rpartition("::")[2]: test for test in json.loads(out)["tests"]}

    return run


def verdicts(tests):
    return {name: test["verdict"] for name, test in tests.items()}


def test_the_verdicts_are_told_apart_whatever_the_suite_says_of_budgets(write, probe):
    write("booking.py", BOOKING)
    write("pytest.ini", "[pytest]\naddopts = -x -p timeout -p xdist -n 2\ntimeout = 0.1\nsession_timeout = 0.1")
    write(
        "test_all.py",
        """
        import os, time, pytest
        from booking import Calendar

        def test_fails(): assert 1 == 2

        @pytest.mark.timeout(600)
        def test_leaked_lock():
            calendar = Calendar()
            calendar.book(is_free=False)
            calendar.lock.acquire()

        def test_crashes(): os._exit(7)

        @pytest.mark.timeout(0.1)
        def test_slow(): time.sleep(0.6)

        def test_steady(): pass

        def test_skipped(): pytest.skip()
        """,
    )
    status, tests = probe()
    assert status == 2
    assert verdicts(tests) == {
        "test_fails": "FAILS",
        "test_leaked_lock": "HANG",
        "test_crashes": "FAILS",
        "test_slow": "JITTER",
        "test_steady": "STEADY",
        "test_skipped": "SKIPPED",
    }
    hang = tests["test_leaked_lock"]
    stuck_at = {"path": "test_all.py", "line": 10, "function": "test_leaked_lock"}
    assert hang["stacks"] == [{"name": "thread MainThread", "frames": [stuck_at]}]
    assert [(f["path"], f["line"], f["code"]) for f in hang["findings"]] == [
        ("booking.py", 8, "LAG301"),
        ("test_all.py", 10, "LAG104"),
    ]
    assert tests["test_fails"]["reason"] == "assert 1 == 2"
    assert "exit status 7" in tests["test_crashes"]["reason"]


def test_a_stuck_task_is_shown_with_its_source(write, waitfloor):
    write(
        "test_task.py",
        """
        import asyncio

        async def listen():
            await asyncio.Event().wait()

        def test_task():
            asyncio.run(listen())
        """,
    )
    status, out, _ = waitfloor("probe", "--short", "100ms", "--long", "1s")
    assert status == 2
    assert "test_task.py:4 in listen: await asyncio.Event().wait()" in out


def test_a_hang_that_keeps_the_interpreter_lock_is_shown(write, probe):
    write("test_regex.py", "import re\ndef test_regex():\n    re.match('(a+)+$', 'a' * 99 + 'b')")
    _, tests = probe(short="0.1", long="0.5")
    lines = [(frame["path"], frame["line"]) for stack in tests["test_regex"]["stacks"] for frame in stack["frames"]]
    assert ("test_regex.py", 3) in lines


def test_one_slow_run_in_several_is_jitter(write, waitfloor):
    write(
        "test_once.py",
        """
        import pathlib, time

        def test_once():
            if not pathlib.Path("warm").exists():
                pathlib.Path("warm").touch()
                time.sleep(0.6)
        """,
    )
    status, out, _ = waitfloor("probe", "--short", "0.5", "--long", "60", "--repeat", "2")
    assert status == 3
    assert "1 of 2 over 500 ms" in out


def test_a_file_that_does_not_import_costs_no_other_its_verdict(write, probe):
    write("test_broken.py", "import nothing_by_this_name")
    write("test_fine.py", "def test_fine(): pass")
    status, tests = probe(short="30", long="60")
    assert (status, verdicts(tests)) == (1, {"test_fine": "STEADY"})


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("--short 2 --long 1", "--short must be less than --long"),
        ("--short nan --long 1", "'nan' is not a time"),
        ("--short 1 --long 2 --repeat 0", "--repeat must be"),
        ("--short 1 --long 2 --load 9999", "--load must be"),
        ("--short 1 --long 2", "no test ran"),
        ("--short 1 --long 2 -- --no-such-option", "unrecognized arguments: --no-such-option"),
        ("--short 1 --long 2 -- missing.py", "not found: missing.py"),
    ],
)
def test_errors(waitfloor, words, problem):
    status, out, errors = waitfloor("probe", *words.split())
    assert (status, out) == (1, "")
    assert problem in errors


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands a daemon back to the probe")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_no_process_is_left_behind(here, write, stop):
    write(
        "test_daemon.py",
        """
        import subprocess, threading

        def test_daemon():
            subprocess.run("sleep 600 & echo $! > started", shell=True, start_new_session=True)
            threading.Event().wait()
        """,
    )
    os.mkfifo("started")
    command = [sys.executable, "-m", "flake8_waitfloor", "probe", "--short=1", "--long=600", "--load=1"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as running:
        daemon = psutil.Process(int((here / "started").read_text()))
        started = [daemon, *psutil.Process(running.pid).children(recursive=True)]
        keepers = psutil.Process(running.pid).children()
        running.send_signal(stop)
    _, alive = psutil.wait_procs([process for process in started if process not in keepers], timeout=60)
    assert alive == []


def test_a_suite_that_gevent_has_patched(write, probe):
    write("conftest.py", "from gevent import monkey\nmonkey.patch_all()")
    write("test_green.py", "import time\ndef test_green(): time.sleep(0.001)")
    status, tests = probe(short="20", long="30")
    assert (status, verdicts(tests)) == (0, {"test_green": "STEADY"})
