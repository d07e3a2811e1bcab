"""time"""

from typing import Any

from .. import primitives
from ..primitives import clock, pause, unknown


@pause("secs")
def sleep(secs: float, /) -> None:
    if primitives.is_known(secs) and secs < 0:
        raise ValueError("sleep length must be non-negative")
    primitives.sleep(secs)


def time() -> float:
    return clock("wall")


def monotonic() -> float:
    return clock("monotonic")


def perf_counter() -> float:
    return clock("monotonic")


def time_ns() -> int:
    return int(clock("wall") * 1e9)


def monotonic_ns() -> int:
    return int(clock("monotonic") * 1e9)


def perf_counter_ns() -> int:
    return int(clock("monotonic") * 1e9)


def __getattr__(name: str) -> Any:
    return unknown(f"time.{name}")
