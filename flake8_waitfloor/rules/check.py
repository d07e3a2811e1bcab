"""Every finding that one file has on its own, with no base to compare it with."""

from collections.abc import Callable
from dataclasses import dataclass

from flake8_waitfloor.floors.results import FollowedTest, Wait
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.source.project import Project

SlowestRecorded = Callable[[Wait], float | None]


@dataclass(frozen=True)
class CheckedFile:
    path: str
    tests: tuple[FollowedTest, ...] = ()
    findings: tuple[Finding, ...] = ()  # before `# noqa` is applied

    @property
    def waits(self) -> list[Wait]:
        return [wait for test in self.tests for wait in test.waits]


def check_file(project: Project, path: str, slowest: SlowestRecorded | None = None) -> CheckedFile:
    return CheckedFile(path)
