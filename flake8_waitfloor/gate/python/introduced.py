"""The findings of flake8 that a patch introduces. Those that the base had are not its doing."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from flake8_waitfloor.evidence.recorded import load_recorded
from flake8_waitfloor.gate.python.changes import Change, Comparison
from flake8_waitfloor.gate.python.floors import Floors
from flake8_waitfloor.gate.python.revisions import Revision
from flake8_waitfloor.gate.verdicts import GateFinding
from flake8_waitfloor.graph.controls import Control
from flake8_waitfloor.graph.units import Unit, is_collected
from flake8_waitfloor.rules.finding import Finding

MAX_UNCHANGED_TESTS = 50  # so that the cost follows the patch
_DELAYS = ("ceiling", "timer", "pause", "interval", "retry")
_SIGNALS = frozenset("start set release notify notify_all put put_nowait set_result create_task submit".split())


def tests_to_follow(comparison: Comparison, changes: Sequence[Change]) -> list[Unit]:
    """Leave out tests with no wait for a finding to land on, and those that several classes inherit unaltered."""
    chosen: dict[object, Unit] = {}
    for change in changes:
        controls = change.new.of("ceiling", "pause", "deadline")
        if change.unit.kind == "test" and (any(map(_is_its_own, controls)) or _has_new(change, "ceiling")):
            key = change.unit.function.node, tuple(each.amount for each in controls)
            if is_collected(comparison.new.folder, change.unit):
                chosen.setdefault(key, change.unit)
    return list(chosen.values())


def _is_its_own(control: Control) -> bool:
    """Tell what a test does or calls from what its fixtures and fakes do."""
    return not control.handed and len(control.places) > len(control.through)


def tests_behind(comparison: Comparison, product: Sequence[Change]) -> list[Change]:
    """List unchanged tests whose floors can have moved with the timing of the product."""
    retimed = [change.unit for change in product if not change.is_new and _is_retimed(change)]
    return list(itertools.islice(comparison.tests_importing(retimed), MAX_UNCHANGED_TESTS))


def _has_new(change: Change, *kinds: str) -> bool:
    old, new = (Counter((each.kind, each.amount) for each in side) for side in change.sides(*kinds))
    return bool(new - old)


def _is_retimed(change: Change) -> bool:
    was, now = (Counter(each.what.rpartition(".")[2] for each in side) for side in change.sides("call"))
    return _has_new(change, *_DELAYS) or not _SIGNALS.isdisjoint(was - now)


def judge_introduced(comparison: Comparison, changes: Sequence[Change], floors: Floors) -> Iterator[GateFinding]:
    followed = set(tests_to_follow(comparison, changes))
    edited = {path for path, edits in comparison.reach.edited.items() if edits and comparison.new.units(path)}
    found = {each for path in edited | {unit.path for unit in followed} for each in floors.checked(path).findings}
    if not found:
        return
    # The base is only checked where there is something to excuse.
    origins = {each.unit.id: each.old.unit for each in changes if not each.is_new}
    owners = {each: _owner(comparison.new, each) for each in found}
    old_tests = [origins[unit.id] for unit in owners.values() if unit and unit.id in origins and unit.kind == "test"]
    if any(unit is None or unit.kind != "test" for each, unit in owners.items() if each.code < "LAG200"):
        old_tests = [origins[unit.id] for unit in followed if unit.id in origins]
    before = Floors(comparison.old.project, load_recorded(comparison.old.project), old_tests)
    old_paths = {comparison.reach.old_path(each.path) for each in found} | {unit.path for unit in old_tests}
    old_paths |= {origins[unit.id].path for unit in owners.values() if unit and unit.id in origins}
    old_found = {
        each for path in old_paths if path and comparison.old.units(path) for each in before.checked(path).findings
    }
    had = Counter((getattr(_owner(comparison.old, each), "id", ""), each.code) for each in old_found)
    for each, unit in sorted(owners.items(), key=lambda item: item[0]):
        origin = origins[unit.id].id if unit and unit.id in origins else _old_id(comparison, unit)
        # A wait that could not succeed and is now merely tight has got better.
        codes = ("LAG102", "LAG101") if each.code == "LAG102" else (each.code,)
        excuse = next((code for code in codes if had[origin, code] > 0), None)
        if excuse is None:
            yield GateFinding(each.path, each.line, each.code, "REVIEW", each.message)
        else:
            had[origin, excuse] -= 1


def _old_id(comparison: Comparison, unit: Unit | None) -> str:
    return f"{comparison.reach.old_path(unit.path)}::{unit.name}" if unit else ""


def _owner(revision: Revision, finding: Finding) -> Unit | None:
    """Find the test, fixture or function that a finding is in."""
    for unit in revision.units(finding.path).values():
        node = unit.function.node
        if node.lineno and node.root().name == finding.path and node.lineno <= finding.line <= node.end_lineno:
            return unit
    return None
