"""Watches one run of a test, cuts it into episodes, and applies a plan to them."""

from __future__ import annotations

import ast
import contextlib
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from flake8_waitfloor.floors import likely_waits, product_roles
from flake8_waitfloor.floors.chains import doubt_of
from flake8_waitfloor.floors.episodes import LIFTED_NS, Episode, Kind, Plan, Span
from flake8_waitfloor.floors.results import Doubt
from flake8_waitfloor.timeline.causes import NS_PER_MS, NS_PER_SECOND, Cause
from flake8_waitfloor.timeline.code import Evaluate, Execute, Flow, Frame, Origin
from flake8_waitfloor.timeline.escape import take_unknown_time
from flake8_waitfloor.timeline.interrupts import Stop, Thrown
from flake8_waitfloor.timeline.machine import Machine
from flake8_waitfloor.timeline.observer import Observer
from flake8_waitfloor.timeline.scheduler import Alarm
from flake8_waitfloor.timeline.values import (
    MISSING,
    Instance,
    Names,
    Place,
    Role,
    Unknown,
    Value,
    next_serial,
    payload_of,
)

MAX_POLLS = 300  # after this many looks, a search for the floor is quicker
MAX_UNSEEN_CALLS = 40
_LOOKS_TO_FIND_A_DEADLINE = 2
_TIMEOUT_NAME = re.compile("timeout|wait|within|deadline", re.IGNORECASE)


class Unfinished(Stop):
    """A poll has paused more often than the run allows."""


class Watcher(Observer):
    def __init__(self, machine: Machine, plan: Plan) -> None:
        self._machine = machine
        self._plan = plan
        self._counts: Counter[tuple[ast.AST, ast.AST | None]] = Counter()
        self.open: list[Episode] = []
        self.episodes: list[Episode] = []
        self.window: Episode | None = None  # the episode that assertions now depend on
        self.focus: Episode | None = None
        self.visited: dict[ast.AST, Doubt | None] = {}  # the test's statements, with what was unseen in each
        self.unknown_times: list[tuple[Cause, bool]] = []  # and whether the test itself spent them
        self.assumed: list[Doubt] = []
        self.unseen_code: Doubt | None = None  # the first that was called
        # What could change the outcome of the focus, had it lasted longer.
        self.crossings: list[Cause] = []
        self.nearby_alarms: list[Alarm] = []
        self._rung_before_focus = 0
        self._unseen_calls = 0

    @property
    def _cause(self) -> Cause:
        return self._machine.scheduler.running.cause

    @property
    def _changes(self) -> int:
        return len(self._machine.scheduler.rung) + self._machine.clock_comparisons

    # Episodes

    def _begin(self, kind: Kind, span: Span, node: ast.AST | None) -> Episode:
        assert span.node is not None
        self._counts[span.node, node] += 1
        key = span.node, node, self._counts[span.node, node]
        episode = Episode(key, kind, span, self.open[-1] if self.open else None, self._cause, next_serial())
        episode.choices_before_start = len(self._machine.choices.made)
        episode.changes_before = self._changes
        self.episodes.append(episode)
        self.open.append(episode)
        if key == self._plan.focus:
            self.focus, self._rung_before_focus = episode, len(self._machine.scheduler.rung)
        if key == self._plan.starved:
            self._machine.scheduler.freeze()
        return episode

    def _end(self, episode: Episode, *, has_raised: bool = False) -> None:
        if episode in self.open:
            self.open.remove(episode)
        episode.end, episode.choices_before_end = self._cause, len(self._machine.choices.made)
        if episode.key == self._plan.starved:
            raise Stop
        if episode is self.focus:
            self.note_nearby_alarms()
            if not (self._plan.through_assertions or has_raised):
                raise Stop
        if episode.kind is Kind.PAUSE or episode.is_poll:
            self.window = None if episode.is_dropped else episode

    def close_window(self) -> None:
        window, self.window = self.window, None
        if window is not None:
            window.choices_before_end = len(self._machine.choices.made)
            window.is_uneventful = self._changes - window.changes_before <= len(window.alarms) == 1
            if window is self.focus:
                raise Stop

    def note_nearby_alarms(self) -> None:
        scheduler = self._machine.scheduler
        assert self.focus is not None
        own = {alarm for episode in (self.focus, *self.focus.enclosing()) for alarm in episode.alarms}
        alarms = (*scheduler.rung[self._rung_before_focus :], *scheduler.pending())
        self.nearby_alarms = [alarm for alarm in alarms if alarm not in own and not alarm.settles]

    def _within(self, episode: Episode, frame: Frame, run: Evaluate) -> Value:
        try:
            return run(frame)
        except Thrown:
            if episode.kind is Kind.BLOCK and episode.pauses:
                episode.saw_state = False
            self._end(episode, has_raised=True)
            raise

    def statement(self, frame: Frame, node: ast.stmt, run: Execute) -> Flow | None:
        subject = self._machine.subject
        if subject is None or not frame.code.is_inside(subject):
            return run(frame)
        outer, span = frame.span, Span(node, frame.code.source)
        frame.span = span
        self.visited.setdefault(node, None)
        began, serial, count = self._cause, next_serial(), len(self.episodes)
        try:
            flow = run(frame)
        except Thrown:
            self._leave(span, began, serial, count, has_raised=True)
            raise
        finally:
            frame.span, span.is_open = outer, False
        self._leave(span, began, serial, count, has_raised=False)
        return flow

    def _note_plain_wait(self, span: Span, began: Cause, serial: int, episodes_before: int) -> None:
        """A statement that blocks in the product, or on a task, is a wait with no ceiling."""
        is_simple = isinstance(span.node, ast.Expr | ast.Assign | ast.AnnAssign | ast.Assert | ast.Return)
        is_simple = is_simple and not (
            self._machine.frame.code.kind != "function" and likely_waits.only_yields(span.node)
        )
        if self._cause.time <= began.time or likely_waits.mentions_a_pause(span.node):
            return
        is_new = all(each.is_dropped or each.span is not span for each in self.episodes[episodes_before:])
        is_in_poll = any(each.kind is Kind.LOOP and each.pauses for each in self.open)
        if is_simple and is_new and not is_in_poll and self.focus is None:
            episode = self._begin(Kind.BLOCK, span, None)
            self.open.remove(episode)
            episode.start, episode.serial, episode.end = began, serial, self._cause
            episode.choices_before_end = len(self._machine.choices.made)

    def _end_statement(self, span: Span, *, has_raised: bool) -> None:
        episode, span.lingering = span.lingering, None
        if episode is not None:
            was_awaited = self._cause is not episode.start or likely_waits.suspends(span.node)
            episode.is_dropped |= any(map(_is_pending, episode.alarms)) and not was_awaited
            episode.is_dropped |= not (was_awaited or episode.alarms or episode.in_product)
            if episode.in_product:
                is_in_time = self._machine.scheduler.now < episode.start.time + (episode.ceiling or 0)
                episode.saw_state = is_in_time or episode.key in self._plan.lifted
            self._end(episode, has_raised=has_raised)

    def _leave(self, span: Span, began: Cause, serial: int, episodes_before: int, *, has_raised: bool) -> None:
        self._end_statement(span, has_raised=has_raised)
        if isinstance(span.node, ast.For | ast.AsyncFor):  # it may have left a waiting generator unfinished
            for episode in [each for each in self.open if each.span is span]:
                self._end(episode, has_raised=has_raised)
        self._note_plain_wait(span, began, serial, episodes_before)

    # Calls that wait or pause

    def role(self, frame: Frame, role: Role, run: Evaluate) -> Value:
        span: Span = frame.span
        given = payload_of(frame.vars.get(role.parameter))
        length = _nanoseconds(given, role.unit_ms)
        if span.node is None or not span.is_open:
            return run(frame)
        if frame.code.origin is Origin.PRODUCT:
            span.uses_product_roles = True
            return self._pause(frame, length or None, run) if role.kind == "pause" else self._block(frame, length, run)
        if not frame.driver:
            is_the_tests = role.kind == "ceiling" and self._was_given(span, length) and not span.uses_product_roles
            is_the_tests = is_the_tests and not self._is_blocked
            return self._block(frame, length, run, in_product=True) if is_the_tests else run(frame)
        if not self._is_called_by_test(frame):
            if role.kind == "ceiling" and length is not None and self._is_blocked and not self.open[-1].alarms:
                self.open[-1].ceiling, self.open[-1].is_bounded = length, True  # it was kept on an object
            return run(frame)
        if role.kind == "pause":
            return self._pause(frame, length, run)
        if not role.parameter and span.lingering is not None:
            return run(frame)
        return self._block(frame, length, run, resumes=None if role.parameter else span.unused)

    @property
    def _is_blocked(self) -> bool:
        return bool(self.open) and self.open[-1].kind is Kind.BLOCK

    def _is_called_by_test(self, frame: Frame) -> bool:
        generator = frame.generator
        if generator is not None and generator.leads and generator.frame is frame:
            return not self._is_blocked
        return frame.caller is not None and frame.caller.code.origin is Origin.TEST

    def _pause(self, frame: Frame, length: int | None, run: Evaluate) -> Value:
        in_loop = bool(self.open) and self.open[-1].kind is Kind.LOOP
        if in_loop:
            self.open[-1].saw_state = False
        if in_loop or length == 0:
            return run(frame)
        self.close_window()
        episode = self._begin(Kind.PAUSE, frame.span, self._machine.where().node)
        episode.ceiling = length
        episode.is_dropped = any(outer.kind is Kind.BLOCK for outer in episode.enclosing())
        return self._run_call(episode, frame, run)

    def _block(
        self, frame: Frame, length: int | None, run: Evaluate, resumes: Episode | None = None, in_product: bool = False
    ) -> Value:
        span: Span = frame.span
        if length is not None and not (self.open and self.open[-1].kind is Kind.LOOP and self.open[-1].pauses):
            self.close_window()
        if resumes is None:
            episode = self._begin(Kind.BLOCK, span, self._machine.where().node)
            episode.ceiling, episode.is_bounded, episode.in_product = length, length is not None, in_product
        else:
            episode = resumes
            episode.is_dropped, episode.end = False, None
            self.open.append(episode)
        span.unused = None
        return self._run_call(episode, frame, run)

    def _run_call(self, episode: Episode, frame: Frame, run: Evaluate) -> Value:
        span = episode.span
        result = self._within(episode, frame, run)
        is_instant = self._cause is episode.start
        has_unknown_limit = episode.is_bounded and episode.ceiling is None and span.is_entering
        goes_on = has_unknown_limit or any(map(_is_pending, episode.alarms)) or _is_future(frame)
        if is_instant and span.is_open and goes_on:
            if not episode.in_product:
                self._end_statement(span, has_raised=False)
                span.lingering = episode
                return result
            episode.is_dropped = True
        if is_instant and not episode.alarms and episode.kind is Kind.BLOCK:
            episode.is_dropped |= episode.in_product and frame.code.kind == "function" and _is_object(frame.result)
            span.unused = None if episode.in_product else episode
            if episode is self.focus and (span.is_entering or _is_object(frame.result)):
                self.open.remove(episode)  # it may only have stated the ceiling of a wait that is to come
                episode.end = self._cause
                return result
        elif episode.kind is Kind.BLOCK and self._machine.scheduler.now > episode.start.time:
            episode.saw_state = frame.result is not False
            self.close_window()
        self._end(episode)
        return result

    @contextlib.contextmanager
    def scope(self, frame: Frame) -> Iterator[Callable[[], None]]:
        span: Span | None = frame.span
        if span is None or span.node is None:
            yield lambda: None
            return
        first, scopes = len(self.episodes), []
        span.is_entering = True

        def entered() -> None:
            if span.lingering is not None and span.lingering.kind is Kind.BLOCK:
                scopes.append(span.lingering)
                span.lingering.kind, span.lingering.end, span.lingering = Kind.SCOPE, None, None
            for episode in self.episodes[first:]:
                episode.is_dropped |= episode.end is episode.start
            span.is_entering = False
            if span.unused is not None and not span.unused.is_bounded:
                span.unused = None  # a stated ceiling stays, as the manager may wait under it on the way out

        try:
            yield entered
        except Thrown:
            for episode in self.episodes[first:] if span.is_entering else ():
                episode.is_dropped |= episode.end is episode.start
            span.is_entering = False
            for episode in scopes:
                self._end(episode, has_raised=True)
            raise
        for episode in scopes:
            self._end(episode)

    def called(self, callee: Frame, args: Sequence[Value], kwargs: Names) -> Role | None:
        span: Span | None = callee.span
        if span is not None:
            given = [value for value in (*args, *kwargs.values()) if type(value) in (int, float) and value > 0]
            named = (value for name, value in (*callee.vars.items(), *kwargs.items()) if _TIMEOUT_NAME.search(name))
            span.timeouts_given = tuple(v for v in named if type(v) in (int, float) and v in given) if given else ()
            span.call_began = self._cause
        return None if self._is_blocked else product_roles.role_of(callee)

    @staticmethod
    def _was_given(span: Span, length: int | None) -> bool:
        lengths = (given * unit for given in span.timeouts_given for unit in (NS_PER_SECOND, NS_PER_MS))
        return length is not None and any(math.isclose(length, each, rel_tol=1e-6) for each in lengths)

    # Loops

    def loop(self, frame: Frame, node: ast.stmt, run: Execute) -> Flow | None:
        if frame.span is None or frame.span.node is None or not frame.span.is_open:
            return run(frame)
        if likely_waits.may_pause(node):
            self.close_window()
        outer, episode = frame.poll, self._begin(Kind.LOOP, frame.span, node)
        frame.poll = episode
        try:
            flow: Flow | None = self._within(episode, frame, run)
        finally:
            frame.poll = outer
            episode.is_dropped = not (episode.pauses or episode.is_bounded or likely_waits.may_pause(node))
        self._end(episode)
        return flow

    def check(self, frame: Frame, truth: bool | Unknown, leaves: bool) -> bool | Unknown:
        episode: Episode = frame.poll
        episode.looks_at_state = True
        if episode.key == self._plan.starved:
            return not leaves
        if isinstance(truth, Unknown) and likely_waits.may_pause(episode.key[1]):
            episode.doubt = doubt_of(truth)
            take_unknown_time(self._machine, truth)
            truth = leaves
        episode.saw_state = truth is leaves or isinstance(truth, Unknown)
        return truth

    # The clock

    def _owner(self) -> Episode | None:
        """Return the episode that the running frame belongs to."""
        frame = self._machine.frame
        span: Span | None = frame.span
        if span is None or not span.is_open:
            return None
        is_the_tests = frame.driver or span.uses_product_roles
        if span.is_entering and span.unused is not None and is_the_tests:
            span.lingering, span.unused = span.unused, None
            self.open.append(span.lingering)
        episode = self.open[-1] if self.open else None
        if episode is None or episode.kind is Kind.SCOPE or not (is_the_tests or episode.in_product):
            return None
        return episode

    def arming(self, alarm: Alarm) -> None:
        if alarm.cause.doubt is not None:
            self.unknown_times.append((alarm.cause, self._machine.in_foreground))
        episode = None if alarm.settles or alarm.cause.kind == "declared" else self._owner()
        if episode is None or (episode.kind is Kind.LOOP and not self._is_pausing()):
            return
        is_its_deadline = alarm.cause.time == episode.start.time + (episode.ceiling or 0) and not self._is_pausing()
        if (
            episode.in_product
            and episode is episode.span.lingering
            and (not is_its_deadline or alarm.cause.kind == "sleep")
        ):
            return  # the product's own poll: its pauses are part of the floor
        if episode.in_product and alarm.cause.time + NS_PER_MS // 2 < episode.start.time + (episode.ceiling or 0):
            return  # a delay of the work that the product runs under the test's limit
        episode.alarms.append(alarm)
        if episode.kind is Kind.PAUSE:
            episode.ceiling = alarm.duration if alarm.cause.doubt is None else None
            self._stretch(episode, alarm, is_first=True)
        elif episode.kind is Kind.LOOP or (not episode.in_product and self._is_pausing()):
            self._count_pause(episode, alarm)
        else:
            self._limit(episode, alarm)

    def _is_pausing(self) -> bool:
        for frame in self._machine.frame.stack():
            if (
                frame.role is not None
                and frame.role.kind == "pause"
                and (frame.driver or frame.code.origin is Origin.PRODUCT)
            ):
                return True
            if frame.code.origin is Origin.TEST:
                break
        return False

    def _limit(self, episode: Episode, alarm: Alarm) -> None:
        episode.is_bounded = True
        if episode.ceiling is None or (len(episode.alarms) == 1 and not episode.pauses):
            episode.ceiling = alarm.cause.time - episode.start.time
        poll = episode.parent
        if poll is not None and poll.kind is Kind.LOOP:
            # A short wait that expires and is made again is the loop's way to pause.
            is_planned = poll.key in self._plan.stretched or poll.key == self._plan.starved
            if is_planned or any(earlier.has_rung for earlier in poll.alarms):
                self._count_pause(poll, alarm)
            poll.alarms.append(alarm)
        if episode.key in self._plan.lifted:
            _move(alarm, alarm.armed_at + LIFTED_NS)
        elif episode.key == self._plan.cut:
            _move(alarm, alarm.armed_at)

    def _count_pause(self, poll: Episode, alarm: Alarm) -> None:
        poll.pauses += 1
        poll.interval = alarm.duration
        if poll.key == self._plan.starved:
            is_counted = likely_waits.may_count_turns(poll.key[1])
            if poll.pauses >= _LOOKS_TO_FIND_A_DEADLINE and (poll.is_bounded or not is_counted):
                raise Unfinished
            return
        if poll.pauses > (self._plan.pauses_allowed if poll is self.focus else MAX_POLLS):
            poll.saw_state = False
            raise Unfinished
        self._stretch(poll, alarm, is_first=poll.pauses == 1)

    def _stretch(self, episode: Episode, alarm: Alarm, *, is_first: bool) -> None:
        length = self._plan.stretched.get(episode.key)
        if length is not None:
            _move(alarm, max(alarm.armed_at, episode.start.time + length * is_first))
            alarm.settles, alarm.order = True, math.inf

    def is_ceiling(self, duration: Unknown) -> bool:
        episode = self._owner()
        if episode is None or episode.kind is not Kind.BLOCK:
            return False
        episode.is_bounded = True
        return True

    def hidden_time(self) -> int:
        """A poll whose pause is stretched must not notice its deadline pass."""
        span: Span | None = self._machine.frame.span
        if span is not None and span.lingering is not None and span.lingering.in_product:
            is_lifted = span.lingering.key in self._plan.lifted and not span.lingering.alarms
            return (self._machine.scheduler.now - span.lingering.start.time) * is_lifted
        if not self._plan.stretched or not self._machine.frame.driver:
            return 0
        polls = (each for each in self.open if each.kind is not Kind.PAUSE and each.key in self._plan.stretched)
        return next((self._machine.scheduler.now - poll.start.time for poll in polls), 0)

    def crossing(self, cause: Cause) -> None:
        frame = self._machine.frame
        episode = self.open[-1] if self.open and frame.driver else None
        if episode is not None and episode.kind in (Kind.LOOP, Kind.BLOCK):
            if episode.kind is Kind.LOOP or not episode.is_bounded:
                deadline = cause.time - self.hidden_time() - episode.start.time
                episode.ceiling, episode.is_bounded = max(episode.ceiling or 0, deadline), True
        elif self.focus is not None:
            self.crossings.append(cause)
        if not frame.driver and self._machine.in_foreground:
            self._note_product_poll(frame.span, cause)

    def _note_product_poll(self, span: Span, deadline: Cause) -> None:
        """The product polls until a deadline that the test gave it."""
        began = span.call_began
        if began is None or span.node is None or span.lingering is not None or self._is_blocked:
            return
        if deadline.parent is began and self._was_given(span, deadline.duration):
            span.lingering = episode = self._begin(Kind.BLOCK, span, None)
            episode.start, episode.ceiling = began, deadline.duration
            episode.in_product = episode.is_bounded = True

    # What the run cannot see

    def unseen(self, cause: Cause, args: Sequence[Value], kwargs: Names) -> None:
        machine = self._machine
        assert cause.doubt is not None
        self._unseen_calls += 1
        self.unseen_code = self.unseen_code or doubt_of(cause.doubt)
        self.unknown_times.append((cause, machine.in_foreground))
        if self._unseen_calls > MAX_UNSEEN_CALLS and not machine.speculating:
            why = f"{self.unseen_code.reason}, and the test is over the limit of {MAX_UNSEEN_CALLS} unseen calls"
            raise Stop(Unknown(why, Place(self.unseen_code.path, self.unseen_code.line), self.unseen_code.subject))
        span: Span | None = machine.frame.span
        if span is None or span.node is None or not machine.frame.driver:
            return
        self.visited[span.node] = self.visited.get(span.node) or doubt_of(cause.doubt)
        setting = machine.project.settings.waits.get(cause.doubt.dotted_name)
        if setting is not None:
            position = len(args) if setting.position is None else setting.position
            given = kwargs.get(setting.parameter, args[position] if position < len(args) else None)
            self.close_window()
            episode = self._begin(Kind.BLOCK, span, machine.where().node)
            episode.ceiling, episode.doubt = _nanoseconds(given, setting.unit_ms), doubt_of(cause.doubt)
            self._end(episode)

    def asserted(self, assumed: Unknown | None) -> None:
        doubt = None if assumed is None else doubt_of(assumed)
        if doubt is not None:
            self.assumed.append(doubt)
        window, span = self.window, self._machine.frame.span
        if window is not None:
            window.assertions += 1
            window.assumed = window.assumed or doubt
            if not window.asserts and span is not None and span.node is not None:
                window.asserts = likely_waits.awaited_state(span.node)


def _nanoseconds(given: Value, unit_ms: float) -> int | None:
    is_length = type(given) in (int, float) and 0 <= given * unit_ms * NS_PER_MS < LIFTED_NS
    return round(given * unit_ms * NS_PER_MS) if is_length else None


def _is_object(result: Value) -> bool:
    return hasattr(result, "cls") and result.cls.is_model


def _is_future(call: Frame) -> bool:
    """Tell whether a call has returned something to await, so that the waiting is still to come."""
    is_plain = call.code.kind == "function" and type(call.result) is Instance
    return is_plain and call.result.cls.lookup("__await__") is not MISSING


def _is_pending(alarm: Alarm) -> bool:
    return not alarm.has_rung and not alarm.is_cancelled


def _move(alarm: Alarm, time: int) -> None:
    cause = alarm.cause
    alarm.cause = Cause(cause.parent, time, cause.kind, cause.place, cause.label)
