"""The verdict on a patch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from flake8_waitfloor.gate.budgets.judge import judge_budgets
from flake8_waitfloor.gate.guards import judge_guards
from flake8_waitfloor.gate.javascript.judge import judge_javascript
from flake8_waitfloor.gate.nox import judge_noxfiles
from flake8_waitfloor.gate.verdicts import GateFinding, Judgement, Verdict
from flake8_waitfloor.gate.waivers import apply_waivers
from flake8_waitfloor.source.patches import Patch
from flake8_waitfloor.source.project import Project
from flake8_waitfloor.source.settings import Settings, load_settings, matches


def judge_patch(patch: Patch, settings: Settings | None = None) -> Judgement:
    """Judge a patch by the settings of its base, or by those given. It needs no git."""
    if not patch.changed and not patch.submodules:
        return Judgement("NO_DIFF")
    settings = settings or load_settings(patch.before)
    before, after = Project(patch.before, settings), Project(patch.after, settings)
    changed = included(patch.changed, settings)
    findings = [
        *judge_budgets(patch.before, patch.after, changed),
        *judge_javascript(patch.before, patch.after, changed),
        *judge_noxfiles(before, after, changed),
    ]
    if python := python_files(changed):
        from flake8_waitfloor.gate.python.judge import judge_python  # astroid loads only for Python files

        findings += judge_python(before, after, python)
    findings = [each for each in findings if not after.is_excluded(each.path) or each.path in changed]
    findings = [*apply_waivers(before, after, changed, findings), *judge_guards(patch, settings)]
    notes = [f"the submodule {after.shown(path)} moved; its files were not read" for path in patch.submodules]
    return conclude(after, findings, notes)


def included(changed: Mapping[str, str | None], settings: Settings) -> dict[str, str | None]:
    """Leave out what `exclude` names. A file cannot escape by moving there."""
    return {
        path: old_path
        for path, old_path in changed.items()
        if not (matches(path, settings.exclude) and matches(old_path or path, settings.exclude))
    }


def python_files(changed: Mapping[str, str | None]) -> dict[str, str | None]:
    return {path: old_path for path, old_path in changed.items() if path.endswith(".py")}


def conclude(project: Project, findings: Iterable[GateFinding], notes: Sequence[str]) -> Judgement:
    """Keep the worst finding of each code on each line, and give the worst verdict."""
    worst: dict[tuple[str, int, str], GateFinding] = {}
    for finding in sorted(findings, key=lambda each: each.verdict != "KILL"):
        worst.setdefault((finding.path, finding.line, finding.code), finding)
    shown = sorted(replace(finding, path=project.shown(finding.path)) for finding in worst.values())
    verdict: Verdict = "KILL" if any(each.verdict == "KILL" for each in shown) else "REVIEW" if shown else "SHIP"
    return Judgement(verdict, tuple(shown), tuple(notes))
