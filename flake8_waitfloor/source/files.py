"""One parsed Python file."""

import ast
import functools
import warnings
from dataclasses import dataclass
from importlib.util import decode_source

from flake8_waitfloor.errors import WaitfloorError

MAX_FILE_BYTES = 2_000_000


class UnreadableSource(WaitfloorError):
    def __init__(self, path: str, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line} {problem}")
        self.path = path
        self.line = line
        self.problem = problem


@dataclass(frozen=True, eq=False)
class SourceFile:
    path: str
    text: str
    tree: ast.Module

    @functools.cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


def decode(path: str, content: bytes) -> str:
    """Decode as Python does, with every line ending turned into a newline."""
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableSource(path, 1, f"is over the limit of {MAX_FILE_BYTES} bytes for one file")
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise UnreadableSource(path, 1, f"cannot be decoded: {error}") from error


_adopted: dict[tuple[str, bytes], ast.Module] = {}


def adopt(path: str, content: bytes, tree: ast.Module) -> None:
    """Offer the tree that flake8 has made of the file in hand, to save parsing it again."""
    _adopted.clear()
    _adopted[path, content] = tree


# Keyed by content, so a long-lived process sees every edit and parses nothing twice.
@functools.lru_cache(maxsize=1024)
def parse(path: str, content: bytes) -> SourceFile:
    text = decode(path, content)
    if (tree := _adopted.get((path, content))) is not None:
        return SourceFile(path, text, tree)
    try:
        with warnings.catch_warnings(action="ignore"):
            return SourceFile(path, text, ast.parse(text))
    except SyntaxError as error:
        raise UnreadableSource(path, error.lineno or 1, f"does not parse: {error.msg}") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise UnreadableSource(path, 1, f"does not parse: {error}") from error
