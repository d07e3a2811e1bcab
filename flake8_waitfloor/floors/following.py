"""Follows the tests of one file, and turns what it finds into plain results."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.floors import chains, collection, deadlines, likely_waits, unfollowed
from flake8_waitfloor.floors.collection import Case, Collector
from flake8_waitfloor.floors.environment import Environment
from flake8_waitfloor.floors.results import FollowedTest, Wait
from flake8_waitfloor.floors.worlds import measure_everywhere
from flake8_waitfloor.models.loader import Models
from flake8_waitfloor.source.files import SourceFile
from flake8_waitfloor.source.project import Project
from flake8_waitfloor.timeline.interrupts import Lost, Stop, Thrown
from flake8_waitfloor.timeline.machine import Machine, room_to_interpret
from flake8_waitfloor.timeline.values import Undecidable, Unknown

MAX_BARREN_ROWS = 3


def follow_tests(
    project: Project, source: SourceFile, reach: likely_waits.Reach, only: Collection[str] | None
) -> list[FollowedTest]:
    with room_to_interpret():
        machine = Machine(project, project.import_roots(source.path), Models())
        collector = Collector(machine, source.path)
        try:
            cases = list(collector.tests())
        except Thrown as thrown:
            doubt = Unknown(f"importing the tests ends in {thrown.summary}", thrown.place)
            return unfollowed.whole_file(source, chains.doubt_of(doubt))
        chosen = [case for case in cases if only is None or "::".join(case.names) in only]
        environment = Environment(machine, lambda: _witnesses(collector, cases))
        groups = (_rows(collector, case) for case in chosen if _may_wait(case, reach))
        return [test for rows in groups for test in _follow_rows(machine, environment, rows)]


def _may_wait(case: Case, reach: likely_waits.Reach) -> bool:
    hooks = ("setUp", "asyncSetUp", "setup_method") if case.cls else ("setup_function",)
    names = (case.written.code.name, *collection.requested_names(case), *hooks)
    return any(map(reach.may_wait, names)) or case.mark("timeout") is not None


def _rows(collector: Collector, case: Case) -> list[Case]:
    try:
        return collector.rows(case)
    except (Thrown, Lost, Stop, Undecidable):
        return [case]


def _follow_rows(machine: Machine, environment: Environment, rows: list[Case]) -> Iterator[FollowedTest]:
    """Once a few rows have shown no floor, only rows with other numbers in them are likely to."""
    barren: Counter[object] = Counter()
    for row in rows:
        values = (*row.row.arguments.values(), *row.row.fixture_parameters.values())
        numbers = tuple(value for value in values if type(value) in (int, float))
        if barren[numbers] < MAX_BARREN_ROWS:
            test = _follow_safely(machine, environment, row)
            barren[numbers] += -len(rows) if any(wait.floor_ms for wait in test.waits) else 1
            yield test


def _witnesses(collector: Collector, cases: list[Case]) -> Iterator[Case]:
    return (row for case in cases for row in _rows(collector, case)[:3] if row.is_meant_to_pass)


def _follow_safely(machine: Machine, environment: Environment, case: Case) -> FollowedTest:
    try:
        return _follow(machine, environment, case)
    except WaitfloorError:
        raise
    except Exception as error:  # one test must not cost the others their findings
        if __import__("os").environ.get("WFDEBUG"):
            __import__("traceback").print_exc(-6)
        code = case.written.code
        return FollowedTest(case.id, code.source.path, code.node.lineno, crash=f"{type(error).__name__}: {error}")


def _follow(machine: Machine, environment: Environment, case: Case) -> FollowedTest:
    code, project = case.written.code, machine.project
    agreed = measure_everywhere(machine, environment, case)
    run = agreed.main.run
    doubt = run.lost or run.failure
    waits: list[Wait] = list(agreed.waits.values())
    lines = {(wait.path, wait.line) for wait in waits}
    for statement, call in likely_waits.waits_in(code.statements):
        why = run.watcher.visited.get(statement, doubt)
        if why is not None and (code.source.path, statement.lineno) not in lines:
            waits.append(unfollowed.wait_at(code.source, statement, call, case.id, why))
    waits = [unfollowed.with_declared_cost(project, wait) for wait in waits]
    if not case.is_meant_to_pass:
        waits = [replace(wait, may_expire=True) for wait in waits]
    limits = deadlines.of_test(case, project.pytest_config(case.module.path), agreed, len(waits))
    assert isinstance(code.node, ast.stmt | ast.expr)
    return FollowedTest(
        id=case.id,
        path=code.source.path,
        line=code.node.lineno,
        waits=tuple(waits),
        deadlines=(*limits, *deadlines.of_scopes(agreed, list(agreed.waits))),
        lost=doubt,
        assumed=tuple(dict.fromkeys(run.watcher.assumed)),
    )
