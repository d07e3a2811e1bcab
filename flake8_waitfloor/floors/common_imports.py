"""Imports once what a folder's test files all start with: plugins, conftest.py files and the package under test.

Every file starts from the state after these imports, whether it is new or has been used and rolled back. So no result
depends on which file came before.
"""

import ast
import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from flake8_waitfloor.floors import plugins
from flake8_waitfloor.models.loader import Models
from flake8_waitfloor.source.files import SourceFile
from flake8_waitfloor.source.project import Project
from flake8_waitfloor.source.settings import Settings
from flake8_waitfloor.source.trees import Witness
from flake8_waitfloor.timeline import imports
from flake8_waitfloor.timeline.machine import Machine
from flake8_waitfloor.timeline.values import Module


class _Recipe(NamedTuple):
    settings: Settings
    roots: list[str]
    plugins: list[str]
    conftests: list[str]
    packages: list[str]


class _Imported(NamedTuple):
    recipe: _Recipe
    witness: Witness
    machine: Machine
    plugins: list[Module]


_last: list[_Imported] = []  # empty while it is in use


@contextlib.contextmanager
def machine_for(project: Project, source: SourceFile) -> Iterator[tuple[Machine, list[Module]]]:
    """Lend a machine that is ready to import this file, with the plugins and conftest.py files that apply to it."""
    path, roots = source.path, project.import_roots(source.path)
    own_package, dot, _ = project.module_name(path).partition(".")
    packages = dict.fromkeys([own_package if dot else "", _first_package(project, source, roots)])
    recipe = _Recipe(
        project.settings,
        roots,
        plugins.configured(project, path),
        project.conftests(path),
        list(filter(None, packages)),
    )
    imported = _take_last(recipe, project) or _import(recipe, project)
    with imported.machine.lent_to(project):
        yield imported.machine, imported.plugins
    if imported.machine.is_as_new:
        _last[:] = [imported]


def _first_package(project: Project, source: SourceFile, roots: list[str]) -> str:
    """Name the first of the project's packages that a file imports, unless the file does anything else before."""
    for node in source.tree.body[ast.get_docstring(source.tree, clean=False) is not None :]:
        if not (isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level)):
            break
        for name in [str(node.module)] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
            if project.find_module(package := name.partition(".")[0], roots):
                return package
    return ""


def _take_last(recipe: _Recipe, project: Project) -> _Imported | None:
    with contextlib.suppress(IndexError):
        last = _last.pop()
        if last.recipe == recipe and last.witness.agrees_with(project.tree):
            return last
        last.machine.close()
    return None


def _import(recipe: _Recipe, project: Project) -> _Imported:
    witness = Witness(project.tree)
    machine = Machine(Project(witness, recipe.settings), recipe.roots, Models())
    with contextlib.closing(machine.stacks):
        loaded = plugins.load(machine, recipe.plugins, recipe.conftests)
        for package in recipe.packages:
            with imports.ignoring_failure():  # the file will meet the same failure
                imports.import_module(machine, package)
    return _Imported(recipe, witness, machine, loaded)
