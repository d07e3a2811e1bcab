"""select"""

from typing import Any

from ..primitives import ceiling, is_known, sleep
from ._outside import wait_outside
from ._parking import is_none

error = OSError


@ceiling("timeout")
def select(rlist: Any, wlist: Any, xlist: Any, timeout: Any = None, /) -> Any:
    if is_none(timeout) or any(not is_known(watched) or watched for watched in (rlist, wlist, xlist)):
        return wait_outside("select.select", timeout)
    sleep(timeout)
    return [], [], []
