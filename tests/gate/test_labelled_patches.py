"""The patches in fixtures/patches, each with its model-labelled verdict."""

import tomllib
from pathlib import Path

import pytest

from flake8_waitfloor.gate.inputs import judge_diff, judge_repository
from tests.gate.patches import commit, git, write

CASES = sorted((Path(__file__).parents[2] / "fixtures" / "patches").glob("*.toml"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_the_tree_the_index_and_the_diff_get_the_verdict(case, tmp_path, monkeypatch):
    patch = tomllib.loads(case.read_text(encoding="utf-8"))
    commit(tmp_path, patch["before"])
    write(tmp_path, patch.get("after", {}) | dict.fromkeys(patch.get("deleted", [])))
    monkeypatch.chdir(tmp_path)

    judgement = judge_repository(tmp_path, {})

    codes = sorted({finding.code for finding in judgement.findings if finding.code < "LAG300"})
    assert (judgement.verdict, codes) == (patch["verdict"], sorted(patch["codes"]))
    git(tmp_path, "add", "-A")
    assert judge_repository(tmp_path, {}, staged=True) == judgement
    assert judge_diff(tmp_path, {}, git(tmp_path, "diff", "--cached")) == judgement
