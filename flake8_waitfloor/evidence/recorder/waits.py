"""Wrappers for the functions that pause or wait."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from sys import _getframe
from types import FrameType
from typing import Any, NamedTuple

from flake8_waitfloor.evidence.recorder.blocking import Round, Timing, begin_pause, begin_wait
from flake8_waitfloor.evidence.recorder.budgets import Budget
from flake8_waitfloor.evidence.recorder.failures import is_expiry
from flake8_waitfloor.evidence.recorder.patching import Function
from flake8_waitfloor.evidence.recorder.state import RECORDER, as_ms, quietly
from flake8_waitfloor.evidence.rows import Outcome

__tracebackhide__ = True


class Arguments(NamedTuple):
    positional: tuple[Any, ...]  # with `self`
    keywords: Mapping[str, Any]

    def get(self, position: int | None, name: str, default: Any = None) -> Any:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(name, default)


@dataclass(frozen=True)
class Blocker:
    """How to read one function's arguments and result. Durations are in seconds."""

    name: str
    duration: Callable[[Arguments], object]
    is_pause: bool = False
    expired: Callable[[Arguments, Any], object] | None = None  # for one that returns when its time is up
    interval: Callable[[Arguments], object] | None = None

    def wrap(self, original: Function) -> Function:
        if inspect.iscoroutinefunction(original):
            return self._wrap_coroutine(original)
        if inspect.isbuiltin(original):
            return _Builtin(original, self)

        @functools.wraps(original)
        def blocking(*args: Any, **kwargs: Any) -> Any:
            return self.run(original, Arguments(args, kwargs), self.begin(_getframe().f_back, args, kwargs))

        return blocking

    def run(self, original: Function, arguments: Arguments, span: Timing | Round | None) -> Any:
        if span is None:
            return original(*arguments.positional, **arguments.keywords)
        try:
            result = original(*arguments.positional, **arguments.keywords)
        except BaseException as error:
            span.end(self._outcome_of_error(error))
            raise
        span.end(self._outcome(arguments, result) or "error")
        return result

    def _wrap_coroutine(self, original: Function) -> Function:
        @functools.wraps(original)
        async def blocking(*args: Any, **kwargs: Any) -> Any:
            span = self.begin(_getframe().f_back, args, kwargs)
            budget = None if self.is_pause or self.interval else self._open_budget(args, kwargs)
            try:
                result = await original(*args, **kwargs)
            except BaseException as error:
                if span:
                    span.end(self._outcome_of_error(error))
                raise
            finally:
                if budget:
                    budget.close()
            if span:
                span.end(self._outcome(Arguments(args, kwargs), result) or "error")
            return result

        return blocking

    @quietly
    def begin(
        self, caller: FrameType | None, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> Timing | Round | None:
        if RECORDER.test is None:
            return None
        arguments = Arguments(args, kwargs)
        ms = as_ms(self.duration(arguments))
        if ms == 0:  # a yield to the scheduler, or a look without waiting
            return None
        if self.is_pause:
            return None if ms is None else begin_pause(caller, self.name, ms)
        span = begin_wait(caller, self.name, ms)
        if self.interval and isinstance(span, Timing):
            span.interval_ms = as_ms(self.interval(arguments))
        return span

    @quietly
    def _open_budget(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Budget | None:
        ms = as_ms(self.duration(Arguments(args, kwargs)))
        return Budget(ms) if ms and self.expired is None else None

    @quietly
    def _outcome(self, arguments: Arguments, result: object) -> Outcome:
        return "timeout" if self.expired and self.expired(arguments, result) else "ok"

    def _outcome_of_error(self, error: BaseException) -> Outcome:
        return "timeout" if not self.is_pause and is_expiry(error) else "error"


class _Builtin:
    """Like the built-in that it replaces, it does not become a method in a class, and it pickles by name."""

    def __init__(self, original: Function, blocker: Blocker) -> None:
        functools.update_wrapper(self, original)
        self._original = original
        self._blocker = blocker

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        span = self._blocker.begin(_getframe().f_back, args, kwargs)
        return self._blocker.run(self._original, Arguments(args, kwargs), span)

    def __reduce__(self) -> str:
        return self._original.__name__

    def __repr__(self) -> str:
        return repr(self._original)
