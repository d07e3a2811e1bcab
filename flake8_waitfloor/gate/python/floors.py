"""Runs the engine on just the tests that a patch affects."""

from collections import defaultdict
from collections.abc import Iterable

from flake8_waitfloor.floors.results import FollowedTest
from flake8_waitfloor.graph.units import Unit
from flake8_waitfloor.rules.check import CheckedFile, SlowestRecorded, check_file
from flake8_waitfloor.source.project import Project


def node_name(unit: Unit) -> str:
    """Spell a test as its node id does, without the file or the parameters."""
    return unit.name.replace(".", "::")


class Floors:
    """Each file is checked once, for all of its tests that are in `wanted`."""

    def __init__(self, project: Project, slowest: SlowestRecorded | None, wanted: Iterable[Unit]) -> None:
        self.project = project
        self._slowest = slowest
        self._wanted: dict[str, set[str]] = defaultdict(set)
        self._checked: dict[str, CheckedFile] = {}
        for unit in wanted:
            self._wanted[unit.path].add(node_name(unit))

    def checked(self, path: str) -> CheckedFile:
        if path not in self._checked:
            self._checked[path] = check_file(self.project, path, self._slowest, only=self._wanted[path])
        return self._checked[path]

    def runs_of(self, unit: Unit) -> list[FollowedTest]:
        """Return a test as the engine followed it, once for each parametrized row."""
        tests = self.checked(unit.path).tests if unit.kind == "test" else ()
        return [test for test in tests if test.id.partition("::")[2].partition("[")[0] == node_name(unit)]
