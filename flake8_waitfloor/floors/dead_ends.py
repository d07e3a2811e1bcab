"""Learns what a file's tests never get past, such as a set-up or a helper that opens a socket.

In a suite of real I/O most tests end at the same few lines, and following each of them there would be most of a run.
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


class Routes(NamedTuple):
    """What one row of a test may have in common with others."""

    case: Case
    set_up: frozenset[Function]
    helpers: frozenset[str]  # that hold all of its bounded waits
    last_loss: Doubt | None  # of the row before it

    def identities(self) -> list[Hashable]:
        """Under another id, the same code may well use another backend."""
        shared = (self.set_up, self.helpers and (self.set_up, self.helpers), self.last_loss)
        return [each and (each, self.case.row.ids) for each in shared]


class DeadEnds:
    def __init__(self) -> None:
        self._lost: dict[Hashable, dict[Doubt, set[object]]] = defaultdict(lambda: defaultdict(set))
        self._passable: set[Hashable] = set()

    def block(self, routes: Routes) -> bool:
        never_passed = (self._lost[key] for key in routes.identities() if key and key not in self._passable)
        return any(len(tests) >= TESTS_THAT_SHOW_A_DEAD_END for places in never_passed for tests in places.values())

    def note(self, routes: Routes, first: Agreed) -> Doubt | None:
        """Return where the row was lost, unless it showed a floor first."""
        run, case = first.main.run, routes.case
        loss = None if first.has_floor else run.lost or run.failure
        in_set_up = run.call_began is None
        in_helper = in_set_up or not routes.helpers.isdisjoint(likely_waits.names_called(run.watcher.unfinished))
        travellers = (in_set_up and case.cls, in_helper and case.names, loss == routes.last_loss and case.names)
        for key, traveller in zip(routes.identities(), travellers, strict=True):
            if loss is None or not traveller:
                self._passable.add(key)
            else:
                self._lost[key][loss].add(traveller)
        return loss
