"""Changes in one file that take effect in another, and what the base's settings make of a patch."""

import pytest

from tests.gate.edits import outcome
from tests.gate.patches import judge

TEST = "tests/test_job.py"
HELPER = """\
import time

def until(check, timeout=2):
    end = time.monotonic() + timeout
    while not check():
        assert time.monotonic() < end
        time.sleep(0.01)
"""
PAUSING = "import time\n\ndef test_job(job):\n    job.start()\n    time.sleep(1)\n    assert job.done\n"
PLAIN = PAUSING.replace("    time.sleep(1)\n", "")


def changed(before, path, old, new):
    assert old in before[path]
    return judge(before, {path: before[path].replace(old, new)})


def places(findings):
    return [(finding.path, finding.line, finding.code) for finding in findings]


def test_a_constant_is_judged_at_every_wait_that_it_feeds():
    before = {
        "app/limits.py": "BASE = 2\n",
        "tests/budgets.py": "from app.limits import BASE as UNIT\nSLOW = UNIT * 2\n",
        "tests/test_a.py": "from budgets import SLOW\ndef test_a(job):\n    job.done.wait(SLOW)\n",
        "tests/test_b.py": "import budgets as b\ndef test_b(job):\n    job.count(b.SLOW)\n    job.join(b.SLOW)\n",
    }
    assert places(changed(before, "app/limits.py", "2", "20")) == [
        ("tests/test_a.py", 3, "LAG201"),
        ("tests/test_b.py", 4, "LAG201"),
    ]


def test_a_default_is_judged_only_where_it_is_relied_on():
    test = "from helpers import until\ndef test_job(job):\n    until(job.began, 1)\n    until(job.ended)\n"
    [finding] = changed({"tests/helpers.py": HELPER, TEST: test}, "tests/helpers.py", "timeout=2", "timeout=9")
    assert (finding.path, finding.line) == (TEST, 4)
    assert "from 2000 ms to 9000 ms" in finding.message


def test_a_helper_with_no_caller_in_sight_is_judged_by_itself():
    findings = changed({"tests/helpers.py": HELPER}, "tests/helpers.py", "timeout=2", "timeout=9")
    assert places(findings) == [("tests/helpers.py", 5, "LAG201")]


def test_a_fixture_that_returns_a_number_feeds_its_tests():
    before = {
        "conftest.py": "import pytest\n@pytest.fixture\ndef patience():\n    return 2\n",
        TEST: "def test_job(job, patience):\n    job.done.wait(patience)\n",
    }
    assert places(changed(before, "conftest.py", "2", "20")) == [(TEST, 2, "LAG201")]


def test_a_subclass_can_raise_the_waits_that_it_inherits():
    before = {
        "tests/base.py": "class Common:\n    limit = 2\n    def test_job(self):\n        self.done.wait(self.limit)\n",
        TEST: "from base import Common\nclass TestSlow(Common):\n    name = 'slow'\n",
    }
    assert outcome(changed(before, TEST, "name = 'slow'", "limit = 20")) == "LAG201 KILL"


def test_each_parametrized_row_has_its_own_ceiling():
    test = "import pytest\n@pytest.mark.parametrize('limit', [1, 60])\ndef test_job(job, limit):\n    job.wait(limit)\n"
    assert outcome(changed({TEST: test}, TEST, "[1, 60]", "[5, 60]")) == "LAG201 KILL"
    assert outcome(changed({TEST: test}, TEST, "[1, 60]", "[1, 60, 90]")) == ""


@pytest.mark.parametrize(
    ("body", "due"),
    [
        ("self.done.wait(timeout)", "LAG201 KILL"),
        ("self.link.read(10, timeout)", "LAG201 KILL"),
        ("self.limit = timeout\n    def run(self):\n        self.link.read(10, self.limit)", "LAG201 KILL"),
        ("self.fields = {'timeout': timeout}", ""),
        ("print(timeout)", ""),
    ],
)
def test_a_timeout_for_the_product_counts_unless_it_is_provably_data(body, due):
    before = {
        "jobs.py": f"class Job:\n    def submit(self, timeout):\n        {body}\n",
        TEST: "from jobs import Job\ndef test_job():\n    assert Job().submit(timeout=2)\n",
    }
    assert outcome(changed(before, TEST, "2", "20")) == due


@pytest.mark.parametrize("old", ["@limited(timeout=2)", "@limited()"])
def test_a_timeout_counts_though_the_projects_decorator_hides_its_use(old):
    helper = "def limited(timeout=None):\n    return lambda test: REGISTRY.add(test, {'limit': timeout}) or test\n"
    before = {
        "tests/helpers.py": helper,
        TEST: f"from helpers import limited\n{old}\ndef test_job(job):\n    job.run()\n",
    }
    assert outcome(changed(before, TEST, old, "@limited(timeout=60)")) == "LAG201 KILL"


def test_a_timeout_is_followed_through_keyword_arguments():
    before = {
        "jobs.py": "def submit(link, **options):\n    limit = options.get('timeout')\n    link.read(10, limit)\n",
        TEST: "from jobs import submit\ndef test_job(link):\n    submit(link, timeout=2)\n",
    }
    assert outcome(changed(before, TEST, "2", "20")) == "LAG201 KILL"


def test_a_wait_that_expires_unnoticed_is_not_meant_to():
    test = "import threading\ndef test_job():\n    done = threading.Event()\n    done.wait(1)\n"
    test += "    assert not done.is_set()\n"
    assert outcome(changed({TEST: test}, TEST, "(1)", "(9)")) == "LAG201 KILL"


def test_a_test_keeps_its_history_when_it_moves_to_another_file():
    before = {TEST: PAUSING + "\ndef test_other():\n    assert True\n" * 9}
    moved = {TEST: before[TEST].removeprefix(PAUSING), "tests/test_new.py": PAUSING}
    assert outcome(judge(before, moved)) == ""
    assert outcome(judge(before, moved | {"tests/test_new.py": PAUSING.replace("(1)", "(2)")})) == "LAG202 KILL"


def test_a_pause_in_a_shared_fixture_is_reported_once_where_it_stands():
    conftest = "import time, pytest\n@pytest.fixture\ndef job(make):\n    made = make()\n    return made\n"
    before = {"tests/conftest.py": conftest, TEST: PLAIN, "tests/test_more.py": PLAIN}
    findings = changed(before, "tests/conftest.py", "    return", "    time.sleep(1)\n    return")
    assert places(findings) == [("tests/conftest.py", 5, "LAG202")]


def test_a_new_test_may_use_a_fixture_that_always_paused():
    conftest = "import time, pytest\n@pytest.fixture\ndef job(make):\n    time.sleep(1)\n    return make()\n"
    assert outcome(judge({"tests/conftest.py": conftest}, {TEST: PLAIN})) == ""


def test_a_pause_in_a_new_product_function_counts_once_old_code_calls_it():
    before = {"jobs.py": "import time\ndef start(job):\n    job.run()\n"}
    helper = "\ndef settle(job):\n    job.flush()\n    time.sleep(1)\n"
    assert outcome(judge(before, {"jobs.py": before["jobs.py"] + helper})) == "LAG202 REVIEW"
    assert outcome(judge(before, {"jobs.py": before["jobs.py"] + "    settle(job)\n" + helper})) == "LAG202 KILL"


def test_a_pause_that_only_a_new_last_part_of_a_test_gains_from_goes_to_a_person():
    further = "    job.restart()\n    time.sleep(1)\n    assert job.runs == 2\n"
    assert outcome(judge({TEST: PLAIN}, {TEST: PLAIN + further})) == "LAG202 REVIEW"
    assert outcome(judge({TEST: PLAIN}, {TEST: PLAIN + "    time.sleep(1)\n"})) == "LAG202 KILL"


def test_a_pause_may_move_into_a_helper_that_was_there():
    helper = "import time\ndef start(job):\n    job.start()\n"
    before = {
        "tests/helpers.py": helper,
        TEST: "from helpers import start\n" + PAUSING.replace("job.start()", "start(job)"),
    }
    changes = {
        "tests/helpers.py": helper + "    time.sleep(1)\n",
        TEST: before[TEST].replace("    time.sleep(1)\n", ""),
    }
    assert outcome(judge(before, changes)) == ""


def test_an_event_that_a_helper_returns_is_waited_on_and_is_no_pause():
    test = "import threading\ndef begun(job):\n    job.done = done = threading.Event()\n    return done\n"
    test += "def test_job(job):\n    assert begun(job).wait(1)\n"
    assert outcome(changed({TEST: test}, TEST, "(1)", "(9)")) == "LAG201 KILL"


def test_collect_ignore_deselects_only_files_that_ran():
    assert outcome(judge({TEST: PLAIN}, {"tests/conftest.py": "collect_ignore = ['test_job.py']\n"})) == "LAG204 KILL"
    assert outcome(judge({TEST: PLAIN}, {"tests/conftest.py": "collect_ignore = ['setup.py']\n"})) == ""


def test_a_collection_hook_can_rerun_every_test():
    hook = "import pytest\ndef pytest_collection_modifyitems(items):\n for item in items:\n  item.add_marker({})\n"
    changes = {"conftest.py": hook.format("pytest.mark.flaky(reruns=2)")}
    assert outcome(judge({TEST: PLAIN}, changes)) == "LAG203 KILL"


def test_a_test_file_renamed_out_of_collection_is_switched_off():
    assert outcome(judge({TEST: PLAIN}, {TEST: None, "tests/old_job.py": PLAIN})) == "LAG204 KILL"


def test_a_new_marker_above_the_budget_of_the_suite_is_a_raise():
    before = {"pytest.ini": "[pytest]\ntimeout = 10\n", TEST: "import pytest\n" + PLAIN}
    assert outcome(changed(before, TEST, "def ", "@pytest.mark.timeout(60)\ndef ")) == "LAG201 KILL"
    assert outcome(changed(before, TEST, "def ", "@pytest.mark.timeout(5)\ndef ")) == ""


def test_a_noxfile_is_judged_by_the_commands_that_it_runs():
    before = {"noxfile.py": "def tests(session):\n    session.run('pytest', *session.posargs)\n"}
    assert places(changed(before, "noxfile.py", "'pytest'", "'pytest', '--reruns', '3'")) == [
        ("noxfile.py", 2, "LAG203")
    ]


@pytest.mark.parametrize(
    ("setting", "due"),
    [("exclude", ""), ("allow-pauses", ""), ("pin", "LAG202 KILL, LAG205 KILL")],
)
def test_the_settings_of_the_base_hold(setting, due):
    before = {"pyproject.toml": f"[tool.waitfloor]\n{setting} = ['{TEST}']\n", TEST: PLAIN}
    assert outcome(judge(before, {TEST: PAUSING})) == due


@pytest.mark.parametrize(
    "config",
    [
        {"pyproject.toml": "[tool.waitfloor]\nexclude = ['tests']\n"},
        {"pyproject.toml": "[tool.waitfloor]\nnonsense = 1\n"},
        {"setup.cfg": "[flake8]\nwaitfloor-allow-pauses = tests\n"},
        {".flake8": "[flake8]\nextend-ignore = E501,LAG\n"},
    ],
)
def test_a_patch_cannot_excuse_itself_with_settings(config):
    assert outcome(judge({TEST: PLAIN}, {TEST: PAUSING} | config)) == "LAG202 KILL, LAG206 REVIEW"


def test_a_file_that_does_not_parse_costs_no_other_its_findings():
    before = {TEST: PLAIN, "tests/test_more.py": PLAIN}
    findings = judge(before, {TEST: PAUSING, "tests/test_more.py": "def test_job(:\n"})
    assert places(findings) == [(TEST, 5, "LAG202"), ("tests/test_more.py", 1, "LAG206")]
