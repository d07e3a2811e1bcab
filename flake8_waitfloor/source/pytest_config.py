"""The configuration that pytest would use for a test file."""

import functools
import posixpath
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from flake8_waitfloor.source.configs import read_ini, toml_table
from flake8_waitfloor.source.trees import Tree

# In pytest's order. The first that qualifies is the only one used.
CONFIG_NAMES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_split = functools.lru_cache(shlex.split)


class PytestConfig(NamedTuple):
    path: str = ""
    values: Mapping[str, Any] = {}

    def words(self, key: str, *default: str) -> list[str]:
        value = self.values.get(key, list(default))
        if isinstance(value, list):
            return [str(item) for item in value]
        try:
            return list(_split(str(value)))
        except ValueError:  # pytest refuses to start on an unclosed quote
            return list(default)

    def options(self, *flags: str) -> list[str]:
        """List the values that `addopts` gives to an option."""
        words = self.words("addopts")
        values = []
        for word, following in zip(words, [*words[1:], ""], strict=False):
            flag, equals, value = word.partition("=")
            if flag in flags:
                values.append(value if equals else following)
        return values

    def value(self, key: str) -> str | None:
        """Return an ini value, after any `-o key=value` in `addopts`."""
        overrides = dict(option.partition("=")[::2] for option in self.options("-o", "--override-ini"))
        value = overrides.get(key, self.values.get(key))
        return None if value is None else str(value)

    @property
    def timeout_ms(self) -> float | None:
        """The deadline of every test under pytest-timeout, or None if there is none."""
        *_, written = self.value("timeout"), *self.options("--timeout")
        try:
            seconds = float(written or 0)
        except ValueError:
            return None
        return seconds * 1000 if seconds > 0 else None


def read_pytest_config(tree: Tree, path: str) -> PytestConfig | None:
    """Read one candidate file, or return None if pytest would pass it over."""
    name = posixpath.basename(path)
    if name == "pyproject.toml":
        table = toml_table(tree, path, "tool", "pytest")
        values = table.get("ini_options", table or None)
    elif name.endswith(".toml"):
        values = toml_table(tree, path, "pytest")
    elif name.endswith("pytest.ini"):
        values = read_ini(tree, path).get("pytest", {})
    else:
        values = read_ini(tree, path).get("tool:pytest" if name == "setup.cfg" else "pytest")
    return None if values is None else PytestConfig(path, values)


def config_in_folder(tree: Tree, folder: str) -> PytestConfig | None:
    present = (posixpath.join(folder, name) for name in CONFIG_NAMES if name in tree.names(folder))
    return next(filter(None, (read_pytest_config(tree, path) for path in present)), None)
