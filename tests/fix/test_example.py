"""The example from end to end: fixed, checked again, and then run for real."""

import shutil
import subprocess
import sys
from pathlib import Path

from flake8_waitfloor.cli.main import main

EXAMPLE = Path(__file__).parents[2] / "fixtures/scenarios/core-origin-threads-before"


def test_the_finding_is_cleared_and_the_test_still_passes(tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    old = (EXAMPLE / "test_wake.py").read_text()

    assert main(["fix"]) == 0
    assert Path("test_wake.py").read_text() == old.replace("9_000", "14_000").replace("timeout(12)", "timeout(17)")
    assert main(["report"]) == 0
    assert "0 findings" in capsys.readouterr().out
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True).returncode == 0
