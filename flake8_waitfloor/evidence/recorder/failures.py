"""What an exception says about a wait or a call. Only class names are read: messages can hold secrets."""

from collections.abc import Iterator

_NEVER_CONNECTED = frozenset(
    "ClientConnectorError ConnectError ConnectTimeout ConnectTimeoutError ConnectionRefusedError "
    "ConnectionTimeoutError InvalidURL NewConnectionError PoolTimeout SSLCertVerificationError gaierror".split()
)
_EXPIRED = ("Timeout", "TimeoutError", "TimeoutException", "TimeoutExpired", "TimedOutError", "TooSlowError")
_GAVE_UP = frozenset({"BrokenBarrierError", "Empty", "Full", "MaxCallException"})
_CANCELLED = frozenset({"Cancelled", "CancelledError"})
_MAX_DEPTH = 8


def _names(error: BaseException) -> Iterator[str]:
    """Name the classes of an error and of those it wraps. Not `__context__`, which may be the attempt before."""
    for _ in range(_MAX_DEPTH):
        yield from (cls.__name__ for cls in type(error).__mro__)
        wrapped = (vars(error).get("reason"), *error.args, error.__cause__)
        inner = next((other for other in wrapped if isinstance(other, BaseException)), None)
        if inner is None:
            return
        error = inner


def is_expiry(error: BaseException) -> bool:
    return any(cls.__name__.endswith(_EXPIRED) or cls.__name__ in _GAVE_UP for cls in type(error).__mro__)


def is_abort(error: BaseException) -> bool:
    """Tell whether a call was stopped for taking too long, by its own timeout or by a scope around it."""
    names = set(_names(error))
    if "NewConnectionError" in names:  # urllib3 derives a refused connection from its timeout
        return False
    return type(error).__name__ in _CANCELLED or any(name.endswith(_EXPIRED) for name in names)


def never_connected(error: BaseException) -> bool:
    return not _NEVER_CONNECTED.isdisjoint(_names(error))


def is_cut(error: BaseException) -> bool:
    """Tell whether an error met while reading a body means that the body ended early."""
    names = set(_names(error))
    ended_early = {"ChunkedEncodingError", "ClientPayloadError", "ConnectionError", "IncompleteRead", "ProtocolError"}
    return not is_abort(error) and not names.isdisjoint({*ended_early, "ReadError", "SSLError", "ClientOSError"})
