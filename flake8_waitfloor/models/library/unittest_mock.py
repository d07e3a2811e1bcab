"""unittest.mock"""

from typing import Any

from ..primitives import unknown
from . import _mock_calls, _mock_objects
from ._mock_calls import ANY as ANY
from ._mock_objects import DEFAULT as DEFAULT
from ._mock_objects import AsyncMock as AsyncMock
from ._mock_objects import MagicMock as MagicMock
from ._mock_objects import Mock as Mock
from ._mock_objects import NonCallableMagicMock as NonCallableMagicMock
from ._mock_objects import NonCallableMock as NonCallableMock
from ._mock_objects import PropertyMock as PropertyMock
from ._mock_patches import patch as patch


class _Sentinels:
    __waitfloor_constant__ = True

    def __getattr__(self, name: str) -> Any:
        made = self.__dict__[name] = DEFAULT if name == "DEFAULT" else _mock_objects.Sentinel(name)
        return made


sentinel = _Sentinels()
call = _mock_calls.CallBuilder("")
create_autospec = _mock_objects.autospec


def mock_open(mock: Any = None, read_data: Any = "") -> Any:
    return MagicMock(return_value=unknown("a mock file"))


def seal(mock: Any) -> None:
    """Sealing only turns a test's mistakes into errors."""
