"""What the linter leaves out to save time, and that the report agrees with it."""

import pytest

from flake8_waitfloor.floors import sampling
from flake8_waitfloor.rules.check import analyse, judge
from tests.expectations import project_of

HEAD = """\
import asyncio, threading, time, unittest
import pytest, unseen

def work(steps):
    for _ in range(steps):
        pass

def outside(steps):
    work(steps)
    done = threading.Event()
    unseen.start(done)
    assert done.wait(5)

def tight(delay=1):
    done = threading.Event()
    threading.Timer(delay, done.set).start()
    assert done.wait(1.2)
"""
COSTLY = sampling.STEPS_WORTH_SAVING
ENOUGH = sampling.TESTS_THAT_SHOW_NO_FLOORS


def checked(body):
    """Return the codes found, the tests that the linter follows, and the floors that the report knows."""
    project = project_of({"test_it.py": HEAD + body})
    linted, reported = (judge(project, analyse(project, "test_it.py", is_thorough=each)) for each in (False, True))
    assert linted.findings == reported.findings
    followed = [test.id.removeprefix("test_it.py::") for test in linted.tests]
    return [each.code for each in linted.findings], followed, {wait.floor_ms for wait in reported.waits} - {None}


def blind_tests(count, steps=COSTLY):
    return "".join(f"def test_{index}():\n    outside({steps})\n" for index in range(count))


LAST = "def test_last():\n    tight()\n"


def test_after_enough_costly_tests_with_no_floor_the_rest_only_get_their_floors():
    codes, followed, floors = checked(blind_tests(ENOUGH) + LAST)
    assert (codes, len(followed), floors) == ([], ENOUGH, {1000})


@pytest.mark.parametrize(
    "body",
    [
        blind_tests(ENOUGH - 1) + LAST,
        blind_tests(3 * ENOUGH, steps=1) + LAST,
        "def test_first():\n    tight(0.1)\n" + blind_tests(ENOUGH) + LAST,
        blind_tests(ENOUGH) + "class TestOther:\n    def test_last(self):\n        tight()\n",
        blind_tests(ENOUGH) + "@pytest.mark.timeout(60)\n" + LAST,
    ],
    ids=["too few", "cheap", "one had a floor", "another class", "a deadline"],
)
def test_otherwise_a_later_test_gets_its_finding(body):
    assert checked(body)[0] == ["LAG102"]


def test_a_backend_with_no_floors_does_not_speak_for_another():
    row = '@pytest.mark.parametrize("backend", ["server", "memory"])\ndef test_{}(backend):\n    {}\n'
    body = f'outside({COSTLY}) if backend == "server" else tight({{}})'
    tests = [row.format(index, body.format(0.1)) for index in range(ENOUGH)] + [row.format("last", body.format(1))]
    codes, followed, _ = checked("".join(tests))
    assert codes == ["LAG102"]
    assert [name for name in followed if "last" in name] == ["test_last[memory]"]


INHERITED = f"""
class TestA(unittest.TestCase):
    delay = 0.1
    def test_it(self):
        work({COSTLY})
        tight(self.delay)
class TestB(TestA): pass
class TestC(TestA): pass
"""


def test_a_third_copy_of_an_inherited_test_is_passed_over():
    assert checked(INHERITED) == ([], ["TestA::test_it", "TestB::test_it"], {100})


def test_a_copy_with_numbers_of_its_own_gets_its_finding():
    assert checked(INHERITED + "class TestD(TestA):\n    delay = 1\n")[0] == ["LAG102"]


def test_a_second_copy_that_keeps_other_time_gets_its_finding():
    slower = "class TestB(TestA):\n    def setUp(self):\n        self.delay = 1"
    assert checked(INHERITED.replace("class TestB(TestA): pass", slower))[0] == ["LAG102"]


POLL = """
def poll():
    done, deadline = threading.Event(), time.monotonic() + 1.2
    threading.Timer(1, done.set).start()
    while not done.is_set() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert done.is_set()
"""


@pytest.mark.parametrize(
    "body",
    [
        "class TestIt(unittest.TestCase):\n    def tearDown(self):\n        poll()\n"
        "    def test_it(self):\n        tight(0.1)\n",
        "@pytest.fixture\ndef inner():\n    yield\n    poll()\n@pytest.fixture\ndef outer(inner):\n    pass\n"
        "def test_it(outer):\n    tight(0.1)\n",
    ],
    ids=["tearDown", "fixture of a fixture"],
)
def test_a_teardown_that_waits_is_followed(body):
    assert checked(POLL + body)[0] == ["LAG102"]


@pytest.mark.parametrize(
    "statement",
    [
        "unseen.queue.put_nowait(1)",
        "unseen.socket.settimeout(1)",
        "unseen.stream.read_until(b'end')",
        "unseen.machine.before_after('name')",
        "unseen.loop.run_until_complete(unseen.main())",
        "asyncio.create_task(nap())",
    ],
)
def test_the_linter_does_not_follow_a_test_with_no_ceiling_of_its_own(statement):
    assert checked(f"async def nap():\n    await asyncio.sleep(1)\nasync def test_it():\n    {statement}\n")[1] == []


def test_a_helper_that_is_both_started_and_awaited_is_followed():
    test = "async def test_it():\n    asyncio.create_task(nap())\n    await nap()\n"
    assert checked("async def nap():\n    await asyncio.sleep(1)\n" + test)[1] == ["test_it"]


def test_parameters_from_an_iterator_serve_both_the_linter_and_the_report():
    body = '@pytest.mark.parametrize("delay", iter([0.1, 1]))\ndef test_it(delay):\n    tight(delay)\n'
    assert checked(body) == (["LAG102"], ["test_it[0.1]", "test_it[1]"], {100, 1000})
