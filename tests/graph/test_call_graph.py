"""`waitfloor graph`."""

import json

import pytest

from flake8_waitfloor.cli.main import main
from tests.gate.patches import write

PROJECT = {
    "pyproject.toml": "",
    "src/jobs/__init__.py": "",
    "src/jobs/limits.py": "GRACE_MS = 5_000 + 100\n",
    "src/jobs/service.py": """\
import threading, time
from .limits import GRACE_MS

class Service:
    def launch(self):
        self.note()
        threading.Thread(target=self._run).start()

    def note(self):
        print("launched")

    def _run(self):
        threading.Timer(GRACE_MS / 1000, self.note).start()
        for _ in range(3):
            try:
                return self.link.send()
            except OSError:
                time.sleep(0.2)
""",
    "tests/conftest.py": """\
import pytest
from jobs.service import Service

@pytest.fixture
def service():
    made = Service()
    yield made
    made.thread.join(2)
""",
    "tests/test_jobs.py": """\
import pytest

@pytest.mark.timeout(12)
def test_launch(service):
    service.launch()
    assert service.done.wait(9)

def test_without_time(tmp_path):
    assert tmp_path
""",
}


@pytest.fixture
def graph(tmp_path, monkeypatch, capsys):
    write(tmp_path, PROJECT)
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main(["graph", *words])
        return status, *capsys.readouterr()

    return run


def test_it_leads_from_tests_to_the_controls_that_they_reach(graph):
    result = json.loads(graph("tests")[1])
    controls = {
        node["name"]: [(each["kind"], each["ms"] or each["attempts"]) for each in node["controls"]]
        for node in result["nodes"]
    }
    assert controls == {
        "test_launch": [("deadline", 12000), ("ceiling", 9000)],
        "service": [("ceiling", 2000)],
        "Service.launch": [],
        "Service._run": [("timer", 5100), ("retry", 3), ("interval", 200)],
    }
    assert [(edge["from"], edge["to"]) for edge in result["edges"]] == [
        ("src/jobs/service.py::Service::launch", "src/jobs/service.py::Service::_run"),
        ("tests/test_jobs.py::test_launch", "src/jobs/service.py::Service::launch"),
        ("tests/test_jobs.py::test_launch", "tests/conftest.py::service"),
    ]


@pytest.mark.parametrize(("format", "arrow"), [("dot", " -> "), ("mermaid", " --> ")])
def test_drawings_have_the_same_edges_and_keep_names_as_text(graph, tmp_path, format, arrow):
    (tmp_path / "tests/test_jobs.py").rename(tmp_path / 'tests/test_"]<b>.py')
    _, output, _ = graph("--format", format)
    assert output.count(arrow) == 3
    assert "timer 5100 ms" in output
    assert 'test_"' not in output


def test_a_file_that_does_not_parse_is_named_and_left_out(graph, tmp_path):
    write(tmp_path, {"tests/test_broken.py": "def (:\n"})
    status, output, complaint = graph()
    assert (status, len(json.loads(output)["nodes"])) == (0, 4)
    assert "tests/test_broken.py:1 does not parse" in complaint


def test_cycles_and_huge_numbers_give_unknown_amounts(graph, tmp_path):
    test = (
        "import time\nfrom a import A\ndef test_it():\n    time.sleep(A)\n    time.sleep(10**10**10)\n    test_it()\n"
    )
    write(tmp_path, {"a.py": "from b import B as A\n", "b.py": "from a import A as B\n", "test_it.py": test})
    [node] = json.loads(graph("test_it.py")[1])["nodes"]
    assert [control["ms"] for control in node["controls"]] == [None, None]


def test_a_missing_path_is_named(graph):
    assert graph("nowhere") == (1, "", "waitfloor: no such file or folder: nowhere\n")
