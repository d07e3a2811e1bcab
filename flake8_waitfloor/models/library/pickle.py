"""pickle. What `dumps` returns keeps a copy of the value, for `loads` to find."""

from typing import Any

from ..primitives import is_known, outside
from .copy import deepcopy

DEFAULT_PROTOCOL = 4
HIGHEST_PROTOCOL = 5


class PickleError(Exception):
    pass


class PicklingError(PickleError):
    pass


class UnpicklingError(PickleError):
    pass


class _Pickled(bytes):
    value: Any


def dumps(obj: Any, protocol: Any = None, **options: Any) -> bytes:
    pickled = _Pickled(repr(obj).encode() if is_known(obj) else obj)
    pickled.value = deepcopy(obj)
    return pickled


def loads(data: Any, **options: Any) -> Any:
    return deepcopy(data.value) if type(data) is _Pickled else outside("pickle.loads")
