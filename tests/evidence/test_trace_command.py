import json
from pathlib import Path

import pytest

from flake8_waitfloor.evidence import checks
from flake8_waitfloor.evidence.privacy import public_url
from tests.evidence.traces import row, save

GOOD = row().to_line()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], ["LAG401"]),
        ([row(kind="wait")], ["LAG401"]),
        ([row(elapsed_ms=19.9)], ["LAG401"]),
        ([row(elapsed_ms=1, outcome="error")], []),
        ([row(elapsed_ms=540)], []),
        ([row(elapsed_ms=600)], ["LAG402"]),
        ([row(elapsed_ms=600, outcome="error")], ["LAG402"]),
        ([row(elapsed_ms=600, outcome="timeout")], []),
        ([row(), row(kind="wait", elapsed_ms=600)], ["LAG402"]),
        ([row(), row(kind="wait", elapsed_ms=600, interval_ms=100)], []),
        ([row(), row(kind="pause", elapsed_ms=600)], []),
        ([row(ceiling_ms=None, elapsed_ms=1_001)], ["LAG402"]),
        ([row(), row(kind="wait", ceiling_ms=None, elapsed_ms=1_001)], []),
        ([row(method="PATCH", outcome="timeout"), row(method="PATCH", attempt=2)], ["LAG403"]),
        ([row(method="PUT", outcome="timeout"), row(method="PUT", attempt=2)], []),
        ([row(method="POST", outcome="error"), row(method="POST", attempt=2, run_id="other")], []),
        ([row(cut=True, outcome="error"), row(test="another", attempt=2)], ["LAG404"]),
    ],
)
def test_check(findings, rows, expected):
    assert [found["code"] for found in findings("check", save("t.jsonl", *rows))] == expected


def test_findings_at_one_line_fold_into_the_gravest(waitfloor):
    _, out, _ = waitfloor("trace", "check", save("t.jsonl", row(elapsed_ms=700), row(elapsed_ms=900, name="a\x1b")))
    assert out.splitlines() == [
        "test_a.py:3: LAG402 a\\x1b took 900 ms under a budget of 500 ms, and was not aborted; "
        "put a deadline around the whole call (and 1 more at this line)",
        "1 finding",
    ]


def test_a_cut_body_is_still_reported_when_it_is_forgotten(findings, monkeypatch):
    monkeypatch.setattr(checks, "MAX_FAILURES_KEPT", 1)
    rows = [row(cut=True, outcome="error", call_id=str(line), line=line) for line in (1, 2, 3)]
    assert [found["line"] for found in findings("check", save("t.jsonl", *rows))] == [1, 2, 3]


@pytest.mark.parametrize(("last", "warns"), [(row(), True), (row(attempt=2), False), (row(outcome="timeout"), False)])
def test_warning_when_no_failure_was_exercised(waitfloor, last, warns):
    status, _, errors = waitfloor("trace", "check", save("t.jsonl", last))
    assert (status, "no call was aborted or retried" in errors) == (0, warns)


def test_instant_is_a_setting(findings, write):
    write("pyproject.toml", '[tool.waitfloor]\ninstant = "200ms"')
    assert [found["code"] for found in findings("check", save("t.jsonl", row()))] == ["LAG401"]


@pytest.mark.parametrize(
    ("laptop", "remote", "message"),
    [
        ([row()], [row(), row()], "1 call in a, but 2 in b"),
        ([row()], [], "1 call in a, but 0 in b"),
        ([row()], [row(outcome="error"), row(attempt=2)], "1 attempt in a, but 2 in b"),
        ([row()], [row(outcome="timeout")], "0 aborts in a, but 1 in b"),
        ([row(elapsed_ms=1)], [row()], "was instant in a, but waited 100 ms in b"),
        ([row(), row(kind="wait")], [row()], "waited 100 ms in a, but was instant in b"),
        ([row(kind="wait", outcome="timeout")], [row(kind="wait")], "expired in a, but did not in b"),
        ([row(elapsed_ms=19)], [row(elapsed_ms=21)], None),
        ([row(method="GET", url="http://localhost:81/o/7")], [row(method="GET", url="https://shop/o/9f3c2a1e")], None),
        ([row(kind="wait", anchor="a:1/1:b")], [row(kind="wait", anchor="a:1/1:c", line=9)], None),
    ],
)
def test_compare(findings, laptop, remote, message):
    found = findings("compare", save("a", *laptop), save("b", *remote))
    assert [one["message"] for one in found] == ([f"tool in test_a: {message}"] if message else [])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (GOOD + b"{oops\n" + GOOD, "t.jsonl:2 is not valid JSON"),
        (GOOD + b"\xff\n", "t.jsonl:2 is not valid JSON"),
        (b"[1]\n", "t.jsonl:1 is not a JSON object"),
        (GOOD.replace(b'"schema": 1', b'"schema": 2'), "t.jsonl:1 has schema 2"),
        (GOOD.replace(b'"line": 3, ', b""), "t.jsonl:1 lacks line"),
        (GOOD.replace(b"100.0", b'"s3cret"'), "t.jsonl:1 has a value of the wrong type for elapsed_ms"),
        (GOOD.replace(b"100.0", b"NaN"), "t.jsonl:1 has a value for elapsed_ms that is negative or out of range"),
        (b" " * 1_000_001, "t.jsonl:1 is over the limit"),
    ],
    ids=range(8),
)
def test_a_bad_row_is_named(waitfloor, content, problem):
    Path("t.jsonl").write_bytes(content)
    status, out, errors = waitfloor("trace", "check", "t.jsonl")
    assert (status, out) == (1, "")
    assert errors.startswith(f"waitfloor: {problem}")
    assert "s3cret" not in errors


def test_a_cut_last_row_is_skipped_with_a_notice(waitfloor):
    Path("t.jsonl").write_bytes(b"\xef\xbb\xbf" + GOOD.replace(b"\n", b"\r\n\r\n") + GOOD[:40])
    status, out, errors = waitfloor("trace", "check", "t.jsonl", "--format=json")
    assert (status, json.loads(out)["findings"]) == (0, [])
    assert "t.jsonl:3 is a cut last row" in errors


def test_a_missing_file(waitfloor):
    assert waitfloor("trace", "check", "t") == (1, "", "waitfloor: cannot read t: No such file or directory\n")


@pytest.mark.parametrize(
    "url", ["http://a:p@ss@h:80/x?k=v", "http://a:p/ss@h:80/x#f", "http://a:p#ss@h:80/x", "http://h:80/x;session=1"]
)
def test_urls_lose_their_secrets(url):
    assert public_url(url) == "http://h:80/x"
