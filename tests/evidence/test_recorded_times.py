"""Traces as evidence for the report and the gate."""

import ast
import json
import subprocess
from pathlib import Path

import pytest

from flake8_waitfloor.evidence.statements import Statements
from tests.evidence.traces import row, save

SOURCE = """\
import threading

def test_digest():
    done = threading.Event()
    threading.Thread(target=done.set).start()
    assert done.wait(1.1)
"""


def record(elapsed_ms, outcome="ok", **changes):
    statements = Statements(ast.parse(SOURCE))
    place = {"path": "test_digest.py", "line": 6, "anchor": statements.anchor(statements.at(6))}
    test = "test_digest.py::test_digest"
    wait = row(kind="wait", test=test, ceiling_ms=1_100, elapsed_ms=elapsed_ms, outcome=outcome, **place)
    return wait._replace(**changes)


@pytest.fixture
def report(waitfloor):
    def run(*options):
        result = json.loads(waitfloor("report", "--format", "json", *options)[1])
        return [wait["observed_ms"] for wait in result["waits"]], [(f["line"], f["code"]) for f in result["findings"]]

    return run


def test_work_with_no_timer_gets_lag102_once_it_is_recorded(write, run_pytest, report):
    write(
        "test_digest.py",
        """
        import os, threading

        def test_digest():
            done = threading.Event()

            def compute():
                os.system("sleep 0.95")
                done.set()

            threading.Thread(target=compute).start()
            assert done.wait(30)
        """,
    )
    assert run_pytest("--waitfloor-record=trace.jsonl").returncode == 0
    # Recorded under a ceiling that no busy machine can miss, and judged under the tight one.
    write("test_digest.py", Path("test_digest.py").read_text().replace("wait(30)", "wait(1.1)"))
    assert report()[1] == []
    assert report("--traces", "trace.jsonl")[1] == [(11, "LAG102")]


@pytest.mark.parametrize(
    ("rows", "observed_ms"),
    [
        ([record(300), record(900)], 900),
        ([record(1_100, "timeout")], None),
        ([record(900, "error")], None),
        ([record(900, kind="pause")], None),
        ([record(300), record(900, ceiling_ms=5_000)], 300),
        ([record(900, path="app/test_digest.py")], 900),
    ],
)
def test_the_slowest_success_counts(write, report, rows, observed_ms):
    write("test_digest.py", SOURCE)
    assert report("--traces", save("t.jsonl", *rows))[0] == [observed_ms]


@pytest.mark.parametrize(
    ("old", "new", "observed_ms"),
    [
        ("import threading\n", "import threading\n\n\n\n", [900]),
        ("wait(1.1)", "wait(\n        timeout=3,\n    )", [900]),
        ("    assert", "    other = threading.Event()\n    other.set()\n    other.wait(1)\n    assert", [None, 900]),
        ("done", "finished", [None]),
    ],
)
def test_a_row_follows_its_wait_and_no_other(write, report, old, new, observed_ms):
    write("test_digest.py", SOURCE.replace(old, new))
    write("pyproject.toml", '[tool.waitfloor]\ntraces = ["*.jsonl"]')
    save("t.jsonl", record(900))
    assert report()[0] == observed_ms


@pytest.mark.parametrize(("recorded", "code"), [(record(900), "LAG206"), (record(1_100, "timeout"), "LAG201")])
def test_only_a_success_justifies_a_raise(write, waitfloor, recorded, code):
    write("test_digest.py", SOURCE)
    write("pyproject.toml", '[tool.waitfloor]\ntraces = ["t.jsonl"]')
    save("t.jsonl", recorded)
    for words in ("init -q", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm base"):
        subprocess.run(["git", *words.split()], check=True)
    write("test_digest.py", SOURCE.replace("1.1", "2.5"))
    assert [found["code"] for found in json.loads(waitfloor("gate", "--format", "json")[1])["findings"]] == [code]
