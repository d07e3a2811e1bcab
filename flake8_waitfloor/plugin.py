"""The flake8 plugin."""

import ast
from collections.abc import Iterator


class Plugin:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree

    def run(self) -> Iterator[tuple[int, int, str, type]]:
        yield from ()
