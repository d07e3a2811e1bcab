"""A project with some edits that are not on disk yet, and what the analysis says about it."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from flake8_waitfloor.engine.cache import analyse_cached
from flake8_waitfloor.engine.files import recorded_times
from flake8_waitfloor.fix.edits import Edit, apply
from flake8_waitfloor.fix.names import Names
from flake8_waitfloor.fix.syntax import Spot, holder_at
from flake8_waitfloor.rules.check import CheckedFile, analyse, judge
from flake8_waitfloor.source.files import SourceFile
from flake8_waitfloor.source.project import Project
from flake8_waitfloor.source.settings import matches
from flake8_waitfloor.source.trees import Overlay


class Draft:
    """Never changes: an edit gives a new draft, so one that does not work out is simply dropped."""

    def __init__(
        self,
        original: Project,
        test_code: Sequence[str],
        edited: Mapping[str, bytes],
        checked: Mapping[str, CheckedFile],
    ) -> None:
        self.original = original
        self.edited = edited
        self.project = Project(Overlay(original.tree, edited), original.settings)
        self._test_code = test_code
        self._checked = dict(checked)

    @classmethod
    def of(cls, project: Project) -> "Draft":
        # Excluded tests still run, so their uses of a constant count.
        everything = Project(project.tree, replace(project.settings, exclude=()))
        return cls(project, [path for path in everything.python_files() if project.is_test_code(path)], {}, {})

    @cached_property
    def names(self) -> Names:
        return Names(self.project, self._test_code)

    def checked(self, path: str) -> CheckedFile:
        if path not in self._checked:
            analysed = analyse(self.project, path) if self.edited else analyse_cached(self.project, path)
            self._checked[path] = judge(self.project, analysed, recorded_times(self.project))
        return self._checked[path]

    def file(self, path: str) -> SourceFile:
        file = self.project.file(path)
        assert file is not None
        return file

    def holder(self, path: str, line: int) -> Spot:
        return holder_at(self.file(path), line)

    def with_edit(self, edit: Edit, affected: Collection[str]) -> "Draft":
        """Apply an edit. Only the `affected` test files are analysed again."""
        content = apply(edit, self.project.tree.read(edit.path) or b"")
        kept = {path: checked for path, checked in self._checked.items() if path not in affected}
        return Draft(self.original, self._test_code, {**self.edited, edit.path: content}, kept)

    def why_not_edit(self, path: str) -> str | None:
        project = self.original
        on_disk = (project.tree.root / path).resolve()
        target = os.path.relpath(on_disk, project.tree.root.resolve()).replace(os.sep, "/")
        for is_so, problem in (
            (target != path, "is behind a symbolic link"),
            (not project.is_test_code(path), "is not test code"),
            (project.is_excluded(path), "is excluded"),
            (matches(path, project.settings.pin), "is pinned"),
            (not os.access(on_disk, os.W_OK), "is read-only"),
        ):
            if is_so:
                return f"{project.shown(path)} {problem}"
        return None
