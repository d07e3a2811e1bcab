import asyncio
import sys
import threading
import time
from pathlib import Path

import pytest

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.recording import record_call, record_to, recorded
from tests.evidence.traces import rows_of

pytestmark = pytest.mark.usefixtures("here")


def summary(*fields):
    return [tuple(row.get(field) for field in fields) for row in rows_of()]


def test_a_call_with_its_budget_bytes_and_key():
    with record_to("trace.jsonl"), record_call("search", budget_ms=2_000, idempotency_key="s3cret") as call:
        call.received(12)
    assert summary("kind", "name", "ceiling_ms", "bytes_in", "outcome") == [("call", "search", 2_000, 12, "ok")]
    assert rows_of()[0]["path"].endswith("test_api.py")
    assert rows_of()[0]["idempotency_key_hash"]
    assert "s3cret" not in Path("trace.jsonl").read_text()


def test_attempts_are_counted_for_the_same_arguments(findings):
    with record_to("trace.jsonl"):
        with pytest.raises(OSError, match="s3cret"), record_call("pay", method="post", arguments={"to": "a"}):
            raise OSError("s3cret")
        for payee in "ba":
            with record_call("pay", method="post", arguments={"to": payee}):
                pass
    assert summary("attempt", "error") == [(1, "OSError"), (1, None), (2, None)]
    assert [found["code"] for found in findings("check", "trace.jsonl")] == ["LAG403"]


def test_a_cancelled_async_call_is_aborted():
    async def use_tool():
        async with asyncio.timeout(0.05), record_call("tool"):
            await asyncio.Event().wait()

    with record_to("trace.jsonl"), pytest.raises(TimeoutError):
        asyncio.run(use_tool())
    assert summary("outcome", "ceiling_ms") == [("timeout", 50)]


def test_endings_without_an_exception():
    with record_to("trace.jsonl"):
        with record_call("read", attempt=3) as call:
            call.aborted()
        with record_call("read") as call:
            call.failed(cut=True)
    assert summary("attempt", "outcome", "cut") == [(3, "timeout", None), (4, "error", True)]


def test_the_decorator_keeps_results_and_kinds():
    @recorded("shout", budget_ms=500)
    def shout(text):
        return text.upper()

    @recorded("whisper")
    async def whisper(text, idempotency_key):
        return text.lower()

    with record_to("trace.jsonl"):
        assert (shout("é"), asyncio.run(whisper("A", idempotency_key="k"))) == ("É", "a")
    assert summary("name", "bytes_in") == [("shout", 2), ("whisper", 1)]


def test_threads_never_tear_a_row():
    def work():
        for _ in range(200):
            with record_call("busy"):
                pass

    with record_to("trace.jsonl"):
        workers = [threading.Thread(target=work) for _ in range(4)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    assert len({row["call_id"] for row in rows_of()}) == 800


def test_a_call_that_never_ends_is_written_at_the_end():
    with record_to("trace.jsonl"):
        record_call("stuck").__enter__()
    assert summary("outcome", "error") == [("error", "unfinished")]


def test_appending_and_starting_again():
    counts = []
    for append in (False, True, False):
        with record_to("trace.jsonl", append=append), record_call("tool"):
            pass
        counts.append(len(rows_of()))
    assert counts == [1, 2, 1]


def test_nothing_stays_wrapped():
    before = time.sleep, threading.Event.wait, list(sys.meta_path)
    with record_to("trace.jsonl"):
        pass
    with record_call("unheard") as call:
        call.received(1)
    assert (time.sleep, threading.Event.wait, sys.meta_path) == before
    assert rows_of() == []


@pytest.mark.parametrize("options", [{"budget_ms": -1}, {"budget_ms": "2s"}, {"attempt": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        record_call("tool", **options)


def test_a_folder_is_no_trace(here):
    with pytest.raises(WaitfloorError, match="cannot write the trace"), record_to(here):
        pass
