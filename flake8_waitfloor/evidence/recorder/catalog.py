"""The pauses, waits and timeout scopes that are recorded. A position counts `self`."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from flake8_waitfloor.evidence.recorder.patching import Patch
from flake8_waitfloor.evidence.recorder.scopes import Scope
from flake8_waitfloor.evidence.recorder.waits import Arguments, Blocker


def _argument(position: int | None, name: str = "timeout", default: object = None) -> Callable[[Arguments], object]:
    return lambda arguments: arguments.get(position, name, default)


def _after_flag(position: int, flag: str) -> Callable[[Arguments], object]:
    """Read the timeout of `get(block, timeout)`."""
    return lambda arguments: arguments.get(position, "timeout") if arguments.get(position - 1, flag, True) else 0


def _is_false(arguments: Arguments, result: object) -> bool:
    return result is False


def _is_falsy(arguments: Arguments, result: object) -> bool:
    return not result


def _still_alive(arguments: Arguments, result: object) -> bool:
    return arguments.get(1, "timeout") is not None and bool(arguments.positional[0].is_alive())


def _futures_left(arguments: Arguments, result: Any) -> bool:
    done, pending = result
    return bool(pending) and (not done or arguments.get(2, "return_when", "ALL_COMPLETED") != "FIRST_COMPLETED")


def _greenlets_left(arguments: Arguments, result: Any) -> bool:
    return len(result) < (arguments.get(3, "count") or len(arguments.get(0, "greenlets")))


def _pause(module: str, name: str, parameter: str) -> Patch:
    return Patch(module, name, Blocker(f"{module}.{name}", _argument(0, parameter), is_pause=True).wrap)


def _wait(module: str, name: str, duration: Callable[[Arguments], object], **details: Any) -> Patch:
    return Patch(module, name, Blocker(f"{module}.{name}", duration, **details).wrap)


def _scope(module: str, cls: str, methods: str, scope: Scope) -> Iterator[Patch]:
    enter, *leaves = methods.split()
    yield Patch(module, f"{cls}.{enter}", scope.wrap_enter)
    yield from (Patch(module, f"{cls}.{leave}", scope.wrap_leave) for leave in leaves)


def _until(deadline: float | None) -> float | None:
    return None if deadline is None else deadline - sys.modules["asyncio"].get_running_loop().time()


def _trio_remaining(scope: Any) -> float:
    return float(scope.deadline - sys.modules["trio"].current_time())


def _busypie(method: str) -> Patch:
    return _wait(
        "busypie.condition",
        f"ConditionBuilder.{method}",
        lambda arguments: arguments.positional[0]._condition.max_wait_time,
        interval=lambda arguments: arguments.positional[0]._condition.poll_interval,
        expired=_is_false,
    )


_ASYNCIO = Scope("asyncio.timeout", lambda scope: _until(scope.when()), lambda scope: scope.expired())
_ASYNC_TIMEOUT = Scope("async_timeout.timeout", lambda scope: _until(scope.deadline), lambda scope: scope.expired)
_ANYIO = Scope("anyio.CancelScope", lambda scope: _until(scope.deadline), lambda scope: scope.cancelled_caught)
_TRIO = Scope("trio.CancelScope", _trio_remaining, lambda scope: scope.cancelled_caught)
# gevent's own waits are compiled, but each of them starts one of these.
_GEVENT = Scope("gevent.Timeout", lambda timer: timer.seconds, lambda timer: not timer.pending, True)

WAITS = (
    _pause("time", "sleep", "secs"),
    _pause("asyncio", "sleep", "delay"),
    _pause("trio", "sleep", "seconds"),
    _pause("gevent", "sleep", "seconds"),
    _wait("threading", "Event.wait", _argument(1), expired=_is_false),
    _wait("threading", "Condition.wait", _argument(1), expired=_is_false),
    _wait("threading", "Condition.wait_for", _argument(2), expired=_is_falsy),
    _wait("threading", "Thread.join", _argument(1), expired=_still_alive),
    _wait("threading", "Semaphore.acquire", _after_flag(2, "blocking"), expired=_is_false),
    _wait("threading", "Barrier.wait", _argument(1)),
    _wait("queue", "Queue.get", _after_flag(2, "block")),
    _wait("queue", "Queue.put", lambda arguments: _after_flag(3, "block")(arguments) or 0),
    _wait("concurrent.futures", "Future.result", _argument(1)),
    _wait("concurrent.futures", "Future.exception", _argument(1)),
    _wait("concurrent.futures", "wait", _argument(1), expired=_futures_left),
    _wait("multiprocessing.process", "BaseProcess.join", _argument(1), expired=_still_alive),
    _wait("multiprocessing.synchronize", "Event.wait", _argument(1), expired=_is_false),
    _wait("multiprocessing.queues", "Queue.get", _after_flag(2, "block")),
    _wait("multiprocessing.connection", "wait", _argument(1), expired=_is_falsy),
    _wait("subprocess", "Popen.wait", _argument(1)),
    _wait("subprocess", "Popen.communicate", _argument(2)),
    _wait("asyncio", "wait_for", _argument(1)),
    _wait("asyncio", "wait", _argument(None), expired=_futures_left),
    _wait("gevent", "joinall", _argument(1), expired=_greenlets_left),
    _wait("polling2", "poll", lambda arguments: arguments.get(4, "timeout") or None, interval=_argument(1, "step")),
    _wait("waiting", "wait", _argument(1, "timeout_seconds"), interval=_argument(2, "sleep_seconds", 1)),
    *map(_busypie, ("until", "until_async", "until_asserted", "until_asserted_async")),
    *_scope("asyncio", "Timeout", "__aenter__ __aexit__", _ASYNCIO),
    *_scope("async_timeout", "Timeout", "__aenter__ __aexit__", _ASYNC_TIMEOUT),
    *_scope("anyio._backends._asyncio", "CancelScope", "__enter__ __exit__", _ANYIO),
    *_scope("trio", "CancelScope", "__enter__ __exit__", _TRIO),
    *_scope("gevent.timeout", "Timeout", "start cancel close", _GEVENT),
)
