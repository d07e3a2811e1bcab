"""Everything that `waitfloor report` shows. Paths in it are relative to the working directory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from flake8_waitfloor.floors.results import Doubt, FollowedTest, Wait
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.source.settings import Settings


@dataclass(frozen=True)
class Report:
    settings: Settings
    tests: tuple[FollowedTest, ...] = ()
    findings: tuple[Finding, ...] = ()
    base: str | None = None
    # For each wait whose ceiling differs from the base, by path and line: the ceiling it had there.
    old_ceilings_ms: Mapping[tuple[str, int], float] = field(default_factory=dict)
    # The lines of every file that a wait, a chain or a finding names.
    sources: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unreadable: tuple[Doubt, ...] = ()  # the files that were left out, and why

    @property
    def waits(self) -> list[Wait]:
        return [wait for test in self.tests for wait in test.waits]
