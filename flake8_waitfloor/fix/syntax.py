"""Nodes of a syntax tree that know their file and what is around them."""

import ast
import functools
from collections.abc import Iterator
from dataclasses import dataclass

from flake8_waitfloor.source.files import SourceFile

Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.While | ast.For | ast.AsyncFor
Assignment = ast.Assign | ast.AnnAssign | ast.AugAssign


@functools.lru_cache(maxsize=256)
def _parents(file: SourceFile) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(file.tree) for child in ast.iter_child_nodes(node)}


@dataclass(frozen=True)
class Spot:
    file: SourceFile
    node: ast.AST

    def at(self, node: ast.AST) -> "Spot":
        return Spot(self.file, node)

    @property
    def parent(self) -> ast.AST | None:
        return _parents(self.file).get(self.node)

    def ancestors(self) -> Iterator[ast.AST]:
        """Yield the nodes around this one, from the nearest to the module."""
        parents, node = _parents(self.file), self.node
        while node in parents:
            node = parents[node]
            yield node

    def below(self) -> Iterator["Spot"]:
        return map(self.at, ast.walk(self.node))

    @property
    def holder(self) -> "Spot":
        """The decorator that this is part of, or else the nearest statement."""
        node = self.node
        for parent in self.ancestors():
            if isinstance(node, ast.stmt) or node in getattr(parent, "decorator_list", ()):
                break
            node = parent
        return self.at(node)

    @property
    def function(self) -> Function | None:
        """The function whose body this is in. Decorators and defaults are outside their function."""
        node = self.node
        for parent in self.ancestors():
            if isinstance(parent, Function) and node in parent.body:
                return parent
            node = parent
        return None

    @property
    def text(self) -> str:
        return ast.get_source_segment(self.file.text, self.node) or ""


def holder_at(file: SourceFile, line: int) -> Spot:
    """Find the statement or decorator that a finding on this line is about."""
    module = Spot(file, file.tree)
    holders = [spot.holder for spot in module.below() if getattr(spot.node, "lineno", None) == line]
    return min(holders, key=lambda holder: isinstance(holder.node, Function), default=module)


def name_of(node: ast.AST) -> str:
    """Return `c` for `c`, `a.b.c` and `a.b.c(...)`."""
    match node.func if isinstance(node, ast.Call) else node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def number_in(node: ast.AST) -> float | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float) and not isinstance(node.value, bool):
        return float(min(node.value, 1e18))
    return None


def targets(assignment: Assignment) -> list[ast.Name | ast.Attribute]:
    written = assignment.targets if isinstance(assignment, ast.Assign) else [assignment.target]
    nodes = (node for target in written for node in ast.walk(target))
    return [node for node in nodes if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store)]


def parameters(function: Function) -> dict[str, ast.expr | None]:
    """Map each named parameter to its default."""
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    return {each.arg: default for each, default in zip([*positional, *arguments.kwonlyargs], defaults, strict=True)}


def is_fixture(function: Function) -> bool:
    return any(name_of(decorator) == "fixture" for decorator in function.decorator_list)


def parametrized(function: Function) -> Iterator[tuple[str, ast.expr]]:
    """Yield each value in the function's `parametrize` tables, with the name of its column."""
    for decorator in function.decorator_list:
        match decorator:
            case ast.Call(args=[header, ast.List(elts=rows) | ast.Tuple(elts=rows), *_]):
                words = (node.value for node in ast.walk(header) if isinstance(node, ast.Constant))
                names = " ".join(map(str, words)).replace(",", " ").split()
                for row in rows if name_of(decorator) == "parametrize" else ():
                    yield from zip(names, _cells(row, len(names)), strict=False)


def _cells(row: ast.expr, columns: int) -> list[ast.expr]:
    if isinstance(row, ast.Call) and name_of(row) == "param":
        return row.args
    return row.elts if columns > 1 and isinstance(row, ast.Tuple | ast.List) else [row]
