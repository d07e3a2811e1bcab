"""The statements of a running function.

Only the function is parsed, never its whole file: this happens in the middle of a test that may be short of time.
"""

import functools
import warnings
from ast import Module, PyCF_ONLY_AST
from importlib.util import decode_source
from io import FileIO
from types import CodeType, FrameType
from typing import cast

from flake8_waitfloor.evidence.statements import Statements

# By identity, since equal code can come from two files. Holding the code keeps its id from being used again.
_parsed: dict[int, tuple[CodeType, Statements | None]] = {}


def statements_of(frame: FrameType) -> Statements | None:
    code = frame.f_code
    if code.co_name.startswith("<") and frame.f_back is not None:  # a lambda or a comprehension
        return _around(frame)
    if id(code) not in _parsed:
        _parsed[id(code)] = code, _function(_file_of(frame), code)
    return _parsed[id(code)][1]


def _file_of(frame: FrameType) -> str:
    filename = frame.f_code.co_filename
    return filename if filename.startswith("<") else str(frame.f_globals.get("__file__") or filename)


def _around(frame: FrameType) -> Statements | None:
    """Find the named function that holds an expression's code. Its first line is the nearest `def` above."""
    *outer, _ = frame.f_code.co_qualname.split(".")
    names = [name for name in outer if not name.startswith("<")]
    if not names:
        return None
    path, line = _file_of(frame), frame.f_code.co_firstlineno
    headers = (f"def {names[-1]}(", f"async def {names[-1]}(")
    above = reversed(list(enumerate(_lines(path)[:line], start=1)))
    first = next((number for number, text in above if text.lstrip().startswith(headers)), None)
    return None if first is None else _block(path, first, line, _scope(names[:-1]))


def _function(path: str, code: CodeType) -> Statements | None:
    last = max(end or 0 for _, end, _, _ in code.co_positions())
    outer = [name for name in code.co_qualname.split(".")[:-1] if name != "<locals>"]
    return _block(path, code.co_firstlineno, max(last, code.co_firstlineno), _scope(outer))


def _scope(names: list[str]) -> str:
    return "".join(f".{name}" for name in names)


@functools.lru_cache(maxsize=256)
def _block(path: str, first: int, last: int, scope: str) -> Statements | None:
    """Parse the definition that starts at line `first`, and reaches at least to line `last`."""
    lines = _lines(path)
    if last > len(lines):
        return None
    depth = _indent(lines[first - 1])
    while last < len(lines) and (not lines[last].strip() or _indent(lines[last]) > depth):
        last += 1
    lead = "\n" * (first - 2) + "if True:\n" if depth else "\n" * (first - 1)
    if tree := _parse(lead + "\n".join(lines[first - 1 : last])):
        return Statements(tree, scope)
    return _whole_file(path)  # a string or a comment at the margin hid the function's end


@functools.lru_cache(maxsize=16)
def _whole_file(path: str) -> Statements | None:
    tree = _parse("\n".join(_lines(path)))
    return Statements(tree) if tree else None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _parse(text: str) -> Module | None:
    try:
        if "\\" not in text:
            return cast(Module, compile(text, "<recorded>", "exec", PyCF_ONLY_AST))
        with warnings.catch_warnings(action="ignore"):  # a test that counts warnings must not see a bad escape's
            return cast(Module, compile(text, "<recorded>", "exec", PyCF_ONLY_AST))
    except (SyntaxError, ValueError):
        return None


@functools.lru_cache(maxsize=64)
def _lines(path: str) -> list[str]:
    try:
        with FileIO(path) as file:  # not `open`, which tests mock
            return decode_source(file.readall()).split("\n")
    except (OSError, SyntaxError, ValueError):
        return []
