"""Reading and writing variables."""

from __future__ import annotations

import ast
import functools

from flake8_waitfloor.timeline import escape
from flake8_waitfloor.timeline.code import GLOBAL, OWN, Assign, Evaluate, Frame, Scope
from flake8_waitfloor.timeline.values import MISSING, Value


def compile_load(scope: Scope, name: str) -> Evaluate:
    where, key = scope.resolve(name)
    if where != OWN or not isinstance(scope.code.node, ast.ClassDef):
        return _loader(where, key)
    member, outside = scope.mangle(key), _loader(*scope.resolve_outside(name))
    return lambda frame: frame.vars[member] if member in frame.vars else outside(frame)


@functools.lru_cache(maxsize=10_000)
def _loader(where: int, key: str) -> Evaluate:
    def own(frame: Frame) -> Value:
        try:
            return frame.vars[key]
        except KeyError:
            frame.machine.throw("UnboundLocalError", key)

    def enclosing(frame: Frame) -> Value:
        try:
            return frame.outer[where][key]
        except KeyError:
            frame.machine.throw("NameError", key)

    def shared(frame: Frame) -> Value:
        names = frame.module.attrs
        if key in names:
            return names[key]
        names = frame.machine.builtins.attrs
        if key in names:
            return names[key]
        if frame.module.gap is None:
            frame.machine.throw("NameError", key)
        return frame.module.gap.derived()

    return own if where == OWN else shared if where == GLOBAL else enclosing


def private_key(scope: Scope, node: ast.expr) -> str:
    """Return the key of a function's variable that nothing but its own frame can write, or ""."""
    return "" if scope.code.has_nonlocal else scope.own_key(node)


def compile_store(scope: Scope, name: str) -> Assign:
    """The function that this returns deletes the variable when it is given MISSING."""
    where, key = scope.resolve(name)
    if isinstance(scope.code.node, ast.ClassDef):
        key = scope.mangle(key)

    def private(frame: Frame, value: Value) -> None:
        if value is MISSING:
            frame.vars.pop(key, None)
        else:
            frame.vars[key] = value

    def shared(frame: Frame, value: Value) -> None:
        machine = frame.machine
        names = frame.vars if where == OWN else frame.module.attrs if where == GLOBAL else frame.outer[where]
        machine.journal.touch_names(names, frame.module.serial if where == GLOBAL else 0)
        if value is MISSING:
            names.pop(key, None)
        else:
            names[key] = escape.stored(machine, names, key, value) if machine.volatile else value

    is_private = where == OWN and not (scope.code.is_function and scope.code.has_nonlocal)
    return private if is_private else shared
