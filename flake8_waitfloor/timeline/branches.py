"""Branches on unknown values. If both sides only compute, they are merged; otherwise each gets a run of its own."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from flake8_waitfloor.timeline import escape, limits, readings
from flake8_waitfloor.timeline.code import Execute, Flow, Frame
from flake8_waitfloor.timeline.interrupts import Irreversible, Thrown
from flake8_waitfloor.timeline.journal import Level
from flake8_waitfloor.timeline.values import MISSING, SCALARS, Class, Function, Instance, Method, Unknown, Value

if TYPE_CHECKING:
    from flake8_waitfloor.timeline.machine import Machine

ChoiceKey = tuple[ast.AST | None, ast.AST | None, str, int]
_WORTH_A_RUN = (Instance, Function, Method, Class)
_MAX_NESTING = 6


class Choice(NamedTuple):
    key: ChoiceKey
    taken: bool
    doubt: Unknown


class Choices:
    """The unknown branches of one run. `decisions` fixes some of them; the rest take their default."""

    def __init__(self, machine: Machine, decisions: Mapping[ChoiceKey, bool]) -> None:
        self._machine = machine
        self._decisions = decisions
        self._seen: Counter[tuple[ast.AST | None, ast.AST | None, str]] = Counter()
        self.made: list[Choice] = []
        # One value is not both true and false in one run.
        self._truths: dict[Unknown, bool] = {}
        self._facts: dict[ChoiceKey, bool] = {}

    def choose(self, doubt: Unknown, default: bool, topic: str = "") -> bool:
        key = self.pass_by(doubt, topic)
        taken = self._decisions.get(key, default)
        self.made.append(Choice(key, taken, doubt))
        return taken

    def pass_by(self, doubt: Unknown, topic: str = "") -> ChoiceKey:
        """Count one more unknown at this place. A loop that keeps meeting one is not worth following."""
        machine = self._machine
        machine.commit()
        if machine.importing:
            machine.lose(doubt)
        site = machine.frame.node, machine.where().node, topic
        self._seen[site] += 1
        in_loop = self._seen[site] > limits.MAX_CHOICES_AT_ONE_PLACE
        if (in_loop and not machine.in_foreground) or self._seen[site] > limits.MAX_TEST_CHOICES_AT_ONE_PLACE:
            machine.lose(doubt)
        machine.doubts.append(doubt)
        return (*site, self._seen[site])

    def decide(self, truth: bool | Unknown, default: bool = True) -> bool:
        if not isinstance(truth, Unknown):
            return truth
        known = self.known(truth)
        if not isinstance(known, Unknown):
            return known
        if truth.fact is None:
            self._truths[truth] = self.choose(truth, default)
            return self._truths[truth]
        self.pass_by(truth)
        key, polarity = (None, None, truth.fact[0], 0), truth.fact[1]
        self._facts[key] = self._decisions.get(key, default is polarity)
        self.made.append(Choice(key, self._facts[key], truth))
        return self._facts[key] is polarity

    def known(self, value: Unknown) -> bool | Unknown:
        """Return the truth of an unknown value if this run has chosen it, and otherwise the value."""
        if value.fact is None:
            return self._truths.get(value, value)
        chosen = self._facts.get((None, None, value.fact[0], 0))
        return value if chosen is None else chosen is value.fact[1]


class _Outcome(NamedTuple):
    flow: Flow | None
    result: Value
    changes: Level
    has_raised: bool


def do_nothing(frame: Frame) -> None:
    return None


def _try_side(frame: Frame, side: Execute) -> _Outcome | None:
    if side is do_nothing:
        return _Outcome(None, frame.result, Level(0), False)
    machine = frame.machine
    saved = machine.frame, machine.step_limit, frame.guard, frame.node, frame.result
    flow, has_raised = None, False
    machine.journal.begin()
    machine.journal.touch_names(frame.vars)
    machine.speculating += 1
    machine.step_limit = min(machine.step_limit, machine.steps + limits.MAX_SPECULATION_STEPS)
    try:
        flow = side(frame)
    except Thrown:
        has_raised = True
    except Irreversible:
        return None
    finally:
        machine.speculating -= 1
        changes, result = machine.journal.roll_back(), frame.result
        machine.frame, machine.step_limit, frame.guard, frame.node, frame.result = saved
    return _Outcome(flow, result, changes, has_raised)


def is_guarded(frame: Frame) -> bool:
    return any(outer.guard is not None and not outer.code.is_model for outer in frame.stack())


def merge(frame: Frame, doubt: Unknown, first: Execute, second: Execute) -> Flow | bool | None:
    """Try both sides of a branch and keep what they agree on.

    Returns how the merged branch ends; or True or False if only that side is left to run; or MISSING if the
    sides need a run each.
    """
    machine = frame.machine
    if machine.speculating >= _MAX_NESTING:
        raise Irreversible
    one = _try_side(frame, first)
    # A side that only raises, with nothing to catch it, is a check on the input. Like an assertion, it holds.
    if one is not None and one.has_raised and not is_guarded(frame):
        machine.doubts.append(doubt)
        return False
    two = _try_side(frame, second)
    if two is not None and two.has_raised and not is_guarded(frame):
        machine.doubts.append(doubt)
        return True
    if one is None or two is None or one.has_raised or two.has_raised or one.flow is not two.flow:
        return MISSING  # type: ignore[no-any-return]
    if not _apply(machine, doubt, one, two):
        return MISSING  # type: ignore[no-any-return]
    if one.flow is Flow.RETURN:
        frame.result = either(doubt, one.result, two.result)
    return one.flow


def is_same(first: Value, second: Value) -> bool:
    return first is second or (type(first) is type(second) and type(first) in SCALARS and first == second)


def either(doubt: Unknown, first: Value, second: Value) -> Value:
    if is_same(first, second):
        return first
    if readings.is_number(first) and readings.is_number(second):
        return doubt.data().numeric()
    merged = doubt.data().derived(*(value for value in (first, second) if value is not MISSING))
    merged.is_something = all(v.is_something if type(v) is Unknown else v is not None for v in (first, second))
    return merged


def _deserves_a_run(first: Value, second: Value) -> bool:
    both_bound = first is not MISSING and second is not MISSING
    return both_bound and first is not second and (type(first) in _WORTH_A_RUN or type(second) in _WORTH_A_RUN)


def _apply(machine: Machine, doubt: Unknown, one: _Outcome, two: _Outcome) -> bool:
    writes = []
    for key, (names, _) in (one.changes.names | two.changes.names).items():
        first, second = (side.changes.names.get(key, (names, names))[1] for side in (one, two))
        for name in first | second:
            if not (first.get(name, MISSING) is second.get(name, MISSING) is names.get(name, MISSING)):
                writes.append((names, name, (first.get(name, MISSING), second.get(name, MISSING))))
    pairs = [pair for _, _, pair in writes] + [(one.result, two.result)] * (one.flow is Flow.RETURN)
    if not machine.importing and any(_deserves_a_run(*pair) for pair in pairs):
        return False

    tables = (machine.escaped, machine.volatile, machine.facts, machine.modules)
    for names, name, pair in writes:
        machine.journal.touch_names(names)
        names[name] = either(doubt, *pair)
    changed = [entry for side in (one, two) for entry in side.changes.data.values()]
    for container, content in changed:
        if any(container is table for table in tables):
            machine.journal.touch(container)
            container.update(content)
    for container, content in changed:
        if not any(container is table for table in tables) and not _has_content(container, content):
            escape.blur(machine, container, doubt, escape.contents(content))
    return True


def _has_content(container: Value, content: Value) -> bool:
    if len(container) != len(content):
        return False
    if isinstance(container, dict):
        return all(map(is_same, container, content)) and all(map(is_same, container.values(), content.values()))
    return all(map(is_same, container, content))
