"""What the wrappers share: the open traces, the running test, and a clock that no test can freeze."""

import functools
import time
from collections.abc import Callable
from traceback import walk_tb
from typing import Any, NamedTuple, ParamSpec, TypeVar

from flake8_waitfloor.evidence.recorder.trace_file import TraceFile
from flake8_waitfloor.evidence.rows import Row

P = ParamSpec("P")
T = TypeVar("T")

# freezegun replaces every module attribute that *is* `time.monotonic`, but does not look inside a partial.
now: Callable[[], float] = functools.partial(time.monotonic)


class Place(NamedTuple):
    path: str
    line: int
    anchor: str | None = None


class Recorder:
    """There are no locks here: a wrapper can run in a signal handler, in a finalizer, or just after a fork."""

    def __init__(self) -> None:
        self.traces: tuple[TraceFile, ...] = ()
        self.folders: tuple[str, ...] = ()  # paths are written relative to the first of these that holds them
        self.test: str | None = None
        self.faults = 0
        self.first_fault = ""

    def write(self, test: str | None, place: Place, started_at: float, ended_at: float, **fields: Any) -> None:
        fields["elapsed_ms"] = round(fields.get("elapsed_ms", (ended_at - started_at) * 1000), 3)
        fields.setdefault("attempt", 1)
        fields.update(started_at=round(started_at, 6), ended_at=round(ended_at, 6))
        for trace in self.traces:
            trace.write(Row(trace.run_id, test, place.path, place.line, anchor=place.anchor, **fields))

    def note_fault(self, error: Exception) -> None:
        self.faults += 1
        if not self.first_fault:
            *_, (frame, line) = (None, 0), *walk_tb(error.__traceback__)
            where = f" in {frame.f_code.co_qualname}, line {line}" if frame else ""
            self.first_fault = (isinstance(error, OSError) and error.strerror) or type(error).__name__ + where


# One for the process, like the functions that it wraps.
RECORDER = Recorder()


def quietly(function: Callable[P, T]) -> Callable[P, T | None]:
    """Keep the recorder's own failure, such as a full disk, from the code that it watches."""

    @functools.wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T | None:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            RECORDER.note_fault(error)
            return None

    return guarded


def as_ms(seconds: object) -> float | None:
    """Read a timeout. Anything but a finite number, such as None or a mock, is no limit."""
    if isinstance(seconds, int | float) and seconds < 1e12:
        return round(max(seconds, 0) * 1000.0, 3)
    return None
