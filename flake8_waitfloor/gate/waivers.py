"""Waivers and declarations. Those in the base hold; those that a patch brings go to a person."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from flake8.defaults import NOQA_INLINE_REGEXP

from flake8_waitfloor.gate.verdicts import GateFinding
from flake8_waitfloor.source.comments import comments, declarations
from flake8_waitfloor.source.durations import format_ms
from flake8_waitfloor.source.files import SourceFile, UnreadableSource
from flake8_waitfloor.source.project import Project

_OUR_CODE = re.compile(r"LAG\d*", re.IGNORECASE)
_MAY_SPEAK_TO_US = re.compile(rb"noqa.*LAG|waitfloor", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class _Note:
    """A comment that speaks to waitfloor. Two are the same if they say the same about the same kind of statement."""

    path: str
    line: int
    says: str
    about: str
    codes: tuple[str, ...] = ()


def apply_waivers(
    before: Project, after: Project, changed: Mapping[str, str | None], findings: Iterable[GateFinding]
) -> list[GateFinding]:
    """Drop the findings that are waived, and add one for each waiver or declaration that the patch brings."""
    findings = list(findings)
    waivers = [note for path in {each.path for each in findings} for note in _notes(after, path) if note.codes]
    waived = {(note.path, note.line): note.codes for note in waivers}
    kept = [
        each
        for each in findings
        if each.code == "LAG206" or not each.code.startswith(waived.get((each.path, each.line), ()))
    ]
    had = Counter((note.says, note.about) for path in changed.values() if path for note in _notes(before, path))
    for note in (note for path in changed for note in _notes(after, path)):
        had[note.says, note.about] -= 1
        if had[note.says, note.about] < 0:
            message = f"the patch adds {note.says}; a patch cannot approve itself, so a person has to accept it"
            kept.append(GateFinding(note.path, note.line, "LAG206", "REVIEW", message))
    return kept


def _notes(project: Project, path: str) -> Iterator[_Note]:
    if not path.endswith(".py") or not _MAY_SPEAK_TO_US.search(project.tree.read(path) or b""):
        return
    try:
        file = project.file(path)
    except UnreadableSource:
        return  # reported as a file that does not parse
    assert file is not None
    for line, comment in comments(file).items():
        match = NOQA_INLINE_REGEXP.search(comment)
        if match and (codes := tuple(sorted(_OUR_CODE.findall((match["codes"] or "").upper())))):
            yield _Note(path, line, f"a waiver of {', '.join(codes)}", _about(file, line), codes)
    for line, each in declarations(file).items():
        if each.problem is None:
            yield _Note(path, line, f"a declared cost of {format_ms(each.ms)} ms ({each.reason})", "")


def _about(file: SourceFile, line: int) -> str:
    """Name a statement after what it first calls, which outlasts a new layout or number."""
    code = file.lines[line - 1].partition("#")[0].partition("(")[0]
    return "".join(_NAME.findall(code)[-1:])
