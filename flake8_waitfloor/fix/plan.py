"""Decides every edit of one project, without touching the disk."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from flake8_waitfloor.fix.draft import Draft
from flake8_waitfloor.fix.goals import ceiling_goals, deadline_goals, is_cramped
from flake8_waitfloor.fix.limits import Goal, Key, Limit, limits
from flake8_waitfloor.fix.markers import marker_edits
from flake8_waitfloor.fix.outcome import Outcome, outcome
from flake8_waitfloor.fix.trials import CannotRaise, raised
from flake8_waitfloor.floors.results import Deadline
from flake8_waitfloor.gate.judge import judge_patch
from flake8_waitfloor.gate.verdicts import GateFinding
from flake8_waitfloor.source.patches import Patch
from flake8_waitfloor.source.project import Project

_INHERITED = "its deadline is shared with other tests; lower the ceiling, or give it a @pytest.mark.timeout of its own"


def plan(project: Project, paths: Sequence[str]) -> Outcome:
    """Raise what can be raised in these files' tests."""
    first = Draft.of(project)
    planner = _Planner(first, paths, cumulative=False)
    if _kill(first, planner.finish(), planner.draft.edited):
        # The gate took each raise alone, but not all of them together. Judging every step from the start is slower.
        planner = _Planner(first, paths, cumulative=True)
        planner.finish()
    return outcome(first, planner.draft, paths, planner.refusals)


def _kill(before: Draft, after: Draft, changed: Iterable[str]) -> GateFinding | None:
    patch = Patch(before.project.tree, after.project.tree, {path: path for path in changed})
    return next((each for each in judge_patch(patch, before.project.settings).findings if each.verdict == "KILL"), None)


class _Planner:
    def __init__(self, draft: Draft, paths: Sequence[str], *, cumulative: bool) -> None:
        self.draft = self._first = draft
        self.refusals: dict[Key, str] = {}
        self._paths = paths
        self._cumulative = cumulative

    def finish(self) -> Draft:
        """One raise may allow another, so go on until none does. A second run then has nothing to do."""
        start = None
        while self.draft is not start:
            start, self.refusals = self.draft, {}
            self._raise_each(lambda current: ceiling_goals(self.draft, current))
            self._raise_each(lambda current: deadline_goals(self.draft, filter(is_cramped, current.values()), current))
        return self.draft

    def _raise_each(self, goals_for: Callable[[Mapping[Key, Limit]], dict[Key, Goal]]) -> None:
        tried: set[Key] = set()
        while True:
            current = limits(self.draft, self._paths)
            goals = goals_for(current)
            key = max((key for key in goals if key not in tried), key=lambda key: goals[key].wanted_ms, default=None)
            if key is None:
                return
            tried.add(key)
            try:
                self.draft = self._accepted(current, goals, key)
            except CannotRaise as refusal:
                same_line = [each for each in goals if current[each].place == current[key].place]
                tried.update(same_line)
                self.refusals |= dict.fromkeys(same_line, str(refusal))

    def _accepted(self, current: Mapping[Key, Limit], goals: Mapping[Key, Goal], key: Key) -> Draft:
        """Raise a limit and its deadlines. If the gate objects, that stands: another spelling would only hide it."""
        if _is_inherited(current[key]):
            raise CannotRaise(_INHERITED)
        draft = self._with_room(raised(self.draft, current, goals, key), current)
        before = self._first if self._cumulative else self.draft
        changed = (path for path, content in draft.edited.items() if before.edited.get(path) != content)
        if finding := _kill(before, draft, changed):
            raise CannotRaise(f"the gate would not accept the raise: {finding.code} {finding.message}")
        return draft

    def _with_room(self, draft: Draft, earlier: Mapping[Key, Limit]) -> Draft:
        """Raise the deadlines around whatever has grown since `earlier`, an outer one after an inner one."""
        for _ in earlier:
            current = limits(draft, self._paths)
            grown = {key[:2] for key in current.keys() & earlier.keys() if current[key].ms != earlier[key].ms}
            cramped = (limit for key, limit in current.items() if key[:2] in grown and is_cramped(limit))
            goals = deadline_goals(draft, cramped, earlier)
            if not goals:
                break
            key = next(iter(goals))
            try:
                if _is_inherited(current[key]):
                    draft = _marked(draft, current[key], goals[key])
                else:
                    draft = raised(draft, current, goals, key)
            except CannotRaise as refusal:
                raise CannotRaise(f"its deadline would leave no room, and {refusal}") from None
        return draft


def _is_inherited(limit: Limit) -> bool:
    return isinstance(limit.of, Deadline) and limit.of.origin == "inherited"


def _marked(draft: Draft, inherited: Limit, goal: Goal) -> Draft:
    key, test = inherited.key, inherited.test
    if problem := draft.why_not_edit(test.path):
        raise CannotRaise(problem)
    for edit in marker_edits(draft.file(test.path), test.line, goal):
        draft = draft.with_edit(edit)
    marked = limits(draft, [key.file]).get(key)
    if marked is None or is_cramped(marked):
        raise CannotRaise("a @pytest.mark.timeout does not replace that deadline")
    return draft
