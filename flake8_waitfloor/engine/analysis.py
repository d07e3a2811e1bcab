"""One file's tests with all their floors, from the cache if it can be."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flake8_waitfloor.engine import cache
from flake8_waitfloor.floors.results import Deadline, Doubt, FollowedTest, Term, Wait
from flake8_waitfloor.rules.check import CheckedFile, SlowestRecorded, analyse, judge
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.source.project import Project

if TYPE_CHECKING:
    from flake8_waitfloor.gate.raises import Base


def analyse_cached(project: Project, path: str) -> CheckedFile:
    return cache.remembered(project, path, "floors", lambda project: analyse(project, path), _checked_file)


def finish(
    project: Project, analysed: CheckedFile, slowest: SlowestRecorded | None, base: "Base | None"
) -> CheckedFile:
    checked = judge(project, analysed, slowest)
    raises = [] if base is None else base.findings(project, analysed.path, slowest)
    return replace(checked, findings=tuple(sorted((*checked.findings, *raises))))


def _checked_file(fields: Any) -> CheckedFile:
    tests, findings = tuple(map(_test, fields["tests"])), tuple(Finding(**each) for each in fields["findings"])
    return CheckedFile(fields["path"], tests, findings, _doubt(fields["unreadable"]))


def _doubt(fields: Any) -> Doubt | None:
    return None if fields is None else Doubt(**fields)


def _wait(fields: Any) -> Wait:
    chain = tuple(Term(**term) for term in fields["chain"])
    return Wait(**fields | {"chain": chain, "unknown": _doubt(fields["unknown"]), "never": _doubt(fields["never"])})


def _test(fields: Any) -> FollowedTest:
    nested = {
        "waits": tuple(map(_wait, fields["waits"])),
        "deadlines": tuple(Deadline(**each | {"waits": tuple(each["waits"])}) for each in fields["deadlines"]),
        "lost": _doubt(fields["lost"]),
        "assumed": tuple(Doubt(**each) for each in fields["assumed"]),
    }
    return FollowedTest(**fields | nested)
