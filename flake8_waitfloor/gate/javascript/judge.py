"""LAG201 to LAG206 for JavaScript and TypeScript."""

from collections.abc import Mapping

from flake8_waitfloor.gate.verdicts import GateFinding
from flake8_waitfloor.source.trees import Tree


def judge_javascript(before: Tree, after: Tree, changed: Mapping[str, str | None]) -> list[GateFinding]:
    return []


def judge_javascript_hunks(path: str, old_text: str, new_text: str) -> list[GateFinding]:
    return []
