"""A reviewer's questions about one wait, answered in plain sentences."""

from flake8_waitfloor.render.rows import Row, Standing
from flake8_waitfloor.render.wording import ms, sum_of
from flake8_waitfloor.rules.need import RECORDED_FACTOR

_DEADLINES = {"marker": "The test's deadline", "inherited": "The inherited deadline", "scope": "The enclosing timeout"}
_NO_COMPARISON = {
    Standing.NEVER: "No ceiling is long enough, because the state never changes.",
    Standing.UNKNOWN: "There is no known floor to compare it with.",
    Standing.FAKE_CLOCK: "It passes on a fake clock, so it costs no real time.",
    Standing.MAY_EXPIRE: "The test passes even if it expires, or is not meant to pass.",
    Standing.EXPIRES: "The test expects it to expire, so all of it is time passed.",
}


def total(row: Row) -> str:
    """What do the delays add up to?"""
    wait = row.wait
    if wait.floor_ms is None:
        floor = "Unknown." if wait.unknown else ""
    elif wait.floor_ms == 0:
        floor = "0 ms: no deliberate delay is still to come."
    else:
        floor = f"{sum_of(wait.chain)} = {ms(wait.floor_ms)}." if len(wait.chain) > 1 else f"{ms(wait.floor_ms)}."
    if row.margin_ms:
        floor += f" A margin of {ms(row.margin_ms)} makes it {ms((wait.floor_ms or 0.0) + row.margin_ms)}."
    if wait.observed_ms is not None:
        floor += (
            f" The slowest recorded time is {ms(wait.observed_ms)}, "
            f"and {RECORDED_FACTOR} times that is {ms(RECORDED_FACTOR * wait.observed_ms)}."
        )
    return floor.strip()


def comparison(row: Row) -> str:
    """How does the ceiling compare?"""
    wait = row.wait
    if wait.ceiling_ms is None:
        return "There is none, so only a deadline ends a hang."
    ceiling = ms(wait.ceiling_ms)
    if row.standing in _NO_COMPARISON:
        return f"{ceiling}. {_NO_COMPARISON[row.standing]}"
    if row.standing is Standing.ROOM:
        if not row.need_ms:
            return f"{ceiling}, all of it room for a slow machine."
        return f"{ceiling} is {wait.ceiling_ms / row.need_ms:.1f} times the need of {ms(row.need_ms)}."
    name, wanted = ("floor", wait.floor_ms or 0.0) if row.standing is Standing.BELOW_FLOOR else ("need", row.need_ms)
    advice = "Wait on the condition instead of sleeping." if wait.kind == "sleep" else f"Allow {ms(row.suggested_ms)}."
    return f"{ceiling} is {ms(wanted - wait.ceiling_ms)} below the {name} of {ms(wanted)}. {advice}"


def deadline(row: Row) -> str:
    """Does the test's deadline leave room?"""
    limit = row.limit
    if limit is None:
        return "The test has no deadline."
    subject = f"{_DEADLINES[limit.deadline.origin]} of {ms(limit.deadline.ms)}"
    use = f"this wait's {ms(limit.allowed_ms)}"
    if limit.before_ms:
        use += f" and the {ms(limit.before_ms)} before it"
    if limit.spare_ms <= 0:
        return f"{subject} leaves no room for {use}."
    if not limit.has_room:
        return f"{subject} leaves no room for the {ms(limit.deadline.spent_ms)} of floors and pauses inside it."
    return f"{subject} leaves {ms(limit.spare_ms)} to spare after {use}."


def cost(row: Row) -> str:
    """What does the change of ceiling cost? Nothing is said about a ceiling that did not change."""
    old, new = row.old_ceiling_ms, row.wait.ceiling_ms
    if old is None:
        return ""
    change = f"The ceiling of {ms(old)} was removed" if new is None else f"From {ms(old)} to {ms(new)}"
    if row.wait.fake_clock:
        return f"{change}: no real time is spent."
    if new is not None and (row.wait.kind == "sleep" or row.wait.expected_to_expire):
        return f"{change}: every run now takes {ms(abs(new - old))} {'longer' if new > old else 'less'}."
    if row.limit and (new is None or row.limit.left_ms < new):
        return f"{change}: a real hang now runs into the deadline, {ms(max(row.limit.left_ms, 0.0))} into the wait."
    if new is None:
        return f"{change}: a real hang now never fails."
    return f"{change}: a real hang now fails {ms(abs(new - old))} {'later' if new > old else 'sooner'}."
