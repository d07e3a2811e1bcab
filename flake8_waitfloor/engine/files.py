"""Checking one file: what the plugin and the command both do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from flake8_waitfloor.engine.cache import analyse_cached
from flake8_waitfloor.rules.check import CheckedFile, SlowestRecorded, judge
from flake8_waitfloor.source.project import Project

if TYPE_CHECKING:
    from flake8_waitfloor.gate.raises import Base


def recorded_times(project: Project, traces: Sequence[str] = ()) -> SlowestRecorded | None:
    if not traces and not project.settings.traces:
        return None
    from flake8_waitfloor.evidence.recorded import load_recorded  # most projects have no traces

    return load_recorded(project, traces)


def check(project: Project, path: str, slowest: SlowestRecorded | None, base: "Base | None") -> CheckedFile:
    """Find a file's findings. Only recorded times make it worth listing every wait."""
    return finish(project, analyse_cached(project, path, is_thorough=slowest is not None), slowest, base)


def finish(
    project: Project, analysed: CheckedFile, slowest: SlowestRecorded | None, base: "Base | None"
) -> CheckedFile:
    checked = judge(project, analysed, slowest)
    raises = [] if base is None else base.findings(project, analysed.path, slowest)
    return replace(checked, findings=tuple(sorted((*checked.findings, *raises))))
