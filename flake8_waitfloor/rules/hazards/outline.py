"""A file's syntax tree, indexed for the questions that both hazard rules ask."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from flake8_waitfloor.source.files import SourceFile

Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.For | ast.AsyncFor | ast.While
_RELEASE = re.compile(r"\.release\b")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCKS = (ast.stmt, ast.ExceptHandler, ast.match_case)


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """Walk statements at any depth, without the cost of entering expressions."""
    stack = [node]
    while stack:
        yield (current := stack.pop())
        for name in ("cases", "finalbody", "orelse", "handlers", "body"):
            stack += (child for child in reversed(getattr(current, name, ())) if isinstance(child, _BLOCKS))


def own_nodes(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk code that runs where it stands, leaving out the insides of nested functions and classes."""
    stack = list(roots)[::-1]
    while stack:
        yield (node := stack.pop())
        if not isinstance(node, _SCOPES):
            stack += reversed(list(ast.iter_child_nodes(node)))


def dotted(node: ast.AST | None) -> str:
    """Spell `a.b.c`. Whatever is not a name becomes empty, so `f().c` is `.c`."""
    rest = ""
    while isinstance(node, ast.Attribute):
        rest = f".{node.attr}{rest}"
        node = node.value
    return (node.id if isinstance(node, ast.Name) else "") + rest


def last_name(node: ast.AST | None) -> str:
    """Name what is referred to or called: `c` for `a.b.c` and for `a.b.c(x)`."""
    return dotted(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2]


def short_name(lock: ast.expr) -> str:
    """Name a lock as other functions would: `self._lock` and `pool._lock` may be the same one."""
    return last_name(lock.value if isinstance(lock, ast.Subscript) else lock)


def keyword(call: ast.Call, *names: str) -> ast.expr | None:
    return next((each.value for each in call.keywords if each.arg in names), None)


class Outline:
    """Each index is built on first use, so a file with no candidate pays for none."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file

    @functools.cached_property
    def _statements(self) -> list[ast.AST]:
        return list(statements(self.file.tree))

    @functools.cached_property
    def functions(self) -> list[Function]:
        return [node for node in self._statements if isinstance(node, Function)]

    @functools.cached_property
    def classes(self) -> dict[str, ast.ClassDef]:
        return {node.name: node for node in self._statements if isinstance(node, ast.ClassDef)}

    def functions_matching(self, pattern: re.Pattern[str]) -> list[Function]:
        """List the functions whose text has a match."""
        lines = self.file.lines
        return [each for each in self.functions if pattern.search("\n".join(lines[each.lineno - 1 : each.end_lineno]))]

    @functools.cached_property
    def unpaired_releases(self) -> dict[Function, set[str]]:
        """Map each function that releases a lock without acquiring it to the short names of those locks."""
        found = {}
        for function in self.functions_matching(_RELEASE):
            uses = {(short_name(n.value), n.attr) for n in own_nodes(function.body) if isinstance(n, ast.Attribute)}
            if names := {name for name, use in uses if use == "release" and (name, "acquire") not in uses}:
                found[function] = names
        return found

    @functools.cached_property
    def imports(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for node in self._statements:
            if isinstance(node, ast.Import):
                names |= {each.asname or each.name: each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
        return names

    def canonical(self, node: ast.AST) -> str:
        """Spell a name as its library does, whatever it was imported as."""
        first, dot, rest = dotted(node).partition(".")
        return self.imports.get(first, first) + dot + rest

    @functools.cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        found: dict[ast.AST, ast.AST] = {}
        queue: list[ast.AST] = [self.file.tree]
        for node in queue:
            for child in ast.iter_child_nodes(node):
                found[child] = node
                queue.append(child)
        return found

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def is_within(self, node: ast.AST, blocks: Iterable[ast.AST]) -> bool:
        return not {node, *self.ancestors(node)}.isdisjoint(blocks)

    def function_of(self, node: ast.AST) -> Function | None:
        return next((each for each in self.ancestors(node) if isinstance(each, Function)), None)

    def class_of(self, node: ast.AST) -> ast.ClassDef | None:
        return next((each for each in self.ancestors(node) if isinstance(each, ast.ClassDef)), None)

    @functools.cached_property
    def _by_name(self) -> dict[str, list[Function]]:
        found = defaultdict(list)
        for function in self.functions:
            found[function.name].append(function)
        return found

    def target(self, reference: ast.AST) -> Function | None:
        """Return the function of this file that `name` or `self.name` refers to."""
        owner, _, name = dotted(reference).rpartition(".")
        if not (candidates := self._by_name.get(name)):
            return None
        if isinstance(reference, ast.Name):
            visible = [each for each in self.ancestors(reference) if not isinstance(each, ast.ClassDef)]
            return next((each for scope in visible for each in candidates if self.parents[each] is scope), None)
        if owner not in {"self", "cls"} or not (home := self.class_of(reference)):
            return None
        family = [self.classes.get(each) for each in self.lineage(home.name)]
        return next((each for scope in (home, *family) for each in candidates if self.parents[each] is scope), None)

    def lineage(self, name: str) -> list[str]:
        """List a class's name and those of its bases, as far as this file shows them."""
        names = [name]
        for each in names:
            bases = self.classes[each].bases if each in self.classes else []
            names += [base for base in map(last_name, bases) if base not in names]
        return names

    @functools.cached_property
    def references(self) -> dict[Function, list[ast.AST]]:
        found = defaultdict(list)
        for node in self.parents:
            name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
            if name in self._by_name and (function := self.target(node)):
                found[function].append(node)
        return found
