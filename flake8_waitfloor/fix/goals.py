"""Which limits are too low, and what each should become."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from flake8_waitfloor.fix.draft import Draft
from flake8_waitfloor.fix.limits import Goal, Key, Limit
from flake8_waitfloor.floors.results import Deadline, FollowedTest, Wait
from flake8_waitfloor.rules.need import largest_matched_ms, need_ms, suggested_ms
from flake8_waitfloor.source.comments import is_waived

SHORT_CODES = ("LAG101", "LAG102")
_DEADLINE_ROOM_MS = 1_000.0
_MOST_DEADLINE_ROOM_MS = 3_000.0  # what the gate accepts


def ceiling_goals(draft: Draft, limits: Mapping[Key, Limit]) -> dict[Key, Goal]:
    """Cover the short runs of each wait that has a finding. Sleeps and waived findings get no goal."""
    settings = draft.project.settings
    flagged = {
        (finding.path, finding.line)
        for path in {key.file for key in limits}
        for finding in draft.checked(path).findings
        if finding.code in SHORT_CODES and not is_waived(draft.file(finding.path), finding.line, finding.code)
    }
    goals = {}
    for key, limit in limits.items():
        wait = limit.of
        if isinstance(wait, Wait) and limit.place in flagged and _counts(wait):
            need, wanted = need_ms(wait, settings), suggested_ms(wait, settings)
            if round(limit.ms) < round(need):
                goals[key] = Goal(wanted, max(need, wanted - wait.interval_ms), largest_matched_ms(wait, settings))
    return goals


def _counts(wait: Wait) -> bool:
    is_excused = wait.expected_to_expire or wait.fake_clock or wait.never
    return wait.kind == "wait" and wait.ceiling_ms is not None and not is_excused


def required_ms(test: FollowedTest, deadline: Deadline) -> float:
    """Return the time that a deadline must exceed."""
    inside = (test.waits[index] for index in deadline.waits)
    ends = (wait.before_ms + wait.ceiling_ms for wait in inside if wait.ceiling_ms and not wait.fake_clock)
    return max(deadline.spent_ms, max(ends, default=0.0) - deadline.started_ms)


def is_cramped(limit: Limit) -> bool:
    return isinstance(limit.of, Deadline) and round(limit.ms) <= round(_required(limit))


def deadline_goals(draft: Draft, cramped: Iterable[Limit], earlier: Mapping[Key, Limit]) -> dict[Key, Goal]:
    """A deadline keeps the room that it had `earlier`. One that had none gets a second or two."""
    runs: defaultdict[tuple[str, int], list[Limit]] = defaultdict(list)
    for limit in cramped:
        if not is_waived(draft.file(limit.of.path), limit.of.line, "LAG103"):
            runs[limit.place].append(limit)
    goals: dict[Key, Goal] = {}
    for group in runs.values():
        required = max(map(_required, group))
        before = [earlier.get(limit.key, limit) for limit in group]
        if any(map(is_cramped, before)):
            wanted = math.ceil((required + _DEADLINE_ROOM_MS) / 1000) * 1000.0
            goal = Goal(wanted, required + _DEADLINE_ROOM_MS / 2, required + _MOST_DEADLINE_ROOM_MS)
        else:
            room = min(limit.ms - _required(limit) for limit in before)
            goal = Goal(required + room, required + max(room / 2, 1.0), required + room)
        goals |= dict.fromkeys((limit.key for limit in group), goal)
    return goals


def _required(limit: Limit) -> float:
    assert isinstance(limit.of, Deadline)
    return required_ms(limit.test, limit.of)
