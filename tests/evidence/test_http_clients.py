"""Every finding and its well-behaved twin, for every client, against a real server."""

import asyncio
import socket
from pathlib import Path

import httpx
import pytest
import requests
import urllib3

from flake8_waitfloor.recording import record_to
from tests.evidence.clients import CLIENTS, attempt, with_httpx_async, with_requests
from tests.evidence.server import BODY
from tests.evidence.traces import rows_of

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture(params=CLIENTS)
def client(request):
    return CLIENTS[request.param]


@pytest.fixture
def codes(findings):
    return lambda instant="0ms": [found["code"] for found in findings("check", "trace.jsonl", "--instant", instant)]


def summary(*fields):
    return [tuple(row.get(field) for field in fields) for row in rows_of()]


def test_stall_then_503_then_200_are_three_attempts_of_one_call(client, server, codes):
    url = server.will("stall", 503, 200)
    with record_to("trace.jsonl"):
        bodies = [attempt(client, url, timeout=timeout) for timeout in (0.2, 30, 30)]
    assert bodies == [None, None, BODY]
    assert summary("attempt", "outcome", "status", "ceiling_ms", "method", "url") == [
        (1, "timeout", None, 200, "GET", url),
        (2, "error", 503, 30_000, "GET", url),
        (3, "ok", 200, 30_000, "GET", url),
    ]
    assert rows_of()[-1]["bytes_in"] == len(BODY)
    assert codes() == []


def test_a_redirect_is_one_call(client, server):
    with record_to("trace.jsonl"):
        assert attempt(client, server.will(302)) == BODY
    assert summary("attempt", "status", "bytes_in") == [(1, 200, len(BODY))]


def test_lag401_when_every_call_is_instant(client, server, codes):
    with record_to("trace.jsonl"):
        attempt(client, server.will())
    assert codes(instant="30s") == ["LAG401"]


def test_no_lag401_when_a_call_took_time(client, server, codes):
    with record_to("trace.jsonl"):
        attempt(client, server.will(0.03))
    assert codes(instant="20ms") == []


def test_lag402_when_a_dripping_body_outlives_the_timeout(client, server, codes):
    with record_to("trace.jsonl"):
        attempt(client, server.will("drip"), timeout=0.7)
    assert codes() == ["LAG402"]


def test_no_lag402_when_a_stalled_body_is_aborted(client, server, codes):
    with record_to("trace.jsonl"):
        attempt(client, server.will("stall in body"), timeout=0.1)
    assert summary("outcome", "cut") == [("timeout", None)]
    assert codes() == []


@pytest.mark.parametrize(
    ("keys", "expected"), [((None, None), ["LAG403"]), (("a", "b"), ["LAG403"]), (("a", "a"), [])], ids=str
)
def test_lag403_unless_the_key_is_the_same(client, server, codes, keys, expected):
    url = server.will(503)
    with record_to("trace.jsonl"):
        for key in keys:
            attempt(client, url, "POST", b"one book", {"IDEMPOTENCY-key": key} if key else {})
    assert codes() == expected


@pytest.mark.parametrize(("status", "second_body"), [(503, b"another book"), (400, b"a book"), (429, b"a book")])
def test_no_lag403_for_another_order_or_a_refusal(client, server, codes, status, second_body):
    url = server.will(status)
    with record_to("trace.jsonl"):
        attempt(client, url, "POST", b"a book")
        attempt(client, url, "POST", second_body)
    assert codes() == []


def test_no_lag403_when_the_connection_was_refused(client, codes, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as not_listening, record_to("trace.jsonl"):
        not_listening.bind(("127.0.0.1", 0))
        for _ in range(2):
            attempt(client, f"http://127.0.0.1:{not_listening.getsockname()[1]}/", "POST", b"a book")
    assert summary("attempt", "outcome", "sent") == [(1, "error", False), (2, "error", False)]
    assert codes() == []


@pytest.mark.parametrize(("attempts", "expected"), [(1, ["LAG404"]), (2, [])])
def test_lag404_unless_a_cut_call_is_made_again(client, server, codes, attempts, expected):
    url = server.will("cut")
    with record_to("trace.jsonl"):
        for _ in range(attempts):
            attempt(client, url)
    assert codes() == expected


@pytest.mark.parametrize(("remote", "expected"), [((503,), ["LAG405"]), ((), [])])
def test_lag405_when_only_one_run_retries(client, server, findings, remote, expected):
    for name, steps in (("laptop.jsonl", ()), ("remote.jsonl", remote)):
        url = server.will(*steps)
        with record_to(name):
            assert attempt(client, url) or attempt(client, url)
    assert [found["code"] for found in findings("compare", "laptop.jsonl", "remote.jsonl", "--instant=30s")] == expected


@pytest.mark.parametrize("userinfo", ["", "ann:s3cret@"])
def test_no_secret_reaches_the_trace(client, server, monkeypatch, userinfo):
    resolve = socket.getaddrinfo  # urllib would look the credentials up as a host name
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **options: resolve("127.0.0.1", *rest, **options))
    url = server.will(503, "cut").replace("://", f"://{userinfo}") + "?token=s3cret#s3cret"
    with record_to("trace.jsonl"):
        for _ in range(3):
            attempt(client, url, "POST", b"s3cret", {"Idempotency-Key": "s3cret", "Cookie": "s3cret"})
    assert len(rows_of()) == 3
    assert "s3cret" not in Path("trace.jsonl").read_text()


def test_lag402_for_a_slow_call_with_no_budget(server, codes):
    with record_to("trace.jsonl"):
        attempt(with_requests, server.will(1.05), timeout=None)
    assert codes() == ["LAG402"]


def test_a_scope_around_a_call_is_its_budget(server):
    async def fetch(url):
        async with asyncio.timeout(0.3):
            await with_httpx_async("GET", url, None, {}, None)

    with record_to("trace.jsonl"), pytest.raises(TimeoutError):
        asyncio.run(fetch(server.will("stall")))
    assert summary("outcome", "ceiling_ms") == [("timeout", 300)]


def test_the_retries_of_urllib3_are_attempts(server, codes):
    url = server.will("stall", 503)
    retry = urllib3.Retry(total=3, status_forcelist=[503], allowed_methods=None)
    with record_to("trace.jsonl"), requests.Session() as session:
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry))
        session.post(url, timeout=0.5)  # noqa: LAG302 (the hazard is what this test records)
    assert summary("attempt", "outcome", "status") == [(1, "timeout", None), (2, "error", 503), (3, "ok", 200)]
    assert codes() == ["LAG403"]


def test_a_mocked_transport_is_recorded(codes):
    with record_to("trace.jsonl"), httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200))) as mocked:
        mocked.get("http://shop.invalid/orders")
    assert summary("url", "status") == [("http://shop.invalid/orders", 200)]
    assert codes(instant="30s") == ["LAG401"]


def test_a_body_that_is_never_read_still_gives_a_row(server):
    with record_to("trace.jsonl"):
        response = requests.get(server.will(), stream=True, timeout=30)
    response.close()
    assert summary("outcome", "bytes_in") == [("ok", 0)]
