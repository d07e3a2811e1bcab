"""Decides, from names alone, whether a file is worth following. Most are not, and then no model is ever loaded."""

import ast
import contextlib
import posixpath
from collections.abc import Collection

from flake8_waitfloor.floors.likely_waits import Definition, Reach
from flake8_waitfloor.floors.results import FollowedTest
from flake8_waitfloor.source.files import SourceFile, UnreadableSource
from flake8_waitfloor.source.project import Project


def follow_file(project: Project, source: SourceFile, only: Collection[str] | None = None) -> list[FollowedTest]:
    """Follow the tests that may wait. `only` chooses some by name, as in "test_a" or "TestB::test_c"."""
    if (only is not None and not only) or not project.is_test_file(source.path):
        return []
    sources = _test_code_behind(project, source)
    reach = Reach(sources)
    if "timeout" not in source.text and not any(map(reach.may_wait, _entry_points(sources))):
        return []
    from flake8_waitfloor.floors.following import follow_tests  # the timeline takes long to import

    return follow_tests(project, source, reach, only)


def _test_code_behind(project: Project, source: SourceFile) -> list[SourceFile]:
    """List the file itself, its conftest.py files, and the test helpers that any of them imports."""
    roots, sources = project.import_roots(source.path), []
    paths = [source.path, *project.conftests(source.path)]
    for path in paths:
        with contextlib.suppress(UnreadableSource):
            if (file := project.file(path)) is not None:
                sources.append(file)
                imported = (found for node in file.tree.body for found in _imported(project, path, node, roots))
                paths += dict.fromkeys(each for each in imported if each not in paths and project.is_test_code(each))
    return sources


def _imported(project: Project, path: str, node: ast.stmt, roots: list[str]) -> list[str]:
    names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
    if isinstance(node, ast.ImportFrom):
        names = [*filter(None, [node.module]), *(f"{node.module or ''}.{name}".strip(".") for name in names)]
        if node.level:
            folder = posixpath.normpath(posixpath.join(path, *[".."] * node.level))
            roots = ["" if folder == "." else folder]
    found = (project.find_module(name, roots) for name in names)
    return [each for each in found if each is not None and each.endswith(".py")]


def _entry_points(sources: list[SourceFile]) -> set[str]:
    """Name what pytest may call for the first of these files: its own functions, inherited tests and autouse fixtures."""
    own = sources[0].tree.body
    has_bases = any(isinstance(node, ast.ClassDef) and node.bases for node in own)
    names = {alias.asname or alias.name for node in own if isinstance(node, ast.ImportFrom) for alias in node.names}
    names = {name for name in names if name.startswith("test")}
    for source in sources:
        pending: list[ast.AST] = list(source.tree.body)
        while pending:
            node = pending.pop()
            if isinstance(node, Definition):
                is_inherited = has_bases and node.col_offset > 0 and node.name.lower().startswith(("test", "setup"))
                is_automatic = any("autouse" in ast.dump(decorator) for decorator in node.decorator_list)
                if source is sources[0] or is_inherited or is_automatic:
                    names.add(node.name)
            elif isinstance(node, ast.ClassDef | ast.If | ast.Try):
                pending += ast.iter_child_nodes(node)
    return names
