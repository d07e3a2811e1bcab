"""Which tests the linter passes over, because several like them have shown all that there is to see.

In a suite of real I/O most tests end at the same few lines, and a base class of tests is often run by many subclasses.
Following every one of those would be much of the linter's time. The report follows them all.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from flake8_waitfloor.floors import likely_waits
from flake8_waitfloor.floors.collection import Case
from flake8_waitfloor.floors.results import Doubt
from flake8_waitfloor.floors.worlds import Agreed
from flake8_waitfloor.timeline.values import Function

TESTS_THAT_SHOW_A_DEAD_END = 3
COPIES_THAT_SHOW_A_TIMING = 2


class Candidate(NamedTuple):
    """One row of a test, and what it may have in common with others."""

    case: Case
    set_up: frozenset[Function]
    helpers: frozenset[str]  # that hold all of its bounded waits
    last_loss: Doubt | None  # of the row before it

    def routes(self) -> list[Hashable]:
        """Under another id, the same code may well use another backend."""
        shared = (self.set_up, self.helpers and (self.set_up, self.helpers), self.last_loss)
        return [each and (each, self.case.row.ids) for each in shared]

    def original(self) -> Hashable:
        """Tell which test this is a copy of. A class with numbers of its own may have other delays."""
        members = (member for cls in (self.case.cls.mro if self.case.cls else ()) for member in cls.attrs.values())
        return self.case.written, self.case.row.ids, *(each for each in members if type(each) in (int, float))


class Sampling:
    def __init__(self) -> None:
        self._lost: dict[Hashable, dict[Doubt, set[object]]] = defaultdict(lambda: defaultdict(set))
        self._passable: set[Hashable] = set()
        self._timings: dict[Hashable, list[Hashable]] = defaultdict(list)

    def passes_over(self, candidate: Candidate) -> bool:
        if not candidate.case.is_meant_to_pass:  # its waits get no findings
            return True
        never_passed = (self._lost[route] for route in candidate.routes() if route and route not in self._passable)
        if any(len(tests) >= TESTS_THAT_SHOW_A_DEAD_END for places in never_passed for tests in places.values()):
            return True
        return len(self._timings[candidate.original()]) >= COPIES_THAT_SHOW_A_TIMING and bool(self.timing(candidate))

    def timing(self, candidate: Candidate) -> Hashable:
        """Return what happened on the clock in all earlier copies of this test, if they agree."""
        timings = set(self._timings[candidate.original()])
        return timings.pop() if len(timings) == 1 else None

    def note(self, candidate: Candidate, first: Agreed) -> Doubt | None:
        """Return where the row was lost, unless it showed a floor first."""
        run, case = first.main.run, candidate.case
        self._timings[candidate.original()].append(run.timing if run.has_passed and first.has_floor else None)
        loss = None if first.has_floor else run.lost or run.failure
        in_set_up = run.call_began is None
        in_helper = in_set_up or not candidate.helpers.isdisjoint(likely_waits.names_called(run.watcher.unfinished))
        set_up, helpers, row = candidate.routes()
        if loss is None:
            self._passable |= {set_up, helpers, row}
            return None
        if in_set_up and case.cls:
            self._lost[set_up][loss].add(case.cls)
        else:
            self._passable.add(set_up)
        if in_helper:
            self._lost[helpers][loss].add(case.names)
        if loss == candidate.last_loss:
            self._lost[row][loss].add(case.names)
        else:
            self._passable.add(row)
        return loss
