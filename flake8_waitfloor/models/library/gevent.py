"""gevent. Sockets and subprocesses are left out, and so count as real I/O."""
# ruff: noqa: F401

from typing import Any

from . import _gevent_queue as queue
from . import time as _time
from ._gevent_event import AsyncResult, BoundedSemaphore, Event, RLock, Semaphore
from ._gevent_greenlets import (
    Greenlet,
    GreenletExit,
    Group,
    Pool,
    getcurrent,
    joinall,
    kill,
    killall,
    spawn,
    spawn_later,
    wait,
)
from ._gevent_hub import Timeout, idle, sleep, with_timeout
from ._threading_local import local as _local

SUBMODULES = ("event", "greenlet", "hub", "lock", "monkey", "pool", "timeout")


class local:
    local = _local


def patch_time() -> None:
    """Let a Timeout or a kill interrupt `time.sleep`. Patched threads need nothing: they take turns already."""
    _time.sleep = sleep


def patch_all(*, time: bool = True, **modules: Any) -> None:
    if time:
        patch_time()
