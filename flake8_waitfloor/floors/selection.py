"""Decides, from names alone, whether a file is worth following. Most are not, and then no model is ever loaded."""

import ast
import contextlib
import posixpath

from flake8_waitfloor.floors.reach import HOOKS, Likely, Reach
from flake8_waitfloor.floors.request import Request, is_near
from flake8_waitfloor.floors.results import FollowedTest
from flake8_waitfloor.source.files import SourceFile, UnreadableSource
from flake8_waitfloor.source.project import Project


def follow_file(project: Project, source: SourceFile, request: Request) -> list[FollowedTest]:
    if request.only is not None and not request.only:
        return []
    sources = _test_code_behind(project, source)
    reach = Reach(sources, project.settings.waits)
    has_deadline = "mark.timeout" in source.text or is_near(project.pytest_config(source.path).timeout_ms)
    least = Likely.UNBOUNDED_WAIT if request.is_thorough or has_deadline else Likely.BOUNDED_WAIT
    if "mark.timeout" not in source.text and not _may_wait(sources, reach, least):
        return []
    from flake8_waitfloor.floors.following import follow_tests  # the timeline takes long to import

    return follow_tests(project, source, reach, request)


def _test_code_behind(project: Project, source: SourceFile) -> list[SourceFile]:
    """List the file itself, its conftest.py files, and the test helpers that any of them imports."""
    roots, sources = project.import_roots(source.path), []
    paths = [source.path, *project.conftests(source.path)]
    for path in paths:
        with contextlib.suppress(UnreadableSource):
            if (file := project.file(path)) is not None:
                sources.append(file)
                nodes = (node for node in file.tree.body if isinstance(node, ast.Import | ast.ImportFrom))
                imported = (found for node in nodes for found in _imported(project, path, node, roots))
                paths += dict.fromkeys(each for each in imported if each not in paths and project.is_test_code(each))
    return sources


def _imported(project: Project, path: str, node: ast.Import | ast.ImportFrom, roots: list[str]) -> list[str]:
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        if node.level:
            folder = posixpath.normpath(posixpath.join(path, *[".."] * node.level))
            roots = ["" if folder == "." else folder]
        if node.module:
            parent = project.find_module(node.module, roots)
            has_submodules = parent is not None and (parent.endswith("__init__.py") or not parent.endswith(".py"))
            names = [node.module, *(f"{node.module}.{name}" for name in names if has_submodules)]
    found = (project.find_module(name, roots) for name in names)
    return [each for each in found if each is not None and each.endswith(".py")]


def _may_wait(sources: list[SourceFile], reach: Reach, least: Likely) -> bool:
    """Look at what pytest may call for the first file: its own functions, inherited tests and autouse fixtures."""
    own = sources[0].tree.body
    classes = [node for node in own if isinstance(node, ast.ClassDef)]
    has_bases = any(not ast.unparse(base).endswith((".TestCase", "object")) for node in classes for base in node.bases)
    imported = {alias.name for node in own if isinstance(node, ast.ImportFrom) for alias in node.names}
    for source in sources:
        for node, likely in reach.of_any(source).items():
            if likely >= least:
                is_called = node.name.startswith("test") or node.name in HOOKS
                is_taken_over = has_bases if node.col_offset else node.name in imported or "*" in imported
                is_automatic = any("autouse" in ast.dump(decorator) for decorator in node.decorator_list)
                if source is sources[0] or (is_called and is_taken_over) or is_automatic:
                    return True
    return False
