"""tornado. Its servers, clients and streams are left out, and so count as real I/O."""
# ruff: noqa: F401

from . import _tornado_concurrent as concurrent
from . import _tornado_gen as gen
from . import _tornado_ioloop as ioloop
from . import _tornado_locks as locks
from . import _tornado_queues as queues
from . import _tornado_testing as testing


class util:
    TimeoutError = TimeoutError
