"""Every finding that one file has on its own, with no base to compare it with."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from flake8_waitfloor import garbage
from flake8_waitfloor.errors import WaitfloorError, one_line
from flake8_waitfloor.floors.request import Request
from flake8_waitfloor.floors.results import Doubt, FollowedTest, Wait
from flake8_waitfloor.rules import short_wait, signs, tight_deadline
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.source.comments import declarations
from flake8_waitfloor.source.files import SourceFile, UnreadableSource
from flake8_waitfloor.source.project import Project

SlowestRecorded = Callable[[Wait], float | None]


@dataclass(frozen=True)
class CheckedFile:
    path: str
    tests: tuple[FollowedTest, ...] = ()
    findings: tuple[Finding, ...] = ()  # waived ones included
    unreadable: Doubt | None = None

    @property
    def waits(self) -> list[Wait]:
        return [wait for test in self.tests for wait in test.waits]


def check_file(
    project: Project, path: str, slowest: SlowestRecorded | None = None, only: Collection[str] | None = None
) -> CheckedFile:
    """`only` chooses the tests to follow, by names such as "test_a" and "TestB::test_c"."""
    return judge(project, analyse(project, path, only), slowest)


def analyse(project: Project, path: str, only: Collection[str] | None = None, is_thorough: bool = True) -> CheckedFile:
    """Do the slow part: follow the tests, and run the rules that need no floors.

    Unless it is thorough, it finds the same findings sooner and leaves out the floors that cannot lead to one.
    """
    try:
        source = project.file(path)
    except UnreadableSource as error:
        # flake8 has its own code for this, and never shows such a file to a plugin.
        doubt = Doubt(f"the file {error.problem}", path, error.line)
        return CheckedFile(path, unreadable=doubt)
    except WaitfloorError as error:
        return CheckedFile(path, findings=(Finding(path, 1, "LAG900", str(error)),))
    if source is None:
        return CheckedFile(path)
    tests: list[FollowedTest] = []
    findings = [
        Finding(path, each.line, "LAG900", each.problem) for each in declarations(source).values() if each.problem
    ]
    steps: list[Callable[[], None]] = [
        lambda: tests.extend(_follow(project, source, only, is_thorough)),
        lambda: findings.extend(_hazards(source)),
    ]
    for step in steps:
        try:
            step()
        except WaitfloorError as error:
            findings.append(Finding(path, 1, "LAG900", one_line(str(error))))
        except Exception as error:  # an exception in a plugin would cost every file its findings
            findings.append(_crash(path, 1, "this file", f"{type(error).__name__}: {error}"))
    return CheckedFile(path, tuple(tests), tuple(findings))


def _hazards(source: SourceFile) -> Iterator[Finding]:
    if signs.may_leak_a_lock(source.text):
        from flake8_waitfloor.rules import leaked_lock

        yield from leaked_lock.check(source)
    if signs.may_retry_a_request(source.text):
        from flake8_waitfloor.rules import unsafe_retry

        yield from unsafe_retry.check(source)


def _follow(
    project: Project, source: SourceFile, only: Collection[str] | None, is_thorough: bool
) -> list[FollowedTest]:
    if not project.is_test_file(source.path):
        return []
    from flake8_waitfloor.floors.selection import follow_file  # most files hold no tests

    def has_finding(test: FollowedTest) -> bool:
        return bool(tight_deadline.check_deadlines([test]) or _worst_per_line(project, [test]))

    has_declarations = bool(declarations(source))
    with garbage.collected_on_request():
        return follow_file(
            project, source, Request(has_finding, only, is_thorough or has_declarations, has_declarations)
        )


def judge(project: Project, analysed: CheckedFile, slowest: SlowestRecorded | None = None) -> CheckedFile:
    """Add recorded times, and the findings that rest on floors."""
    tests = analysed.tests
    if slowest is not None:
        tests = tuple(replace(t, waits=tuple(replace(w, observed_ms=slowest(w)) for w in t.waits)) for t in tests)
    on_deadlines = tight_deadline.check_deadlines(test for test in tests if test.is_judged)
    taken = {(finding.path, finding.line) for finding in on_deadlines}
    on_waits = [finding for finding in _worst_per_line(project, tests) if (finding.path, finding.line) not in taken]
    crashes = {test.line: _crash(test.path, test.line, "this test", test.crash) for test in tests if test.crash}
    moved = [_in_file(project, analysed.path, tests, each) for each in (*on_deadlines, *on_waits, *crashes.values())]
    return replace(analysed, tests=tests, findings=tuple(sorted({*analysed.findings, *moved})))


def _worst_per_line(project: Project, tests: Iterable[FollowedTest]) -> list[Finding]:
    judged = [
        (short_wait.severity(finding, wait, project.settings), finding)
        for test in tests
        for wait in (test.waits if test.is_judged else _recorded_only(test))
        if (finding := short_wait.check_wait(wait, project.settings, project.shown)) is not None
    ]
    return list({(finding.path, finding.line): finding for _, finding in sorted(judged)}.values())


def _recorded_only(test: FollowedTest) -> list[Wait]:
    return [replace(wait, floor_ms=None, chain=(), never=None) for wait in test.waits if wait.observed_ms]


def _in_file(project: Project, path: str, tests: tuple[FollowedTest, ...], finding: Finding) -> Finding:
    """flake8 shows a finding only in the file that it checks, so one in a fixture elsewhere moves to its test."""
    if finding.path == path:
        return finding
    users = (test for test in tests if any((w.path, w.line) == (finding.path, finding.line) for w in test.waits))
    line = next((test.line for test in users if test.path == path), 1)
    return Finding(path, line, finding.code, f"at {project.shown(finding.path)}:{finding.line}, {finding.message}")


def _crash(path: str, line: int, what: str, error: str) -> Finding:
    return Finding(path, line, "LAG900", f"waitfloor failed on {what}; the rest is still checked ({one_line(error)})")
