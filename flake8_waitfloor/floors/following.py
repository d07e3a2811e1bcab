"""Follows the tests of one file, and turns what it finds into plain results."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from flake8_waitfloor import garbage
from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.floors import chains, collection, deadlines, likely_waits, unfollowed
from flake8_waitfloor.floors.collection import Case, Collector
from flake8_waitfloor.floors.common_imports import machine_for
from flake8_waitfloor.floors.definitions import Fixture
from flake8_waitfloor.floors.environment import Environment
from flake8_waitfloor.floors.measuring import Depth
from flake8_waitfloor.floors.reach import HOOKS, Likely, Reach
from flake8_waitfloor.floors.request import Request, is_near
from flake8_waitfloor.floors.results import Doubt, FollowedTest, Wait
from flake8_waitfloor.floors.sampling import Candidate, Sampling
from flake8_waitfloor.floors.session import TEARDOWNS
from flake8_waitfloor.floors.worlds import Agreed, Worlds
from flake8_waitfloor.source.files import SourceFile
from flake8_waitfloor.source.project import Project
from flake8_waitfloor.timeline.interrupts import Lost, Stop, Thrown
from flake8_waitfloor.timeline.machine import Machine
from flake8_waitfloor.timeline.stacks import with_room_to_interpret
from flake8_waitfloor.timeline.values import SCALARS, Function, Undecidable, Unknown

MAX_BARREN_ROWS = 3
MAX_NEIGHBOURS = 6


def follow_tests(project: Project, source: SourceFile, reach: Reach, request: Request) -> list[FollowedTest]:
    return with_room_to_interpret(lambda: _follow_tests(project, source, reach, request))


def _follow_tests(project: Project, source: SourceFile, reach: Reach, request: Request) -> list[FollowedTest]:
    with contextlib.ExitStack() as lending:
        try:
            machine, conftests = lending.enter_context(machine_for(project, source))
            collector = Collector(machine, source.path, conftests)
            cases = list(collector.tests())
        except Thrown as thrown:
            doubt = Unknown(f"importing the tests ends in {thrown.summary}", thrown.place)
            return unfollowed.whole_file(source, chains.doubt_of(doubt))
        garbage.set_aside()
        return list(_Follower(machine, collector, cases, reach, request).tests())


def _located(wait: Wait) -> Wait:
    """A doubt that arose in a model's own thread or task has no line in the project, so it takes the wait's."""
    if wait.unknown is None or wait.unknown.path:
        return wait
    return replace(wait, unknown=replace(wait.unknown, path=wait.path, line=wait.line))


class _Follower:
    def __init__(self, machine: Machine, collector: Collector, cases: list[Case], reach: Reach, request: Request):
        self._machine = machine
        self._collector = collector
        self._config = collector.config
        self._cases = cases
        self._reach = reach
        self._request = request
        self._environment = Environment(machine, self._witnesses)
        self._set_ups: dict[object, frozenset[Function]] = {}
        self._failed_set_ups: dict[object, Agreed] = {}
        self._sampling = Sampling()

    def tests(self) -> Iterator[FollowedTest]:
        only, set_ups_seen = self._request.only, set()
        every_wait_counts = self._request.has_declarations or is_near(self._config.timeout_ms)
        least_judged = Likely.UNBOUNDED_WAIT if every_wait_counts else Likely.BOUNDED_WAIT
        for case in self._cases:
            if only is not None and "::".join(case.names) not in only:
                continue
            likely, set_up = self._reach.of(case.written.code.node), self._set_up_of(case)
            if set_up not in set_ups_seen:  # one test shows the waits of a set-up that several share
                likely = max([likely, *(self._reach.of(function.code.node) for function in set_up)])
                set_ups_seen.add(set_up)
            is_judged = likely >= least_judged or case.mark("timeout") is not None
            if is_judged or (likely and self._request.is_thorough):
                yield from self._follow_rows(replace(case, neighbours=self._neighbours(case)), is_judged)

    def _neighbours(self, case: Case) -> tuple[Case, ...]:
        """Choose the nearest earlier tests that set or call something on a wide fixture that this one takes."""
        wide = [name for name in case.arguments if any(each.is_wide for each in case.fixtures.get(name, ()))]
        if not wide:
            return ()
        uses = re.compile(rf"\b(?:{'|'.join(wide)})\.[\w.]+(?: [-+]?= |\()")
        earlier = itertools.takewhile(lambda other: other is not case, self._cases)
        users = [other for other in earlier if uses.search(other.written.code.text)]
        return tuple(row for other in users[-MAX_NEIGHBOURS:] for row in self._rows(other)[:1] if row.is_meant_to_pass)

    def _set_up_of(self, case: Case) -> frozenset[Function]:
        names = collection.requested_names(case)
        key = case.names[:-1], *names
        if key not in self._set_ups:
            owners = (case.module,) if case.cls is None else case.cls.mro
            hooks = (owner.attrs.get(name) for owner in owners for name in HOOKS)
            fixtures = (each.written for name in names for each in case.fixtures.get(name, ()))
            self._set_ups[key] = frozenset(each for each in (*hooks, *fixtures) if type(each) is Function)
        return self._set_ups[key]

    def _rows(self, case: Case) -> list[Case]:
        try:
            return self._collector.rows(case)
        except (Thrown, Lost, Stop, Undecidable):
            return [case]

    def _witnesses(self) -> Iterator[Case]:
        return (row for case in self._cases for row in self._rows(case)[:3] if row.is_meant_to_pass)

    def _follow_rows(self, case: Case, is_judged: bool) -> Iterator[FollowedTest]:
        """Once a few rows have shown no floor, only rows with other numbers in them are likely to."""
        rows, barren = self._rows(case), Counter[object]()
        set_up, helpers, last_loss = self._set_up_of(case), self._reach.borrowed(case.written.code.node), None
        for row in rows:
            values = (*row.row.arguments.values(), *row.row.fixture_parameters.values())
            numbers = tuple(value for value in values if type(value) in (int, float))
            if barren[numbers] >= MAX_BARREN_ROWS:
                continue
            candidate, has_floor = Candidate(row, set_up, helpers, last_loss), False
            if self._request.is_thorough or self._has_deadline(row) or not self._sampling.passes_over(candidate):
                test, has_floor, last_loss = self._follow_safely(candidate, is_judged)
                garbage.collect_new()
                yield test
            barren[numbers] += -len(rows) if has_floor else 1

    def _follow_safely(self, candidate: Candidate, is_judged: bool) -> tuple[FollowedTest, bool, Doubt | None]:
        """Also tell whether the first world had a floor, and if not, where it was lost."""
        case = candidate.case
        try:
            test, first = self._follow(case, is_judged, self._depth(candidate))
        except WaitfloorError:
            raise
        except Exception as error:  # one test must not cost the others their findings
            code, crash = case.written.code, f"{type(error).__name__}: {error}"
            return FollowedTest(case.id, code.source.path, code.node.lineno, crash=crash), False, None
        return test, first.has_floor, self._sampling.note(candidate, first)

    def _has_deadline(self, case: Case) -> bool:
        return case.mark("timeout") is not None or is_near(self._config.timeout_ms)

    def _depth(self, candidate: Candidate) -> Depth:
        if self._request.is_thorough or candidate.case.mark("timeout") or self._config.timeout_ms is not None:
            return Depth(every_ceiling=True, every_floor=self._request.is_thorough)
        return Depth(every_ceiling=False, every_floor=False, known_timing=self._sampling.timing(candidate))

    def _follow(self, case: Case, is_judged: bool, depth: Depth) -> tuple[FollowedTest, Agreed]:
        """Also return the first world."""
        fixtures = collection.closure(self._machine, case)
        set_up = self._set_up_key(case, fixtures)
        if (first := self._failed_set_ups.get(set_up)) is not None:
            return self._result(case, first), first
        if not depth.every_ceiling and not self._may_wait_afterwards(case, fixtures):
            case = replace(case, is_torn_down=False)
        worlds = Worlds(self._machine, self._environment, case, depth)
        first = worlds.first()
        if first.main.run.call_began is None and not first.waits:
            self._failed_set_ups[set_up] = first
        test = self._result(case, first)
        is_judged = is_judged and self._request.has_finding(test)
        if set_up not in self._failed_set_ups and (is_judged or self._request.is_thorough):
            test = self._result(case, worlds.all())
        return replace(test, is_judged=is_judged), first

    def _may_wait_afterwards(self, case: Case, fixtures: list[Fixture]) -> bool:
        owners = (case.module,) if case.cls is None else case.cls.mro
        hooks = (owner.attrs.get(name) for owner in owners for name in TEARDOWNS)
        functions = (each for each in (*hooks, *(fixture.written for fixture in fixtures)) if type(each) is Function)
        return any(self._reach.of(function.code.node) is Likely.BOUNDED_WAIT for function in functions)

    def _set_up_key(self, case: Case, fixtures: list[Fixture]) -> object:
        given = (*case.row.arguments.items(), *case.row.fixture_parameters.items())
        taken = {name for fixture in fixtures for name in (fixture.name, *fixture.arguments)}
        values = tuple((name, repr(v) if type(v) in SCALARS else id(v)) for name, v in given if name in taken)
        own_marks = tuple(id(mark.value) for mark in case.marks if "request" in taken or mark.args)
        is_async = type(case.function) is Function and case.function.code.kind
        return case.cls, tuple(collection.requested_names(case)), values, own_marks, is_async

    def _result(self, case: Case, agreed: Agreed) -> FollowedTest:
        code, project = case.written.code, self._machine.project
        run = agreed.main.run
        doubt = run.lost or run.failure
        waits: list[Wait] = list(agreed.waits.values())
        lines = {(wait.path, wait.line) for wait in waits}
        is_listing = self._request.is_thorough and (doubt is not None or run.watcher.unseen_code is not None)
        for statement, call in likely_waits.waits_in(code.statements) if is_listing else ():
            why = run.watcher.visited.get(statement, doubt)
            if why is not None and (code.source.path, statement.lineno) not in lines:
                waits.append(unfollowed.wait_at(code.source, statement, call, case.id, why))
        waits = [unfollowed.with_declared_cost(project, _located(wait)) for wait in waits]
        if not case.is_meant_to_pass:
            waits = [replace(wait, may_expire=True) for wait in waits]
        limits = deadlines.of_test(case, self._config, agreed, len(agreed.waits))
        return FollowedTest(
            id=case.id,
            path=code.source.path,
            line=code.node.lineno,
            waits=tuple(waits),
            deadlines=(*limits, *deadlines.of_scopes(agreed, list(agreed.waits))),
            lost=doubt,
            assumed=tuple(dict.fromkeys(run.watcher.assumed)),
        )
