"""The published hooks under real pre-commit. They use this installation, so nothing is downloaded."""

import pytest
import yaml


@pytest.fixture
def hook(checkout, published, tmp_path):
    hooks = [each | {"language": "system"} for each in published(".pre-commit-hooks.yaml")]
    config = tmp_path / "hooks.yaml"
    config.write_text(yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))

    def run(name, *options):
        checkout.git("add", ".")
        return checkout.run("pre-commit", "run", name, "-c", config, *options, PRE_COMMIT_HOME=str(tmp_path / "home"))

    return run


def test_the_fix_hook_clears_what_the_lint_hook_finds(hook, checkout):
    linted = hook("waitfloor", "--all-files")
    assert (linted.returncode, "test_wake.py:34:5: LAG102" in linted.stdout) == (1, True)
    assert "files were modified" in hook("waitfloor-fix", "--all-files").stdout
    assert "DELIVERY_BUDGET_MS = 14_000" in checkout.test.read_text()
    assert hook("waitfloor", "--all-files").returncode == 0
    assert "REVIEW:" in hook("waitfloor-gate").stdout


def test_the_gate_hook_stops_an_unexplained_raise(hook, checkout):
    assert hook("waitfloor-gate").returncode == 0
    checkout.edit("9_000", "600_000")
    judged = hook("waitfloor-gate")
    assert (judged.returncode, "LAG201 [KILL]" in judged.stdout) == (1, True)
