"""What a fix changes and what it leaves alone. Paths are relative to the working directory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from flake8_waitfloor.fix.draft import Draft
from flake8_waitfloor.fix.limits import Key, Limit, limits
from flake8_waitfloor.fix.writing import Rewrite
from flake8_waitfloor.floors.results import Wait
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.source.comments import is_waived

_ABOUT_LIMITS = ("LAG101", "LAG102", "LAG103", "LAG104", "LAG900")


@dataclass(frozen=True, order=True)
class Raise:
    path: str
    line: int
    kind: str
    old_ms: float
    new_ms: float


@dataclass(frozen=True, order=True)
class LeftAlone:
    path: str
    line: int
    code: str
    why: str


@dataclass(frozen=True)
class Outcome:
    rewrites: tuple[Rewrite, ...]
    raises: tuple[Raise, ...]
    left_alone: tuple[LeftAlone, ...]


def outcome(first: Draft, last: Draft, paths: Sequence[str], refusals: Mapping[Key, str]) -> Outcome:
    shown = first.project.shown
    old, new = limits(first, paths), limits(last, paths)
    raises = {
        Raise(shown(limit.of.path), limit.of.line, key.kind, old[key].ms, limit.ms)
        for key, limit in new.items()
        if key in old and limit.ms != old[key].ms
    }
    rewrites = (Rewrite(shown(path), first.project.tree.read(path) or b"", text) for path, text in last.edited.items())
    return Outcome(tuple(rewrites), tuple(sorted(raises)), tuple(sorted(set(_left_alone(last, paths, refusals)))))


def _left_alone(draft: Draft, paths: Sequence[str], refusals: Mapping[Key, str]) -> Iterator[LeftAlone]:
    for path in paths:
        in_file = limits(draft, [path]).values()
        for finding in draft.checked(path).findings:
            if finding.code in _ABOUT_LIMITS:
                there = [limit for limit in in_file if limit.place == (finding.path, finding.line)]
                why = _why(draft, finding, there, refusals)
                yield LeftAlone(draft.project.shown(finding.path), finding.line, finding.code, why)


def _why(draft: Draft, finding: Finding, there: Sequence[Limit], refusals: Mapping[Key, str]) -> str:
    if finding.code == "LAG900":
        return finding.message
    if is_waived(draft.file(finding.path), finding.line, finding.code):
        return "it is waived with # noqa"
    if finding.code == "LAG104":
        return "the state can never change, so no ceiling is long enough"
    if refusal := next((refusals[limit.key] for limit in there if limit.key in refusals), None):
        return refusal
    if any(isinstance(limit.of, Wait) and limit.of.kind == "sleep" for limit in there):
        return "a longer sleep would slow every run; wait on the condition instead"
    return "it has no limit that can be raised"
