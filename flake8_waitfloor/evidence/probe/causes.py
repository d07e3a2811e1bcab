"""What the analysis knows about a hang: the waits on its path that can never end, and the locks that leak."""

import os
import re
from collections.abc import Iterable

from flake8_waitfloor.evidence.probe.results import Run
from flake8_waitfloor.evidence.probe.stacks import Frame
from flake8_waitfloor.evidence.recorder.frames import Origin, origin
from flake8_waitfloor.evidence.statements import Statements
from flake8_waitfloor.rules import leaked_lock
from flake8_waitfloor.rules.check import check_file
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.source.files import SourceFile, UnreadableSource
from flake8_waitfloor.source.project import Project

_ACQUIRED = re.compile(r"(\w+)\.acquire\(")


def is_own(path: str) -> bool:
    """Tell the user's code from pytest's, the libraries' and the standard library's."""
    return origin(path) is Origin.PROJECT and not path.startswith("<")


def causes_of_hang(project: Project, run: Run) -> list[Finding]:
    frames = [frame for stack in run.stacks for frame in stack.frames if is_own(frame.path)]
    files = {path: file for path in {*run.files, *(f.path for f in frames)} if (file := _source(project, path))}
    stuck_text = "\n".join(files[f.path].lines[f.line - 1] for f in frames if _has_line(files, f))
    found = [
        finding
        for path in {frame.path for frame in frames} & files.keys()
        for finding in _endless_waits(project, files[path], [frame.line for frame in frames if frame.path == path])
    ]
    for file in files.values():
        found += [leak for leak in leaked_lock.check(file) if _names_lock(stuck_text, file.lines[leak.line - 1])]
    return sorted(set(found))


def _source(project: Project, path: str) -> SourceFile | None:
    try:
        return project.file(project.relative(path)) if is_own(path) and os.path.splitext(path)[1] == ".py" else None
    except UnreadableSource:
        return None


def _has_line(files: dict[str, SourceFile], frame: Frame) -> bool:
    return frame.path in files and 1 <= frame.line <= len(files[frame.path].lines)


def _endless_waits(project: Project, file: SourceFile, stuck_lines: Iterable[int]) -> list[Finding]:
    if not project.is_test_code(file.path):
        return []
    statements = filter(None, map(Statements(file.tree).at, stuck_lines))
    lines = {holder.line for statement in statements for holder in (statement, *statement.loops)}
    findings = check_file(project, file.path).findings
    return [found for found in findings if found.code == "LAG104" and found.path == file.path and found.line in lines]


def _names_lock(stuck_text: str, acquire_line: str) -> bool:
    return any(re.search(rf"\b{name}\b", stuck_text) for name in _ACQUIRED.findall(acquire_line))
