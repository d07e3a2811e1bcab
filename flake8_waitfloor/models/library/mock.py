"""mock, the backport of unittest.mock."""

from typing import Any

from . import unittest_mock

SUBMODULES = ("mock",)


def __getattr__(name: str) -> Any:
    return getattr(unittest_mock, name)
