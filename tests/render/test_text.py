import re
import tomllib

from flake8_waitfloor.render.explain import render_wait
from flake8_waitfloor.render.formats import render_judgement, render_report
from flake8_waitfloor.render.unknowns import remedy
from flake8_waitfloor.source.settings import load_settings
from flake8_waitfloor.source.trees import DiskTree


def test_a_wait_shows_its_figures_and_its_chain(report):
    assert render_report(report, "text").startswith(
        "tests/test_wake.py:3  test_wake\n"
        "    ceiling 9000 ms (was 5000 ms), floor 6600 ms, slowest recorded 7000 ms, need 9900 ms: below the need\n"
        "     + 1500 ms  timeout at jobs/service.py:2\n"
        "     + 5100 ms  ABORT_GRACE_MS at jobs/service.py:4\n"
    )


def test_the_report_ends_with_findings_and_then_the_commonest_reasons(report):
    *_, findings, summary, reasons = render_report(report, "text").split("\n\n")
    assert findings.startswith("tests/test_wake.py:3: LAG102 ceiling 9000 ms")
    assert summary == "5 waits in 5 tests: 2 with a floor, 0 with a floor of 0, 3 unknown. 1 finding."
    assert re.findall(r"(\d) waits?  (.*) at", reasons) == [
        ("2", "a call to broker.connect"),
        ("1", "the limit of 100 threads"),
    ]
    assert reasons.endswith("# waitfloor: 2s reason\n")


def test_the_suggested_settings_are_valid(unknown, tmp_path):
    entries = re.findall(r"add (.*?) to (\[.*?\])", remedy(unknown(1).unknown))
    text = "".join(f"{table}\n{entry}\n" for entry, table in entries)
    assert tomllib.loads(text)["tool"]["waitfloor"].keys() == {"costs", "waits"}
    (tmp_path / "pyproject.toml").write_text(text)
    settings = load_settings(DiskTree(tmp_path))
    assert settings.costs.keys() == settings.waits.keys() == {"broker.connect"}


def test_the_verdict_comes_last(judgement):
    lines = render_judgement(judgement, "text").splitlines()
    assert lines[0] == "ci.yml:7: LAG205 [KILL] timeout-minutes raised from 10 to 60"
    assert lines[-2] == "note: judged from its hunks alone"
    assert lines[-1].startswith("KILL: ")


def test_explain_quotes_each_term_and_does_the_sum(report):
    explained = render_wait(report.waits[1], report)
    assert "2 | if not returned.wait(timeout_ms / 1000):" in explained
    assert "4 | returned.wait(ABORT_GRACE_MS / 1000)" in explained
    assert "1500 + 5100 = 6600 ms" in explained
    assert "9000 ms is 900 ms below the need of 9900 ms. Allow 14000 ms." in explained
    assert "LAG102" in explained


def test_explain_quotes_the_line_that_it_cannot_see_through(report):
    assert "5 | broker.connect()" in render_wait(report.waits[-1], report)


def test_explain_writes_no_control_character(odd_report):
    for wait in odd_report.waits:
        assert render_wait(wait, odd_report).replace("\n", "").isprintable()
