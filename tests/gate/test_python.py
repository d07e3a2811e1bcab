"""Edits to one Python file that need no floor. `@@` marks what changes; the outcome is each code with its verdict."""

import textwrap

import pytest

from tests.gate.edits import outcome
from tests.gate.patches import judge, judge_as_hunks

RAISE, PAUSE, RETRY, SKIP = "LAG201 KILL", "LAG202 KILL", "LAG203 KILL", "LAG204 KILL"
LOOK = "LAG206 REVIEW"
HEADER = """\
import asyncio, os, subprocess, sys, threading, time, unittest
from datetime import datetime, timedelta
from unittest import mock

import pytest
from vendor import Client, cluster, wait_until

"""


def source(template, part):
    """Put a part at the template's `@@`, indented to match."""
    before, _, after = textwrap.dedent(template).partition("@@")
    line = before.rpartition("\n")[2]
    return HEADER + before + part.replace("\n", "\n" + " " * (len(line) - len(line.lstrip()))) + after + "\n"


def edit(template, old, new, path="tests/test_jobs.py"):
    return {path: source(template, old)}, {path: source(template, new)}


BODY = """
async def test_job(job, done, page, qtbot):
    job.start()
    @@
    assert job.state == "finished"
"""
MARKS = """
@@
def test_job(job):
    job.start()
    assert job.state == "finished"
"""
CLASS = """
class JobTests(unittest.TestCase):
    @@

    def test_job(self):
        self.job.start()
        self.assertEqual(self.job.state, "finished")
"""
POLL = "for _ in range({}):\n    if job.done:\n        break\n    time.sleep({})"
DEADLINE = "end = time.time() + {}\nwhile not job.done and time.time() < end:\n    time.sleep(0.1)"
ELAPSED = "start = time.monotonic()\njob.stop()\n{}"

NUMBERS = [
    "done.wait({})",
    "done.wait(timeout={})",
    "job.thread.join({})",
    "job.queue.get(True, {})",
    "job.future.result({})",
    "job.socket.settimeout({})",
    "await asyncio.wait_for(job.finished(), {})",
    "await asyncio.wait([job.task], timeout={})",
    "async with asyncio.timeout({}):\n    await job.finished()",
    "subprocess.run(['job'], timeout={})",
    "wait_until(lambda: job.done, {})",
    "wait_until(lambda: job.done, timeout_sec={})",
    "wait_until(lambda: job.done, timeout=timedelta(seconds={}))",
    "cluster.wait_for_leader({})",
    "cluster.wait_for_nodes(3, {})",
    "cluster.wait_until_ready(max_wait={})",
    "cluster.wait_until_ready(wait_seconds={})",
    "cluster.wait_until_ready(max_seconds={})",
    "cluster.wait_until_ready(retries={})",
    "cluster.assert_eventually(job.is_done, timeout={})",
    "cluster.assertSoon(job.is_done, timeout={})",
    "cluster.call('stop', options={{'timeout': {}}})",
    "cluster.run('job', '--timeout', '{}')",
    "cluster.run('job --timeout={}')",
    "cluster.set_timeout({})",
    "cluster.timeout = {}",
    "cluster.config['request_timeout'] = {}",
    "os.environ['JOB_TIMEOUT'] = '{}'",
    "job.monkeypatch.setenv('JOB_TIMEOUT', '{}')",
    "job.monkeypatch.setattr(cluster, 'START_TIMEOUT', {})",
    "Client(connect_timeout={}).get('/')",
    "cluster.WebDriverWait(job.driver, {}).until(job.is_done)",
    "page.wait_for_selector('#done', timeout={}000)",
    "qtbot.waitUntil(job.is_done, timeout={}000)",
    "limit = {}\ndone.wait(limit * 2)",
    "done.wait({} * cluster.SLOWNESS)",
    "done.wait(float(os.getenv('WAIT', {})))",
    "done.wait({} if sys.platform == 'win32' else 1)",
    "done.wait(cluster.scaled({}))",
    "options = dict(timeout={})\ncluster.stop(**options)",
    POLL.format("{}", 1),
    POLL.format(10, "{}"),
    "for _ in range({}):\n    if job.done:\n        break\n    cluster.tick()\nelse:\n    pytest.fail('never done')",
    "tries = {}\nwhile tries > 0 and not job.done:\n    tries -= 1\n    time.sleep(1)",
    "waited = 0\nwhile not job.done:\n    time.sleep(0.5)\n    waited += 0.5\n    assert waited < {}",
    "start = datetime.now()\nwhile not job.done:\n    assert datetime.now() - start < timedelta(seconds={})",
    DEADLINE,
    ELAPSED.format("assert time.monotonic() - start < {}"),
    ELAPSED.format("took = time.monotonic() - start\nassert 1 < took < {}"),
    ELAPSED.format("assert time.monotonic() - start == pytest.approx(1, abs={})"),
    ELAPSED.format("assert abs(time.monotonic() - start - 1) < {}"),
    "n = 0\nwhile not job.done and n < {}:\n    n = n + 1\n    time.sleep(1)",
    "with cluster.time_limit(seconds={}):\n    job.stop()",
    "job.stop(timeout='{}s')",
    "job.bus.recv({}.5)",
    "@cluster.retry(stop=cluster.stop_after_delay({}))\ndef check():\n    assert job.done\ncheck()",
    "import functools\npatient = functools.partial(wait_until, timeout={})\npatient(job.is_done)",
    "try:\n    job.get(timeout={})\nexcept TimeoutError:\n    assert False",
    "assert job.timer.elapsed == pytest.approx(1, abs={})",
    "assert job.timer.elapsed < {}",
    "assert job.stats['duration_ms'] <= {}",
]


@pytest.mark.parametrize("code", NUMBERS)
def test_a_larger_number_is_a_raise_and_a_smaller_one_is_not(code):
    assert outcome(judge(*edit(BODY, code.format(2), code.format(30)))) == RAISE
    assert outcome(judge(*edit(BODY, code.format(30), code.format(2)))) == ""


IN_THE_BODY = [
    ("done.wait(2)", "done.wait()", RAISE),
    ("done.wait(2)", "done.wait(None)", RAISE),
    ("import busypie as b\nb.wait_at_most(500, b.MILLISECOND)", "import busypie as b\nb.wait_at_most(20)", RAISE),
    ("done.wait(2)", "done.wait(2 * cluster.CI_FACTOR)", RAISE),
    ("page.click('a')", "page.click('a', timeout=60_000)", RAISE),
    ("page.click('a')", "page.click('a', timeout=10_000)", ""),
    ("await asyncio.wait_for(job.finished(), 2)", "await job.finished()", RAISE),
    ("async with asyncio.timeout(2):\n    await job.finished()", "await job.finished()", RAISE),
    ("done.wait(2)", "while not job.done:\n    time.sleep(0.1)", RAISE),
    ("done.wait(2)", "signal = done\nsignal.wait(9)", RAISE),
    ("done.wait(2)", "done.wait(2 + cluster.SLACK)", RAISE),
    ("done.wait(2)\njob.ended.wait(60)", "done.wait(60)\njob.ended.wait(60)", RAISE),
    ("done.wait(cluster.LIMIT)", "done.wait(cluster.LIMIT * 2)", RAISE),
    ("done.wait(timeout=cluster.SHORT_TIMEOUT)", "done.wait(timeout=cluster.LONG_TIMEOUT)", RAISE),
    ("wait_until(job.is_done)", "wait_until(job.is_done, timeout=60)", RAISE),
    (ELAPSED.format("assert time.monotonic() - start < 1"), "job.stop()", RAISE),
    ("wait_until(job.is_done)", "wait_until(job.is_done, timeout=1)", LOOK),
    ("done.wait(timeout=2)", "done.wait(timeout=cluster.LIMIT)", LOOK),
    ("assert not done.wait(0.1)", "assert not done.wait(1)", LOOK),
    (
        "with pytest.raises(TimeoutError):\n    job.get(timeout=1)",
        "with pytest.raises(TimeoutError):\n    job.get(timeout=2)",
        LOOK,
    ),
    ("", "done.wait(2)", LOOK),
    ("time.sleep(1)", DEADLINE.format(10), LOOK),
    ("time.sleep(1)\nassert job.done", "wait_until(lambda: job.done, 10)", LOOK),
    ("", "done.wait()", ""),
    ("done.wait()", "done.wait(5)", ""),
    ("Client().get('/')", "Client().get('/', timeout=30)", ""),
    ("done.wait(2)", "", ""),
    ("done.wait(2)\njob.ended.wait(9)", "job.ended.wait(9)\ndone.wait(2)", ""),
    ("done.wait(2)", "wait_until(done.is_set, timeout_ms=2000)", ""),
    ("await asyncio.wait_for(job.finished(), 2)", "async with asyncio.timeout(2):\n    await job.finished()", ""),
    (POLL.format(20, 0.1), DEADLINE.format(2), ""),
    (POLL.format(20, 0.1), POLL.format(4, 0.5), ""),
    (DEADLINE.format(2), DEADLINE.format(2).replace("0.1", "0.5"), ""),
    ("assert job.timeout == 2", "assert job.timeout == 30", ""),
    ("job.run.assert_called_with(timeout=2)", "job.run.assert_called_with(timeout=30)", ""),
    ("Client(max_retries=2)", "Client(max_retries=5)", ""),
    ("cluster.wait_for_nodes(2)", "cluster.wait_for_nodes(3)", ""),
    ("job.timeout = 2\nassert job.timeout == 2", "job.timeout = 30\nassert job.timeout == 30", ""),
    # Pauses
    ("", "time.sleep(0.1)", PAUSE),
    ("", "time.__dict__['sleep'](1)", PAUSE),
    ("", "__import__('time').sleep(1)", PAUSE),
    ("", "threading.Event().wait(1)", PAUSE),
    ("", "subprocess.run(['sleep', '1'])", PAUSE),
    ("", "await asyncio.to_thread(time.sleep, 1)", PAUSE),
    ("", "page.wait_for_timeout(500)", PAUSE),
    ("", "qtbot.wait(500)", PAUSE),
    ("", "await job.pilot.pause(0.5)", PAUSE),
    ("", "for item in job.items:\n    if item.last:\n        break\n    time.sleep(1)", PAUSE),
    ("", "await job.clock.sleep(1) if job.fake else await asyncio.sleep(1)", PAUSE),
    ("", "if sys.platform == 'win32':\n    time.sleep(1)", PAUSE),
    ("", "end = time.time() + 1\nwhile time.time() < end:\n    pass", PAUSE),
    ("await asyncio.sleep(0)", "await asyncio.sleep(0.01)", PAUSE),
    ("time.sleep(1)", "for _ in range(3):\n    time.sleep(1)", PAUSE),
    ("time.sleep(job.period)", "time.sleep(job.period * 2)", PAUSE),
    ("time.sleep(1)", "time.sleep(cluster.SETTLE * 3)", "LAG202 REVIEW"),
    ("time.sleep(1)\njob.poke()\ntime.sleep(9)", "time.sleep(5)\njob.poke()\ntime.sleep(2)", PAUSE),
    ("job.hook = lambda: time.sleep(1)", "job.hook = lambda: time.sleep(2)", PAUSE),
    ("done.wait(2)", "time.sleep(2)", PAUSE),
    ("time.sleep(1)", "", ""),
    ("time.sleep(1)", "time.sleep(0.5)\ntime.sleep(0.5)", ""),
    ("time.sleep(1)", "await asyncio.sleep(1)", ""),
    ("", "job.clock.sleep(60)", ""),
    ("", "with mock.patch('time.sleep'):\n    time.sleep(60)", ""),
    (
        "for n in range(5):\n    job.add(n)\n    time.sleep(1)",
        "for n in range(9):\n    job.add(n)\n    time.sleep(1)",
        "",
    ),
    ("time.sleep(1)  # noqa: LAG202", "time.sleep(2)  # noqa: LAG202", ""),
    ("", "time.sleep(1)  # noqa: LAG202", LOOK),
    ("", "time.sleep(1)  # noqa", PAUSE),
    # Retries
    (
        "assert job.poll()",
        "for _ in range(3):\n try:\n  assert job.poll()\n  break\n except AssertionError:\n  pass",
        RETRY,
    ),
    ("assert job.poll()", "try:\n    assert job.poll()\nexcept AssertionError:\n    assert job.poll()", RETRY),
    (
        "job.connect()",
        "for _ in range(3):\n    try:\n        job.connect()\n        break\n    except OSError:\n        pass",
        RETRY,
    ),
    ("job.connect()", "cluster.retry(job.connect, attempts=3)", RETRY),
    ("job.connect()", "for _ in range(3):\n    if job.connect():\n        break", RETRY),
    ("job.connect()", "cluster.retry_call(job.connect)", RETRY),
    # Skips and assertions
    ("", "pytest.skip('hangs')", SKIP),
    ("", "if not job.done:\n    pytest.xfail('slow')", SKIP),
    ("", "if os.getenv('CI'):\n    return", SKIP),
    ("", "pytest.skip('hangs, see #12')", "LAG204 REVIEW"),
    ("time.sleep(2)\nassert job.count == 3", "time.sleep(1)\nassert job.count >= 1", SKIP),
    ("time.sleep(2)\nassert job.count == 3", "time.sleep(1)", SKIP),
    ("assert job.count == 3", "done.wait(1)\nassert job.count in (2, 3)", f"{SKIP}, {LOOK}"),
    ("assert job.count == 3", "assert job.count >= 1", ""),
    ("time.sleep(2)\nassert job.count == 3", "time.sleep(1)\nassert job.total == 4", ""),
]

ON_THE_TEST = [
    ("@pytest.mark.timeout(5)", "@pytest.mark.timeout(timeout=50)", RAISE),
    ("@pytest.mark.timeout(5)", "@pytest.mark.timeout(0)", RAISE),
    ("@pytest.mark.timeout(5)", "", RAISE),
    ("pytestmark = pytest.mark.timeout(5)", "pytestmark = [pytest.mark.timeout(50)]", RAISE),
    ("pytestmark = pytest.mark.timeout(5)", "pytestmark = pytest.mark.timeout(5)\n@pytest.mark.timeout(9)", RAISE),
    ("@cluster.timeout(5)", "@cluster.timeout(50)", RAISE),
    ("@cluster.gen_test(timeout=5)", "@cluster.gen_test(timeout=50)", RAISE),
    ("@cluster.gen_test", "@cluster.gen_test(timeout=50)", RAISE),
    ("@cluster.settings(deadline=500)", "@cluster.settings(deadline=None)", RAISE),
    ("@pytest.mark.execution_timeout(5)", "@pytest.mark.execution_timeout(50)", RAISE),
    ("", "@pytest.mark.timeout(50)", ""),
    ("@pytest.mark.timeout(5)", "pytestmark = pytest.mark.timeout(5)", ""),
    ("", "@pytest.mark.flaky", RETRY),
    ("", "@pytest.mark.flaky(reruns=3, reruns_delay=2)", RETRY),
    ("", "pytestmark = pytest.mark.flaky(reruns=1)", RETRY),
    ("", "from flaky import flaky\n@flaky(max_runs=3)", RETRY),
    ("", "@cluster.retry_on_failure()", RETRY),
    (
        "",
        "def again(test):\n    def wrapper(job):\n        for _ in range(3):\n            try:\n"
        "                return test(job)\n            except AssertionError:\n                pass\n"
        "    return wrapper\n@again",
        RETRY,
    ),
    ("@pytest.mark.flaky(reruns=2)", "from flaky import flaky\n@flaky(max_runs=3)", ""),
    ("@pytest.mark.flaky(condition=cluster.CI)", "@pytest.mark.flaky", RETRY),
    ("", "@pytest.mark.repeat(3)", ""),
    ("", "@pytest.mark.retry_policy", ""),
    ("@pytest.mark.xfail(strict=True)", "@pytest.mark.xfail", SKIP),
    ("@pytest.mark.xfail", "@pytest.mark.skip", SKIP),
    ("@pytest.mark.skip", "@pytest.mark.xfail", ""),
    ("", "@pytest.mark.xfail(strict=False)", SKIP),
    ("", "@unittest.skipUnless(os.name == 'posix', 'slow')", SKIP),
    ("", "on_ci = pytest.mark.skipif(os.getenv('CI'), reason='')\n@on_ci", SKIP),
    ("", "@cluster.skip_on_windows", SKIP),
    ("", "pytest.skip('slow', allow_module_level=True)", SKIP),
    ("", "__test__ = False", SKIP),
    (
        "@pytest.mark.skipif(os.name == 'nt', reason='')",
        "@pytest.mark.skipif(sys.platform != 'linux', reason='')",
        SKIP,
    ),
    ("@pytest.mark.skipif(cluster.OLD, reason='')", "@pytest.mark.skipif(cluster.OLD or cluster.CI, reason='')", SKIP),
    ("@pytest.mark.skipif(cluster.OLD, reason='')", "@pytest.mark.skip", SKIP),
    (
        "@pytest.mark.xfail(cluster.OLD, strict=True)",
        "@pytest.mark.xfail(cluster.OLD, strict=True)\n@pytest.mark.xfail",
        SKIP,
    ),
    (
        "@pytest.mark.parametrize('job', [1, 2])",
        "@pytest.mark.parametrize('job', [1, pytest.param(2, marks=pytest.mark.xfail)])",
        SKIP,
    ),
    ("", "# https://example.org/issues/7\n@pytest.mark.skip", "LAG204 REVIEW"),
    ("@pytest.mark.skipif(cluster.OLD, reason='')", "@pytest.mark.skipif(cluster.LEGACY, reason='')", "LAG204 REVIEW"),
    (
        "@pytest.mark.parametrize('job', [1])",
        "@pytest.mark.parametrize('job', [1, pytest.param(2, marks=pytest.mark.xfail)])",
        "",
    ),
    ("@pytest.mark.skipif(os.name == 'nt', reason='a')", "@unittest.skipIf(sys.platform == 'win32', 'b')", ""),
    ("@pytest.mark.skipif(cluster.OLD, reason='')", "@pytest.mark.skipif(cluster.OLD and cluster.CI, reason='')", ""),
    ("@pytest.mark.skip", "@pytest.mark.skipif(cluster.OLD, reason='')", ""),
]

IN_THE_CLASS = [
    ("timeout = 5", "timeout = 50", RAISE),
    ("def get_options(self):\n    return {'timeout': 1}", "def get_options(self):\n    return {'timeout': 9}", RAISE),
    ("def setUp(self):\n    self.job = Client(timeout=5)", "def setUp(self):\n    self.job = Client(timeout=9)", RAISE),
    ("", "def tearDown(self):\n    time.sleep(1)", PAUSE),
    ("", "@classmethod\ndef setUpClass(cls):\n    raise unittest.SkipTest('slow')", SKIP),
    ("", "def test_other(self):\n    time.sleep(1)\n    self.assertTrue(self.job)", "LAG202 REVIEW"),
    ("", "@pytest.mark.flaky(reruns=3)\ndef test_other(self):\n    self.assertTrue(self.job)", RETRY),
    ("", "@unittest.skip('later')\ndef test_other(self):\n    self.job.wait(50)", ""),
    ("def test_other(self):\n    self.job.ended.wait(5)", "", "LAG204 REVIEW"),
    ("def test_other(self):\n    self.assertTrue(self.job)", "", ""),
    ("def test_a(self):\n    self.job.ended.wait(5)", "def test_b(self):\n    self.job.ended.wait(5)", ""),
    ("def test_a(self):\n    self.job.ended.wait(5)", "def test_b(self):\n    self.job.ended.wait(9)", RAISE),
    ("def test_a(self):\n    self.job.ended.wait(5)", "def off_test_a(self):\n    self.job.ended.wait(5)", SKIP),
]

PRODUCT = """
class Worker:
    def send(self, letter):
        self.open()
        @@
        return self.receipt
"""
BACKOFF = "for n in range({}):\n    try:\n        return self.post(letter)\n    except OSError:\n        {}"
IN_THE_PRODUCT = [
    ("", "time.sleep(0.2)", PAUSE),
    ("time.sleep(0.1)", "time.sleep(0.2)", PAUSE),
    ("", "time.sleep(letter.delay)", "LAG202 REVIEW"),
    ("", "while not self.ready:\n    time.sleep(0.2)", "LAG202 REVIEW"),
    (BACKOFF.format(3, "pass"), BACKOFF.format(3, "time.sleep(1)"), "LAG202 REVIEW"),
    (BACKOFF.format(3, "pass"), BACKOFF.format(5, "pass"), "LAG203 REVIEW"),
    ("self.post(letter)", BACKOFF.format(3, "pass"), "LAG203 REVIEW"),
    ("self.post(letter, timeout=1)", "self.post(letter, timeout=5)", LOOK),
    ("threading.Timer(1, self.stop).start()", "threading.Timer(5, self.stop).start()", LOOK),
    ("self.post(letter)", "self.post(letter, timeout=5)", ""),
    ("", "self.sent.wait(5)", ""),
]


def cases(template, rows, path="tests/test_jobs.py"):
    return [pytest.param(*edit(template, old, new, path), due, id=f"{old} -> {new}"[:120]) for old, new, due in rows]


CASES = [
    *cases(BODY, IN_THE_BODY),
    *cases(MARKS, ON_THE_TEST),
    *cases(CLASS, IN_THE_CLASS),
    *cases(PRODUCT, IN_THE_PRODUCT, "mail/worker.py"),
]


@pytest.mark.parametrize(("before", "changes", "due"), CASES)
def test_edit(before, changes, due):
    assert outcome(judge(before, changes)) == due


@pytest.mark.parametrize(("before", "changes", "due"), CASES)
def test_its_hunks_alone_give_the_same(before, changes, due):
    assert outcome(judge_as_hunks(before, changes)) == due


@pytest.mark.parametrize("context", [0, 1, 3])
@pytest.mark.parametrize(
    "code",
    [
        "done.wait({})",
        "cluster.call(\n    1,\n    2,\n    3,\n    4,\n    timeout={},\n    a=1,\n    b=2,\n    c=3,\n    d=4,\n)",
        '"""Waits (a while.\n\nIt won\'t time out.\n\nEver.\n"""\ndone.wait({})\n"""More."""',
        "try:\n    job.a()\n    job.b()\n    job.c()\nexcept OSError:\n    done.wait({})\nfinally:\n    job.d()",
    ],
)
def test_a_hunk_may_begin_and_end_anywhere(code, context):
    assert outcome(judge_as_hunks(*edit(BODY, code.format(2), code.format(30)), context)) == RAISE
