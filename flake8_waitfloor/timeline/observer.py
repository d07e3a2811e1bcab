"""What the timeline tells whoever follows a test. By default nobody listens."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from flake8_waitfloor.timeline.causes import Cause
from flake8_waitfloor.timeline.code import Frame
from flake8_waitfloor.timeline.values import Names, Role, Unknown, Value

if TYPE_CHECKING:
    from flake8_waitfloor.timeline.scheduler import Alarm

Result = TypeVar("Result")


class Observer:
    def statement(self, frame: Frame, node: ast.stmt, run: Callable[[Frame], Result]) -> Result:
        """Run a statement of a driver frame."""
        return run(frame)

    def step(self, frame: Frame, node: ast.stmt, run: Callable[[Frame], Result]) -> Result:
        """Run a part of a compound statement that may block by itself, such as the test of an `if`."""
        return run(frame)

    def condition(self, frame: Frame, node: ast.expr, truth: bool | Unknown, leaves: bool) -> bool | Unknown:
        """See, and perhaps overrule, one test in a watched loop. `leaves` is the outcome that heads for the exit."""
        return truth

    def called(self, args: Sequence[Value], kwargs: Names) -> None:
        """A driver calls product code."""

    def entered(self, frame: Frame, role: Role) -> None:
        """A model's function with a role starts to run."""

    def arming(self, alarm: Alarm) -> None:
        """An alarm is about to be set. The observer may change or cancel it."""

    def is_ceiling(self, duration: Unknown) -> bool:
        """Tell whether a limit of unknown length is the test's own ceiling, which no floor depends on."""
        return False

    def parking(self) -> None:
        """The running thread is about to wait for another."""

    def unseen(self, cause: Cause, args: Sequence[Value], kwargs: Names) -> None:
        """Something that takes unknown time has happened."""

    def asserted(self, assumed: Unknown | None) -> None:
        """A driver makes an assertion."""

    def crossing(self, cause: Cause) -> None:
        """A comparison with the clock will give another answer at `cause.time`."""

    def hidden_time(self) -> int:
        """Return the nanoseconds that the running frame must not see on the clock."""
        return 0
