"""TOML and INI files as plain dictionaries. A missing file is empty.

Every test file asks for the same few configs, so callers share the results and must not change them.
"""

import configparser
import functools
import io
from typing import Any

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.source.trees import Tree


def read_toml(tree: Tree, path: str) -> dict[str, Any]:
    content = tree.read(path)
    if content is None:
        return {}
    try:
        return _parse_toml(content)
    except ValueError as error:
        raise WaitfloorError(f"{path} does not parse: {error}") from error


@functools.lru_cache(maxsize=16)
def _parse_toml(content: bytes) -> dict[str, Any]:
    import tomllib  # it takes as long to import as the rest of the plugin's start

    return tomllib.loads(content.decode("utf-8-sig"))


def toml_table(tree: Tree, path: str, *keys: str) -> dict[str, Any]:
    table = read_toml(tree, path)
    for depth, key in enumerate(keys, 1):
        table = table.get(key, {})
        if not isinstance(table, dict):
            raise WaitfloorError(f"{'.'.join(keys[:depth])} in {path} must be a table")
    return table


def read_ini(tree: Tree, path: str) -> dict[str, dict[str, str]]:
    content = tree.read(path)
    return _parse_ini(path, content) if content else {}


@functools.lru_cache(maxsize=16)
def _parse_ini(path: str, content: bytes) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_file(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig"), path)
    except (configparser.Error, ValueError) as error:
        raise WaitfloorError(f"{path} does not parse: {' '.join(str(error).split())}") from error
    return {name: dict(parser[name]) for name in parser.sections()}
