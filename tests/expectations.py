"""Compares a small project with its `# expect:` comments. A line with no comment must have no finding.

event.wait(5)  # expect: floor=30 ceiling=5000 LAG102

Numbers are milliseconds. `floor<=30` also allows a lower or an unknown floor.
"""

import re
from pathlib import Path

from flake8_waitfloor.rules.check import CheckedFile, check_file
from flake8_waitfloor.source.project import Project
from flake8_waitfloor.source.settings import Settings
from flake8_waitfloor.source.trees import Overlay

FIXTURES = Path(__file__).parents[1] / "fixtures"

_COMMENT = re.compile(r"[ \t]*# expect:(.*)")
_WORD = re.compile(r"(floor=|floor<=|ceiling=|LAG)([\d.]+)")
_SLACK_MS = 1  # the comments are written in whole milliseconds


def folders_in(name: str) -> list[Path]:
    return sorted(path for path in (FIXTURES / name).iterdir() if any(path.rglob("*.py")))


def check_project(root: Path) -> list[CheckedFile]:
    """Analyse every file, with the comments taken out so that they cannot help."""
    on_disk = Project.on_disk(root)
    paths = list(on_disk.python_files())
    bare = {path: _COMMENT.sub("", (root / path).read_text("utf-8")).encode() for path in paths}
    project = Project(Overlay(on_disk.tree, bare), on_disk.settings)
    return [check_file(project, path) for path in paths]


class _Memory:
    """A project of files that are all in its root."""

    root = Path.cwd()

    def __init__(self, files):
        self._files = files

    def read(self, path):
        return self._files[path].encode() if path in self._files else None

    def names(self, folder):
        return frozenset(() if folder else self._files)


def project_of(files: dict[str, str]) -> Project:
    return Project(_Memory(files), Settings())


def check_sources(files: dict[str, str]) -> CheckedFile:
    """Analyse the first of these files."""
    return check_file(project_of(files), next(iter(files)))


def differences(root: Path, files: list[CheckedFile]) -> list[str]:
    waits = [wait for file in files for wait in file.waits]
    found = [
        f"{wait.path}:{wait.line} the chain does not add up to the floor"
        for wait in waits
        if wait.floor_ms is not None and abs(sum(term.ms for term in wait.chain) - wait.floor_ms) > _SLACK_MS
    ]
    for file in files:
        for number, line in enumerate((root / file.path).read_text("utf-8").split("\n"), 1):
            comment = _COMMENT.search(line)
            here = [wait for wait in waits if (wait.path, wait.line) == (file.path, number)]
            findings = [finding for finding in file.findings if finding.line == number]
            problems = _problems(comment[1].split() if comment else [], here, findings)
            found += [f"{file.path}:{number} {problem}" for problem in problems]
    return found


def _problems(words, waits, findings):
    codes = sorted(word for word in words if word.startswith("LAG"))
    if codes != sorted(finding.code for finding in findings):
        yield f"expected {codes}, found {[f'{finding.code} {finding.message}' for finding in findings]}"
    for word in words:
        match = _WORD.fullmatch(word)
        if match is None:
            yield f"{word} is not an expectation"
        elif match[1] != "LAG" and not _holds(match[1], float(match[2]), waits):
            found = [(wait.ceiling_ms, wait.floor_ms, str(wait.unknown or "")) for wait in waits]
            yield f"expected {word}, found (ceiling, floor, reason) {found}"


def _holds(what, expected_ms, waits):
    """A line that is run more than once, as in a parametrized test, needs one run that matches."""
    if what == "ceiling=":
        return any(wait.ceiling_ms is not None and abs(wait.ceiling_ms - expected_ms) <= _SLACK_MS for wait in waits)
    floors = [wait.floor_ms for wait in waits if wait.floor_ms is not None]
    if what == "floor<=":
        return all(floor <= expected_ms + _SLACK_MS for floor in floors)
    return any(abs(floor - expected_ms) <= _SLACK_MS for floor in floors)
