"""What a caller wants to know about a file's tests."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from flake8_waitfloor.floors.results import FollowedTest

NEAR_DEADLINE_MS = 10_000


class Request(NamedTuple):
    """Further worlds can only lower a floor. So a test with no finding in its first world has none at all."""

    has_finding: Callable[[FollowedTest], bool]
    only: Collection[str] | None = None  # names such as "test_a" and "TestB::test_c"
    is_thorough: bool = True  # every floor is wanted, and not just the findings
    has_declarations: bool = False  # they give floors even to waits on outside work


def is_near(suite_deadline_ms: float | None) -> bool:
    """Tell whether a suite's deadline is short enough for waits with no ceiling to run into it."""
    return suite_deadline_ms is not None and suite_deadline_ms <= NEAR_DEADLINE_MS
